package python

import (
	"math"
	"slices"
	"strings"
)

func (s Slice) parts() Tuple { return Tuple{s.Start, s.Stop, s.Step} }

// Repr implements [HasRepr].
func (s Slice) Repr(th *Thread) (string, error) { return th.reprItems("slice(", s.parts(), ")") }

// Indices returns what the slice selects from n items: count of them, from start by step.
func (s Slice) Indices(th *Thread, n int) (start, step, count int, err error) {
	r, err := s.within(th, n)
	return r.start, r.step, r.count(), err
}

func (s Slice) within(th *Thread, n int) (r Range, err error) {
	r.step = 1
	step, err := th.sliceBound(s.Step, 1)
	if err != nil {
		return r, err
	}
	if step == 0 {
		return r, Errorf(ValueError, "slice step cannot be zero")
	}
	first, last := -math.MaxInt, math.MaxInt
	if step < 0 {
		first, last = last, first
	}
	if first, err = th.sliceBound(s.Start, first); err != nil {
		return r, err
	}
	if last, err = th.sliceBound(s.Stop, last); err != nil {
		return r, err
	}
	return Range{clampBound(first, n, step), clampBound(last, n, step), step}, nil
}

// sliceBound returns a part of a slice, cut to the range of an int.
func (th *Thread) sliceBound(v Value, otherwise int) (int, error) {
	if !Given(v) {
		return otherwise, nil
	}
	n, err := th.asInteger(v)
	switch n := n.(type) {
	case Int:
		return max(int(n), -math.MaxInt), err
	case *BigInt:
		return n.Big().Sign() * math.MaxInt, err
	}
	if err == nil {
		err = Errorf(TypeError, "slice indices must be integers or None or have an __index__ method")
	}
	return 0, err
}

func clampBound(i, n, step int) int {
	if i < 0 {
		i += n
	}
	if step < 0 {
		return min(max(i, -1), n-1)
	}
	return min(max(i, 0), n)
}

// position resolves a subscript of a sequence of n items. What names it in errors.
func (th *Thread) position(what string, key Value, n int) (int, error) {
	if i, ok := key.(Int); ok && -n <= int(i) && int(i) < n {
		return clampBound(int(i), n, 1), nil
	}
	index, err := th.asInteger(key)
	if err != nil {
		return 0, err
	}
	kind, _, _ := strings.Cut(what, " ")
	switch i, small := index.(Int); {
	case index == nil && kind == "string":
		return 0, Errorf(TypeError, "string indices must be integers, not '%s'", key.Type().Name)
	case index == nil:
		return 0, Errorf(TypeError, "%s indices must be integers or slices, not %s", kind, key.Type().Name)
	case !small || int(i) >= n || int(i) < -n:
		return 0, Errorf(IndexError, "%s index out of range", what)
	case i < 0:
		return int(i) + n, nil
	default:
		return int(i), nil
	}
}

// sliceOf returns a copy of what s selects.
func sliceOf[T any](th *Thread, items []T, s Slice) ([]T, error) {
	start, step, count, err := s.Indices(th, len(items))
	if err != nil {
		return nil, err
	}
	if step == 1 {
		return slices.Clone(items[start : start+count]), nil
	}
	result := make([]T, count)
	for i := range result {
		result[i] = items[start+i*step]
	}
	return result, nil
}

func (th *Thread) itemOf(what string, items []Value, key Value) (Value, error) {
	i, err := th.position(what, key, len(items))
	if err != nil {
		return nil, err
	}
	return items[i], nil
}

func isSequence(v Value) bool {
	switch v.(type) {
	case Str, Tuple, *List:
		return true
	}
	return false
}

// concatenate returns x + y for two sequences of one type, and otherwise nil.
func (th *Thread) concatenate(x, y Value) (Value, error) {
	if x.Type() != y.Type() {
		return nil, nil
	}
	switch x := x.(type) {
	case Str:
		if err := checkText(len(x) + len(y.(Str))); err != nil {
			return nil, err
		}
		return th.texts.concatenate(x, y.(Str)).value(), nil
	case Tuple:
		items, err := concatItems(x, y.(Tuple))
		return orError(Tuple(items), err)
	case *List:
		items, err := concatItems(x.Items, y.(*List).Items)
		return orError(NewList(items), err)
	}
	return nil, nil
}

func concatItems(x, y []Value) ([]Value, error) {
	if err := CheckLength(len(x) + len(y)); err != nil {
		return nil, err
	}
	return slices.Concat(x, y), nil
}

// repeat returns sequence * times.
func (th *Thread) repeat(sequence, times Value) (Value, error) {
	if index, err := th.asInteger(times); index == nil && err == nil {
		return nil, Errorf(TypeError, "can't multiply sequence by non-int of type '%s'", times.Type().Name)
	}
	n, err := th.Index(times)
	if err != nil {
		return nil, err
	}
	n = max(n, 0)
	if s, ok := sequence.(Str); ok {
		if err := checkText(saturatingProduct(len(s), n)); err != nil {
			return nil, err
		}
		return Str(strings.Repeat(string(s), n)), nil
	}
	items, _ := th.borrowItems(sequence) // cannot fail for a list or tuple
	if err := CheckLength(saturatingProduct(len(items), n)); err != nil {
		return nil, err
	}
	if _, ok := sequence.(Tuple); ok {
		return Tuple(slices.Repeat(items, n)), nil
	}
	return NewList(slices.Repeat(items, n)), nil
}

func saturatingProduct(a, b int) int {
	if a > 0 && b > math.MaxInt/a {
		return math.MaxInt
	}
	return a * b
}

// A tupleLike is a Tuple or something that embeds one.
type tupleLike interface{ tuple() Tuple }

func (t Tuple) tuple() Tuple { return t }

// Contains implements [Container].
func (t Tuple) Contains(th *Thread, item Value) (bool, error) {
	for _, v := range t {
		if equal, err := th.Equal(v, item); equal || err != nil {
			return equal, err
		}
	}
	return false, nil
}

// Len implements [HasLen].
func (t Tuple) Len(*Thread) (int, error) { return len(t), nil }

// Iter implements [Iterable].
func (t Tuple) Iter(th *Thread) (Iterator, error) { return NewList(t).Iter(th) }

// GetItem implements [HasGetItem].
func (t Tuple) GetItem(th *Thread, key Value) (Value, error) {
	if item := itemAt(t, key); item != nil {
		return *item, nil
	}
	if s, ok := key.(Slice); ok {
		if !Given(s.Start) && !Given(s.Stop) && !Given(s.Step) {
			return t, nil
		}
		items, err := sliceOf(th, t, s)
		return orError(Tuple(items), err)
	}
	return th.itemOf("tuple", t, key)
}

// Repr implements [HasRepr].
func (t Tuple) Repr(th *Thread) (string, error) {
	if len(t) == 1 {
		return th.reprItems("(", t, ",)")
	}
	return th.reprItems("(", t, ")")
}

// indexOf returns the place of the first item in [start, stop) that equals item, or -1.
func (th *Thread) indexOf(sequence, item, start, stop Value) (int, error) {
	n, err := th.Len(sequence)
	if err != nil {
		return 0, err
	}
	r, err := Slice{start, stop, None}.within(th, n)
	if err != nil {
		return 0, err
	}
	switch s := sequence.(type) {
	case Range:
		if n, ok := item.(Int); ok {
			return s.place(n), nil
		}
		r.start = 0
	case *List:
		sequence = Tuple(s.Items[r.start:max(r.start, r.stop)])
	case tupleLike:
		sequence = s.tuple()[r.start:max(r.start, r.stop)]
	}
	i := r.start - 1
	found, err := th.find(sequence, func(v Value) (bool, error) {
		i++
		return th.Equal(v, item)
	})
	if !found {
		return -1, err
	}
	return i, err
}

func sequenceIndex(th *Thread, a []Value) (Value, error) {
	i, err := th.indexOf(a[0], a[1], a[2], a[3])
	if i >= 0 || err != nil {
		return intResult(i, err)
	}
	if a[0].Type() == TupleType {
		return nil, Errorf(ValueError, "tuple.index(x): x not in tuple")
	}
	item, err := th.Repr(a[1])
	if err != nil {
		return nil, err
	}
	return nil, Errorf(ValueError, "%s is not in %s", item, a[0].Type().Name)
}

func sequenceCount(th *Thread, a []Value) (Value, error) {
	if r, ok := a[0].(Range); ok {
		found, err := r.Contains(th, a[1])
		return orError(Bool(found).asInt(), err)
	}
	var count Int
	err := th.Each(a[0], func(v Value) error {
		equal, err := th.Equal(v, a[1])
		count += Bool(equal).asInt()
		return err
	})
	return orError(count, err)
}

// sequenceMethods returns index, count and more.
func sequenceMethods(more ...*Builtin) map[string]*Builtin {
	return Methods(append(more,
		QuickFunc("index(self, value, start?, stop?, /)", sequenceIndex), QuickFunc("count(self, value, /)", sequenceCount))...)
}

func init() {
	TupleType.Methods = sequenceMethods()
	TupleType.New = QuickFunc("tuple(iterable?, /)", func(th *Thread, a []Value) (Value, error) {
		if a[0] == nil {
			return Tuple{}, nil
		}
		if _, ok := a[0].(Tuple); ok {
			return a[0], nil
		}
		items, err := th.Items(a[0])
		return orError(Tuple(items), err)
	})
	sliceType.New = QuickFunc("slice(start, stop?, step?, /)", func(_ *Thread, a []Value) (Value, error) {
		if a[1] == nil {
			return Slice{None, a[0], None}, nil
		}
		return Slice{a[0], a[1], orNone(a[2])}, nil
	})
	sliceType.Methods = Methods(Method("indices(self, length, /)", func(th *Thread, s Slice, a []Value) (Value, error) {
		n, err := th.Index(a[0])
		if err != nil {
			return nil, err
		}
		r, err := s.within(th, n)
		return orError(r.parts(), err)
	}))
}
