package server

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/dispatch"
)

// The states of a session.
const (
	waiting  = "waiting"
	ready    = "ready"
	working  = "working"
	complete = "complete"
	failed   = "failed"
)

const maxConfigBytes = 1 << 20

// A session is one run, and its files.
type session struct {
	id, dir string
	spec    *dispatch.Spec
	plan    *dispatch.Plan
	log     *runLog
	// alive ends when the session is deleted or expires.
	alive  context.Context
	cancel context.CancelFunc

	config       dispatch.Config
	status, info string
	// needed has the inputs that are yet to arrive. It is true for those under way.
	needed map[string]bool
	// unfetched has the outputs that nobody has downloaded.
	unfetched map[string]bool
	// users counts the requests and the run that have the session. It expires only while there are none.
	users  int
	expiry *time.Timer
	used   time.Time
}

func (s *Server) openSession(w http.ResponseWriter, r *http.Request, spec *dispatch.Spec) error {
	text, err := readBody(w, r, maxConfigBytes)
	if err != nil {
		return err
	}
	n := &session{id: rand.Text(), spec: spec.WithoutProcessing(), status: waiting, needed: map[string]bool{}, unfetched: map[string]bool{}}
	// The folder's name may show in a list of processes, so it is not the id.
	n.dir = filepath.Join(s.root.Path(), rand.Text())
	if err := n.configure(text); err != nil {
		return refuse(http.StatusBadRequest, "the run configuration: %v", err)
	}
	if err := s.register(n); err != nil {
		return err
	}
	return reply(w, map[string]string{"session_id": n.id})
}

// configure takes from the client only the parameters, and which files are enabled.
func (n *session) configure(text []byte) (err error) {
	if n.config, err = dispatch.ParseConfig(text); err != nil {
		return err
	}
	// ABLInfer's client repeats the inputs' names under outputs.
	for _, f := range n.spec.Inputs {
		delete(n.config.Outputs, f.Name)
	}
	place := func(files []dispatch.File, given map[string]dispatch.FileConfig) {
		for _, f := range files {
			given[f.Name] = dispatch.FileConfig{Value: n.path(f, f.Extension), Enabled: given[f.Name].Enabled}
		}
	}
	place(n.spec.Inputs, n.config.Inputs)
	place(n.spec.Outputs, n.config.Outputs)
	if n.plan, err = n.spec.Plan(n.config); err != nil {
		return err
	}
	for _, f := range n.plan.Inputs {
		n.needed[f.Name] = false
	}
	for _, f := range n.plan.Outputs {
		n.unfetched[f.Name] = true
	}
	return nil
}

func (n *session) path(f dispatch.File, extension string) string {
	return filepath.Join(n.dir, f.Name+extension)
}

func (s *Server) register(n *session) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case len(s.sessions) >= s.MaxSessions && !s.makeRoom():
		return refuse(http.StatusTooManyRequests, "the server has %d sessions, which is its limit; try again later", len(s.sessions))
	case len(s.queue) == cap(s.queue):
		return s.queueIsFull()
	}
	if err := os.Mkdir(n.dir, 0o700); err != nil {
		return err
	}
	n.log = newRunLog(filepath.Join(n.dir, ".log")) // no file's name starts with a dot
	n.alive, n.cancel = context.WithCancel(s.open)
	n.expiry = time.AfterFunc(s.Idle, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if n.users == 0 {
			s.end(n)
		}
	})
	s.sessions[n.id] = n
	return s.queueIfReady(n)
}

// makeRoom ends the oldest session that has nothing more to give, since ABLInfer's client deletes none. It needs the lock.
func (s *Server) makeRoom() bool {
	var oldest *session
	for _, n := range s.sessions {
		spent := n.status == failed || n.status == complete && len(n.unfetched) == 0
		if spent && n.users == 0 && (oldest == nil || n.used.Before(oldest.used)) {
			oldest = n
		}
	}
	if oldest != nil {
		s.end(oldest)
	}
	return oldest != nil
}

func (s *Server) queueIsFull() error {
	return refuse(http.StatusTooManyRequests, "%d runs are queued, which is the server's limit; try again later", cap(s.queue))
}

// queueIfReady needs the lock.
func (s *Server) queueIfReady(n *session) error {
	if len(n.needed) > 0 {
		return nil
	}
	select {
	case s.queue <- n:
		n.status = ready
		n.users++
		return nil
	default:
		return s.queueIsFull()
	}
}

// end needs the lock. The session's files go with its last user.
func (s *Server) end(n *session) {
	delete(s.sessions, n.id)
	n.cancel()
	if n.expiry.Stop(); n.users == 0 {
		if err := os.RemoveAll(n.dir); err != nil {
			s.Logger.Warn().Err(err).Msg("a session's files cannot be removed")
		}
	}
}

func (s *Server) leave(n *session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if n.users--; n.alive.Err() != nil {
		s.end(n)
	} else {
		n.used = time.Now()
		n.expiry.Reset(s.Idle)
	}
}

func (s *Server) withSession(handle func(http.ResponseWriter, *http.Request, *session) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		s.mu.Lock()
		n := s.sessions[r.PathValue("session")]
		if n != nil {
			n.users++
		}
		s.mu.Unlock()
		if n == nil {
			return refuse(http.StatusNotFound, "there is no such session; one expires when it has been idle for %v", s.Idle)
		}
		defer s.leave(n)
		return handle(w, r, n)
	}
}

type state struct {
	Status string   `json:"status"`
	Needed []string `json:"needed"`
	Info   string   `json:"info"`
}

func (s *Server) stateOf(n *session) state {
	s.mu.Lock()
	defer s.mu.Unlock()
	return state{n.status, append([]string{}, slices.Sorted(maps.Keys(n.needed))...), n.info}
}

func (s *Server) showSession(w http.ResponseWriter, _ *http.Request, n *session) error {
	return reply(w, s.stateOf(n))
}

// deleteSession is troupe's addition to the protocol. It answers once the model has stopped.
func (s *Server) deleteSession(w http.ResponseWriter, r *http.Request, n *session) error {
	s.mu.Lock()
	s.end(n)
	running := n.status == working
	s.mu.Unlock()
	if running {
		select {
		case <-n.log.ended:
		case <-r.Context().Done():
		}
	}
	return reply(w, struct{}{})
}

func (s *Server) runQueued() {
	for {
		select {
		case <-s.open.Done():
			return
		case n := <-s.queue:
			s.run(n)
		}
	}
}

func (s *Server) run(n *session) {
	defer s.leave(n)
	s.setStatus(n, working, "")
	options := s.Run
	options.Progress = func(r dispatch.Report) {
		if r.Printed {
			n.log.add(r.Text)
		}
	}
	if err := s.Runtime.Dispatch(n.alive, n.spec, n.config, options); err == nil {
		s.Logger.Info().Str("model", n.spec.ID).Msg("a run is complete")
		s.setStatus(n, complete, "")
	} else {
		s.Logger.Warn().Str("model", n.spec.ID).Err(err).Msg("a run has failed")
		if failure, ok := errors.AsType[*actors.RunError](err); ok {
			err = failure.Err // the log has the model's words
		}
		s.setStatus(n, failed, err.Error())
	}
	n.log.end()
}

func (s *Server) setStatus(n *session, status, info string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n.status, n.info = status, info
}
