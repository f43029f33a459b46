package cli

import (
	"errors"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/cluster"
)

const (
	tlsUsage     = "use mutual TLS, with the `DIR` that troupe certs made; needed beyond loopback"
	etcdTLSUsage = "trust etcd by the ca.pem in `DIR`, and show it any cert.pem and key.pem there"
	anyUserUsage = "without --tls, trust every user of this machine, and not only this one"
)

// addWorkersFlags adds the flags that say where the workers are, and who may talk to them.
func addWorkersFlags(cmd *cobra.Command, config *cluster.Config, clusterUsage string) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&config.Workers, "cluster", nil, clusterUsage)
	flags.StringVar(&config.Etcd, "etcd", "", "use the workers that enrol with the etcd at `URL`")
	flags.StringVar(&config.EtcdTLS, "etcd-tls", "", etcdTLSUsage)
	flags.StringVar(&config.TLS, "tls", "", tlsUsage)
	flags.BoolVar(&config.AnyUser, "any-user", false, anyUserUsage)
}

func checkWorkersFlags(config cluster.Config) error {
	switch {
	case (len(config.Workers) == 0) == (config.Etcd == ""):
		return usagef("give either --cluster with addresses or --etcd with a URL")
	case config.EtcdTLS != "" && config.Etcd == "":
		return usagef("--etcd-tls needs --etcd")
	}
	return nil
}

// withCluster adds the flags that send a command's jobs to other processes.
func (f *runtimeFlags) withCluster(cmd *cobra.Command) *runtimeFlags {
	addWorkersFlags(cmd, &f.cluster, "run on the workers at `ADDR,...`, or on one for each node of the allocation if it is slurm")
	flags := cmd.Flags()
	flags.Var((*countFlag)(&f.cluster.WaitFor), "wait-for", "start once this many workers have joined")
	flags.StringVar(&f.cluster.Listen, "listen", "", "the `ADDR` at which workers reach this process (default: a free port on the way to them)")
	flags.StringVar(&f.cluster.Advertise, "advertise", "", "the `ADDR` that workers are given, if it is not the one that it listens on")
	return f
}

// start starts a runtime, here or on a cluster. After it has closed, the caller must call done.
func (f *runtimeFlags) start(cmd *cobra.Command) (rt *actors.Runtime, done func() error, err error) {
	given, nothing := cmd.Flags().Changed, func() error { return nil }
	if !given("cluster") && !given("etcd") {
		switch {
		case f.cluster.TLS != "" || f.cluster.Listen != "":
			return nil, nil, usagef("--tls and --listen need --cluster or --etcd")
		case f.cluster.AnyUser || f.cluster.WaitFor != 0 || f.cluster.Advertise != "" || f.cluster.EtcdTLS != "":
			return nil, nil, usagef("--any-user, --wait-for, --advertise and --etcd-tls need --cluster or --etcd")
		}
		rt, err = actors.Start(f.config)
		return rt, nothing, err
	}
	if err := checkWorkersFlags(f.cluster); err != nil {
		return nil, nil, err
	}
	if given("workers") {
		return nil, nil, usagef("--workers counts workers inside this process, so it cannot go with --cluster or --etcd")
	}
	config := f.cluster
	if config.OwnsProcess = true; config.Script == "" {
		config.Script = cmd.CommandPath()
	}
	if slices.Equal(config.Workers, []string{"slurm"}) {
		return f.startInSlurm(cmd, config)
	}
	rt, err = cluster.Start(cmd.Context(), config, f.config)
	return rt, nothing, err
}

func (f *runtimeFlags) startInSlurm(cmd *cobra.Command, config cluster.Config) (rt *actors.Runtime, done func() error, err error) {
	if config.TLS != "" || config.AnyUser {
		return nil, nil, usagef("--cluster slurm makes its own certificates; leave out --tls and --any-user")
	}
	self, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	command := []string{self, slurmWorkerName, "--threads", strconv.Itoa(f.config.Threads), "--memory", strconv.FormatInt(f.config.Memory, 10)}
	step, err := cluster.StartSlurmStep(cmd.Context(), command, f.config.Logger)
	if err != nil {
		return nil, nil, err
	}
	config.Workers, config.TLS = step.Workers, step.TLS
	if rt, err = cluster.Start(cmd.Context(), config, f.config); err != nil {
		return nil, nil, errors.Join(err, step.Close())
	}
	_ = os.RemoveAll(step.TLS) // they are loaded, and a kill would leave them; Close tries again
	return rt, step.Close, nil
}
