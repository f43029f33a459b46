package python

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

func (c *compiler) assignment(n *syntax.Assign) statement {
	if swap := c.parallelAssignment(n); swap != nil {
		return swap
	}
	if _, isCall := n.X.(*syntax.Call); isCall && len(n.Targets) == 1 && isPlainTuple(n.Targets[0]) {
		return c.unpackedCall(n)
	}
	x := c.expr(n.X)
	if item, ok := n.Targets[0].(*syntax.Subscript); ok && len(n.Targets) == 1 {
		p := c.part(item)
		return func(f *frame) (flow, error) {
			v, err := x(f)
			if err == nil {
				err = p.assign(f, v)
			}
			return onward, err
		}
	}
	targets := c.targets(n.Targets)
	if slot := c.localSlot(n.Targets[0]); slot >= 0 && len(targets) == 1 {
		return func(f *frame) (flow, error) {
			v, err := x(f)
			if err == nil {
				rebind(&f.locals[slot], v)
			}
			return onward, err
		}
	}
	return func(f *frame) (flow, error) {
		v, err := x(f)
		for i := 0; i < len(targets) && err == nil; i++ {
			err = targets[i](f, v)
		}
		if err == nil {
			release(v)
		}
		return onward, err
	}
}

// unpackedCall compiles a, b = f(), so that the items are released if f has made the tuple.
func (c *compiler) unpackedCall(n *syntax.Assign) statement {
	c.unpacked = n.X
	x, target := c.expr(n.X), c.target(n.Targets[0])
	return func(f *frame) (flow, error) {
		f.ownsTuple = false
		v, err := x(f)
		if err == nil {
			err = target(f, v)
		}
		if err != nil {
			return onward, err
		}
		if release(v); f.ownsTuple {
			for _, item := range plainItems(v) {
				release(item)
			}
		}
		return onward, nil
	}
}

// parallelAssignment compiles a, b = x, y so that it makes no tuple. For any other form it returns nil.
func (c *compiler) parallelAssignment(n *syntax.Assign) statement {
	const most = 4
	left, _ := n.Targets[0].(*syntax.Display)
	right, _ := n.X.(*syntax.Display)
	if len(n.Targets) > 1 || left == nil || !isPlainTuple(n.X) || len(left.Items) != len(right.Items) ||
		len(left.Items) > most || slices.ContainsFunc(left.Items, isStarred) {
		return nil
	}
	items, targets := c.items(right.Items), c.targets(left.Items)
	return func(f *frame) (flow, error) {
		var values [most]Value
		err := items.fill(f, values[:])
		for i := 0; i < len(targets) && err == nil; i++ {
			err = targets[i](f, values[i])
			release(values[i])
		}
		return onward, err
	}
}

func (c *compiler) targets(nodes []syntax.Expr) []assignment {
	targets := make([]assignment, len(nodes))
	for i, n := range nodes {
		targets[i] = c.target(n)
	}
	return targets
}

func (c *compiler) target(n syntax.Expr) assignment {
	switch n := n.(type) {
	case *syntax.Name:
		return c.store(n)
	case *syntax.Starred:
		return c.target(n.X)
	case *syntax.Display:
		return c.unpacking(n)
	}
	p := c.part(n)
	return func(f *frame, v Value) error { return p.assign(f, hold(v)) }
}

func (c *compiler) unpacking(n *syntax.Display) assignment {
	targets, at := c.targets(n.Items), c.site(n)
	star := slices.IndexFunc(n.Items, isStarred)
	// Assigning to variables alone cannot change the list that is being unpacked.
	simple := !slices.ContainsFunc(n.Items, func(item syntax.Expr) bool {
		_, ok := item.(*syntax.Name)
		return !ok
	})
	return func(f *frame, v Value) (err error) {
		items, ok := v.(Tuple)
		if l, isList := v.(*List); isList && simple {
			items, ok = l.Items, true
		}
		if !ok || star >= 0 || len(items) != len(targets) {
			f.at = at
			items, err = f.th.unpack(v, len(targets), star)
		}
		for i := 0; i < len(targets) && err == nil; i++ {
			err = targets[i](f, items[i])
		}
		return err
	}
}

// unpack returns a value for each of n targets. The one at star, unless that is -1, gets a list.
func (th *Thread) unpack(v Value, n, star int) ([]Value, error) {
	if _, ok := v.(Iterable); !ok {
		return nil, Errorf(TypeError, "cannot unpack non-iterable %s object", v.Type().Name)
	}
	if star >= 0 {
		return th.unpackStarred(v, n, star)
	}
	items := make([]Value, 0, n+1)
	switch surplus, err := th.find(v, func(item Value) (bool, error) {
		items = append(items, item)
		return len(items) > n, nil
	}); {
	case err != nil:
		return nil, err
	case surplus:
		return nil, Errorf(ValueError, "too many values to unpack (expected %d)", n)
	case len(items) < n:
		return nil, Errorf(ValueError, "not enough values to unpack (expected %d, got %d)", n, len(items))
	}
	return items, nil
}

func (th *Thread) unpackStarred(v Value, n, star int) ([]Value, error) {
	items, err := th.Items(v)
	if err != nil {
		return nil, err
	}
	if len(items) < n-1 {
		return nil, Errorf(ValueError, "not enough values to unpack (expected at least %d, got %d)", n-1, len(items))
	}
	end := star + len(items) - (n - 1)
	return slices.Concat(items[:star], []Value{NewList(items[star:end:end])}, items[end:]), nil
}

func (c *compiler) augmented(n *syntax.Augmented) statement {
	y, op, at := c.operand(n.X), binaryOp(n.Op), c.site(n)
	update := func(f *frame, old Value) (_ Value, err error) {
		operand := y.peek(f)
		if operand == nil {
			if operand, err = y.evaluate(f); err != nil {
				return nil, err
			}
		}
		if v := f.th.quickArithmetic(op, old, operand); v != nil {
			return v, nil
		}
		f.at = at
		return f.th.update(op, old, operand)
	}
	if name, ok := n.Target.(*syntax.Name); ok {
		x, store := c.operand(name), c.store(name)
		return func(f *frame) (_ flow, err error) {
			v := x.peek(f)
			if v == nil {
				v, err = x.evaluate(f)
			}
			if err == nil {
				v, err = update(f, v)
			}
			if err == nil {
				err = store(f, v)
				release(v)
			}
			return onward, err
		}
	}
	p := c.part(n.Target)
	return func(f *frame) (flow, error) {
		container, key, base, err := p.find(f)
		if err != nil {
			return onward, err
		}
		v, err := p.get(f, container, key, base)
		if err == nil {
			v, err = update(f, v)
		}
		if err != nil {
			f.pop(base)
			return onward, err
		}
		return onward, p.set(f, container, key, base, v)
	}
}

func (c *compiler) deletion(n syntax.Expr) statement {
	switch n := n.(type) {
	case *syntax.Name:
		store := c.store(n)
		return effect(c.apply(n, n, func(f *frame, _ Value) (Value, error) { return nil, store(f, nil) }))
	case *syntax.Display:
		steps := make([]statement, len(n.Items))
		for i, item := range n.Items {
			steps[i] = c.deletion(item)
		}
		return sequence(steps)
	case *syntax.Subscript:
		p := c.part(n)
		return func(f *frame) (flow, error) {
			container, key, base, err := p.find(f)
			if err != nil {
				return onward, err
			}
			f.pop(base)
			f.at = p.at
			return onward, f.th.deleteItem(container, key)
		}
	}
	c.fail(n, syntaxError, "troupe can delete only variables and items")
	return nil
}
