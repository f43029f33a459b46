package ndimage

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Rank picks among the elements under a footprint, in ascending order. A negative rank counts from the largest.
func Rank(x, footprint *node, rank int, opts Options) *node {
	return opts.window(x, footprint.Shape).pick(x, footprint, fmt.Sprint(rank), func(count int) int {
		if rank < -count || rank >= count {
			graph.Fail(tiles.ErrValue, "rank %d is not within the filter footprint's size, %d", rank, count)
		}
		return (rank + count) % count
	})
}

// Percentile is Rank for a percentage of the footprint. A negative one counts from 100.
func Percentile(x, footprint *node, percent float64, opts Options) *node {
	if !(percent >= -100 && percent <= 100) {
		graph.Fail(tiles.ErrValue, "invalid percentile %v", percent)
	}
	if percent < 0 {
		percent += 100
	}
	return opts.window(x, footprint.Shape).pick(x, footprint, fmt.Sprint(percent, "%"), func(count int) int {
		return min(int(float64(count)*percent/100), count-1)
	})
}

// pick takes the rank that a function, which the name identifies, gives for the footprint's size.
func (w window) pick(x, footprint *node, name string, rankAmong func(count int) int) *node {
	footprint = ops.Cast(footprint, tiles.Bool)
	if bits, ok := footprint.ConstBits(); ok && bits != 0 {
		return w.pickInBox(x, footprint.Size(), rankAmong(footprint.Size()))
	}
	return w.withWeights("rank_filter", name, x, footprint, func(x *node, weights []float64) *node {
		count := len(slices.DeleteFunc(slices.Clone(weights), func(v float64) bool { return v == 0 }))
		switch count {
		case 0:
			graph.Fail(tiles.ErrValue, "All-zero footprint is not supported.")
		case len(weights):
			return w.pickInBox(x, count, rankAmong(count))
		}
		return w.apply(x, ranked, rankAmong(count), weights)
	})
}

// pickInBox finds an extreme along one axis at a time.
func (w window) pickInBox(x *node, count, rank int) *node {
	if rank != 0 && rank != count-1 {
		return w.apply(x, ranked, rank, nil)
	}
	return w.separately(x, func(x *node, line window, _ int) *node {
		if size := line.extents[0].size; size > 1 {
			return line.apply(x, ranked, min(rank, size-1), nil)
		}
		return x
	})
}

// GreyDilate is the maximum under a footprint that is mirrored, so that it undoes an erosion's shift.
func GreyDilate(x, footprint *node, o Options) *node {
	o.Origins = make([]int, footprint.Rank())
	for axis, length := range footprint.Shape {
		o.Origins[axis] = length%2 - 1
	}
	return Rank(x, ops.Flip(footprint, nil), -1, o)
}
