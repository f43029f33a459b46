package stdlib

import (
	"math"

	"github.com/troupe-array/troupe/cmd/internal/python"
)

func loadItertools(*thread) python.Members {
	chain := python.IteratorType("chain(*iterables)", flatten)
	chain.Statics = python.Funcs(python.Func("from_iterable(iterable, /)", func(th *thread, a []value) (value, error) {
		next, err := flatten(th, a)
		return th.NewIterator(chain, next), err
	}))
	return addTypes(python.Members{}, "itertools", chain,
		python.IteratorType("accumulate(iterable, func?, *, initial?)", accumulate),
		python.IteratorType("combinations(iterable, r)", selections(distinctRising)),
		python.IteratorType("combinations_with_replacement(iterable, r)", selections(rising)),
		python.IteratorType("count(start?, step?)", count),
		python.IteratorType("cycle(iterable, /)", cycle),
		python.IteratorType("groupby(iterable, key?)", groupBy),
		python.IteratorType("islice(iterable, start, stop?, step?, /)", islice),
		python.IteratorType("pairwise(iterable, /)", pairwise),
		python.IteratorType("permutations(iterable, r?)", selections(distinct)),
		python.IteratorType("product(*iterables, repeat?)", product),
		python.IteratorType("repeat(object, times?)", repeat),
		python.IteratorType("starmap(function, iterable, /)", starMap),
		python.IteratorType("takewhile(predicate, iterable, /)", takeWhile),
		python.IteratorType("zip_longest(*iterables, fillvalue?)", zipLongest),
	)
}

func flatten(th *thread, a []value) (python.Iterator, error) {
	outer, err := th.Iter(a[0])
	inner, _ := python.Tuple{}.Iter(th)
	return func() (value, error) {
		for th.Interrupted() == nil {
			if item, err := inner(); item != nil || err != nil {
				return item, err
			}
			source, err := outer()
			if source == nil || err != nil {
				return nil, err
			}
			next, err := th.Iter(source)
			if err != nil {
				return nil, err
			}
			inner = next
		}
		return nil, th.Interrupted()
	}, err
}

func accumulate(th *thread, a []value) (python.Iterator, error) {
	sources := python.Tuple{a[0]}
	if python.Given(a[2]) {
		sources = python.Tuple{python.Tuple{a[2]}, a[0]}
	}
	next, err := flatten(th, []value{sources})
	var total value
	return next.Map(func(item value) (_ value, err error) {
		switch {
		case total == nil:
			total = item
		case python.Given(a[1]):
			total, err = th.Call(a[1], total, item)
		default:
			total, err = th.Binary(python.Add, total, item)
		}
		return total, err
	}), err
}

func count(th *thread, a []value) (python.Iterator, error) {
	n, step := orDefault(a[0], python.Int(0)), orDefault(a[1], python.Int(1))
	return func() (value, error) {
		next, err := th.Binary(python.Add, n, step)
		if err != nil {
			return nil, err
		}
		n, next = next, n
		return next, nil
	}, nil
}

func cycle(th *thread, a []value) (python.Iterator, error) {
	next, err := th.Iter(a[0])
	var seen python.Tuple
	first := true
	return func() (value, error) {
		item, err := next()
		if item == nil && err == nil {
			first = false
			next, _ = seen.Iter(th)
			return next()
		}
		if first && err == nil {
			seen = append(seen, item)
		}
		return item, err
	}, err
}

func repeat(th *thread, a []value) (python.Iterator, error) {
	left, err := th.IndexOr(a[1], math.MaxInt)
	return func() (value, error) {
		if left <= 0 {
			return nil, nil
		}
		left--
		return a[0], nil
	}, err
}

func islice(th *thread, a []value) (python.Iterator, error) {
	bounds := [3]int{0, math.MaxInt, 1}
	args := a[1:]
	if a[2] == nil {
		args = []value{nil, a[1], nil}
	}
	for i, arg := range args {
		var err error
		if bounds[i], err = th.IndexOr(arg, bounds[i]); err != nil || bounds[i] < 0 || bounds[2] == 0 {
			return nil, python.Errorf(python.ValueError, "islice() takes None or integers from 0, and a step from 1")
		}
	}
	wanted, stop, step, taken := bounds[0], bounds[1], bounds[2], 0
	next, err := th.Iter(a[0])
	return func() (value, error) {
		for taken < stop && th.Interrupted() == nil {
			item, err := next()
			if taken++; item == nil || err != nil || taken > wanted {
				wanted += min(step, stop-wanted)
				return item, err
			}
		}
		return nil, th.Interrupted()
	}, err
}

func pairwise(th *thread, a []value) (python.Iterator, error) {
	next, err := th.Iter(a[0])
	var last value
	return next.Map(func(item value) (_ value, err error) {
		if last == nil {
			last = item
			if item, err = next(); item == nil || err != nil {
				return nil, err
			}
		}
		pair := python.NewTuple(last, item)
		last = item
		return pair, nil
	}), err
}

func starMap(th *thread, a []value) (python.Iterator, error) {
	next, err := th.Iter(a[1])
	return next.Map(func(item value) (value, error) {
		args, err := th.Items(item)
		if err != nil {
			return nil, err
		}
		return th.Call(a[0], args...)
	}), err
}

func takeWhile(th *thread, a []value) (python.Iterator, error) {
	next, err := th.Iter(a[1])
	return next.Map(func(item value) (value, error) {
		verdict, err := th.Call(a[0], item)
		if err != nil {
			return nil, err
		}
		if holds, err := th.Truth(verdict); !holds || err != nil {
			return nil, err
		}
		return item, nil
	}), err
}

func zipLongest(th *thread, a []value) (python.Iterator, error) {
	sources, err := th.Iters(a[0].(python.Tuple))
	return func() (value, error) {
		row, left := make(python.Tuple, len(sources)), false
		for i, next := range sources {
			item, err := next()
			if err != nil {
				return nil, err
			}
			row[i], left = orDefault(item, orDefault(a[1], python.None)), left || item != nil
		}
		if !left {
			return nil, nil
		}
		return row, nil
	}, err
}

// A grouper is the state of groupby.
type grouper struct {
	th         *thread
	source     python.Iterator
	keyOf      value
	item, key  value // read ahead; item is nil once it is taken
	current    value // the key of the latest group
	generation int
}

var groupType = &python.Type{Name: "itertools._grouper"}

func groupBy(th *thread, a []value) (python.Iterator, error) {
	source, err := th.Iter(a[0])
	return (&grouper{th: th, source: source, keyOf: a[1]}).nextGroup, err
}

// take returns the next item if it belongs to the current group.
func (g *grouper) take() (item value, err error) {
	if g.item == nil {
		if g.item, err = g.source(); g.item == nil || err != nil {
			return nil, err
		}
		if g.key, err = g.th.Keyed(g.keyOf, g.item); err != nil {
			g.item = nil
		}
	}
	if g.current == nil || err != nil {
		return nil, err
	}
	if same, err := g.th.Equal(g.current, g.key); !same || err != nil {
		return nil, err
	}
	item, g.item = g.item, nil
	return item, g.th.Interrupted()
}

func (g *grouper) nextGroup() (value, error) {
	item, err := g.take()
	for item != nil && err == nil {
		item, err = g.take()
	}
	if g.generation++; g.item == nil || err != nil {
		return nil, err
	}
	g.current = g.key
	generation := g.generation
	return python.Tuple{g.key, g.th.NewIterator(groupType, func() (value, error) {
		if g.generation != generation {
			return nil, nil
		}
		return g.take()
	})}, nil
}
