// Package filter slides windows over blocks of float64 arrays, as SciPy's ndimage does.
//
// Weighted sums are formed in SciPy's order, since its results are often truncated
// to integers. An element's bits do not depend on the block that it is computed in.
package filter

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/order"
)

// Kind is what a filter makes of a window.
type Kind int

const (
	// Weighted sums the elements times their weights, but for those whose weight is negligible.
	Weighted Kind = iota
	// WeightedLine is Weighted along one axis, where symmetry saves half the products.
	WeightedLine
	// Mean averages along one axis.
	Mean
	// Ranked picks by rank among the elements whose weight is not zero. Without weights it takes all.
	Ranked
)

// Filter is a window and what to make of it.
type Filter struct {
	Kind Kind
	Axes []Axis
	// Fill is the value beyond the ends of an axis with the mode Constant.
	Fill float64
	// Weights has the window's shape.
	Weights []float64
	Rank    int
}

const (
	// stretch is the most elements that are finished at a time, in the first-level cache.
	stretch = 1024
	epsilon = 0x1p-52
)

func (f *Filter) windowSize() int {
	size := 1
	for _, a := range f.Axes {
		size *= a.Size
	}
	return size
}

// line is the window's one axis, if a [fold] serves it, and else -1.
func (f *Filter) line() int {
	size := f.windowSize()
	if isExtreme := f.Kind == Ranked && f.Weights == nil && (f.Rank == 0 || f.Rank == size-1); f.Kind != Mean && !isExtreme {
		return -1
	}
	return slices.IndexFunc(f.Axes, func(a Axis) bool { return a.Size == size })
}

// Room is the number of float64s of scratch that a block of some shape needs.
func (f *Filter) Room(block []int) int {
	if line := f.line(); line >= 0 {
		return nd.Count(f.paddedShape(block)) + nd.Count(block[line+1:])
	}
	return nd.Count(f.paddedShape(block)) + max(min(stretch, nd.Count(block)), 2*f.windowSize())
}

// job is one block's work.
type job struct {
	*Filter
	padded
	out   []float64
	block []int
	spare []float64
}

// Run fills a packed block that begins at some index. The input is the part
// of the array that lies within the halo, and begins at inAt.
func (f *Filter) Run(out nd.View, at []int, in nd.View, inAt []int, room []float64) {
	j := job{Filter: f, padded: f.pad(room, out.Shape, at, in, inAt), out: nd.As[float64](out.Bytes()), block: out.Shape}
	j.spare = room[len(j.values):]
	size := f.windowSize()
	switch line := f.line(); {
	case f.Kind == Mean:
		j.foldLine(line, at[line], sum)
		for i := range j.out {
			j.out[i] /= float64(size)
		}
	case f.Kind != Ranked:
		j.weigh()
	case line >= 0 && f.Rank == 0:
		j.foldLine(line, at[line], least)
	case line >= 0:
		j.foldLine(line, at[line], greatest)
	default:
		j.rank()
	}
}

// eachStretch visits adjacent elements of the result, with where the first one's window begins.
func (j *job) eachStretch(visit func(out []float64, window int)) {
	last, first := 0, 0
	for axis, a := range j.Axes {
		if first += (a.reach() - a.Before) * j.strides[axis]; a.Size > 1 {
			last = axis
		}
	}
	length := nd.Count(j.block[last:])
	for row := range len(j.out) / length {
		window := first
		for axis, rest := last-1, row; axis >= 0; axis-- {
			window, rest = window+rest%j.block[axis]*j.strides[axis], rest/j.block[axis]
		}
		for done := 0; done < length; done += stretch {
			visit(j.out[row*length+done:][:min(stretch, length-done)], window+done)
		}
	}
}

// tap is an element of the window.
type tap struct {
	offset int
	weight float64
}

// taps lists, in row-major order, the elements whose weights exceed a threshold in magnitude.
func (j *job) taps(threshold float64) []tap {
	taps := make([]tap, 0, j.windowSize())
	for i := range cap(taps) {
		t := tap{weight: 1}
		if j.Weights != nil {
			t.weight = j.Weights[i]
		}
		for axis := len(j.Axes) - 1; axis >= 0; axis-- {
			t.offset, i = t.offset+i%j.Axes[axis].Size*j.strides[axis], i/j.Axes[axis].Size
		}
		if math.Abs(t.weight) > threshold || math.IsNaN(t.weight) {
			taps = append(taps, t)
		}
	}
	return taps
}

func (j *job) weigh() {
	var taps []tap
	var pair func(to, a, b []float64) []float64
	if j.Kind == Weighted {
		taps = j.taps(epsilon)
	} else if taps, pair = j.taps(-1), pairing(j.Weights); pair == nil {
		taps = append(taps[len(taps)-1:], taps[:len(taps)-1]...)
	}
	j.eachStretch(func(out []float64, window int) {
		under := func(t tap) []float64 { return j.values[window+t.offset:][:len(out)] }
		if pair == nil {
			clear(out)
			for _, t := range taps {
				floats.AddScaled(out, t.weight, under(t))
			}
			return
		}
		middle := len(taps) / 2
		floats.ScaleTo(out, taps[middle].weight, under(taps[middle]))
		for i, t := range taps[:middle] {
			floats.AddScaled(out, t.weight, pair(j.spare[:len(out)], under(t), under(taps[2*middle-i])))
		}
	})
}

// pairing is what joins opposite elements under symmetric or antisymmetric weights. It is nil for others.
func pairing(weights []float64) func(to, a, b []float64) []float64 {
	even, odd := len(weights)%2 == 1, len(weights)%2 == 1
	for i, w := range weights[:len(weights)/2] {
		opposite := weights[len(weights)-1-i]
		even, odd = even && math.Abs(w-opposite) <= epsilon, odd && math.Abs(w+opposite) <= epsilon
	}
	switch {
	case even:
		return floats.AddTo
	case odd:
		return floats.SubTo
	}
	return nil
}

func (j *job) rank() {
	taps := j.taps(0)
	if j.Rank == 0 || j.Rank == len(taps)-1 {
		f := greatest
		if j.Rank == 0 {
			f = least
		}
		j.eachStretch(func(out []float64, window int) {
			copy(out, j.values[window+taps[0].offset:])
			for _, t := range taps[1:] {
				f.rows(out, j.values[window+t.offset:])
			}
		})
		return
	}
	keys, spare, ranks := asKeys(j.values), asKeys(j.spare), []int64{int64(j.Rank)}
	order.Lane{DType: nd.Float64, Data: nd.BytesOf(j.values), Stride: 1}.Keys(keys, order.Exact)
	under := spare[:len(taps)]
	j.eachStretch(func(out []float64, window int) {
		picked := asKeys(out)
		for i := range picked {
			for k, t := range taps {
				under[k] = keys[window+i+t.offset]
			}
			order.Select(under, spare[len(taps):], ranks)
			picked[i] = under[j.Rank]
		}
		order.Values(nd.BytesOf(out), nd.Float64, picked)
	})
}

func asKeys(values []float64) []int64 { return nd.As[int64](nd.BytesOf(values)) }
