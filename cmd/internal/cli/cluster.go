package cli

import (
	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/cluster"
)

const (
	tlsUsage     = "use mutual TLS, with the `DIR` that troupe certs made; needed beyond loopback"
	anyUserUsage = "without --tls, trust every user of this machine, and not only this one"
)

// withCluster adds the flags that send a command's jobs to other processes.
func (f *runtimeFlags) withCluster(cmd *cobra.Command) *runtimeFlags {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.cluster.Workers, "cluster", nil, "run on the workers at `ADDR,...`")
	flags.StringVar(&f.cluster.Etcd, "etcd", "", "run on the workers that enrol with the etcd at `URL`")
	flags.StringVar(&f.cluster.TLS, "tls", "", tlsUsage)
	flags.BoolVar(&f.cluster.AnyUser, "any-user", false, anyUserUsage)
	flags.StringVar(&f.cluster.Listen, "listen", "", "the `ADDR` at which workers reach this process (default: a free port on the way to them)")
	return f
}

// start starts a runtime, here or on a cluster.
func (f *runtimeFlags) start(cmd *cobra.Command) (*actors.Runtime, error) {
	given := cmd.Flags().Changed
	switch remote := given("cluster") || given("etcd"); {
	case !remote && (f.cluster.TLS != "" || f.cluster.Listen != ""):
		return nil, usagef("--tls and --listen need --cluster or --etcd")
	case !remote && f.cluster.AnyUser:
		return nil, usagef("--any-user needs --cluster or --etcd")
	case !remote:
		return actors.Start(f.config)
	case (len(f.cluster.Workers) == 0) == (f.cluster.Etcd == ""):
		return nil, usagef("give either --cluster with addresses or --etcd with a URL")
	case given("workers"):
		return nil, usagef("--workers counts workers inside this process, so it cannot go with --cluster or --etcd")
	}
	return cluster.Start(cmd.Context(), f.cluster, f.config)
}
