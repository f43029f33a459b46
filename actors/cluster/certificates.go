package cluster

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const validYears = 10

// WriteCertificates makes a directory for [Config.TLS] and [WorkerConfig.TLS], to be copied to
// every machine. It holds a new authority's certificate (ca.pem), and one that it has signed
// (cert.pem, key.pem), which is good at any address for ten years. The authority's key is not kept.
// No file is overwritten.
func WriteCertificates(dir string) error {
	files, err := newCertificates()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	var written []string
	for name, block := range files {
		path := filepath.Join(dir, name)
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			written, err = append(written, path), errors.Join(pem.Encode(f, block), f.Close())
		}
		if errors.Is(err, fs.ErrExist) {
			err = fmt.Errorf("%w; choose a new directory, since a cluster may be using this one", err)
		}
		if err != nil {
			for _, path := range written {
				err = errors.Join(err, os.Remove(path))
			}
			return err
		}
	}
	return nil
}

func newCertificates() (map[string]*pem.Block, error) {
	from := time.Now().AddDate(0, 0, -1) // clocks differ
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "troupe cluster authority"}, NotBefore: from, NotAfter: from.AddDate(validYears, 0, 0),
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
	}
	member := &x509.Certificate{
		Subject: pkix.Name{CommonName: peerName}, NotBefore: from, NotAfter: authority.NotAfter, DNSNames: []string{peerName},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	authorityKey, authorityErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	memberKey, memberErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err := errors.Join(authorityErr, memberErr); err != nil {
		return nil, err
	}
	authorityDER, authorityErr := x509.CreateCertificate(rand.Reader, authority, authority, authorityKey.Public(), authorityKey)
	memberDER, memberErr := x509.CreateCertificate(rand.Reader, member, authority, memberKey.Public(), authorityKey)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(memberKey)
	return map[string]*pem.Block{
		authorityFile:   {Type: "CERTIFICATE", Bytes: authorityDER},
		certificateFile: {Type: "CERTIFICATE", Bytes: memberDER},
		keyFile:         {Type: "PRIVATE KEY", Bytes: keyDER},
	}, errors.Join(authorityErr, memberErr, keyErr)
}
