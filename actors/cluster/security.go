package cluster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/access"
)

// ErrNeedsTLS is wrapped by the refusal to use an address beyond loopback without TLS.
var ErrNeedsTLS = errors.New("an address beyond loopback needs mutual TLS")

// peerName is in every certificate, so that one serves at any address.
const peerName = "troupe"

// The files of a TLS directory.
const (
	authorityFile   = "ca.pem"
	certificateFile = "cert.pem"
	keyFile         = "key.pem"
	// revokedFile, if there is one, has a user's name on each line.
	revokedFile = "revoked.txt"
)

// reloadEvery paces the looks at a TLS directory.
const reloadEvery = time.Second

// security is what a process trusts: the holders of certificates, or else its own user's processes on its own machine.
type security struct {
	// dir is empty without certificates.
	dir string
	// anyUser then widens the trust to every user of the machine.
	anyUser bool

	// tls suits both ends of a connection.
	tls     atomic.Pointer[tls.Config]
	revoked atomic.Pointer[[]string]
}

func loadSecurity(dir string, anyUser bool) (s *security, err error) {
	if dir == "" {
		return &security{anyUser: anyUser}, nil
	}
	if anyUser {
		return nil, errors.New("with --tls, certificates say who is admitted; leave out --any-user")
	}
	s = &security{}
	if s.dir, err = filepath.Abs(dir); err == nil {
		err = s.load()
	}
	return s, err
}

// load keeps what it had in place of what it cannot read.
func (s *security) load() error {
	revoked, revokedErr := readRevoked(s.dir)
	if revokedErr == nil {
		s.revoked.Store(&revoked)
	}
	if err := access.CheckSecret(filepath.Join(s.dir, keyFile)); err != nil {
		return err
	}
	config, err := s.readCertificates()
	if err != nil {
		return fmt.Errorf("cannot use the certificates in %s: %w; make some with `troupe certs DIR`", s.dir, err)
	}
	s.tls.Store(config)
	return revokedErr
}

func (s *security) readCertificates() (*tls.Config, error) {
	own, err := tls.LoadX509KeyPair(filepath.Join(s.dir, certificateFile), filepath.Join(s.dir, keyFile))
	if err != nil {
		return nil, err
	}
	trusted := x509.NewCertPool()
	if err := trustAuthority(trusted, s.dir); err != nil {
		return nil, err
	}
	return &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{own},
		RootCAs: trusted, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert, VerifyConnection: s.verify,
	}, own.Leaf.VerifyHostname(peerName)
}

func trustAuthority(pool *x509.CertPool, dir string) error {
	authority, err := os.ReadFile(filepath.Join(dir, authorityFile))
	if err == nil && !pool.AppendCertsFromPEM(authority) {
		err = fmt.Errorf("%s holds no certificate", authorityFile)
	}
	return err
}

// verify adds to TLS, which checks only a server's name: a site's CA signs for much besides this cluster.
func (s *security) verify(c tls.ConnectionState) error {
	if len(c.PeerCertificates) == 0 {
		return nil // a probe of /healthz; every other handshake has required one
	}
	peer := c.PeerCertificates[0]
	return errors.Join(peer.VerifyHostname(peerName), s.checkRevocation(userOf(peer)))
}

func readRevoked(dir string) (names []string, err error) {
	text, err := os.ReadFile(filepath.Join(dir, revokedFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		names = append(names, strings.TrimSpace(line))
	}
	return names, err
}

func (s *security) checkRevocation(user string) error {
	if revoked := s.revoked.Load(); revoked != nil && slices.Contains(*revoked, user) {
		return fmt.Errorf("the certificate of %s is revoked", user)
	}
	return nil
}

// watch follows changes to the directory until ctx ends. One that has been removed stays in force.
func (s *security) watch(ctx context.Context, log zerolog.Logger) {
	for ticks, complaint := time.Tick(reloadEvery), ""; s.dir != ""; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if _, err := os.Stat(s.dir); err != nil {
			continue
		}
		before := s.own()
		switch err := s.load(); {
		case err != nil && err.Error() != complaint:
			complaint = err.Error()
			log.Warn().Err(err).Msg("keeping the certificates that are in use")
		case !s.own().Equal(before):
			complaint = ""
			log.Info().Time("expires", s.own().NotAfter).Msg("using a new certificate")
		}
	}
}

// own is nil without certificates.
func (s *security) own() *x509.Certificate {
	if config := s.tls.Load(); config != nil {
		return config.Certificates[0].Leaf
	}
	return nil
}

// checkAddress splits an address that may be used. It looks up no name, and opens no socket.
func (s *security) checkAddress(use, address string) (host string, port int, err error) {
	host, port, err = splitAddress(address)
	if err == nil && s.dir == "" && !access.IsLoopback(host) {
		err = fmt.Errorf("cannot %s %s: %w; make certificates with `troupe certs DIR`, and give every process --tls DIR",
			use, address, ErrNeedsTLS)
	}
	return host, port, err
}

// isWildcard reports whether a host stands for every interface, which tells a peer nothing.
func isWildcard(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "" || err == nil && ip.IsUnspecified()
}
