package numpy

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/troupe-array/troupe/cmd/internal/numpy/printing"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// An Engine evaluates a script's arrays, as an actors.Runtime does.
type Engine interface {
	Settle(ctx context.Context, named []expr.Array, wanted ...expr.Array) ([]*tiles.Dense, error)
	Anticipate(ctx context.Context, named []expr.Array, coming ...expr.Array) error
	Resolve(ctx context.Context, a expr.Array) (expr.Array, error)
	ForceAll(ctx context.Context, arrays ...expr.Array) ([]expr.Array, error)
	Save(ctx context.Context, path string, a expr.Array, options format.SaveOptions) error
	Write(ctx context.Context, targets []*format.Target, arrays []expr.Array) error
}

// A Session is the state of the array modules in one run of a script.
type Session struct {
	engine   Engine
	th       *python.Thread
	cells    int // how many have been made
	gathers  int
	resident []*cell // the larger cells that have been gathered, oldest first
	style    printStyle
	entropy  uint64     // the seed of the next generator that is given none
	global   *generator // behind np.random.rand and its kin
}

// maxDepth is the depth of expression at which an array is evaluated, which bounds the graph of a long loop.
const maxDepth = 1024

type sessionKey struct{}

var completeTypes = sync.OnceFunc(func() {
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
// The entropy seeds the random generators that the script does not.
func Attach(ctx context.Context, engine Engine, entropy uint64) (context.Context, []python.Module) {
	completeTypes()
	s := &Session{engine: engine, entropy: entropy, style: printStyle{Options: printing.Defaults()}}
	return context.WithValue(ctx, sessionKey{}, s), mapped(modules, func(t *table) python.Module {
		return python.Module{Name: t.name, Load: t.members, Hints: t.hints}
	})
}

func sessionOf(th *python.Thread) *Session {
	s := th.Context().Value(sessionKey{}).(*Session)
	s.th = th
	return s
}

// context readies the script for a wait: what it has printed should be seen meanwhile.
func (s *Session) context() context.Context {
	check(s.th.Flush())
	return s.th.Context()
}

// pending is the cell of a value that is an array and has not been gathered, or else nil.
func pending(v python.Value) *cell {
	if a, ok := v.(*array); ok && a.cell != nil && a.cell.memory == nil {
		return a.cell
	}
	return nil
}

// named lists the pending cells that the script's variables name, in the order of their making.
func (s *Session) named() []*cell {
	var cells []*cell
	s.th.VisitVariables(func(v python.Value) {
		if c := pending(v); c != nil {
			cells = append(cells, c)
		}
	})
	return inOrder(cells)
}

func inOrder(cells []*cell) []*cell {
	slices.SortFunc(cells, func(a, b *cell) int { return cmp.Compare(a.serial, b.serial) })
	return slices.Compact(cells)
}

func valuesOf(cells []*cell) []expr.Array {
	return mapped(cells, func(c *cell) expr.Array { return c.value })
}

// gather evaluates arrays into the script's memory. The engine keeps those of the
// script's variables that are computed on the way, if they are worth it.
func (c *call) gather(wanted ...expr.Array) []*tiles.Dense {
	named := valuesOf(c.named())
	values := must(c.engine.Settle(c.context(), named, mapped(wanted, c.placed)...))
	// The engine looks through every named expression each time, so a loop that asks often keeps them shallow.
	if c.gathers++; c.gathers%(2*patience) == 0 {
		must(c.engine.Settle(c.context(), named))
	}
	return values
}

// anticipate does that keeping for arrays that are about to be evaluated in another way.
func (c *call) anticipate(coming ...expr.Array) {
	check(c.engine.Anticipate(c.context(), valuesOf(c.named()), mapped(coming, c.placed)...))
}

// resolve finds the shape of an array whose shape depends on data.
func (c *call) resolve(x expr.Array) expr.Array {
	c.anticipate(x)
	return must(c.engine.Resolve(c.context(), x))
}

// checked is x, once the values that may make it fail have been looked at, so that an error is
// raised by the call that causes it. A rehearsal computes nothing for that.
func (c *call) checked(x expr.Array) expr.Array {
	if probes, reused := x.Checks(); probes != nil && !c.isRehearsal() {
		must(c.engine.Settle(c.context(), append(valuesOf(c.named()), reused...), probes...))
	}
	return x
}

// cut evaluates an array that has grown deep. The small results that a loop has appended
// to lists are evaluated with it, or each would hold on to its own past.
func (c *call) cut(x expr.Array) {
	var logged []*cell
	var visit func(v python.Value) bool
	visit = func(v python.Value) (found bool) {
		if tuple, ok := v.(python.Tuple); ok && len(tuple) <= patience {
			return slices.Contains(mapped(tuple, visit), true)
		}
		cell := pending(v)
		if found = cell != nil && cell.size <= maxSmall && cell.value.Depth() > 0; found {
			logged = append(logged, cell)
		}
		return found
	}
	c.th.VisitVariables(func(v python.Value) {
		if list, ok := v.(*python.List); ok {
			for i := len(list.Items) - 1; i >= 0 && visit(list.Items[i]); {
				i--
			}
		}
	})
	named := append(valuesOf(c.named()), x)
	if logged = inOrder(logged); logged != nil {
		for i, d := range must(c.engine.Settle(c.context(), named, valuesOf(logged)...)) {
			logged[i].remember(d)
		}
	}
	if x.Depth() > maxDepth {
		must(c.engine.Settle(c.context(), named))
	}
}

// values is a's elements. The caller must not keep or change them.
func (c *call) values(a *array) *tiles.Dense {
	if a.number == nil && (a.view == nil || !a.cell.isSmallPart(a.size()) && a.cell.size <= maxSmall) {
		c.load(a.cell)
	} else if a.number == nil {
		c.piecemeal(a.cell, a.size())
	}
	if d := a.known(); d != nil {
		return d
	}
	return c.gather(a.expression())[0]
}

// item is the one element of an array, as a Python number.
func (c *call) item(a *array) python.Value {
	if a.number != nil {
		return a.number
	}
	number := numberAt(c.values(a), 0)
	if a.scalar {
		a.number, a.cell = number, nil
	}
	return number
}

// numberOf evaluates an expression of one element.
func (c *call) numberOf(x expr.Array) python.Value { return numberAt(c.gather(x)[0], 0) }
