package python

import "math"

// A Range is a range. Its bounds and its length fit in an int.
type Range struct{ start, stop, step int }

var rangeType = &Type{Name: "range"}

func init() {
	rangeType.New = QuickFunc("range(start, stop?, step?, /)", NewRange).Borrowing()
	rangeType.Methods = sequenceMethods()
}

// NewRange is range(start, stop, step), with nil for an omitted argument.
func NewRange(th *Thread, a []Value) (Value, error) {
	parts := [3]int{0, 0, 1}
	for i, v := range a {
		if v == nil {
			continue
		}
		n, err := th.Integer(v)
		if err != nil {
			return nil, err
		}
		small, ok := n.(Int)
		if !ok || magnitude(small) > math.MaxInt/2 {
			return nil, Refusef("the arguments of range must be below 2**62")
		}
		parts[i] = int(small)
	}
	switch {
	case a[1] == nil:
		return Range{0, parts[0], 1}, nil
	case parts[2] == 0:
		return nil, Errorf(ValueError, "range() arg 3 must not be zero")
	}
	return Range{parts[0], parts[1], parts[2]}, nil
}

// Type returns range.
func (Range) Type() *Type { return rangeType }

func (r Range) count() int {
	switch {
	case r.step > 0 && r.start < r.stop:
		return (r.stop-r.start-1)/r.step + 1
	case r.step < 0 && r.start > r.stop:
		return (r.stop-r.start+1)/r.step + 1
	}
	return 0
}

func (r Range) at(i int) int { return r.start + i*r.step }

func (r Range) parts() Tuple { return Tuple{Int(r.start), Int(r.stop), Int(r.step)} }

// essence is the same for ranges with the same items.
func (r Range) essence() Tuple {
	n := r.count()
	return Tuple{Int(n), Int(r.start), Int(r.step)}[:min(n, 2)+1]
}

// Len implements [HasLen].
func (r Range) Len(*Thread) (int, error) { return r.count(), nil }

// Iter implements [Iterable].
func (r Range) Iter(th *Thread) (Iterator, error) {
	i, n := 0, r.count()
	return func() (Value, error) {
		if i == n {
			return nil, nil
		}
		i++
		return th.NewInt(Int(r.at(i - 1))), nil
	}, nil
}

// GetItem implements [HasGetItem].
func (r Range) GetItem(th *Thread, key Value) (Value, error) {
	if s, ok := key.(Slice); ok {
		part, err := s.within(th, r.count())
		if err == nil && magnitude(Int(part.step)) > math.MaxInt/magnitude(Int(r.step)) {
			err = Refusef("the step of a range must be below 2**63")
		}
		return orError(Range{r.at(part.start), r.at(part.stop), r.step * part.step}, err)
	}
	i, err := th.position("range object", key, r.count())
	return intResult(r.at(i), err)
}

// place returns the index of n, or -1.
func (r Range) place(n Int) int {
	if i := (int(n) - r.start) / r.step; 0 <= i && i < r.count() && r.at(i) == int(n) {
		return i
	}
	return -1
}

// Contains implements [Container].
func (r Range) Contains(th *Thread, item Value) (bool, error) {
	if n, ok := item.(Int); ok {
		return r.place(n) >= 0, nil
	}
	return th.find(r, func(v Value) (bool, error) { return th.Equal(v, item) })
}

// Repr implements [HasRepr].
func (r Range) Repr(th *Thread) (string, error) {
	if r.step == 1 {
		return th.reprItems("range(", r.parts()[:2], ")")
	}
	return th.reprItems("range(", r.parts(), ")")
}
