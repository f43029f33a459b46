package cluster

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/troupe-array/troupe/actors/access"
)

const validYears = 10

// WriteCertificates makes a directory for [Config.TLS] and [WorkerConfig.TLS], to be copied to
// every machine. It holds a new authority's certificate (ca.pem), and one that it has signed
// (cert.pem, key.pem), which is good at any address for ten years. The authority's key is not kept.
// No file is overwritten.
func WriteCertificates(dir string) error { return WriteAuthority(dir, "") }

// WriteAuthority is [WriteCertificates], but keeps the authority in a file outside dir, if one is named.
//
// Seam: for the troupe command.
func WriteAuthority(dir, authorityPath string) error {
	if authorityPath != "" && isWithin(dir, authorityPath) {
		return fmt.Errorf("%s is in the directory that people copy; keep the authority elsewhere", authorityPath)
	}
	authority, err := newAuthority()
	if err != nil {
		return err
	}
	files, err := authority.issue(pkix.Name{CommonName: peerName})
	if err != nil {
		return err
	}
	files = files.in(dir)
	if authorityPath != "" {
		key, err := encodeKey(authority.key)
		if err != nil {
			return err
		}
		files[authorityPath] = append(encodeCertificate(authority.Raw), key...)
	}
	return files.write()
}

// IssueCertificate makes a TLS directory for one user, from a file that [WriteAuthority] has kept.
//
// Seam: for the troupe command.
func IssueCertificate(dir, authorityPath, user string, isOperator bool) error {
	if err := errors.Join(checkUserName(user), access.CheckSecret(authorityPath)); err != nil {
		return err
	}
	pair, err := tls.LoadX509KeyPair(authorityPath, authorityPath)
	if err != nil {
		return fmt.Errorf("cannot read the authority: %w", err)
	}
	key, ok := pair.PrivateKey.(crypto.Signer)
	if !ok || !pair.Leaf.IsCA {
		return fmt.Errorf("%s is not an authority; give the file that `troupe certs DIR` has put beside DIR", authorityPath)
	}
	name := pkix.Name{CommonName: user}
	if isOperator {
		name.OrganizationalUnit = []string{operatorUnit}
	}
	files, err := authority{pair.Leaf, key}.issue(name)
	if err != nil {
		return err
	}
	return files.in(dir).write()
}

// Revoke has the processes that use a TLS directory turn a user away, from the next second on.
//
// Seam: for the troupe command.
func Revoke(dir, user string) error {
	if err := checkUserName(user); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(dir, authorityFile)); err != nil {
		return fmt.Errorf("%w; give the workers' --tls directory", err)
	}
	f, err := os.OpenFile(filepath.Join(dir, revokedFile), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	if text, _ := os.ReadFile(f.Name()); len(text) > 0 && text[len(text)-1] != '\n' {
		user = "\n" + user
	}
	_, err = fmt.Fprintln(f, user)
	return errors.Join(err, f.Close())
}

func checkUserName(user string) error {
	const longest = 64 // as X.509 has it
	if user == peerName {
		return fmt.Errorf("%q is the name of the workers' own certificate; give a user's", user)
	}
	if user == "" || len(user) > longest || user != strings.TrimSpace(user) || strings.ContainsFunc(user, unicode.IsControl) {
		return fmt.Errorf("%q is not a user's name; give up to %d printable characters", user, longest)
	}
	return nil
}

func isWithin(dir, path string) bool {
	dir, _ = filepath.Abs(dir)
	path, _ = filepath.Abs(path)
	name, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(name)
}

type authority struct {
	*x509.Certificate
	key crypto.Signer
}

// yesterday allows for clocks that differ.
func yesterday() time.Time { return time.Now().AddDate(0, 0, -1) }

func newAuthority() (a authority, err error) {
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "troupe cluster authority"}, NotBefore: yesterday(), NotAfter: yesterday().AddDate(validYears, 0, 0),
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
	}
	if a.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return a, err
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, a.key.Public(), a.key)
	if err == nil {
		a.Certificate, err = x509.ParseCertificate(der)
	}
	return a, err
}

// issue returns the files of a TLS directory.
func (a authority) issue(name pkix.Name) (secrets, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: name, NotBefore: yesterday(), NotAfter: a.NotAfter, DNSNames: []string{peerName},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}, a.Certificate, key.Public(), a.key)
	encodedKey, keyErr := encodeKey(key)
	return secrets{authorityFile: encodeCertificate(a.Raw), certificateFile: encodeCertificate(der), keyFile: encodedKey}, errors.Join(err, keyErr)
}

func encodeCertificate(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

func encodeKey(key crypto.Signer) ([]byte, error) {
	der, err := x509.MarshalPKCS8PrivateKey(key)
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), err
}

// secrets are files' contents, by their paths.
type secrets map[string][]byte

func (s secrets) in(dir string) secrets {
	placed := secrets{}
	for name, data := range s {
		placed[filepath.Join(dir, name)] = data
	}
	return placed
}

// write makes all the files, for their owner alone, or none.
func (s secrets) write() (err error) {
	var written []string
	defer func() {
		for i := 0; err != nil && i < len(written); i++ {
			err = errors.Join(err, os.Remove(written[i]))
		}
	}()
	for _, path := range slices.Sorted(maps.Keys(s)) {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%w; choose a new directory, since a cluster may be using this one", err)
		} else if err != nil {
			return err
		}
		written = append(written, path)
		_, err = f.Write(s[path])
		if err := errors.Join(err, f.Close()); err != nil {
			return err
		}
	}
	return nil
}
