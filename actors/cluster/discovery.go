package cluster

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/access"
)

// Names are looked up every lookUpEvery, and each time waited for as long.
const lookUpEvery = 2 * time.Second

// discover calls listed with the workers' addresses before it returns, and after each change until stop.
// They are in order, so that a resumed job gives each worker the tiles that it has stored.
func discover(config Config, s *security, log zerolog.Logger, listed func(workers []string)) (stop func(), err error) {
	if (len(config.Workers) == 0) == (config.Etcd == "") {
		return nil, errors.New("a cluster needs either its workers' addresses or the URL of an etcd")
	}
	if config.Etcd != "" {
		r, err := openRegistry(config.Etcd, config.EtcdTLS, s, log)
		if err != nil {
			return nil, err
		}
		return r.close, r.watch(listed)
	}
	for _, address := range config.Workers {
		if _, _, err := s.checkAddress("connect to", address); err != nil {
			return nil, err
		}
	}
	return newNames(config.Workers, net.DefaultResolver.LookupNetIP).follow(listed), nil
}

// names follows hosts that have many addresses, as a headless service of Kubernetes has.
type names struct {
	given  []string
	lookUp func(ctx context.Context, network, host string) ([]netip.Addr, error)
	// members has, for each given address whose host has ever had several, those that it had last.
	members [][]string
}

func newNames(given []string, lookUp func(context.Context, string, string) ([]netip.Addr, error)) *names {
	return &names{given: given, lookUp: lookUp, members: make([][]string, len(given))}
}

func isName(address string) bool {
	host, _, _ := splitAddress(address)
	_, err := netip.ParseAddr(host)
	return err != nil && !access.IsLoopback(host)
}

func (n *names) follow(listed func(workers []string)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	if listed(n.resolve(ctx)); slices.ContainsFunc(n.given, isName) {
		running.Go(func() {
			for {
				select {
				case <-ctx.Done():
					return
				case <-time.After(lookUpEvery):
					listed(n.resolve(ctx))
				}
			}
		})
	}
	return func() {
		cancel()
		running.Wait()
	}
}

func (n *names) resolve(ctx context.Context) (workers []string) {
	ctx, cancel := context.WithTimeout(ctx, lookUpEvery)
	defer cancel()
	var lookUps sync.WaitGroup
	for i, address := range n.given {
		if isName(address) {
			lookUps.Go(func() { n.update(ctx, i) })
		}
	}
	lookUps.Wait()
	for i, address := range n.given {
		if workers = append(workers, n.members[i]...); n.members[i] == nil {
			workers = append(workers, address) // another machine may have its own way to that host
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(workers)))
}

func (n *names) update(ctx context.Context, i int) {
	host, port, _ := splitAddress(n.given[i])
	found, _ := n.lookUp(ctx, "ip", host) // after a failure the last answer stands
	isV4 := func(ip netip.Addr) bool { return ip.Unmap().Is4() }
	if slices.ContainsFunc(found, isV4) {
		found = slices.DeleteFunc(found, func(ip netip.Addr) bool { return !isV4(ip) }) // they are the same machines
	}
	if len(found) > 1 || len(found) == 1 && n.members[i] != nil {
		n.members[i] = nil
		for _, ip := range found {
			n.members[i] = append(n.members[i], net.JoinHostPort(ip.Unmap().String(), strconv.Itoa(port)))
		}
	}
}
