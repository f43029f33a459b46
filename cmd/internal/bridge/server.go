package bridge

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/cmd/internal/foreign"
	"github.com/troupe-array/troupe/cmd/internal/numpy"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/direct"
)

// DefaultLazyFrom is about the size at which NumPy takes as long over an operation as a call and a job cost here.
const DefaultLazyFrom = 4 << 20

// An Engine leaves to jobs, where they fuse, all the arrays that Python thinks large.
type Engine struct {
	*actors.Runtime
	LazyFrom int
}

// Direct implements [numpy.Engine].
func (e Engine) Direct() direct.Terms {
	usual := e.Runtime.Direct()
	terms := usual.UpTo(max(e.LazyFrom, DefaultLazyFrom) - 1)
	terms.Drawn = usual.Drawn
	return terms
}

// A Server answers one Python process and its forks, one request at a time.
type Server struct {
	Engine Engine
	// Greeting has what the flags say. Serve fills in the rest.
	Greeting Greeting
	// Quiet sends no progress.
	Quiet bool
	// Outcome is complete once Serve has returned.
	Outcome Outcome

	turn    sync.Mutex
	th      *python.Thread
	guest   numpy.Guest
	clients map[int]*client
	current *client
	drafts  drafts
	serial  int
	// tidying frees what was dropped, once Python has been silent for a while.
	tidying *time.Timer
	stop    context.CancelFunc
}

// An Outcome is what Python's side of a run came to.
type Outcome struct {
	Fallbacks []Fallback
	// Places has every one that has asked for work.
	Places map[string]bool
	// Failure is empty if the program ran to its end.
	Failure string
}

// Serve writes the greeting to stdout, and answers until it is told to close or stdin ends, as it does with the parent.
func (s *Server) Serve(th *python.Thread, stdin io.Reader, stdout io.Writer) error {
	// The memory that the parent shares comes with that.
	if _, err := foreign.Inherited(); err != nil {
		return err
	}
	listener, cleanUp, err := listen()
	if err != nil {
		return err
	}
	defer cleanUp()
	ctx, stop := context.WithCancel(th.Context())
	defer stop()
	s.th, s.guest, s.stop, s.clients = th, numpy.GuestOf(th), stop, map[int]*client{0: {}}
	s.Outcome = Outcome{Places: map[string]bool{}, Failure: "Python was killed"}
	s.tidying = time.AfterFunc(time.Hour, debug.FreeOSMemory)
	defer s.tidying.Stop()
	s.drafts = drafts{}
	defer s.drafts.discardAll()
	th.SetGlobal("held", holdings{s})

	g := &s.Greeting
	g.Network, g.Address, g.Token = listener.Addr().Network(), listener.Addr().String(), rand.Text()
	g.LazyFrom, g.Allowance = s.Engine.LazyFrom, s.Engine.Direct().Memory
	if err := json.NewEncoder(stdout).Encode(g); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, stdin)
		stop()
	}()
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	var links sync.WaitGroup
	defer links.Wait()
	for {
		conn, err := listener.Accept()
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			stop()
			return err
		}
		links.Go(func() { s.attend(ctx, conn) })
	}
}

// listen makes a socket in a folder that only the owner can enter. Python on Windows has no such sockets, and there the token alone admits.
func listen() (_ net.Listener, cleanUp func(), err error) {
	if runtime.GOOS == "windows" {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		return listener, func() {}, err
	}
	const longestParent = 70 // a socket's path has about 100 bytes
	parent := os.TempDir()
	if len(parent) > longestParent || !filepath.IsAbs(parent) {
		parent = "/tmp"
	}
	folder, err := os.MkdirTemp(parent, "troupe-")
	if err != nil {
		return nil, nil, err
	}
	cleanUp = func() { _ = os.RemoveAll(folder) }
	listener, err := net.Listen("unix", filepath.Join(folder, "engine"))
	if err != nil {
		cleanUp()
	}
	return listener, cleanUp, err
}

// attend serves a connection. Its end cancels the request under way.
func (s *Server) attend(ctx context.Context, conn net.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	if unix, ok := conn.(*net.UnixConn); ok {
		_ = unix.SetWriteBuffer(1 << 20) // the system grants what it will
	}
	l := newLink(ctx, conn)
	token := make([]byte, len(s.Greeting.Token))
	if _, err := io.ReadFull(l.in, token); err != nil || subtle.ConstantTimeCompare(token, []byte(s.Greeting.Token)) == 0 {
		return
	}
	defer l.closeWindow()
	if l.openWindow() != nil {
		return
	}
	for ctx.Err() == nil {
		x := &exchange{Server: s, link: l}
		if l.receive(&x.request) != nil {
			return
		}
		if x.request.Foreseen != nil {
			if x.fulfil(context.WithoutCancel(ctx)) != nil {
				return
			}
			continue
		}
		var watcher sync.WaitGroup
		x.received = func() {
			watcher.Go(func() {
				if l.watch() != nil {
					cancel()
				}
			})
		}
		if x.answer(ctx) != nil {
			cancel()
		}
		if x.forked != 0 { // the connection is the fork's own, and lasts as long as it does
			defer s.forget(x.forked)
		}
		watcher.Wait()
	}
}

func (s *Server) forget(client int) {
	s.turn.Lock()
	defer s.turn.Unlock()
	delete(s.clients, client)
}

// showProgress reports on the job under way, from a second after it began, until stop is called.
func (s *Server) showProgress(l *link) (stop func()) {
	if s.Quiet {
		return func() {}
	}
	done, stopped := make(chan struct{}), make(chan struct{})
	late := time.AfterFunc(time.Second, func() {
		defer close(stopped)
		for ticks := time.Tick(time.Second / 4); ; {
			if p := s.Engine.Progress(); p.Total > 0 {
				_ = l.send(&reply{Progress: &[2]int64{p.Done, p.Total}}) // the reply fails too
			}
			select {
			case <-done:
				return
			case <-ticks:
			}
		}
	})
	return func() {
		if close(done); !late.Stop() {
			<-stopped
		}
	}
}
