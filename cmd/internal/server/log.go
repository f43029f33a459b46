package server

import (
	"io"
	"net/http"
	"os"
	"sync"
	"time"
)

const (
	maxLogBytes = 64 << 20
	// keepAlive is the line that a quiet log sends, to keep its connection.
	keepAlive      = "\x00\n"
	keepAliveEvery = 5 * time.Second
)

// A runLog keeps what a model prints on disk, for any number of readers to follow.
type runLog struct {
	path  string
	ended chan struct{}

	mu   sync.Mutex
	file *os.File
	size int64
	// grown is closed, and replaced, with each line.
	grown chan struct{}
}

func newRunLog(path string) *runLog {
	return &runLog{path: path, ended: make(chan struct{}), grown: make(chan struct{})}
}

// add drops a line that cannot be kept, rather than fail the run.
func (l *runLog) add(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.size >= maxLogBytes {
		return
	}
	if l.size+int64(len(line))+1 >= maxLogBytes {
		line += "\n(the rest of the log is left out)"
	}
	if l.file == nil {
		l.file, _ = os.Create(l.path)
	}
	if n, err := l.file.WriteAt([]byte(line+"\n"), l.size); err == nil {
		l.size += int64(n)
		close(l.grown)
		l.grown = make(chan struct{})
	}
}

func (l *runLog) end() {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.file.Close() // it is nil if the model was silent
	close(l.ended)
}

// copyFrom writes the lines after an offset, and moves the offset past them.
func (l *runLog) copyFrom(offset *int64, w io.Writer) (grown <-chan struct{}, _ error) {
	l.mu.Lock()
	size, grown := l.size, l.grown
	l.mu.Unlock()
	if size == *offset {
		return grown, nil
	}
	file, err := os.Open(l.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	_, err = io.Copy(w, io.NewSectionReader(file, *offset, size-*offset))
	*offset = size
	return grown, err
}

func (s *Server) streamLog(w http.ResponseWriter, r *http.Request, n *session) error {
	if s.stateOf(n).Status == waiting {
		return refuse(http.StatusBadRequest, "the session is waiting for its inputs, and has no log yet")
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	n.follow(pacedWriter{w}, r.Context().Done())
	return nil
}

// follow returns when the run or the session has ended, or the client has gone.
func (n *session) follow(w pacedWriter, gone <-chan struct{}) {
	for offset, ended := int64(0), false; ; {
		grown, err := n.log.copyFrom(&offset, w)
		if err != nil || ended || http.NewResponseController(w.ResponseWriter).Flush() != nil {
			return
		}
		select {
		case <-grown:
		case <-n.log.ended:
			ended = true
		case <-time.After(keepAliveEvery):
			_, _ = io.WriteString(w, keepAlive) // the flush will fail too
		case <-n.alive.Done():
			return
		case <-gone:
			return
		}
	}
}
