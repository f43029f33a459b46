package graph

import (
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
)

// Place is the user's code that made a node: a line of Go, or a place in a script.
type Place struct {
	pc uintptr
	// Text, if set, replaces the line of Go.
	Text string
}

// Caller is the place of a call, counted as for runtime.Caller.
func Caller(skip int) *Place {
	var pcs [1]uintptr
	runtime.Callers(skip+2, pcs[:])
	return &Place{pc: pcs[0]}
}

// lines caches the text of each program counter, which is slow to look up.
var lines sync.Map

// String is "file:line", or empty for a nil place.
func (p *Place) String() string {
	if p == nil {
		return ""
	}
	if p.Text != "" || p.pc == 0 {
		return p.Text
	}
	cached, _ := lines.Load(p.pc)
	line, ok := cached.(string)
	if !ok {
		frame, _ := runtime.CallersFrames([]uintptr{p.pc}).Next()
		line = fmt.Sprintf("%s:%d", filepath.Base(frame.File), frame.Line)
		lines.Store(p.pc, line)
	}
	return line
}

// Stamp gives a place to n and to the nodes below it that have none yet, which are the new ones.
func Stamp(n *Node, place *Place) {
	if n.Place != nil || place == nil {
		return
	}
	n.Place = place
	for _, arg := range n.Args {
		Stamp(arg, place)
	}
}
