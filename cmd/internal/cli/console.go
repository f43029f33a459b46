package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"sync"

	"github.com/vbauerster/cupwriter"
)

// A console is standard error, on which progress is shown. On a terminal that is one line,
// which any other output erases first, so that it never mixes with results.
type console struct {
	out io.Writer
	// columns is nil unless out is a terminal.
	columns func() int
	colour  bool

	mu      sync.Mutex
	shown   int  // the width of the line on the terminal
	midLine bool // the last output has not ended its line
}

// withConsole returns the process's output streams, which share a console if they may be read together.
func withConsole(stdout, stderr *os.File) (io.Writer, io.Writer) {
	c := &console{out: stderr}
	if terminal := cupwriter.New(stderr, false); terminal.IsTerminal() && os.Getenv("TERM") != "dumb" {
		c.colour = wantsColour()
		c.columns = func() int {
			if width, _, err := terminal.GetTermSize(); err == nil && width > 0 {
				return width
			}
			return 80
		}
	}
	out, outErr := stdout.Stat()
	errs, errsErr := stderr.Stat()
	// A pipe may lead to the terminal, as through tee.
	if outErr == nil && errsErr == nil && (os.SameFile(out, errs) || c.columns != nil && !out.Mode().IsRegular()) {
		return &consoleStream{stdout, c}, &consoleStream{stderr, c}
	}
	return stdout, &consoleStream{stderr, c}
}

// wantsColour follows no-color.org. Of Windows's terminals, only the new one is sure to know the codes.
func wantsColour() bool {
	return os.Getenv("NO_COLOR") == "" && (runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != "")
}

// consoleOf is the console behind a stream, or nil.
func consoleOf(w io.Writer) *console {
	if stream, ok := w.(*consoleStream); ok {
		return stream.console
	}
	return nil
}

func hasColour(w io.Writer) bool {
	c := consoleOf(w)
	return c != nil && c.colour
}

// status replaces the terminal's line with text that is so many columns wide.
func (c *console) status(text string, width int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.midLine {
		c.replace(text, width)
	}
}

func (c *console) replace(text string, width int) {
	if c.shown > 0 || width > 0 {
		fmt.Fprintf(c.out, "\r%s%s\r", text, strings.Repeat(" ", max(min(c.shown, c.columns()-1)-width, 0)))
	}
	c.shown = width
}

// note writes a line, unless that would break another.
func (c *console) note(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.midLine {
		fmt.Fprintln(c.out, text)
	}
}

// A consoleStream is an output that is read together with a console.
type consoleStream struct {
	file    *os.File
	console *console
}

// Stat lets a script see that it writes to a terminal.
func (s *consoleStream) Stat() (fs.FileInfo, error) { return s.file.Stat() }

func (s *consoleStream) Write(data []byte) (int, error) {
	s.console.mu.Lock()
	defer s.console.mu.Unlock()
	s.console.replace("", 0)
	if len(data) > 0 {
		s.console.midLine = data[len(data)-1] != '\n'
	}
	return s.file.Write(data)
}
