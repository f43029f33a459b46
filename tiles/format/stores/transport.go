package stores

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/troupe-array/troupe/tiles/format/internal/remote"
)

// transport gives up a request that makes no progress, and sorts out which failures are worth another attempt.
type transport struct {
	inner *http.Transport
	// reached has the hosts that have answered. One that never has is more likely misspelt than down.
	reached sync.Map
}

// newTransport also trusts the certificates in a file, if one is named.
func newTransport(bundle string) (*transport, error) {
	const idleConnections = 128
	// HTTP/2 would put every request on one connection, which is slower than the store.
	inner := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{}).DialContext, DisableCompression: true,
		MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: 15 * time.Second, TLSHandshakeTimeout: time.Minute,
	}
	if bundle != "" {
		certificates, err := os.ReadFile(bundle)
		if err != nil {
			return nil, fmt.Errorf("cannot read the CA bundle: %v", err)
		}
		if inner.TLSClientConfig = (&tls.Config{RootCAs: x509.NewCertPool()}); !inner.TLSClientConfig.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("the CA bundle %s has no certificate", bundle)
		}
	}
	return &transport{inner: inner}, nil
}

// RoundTrip returns a reply that asks for patience as an error.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	patience := remote.Patience(ctx)
	w := &watch{ctx: ctx, cancel: cancel, patience: patience, timer: time.AfterFunc(patience, func() { cancel(remote.ErrStalled) })}
	request = request.WithContext(ctx)
	if request.Body != nil && request.Body != http.NoBody {
		sent := &sentBody{ReadCloser: request.Body, watch: w}
		request.Body, request.GetBody = sent, nil
		defer sent.Close()
	}
	response, err := t.inner.RoundTrip(request)
	if err != nil {
		defer w.end()
		return nil, t.failure(request.URL.Host, w.cause(err))
	}
	t.reached.Store(request.URL.Host, nil)
	response.Body = &receivedBody{response.Body, w}
	switch code := response.StatusCode; {
	case code == http.StatusTooManyRequests, code == http.StatusRequestTimeout, code >= 500 && code != http.StatusNotImplemented:
		drain(response.Body)
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return nil, &remote.Transient{Err: answered(code), After: time.Duration(seconds) * time.Second}
	}
	return response, nil
}

// drain closes a short body that is not wanted, so that its connection can be used again.
func drain(body io.ReadCloser) {
	_, _ = io.CopyN(io.Discard, body, 16<<10)
	_ = body.Close()
}

func answered(code int) error {
	return errors.New(strings.TrimSpace(fmt.Sprintf("the server answered %d %s", code, http.StatusText(code))))
}

func (t *transport) failure(host string, err error) error {
	failure := &remote.Transient{Err: err}
	if _, invalid := errors.AsType[*tls.CertificateVerificationError](err); invalid {
		failure.Tries = 1
	} else if _, reached := t.reached.Load(host); !reached {
		dialling, ok := errors.AsType[*net.OpError](err)
		if _, plain := errors.AsType[tls.RecordHeaderError](err); plain || ok && dialling.Op == "dial" || errors.Is(err, remote.ErrStalled) {
			failure.Err, failure.Tries = fmt.Errorf("cannot reach %s: %w", host, err), 3
		}
	}
	return failure
}

// A watch cancels a request once nothing has moved for its patience.
type watch struct {
	ctx      context.Context
	cancel   context.CancelCauseFunc
	patience time.Duration
	timer    *time.Timer
}

func (w *watch) moved() { w.timer.Reset(w.patience) }

func (w *watch) end() {
	w.timer.Stop()
	w.cancel(nil)
}

// cause explains a connection's failure. It hides an end of file, which readers would take for the object's.
func (w *watch) cause(err error) error {
	switch {
	case w.ctx.Err() != nil:
		return context.Cause(w.ctx)
	case strings.Contains(err.Error(), "EOF"):
		return errors.New("the connection was cut")
	}
	return err
}

// sentBody stops reading the caller's memory once it is closed, though package http may still be sending.
type sentBody struct {
	io.ReadCloser
	watch  *watch
	mutex  sync.Mutex
	closed bool
}

func (b *sentBody) Read(p []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.closed {
		return 0, io.EOF
	}
	b.watch.moved()
	return b.ReadCloser.Read(p)
}

func (b *sentBody) Close() error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.closed = true
	return b.ReadCloser.Close()
}

type receivedBody struct {
	io.ReadCloser
	watch *watch
}

func (b *receivedBody) Read(p []byte) (int, error) {
	b.watch.moved()
	n, err := b.ReadCloser.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // a reader's end is never wrapped
		err = &remote.Transient{Err: b.watch.cause(err)}
	}
	return n, err
}

func (b *receivedBody) Close() error {
	defer b.watch.end()
	return b.ReadCloser.Close()
}

// withoutURL drops the URL that package http puts in an error, which may be signed.
func withoutURL(err error) error {
	if failure, ok := errors.AsType[*remote.Transient](err); ok {
		return failure
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if err != nil && strings.Contains(err.Error(), "Location") {
		return errors.New("the server's redirect is malformed")
	}
	return err
}

// saveHeader holds [remote.Info.Save].
const saveHeader = "X-Amz-Meta-Troupe-Save"

// replyOf reads the headers of an object, or of a range of one.
func replyOf(header http.Header, body io.ReadCloser) (*remote.Reply, error) {
	r := &remote.Reply{Body: body}
	r.ETag, r.Save = strings.Trim(strings.TrimPrefix(header.Get("ETag"), "W/"), `"`), header.Get(saveHeader)
	r.Modified, _ = http.ParseTime(header.Get("Last-Modified"))
	r.Now, _ = http.ParseTime(header.Get("Date"))
	var err error
	if sent := header.Get("Content-Range"); sent == "" {
		if r.Size, err = strconv.ParseInt(header.Get("Content-Length"), 10, 64); err != nil {
			r.Size = -1
		}
		r.Whole = true
	} else if _, err = fmt.Sscanf(sent, "bytes %d-%d/%d", &r.Offset, new(int64), &r.Size); err != nil || r.Offset < 0 || r.Size < 0 {
		_ = body.Close()
		return nil, fmt.Errorf("the server's Content-Range, %.40q, is malformed", sent)
	}
	return r, nil
}

// getRange asks for a range, or for the whole object if that is too short to have it.
func getRange(r remote.Range, get func(rangeHeader string) (*remote.Reply, error)) (*remote.Reply, error) {
	reply, err := get(r.Header())
	if errors.Is(err, errRange) {
		return get("")
	}
	return reply, err
}

var errRange = answered(http.StatusRequestedRangeNotSatisfiable)

// refusal is an error that callers know by its class, and people by its text.
type refusal struct {
	text  string
	class error
}

func (r refusal) Error() string { return r.text }
func (r refusal) Unwrap() error { return r.class }
