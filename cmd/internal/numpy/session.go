package numpy

import (
	"context"
	"sync"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/numpy/printing"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// An Engine evaluates a script's arrays, as an actors.Runtime does.
type Engine interface {
	ndarray.Engine
	Save(ctx context.Context, path string, a expr.Array, options format.SaveOptions) error
	Write(ctx context.Context, targets []*format.Target, arrays []expr.Array) error
}

// A Session is the state of the array modules in one run of a script.
type Session struct {
	engine Engine
	th     *python.Thread
	space  *ndarray.Space
	// operators has the function behind each, and rows what has been learnt of each row.
	operators [len(operators)]*ndarray.Function
	rows      []*rowState
	spare     []*array
	truths    [2]array
	// bare is a call of no row, and the others are scratch for work that runs none of the script's code.
	bare     call
	given    arguments
	key      *ndarray.Key
	loose    [maxLoose]*ndarray.Array
	replayed []*ndarray.Array
	numbers  [64]*tiles.Dense
	nest     nest

	style   printStyle
	entropy uint64     // the seed of the next generator that is given none
	global  *generator // behind np.random.rand and its kin
}

type sessionKey struct{}

var completeTypes = sync.OnceFunc(func() {
	addShortcuts()
	arrayType.Methods = functions(methodRows())
	genericType.Methods = arrayType.Methods
	ufuncType.Methods = functions(ufuncMethods.rows)
	generatorType.Methods = functions(generatorMethods.rows)
	randomStateType.Methods = functions(randomStateMethods.rows)
	seedSequenceType.Methods = functions(seedSequenceMethods.rows)
	bitGeneratorType.Methods = functions(bitGeneratorMethods.rows)
	archiveType.Methods = functions(archiveMethods.rows)
})

// Attach returns the context in which to run one script, and the modules for it to import.
// The entropy seeds the random generators that the script does not. A script that is only compiled needs no engine.
func Attach(ctx context.Context, engine Engine, entropy uint64) (context.Context, []python.Module) {
	completeTypes()
	s := &Session{engine: engine, entropy: entropy, style: printStyle{Options: printing.Defaults()}}
	for i := range s.truths {
		s.truths[i] = array{Count: python.Count{Holds: 1}, session: s, bits: intBits(int64(i)), dtype: tiles.Bool, scalar: true}
	}
	if engine != nil {
		s.prepare()
	}
	return context.WithValue(ctx, sessionKey{}, s), mapped(modules, func(t *table) python.Module {
		return python.Module{Name: t.name, Load: t.members, Hints: t.hints}
	})
}

func (s *Session) prepare() {
	s.space, s.bare.Session = ndarray.NewSpace(s.engine, host{s}), s
	s.space.Unchecked = s.isRehearsal()
	for op, name := range operators {
		if name != "" {
			s.operators[op] = s.space.Ufunc(name)
		}
	}
}

func sessionOf(th *python.Thread) *Session {
	s, ok := th.Companion.(*Session)
	if !ok {
		s = th.Context().Value(sessionKey{}).(*Session)
		s.th, th.Companion = th, s
	}
	return s
}

// context readies the call's expressions for the engine, and the script for a wait.
func (s *Session) context() context.Context {
	s.space.Secure()
	return host{s}.Context()
}

// gather evaluates arrays into the script's memory.
func (c *call) gather(wanted ...expr.Array) []*tiles.Dense { return c.space.Gather(wanted...) }

// anticipate comes before the call gives arrays to the engine in another way.
func (c *call) anticipate(coming ...expr.Array) { c.space.Anticipate(coming...) }

// host shows the script to package ndarray.
type host struct{ *Session }

// Context lets what the script has printed be seen during a wait.
func (h host) Context() context.Context {
	check(h.th.Flush())
	return h.th.Context()
}

func (h host) Place() string { return h.th.Place() }

func (h host) Named(visit func(*ndarray.Array)) {
	h.th.VisitVariables(func(v python.Value) {
		if a, ok := v.(*array); ok && a.nd != nil {
			visit(a.nd)
		}
	})
}

func (h host) Logged(visit func(*ndarray.Array) bool) {
	const mostFields = 8
	var entry func(v python.Value) bool
	entry = func(v python.Value) (more bool) {
		if tuple, ok := v.(python.Tuple); ok && len(tuple) <= mostFields {
			for _, field := range tuple {
				more = entry(field) || more
			}
			return more
		}
		a, ok := v.(*array)
		return ok && a.nd != nil && visit(a.nd)
	}
	h.th.VisitVariables(func(v python.Value) {
		if list, ok := v.(*python.List); ok {
			for i := len(list.Items) - 1; i >= 0 && entry(list.Items[i]); {
				i--
			}
		}
	})
}
