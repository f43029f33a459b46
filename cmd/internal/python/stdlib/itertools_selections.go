package stdlib

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
)

// A rule returns the least index, no less than from, that may follow those
// chosen, when r are to be chosen from n. With none, it returns n or more.
type rule func(chosen []int, from, r, n int) int

func anyIndex(_ []int, from, _, _ int) int { return from }

func rising(chosen []int, from, _, _ int) int {
	if len(chosen) == 0 {
		return from
	}
	return max(from, chosen[len(chosen)-1])
}

func distinctRising(chosen []int, from, r, n int) int {
	if len(chosen) > 0 {
		from = max(from, chosen[len(chosen)-1]+1)
	}
	if from+r-len(chosen) > n {
		return n
	}
	return from
}

func distinct(chosen []int, from, r, n int) int {
	if r > n {
		return n
	}
	for slices.Contains(chosen, from) {
		from++
	}
	return from
}

// odometer yields one item of each pool in every way that the rule allows, in order.
func odometer(pools [][]value, allowed rule) python.Iterator {
	var chosen []int
	started, row := false, make([]value, len(pools))
	return func() (value, error) {
		from, back := 0, started
		for started = true; back || len(chosen) < len(pools); {
			if back {
				if len(chosen) == 0 {
					return nil, nil
				}
				from, chosen = chosen[len(chosen)-1]+1, chosen[:len(chosen)-1]
			}
			n := len(pools[len(chosen)])
			i := allowed(chosen, from, len(pools), n)
			if back = i >= n; !back {
				from, chosen = 0, append(chosen, i)
			}
		}
		for i, j := range chosen {
			row[i] = pools[i][j]
		}
		return python.NewTuple(row...), nil
	}
}

// repeated returns the pools, times over.
func repeated(th *thread, pools [][]value, timesArg value, otherwise int) ([][]value, error) {
	times, err := th.IndexOr(timesArg, otherwise)
	if err == nil && times < 0 {
		err = python.Errorf(python.ValueError, "r must be non-negative")
	}
	if err == nil {
		err = python.CheckLength(max(times, times*len(pools)))
	}
	if err != nil {
		return nil, err
	}
	return slices.Repeat(pools, times), nil
}

func selections(allowed rule) func(*thread, []value) (python.Iterator, error) {
	return func(th *thread, a []value) (python.Iterator, error) {
		pool, err := th.Items(a[0])
		if err != nil {
			return nil, err
		}
		pools, err := repeated(th, [][]value{pool}, a[1], len(pool))
		return odometer(pools, allowed), err
	}
}

func product(th *thread, a []value) (python.Iterator, error) {
	var pools [][]value
	for _, source := range a[0].(python.Tuple) {
		pool, err := th.Items(source)
		if err != nil {
			return nil, err
		}
		pools = append(pools, pool)
	}
	pools, err := repeated(th, pools, a[1], 1)
	if slices.ContainsFunc(pools, func(pool []value) bool { return len(pool) == 0 }) {
		return python.Tuple{}.Iter(th)
	}
	return odometer(pools, anyIndex), err
}
