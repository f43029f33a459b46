package python

import "slices"

// Binary implements [HasBinary].
func (s *Set) Binary(th *Thread, op Op, other Value, reflected bool) (Value, error) {
	right, ok := other.(*Set)
	switch {
	case !ok:
		return nil, nil
	case reflected:
		return right.Binary(th, op, s, false)
	case op.IsComparison():
		return boolResult(th.compareSets(op, s, right))
	case setOperations[op] != nil:
		return orError(setOperations[op](s, th, right))
	}
	return nil, nil
}

// InPlace implements [HasInPlace].
func (s *Set) InPlace(th *Thread, op Op, other Value) (Value, error) {
	if _, ok := other.(*Set); !ok || s.frozen || setUpdates[op] == nil {
		return nil, nil
	}
	return orError(s, setUpdates[op](s, th, other))
}

// A setLike is a set, or a dict's keys or items.
type setLike interface {
	Value
	HasLen
	Container
}

func (th *Thread) compareSets(op Op, x, y setLike) (bool, error) {
	m, _ := x.Len(th) // cannot fail for these
	n, _ := y.Len(th)
	switch {
	case op == Ne:
		equal, err := th.compareSets(Eq, x, y)
		return !equal, err
	case !ordered(op, m, n):
		return false, nil
	case op == Gt || op == Ge:
		x, y = y, x
	}
	missing, err := th.find(x, func(key Value) (bool, error) {
		has, err := y.Contains(th, key)
		return !has, err
	})
	return !missing, err
}

// filter returns the items of s that are in other, or those that are not.
func (s *Set) filter(th *Thread, other Container, keep bool) (*Set, error) {
	result := emptySet(s.frozen)
	return result, result.addIf(th, s, other, keep)
}

func (s *Set) addIf(th *Thread, source Value, test Container, want bool) error {
	return th.Each(source, func(key Value) error {
		if has, err := test.Contains(th, key); has != want || err != nil {
			return err
		}
		return s.add(th, key)
	})
}

func (s *Set) intersection(th *Thread, other Value) (*Set, error) {
	result := emptySet(s.frozen)
	if right, ok := other.(*Set); ok && right.size > s.size {
		s, other = right, s
	}
	return result, result.addIf(th, other, s, true)
}

func (s *Set) difference(th *Thread, other Value) (*Set, error) {
	if right, ok := other.(*Set); ok && s.size/4 <= right.size {
		return s.filter(th, right, false)
	}
	if right, ok := other.(*Dict); ok && s.size/4 <= right.size {
		return s.filter(th, right, false)
	}
	return s.changed(th, other, (*Set).removeAll)
}

// changed returns a copy of s after change.
func (s *Set) changed(th *Thread, other Value, change func(*Set, *Thread, Value) error) (*Set, error) {
	result, err := th.newSet(s, s.frozen)
	if err != nil {
		return nil, err
	}
	return result, change(result, th, other)
}

func (s *Set) union(th *Thread, other Value) (*Set, error) {
	return s.changed(th, other, (*Set).update)
}

func (s *Set) symmetricDifference(th *Thread, other Value) (*Set, error) {
	result, err := th.newSet(other, s.frozen)
	if err != nil {
		return nil, err
	}
	return result, result.toggleAll(th, s)
}

func (s *Set) removeAll(th *Thread, other Value) error {
	keys, err := th.borrowItems(other)
	for i := 0; i < len(keys) && err == nil; i++ {
		_, err = s.discard(th, keys[i])
	}
	if s.filled-s.size > (len(s.table)-1)/4 {
		s.resize(s.roomToGrow())
	}
	return err
}

func (s *Set) keepAll(th *Thread, other Value) error {
	result, err := s.intersection(th, other)
	if err == nil {
		*s = *result
	}
	return err
}

func (s *Set) toggleAll(th *Thread, other Value) error {
	right, err := th.asSet(other)
	if err != nil {
		return err
	}
	for _, e := range slices.Clone(right.table) {
		if e.key == nil {
			continue
		}
		found, err := s.discard(th, e.key)
		if !found && err == nil {
			err = s.add(th, e.key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
