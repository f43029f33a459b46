package python

import (
	"context"
	"fmt"
	"io"
	"math/big"
	"sync/atomic"
	"weak"
)

// A Thread is a running script.
type Thread struct {
	// RecursionLimit is the greatest depth of calls.
	RecursionLimit int
	// IgnoredWarnings has the categories that [Thread.Warn] drops. "Warning" is all of them.
	IgnoredWarnings map[string]bool
	// Companion is the state that the [Options.Modules] keep for this script.
	Companion any

	gaveItems   bool // see [Thread.GiveItems]
	ctx         context.Context
	outerLoop   outerLoop
	cancelled   atomic.Bool
	argv        []string
	stdout      *File
	stderr      *File
	files       map[io.Closer]weak.Pointer[File] // those still open
	filesTidied int                              // how many were left when the dropped ones were last closed
	written     *File                            // the one that may hold text back
	failed      []*File                          // keeps those that have an error to report
	modules     map[string]*module               // troupe's own
	resolved    map[string]*module               // what each name that has been imported means
	scripts     map[string]*script               // by file
	searchPath  *List
	pathChanges bool // the script may change searchPath, so a module may turn up later
	surveying   bool // it only compiles, to find the project's files
	main        *module
	globals     []*cell // of every module

	frame     *frame
	spare     []*frame // finished frames, for reuse
	depth     int
	stack     int // see maxStack
	dataDepth int
	handling  *Exception // what a bare raise raises
	printing  []Value    // the containers whose repr is being made
	warned    map[string]bool
	texts     texts
	interned  map[string]Value
	numbers
	operands [2]big.Int // for Ints that meet a BigInt

	classChanges int    // counts assignments to the attributes of classes
	hashed       uint64 // counts the objects that have been given a hash of their identity

	generators generators
}

// A frame is one call of a function, or the top level of the script.
type frame struct {
	th     *Thread
	caller *frame
	at     *site
	locals []Value // a *cell where an inner function shares the variable
	result Value
	keys   []Subscript // the items of the keys that are being evaluated or used

	ownsTuple bool       // the call that is about to be unpacked has given a tuple that nothing else has
	iterating []Value    // the iterators that its loops and built-in functions are reading
	generator *generator // whose frame it is, or nil
}

// A cell is a variable that outlives a frame. It holds nil while unbound.
type cell struct{ value Value }

func (*cell) Type() *Type { return ObjectType }

// Context returns the context given to [Run].
func (th *Thread) Context() context.Context { return th.ctx }

// Interrupted returns an error once the context is done. It is cheap enough for any loop.
func (th *Thread) Interrupted() error {
	if th.cancelled.Load() {
		return th.ctx.Err()
	}
	return nil
}

// Argv returns the script's name and its arguments.
func (th *Thread) Argv() []string { return th.argv }

// Stdout returns the script's standard output.
func (th *Thread) Stdout() *File { return th.stdout }

// Stderr returns the script's standard error.
func (th *Thread) Stderr() *File { return th.stderr }

// Flush writes out what the script has printed or written. Call it before anything slow.
func (th *Thread) Flush() error {
	th.settleFile()
	return th.stdout.flush()
}

// SetGlobal assigns a global variable of the script.
func (th *Thread) SetGlobal(name string, v Value) { th.main.global(th, name).value = hold(v) }

// Place returns the place of the current call or operator, as "job.py:LINE:COLUMN".
func (th *Thread) Place() string { return th.frame.at.String() }

// Warn writes a warning to standard error, once for each place and message.
func (th *Thread) Warn(category, message string) {
	line := fmt.Sprintf("%s: %s: %s\n", th.Place(), category, message)
	if !th.warned[line] && !th.IgnoredWarnings[category] && !th.IgnoredWarnings[warning.Name] {
		th.warned[line] = true
		_ = th.stderr.WriteString(line) // as in Python, a warning that cannot be shown is dropped
	}
}

// VisitVariables calls visit with the values of the globals and of the running
// functions' locals, and with the values inside the lists, tuples, dicts and
// closures among them. It stays quick by looking at only the two ends of a long
// container, and only a few levels down. A value may be visited more than once.
func (th *Thread) VisitVariables(visit func(Value)) { th.visitVariables(variableDepth, visit) }

const variableDepth = 3

func (th *Thread) visitVariables(depth int, visit func(Value)) {
	for _, global := range th.globals {
		visitValue(global.value, depth, visit)
	}
	for f := th.frame; f != nil; f = f.caller {
		f.visit(depth, visit)
	}
}

func (f *frame) visit(depth int, visit func(Value)) {
	visitValues(f.iterating, depth, visit)
	visitValues(f.locals, depth, visit)
}

func visitValues(values []Value, depth int, visit func(Value)) {
	for _, v := range values {
		visitValue(v, depth, visit)
	}
}

func visitValue(v Value, depth int, visit func(Value)) {
	if c, ok := v.(*cell); ok {
		v = c.value
	}
	if v == nil {
		return
	}
	visit(v)
	if depth == 0 {
		return
	}
	inner := func(item Value) { visitValue(item, depth-1, visit) }
	reach := 1 << (2 * depth)
	switch v := v.(type) {
	case tupleLike:
		visitEnds(v.tuple(), reach, inner)
	case *List:
		visitEnds(v.Items, reach, inner)
	case *function:
		visitEnds(v.free, reach, inner)
		visitEnds(v.defaults, reach, inner)
	case mapping:
		visitEnds(v.dict().entries, reach, func(e dictEntry) { inner(e.value) })
	case Holder:
		visitValue(v.Held(), depth, visit)
	}
}

func visitEnds[T any](items []T, reach int, visit func(T)) {
	for i := 0; i < len(items); i++ {
		if i == reach {
			i = max(i, len(items)-reach)
		}
		visit(items[i])
	}
}
