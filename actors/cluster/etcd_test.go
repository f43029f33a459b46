package cluster

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/rs/zerolog"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/troupe-array/troupe/actors"
)

// etcdFor returns the URL of a cluster of the test's own.
func etcdFor(t *testing.T) string {
	t.Helper()
	t.Parallel()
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
	r, err := openRegistry(location, "", &security{}, zerolog.Nop())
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
	config, name, err := parseEtcd(location, "", &security{})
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
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer silent.Close()
	_, err = Start(t.Context(), Config{Etcd: "http://" + silent.Addr().String()}, smallTiles)
	wantError(t, err, nil, "cannot use etcd", silent.Addr().String())
}

func TestAWorkerThatEnrolsAcrossACompactionIsFound(t *testing.T) {
	location := etcdFor(t)
	config, name, err := parseEtcd(location, "", &security{})
	check(t, err)
	before := newProxy(t, config.Endpoints[0][len("http://"):], 0)
	r, err := openRegistry("http://"+before.address()+"/"+name, "", &security{}, zerolog.Nop())
	check(t, err)
	var found atomic.Bool
	check(t, r.watch(func(listed []string) { found.Store(slices.Contains(listed, "127.0.0.1:1")) }))
	defer r.close()

	before.cut.Store(true)
	direct, err := openRegistry(location, "", &security{}, zerolog.Nop())
	check(t, err)
	check(t, direct.enrol("127.0.0.1:1"))
	defer direct.close()
	var last *clientv3.PutResponse
	for range 2 {
		last, err = direct.client.Put(t.Context(), "/other/"+name, "")
		check(t, err)
	}
	_, err = direct.client.Compact(t.Context(), last.Header.Revision)
	check(t, err)
	before.reset()
	eventually(t, "the worker is found", found.Load)
}

// startSecureEtcd returns its URL, and a directory with the certificate of its own authority.
func startSecureEtcd(t *testing.T) (location, trust string) {
	t.Helper()
	if _, err := exec.LookPath("etcd"); err != nil && os.Getenv("CI") == "" {
		t.Skip("there is no etcd on the PATH")
	}
	ca, err := newAuthority()
	check(t, err)
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{NotAfter: ca.NotAfter, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, ca.Certificate, key.Public(), ca.key)
	encodedKey, keyErr := encodeKey(key)
	check(t, errors.Join(err, keyErr))
	dir, trust, log := t.TempDir(), t.TempDir(), &journal{}
	check(t, secrets{certificateFile: encodeCertificate(der), keyFile: encodedKey}.in(dir).write())
	check(t, secrets{authorityFile: encodeCertificate(ca.Raw)}.in(trust).write())
	server := exec.Command("etcd", "--data-dir", filepath.Join(dir, "data"), "--logger", "zap", "--enable-grpc-gateway=false",
		"--listen-client-urls", "https://127.0.0.1:0", "--advertise-client-urls", "https://127.0.0.1:0", "--listen-peer-urls", "http://127.0.0.1:0",
		"--cert-file", filepath.Join(dir, certificateFile), "--key-file", filepath.Join(dir, keyFile), "--bcrypt-cost", "4")
	server.Stderr = log
	check(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	return "https://" + log.await(t, "serving client traffic securely").Address, trust
}

// It is not parallel, since it sets variables.
func TestAnEtcdWithItsOwnAuthorityAndAPassword(t *testing.T) {
	location, trust := startSecureEtcd(t)
	r, err := openRegistry(location, trust, &security{}, zerolog.Nop())
	check(t, err)
	_, userErr := r.client.UserAdd(t.Context(), "root", "sesame")
	_, roleErr := r.client.UserGrantRole(t.Context(), "root", "root")
	_, err = r.client.AuthEnable(t.Context())
	r.close()
	check(t, errors.Join(userErr, roleErr, err))

	config := Config{Etcd: location, EtcdTLS: trust}
	_, err = Start(t.Context(), config, smallTiles)
	wantError(t, err, nil, "user name is empty", etcdUserVariable)
	t.Setenv(etcdUserVariable, "root")
	t.Setenv(etcdPasswordVariable, "barley")
	_, err = Start(t.Context(), config, smallTiles)
	wantError(t, err, nil, "authentication failed", etcdPasswordVariable)
	t.Setenv(etcdPasswordVariable, "sesame")
	_, err = Start(t.Context(), Config{Etcd: location}, smallTiles)
	wantError(t, err, nil, "unknown authority", "--etcd-tls")

	spawnWorker(t, part{Worker: WorkerConfig{Etcd: location, EtcdTLS: trust}})
	drive(t, config, smallTiles).run(t, mixing(quickly))
}
