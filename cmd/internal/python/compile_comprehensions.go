package python

import "github.com/troupe-array/troupe/cmd/internal/python/syntax"

// A loop is a compiled "for target in iterable if tests".
type loop struct {
	start  func(*frame) (Iterator, error)
	target assignment
	tests  []condition
	at     *site
}

func (c *compiler) iterable(n syntax.Expr) func(*frame) (Iterator, error) {
	x, at := c.expr(n), c.site(n)
	return func(f *frame) (Iterator, error) {
		v, err := x(f)
		if err != nil {
			return nil, err
		}
		f.at = at
		return f.th.Iter(v)
	}
}

// advance assigns the next item that passes the tests, if there is one.
func (l *loop) advance(f *frame, next Iterator) (found bool, err error) {
	for !found && err == nil {
		f.at = l.at
		if err := f.th.Interrupted(); err != nil {
			return false, err
		}
		var item Value
		if item, err = next(); item == nil || err != nil {
			return false, err
		}
		found, err = true, l.target(f, item)
		for i := 0; i < len(l.tests) && found && err == nil; i++ {
			found, err = l.tests[i](f)
		}
	}
	return err == nil, err
}

// A nest is the state of a comprehension's loops.
type nest struct {
	loops   []loop
	running []Iterator // outermost first
}

// advance moves to the next turn of the innermost loop, if there is one.
func (n *nest) advance(f *frame) (bool, error) {
	for len(n.running) > 0 {
		level := len(n.running) - 1
		switch found, err := n.loops[level].advance(f, n.running[level]); {
		case err != nil:
			return false, err
		case !found:
			n.running = n.running[:level]
		case level == len(n.loops)-1:
			return true, nil
		default:
			next, err := n.loops[level+1].start(f)
			if err != nil {
				return false, err
			}
			n.running = append(n.running, next)
		}
	}
	return false, nil
}

func (c *compiler) comprehension(n *syntax.Comprehension) expression {
	s, loops := c.scopes[n], make([]loop, len(n.Clauses))
	loops[0].start = c.iterable(n.Clauses[0].Iterable)
	defer c.within(surroundings{scope: s})()
	for i, clause := range n.Clauses {
		if i > 0 {
			loops[i].start = c.iterable(clause.Iterable)
		}
		loops[i].target, loops[i].at = c.target(clause.Target), c.site(clause.Iterable)
		for _, test := range clause.Tests {
			loops[i].tests = append(loops[i].tests, c.condition(test))
		}
	}
	if n.Kind == syntax.Tuple {
		return c.generatorExpression(n, loops)
	}
	add, cells := c.adder(n.Item), s.cells()
	return func(f *frame) (Value, error) {
		first, err := loops[0].start(f)
		if err != nil {
			return nil, err
		}
		for _, slot := range cells {
			f.locals[slot] = &cell{}
		}
		result, state := emptyContainer(n.Kind), nest{loops, []Iterator{first}}
		for more := true; more && err == nil; {
			if more, err = state.advance(f); more {
				err = add(f, result)
			}
		}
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
		first, err := loops[0].start(outer)
		if err != nil {
			return nil, err
		}
		fn := function{code: code, free: s.closeOver(outer)}
		f, state := &frame{th: outer.th, locals: make([]Value, code.slots)}, nest{loops, []Iterator{first}}
		fn.prepare(f)
		return code.resumable(f, func() (Value, error) {
			if more, err := state.advance(f); !more {
				return nil, err
			}
			return item(f)
		}), nil
	}
}
