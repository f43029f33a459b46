package stats

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Peaks is the positions of a vector's local maxima that reach a height and lie a gap apart. It reads the vector whole.
func Peaks(x *node, height, gap float64) *node {
	if x.Rank() != 1 {
		graph.Fail(tiles.ErrValue, "`x` must be a 1-D array")
	}
	if gap < 1 {
		graph.Fail(tiles.ErrValue, "`distance` must be greater or equal to 1")
	}
	return graph.Unshaped("find_peaks", fmt.Sprint(height, gap), []*node{ops.Doubles("find_peaks()", x)}, func(e graph.Expander, args []*node) *node {
		values := tiles.Values[float64](e.Values(args[0])[0])
		peaks := slices.DeleteFunc(maxima(values), func(i int) bool { return values[i] < height })
		return ops.Ints(spaced(peaks, values, gap))
	})
}

// maxima is the middle of each run of equal values that has lower ones on both sides.
func maxima(x []float64) (peaks []int) {
	for first := 1; first < len(x)-1; {
		last := first
		for last < len(x)-2 && x[last+1] == x[first] {
			last++
		}
		if x[first-1] < x[first] && x[last+1] < x[first] {
			peaks = append(peaks, (first+last)/2)
		}
		first = last + 1
	}
	return peaks
}

// spaced drops each peak that is nearer than gap to a higher one that stays.
func spaced(peaks []int, x []float64, gap float64) (kept []int) {
	if gap <= 2 { // a lower value lies between any two
		return peaks
	}
	order, dropped := make([]int, len(peaks)), make([]bool, len(peaks))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(x[peaks[i]], x[peaks[j]]) })
	for _, i := range slices.Backward(order) {
		for _, step := range []int{-1, 1} {
			for j := i + step; !dropped[i] && 0 <= j && j < len(peaks) && float64((peaks[j]-peaks[i])*step) < gap; j += step {
				dropped[j] = true
			}
		}
	}
	for i, peak := range peaks {
		if !dropped[i] {
			kept = append(kept, peak)
		}
	}
	return kept
}
