package cluster

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/troupe-array/troupe/actors/access"
	"github.com/troupe-array/troupe/actors/access/accesstest"
)

// greets reports whether a worker speaks first, as gRPC does to a peer that it admits.
func greets(conn net.Conn) bool {
	defer conn.Close()
	n, _ := conn.Read(make([]byte, 1))
	return n == 1
}

func TestWithoutTLSAWorkerAdmitsOnlyItsOwnUser(t *testing.T) {
	t.Parallel()
	asStranger := accesstest.AsStranger(t)
	for _, anyUser := range []bool{false, true} {
		w := spawnWorker(t, part{Worker: WorkerConfig{AnyUser: anyUser}})
		asStranger(func() {
			conn, err := net.Dial("tcp", w.address)
			if check(t, err); greets(conn) != anyUser {
				t.Errorf("with AnyUser %t, another user is treated otherwise", anyUser)
			}
		})
	}
}

func TestWithoutTLSADriverSendsNothingToAnotherUser(t *testing.T) {
	asStranger := accesstest.AsStranger(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	conn, err := net.Dial("tcp", listener.Addr().String())
	check(t, err)
	defer conn.Close()
	asStranger(func() {
		accepted, err := listener.Accept()
		check(t, err)
		t.Cleanup(func() { accepted.Close() })
	})
	_, _, err = handshakes{security: &security{}}.ClientHandshake(t.Context(), peerName, conn)
	wantError(t, err, access.ErrOtherUser, "--any-user")
}

func TestACertificateOfTheSameCANeedsTheName(t *testing.T) {
	t.Parallel()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	site := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	site.Subject.CommonName = "site"
	sign := func(c *x509.Certificate) []byte {
		der, err := x509.CreateCertificate(rand.Reader, c, site, key.Public(), key)
		check(t, err)
		return der
	}
	named := func(name string) []byte {
		return sign(&x509.Certificate{NotAfter: site.NotAfter, DNSNames: []string{name}})
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	dir := t.TempDir()
	for name, block := range map[string]*pem.Block{
		authorityFile: {Type: "CERTIFICATE", Bytes: sign(site)}, certificateFile: {Type: "CERTIFICATE", Bytes: named(peerName)},
		keyFile: {Type: "PRIVATE KEY", Bytes: keyDER},
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), pem.EncodeToMemory(block), 0o600))
	}
	w := spawnWorker(t, part{Worker: WorkerConfig{TLS: dir}})
	for _, name := range []string{peerName, "printer"} {
		conn, err := tls.Dial("tcp", w.address, &tls.Config{
			InsecureSkipVerify: true, NextProtos: []string{"h2"}, Certificates: []tls.Certificate{{Certificate: [][]byte{named(name)}, PrivateKey: key}},
		})
		if check(t, err); greets(conn) != (name == peerName) {
			t.Errorf("a certificate for %s is treated wrongly", name)
		}
	}
}
