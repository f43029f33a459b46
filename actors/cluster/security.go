package cluster

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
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

// security is what a process trusts: the holders of certificates, or else its own machine.
type security struct {
	// tls is nil without certificates. It suits both ends of a connection.
	tls *tls.Config
	// authority is the CA's certificate, as PEM.
	authority []byte
}

func loadSecurity(dir string) (*security, error) {
	if dir == "" {
		return &security{}, nil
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
	}}, own.Leaf.VerifyHostname(peerName)
}

func (s *security) credentials() credentials.TransportCredentials {
	if s.tls == nil {
		return insecure.NewCredentials()
	}
	return credentials.NewTLS(s.tls)
}

// checkAddress splits an address that may be used. It looks up no name, and opens no socket.
func (s *security) checkAddress(use, address string) (host string, port int, err error) {
	host, port, err = splitAddress(address)
	if err == nil && s.tls == nil && !isLoopback(host) {
		err = fmt.Errorf("cannot %s %s: %w; make certificates with `troupe certs DIR`, and give every process --tls DIR",
			use, address, ErrNeedsTLS)
	}
	return host, port, err
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

// isWildcard reports whether a host stands for every interface, which tells a peer nothing.
func isWildcard(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "" || err == nil && ip.IsUnspecified()
}
