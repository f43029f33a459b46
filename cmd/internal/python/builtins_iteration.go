package python

import (
	"math"
)

func iterationBuiltins() Members {
	members := Funcs(
		QuickFunc("iter(iterable, /)", newIter),
		QuickFunc("next(iterator, default?, /)", nextItem),
		QuickFunc("sorted(iterable, /, *, key?, reverse?)", sorted),
		QuickFunc("sum(iterable, /, start?)", sum),
		extreme("min", Lt).Borrowing(), extreme("max", Gt).Borrowing(), quantifier("any", true), quantifier("all", false),
	)
	for _, t := range []*Type{
		IteratorType("enumerate(iterable, start?)", enumerate),
		IteratorType("zip(*iterables, strict?)", zip),
		IteratorType("map(function, iterable, /, *more)", mapItems),
		IteratorType("filter(function, iterable, /)", filter),
		IteratorType("reversed(sequence, /)", reversed),
	} {
		members[t.Name] = t
	}
	return members
}

// IteratorType returns a type, such as zip, whose values yield what start's result returns.
func IteratorType(signature string, start func(th *Thread, a []Value) (Iterator, error)) *Type {
	t := &Type{}
	t.New = Func(signature, func(th *Thread, a []Value) (Value, error) {
		next, err := start(th, a)
		return orError(&iterator{th: th, class: t, next: next, sources: a}, err)
	})
	t.Name = t.New.Name()
	return t
}

// Map returns an iterator over what change makes of each item. Where that is nil, it ends.
func (next Iterator) Map(change func(Value) (Value, error)) Iterator {
	return func() (Value, error) {
		item, err := next()
		if item == nil || err != nil {
			return nil, err
		}
		return change(item)
	}
}

var iteratorType = &Type{Name: "iterator"}

func newIter(th *Thread, a []Value) (Value, error) {
	switch a[0].(type) {
	case *iterator, *File:
		return a[0], nil
	}
	next, err := th.Iter(a[0])
	return orError(th.NewIterator(iteratorType, next), err)
}

func nextItem(th *Thread, a []Value) (Value, error) {
	switch a[0].(type) {
	case *iterator, *File:
	default:
		return nil, Errorf(TypeError, "'%s' object is not an iterator", a[0].Type().Name)
	}
	next, _ := th.Iter(a[0]) // cannot fail for these
	if item, err := next(); item != nil || err != nil {
		if it, ok := a[0].(*iterator); ok && err == nil {
			err = th.closeTemporary(it)
		}
		return item, err
	}
	if a[1] == nil {
		return nil, th.Raise(stopIteration)
	}
	return a[1], nil
}

func enumerate(th *Thread, a []Value) (Iterator, error) {
	i, err := th.IndexOr(a[1], 0)
	if err != nil {
		return nil, err
	}
	next, err := th.Iter(a[0])
	return next.Map(func(item Value) (Value, error) {
		i++
		return NewTuple(th.NewInt(Int(i-1)), item), nil
	}), err
}

// Iters starts to iterate over each of the values.
func (th *Thread) Iters(values []Value) (sources []Iterator, err error) {
	sources = make([]Iterator, len(values))
	for i, v := range values {
		if sources[i], err = th.Iter(v); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

func zip(th *Thread, a []Value) (Iterator, error) {
	strict, err := th.Flag(a[1])
	if err != nil {
		return nil, err
	}
	sources, err := th.Iters(a[0].(Tuple))
	return func() (_ Value, err error) {
		if len(sources) == 0 {
			return nil, nil
		}
		v, row := newTuple(len(sources))
		for i, next := range sources {
			if row[i], err = next(); row[i] == nil && err == nil && strict {
				return nil, checkEndTogether(sources, i)
			}
			if row[i] == nil || err != nil {
				return nil, err
			}
		}
		return v, nil
	}, err
}

func checkEndTogether(sources []Iterator, ended int) error {
	unequal := func(i int, how string) error {
		if i == 1 {
			return Errorf(ValueError, "zip() argument 2 is %s than argument 1", how)
		}
		return Errorf(ValueError, "zip() argument %d is %s than arguments 1-%d", i+1, how, i)
	}
	if ended > 0 {
		return unequal(ended, "shorter")
	}
	for i, next := range sources[1:] {
		switch item, err := next(); {
		case err != nil:
			return err
		case item != nil:
			return unequal(i+1, "longer")
		}
	}
	return nil
}

func mapItems(th *Thread, a []Value) (Iterator, error) {
	if len(a[2].(Tuple)) == 0 {
		next, err := th.Iter(a[1])
		return next.Map(func(item Value) (Value, error) { return th.Call(a[0], item) }), err
	}
	rows, err := zip(th, []Value{append(Tuple{a[1]}, a[2].(Tuple)...), nil})
	return rows.Map(func(row Value) (Value, error) { return th.Call(a[0], row.(Tuple)...) }), err
}

// Keyed returns key(item), or item if key is omitted or None.
func (th *Thread) Keyed(key, item Value) (Value, error) {
	if !Given(key) {
		return item, nil
	}
	return th.Call(key, item)
}

func filter(th *Thread, a []Value) (Iterator, error) {
	source, err := newIter(th, a[1:])
	return func() (item Value, _ error) {
		found, err := th.find(source, func(v Value) (bool, error) {
			item = v
			verdict, err := th.Keyed(a[0], v)
			if err != nil {
				return false, err
			}
			return th.Truth(verdict)
		})
		if !found {
			return nil, err
		}
		return item, err
	}, err
}

func reversed(th *Thread, a []Value) (Iterator, error) {
	sequence := a[0]
	switch v := sequence.(type) {
	case mapping:
		return (&dictView{v.dict(), keysType}).walk(-1), nil
	case *dictView:
		return v.walk(-1), nil
	case Range:
		return Range{v.at(v.count() - 1), v.start - v.step, -v.step}.Iter(th)
	case HasGetItem:
	default:
		return nil, Errorf(TypeError, "'%s' object is not reversible", sequence.Type().Name)
	}
	i, err := th.Len(sequence)
	return func() (Value, error) {
		if n, err := th.Len(sequence); i == 0 || i > n || err != nil {
			return nil, err
		}
		i--
		return th.GetItem(sequence, th.NewInt(Int(i)))
	}, err
}

func sorted(th *Thread, a []Value) (Value, error) {
	items, err := th.Items(a[0])
	if err != nil {
		return nil, err
	}
	l := NewList(items)
	_, err = listSort(th, l, a[1:])
	return orError(l, err)
}

// sum adds a run of floats with Neumaier's compensation, as CPython 3.12 does.
func sum(th *Thread, a []Value) (Value, error) {
	total, lost, plain := hold(a[1]), 0.0, true
	switch total.(type) {
	case nil:
		total = Int(0)
	case Str:
		return nil, Errorf(TypeError, "sum() can't sum strings [use ''.join(seq) instead]")
	}
	settle := func() {
		if lost != 0 && lost-lost == 0 {
			total = total.(Float) + Float(lost)
		}
		lost = 0
	}
	err := th.Each(a[0], func(item Value) (err error) {
		x, xFloat := total.(Float)
		if y, yFloat := item.(Float); xFloat && yFloat && plain {
			if math.Abs(float64(x)) < math.Abs(float64(y)) {
				x, y = y, x
			}
			total, lost = th.NewFloat(x+y), lost+float64(x-(x+y)+y)
			return nil
		}
		if next := th.quickArithmetic(Add, total, item); next != nil {
			total = next
			return nil
		}
		if !isNumber(item) {
			settle()
			plain = false
		}
		total, err = th.operate(Add, total, hold(item)) // which lets an array take the memory of the total before it
		return err
	})
	if err != nil {
		return nil, err
	}
	settle()
	return total, nil
}

func extreme(name string, beats Op) *Builtin {
	return QuickFunc(name+"(*values, key?, default?)", func(th *Thread, a []Value) (Value, error) {
		source := a[0]
		switch values := source.(Tuple); {
		case len(values) == 0:
			return nil, Errorf(TypeError, "%s expected at least 1 argument, got 0", name)
		case len(values) == 1:
			source = values[0]
		case a[1] == nil && a[2] == nil:
			best := values[0]
			for _, v := range values[1:] {
				if better, err := th.Compare(beats, v, best); err != nil {
					return nil, err
				} else if better {
					best = v
				}
			}
			return best, nil
		case a[2] != nil:
			return nil, Errorf(TypeError, "Cannot specify a default for %s() with multiple positional arguments", name)
		}
		best, bestKey := a[2], Value(nil)
		err := th.Each(source, func(item Value) error {
			key, err := th.Keyed(a[1], item)
			better := bestKey == nil
			if !better && err == nil {
				better, err = th.Compare(beats, key, bestKey)
			}
			if better {
				best, bestKey = item, key
			}
			return err
		})
		if best == nil && err == nil {
			err = Errorf(ValueError, "%s() iterable argument is empty", name)
		}
		return orError(best, err)
	})
}

// quantifier returns any or all, which stop at the first item whose truth is decisive.
func quantifier(name string, decisive bool) *Builtin {
	return QuickFunc(name+"(iterable, /)", func(th *Thread, a []Value) (Value, error) {
		found, err := th.find(a[0], func(item Value) (bool, error) {
			truth, err := th.Truth(item)
			return truth == decisive, err
		})
		return boolResult(found == decisive, err)
	})
}
