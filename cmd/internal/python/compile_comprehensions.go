package python

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

// maxReserved bounds the room that a list is given for items that are yet to come.
const maxReserved = 1 << 20

// A loop is a compiled "for target in iterable if tests".
type loop struct {
	iterable expression
	target   assignment
	slot     int // the target's, if that is a plain local variable, or else -1
	tests    []condition
	at       *site
	lazy     bool // it belongs to a generator expression
}

// loop compiles all but the iterable, which may belong to another scope.
func (c *compiler) loop(target, iterable syntax.Expr, x expression) loop {
	return loop{iterable: x, target: c.target(target), slot: c.localSlot(target), at: c.site(iterable)}
}

func (l *loop) begin(f *frame, items *cursor) error {
	v, err := l.iterable(f)
	if err != nil {
		return err
	}
	f.at = l.at
	if err := items.begin(f, v); err != nil {
		return err
	}
	items.outermost = !l.lazy && f.th.outerLoop.follow(f, l.at, v)
	return nil
}

// advance assigns the next item that passes the tests, if there is one.
func (l *loop) advance(f *frame, items *cursor) (found bool, err error) {
	for !found && err == nil {
		f.at = l.at
		if err := f.th.Interrupted(); err != nil {
			return false, err
		}
		if items.outermost {
			f.th.outerLoop.turn(f.th)
		}
		var item Value
		if item, err = items.advance(f.th); item == nil || err != nil {
			return false, err
		}
		if found = true; l.slot >= 0 {
			rebind(&f.locals[l.slot], hold(item))
		} else {
			err = l.target(f, item)
		}
		for i := 0; i < len(l.tests) && found && err == nil; i++ {
			found, err = l.tests[i](f)
		}
	}
	return err == nil, err
}

// A nest is the state of a comprehension's loops.
type nest struct {
	loops   []loop
	cursors []cursor // one for each loop
	running int
}

// advance moves to the next turn of the innermost loop, if there is one.
func (n *nest) advance(f *frame) (bool, error) {
	for n.running > 0 {
		level := n.running - 1
		switch found, err := n.loops[level].advance(f, &n.cursors[level]); {
		case err != nil:
			return false, err
		case !found:
			n.cursors[level].end(f)
			n.running--
		case n.running == len(n.loops):
			return true, nil
		default:
			if err := n.loops[n.running].begin(f, &n.cursors[n.running]); err != nil {
				return false, err
			}
			n.running++
		}
	}
	return false, nil
}

// end stops the loops that are still running.
func (n *nest) end(f *frame) {
	for ; n.running > 0; n.running-- {
		n.cursors[n.running-1].end(f)
	}
}

func (c *compiler) comprehension(n *syntax.Comprehension) expression {
	s, loops := c.scopes[n], make([]loop, len(n.Clauses))
	x := c.expr(n.Clauses[0].Iterable)
	defer c.within(surroundings{scope: s})()
	for i, clause := range n.Clauses {
		if i > 0 {
			x = c.expr(clause.Iterable)
		}
		loops[i] = c.loop(clause.Target, clause.Iterable, x)
		loops[i].lazy = n.Kind == syntax.Tuple
		for _, test := range clause.Tests {
			loops[i].tests = append(loops[i].tests, c.condition(test))
		}
	}
	if n.Kind == syntax.Tuple {
		return c.generatorExpression(n, loops)
	}
	add, cells := c.adder(n.Item), s.cells()
	return func(f *frame) (Value, error) {
		state := nest{loops, slices.Grow(make([]cursor, 0, 2), len(loops))[:len(loops)], 1}
		err := loops[0].begin(f, &state.cursors[0])
		if err != nil {
			return nil, err
		}
		for _, slot := range cells {
			f.locals[slot] = &cell{}
		}
		result := emptyContainer(n.Kind)
		if l, ok := result.(*List); ok && len(loops) == 1 && loops[0].tests == nil {
			l.Items = make([]Value, 0, min(state.cursors[0].size(), maxReserved))
		}
		for more := true; more && err == nil; {
			if more, err = state.advance(f); more {
				err = add(f, result)
			}
		}
		state.end(f)
		for _, v := range s.own {
			f.locals[v.slot] = nil
		}
		return orError(result, err)
	}
}

func emptyContainer(kind syntax.Kind) Value {
	switch kind {
	case syntax.List:
		return NewList(nil)
	case syntax.Set:
		return emptySet(false)
	}
	return NewDict()
}

func (c *compiler) generatorExpression(n *syntax.Comprehension, loops []loop) expression {
	s := c.scope
	code, item := c.code(s, n), c.expr(n.Item)
	return func(outer *frame) (Value, error) {
		v, err := loops[0].iterable(outer)
		if err != nil {
			return nil, err
		}
		outer.at = loops[0].at
		f, state := outer.th.newFrame(code.slots), nest{loops, make([]cursor, len(loops)), 1}
		if err := state.cursors[0].begin(f, v); err != nil {
			return nil, err
		}
		code.prepare(f, nil)
		for i, v := range s.free {
			f.locals[code.freeSlots[i]] = outer.locals[v.outer.slot]
		}
		g := code.newGenerator(f)
		g.step = func() (Value, error) {
			if more, err := state.advance(f); !more {
				return nil, err
			}
			return item(f)
		}
		return g.value, nil
	}
}
