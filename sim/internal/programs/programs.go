// Package programs makes random programs over every primitive, each with the answer of a
// naive evaluator. They work on integers, so that the answer is exact under any tiling.
package programs

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// value is an array, and what it must evaluate to.
type value struct {
	expr.Array
	naive
}

// Program is some arrays to evaluate together.
type Program struct {
	Results []expr.Array
	// Operations names those that it was made with.
	Operations []string
	answers    []naive
}

type generator struct {
	*rand.Rand
	values []value
	// longest bounds the length of a new axis.
	longest int
}

// Random makes a program whose arrays have about as many elements as size, at most.
func Random(r *rand.Rand, size int) *Program {
	g, p := &generator{Rand: r}, &Program{}
	rank := 1 + r.IntN(3)
	for g.longest = 2; count(slices.Repeat([]int{g.longest + 1}, rank)) <= size; g.longest++ {
	}
	shape := make([]int, rank)
	for axis := range shape {
		shape[axis] = g.length()
	}
	g.values = append(g.values, g.source(shape))
	for range 2 + r.IntN(10) {
		op, x := operations[r.IntN(len(operations))], g.recent()
		if len(x.shape) == 0 {
			x = g.broadcastWith(x)
		}
		if y := op.apply(g, x, r.IntN(len(x.shape))); len(y.data) > 0 && len(y.data) <= 4*size {
			g.values, p.Operations = append(g.values, y), append(p.Operations, op.name)
		}
	}
	for _, v := range []value{g.values[len(g.values)-1], g.recent(), g.recent()}[:1+r.IntN(3)] {
		p.Results, p.answers = append(p.Results, v.Array), append(p.answers, v.naive)
	}
	return p
}

// Operations names all that a program may be made with.
func Operations() []string {
	var names []string
	for _, op := range operations {
		names = append(names, op.name)
	}
	return names
}

// RandomConfig chooses the size of tiles, the budget and the passes, for programs of a given size.
func RandomConfig(r *rand.Rand, size int) actors.Config {
	config := actors.Config{Tile: []int64{0, 1, 2, 7, 20}[r.IntN(5)] * 8 * int64(max(size/100, 1))}
	if size > 10_000 && r.IntN(2) == 0 {
		config.Memory = 1 << 20
	}
	if r.IntN(2) == 0 {
		config.Without = slices.DeleteFunc(plans.PassNames(), func(string) bool { return r.IntN(3) > 0 })
	}
	return config
}

// Check compares the results with the naive evaluator's.
func (p *Program) Check(results []*tiles.Dense) error {
	for i, want := range p.answers {
		if got := results[i]; got.DType() != tiles.Int64 || !slices.Equal(got.Shape(), want.shape) {
			return fmt.Errorf("result %d is %v %v, want int64 %v", i, got.DType(), got.Shape(), want.shape)
		}
		for at, got := range tiles.Values[int64](results[i]) {
			if got != want.data[at] {
				return fmt.Errorf("element %d of result %d is %d, want %d", at, i, got, want.data[at])
			}
		}
	}
	return nil
}

func (p *Program) String() string { return expr.Listing(p.Results...) }

func (g *generator) length() int { return 1 + max(g.IntN(g.longest), g.IntN(g.longest)) }

// recent is one of the values so far, most often a late one.
func (g *generator) recent() value {
	return g.values[max(g.IntN(len(g.values)), g.IntN(len(g.values)), g.IntN(len(g.values)))]
}

// source is a new array of constants, of a range, or from memory.
func (g *generator) source(shape []int) value {
	switch g.IntN(6) {
	case 0:
		return value{expr.Full(expr.Scalar[int64](3), shape...), tabulate(shape, func([]int) int64 { return 3 })}
	case 1:
		next := int64(-1)
		counted := tabulate(shape, func([]int) int64 { next++; return next })
		return value{expr.Arange(tiles.Int64, 0, count(shape), 1).Reshape(shape...), counted}
	}
	return g.data(shape, -9, 10)
}

func (g *generator) data(shape []int, lo, hi int) value {
	a := tabulate(shape, func([]int) int64 { return int64(lo + g.IntN(hi-lo)) })
	return value{expr.FromSlice(a.data, shape...), a}
}

// shaped is an earlier value with a shape if there is one, and else a new one.
func (g *generator) shaped(shape []int) value {
	for _, i := range g.Perm(len(g.values)) {
		if slices.Equal(g.values[i].shape, shape) {
			return g.values[i]
		}
	}
	return g.source(shape)
}

// broadcastWith adds a scalar to the first array.
func (g *generator) broadcastWith(scalar value) value {
	x := g.values[0]
	return value{x.Add(scalar.Array), tabulate(x.shape, func(i []int) int64 { return x.at(i) + scalar.data[0] })}
}
