package python

import "slices"

// Len implements [HasLen].
func (l *List) Len(*Thread) (int, error) { return len(l.Items), nil }

// Iter implements [Iterable]. The list may change meanwhile.
func (l *List) Iter(*Thread) (Iterator, error) {
	i := 0
	return func() (Value, error) {
		if i >= len(l.Items) {
			return nil, nil
		}
		i++
		return l.Items[i-1], nil
	}, nil
}

// Repr implements [HasRepr].
func (l *List) Repr(th *Thread) (string, error) {
	return th.reprOnce(l, "[...]", func() (string, error) { return th.reprItems("[", l.Items, "]") })
}

// GetItem implements [HasGetItem].
func (l *List) GetItem(th *Thread, key Value) (Value, error) {
	if s, ok := key.(Slice); ok {
		items, err := sliceOf(th, l.Items, s)
		return orError(NewList(items), err)
	}
	return th.itemOf("list", l.Items, key)
}

// SetItem implements [HasSetItem].
func (l *List) SetItem(th *Thread, key, v Value) error {
	if s, ok := key.(Slice); ok {
		return l.setSlice(th, s, v)
	}
	i, err := th.position("list assignment", key, len(l.Items))
	if err == nil {
		l.Items[i] = v
	}
	return err
}

func (l *List) setSlice(th *Thread, s Slice, v Value) error {
	if _, ok := v.(Iterable); !ok {
		return Errorf(TypeError, "can only assign an iterable")
	}
	items, err := th.Items(v)
	if err != nil {
		return err
	}
	start, step, count, err := s.Indices(th, len(l.Items))
	switch {
	case err != nil:
		return err
	case step == 1:
		l.Items = slices.Replace(l.Items, start, start+count, items...)
		return CheckLength(len(l.Items))
	case count != len(items):
		return Errorf(ValueError, "attempt to assign sequence of size %d to extended slice of size %d", len(items), count)
	}
	for i, item := range items {
		l.Items[start+i*step] = item
	}
	return nil
}

func (l *List) deleteItem(th *Thread, key Value) error {
	s, ok := key.(Slice)
	if !ok {
		i, err := th.position("list assignment", key, len(l.Items))
		if err == nil {
			l.remove(i)
		}
		return err
	}
	start, step, count, err := s.Indices(th, len(l.Items))
	if step == 1 {
		l.cut(start, start+count)
		return err
	}
	for i := range count {
		l.Items[start+i*step] = nil
	}
	l.Items = slices.DeleteFunc(l.Items, func(v Value) bool { return v == nil })
	return err
}

func (l *List) remove(i int) Value {
	v := l.Items[i]
	if last := len(l.Items) - 1; i == last {
		l.Items[last], l.Items = nil, l.Items[:last]
	} else {
		l.cut(i, i+1)
	}
	return v
}

func (l *List) cut(start, stop int) {
	if start == 0 && stop < len(l.Items) { // so that a list can serve as a queue
		clear(l.Items[:stop])
		l.Items = l.Items[stop:]
	} else {
		l.Items = slices.Delete(l.Items, start, stop)
	}
}

func (l *List) add(v Value) error {
	if n := len(l.Items); n == cap(l.Items) { // append alone would grow a long list by only a quarter
		l.Items = slices.Grow(l.Items, max(4, min(n, n/4+1<<16)))
	}
	l.Items = append(l.Items, v)
	return CheckLength(len(l.Items))
}

func (l *List) extend(th *Thread, source Value) (err error) {
	if _, lazy := source.(*iterator); lazy { // it may look at the list as that grows
		return th.Each(source, l.add)
	}
	l.Items, err = th.appendItems(l.Items, source)
	return err
}

// InPlace implements [HasInPlace].
func (l *List) InPlace(th *Thread, op Op, other Value) (Value, error) {
	if op != Add && op != Mul {
		return nil, nil
	}
	if op == Add {
		return orError(l, l.extend(th, other))
	}
	repeated, err := th.repeat(l, other)
	if err != nil {
		return nil, err
	}
	*l = *repeated.(*List)
	return l, nil
}

func listPop(th *Thread, l *List, a []Value) (Value, error) {
	i, err := th.IndexOr(a[0], -1)
	if err != nil {
		return nil, err
	}
	if len(l.Items) == 0 {
		return nil, Errorf(IndexError, "pop from empty list")
	}
	if i, err = th.position("pop", Int(i), len(l.Items)); err != nil {
		return nil, err
	}
	return l.remove(i), nil
}

func listInsert(th *Thread, l *List, a []Value) (Value, error) {
	i, err := th.Index(a[0])
	if err != nil {
		return nil, err
	}
	l.Items = slices.Insert(l.Items, clampBound(i, len(l.Items), 1), a[1])
	return nil, CheckLength(len(l.Items))
}

func listRemove(th *Thread, l *List, a []Value) (Value, error) {
	i, err := th.indexOf(l, a[0], nil, nil)
	if err != nil {
		return nil, err
	}
	if i < 0 {
		return nil, Errorf(ValueError, "list.remove(x): x not in list")
	}
	l.remove(i)
	return nil, nil
}

// listSort hides the items while it works, so that a key function cannot disturb them.
func listSort(th *Thread, l *List, a []Value) (Value, error) {
	items := l.Items
	l.Items = nil
	reverse, err := th.Flag(a[1])
	if err == nil {
		err = th.Sort(items, a[0], reverse)
	}
	if err == nil && l.Items != nil {
		err = Errorf(ValueError, "list modified during sort")
	}
	l.Items = items
	return nil, err
}

func init() {
	ListType.New = QuickFunc("list(iterable?, /)", func(th *Thread, a []Value) (Value, error) {
		l := NewList(nil)
		if a[0] == nil {
			return l, nil
		}
		return orError(l, l.extend(th, a[0]))
	})
	ListType.Methods = sequenceMethods(
		Method("append(self, item, /)", func(_ *Thread, l *List, a []Value) (Value, error) { return nil, l.add(a[0]) }),
		Method("extend(self, iterable, /)", func(th *Thread, l *List, a []Value) (Value, error) {
			return nil, l.extend(th, a[0])
		}),
		Method("insert(self, index, item, /)", listInsert),
		Method("pop(self, index?, /)", listPop),
		Method("remove(self, value, /)", listRemove),
		Method("sort(self, /, *, key?, reverse?)", listSort),
		Method("copy(self)", func(_ *Thread, l *List, _ []Value) (Value, error) { return NewList(slices.Clone(l.Items)), nil }),
		Method("reverse(self)", func(_ *Thread, l *List, _ []Value) (Value, error) {
			slices.Reverse(l.Items)
			return nil, nil
		}),
		Method("clear(self)", func(_ *Thread, l *List, _ []Value) (Value, error) {
			l.Items = nil
			return nil, nil
		}),
	)
}
