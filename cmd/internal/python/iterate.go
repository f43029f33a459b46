package python

import "slices"

// Iter starts to iterate over v.
func (th *Thread) Iter(v Value) (Iterator, error) {
	if iterable, ok := v.(Iterable); ok {
		return iterable.Iter(th)
	}
	return nil, Errorf(TypeError, "'%s' object is not iterable", v.Type().Name)
}

// A cursor is an iteration in progress. It walks a list, a tuple or a range with no Iterator.
type cursor struct {
	next        Iterator
	iterator    *iterator
	list        *List
	items       Tuple // those that are left
	at, step, n int   // of a range, or the place in the list
	outermost   bool  // see Progress
}

// begin starts to iterate over v. The frame holds an iterator until the end.
func (c *cursor) begin(f *frame, v Value) (err error) {
	if x, ok := v.(*instance); ok && x.has("__iter__") {
		if v, err = x.iterator(f.th); err != nil {
			return err
		}
	}
	switch source := v.(type) {
	case *List:
		*c = cursor{list: source}
	case Tuple:
		*c = cursor{items: source}
	case Range:
		*c = cursor{at: source.start, step: source.step, n: source.count()}
	case *iterator:
		*c = cursor{iterator: source}
		f.iterating = append(f.iterating, v)
	default:
		*c = cursor{}
		c.next, err = f.th.Iter(v)
	}
	return err
}

// end undoes the last begin in f.
func (c *cursor) end(f *frame) {
	if c.outermost {
		f.th.outerLoop.end()
	}
	if c.iterator != nil {
		n := len(f.iterating) - 1
		f.iterating[n], f.iterating = nil, f.iterating[:n]
	}
	*c = cursor{}
}

// size is how many items are to come, or 0 if that is not known.
func (c *cursor) size() int {
	if c.list != nil {
		return len(c.list.Items)
	}
	return c.n + len(c.items)
}

// advance returns the next item, or nil.
func (c *cursor) advance(th *Thread) (Value, error) {
	switch {
	case c.n > 0:
		c.n, c.at = c.n-1, c.at+c.step
		return th.NewInt(Int(c.at - c.step)), nil
	case c.list != nil && c.at < len(c.list.Items):
		c.at++
		return c.list.Items[c.at-1], nil
	case c.iterator != nil:
		return c.iterator.advance()
	case c.next != nil:
		return c.next()
	case len(c.items) > 0:
		item := c.items[0]
		c.items = c.items[1:]
		return item, nil
	}
	return nil, nil
}

// find reports whether any item of v passes the test. It stops at the first.
func (th *Thread) find(v Value, test func(Value) (bool, error)) (found bool, err error) {
	var items cursor
	f := th.frame
	for err = items.begin(f, v); err == nil; err = th.Interrupted() {
		var item Value
		if item, err = items.advance(th); item == nil || err != nil {
			break
		}
		if found, err = test(item); found || err != nil {
			break
		}
	}
	items.end(f)
	return found, err
}

// Each calls visit with each item of v.
func (th *Thread) Each(v Value, visit func(Value) error) error {
	_, err := th.find(v, func(item Value) (bool, error) { return false, visit(item) })
	return err
}

// Items returns the items of v in a new slice.
func (th *Thread) Items(v Value) ([]Value, error) { return th.appendItems(nil, v) }

// borrowItems is Items for a caller that neither keeps nor changes the result.
func (th *Thread) borrowItems(v Value) ([]Value, error) {
	switch v := v.(type) {
	case Tuple:
		return v, nil
	case *List:
		return v.Items, nil
	}
	return th.Items(v)
}

func (th *Thread) appendItems(items []Value, v Value) ([]Value, error) {
	if sized, ok := v.(HasLen); ok {
		if n, err := sized.Len(th); err == nil { // if it has none after all, iterating will say so
			if err := CheckLength(max(n, len(items)+n)); err != nil {
				return items, err
			}
			items = slices.Grow(items, n)
		}
	}
	switch v := v.(type) {
	case Tuple:
		return append(items, v...), nil
	case *List:
		return append(items, v.Items...), nil
	}
	err := th.Each(v, func(item Value) error {
		items = append(items, item)
		return CheckLength(len(items))
	})
	return items, err
}

// An iterator is what iter, zip, a generator expression and the like return.
type iterator struct {
	th    *Thread
	class *Type
	next  Iterator // nil once it has ended

	sources   []Value    // what it reads, where that is known
	generator *generator // or nil
	seen      int        // the last search for generators that found it
}

// NewIterator returns a value of the given type that yields what next returns.
func (th *Thread) NewIterator(class *Type, next Iterator) Value {
	return &iterator{th: th, class: class, next: next}
}

func (it *iterator) Type() *Type { return it.class }

func (it *iterator) Iter(*Thread) (Iterator, error) { return it.advance, nil }

func (it *iterator) advance() (Value, error) {
	if it.next == nil {
		return nil, nil
	}
	// Iterators can be stacked without end, so each counts towards the Go stack.
	th := it.th
	if th.stack >= maxStack {
		return nil, Errorf(recursionError, "maximum recursion depth exceeded: too many nested iterators")
	}
	if err := th.Interrupted(); err != nil {
		return nil, err
	}
	th.stack++
	v, err := it.next()
	th.stack--
	if v == nil && err == nil {
		it.next, it.sources = nil, nil
	}
	return v, err
}

// close ends the iterator, if it is a generator.
func (it *iterator) close() error {
	if it.generator != nil {
		return it.generator.close()
	}
	return nil
}
