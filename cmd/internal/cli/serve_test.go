package cli

import (
	"bufio"
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/troupe-array/troupe/cmd/internal/runs"
)

func TestServeWithTLSAndCredentials(t *testing.T) {
	spec, err := filepath.Abs("../../../examples/bright-tissue/model.json")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	lender := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	for name, text := range map[string][]byte{
		"cert.pem":    pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		"key.pem":     pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		"users":       []byte("ann:open sesame\n"),
		"scan.nii.gz": []byte("not a scan"),
	} {
		if err = errors.Join(err, os.WriteFile(name, text, 0o600)); err != nil {
			t.Fatal(err)
		}
	}

	ctx, stop := context.WithCancel(t.Context())
	log, logWriter := io.Pipe()
	go func() {
		defer logWriter.Close()
		execute(ctx, []string{
			"serve", "--models", filepath.Dir(spec), "--listen", "127.0.0.1:0", "--exec", "troupe",
			"--credentials", "users", "--tls-cert", "cert.pem", "--tls-key", "key.pem",
		}, io.Discard, logWriter)
	}()
	line, _ := bufio.NewReader(log).ReadString('\n')
	var served sync.WaitGroup
	served.Go(func() { _, _ = io.Copy(io.Discard, log) })
	defer served.Wait()
	defer stop()
	_, address, found := strings.Cut(strings.TrimSpace(line), " on https://")
	if !found {
		t.Fatal(line)
	}

	for _, tc := range []struct{ credentials, authority, want string }{
		{"ann:open sesame", "", "certificate"},
		{"ann:sesame", "cert.pem", "401 Unauthorized"},
		{"ann:open sesame", "cert.pem", "scan is not a volume"},
	} {
		t.Setenv(runs.CredentialsVariable, tc.credentials)
		var got strings.Builder
		execute(ctx, []string{"dispatch", spec, "scan=scan.nii.gz", "mask=m.nii", "--server", "https://" + address, "--server-ca", tc.authority}, &got, &got)
		if !strings.Contains(got.String(), tc.want) || strings.Contains(got.String(), "sesame") {
			t.Errorf("%+v: got %s", tc, &got)
		}
	}
}
