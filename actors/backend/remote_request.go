package backend

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"
)

const (
	maxReplyBytes = 16 << 20
	// silenceLimit is how long a request may go without a byte in either direction. A log has keep-alives.
	silenceLimit = 5 * time.Minute
)

type request struct {
	method      string
	path        []string
	contentType string
	body        io.Reader
	size        int64
}

func get(path ...string) request { return request{method: http.MethodGet, path: path} }

// A watch ends a request that has fallen silent.
type watch struct {
	timer  *time.Timer
	cancel context.CancelCauseFunc
	ended  atomic.Bool
}

func (w *watch) end() {
	w.ended.Store(true)
	w.timer.Stop()
	w.cancel(nil)
}

// watched is one of a request's bodies.
type watched struct {
	io.Reader
	*watch
	close func() error
}

func (w watched) Read(data []byte) (int, error) {
	if !w.ended.Load() {
		w.timer.Reset(silenceLimit)
	}
	return w.Reader.Read(data)
}

func (w watched) Close() error {
	defer w.end()
	return w.close()
}

// send returns the body of a successful reply, and its size or -1.
func (r *remoteRun) send(ctx context.Context, q request) (_ io.ReadCloser, size int64, err error) {
	address := r.base.JoinPath("/")
	for _, part := range q.path {
		address = address.JoinPath(url.PathEscape(part))
	}
	ctx, cancel := context.WithCancelCause(ctx)
	w := &watch{cancel: cancel, timer: time.AfterFunc(silenceLimit, func() { cancel(fmt.Errorf("it has been silent for %v", silenceLimit)) })}
	defer func() {
		if err != nil {
			w.end()
		}
	}()
	req, err := http.NewRequestWithContext(ctx, q.method, address.String(), nil)
	if err != nil {
		return nil, 0, err
	}
	if q.size > 0 {
		req.Body, req.ContentLength = io.NopCloser(watched{Reader: q.body, watch: w}), q.size
		req.Header.Set("Content-Type", q.contentType)
	}
	reply, err := r.Client.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, 0, fmt.Errorf("cannot reach the server %s: %w", r.base.Redacted(), failure.Err)
	} else if err != nil {
		return nil, 0, err
	}
	if reply.StatusCode != http.StatusOK {
		defer reply.Body.Close()
		var failure struct{ Errors []struct{ Detail string } }
		if json.NewDecoder(io.LimitReader(reply.Body, maxReplyBytes)).Decode(&failure) == nil && len(failure.Errors) > 0 {
			return nil, 0, fmt.Errorf("the server answers %s: %s", reply.Status, failure.Errors[0].Detail)
		}
		return nil, 0, fmt.Errorf("the server answers %s", reply.Status)
	}
	return watched{reply.Body, w, reply.Body.Close}, reply.ContentLength, nil
}

// ask decodes the data of a reply into a struct.
func (r *remoteRun) ask(ctx context.Context, q request, data any) error {
	body, _, err := r.send(ctx, q)
	if err != nil {
		return err
	}
	defer body.Close()
	if err := json.NewDecoder(io.LimitReader(body, maxReplyBytes)).Decode(&struct{ Data any }{data}); err != nil {
		return fmt.Errorf("the reply of %s is not an InferServer's: %w", r.base.Redacted(), err)
	}
	return nil
}
