package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-isatty"

	"github.com/troupe-array/troupe/actors"
)

// A progressLine shows how far a long job has come, on the last line of a terminal.
// Any other output erases it first, so that it never mixes with results.
type progressLine struct {
	mu       sync.Mutex
	terminal io.Writer
	width    int  // of what is shown
	midLine  bool // the last output has not ended its line
}

// withProgress returns the process's output streams, which share a progress line if standard error is a terminal.
func withProgress(stdout, stderr *os.File) (io.Writer, io.Writer) {
	if !isatty.IsTerminal(stderr.Fd()) {
		return stdout, stderr
	}
	line := &progressLine{terminal: stderr}
	return &sharedStream{stdout, line}, &sharedStream{stderr, line}
}

// show replaces the line. The caller holds the lock.
func (p *progressLine) show(text string) {
	if p.width > 0 || text != "" {
		fmt.Fprintf(p.terminal, "\r%-*s\r", p.width, text)
	}
	p.width = len(text)
}

// A sharedStream is an output that may be the terminal of a progress line.
type sharedStream struct {
	file *os.File
	line *progressLine
}

func (s *sharedStream) Stat() (fs.FileInfo, error) { return s.file.Stat() }

func (s *sharedStream) Write(data []byte) (int, error) {
	s.line.mu.Lock()
	defer s.line.mu.Unlock()
	s.line.show("")
	if len(data) > 0 {
		s.line.midLine = data[len(data)-1] != '\n'
	}
	return s.file.Write(data)
}

// showProgress follows a runtime's jobs until stop is called, if stderr has a progress line.
func showProgress(stderr io.Writer, progress func() actors.Progress) (stop func()) {
	stream, ok := stderr.(*sharedStream)
	if !ok {
		return func() {}
	}
	const interval = 500 * time.Millisecond
	var watcher sync.WaitGroup
	done := make(chan struct{})
	watcher.Go(func() {
		defer stream.line.update("")
		var before actors.Progress
		for ticks := time.Tick(interval); ; {
			select {
			case <-done:
				return
			case <-ticks:
			}
			now := progress()
			stream.line.update(progressText(before, now))
			before = now
		}
	})
	return func() {
		close(done)
		watcher.Wait()
	}
}

func (p *progressLine) update(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.midLine {
		p.show(text)
	}
}

// progressText is empty unless one job seems to have run from one look to the next.
func progressText(before, now actors.Progress) string {
	const cells, fewestTasks = 30, 8
	if now.Total < fewestTasks || now.Total != before.Total || now.Done < before.Done {
		return ""
	}
	share := float64(now.Done) / float64(now.Total)
	return fmt.Sprintf("[%-*s] %3.0f%% of %d tasks", cells, strings.Repeat("=", int(share*cells)), 100*share, now.Total)
}
