package python

import "slices"

// Iter starts to iterate over v.
func (th *Thread) Iter(v Value) (Iterator, error) {
	if iterable, ok := v.(Iterable); ok {
		return iterable.Iter(th)
	}
	return nil, Errorf(TypeError, "'%s' object is not iterable", v.Type().Name)
}

// find reports whether any item of v passes the test. It stops at the first.
func (th *Thread) find(v Value, test func(Value) (bool, error)) (bool, error) {
	next, err := th.Iter(v)
	for err == nil {
		var item Value
		if item, err = next(); item == nil || err != nil {
			break
		}
		if found, err := test(item); found || err != nil {
			return found, err
		}
		err = th.Interrupted()
	}
	return false, err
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
}

// NewIterator returns a value of the given type that yields what next returns.
func (th *Thread) NewIterator(class *Type, next Iterator) Value { return &iterator{th, class, next} }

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
		it.next = nil
	}
	return v, err
}
