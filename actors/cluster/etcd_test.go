package cluster

import (
	"crypto/rand"
	"net"
	"os"
	"sync/atomic"
	"testing"

	"github.com/troupe-array/troupe/actors"
)

// etcdFor returns the URL of a cluster of the test's own.
func etcdFor(t *testing.T) string {
	t.Helper()
	inParallel(t)
	location := os.Getenv("TROUPE_TEST_ETCD")
	if location == "" && os.Getenv("CI") != "" {
		t.Fatal("TROUPE_TEST_ETCD is not set")
	} else if location == "" {
		t.Skip("set TROUPE_TEST_ETCD to the URL of an etcd, as .ci/run does")
	}
	return location + "/" + rand.Text()
}

func enrolled(t *testing.T, location string) []string {
	t.Helper()
	r, err := openRegistry(location, &security{})
	check(t, err)
	var workers atomic.Pointer[[]string]
	workers.Store(new([]string))
	check(t, r.watch(func(listed []string) { workers.Store(&listed) }))
	defer r.close()
	return *workers.Load()
}

func TestClustersInOneEtcdAreApart(t *testing.T) {
	location := etcdFor(t)
	spawnWorker(t, part{Worker: WorkerConfig{Etcd: location + "2"}})
	_, err := Start(t.Context(), Config{Etcd: location}, smallTiles)
	wantError(t, err, actors.ErrNoWorkers, location, "troupe worker --etcd")
}

func TestAJobOutlivesEtcd(t *testing.T) {
	location := etcdFor(t)
	config, name, err := parseEtcd(location, &security{})
	check(t, err)
	before := newProxy(t, config.Endpoints[0][len("http://"):], 0)
	spawnWorker(t, part{Worker: WorkerConfig{Etcd: "http://" + before.address() + "/" + name}})
	d := drive(t, Config{Etcd: location}, smallTiles)
	d.run(t, normal(64, 64).Sum())
	before.cut.Store(true)
	eventually(t, "its lease runs out", func() bool { return len(enrolled(t, location)) == 0 })
	d.run(t, mixing(quickly))
}

func TestASilentEtcdIsAnError(t *testing.T) {
	inParallel(t)
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer silent.Close()
	_, err = Start(t.Context(), Config{Etcd: "http://" + silent.Addr().String()}, smallTiles)
	wantError(t, err, nil, "cannot use etcd", silent.Addr().String())
}
