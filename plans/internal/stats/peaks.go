package stats

import (
	"cmp"
	"fmt"
	"math"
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
		peaks := maxima(values, height)
		if gap > 2 { // no two maxima are nearer
			peaks = spaced(peaks, values, gap)
		}
		return graph.FromDense(tiles.Wrap(peaks, len(peaks)))
	})
}

// maxima is the middle of each run of equal values that reaches a height, and has lower ones on both sides.
func maxima(x []float64, height float64) []int64 {
	// Only a plateau branches, since noise rises and falls at random.
	peaks, count := make([]int64, len(x)/2+1), 0
	for first := 1; first < len(x)-1; first++ {
		last, top := first, x[first]
		for x[last+1] == top && last < len(x)-2 {
			last++
		}
		peaks[count] = int64(first+last) >> 1
		count += asInt(x[first-1] < top) & asInt(x[last+1] < top) & asInt(top >= height)
		first = last
	}
	return peaks[:count]
}

func asInt(flag bool) int {
	if flag {
		return 1
	}
	return 0
}

// spaced drops each peak that is nearer than gap to a higher one that stays. Of equal ones the later stays.
func spaced(peaks []int64, x []float64, gap float64) (kept []int64) {
	near := func(i, j int) bool { return math.Abs(float64(peaks[j]-peaks[i])) < gap }
	dropped := make([]bool, len(peaks))
	var crowd []int // a run of near peaks, which no other affects
	for last := range peaks {
		if crowd = append(crowd, last); last+1 < len(peaks) && near(last, last+1) {
			continue
		}
		slices.SortFunc(crowd, func(i, j int) int { return cmp.Or(cmp.Compare(x[peaks[j]], x[peaks[i]]), j-i) })
		for _, i := range crowd {
			for _, step := range []int{-1, 1} {
				for j := i + step; !dropped[i] && 0 <= j && j < len(peaks) && near(i, j); j += step {
					dropped[j] = true
				}
			}
		}
		crowd = crowd[:0]
	}
	for i, peak := range peaks {
		if !dropped[i] {
			kept = append(kept, peak)
		}
	}
	return kept
}
