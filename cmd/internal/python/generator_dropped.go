package python

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"weak"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

// CPython closes a generator as its last reference goes, and a script sees that if the generator waits
// inside a with or a try. While one does, the thread looks for it among the variables after each statement
// and call. If it is not there, Go's collector says whether it is gone, so a live one is never closed.
// The commonest cases, for x in f() and next(f()), need neither.

// generators are a thread's generator functions that have started and not ended.
type generators struct {
	started []*generator
	idle    []*coroutine
	serial  int // how many have started
	tidyAt  int // how many may be unfinished before the dropped ones are released

	guarded  int // how many wait inside a with or a try
	searches int
	skip     int // chances to let pass before the next search, to bound its cost
	doubt    int // doubles with each collection that finds nothing
	depth    int // of the calls at the last of those, whose temporaries may have held the generator
}

const (
	maxIdleCoroutines = 64
	leastTidied       = 1024
	visitsPerChance   = 512
)

// start gives g a coroutine.
func (th *Thread) start(g *generator) error {
	all := &th.generators
	if n := len(all.started); n >= max(all.tidyAt, leastTidied) {
		// Closing the unguarded shows nowhere, so it can follow the collector's own pace.
		if _, err := th.sweep(n >= maxGenerators); err != nil {
			return err
		}
		if len(all.started) >= maxGenerators {
			return fatalf(MemoryError, "%d generators are unfinished, which is the limit: use a generator expression", maxGenerators)
		}
		all.tidyAt = min(2*len(all.started), maxGenerators)
	}
	if n := len(all.idle) - 1; n >= 0 {
		g.coroutine, all.idle = all.idle[n], all.idle[:n]
	} else {
		g.coroutine = newCoroutine()
	}
	all.serial++
	g.coroutine.task, g.place, g.serial = g, len(all.started), all.serial
	all.started = append(all.started, g)
	return nil
}

func (all *generators) finish(g *generator) {
	n := len(all.started) - 1
	last := all.started[n]
	all.started[g.place], last.place = last, g.place
	all.started[n], all.started = nil, all.started[:n]
	if g.coroutine.task = nil; len(all.idle) < maxIdleCoroutines && g.coroutine.next != nil {
		all.idle = append(all.idle, g.coroutine)
	} else {
		g.coroutine.stop()
	}
	g.coroutine = nil
}

// abandon ends the coroutines, and runs no more of the script.
func (all *generators) abandon() {
	for _, g := range all.started {
		g.coroutine.stop()
	}
	for _, co := range all.idle {
		co.stop()
	}
}

// closeDropped closes the guarded generators that the script no longer holds. It does hold result, which may be nil.
func (th *Thread) closeDropped(result Value) error {
	all := &th.generators
	if all.skip > 0 && th.depth >= all.depth {
		all.skip--
		return nil
	}
	for all.depth = 0; all.guarded > 0; {
		found, visits := th.findGuarded(result)
		if all.skip = visits / visitsPerChance; found {
			break
		}
		closed, err := th.sweep(true)
		if err != nil {
			return err
		}
		if !closed {
			all.skip, all.doubt, all.depth = all.skip+all.doubt, 2*all.doubt+1, th.depth
			return nil
		}
	}
	all.doubt = 0
	return nil
}

// findGuarded reports whether the variables plainly hold every guarded generator.
func (th *Thread) findGuarded(result Value) (found bool, visits int) {
	all := &th.generators
	for _, depth := range [...]int{0, variableDepth} {
		all.searches++
		missing := all.guarded
		var visit func(Value)
		visit = func(v Value) {
			visits++
			it, ok := v.(*iterator)
			if !ok || missing == 0 || it.seen == all.searches {
				return
			}
			it.seen = all.searches
			visitValues(it.sources, max(depth, 1), visit)
			if g := it.generator; g != nil && !g.running {
				if g.guarded {
					missing--
				}
				g.frame.visit(depth, visit)
			}
		}
		visitValue(result, depth, visit)
		if th.frame.visit(depth, visit); missing > 0 {
			th.visitVariables(depth, visit)
		}
		if missing == 0 {
			return true, visits
		}
	}
	return false, visits
}

// sweep closes the generators that the collector has found dropped. Only a sweep that
// collects first is exact, and so the same in every run: no other closes a guarded one.
func (th *Thread) sweep(collect bool) (closed bool, err error) {
	for _, g := range th.generators.started {
		if g.value != nil {
			g.watch, g.value = weak.Make(g.value), nil
		}
	}
	if collect {
		runtime.GC()
	}
	return th.closeGenerators(func(g *generator) bool { return (collect || !g.guarded) && g.watch.Value() == nil })
}

// closeGenerators closes the waiting generators that pass a test, oldest first.
func (th *Thread) closeGenerators(test func(*generator) bool) (closed bool, _ error) {
	chosen := slices.DeleteFunc(slices.Clone(th.generators.started), func(g *generator) bool { return g.running || g.ended || !test(g) })
	slices.SortFunc(chosen, func(a, b *generator) int { return cmp.Compare(a.serial, b.serial) })
	for _, g := range chosen {
		if err := th.drop(g); err != nil {
			return true, err
		}
	}
	return len(chosen) > 0, nil
}

// drop closes a generator that nothing holds. As in CPython, its error is only shown.
func (th *Thread) drop(g *generator) error {
	if g.running {
		return nil
	}
	err := g.close()
	if err == nil {
		return nil
	}
	e := th.capture(err)
	if e.fatal {
		return e
	}
	if g.coroutine != nil { // it has yielded again, and gets no second chance
		g.coroutine.stop()
		g.coroutine.next = nil
		th.generators.finish(g)
	}
	g.end()
	_ = th.stderr.WriteString(fmt.Sprintf("Exception ignored in the generator %s: %v\n", g.code.signature.name, e))
	return nil
}

// isConsumed reports whether only a for loop or next sees the result of a call. It is asked before the arguments are compiled.
func (c *compiler) isConsumed(n *syntax.Call) bool {
	consumed := c.consumed == n
	if name, ok := n.Func.(*syntax.Name); ok && name.Name == "next" && len(n.Args) > 0 {
		c.consumed = n.Args[0]
		if v := c.variables[name]; v.owner != nil || v.assignments > 0 || c.open {
			c.consumed = nil
		}
	}
	return consumed
}

// temporary marks a new generator as one that only its consumer holds.
func temporary(v Value, err error) (Value, error) {
	if it, ok := v.(*iterator); ok {
		it.generator.temporary = true
	}
	return v, err
}

// closeTemporary is for a consumer that is done with an iterator.
func (th *Thread) closeTemporary(it *iterator) error {
	if it.generator == nil || !it.generator.temporary {
		return nil
	}
	return th.drop(it.generator)
}
