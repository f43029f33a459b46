package cli

import (
	"context"
	"runtime"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/actors/cluster"
	"github.com/troupe-array/troupe/cmd/internal/foreign"
)

// workerBallast is never touched. It spaces out the collections that frames in transit bring about.
const workerBallast = 32 << 20

func workerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worker --listen ADDR [flags]",
		Short: "Serve the jobs of other machines",
		Long: "Run a share of the jobs that are started with --cluster or --etcd, in turn or at once. It logs\n" +
			"JSON to standard error. On SIGTERM or Ctrl-C it finishes the jobs under way, hands on its kept\n" +
			"arrays, and exits.",
		Example: "  troupe worker --listen 127.0.0.1:7001\n" +
			"  troupe worker --listen 10.0.0.5:7001 --tls certs --data-root /data --etcd http://10.0.0.2:2379",
		Args: arguments(),
	}
	config := cluster.WorkerConfig{OwnsProcess: true}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&config.Listen, "listen", "", "listen on `ADDR`, as host:port")
	flags.StringVar(&config.TLS, "tls", "", tlsUsage)
	flags.BoolVar(&config.AnyUser, "any-user", false, anyUserUsage)
	flags.StringVar(&config.Etcd, "etcd", "", "enrol with the etcd at `URL`, for drivers to find")
	flags.StringVar(&config.EtcdTLS, "etcd-tls", "", etcdTLSUsage)
	flags.StringVar(&config.Advertise, "advertise", "", "the `ADDR` to enrol under (default: the one that it listens on)")
	flags.Var((*countFlag)(&config.Threads), "threads", "compute threads (default: the CPUs that the process may use)")
	flags.Var((*sizeFlag)(&config.Memory), "memory", "budget that all its jobs share (default: half of the machine's memory)")
	flags.StringVar(&config.Checkpoint, "checkpoint", "", "store tiles in `DIR`, and use them again after a restart")
	flags.Var((*sizeFlag)(&config.CheckpointSize), "checkpoint-size", "cap of that store, which evicts (default: half of the disk's room)")
	flags.Var((*sizeFlag)(&config.SpillSize), "spill-size", "cap of the spilled tiles (default: half of the disk's room)")
	flags.StringVar(&config.DataRoot, "data-root", "", "open files under `DIR` itself; drivers stream all others")
	flags.StringArrayVar(&config.DataURLs, "data-url", nil, "read stores under `URL` itself, with its own credentials; may be repeated")
	flags.StringVar(&config.Metrics, "metrics", "", "serve /healthz and Prometheus's /metrics on `ADDR`")
	drain := flags.Duration("drain", 25*time.Second, "when told to stop, give the jobs under way this `TIME`")
	idle := flags.Duration("exit-when-idle", 0, "exit after this `TIME` without a driver (default: never)")
	_ = cmd.MarkFlagRequired("listen") // it exists
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *idle < 0 {
			return usagef("--exit-when-idle cannot be negative")
		}
		config.Logger = workerLogger(cmd)
		if err := offerPython(config); err != nil {
			return err
		}
		worker, err := cluster.StartWorker(config)
		if err != nil {
			return err
		}
		defer runtime.KeepAlive(make([]byte, workerBallast))
		endsGracefully.Store(true)
		if *idle > 0 {
			worker.AwaitIdle(cmd.Context(), *idle)
		} else {
			<-cmd.Context().Done()
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(cmd.Context()), *drain)
		defer cancel()
		if err := worker.Shutdown(ctx); err != nil {
			config.Logger.Error().Err(err).Msg("cannot stop cleanly")
			return err
		}
		config.Logger.Info().Msg("stopped")
		return nil
	}
	return cmd
}

// offerPython offers the functions of the Python process that started the worker, if one did.
func offerPython(config cluster.WorkerConfig) error {
	host, err := foreign.Inherited()
	if host == nil || err != nil {
		return err
	}
	if config.AnyUser {
		return usagef("a Python worker runs its drivers' code, so it must know who they are; give it --tls in place of --any-user")
	}
	// The two are one worker. A job survives its death, and would not survive a task's failure.
	host.WhenGone(func() { config.Logger.Fatal().Msg("the worker's Python process has ended") })
	return nil
}

func workerLogger(cmd *cobra.Command) zerolog.Logger {
	return zerolog.New(zerolog.SyncWriter(cmd.ErrOrStderr())).Level(zerolog.InfoLevel).With().Timestamp().Logger()
}

const slurmWorkerName = "slurm-worker"

// slurmWorkerCommand is what --cluster slurm runs on each node.
func slurmWorkerCommand() *cobra.Command {
	cmd := &cobra.Command{Use: slurmWorkerName, Hidden: true, Example: "  troupe slurm-worker --threads 8", Args: arguments()}
	config := cluster.WorkerConfig{OwnsProcess: true}
	cmd.Flags().IntVar(&config.Threads, "threads", 0, "compute threads")
	cmd.Flags().Int64Var(&config.Memory, "memory", 0, "budget in bytes")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		defer runtime.KeepAlive(make([]byte, workerBallast))
		config.Logger = workerLogger(cmd)
		return cluster.ServeSlurmStep(cmd.Context(), config, cmd.InOrStdin())
	}
	return cmd
}
