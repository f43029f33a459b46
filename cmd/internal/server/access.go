package server

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/troupe-array/troupe/actors/access"
)

// LoadPasswords reads a file with a line USER:PASSWORD for each user.
func LoadPasswords(path string) (map[string]string, error) {
	if err := access.CheckSecret(path); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the credentials: %w", err)
	}
	passwords := map[string]string{}
	for i, line := range strings.Split(string(text), "\n") {
		user, password, _ := strings.Cut(strings.TrimSuffix(line, "\r"), ":")
		switch {
		case strings.TrimSpace(line) == "":
		case user == "" || password == "" || passwords[user] != "":
			return nil, fmt.Errorf("line %d of %s is not USER:PASSWORD for a new user", i+1, path)
		default:
			passwords[user] = password
		}
	}
	if len(passwords) == 0 {
		return nil, fmt.Errorf("%s has no credentials; give a line USER:PASSWORD for each user", path)
	}
	return passwords, nil
}

// CheckAddress refuses to show an unprotected server to other machines.
func CheckAddress(address string, protected bool) error {
	host, _, err := net.SplitHostPort(address)
	switch {
	case err != nil:
		return fmt.Errorf("%q is no address; give one such as 127.0.0.1:8080", address)
	case !protected && !access.IsLoopback(host):
		return fmt.Errorf("listening on %s, beyond loopback, needs credentials and TLS; give --credentials, --tls-cert and --tls-key, or use 127.0.0.1", address)
	}
	return nil
}

// admit also keeps the web pages in a user's browser from a server that trusts its machine.
func (s *Server) admit(w http.ResponseWriter, r *http.Request) error {
	if err := new(http.CrossOriginProtection).Check(r); err != nil {
		return refuse(http.StatusForbidden, "%v", err)
	}
	if len(s.Passwords) == 0 {
		if !access.IsLoopback((&url.URL{Host: r.Host}).Hostname()) {
			return refuse(http.StatusForbidden, "a server without credentials answers only to localhost, not to %q", r.Host)
		}
		if check, ok := r.Context().Value(peerCheck{}).(func() error); ok && check() != nil {
			return refuse(http.StatusForbidden, "%v; the server needs --any-user or --credentials to serve others", check())
		}
		return nil
	}
	user, password, _ := r.BasicAuth()
	wanted, known := s.Passwords[user]
	a, b := sha256.Sum256([]byte(password)), sha256.Sum256([]byte(wanted))
	if subtle.ConstantTimeCompare(a[:], b[:]) != 1 || !known {
		w.Header().Set("WWW-Authenticate", `Basic realm="troupe", charset="UTF-8"`)
		return refuse(http.StatusUnauthorized, "the user and password are missing or wrong")
	}
	return nil
}

// peerCheck is the key of a connection's func() error, which says whether the server's own user has opened it.
type peerCheck struct{}

func withPeerCheck(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, peerCheck{}, sync.OnceValue(func() error { return access.CheckPeer(ctx, conn) }))
}

// Serve answers the requests of a listener until ctx ends. The certificate may be nil.
func (s *Server) Serve(ctx context.Context, listener net.Listener, certificate *tls.Certificate) error {
	web := &http.Server{
		Handler: s, ErrorLog: log.New(s.Logger, "", 0),
		// ReadTimeout also ends net/http's wait for a body that no handler reads. A [body] puts it off.
		ReadTimeout: s.requestLimit, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	if !s.AnyUser {
		web.ConnContext = withPeerCheck
	}
	if certificate != nil {
		listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{*certificate}})
	}
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
