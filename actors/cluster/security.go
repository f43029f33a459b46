package cluster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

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
)

// security is what a process trusts: the holders of certificates, or else its own user's processes on its own machine.
type security struct {
	// tls is nil without certificates. It suits both ends of a connection.
	tls *tls.Config
	// authority is the CA's certificate, as PEM.
	authority []byte
	// anyUser widens that to every user of the machine.
	anyUser bool
}

func loadSecurity(dir string, anyUser bool) (*security, error) {
	if dir == "" {
		return &security{anyUser: anyUser}, nil
	}
	if anyUser {
		return nil, errors.New("with --tls, certificates say who is admitted; leave out --any-user")
	}
	if err := access.CheckSecret(filepath.Join(dir, keyFile)); err != nil {
		return nil, err
	}
	s, err := readSecurity(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot use the certificates in %s: %w; make some with `troupe certs DIR`", dir, err)
	}
	return s, nil
}

func readSecurity(dir string) (*security, error) {
	own, err := tls.LoadX509KeyPair(filepath.Join(dir, certificateFile), filepath.Join(dir, keyFile))
	if err != nil {
		return nil, err
	}
	authority, err := os.ReadFile(filepath.Join(dir, authorityFile))
	if err != nil {
		return nil, err
	}
	trusted := x509.NewCertPool()
	if !trusted.AppendCertsFromPEM(authority) {
		return nil, fmt.Errorf("%s holds no certificate", authorityFile)
	}
	return &security{authority: authority, tls: &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{own},
		RootCAs: trusted, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert,
		// TLS checks only a server's name, and a site's CA signs for much besides this cluster.
		VerifyConnection: func(c tls.ConnectionState) error { return c.PeerCertificates[0].VerifyHostname(peerName) },
	}}, own.Leaf.VerifyHostname(peerName)
}

func (s *security) credentials() credentials.TransportCredentials {
	if s.tls == nil {
		return localCredentials{insecure.NewCredentials(), s.anyUser}
	}
	return credentials.NewTLS(s.tls)
}

// localCredentials check the user at both ends: a driver gives its data to whoever listens at a worker's address.
type localCredentials struct {
	credentials.TransportCredentials
	anyUser bool
}

func (c localCredentials) check(ctx context.Context, conn net.Conn) error {
	if c.anyUser {
		return nil
	}
	err := access.CheckPeer(ctx, conn)
	if errors.Is(err, access.ErrOtherUser) {
		err = fmt.Errorf("%w; to share workers, give every process --tls, or else --any-user", err)
	}
	return err
}

func (c localCredentials) ClientHandshake(ctx context.Context, name string, conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	if err := c.check(ctx, conn); err != nil {
		return nil, nil, err
	}
	return c.TransportCredentials.ClientHandshake(ctx, name, conn)
}

func (c localCredentials) ServerHandshake(conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	if err := c.check(context.Background(), conn); err != nil {
		return nil, nil, err
	}
	return c.TransportCredentials.ServerHandshake(conn)
}

func (c localCredentials) Clone() credentials.TransportCredentials { return c }

// checkAddress splits an address that may be used. It looks up no name, and opens no socket.
func (s *security) checkAddress(use, address string) (host string, port int, err error) {
	host, port, err = splitAddress(address)
	if err == nil && s.tls == nil && !access.IsLoopback(host) {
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
