package cluster

import (
	"context"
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
		_, err := listenAddress("", []string{"127.0.0.1:1", address}, &security{})
		wantError(t, err, ErrNeedsTLS, address)
	}
	for _, address := range []string{"127.0.0.1:0", "localhost:7001", "[::1]:7001"} {
		check(t, (&WorkerConfig{Listen: address}).check(&security{}))
	}
}

func TestBadConfigurations(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	for word, config := range map[string]WorkerConfig{
		"host and a port": {Listen: "127.0.0.1"},
		"negative":        {Listen: "127.0.0.1:0", Threads: -1},
		"troupe certs":    {Listen: "127.0.0.1:0", TLS: missing},
		"data root":       {Listen: "127.0.0.1:0", DataRoot: missing},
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
	inParallel(t)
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
