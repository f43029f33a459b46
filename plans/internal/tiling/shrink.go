package tiling

import (
	"math"
	"math/bits"

	"github.com/troupe-array/troupe/plans/internal/calls"
)

// shrinker halves a box, one axis at a time, until it is small enough.
type shrinker struct {
	// excess is 0 for a box that is small enough, and else grows with its logarithm.
	excess, cost func(box []int) float64
	// halved is the next length to try along an axis, or the same if there is none.
	halved func(axis, length int) int
}

// leastGain keeps a box from being cut where that hardly makes it smaller.
const leastGain = 0.05

// cheapest cuts the axis that costs least for what it gains, each time. It changes box.
func (s shrinker) cheapest(box []int) []int {
	for excess := s.excess(box); excess > 0; {
		best, bestLength, bestPrice, bestExcess := -1, 0, math.Inf(1), 0.0
		cost := s.cost(box)
		for axis, length := range box {
			if box[axis] = s.halved(axis, length); box[axis] < length {
				if left := s.excess(box); left == 0 || left < excess-leastGain {
					// A later axis must be clearly cheaper, since cutting it shortens rows.
					price := (s.cost(box) - cost*0.999) / min(excess-left, math.Ln2)
					if best < 0 || price < bestPrice-0.002*cost {
						best, bestLength, bestPrice, bestExcess = axis, box[axis], price, left
					}
				}
			}
			box[axis] = length
		}
		if best < 0 {
			break
		}
		box[best], excess = bestLength, bestExcess
	}
	return box
}

// inOrder cuts each axis as far as it helps, before the next. It changes box.
func (s shrinker) inOrder(box, axes []int) []int {
	excess := s.excess(box)
	for _, axis := range axes {
		for excess > 0 {
			length := box[axis]
			box[axis] = s.halved(axis, length)
			left := s.excess(box)
			if left > 0 && left >= excess-leastGain {
				box[axis] = length
				break
			}
			excess = left
		}
	}
	return box
}

// halvedToPower is about half of length, and align times a power of two, so that the grids of different stages nest.
func halvedToPower(length, align int) int {
	units := calls.CeilDiv(length, align)
	if units <= 1 {
		return length
	}
	return align << (bits.Len(uint(units*3/4)) - 1)
}

// over is how far a size exceeds its limit, on a logarithmic scale.
func over(size, limit float64) float64 {
	if size <= limit {
		return 0
	}
	return math.Log(size / limit)
}
