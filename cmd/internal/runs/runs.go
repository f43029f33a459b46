// Package runs is what the commands and the scripts that dispatch models share.
package runs

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/access"
	"github.com/troupe-array/troupe/actors/backend"
	"github.com/troupe-array/troupe/plans/dispatch"
)

// CredentialsVariable names the environment's USER:PASSWORD for a server, which then shows in no list of processes.
const CredentialsVariable = "TROUPE_SERVER_CREDENTIALS"

// A Place is where a user wants a model to run. The zero value is Docker.
type Place struct {
	Exec string
	// ServerCA is a file of certificates to trust the server by.
	Server, ServerCA    string
	Pull, GPUs, Network string
}

// Backend refuses settings that the place would ignore.
func (p Place) Backend() (actors.Backend, error) {
	switch {
	case p.Exec != "" && p.Server != "":
		return nil, errors.New("exec and server are two places to run the model; give one")
	case p.Server == "" && p.ServerCA != "":
		return nil, errors.New("there is a server's certificate authority but no server; give both")
	case p.Pull != "" && p.Pull != "missing" && p.Pull != "never":
		return nil, fmt.Errorf("pull is %q; give never or missing", p.Pull)
	case p.Exec+p.Server != "" && p.GPUs+p.Network != "":
		return nil, errors.New("gpus and network concern only Docker; leave them out with exec or server")
	case p.Exec != "":
		return backend.Process{Program: p.Exec}, nil
	case p.Server != "":
		return p.remote()
	}
	return backend.Docker{NeverPull: p.Pull == "never", GPUs: p.GPUs, Network: p.Network}, nil
}

func (p Place) remote() (actors.Backend, error) {
	remote := backend.Remote{URL: p.Server}
	user, password, given := strings.Cut(os.Getenv(CredentialsVariable), ":")
	if address, err := url.Parse(p.Server); err == nil && given {
		if address.Scheme == "http" && address.User == nil && !access.IsLoopback(address.Hostname()) {
			return nil, fmt.Errorf("%s would cross the network unencrypted; use an https server, or unset it", CredentialsVariable)
		}
		address.User = cmp.Or(address.User, url.UserPassword(user, password))
		remote.URL = address.String()
	}
	if p.ServerCA == "" {
		return remote, nil
	}
	text, err := os.ReadFile(p.ServerCA)
	if err != nil {
		return nil, fmt.Errorf("cannot read the server's certificate authority: %w", err)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
	if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s has no certificate; give a PEM file", p.ServerCA)
	}
	remote.Client = &http.Client{Transport: transport}
	return remote, nil
}

// LoadConfig reads a run configuration. The empty path has an empty one.
func LoadConfig(path string) (config dispatch.Config, _ error) {
	if path == "" {
		return config, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return config, fmt.Errorf("cannot read the run configuration: %w", err)
	}
	if config, err = dispatch.ParseConfig(text); err != nil {
		return config, fmt.Errorf("%s: %w", path, err)
	}
	return config, nil
}

// Show writes the reports that have words. The model's own are indented.
func Show(w io.Writer) func(dispatch.Report) {
	return func(r dispatch.Report) {
		if r.Printed {
			fmt.Fprintf(w, "  %s\n", r.Text)
		} else if r.Text != "" {
			fmt.Fprintf(w, "%s: %s\n", r.Stage, r.Text)
		}
	}
}

var holders atomic.Int64

// Hold says, until release is called, that to exit at once would leave a container or files behind.
func Hold() (release func()) {
	holders.Add(1)
	return func() { holders.Add(-1) }
}

// Held reports whether a [Hold] is in force.
func Held() bool { return holders.Load() > 0 }
