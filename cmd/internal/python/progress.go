package python

import (
	"fmt"
	"path/filepath"
	"sync/atomic"
)

// Progress lets another goroutine follow a script's outermost for loop or comprehension.
type Progress struct {
	// The script answers at the loop's next turn, so that a quick loop pays nothing for being followed.
	asked  atomic.Bool
	answer atomic.Pointer[LoopProgress]
}

// LoopProgress is how far a loop has come. The zero value stands for no loop.
type LoopProgress struct {
	// Number tells one run of a loop from another.
	Number int64
	Place  string
	// Done counts the turns that have ended. Total is 0 if it is not known.
	Done, Total int64
}

// Loop returns the answer to the call before.
func (p *Progress) Loop() LoopProgress {
	p.asked.Store(true)
	if answer := p.answer.Load(); answer != nil {
		return *answer
	}
	return LoopProgress{}
}

// outerLoop is a thread's side of its [Progress].
type outerLoop struct {
	progress     *Progress
	at           *site // nil between loops
	items        Value
	number, done int64
	answered     bool
}

// follow reports whether a loop that begins now is the outermost. If so, it must be told of its turns and its end.
func (o *outerLoop) follow(f *frame, at *site, items Value) bool {
	if o.progress == nil || o.at != nil || f.generator != nil {
		return false
	}
	o.at, o.items, o.number, o.done = at, items, o.number+1, -1
	return true
}

func (o *outerLoop) turn(th *Thread) {
	if o.done++; o.progress.asked.Load() {
		o.answer(th)
	}
}

func (o *outerLoop) answer(th *Thread) {
	o.progress.asked.Store(false)
	o.answered = true
	place := fmt.Sprintf("%s:%d", filepath.Base(o.at.script.name), o.at.pos.Line)
	o.progress.answer.Store(&LoopProgress{o.number, place, o.done, int64(expectedLength(th, o.items))})
}

func (o *outerLoop) end() {
	if o.answered {
		o.progress.answer.Store(nil)
	}
	o.at, o.items, o.answered = nil, nil, false
}

// expectedLength is how many items a value had to give, or 0 if only the script's own code could tell.
func expectedLength(th *Thread, v Value) int {
	switch v := v.(type) {
	case *instance:
	case *iterator:
		switch v.class.Name {
		case "enumerate", "reversed":
			return expectedLength(th, v.sources[0])
		case "zip":
			shortest := 0
			for _, source := range v.sources[0].(Tuple) {
				if n := expectedLength(th, source); n > 0 && (shortest == 0 || n < shortest) {
					shortest = n
				}
			}
			return shortest
		}
	case HasLen:
		n, _ := v.Len(th) // 0 after an error
		return n
	}
	return 0
}
