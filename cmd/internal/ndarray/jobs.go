package ndarray

import (
	"context"
	"math"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// beforeJob readies the call's expressions for the engine, and gives the context for it.
func (s *Space) beforeJob() context.Context {
	s.Secure()
	s.unforgotten = forgetBytes
	return s.host.Context()
}

// named is the values of the lazy buffers that the program's variables name, in the order of their making.
func (s *Space) named() []expr.Array { return s.namedUpTo(math.MaxInt) }

// namedUpTo leaves out those that have had more than so many small writes.
func (s *Space) namedUpTo(writes int) []expr.Array {
	var buffers []*buffer
	s.host.Named(func(a *Array) {
		if a.IsLazy() && a.buffer.writes <= writes {
			buffers = append(buffers, a.buffer)
		}
	})
	return valuesOf(bySerial(buffers))
}

func valuesOf(buffers []*buffer) []expr.Array {
	values := make([]expr.Array, len(buffers))
	for i, b := range buffers {
		values[i] = b.value
	}
	return values
}

// inMemoryOrder is the values of lazy buffers, with their axes as they would lie in memory.
func inMemoryOrder(buffers []*buffer) []expr.Array {
	values := valuesOf(buffers)
	for i, b := range buffers {
		values[i] = b.order.toMemory(values[i])
	}
	return values
}

// gatherLazy has the engine evaluate arrays. It keeps the named ones that are computed on the way, if they are worth it.
func (s *Space) gatherLazy(named, wanted []expr.Array) []*tiles.Dense {
	values := must(s.engine.Settle(s.beforeJob(), named, wanted...))
	// The engine looks through every named expression each time, so a loop that asks often keeps them shallow.
	// An array that the loop fills will soon be resident, and is not worth a pass until then.
	if s.gathers++; s.gathers%(2*patience) == 0 {
		must(s.engine.Settle(s.beforeJob(), s.namedUpTo(patience)))
	}
	return values
}

// Anticipate does that keeping for arrays that the caller is about to give to the engine.
func (s *Space) Anticipate(coming ...expr.Array) {
	for _, x := range coming {
		s.Placed(x)
	}
	Check(s.engine.Anticipate(s.beforeJob(), s.named(), coming...))
}

// checked is x, once the values that may make it fail have been looked at, so that an error is raised by the call that causes it.
func (s *Space) checked(x expr.Array) expr.Array {
	probes, reused := x.Checks()
	if probes == nil || s.Unchecked || s.Deferring {
		return x
	}
	// An operand may be small where the array is not.
	sc := s.scope()
	large := sc.large
	sc.large = len(reused) > 0 && large
	done := s.attempt(func(t *direct.Trace) error {
		_, err := t.Values(probes...)
		return err
	})
	if sc.large = large; !done {
		must(s.engine.Settle(s.beforeJob(), append(s.named(), reused...), probes...))
	}
	return x
}

// cutIfDeep evaluates an array that has grown deep, which bounds the graph of a long loop. The small
// results that the loop has appended to lists are evaluated with it, or each would hold on to its own past.
func (s *Space) cutIfDeep(x expr.Array) {
	if !plans.IsDeep(x.Depth()) {
		return
	}
	if s.Hurried {
		s.overdue = true
		return
	}
	var logged []*buffer
	s.host.Logged(func(a *Array) bool {
		b := a.buffer
		found := b.isLazy() && b.bytes() <= smallBytes && b.value.Depth() > 0
		if found {
			logged = append(logged, b)
		}
		return found
	})
	named := append(s.named(), x)
	if logged = bySerial(logged); len(logged) > 0 {
		wanted := inMemoryOrder(logged)
		for i, d := range must(s.engine.Settle(s.beforeJob(), named, wanted...)) {
			s.settle(logged[i], d)
		}
	}
	if plans.IsDeep(x.Depth()) {
		must(s.engine.Settle(s.beforeJob(), named))
	}
}

// CatchUp evaluates the named arrays that hurried calls have left deep.
func (s *Space) CatchUp() {
	if s.overdue {
		s.overdue = false // a failure is for one call, not for all that follow
		must(s.engine.Settle(s.beforeJob(), s.named()))
	}
}
