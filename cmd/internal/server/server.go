// Package server offers models over HTTP, in ABLInfer's InferServer protocol.
//
// A client opens a session, uploads the inputs, follows the log and fetches the outputs.
// Processing is the client's part. Every file name comes from a specification, and none from a client.
package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/backend"
	"github.com/troupe-array/troupe/checkpoint/claim"
	"github.com/troupe-array/troupe/plans/dispatch"
	"github.com/troupe-array/troupe/tiles/format"
)

// The defaults of a [Config].
const (
	DefaultMaxUpload   = 2 << 30
	DefaultQueue       = 16
	DefaultMaxSessions = 64
	DefaultIdle        = time.Hour
)

// Config describes a [Server].
type Config struct {
	Models  []*dispatch.Spec
	Runtime *actors.Runtime
	// Run says where and how the models run.
	Run actors.DispatchOptions
	// Passwords has each user's. If it is empty, only this process's user is served, or with AnyUser everyone on this machine.
	Passwords map[string]string
	AnyUser   bool

	// MaxUpload bounds an input's bytes, both as it is sent and as it is decoded.
	MaxUpload int64
	// Jobs bounds the runs under way, Queue those that wait, and MaxSessions the sessions in any state.
	Jobs, Queue, MaxSessions int
	// Idle is how long a session lasts without a request or a run.
	Idle   time.Duration
	Logger zerolog.Logger
}

// A Server is an [http.Handler], and must be closed.
type Server struct {
	Config
	routes *http.ServeMux
	// requestLimit is how long a client may take to send a request, apart from a body that is being read.
	requestLimit time.Duration
	// root has a folder for each session.
	root *claim.Temporary
	// open ends with the server.
	open    context.Context
	stop    context.CancelFunc
	queue   chan *session
	runners sync.WaitGroup

	// mu also guards the fields of every session.
	mu       sync.Mutex
	sessions map[string]*session
}

// LoadModels reads the specifications in a folder.
func LoadModels(dir string) (models []*dispatch.Spec, _ error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot read the models: %w", err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || name[0] == '.' || !strings.EqualFold(filepath.Ext(name), ".json") {
			continue
		}
		spec, err := dispatch.LoadSpec(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		if other := files[spec.ID]; other != "" {
			return nil, fmt.Errorf("%s and %s both have the id %s; change one", other, name, spec.ID)
		}
		files[spec.ID], models = name, append(models, spec)
	}
	if len(models) == 0 {
		return nil, fmt.Errorf("%s has no specification; put a .json file there for each model", dir)
	}
	return models, nil
}

// New starts the server's runners, and makes its temporary folder.
func New(c Config) (*Server, error) {
	c.MaxUpload, c.Idle = cmp.Or(c.MaxUpload, DefaultMaxUpload), cmp.Or(c.Idle, DefaultIdle)
	c.Jobs, c.Queue, c.MaxSessions = cmp.Or(c.Jobs, 1), cmp.Or(c.Queue, DefaultQueue), cmp.Or(c.MaxSessions, DefaultMaxSessions)
	root, err := claim.NewTemporary(format.TempDir(), "troupe-serve-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for the sessions: %w", err)
	}
	s := &Server{
		Config: c, routes: http.NewServeMux(), requestLimit: 10 * time.Second, root: root,
		queue: make(chan *session, min(c.Queue, c.MaxSessions)), sessions: map[string]*session{},
	}
	s.open, s.stop = context.WithCancel(context.Background())
	for pattern, handle := range map[string]handler{
		"/":                            unknownRequest,
		"GET /{$}":                     greet,
		"GET /models":                  s.listModels,
		"GET /models/{model}":          s.withModel(showModel),
		"GET /models/{model}/identity": s.withModel(s.identifyModel),
		"POST /models/{model}":         s.withModel(s.openSession),
		"POST /models/{model}/inputs/{name}/check": s.withModel(checkInput),
		"GET /sessions/{session}":                  s.withSession(s.showSession),
		"DELETE /sessions/{session}":               s.withSession(s.deleteSession),
		"PUT /sessions/{session}/inputs/{name}":    s.withSession(s.upload),
		"GET /sessions/{session}/logs":             s.withSession(s.streamLog),
		"GET /sessions/{session}/outputs/{name}":   s.withSession(s.download),
	} {
		s.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.explain(w, handle(w, r)) })
	}
	for range min(c.Jobs, c.MaxSessions) {
		s.runners.Go(s.runQueued)
	}
	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if err := s.admit(w, r); err != nil {
		s.explain(w, err)
		return
	}
	s.routes.ServeHTTP(w, r)
}

// Close stops the runs, and removes every session.
func (s *Server) Close() error {
	s.stop()
	s.runners.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, session := range s.sessions {
		s.end(session)
	}
	return s.root.Remove()
}

// A handler's error becomes the reply, so it must have written nothing.
type handler func(http.ResponseWriter, *http.Request) error

// A refusal is an error that the client is told of.
type refusal struct {
	status int
	detail string
}

func (r *refusal) Error() string { return r.detail }

func refuse(status int, format string, a ...any) error {
	return &refusal{status, fmt.Sprintf(format, a...)}
}

func (s *Server) explain(w http.ResponseWriter, err error) {
	if err == nil {
		return
	}
	r, ok := errors.AsType[*refusal](err)
	if !ok {
		s.Logger.Error().Err(err).Msg("a request has failed")
		r = &refusal{http.StatusInternalServerError, "the server has failed; its log has the cause"}
	}
	writeJSON(w, r.status, "errors", []map[string]string{{"detail": r.detail}})
}

func reply(w http.ResponseWriter, data any) error {
	writeJSON(w, http.StatusOK, "data", data)
	return nil
}

func writeJSON(w http.ResponseWriter, status int, key string, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(pacedWriter{w}).Encode(map[string]any{key: value}) // the client has gone
}

func unknownRequest(_ http.ResponseWriter, r *http.Request) error {
	return refuse(http.StatusNotFound, "%s %q is no request of the InferServer protocol", r.Method, r.URL.Path)
}

func greet(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, map[string]string{"server": "inferserver", "version": "1.1.0"})
}

func (s *Server) modelIDs() []string {
	ids := make([]string, len(s.Models))
	for i, spec := range s.Models {
		ids[i] = spec.ID
	}
	return ids
}

func (s *Server) listModels(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, s.modelIDs())
}

func (s *Server) withModel(handle func(http.ResponseWriter, *http.Request, *dispatch.Spec) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		i := slices.Index(s.modelIDs(), r.PathValue("model"))
		if i < 0 {
			return refuse(http.StatusNotFound, "there is no model %q; the models are %q", r.PathValue("model"), s.modelIDs())
		}
		return handle(w, r, s.Models[i])
	}
}

func showModel(w http.ResponseWriter, _ *http.Request, spec *dispatch.Spec) error {
	return reply(w, spec)
}

// fileNamed finds the file that a request's path names.
func fileNamed(r *http.Request, files []dispatch.File, kind string) (dispatch.File, error) {
	for _, f := range files {
		if f.Name == r.PathValue("name") {
			return f, nil
		}
	}
	return dispatch.File{}, refuse(http.StatusNotFound, "there is no %s %q", kind, r.PathValue("name"))
}

// identifyModel tells a client's checkpoint whether the model's outputs may have changed.
func (s *Server) identifyModel(w http.ResponseWriter, r *http.Request, spec *dispatch.Spec) error {
	identity := backend.Identify(r.Context(), s.Run.Backend, spec)
	if identity != "" {
		text, err := json.Marshal(spec)
		if err != nil {
			return err
		}
		identity = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(text, "%q%v%v", identity, s.Run.Window, s.Run.Halo)))
	}
	return reply(w, map[string]string{"identity": identity})
}
