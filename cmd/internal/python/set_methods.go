package python

import "maps"

var (
	setOperations = map[Op]func(*Set, *Thread, Value) (*Set, error){
		Or: (*Set).union, And: (*Set).intersection, Sub: (*Set).difference, Xor: (*Set).symmetricDifference,
	}
	setUpdates = map[Op]func(*Set, *Thread, Value) error{
		Or: (*Set).update, And: (*Set).keepAll, Sub: (*Set).removeAll, Xor: (*Set).toggleAll,
	}
)

func init() {
	for _, class := range []*Type{setType, frozensetType} {
		class.New = QuickFunc(class.Name+"(iterable?, /)", func(th *Thread, a []Value) (Value, error) {
			if s, ok := a[0].(*Set); ok && s.frozen && class == frozensetType {
				return s, nil
			}
			return orError(th.newSet(a[0], class == frozensetType))
		})
	}
	frozensetType.Methods = Methods(
		setOperation("union", Or), setOperation("intersection", And),
		setOperation("difference", Sub), setOperation("symmetric_difference", Xor),
		setComparison("issubset", Le), setComparison("issuperset", Ge),
		Method("isdisjoint(self, other, /)", func(th *Thread, s *Set, a []Value) (Value, error) {
			other := a[0]
			if larger, ok := other.(*Set); ok && larger.size > s.size {
				s, other = larger, s
			}
			found, err := th.find(other, func(key Value) (bool, error) { return s.Contains(th, key) })
			return boolResult(!found, err)
		}),
		Method("copy(self)", func(th *Thread, s *Set, _ []Value) (Value, error) {
			return orError(th.newSet(s, s.frozen))
		}),
	)
	setType.Methods = mutableSetMethods()
	maps.Copy(setType.Methods, frozensetType.Methods)
}

func mutableSetMethods() map[string]*Builtin {
	return Methods(
		setUpdate("update", Or), setUpdate("intersection_update", And),
		setUpdate("difference_update", Sub), setUpdate("symmetric_difference_update", Xor),
		Method("add(self, item, /)", func(th *Thread, s *Set, a []Value) (Value, error) { return nil, s.add(th, a[0]) }),
		Method("pop(self)", func(th *Thread, s *Set, _ []Value) (Value, error) { return s.pop(th) }),
		Method("discard(self, item, /)", func(th *Thread, s *Set, a []Value) (Value, error) {
			_, err := s.discard(th, a[0])
			return nil, err
		}),
		Method("remove(self, item, /)", func(th *Thread, s *Set, a []Value) (Value, error) {
			if found, err := s.discard(th, a[0]); found || err != nil {
				return nil, err
			}
			return nil, th.Raise(KeyError, a[0])
		}),
		Method("clear(self)", func(_ *Thread, s *Set, _ []Value) (Value, error) {
			*s = *emptySet(false)
			return nil, nil
		}),
	)
}

func setOperation(name string, op Op) *Builtin {
	return Method(name+"(self, /, *others)", func(th *Thread, s *Set, a []Value) (_ Value, err error) {
		others := a[0].(Tuple)
		if len(others) == 0 {
			return orError(th.newSet(s, s.frozen))
		}
		for i := 0; i < len(others) && err == nil; i++ {
			s, err = setOperations[op](s, th, others[i])
		}
		return orError(s, err)
	})
}

func setUpdate(name string, op Op) *Builtin {
	return Method(name+"(self, /, *others)", func(th *Thread, s *Set, a []Value) (Value, error) {
		return nil, th.Each(a[0], func(other Value) error { return setUpdates[op](s, th, other) })
	})
}

func setComparison(name string, op Op) *Builtin {
	return Method(name+"(self, other, /)", func(th *Thread, s *Set, a []Value) (Value, error) {
		other, err := th.asSet(a[0])
		if err != nil {
			return nil, err
		}
		return boolResult(th.compareSets(op, s, other))
	})
}
