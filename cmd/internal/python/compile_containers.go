package python

import (
	"cmp"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

// An itemList is compiled expressions, any of which may be starred.
type itemList []struct {
	operand
	star *site // or nil
}

func isStarred(n syntax.Expr) bool {
	_, ok := n.(*syntax.Starred)
	return ok
}

// isPlainTuple reports whether n is a tuple that is written out, with no star.
func isPlainTuple(n syntax.Expr) bool {
	d, ok := n.(*syntax.Display)
	return ok && d.Kind == syntax.Tuple && !slices.ContainsFunc(d.Items, isStarred)
}

func (c *compiler) items(nodes []syntax.Expr) itemList {
	list := make(itemList, len(nodes))
	for i, n := range nodes {
		if s, ok := n.(*syntax.Starred); ok {
			n, list[i].star = s.X, c.site(s)
		}
		list[i].operand = c.operand(n)
	}
	return list
}

// appendTo evaluates the items onto the end of values.
func (list itemList) appendTo(f *frame, values []Value) ([]Value, error) {
	if values == nil {
		values = make([]Value, 0, len(list))
	}
	for i := range list {
		item := &list[i]
		v, err := item.evaluate(f)
		if err == nil && item.star != nil {
			f.at = item.star
			var more []Value
			more, err = f.th.borrowItems(v)
			values, err = append(values, more...), cmp.Or(err, CheckLength(len(values)+len(more)))
		} else {
			values = append(values, v)
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// fill evaluates the items, none of which is starred.
func (list itemList) fill(f *frame, values []Value) (err error) {
	for i := range list {
		if values[i] = list[i].peek(f); values[i] == nil {
			if values[i], err = list[i].evaluate(f); err != nil {
				return err
			}
		}
	}
	return nil
}

func (list itemList) tuple(f *frame) (Value, error) {
	v, items := newTuple(len(list))
	return orError(v, list.fill(f, items))
}

func (c *compiler) display(n *syntax.Display) expression {
	if n.Kind == syntax.Dict {
		return c.dictDisplay(n)
	}
	values, at := c.items(n.Items), c.site(n)
	// CPython builds a set of three or more constants from a frozenset, which affects its order.
	folded := len(n.Items) > 2 && c.literals(n.Items) != nil
	if isPlainTuple(n) {
		return values.tuple
	}
	return func(f *frame) (Value, error) {
		items, err := values.appendTo(f, nil)
		switch {
		case err != nil:
			return nil, err
		case n.Kind == syntax.Tuple:
			return Tuple(items), nil
		case n.Kind == syntax.List:
			return NewList(items), nil
		}
		f.at = at
		s, err := f.th.newSet(Tuple(items), false)
		if folded && err == nil {
			s, err = f.th.refold(s)
		}
		return orError(s, err)
	}
}

// refold orders a set as CPython's compiler does: it makes the constant again, and then copies it.
func (th *Thread) refold(s *Set) (*Set, error) {
	items, err := th.Items(s)
	if err == nil {
		s, err = th.newSet(Tuple(items), true)
	}
	if err != nil {
		return nil, err
	}
	return th.newSet(s, false)
}

// An adder evaluates one item, and adds it to a list, a set or a dict.
type adder func(f *frame, container Value) error

func (c *compiler) adder(n syntax.Expr) adder {
	at := c.site(n)
	if pair, ok := n.(*syntax.Pair); ok {
		x, y := c.operand(pair.Key), c.operand(pair.Value)
		return func(f *frame, container Value) error {
			key, v, err := both(f, &x, &y)
			if err != nil {
				return err
			}
			f.at = at
			return container.(*Dict).SetItem(f.th, key, v)
		}
	}
	if starred, ok := n.(*syntax.Starred); ok {
		n = starred.X
	}
	x := c.expr(n)
	return func(f *frame, container Value) error {
		v, err := x(f)
		if err != nil {
			return err
		}
		f.at = at
		switch container := container.(type) {
		case *List:
			return container.add(v)
		case *Set:
			return container.add(f.th, v)
		}
		if AsDict(v) == nil {
			return Errorf(TypeError, "'%s' object is not a mapping", v.Type().Name)
		}
		return container.(*Dict).Update(f.th, v)
	}
}

func (c *compiler) dictDisplay(n *syntax.Display) expression {
	adders := make([]adder, len(n.Items))
	for i, item := range n.Items {
		adders[i] = c.adder(item)
	}
	return func(f *frame) (Value, error) {
		d := &Dict{entries: make([]dictEntry, 0, len(adders))}
		for _, add := range adders {
			if err := add(f, d); err != nil {
				return nil, err
			}
		}
		return d, nil
	}
}
