package cluster

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	protocluster "github.com/asynkron/protoactor-go/cluster"
	"github.com/asynkron/protoactor-go/cluster/clusterproviders/etcd"
	"github.com/asynkron/protoactor-go/remote"
	"go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
)

// etcdPatience bounds each call to etcd, for which the provider would wait for ever.
const etcdPatience = 5 * time.Second

// A registry is etcd's list of workers, as Proto.Actor's cluster package presents it. Of that
// package only the provider and the list of members are started: no gossip, and no placement.
type registry struct {
	location string
	provider *etcd.Provider
	cluster  *protocluster.Cluster
	// conn is the provider's, which it never closes.
	conn atomic.Pointer[grpc.ClientConn]
	// listedAt is etcd's revision when the provider listed the workers.
	listedAt atomic.Int64
}

func openRegistry(location string, s *security) (*registry, error) {
	config, name, err := parseEtcd(location, s)
	if err != nil {
		return nil, err
	}
	r := &registry{location: location}
	config.DialOptions = []grpc.DialOption{grpc.WithChainUnaryInterceptor(r.call), grpc.WithChainStreamInterceptor(r.stream)}
	if r.provider, err = etcd.NewWithConfig("/troupe/"+name, config); err != nil {
		return nil, r.failure(err)
	}
	system := newSystem()
	r.cluster = protocluster.New(system, protocluster.Configure("workers", r.provider, nil, remote.Configure("", 0)))
	r.forgive()
	return r, nil
}

// parseEtcd reads URLs between commas. A path names one of several clusters.
func parseEtcd(location string, s *security) (config clientv3.Config, name string, err error) {
	config.Logger = zap.NewNop()
	for endpoint := range strings.SplitSeq(location, ",") {
		u, err := url.Parse(endpoint)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Port() == "" || u.User != nil {
			return config, "", fmt.Errorf("%q is not the URL of an etcd; give one such as http://127.0.0.1:2379", u.Redacted())
		}
		config.Endpoints, name = append(config.Endpoints, u.Scheme+"://"+u.Host), cmp.Or(name, strings.Trim(u.Path, "/"))
		if u.Scheme == "https" && s.tls != nil {
			trusted, err := x509.SystemCertPool()
			if err != nil {
				trusted = x509.NewCertPool()
			}
			trusted.AppendCertsFromPEM(s.authority)
			config.TLS = &tls.Config{MinVersion: tls.VersionTLS12, Certificates: s.tls.Certificates, RootCAs: trusted}
		}
	}
	return config, url.PathEscape(cmp.Or(name, "default")), nil
}

// forgive empties the list of blocked members, which would shut out for ever a worker that
// was paused for longer than its lease. The driver gives such a worker a new identity itself.
func (r *registry) forgive() {
	r.cluster.Remote = remote.NewRemote(r.cluster.ActorSystem, r.cluster.Config.RemoteConfig)
}

// enrol lists a worker for as long as it renews its lease, and again after any lapse.
func (r *registry) enrol(address string) error {
	r.cluster.ActorSystem.ProcessRegistry.Address = address
	return r.started(r.provider.StartMember(r.cluster))
}

// watch calls listed with the workers' addresses, before it returns if there are any, and after each change.
func (r *registry) watch(listed func(workers []string)) error {
	r.cluster.ActorSystem.EventStream.Subscribe(func(event any) {
		topology, ok := event.(*protocluster.ClusterTopology)
		if !ok {
			return
		}
		r.forgive()
		var workers []string
		for _, m := range topology.Members {
			workers = append(workers, net.JoinHostPort(m.Host, strconv.Itoa(int(m.Port))))
		}
		slices.Sort(workers)
		listed(slices.Compact(workers))
	})
	return r.started(r.provider.StartClient(r.cluster))
}

func (r *registry) started(err error) error {
	if err != nil {
		r.disconnect()
		r.close()
	}
	return r.failure(err)
}

func (r *registry) failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot use etcd at %s: %w; check that it is running", r.location, err)
}

// close accepts a nil registry.
func (r *registry) close() {
	if r != nil {
		_ = r.provider.Shutdown(true) // else the lease runs out
		r.disconnect()
	}
}

func (r *registry) disconnect() {
	if conn := r.conn.Load(); conn != nil {
		_ = conn.Close()
	}
}

func (r *registry) call(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn,
	invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	r.conn.Store(conn)
	ctx, cancel := context.WithTimeout(ctx, etcdPatience)
	defer cancel()
	err := invoke(ctx, method, request, reply, conn, options...)
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("it has not answered in %v", etcdPatience) // an error of gRPC's would be retried
	}
	if listing, ok := reply.(*etcdserverpb.RangeResponse); ok {
		r.listedAt.Store(listing.GetHeader().GetRevision())
	}
	return err
}

func (r *registry) stream(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string,
	open grpc.Streamer, options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	stream, err := open(ctx, desc, conn, method, options...)
	if err != nil {
		return nil, err
	}
	return gaplessStream{stream, r}, nil
}

// gaplessStream starts the provider's first watch where its listing ended. It would
// otherwise miss a worker that enrols between the two.
type gaplessStream struct {
	grpc.ClientStream
	registry *registry
}

func (s gaplessStream) SendMsg(m any) error {
	if request, ok := m.(*etcdserverpb.WatchRequest); ok && request.GetCreateRequest() != nil {
		if revision := s.registry.listedAt.Swap(0); revision > 0 {
			request.GetCreateRequest().StartRevision = revision + 1
		}
	}
	return s.ClientStream.SendMsg(m)
}
