package cluster

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/troupe-array/troupe/actors"
)

// The refusals come before any socket is opened, or any name looked up.
func TestBeyondLoopbackNeedsTLS(t *testing.T) {
	for _, address := range []string{"0.0.0.0:7001", ":7001", "[::]:7001", "192.0.2.1:7001", "node.invalid:7001"} {
		for _, config := range []WorkerConfig{{Listen: address}, {Listen: "127.0.0.1:0", Metrics: address}, {Listen: "127.0.0.1:0", Advertise: address}} {
			wantError(t, config.check(&security{}), ErrNeedsTLS, address, "troupe certs", "--tls")
		}
		_, err := listenAddress(Config{}, []string{"127.0.0.1:1", address}, &security{})
		wantError(t, err, ErrNeedsTLS, address)
	}
	for _, address := range []string{"127.0.0.1:0", "localhost:7001", "[::1]:7001"} {
		check(t, (&WorkerConfig{Listen: address}).check(&security{}))
	}
}

func TestBadConfigurations(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	for word, config := range map[string]WorkerConfig{
		"host and a port":    {Listen: "127.0.0.1"},
		"negative":           {Listen: "127.0.0.1:0", Threads: -1},
		"troupe certs":       {Listen: "127.0.0.1:0", TLS: missing},
		"32 MiB or more":     {Listen: "127.0.0.1:0", SpillSize: 1},
		"needs --checkpoint": {Listen: "127.0.0.1:0", CheckpointSize: 1 << 30},
		"data root":          {Listen: "127.0.0.1:0", DataRoot: missing},
	} {
		_, err := StartWorker(config)
		wantError(t, err, nil, word)
	}
	for word, config := range map[string]Config{
		"either":          {},
		"host and a port": {Workers: []string{"7001"}},
		"URL of an etcd":  {Etcd: "127.0.0.1:2379"},
	} {
		_, err := Start(t.Context(), config, smallTiles)
		wantError(t, err, nil, word)
	}
}

func TestCertificatesAreSecretAndNeverOverwritten(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	check(t, WriteCertificates(dir))
	info, err := os.Stat(filepath.Join(dir, keyFile))
	if check(t, err); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the key's mode is %v", info.Mode())
	}
	check(t, os.Remove(filepath.Join(dir, authorityFile)))
	wantError(t, WriteCertificates(dir), os.ErrExist, "new directory")
	if left, _ := os.ReadDir(dir); len(left) != 2 {
		t.Errorf("the refusal has left %v", left)
	}
}

func TestAPeerWithoutACertificateIsRejected(t *testing.T) {
	t.Parallel()
	ours, theirs := t.TempDir(), t.TempDir()
	check(t, WriteCertificates(ours))
	check(t, WriteCertificates(theirs))
	// They trust the worker, so that it is the worker that refuses.
	authority, err := os.ReadFile(filepath.Join(ours, authorityFile))
	check(t, err)
	check(t, os.WriteFile(filepath.Join(theirs, authorityFile), authority, 0o600))
	w := spawnWorker(t, part{Worker: WorkerConfig{TLS: ours}})

	_, err = Start(t.Context(), Config{Workers: []string{w.address}}, smallTiles)
	wantError(t, err, actors.ErrNoWorkers, "--tls")
	w.log.await(t, "rejected a connection", "does not look like a TLS handshake")

	ctx, cancel := context.WithCancel(t.Context())
	refusal := make(chan error)
	go func() {
		_, err := Start(ctx, Config{Workers: []string{w.address}, TLS: theirs}, smallTiles)
		refusal <- err
	}()
	w.log.await(t, "rejected a connection", "certificate")
	cancel()
	wantError(t, <-refusal, nil)

	drive(t, Config{Workers: []string{w.address}, TLS: ours}, smallTiles).run(t, mixing(quickly))
}

// A lab has the workers' certificates, and makes users'.
type lab struct{ dir, authority string }

func newLab(t *testing.T) lab {
	t.Helper()
	l := lab{t.TempDir(), filepath.Join(t.TempDir(), "authority.pem")}
	wantError(t, WriteAuthority(l.dir, filepath.Join(l.dir, "authority.pem")), nil, "people copy")
	check(t, WriteAuthority(l.dir, l.authority))
	return l
}

func (l lab) issue(t *testing.T, user string, isOperator bool) string {
	t.Helper()
	dir := t.TempDir()
	check(t, IssueCertificate(dir, l.authority, user, isOperator))
	return dir
}

func TestOneUserIsShutOutAndACertificateReplacedWhileAWorkerRuns(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	w := spawnWorker(t, part{Worker: WorkerConfig{TLS: l.dir}})
	as := func(user string) Config { return Config{Workers: []string{w.address}, TLS: l.issue(t, user, false)} }
	alice, bob := drive(t, as("alice"), smallTiles), drive(t, as("bob"), smallTiles)
	alice.run(t, normal(64, 64).Sum())
	check(t, Revoke(l.dir, "alice"))
	w.log.await(t, "rejected a connection", "alice is revoked")
	alice.log.await(t, "going on without a worker")
	_, err := Survey(t.Context(), as("alice"))
	wantError(t, err, actors.ErrNoWorkers)

	renewed := l.issue(t, "service", false)
	for _, name := range []string{certificateFile, keyFile} {
		check(t, os.Rename(filepath.Join(renewed, name), filepath.Join(l.dir, name)))
	}
	w.log.await(t, "using a new certificate")
	s, err := loadSecurity(as("bob").TLS, false)
	check(t, err)
	config := s.tls.Load().Clone()
	config.ServerName, config.NextProtos = peerName, []string{"h2"}
	conn, err := tls.Dial("tcp", w.address, config)
	check(t, err)
	defer conn.Close()
	if name := userOf(conn.ConnectionState().PeerCertificates[0]); name != "service" {
		t.Errorf("the worker shows the certificate of %s", name)
	}
	bob.run(t, mixing(quickly))
}

func TestAProbeNeedsNoCertificateAndTheMetricsDo(t *testing.T) {
	t.Parallel()
	w, err := StartWorker(WorkerConfig{Listen: "127.0.0.1:0", TLS: newLab(t).dir})
	check(t, err)
	defer w.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0") // it is served as one beyond loopback would be
	check(t, err)
	defer listener.Close()
	go http.Serve(w.transport.admitProbes(listener), w.metricsHandler()) //nolint:errcheck // it ends with the listener
	member := w.transport.tls.Load().Clone()
	member.ServerName = peerName
	probe := &tls.Config{ServerName: peerName, RootCAs: member.RootCAs}
	for _, tc := range []struct {
		as   *tls.Config
		path string
		want int
	}{{probe, "/healthz", http.StatusOK}, {probe, "/metrics", http.StatusForbidden}, {member, "/metrics", http.StatusOK}} {
		client := http.Client{Transport: &http.Transport{TLSClientConfig: tc.as, DisableKeepAlives: true}}
		response, err := client.Get("https://" + listener.Addr().String() + tc.path)
		check(t, err)
		if response.Body.Close(); response.StatusCode != tc.want {
			t.Errorf("%s answers %s to a client with %d certificates", tc.path, response.Status, len(tc.as.Certificates))
		}
	}
}
