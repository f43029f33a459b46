package cluster

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"

	"github.com/troupe-array/troupe/actors/access"
)

const (
	// etcdPatience bounds each call to etcd, and etcdPause is the wait after one has failed.
	etcdPatience = 5 * time.Second
	etcdPause    = 500 * time.Millisecond
	leaseSeconds = 3

	etcdUserVariable     = "TROUPE_ETCD_USER"
	etcdPasswordVariable = "TROUPE_ETCD_PASSWORD"
)

// A registry is etcd's list of workers: a key for each, which lasts as long as the worker's lease.
type registry struct {
	location, prefix string
	client           *clientv3.Client
	log              zerolog.Logger
	// unreachable is why the last call found no connection. The client reports only that its time is up.
	unreachable atomic.Pointer[error]

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func openRegistry(location, tlsDir string, s *security, log zerolog.Logger) (*registry, error) {
	config, name, err := parseEtcd(location, tlsDir, s)
	if err != nil {
		return nil, err
	}
	r := &registry{location: location, prefix: "/troupe/" + name + "/", log: log}
	config.DialOptions = []grpc.DialOption{grpc.WithChainUnaryInterceptor(r.noteFailure)}
	if r.client, err = clientv3.New(config); err != nil {
		return nil, r.explain(err)
	}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	return r, nil
}

// parseEtcd reads URLs between commas. A path names one of several clusters.
func parseEtcd(location, tlsDir string, s *security) (config clientv3.Config, name string, err error) {
	config.Logger, config.DialTimeout = zap.NewNop(), etcdPatience
	config.Username, config.Password = os.Getenv(etcdUserVariable), os.Getenv(etcdPasswordVariable)
	if (config.Username == "") != (config.Password == "") {
		return config, "", fmt.Errorf("set both %s and %s, or neither", etcdUserVariable, etcdPasswordVariable)
	}
	for endpoint := range strings.SplitSeq(location, ",") {
		u, err := url.Parse(endpoint)
		switch {
		case err == nil && u.User != nil:
			return config, "", fmt.Errorf("%s has a user in it; set %s and %s in its place", u.Redacted(), etcdUserVariable, etcdPasswordVariable)
		case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Port() == "":
			return config, "", fmt.Errorf("%q is not the URL of an etcd; give one such as http://127.0.0.1:2379", u.Redacted())
		case u.Scheme == "http" && (tlsDir != "" || config.Password != "" && !access.IsLoopback(u.Hostname())):
			return config, "", fmt.Errorf("%s is not encrypted, which --etcd-tls and a password need; use https", endpoint)
		case u.Scheme == "https":
			if config.TLS, err = etcdTLS(tlsDir, s); err != nil {
				return config, "", fmt.Errorf("cannot use the certificates for etcd: %w", err)
			}
		}
		config.Endpoints, name = append(config.Endpoints, u.Scheme+"://"+u.Host), cmp.Or(name, strings.Trim(u.Path, "/"))
	}
	return config, url.PathEscape(cmp.Or(name, "default")), nil
}

// etcdTLS trusts the authority in dir, and shows the certificate there if there is one.
// Without a dir it does the same with the cluster's, and trusts the system's authorities too.
func etcdTLS(dir string, s *security) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: x509.NewCertPool()}
	if dir == "" {
		if system, err := x509.SystemCertPool(); err == nil {
			config.RootCAs = system
		}
		if dir = s.dir; dir == "" {
			return config, nil
		}
	}
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		own, err := tls.LoadX509KeyPair(filepath.Join(dir, certificateFile), filepath.Join(dir, keyFile))
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		return &own, err
	}
	return config, errors.Join(access.CheckSecret(filepath.Join(dir, keyFile)), trustAuthority(config.RootCAs, dir))
}

func (r *registry) noteFailure(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn,
	invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	err := invoke(ctx, method, request, reply, conn, options...)
	if err != nil && strings.Contains(err.Error(), "connection error") {
		r.unreachable.Store(new(plainCause(err)))
	} else {
		r.unreachable.Store(nil)
	}
	return err
}

func (r *registry) explain(err error) error {
	if err == nil {
		return nil
	}
	if cause := r.unreachable.Load(); cause != nil {
		err = *cause
	} else if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("it has not answered in %v", etcdPatience)
	}
	remedy := "check that it is running there"
	switch {
	case errors.Is(err, rpctypes.ErrAuthFailed) || errors.Is(err, rpctypes.ErrUserEmpty):
		remedy = fmt.Sprintf("set %s and %s to a user that it knows", etcdUserVariable, etcdPasswordVariable)
	case errors.Is(err, rpctypes.ErrPermissionDenied):
		remedy = "let that user read and write the prefix " + r.prefix
	case strings.Contains(err.Error(), "tls:"):
		remedy = "give --etcd-tls a directory with its ca.pem, and with cert.pem and key.pem if it asks for them"
	}
	return fmt.Errorf("cannot use etcd at %s: %w; %s", r.location, err, remedy)
}

// persist makes a first attempt, and returns its error. If that succeeds, it waits for what
// the attempt has begun to end, and makes another, until the registry closes.
func (r *registry) persist(attempt func(context.Context) (await func(), err error)) error {
	try := func() (func(), error) {
		ctx, cancel := context.WithTimeout(r.ctx, etcdPatience)
		defer cancel()
		await, err := attempt(ctx)
		return await, r.explain(err)
	}
	await, err := try()
	if err != nil {
		r.close()
		return err
	}
	r.running.Go(func() {
		for warned := false; r.ctx.Err() == nil; warned = err != nil {
			if err == nil {
				await()
			} else {
				time.Sleep(etcdPause)
			}
			if await, err = try(); err != nil && !warned && r.ctx.Err() == nil {
				r.log.Warn().Msg(err.Error())
			}
		}
	})
	return nil
}

// enrol lists a worker for as long as it renews its lease, and again after any lapse.
func (r *registry) enrol(address string) error {
	return r.persist(func(ctx context.Context) (func(), error) {
		lease, err := r.client.Grant(ctx, leaseSeconds)
		if err != nil {
			return nil, err
		}
		_, err = r.client.Put(ctx, r.prefix+address, address, clientv3.WithLease(lease.ID))
		return func() {
			if renewals, err := r.client.KeepAlive(r.ctx, lease.ID); err == nil {
				for range renewals {
				}
			}
			ctx, cancel := context.WithTimeout(context.Background(), etcdPause)
			defer cancel()
			_, _ = r.client.Revoke(ctx, lease.ID) // or else it runs out
		}, err
	})
}

// watch calls listed with the workers' addresses before it returns, and after each change.
// Whatever a watch reports, a compaction too, the list is read afresh.
func (r *registry) watch(listed func(workers []string)) error {
	return r.persist(func(ctx context.Context) (func(), error) {
		listing, err := r.client.Get(ctx, r.prefix, clientv3.WithPrefix())
		if err != nil {
			return nil, err
		}
		var workers []string
		for _, entry := range listing.Kvs {
			if _, _, err := splitAddress(string(entry.Value)); err == nil {
				workers = append(workers, string(entry.Value))
			}
		}
		listed(slices.Compact(slices.Sorted(slices.Values(workers))))
		return func() {
			ctx, cancel := context.WithCancel(clientv3.WithRequireLeader(r.ctx))
			defer cancel()
			news := <-r.client.Watch(ctx, r.prefix, clientv3.WithPrefix(), clientv3.WithRev(listing.Header.Revision+1))
			if len(news.Events) == 0 && ctx.Err() == nil {
				time.Sleep(etcdPause)
			}
		}, nil
	})
}

func (r *registry) close() {
	r.cancel()
	r.running.Wait()
	_ = r.client.Close() // it reports its own cancellation
}
