package backend

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/moby/moby/client"
)

// newEngine reads the environment as the docker command does. The client's own reading
// leaves TLS off unless DOCKER_CERT_PATH is set.
func newEngine(host string) (*client.Client, error) {
	host = cmp.Or(host, os.Getenv(client.EnvOverrideHost), client.DefaultDockerHost)
	options := []client.Opt{client.WithHost(host), client.WithAPIVersionFromEnv()}
	certificates := os.Getenv(client.EnvOverrideCertPath)
	if !strings.HasPrefix(host, "tcp://") || certificates+os.Getenv(client.EnvTLSVerify)+os.Getenv("DOCKER_TLS") == "" {
		return client.New(options...)
	}
	home, _ := os.UserHomeDir() // without one, the missing ca.pem is named
	certificates = cmp.Or(certificates, os.Getenv("DOCKER_CONFIG"), filepath.Join(home, ".docker"))
	certificate, key := filepath.Join(certificates, "cert.pem"), filepath.Join(certificates, "key.pem")
	if _, err := os.Stat(certificate); errors.Is(err, fs.ErrNotExist) {
		certificate, key = "", "" // the engine may ask for none
	}
	return client.New(append(options, client.WithTLSClientConfig(filepath.Join(certificates, "ca.pem"), certificate, key))...)
}
