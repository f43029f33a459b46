package numpy

import (
	"cmp"
	"math"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

func init() {
	signal.add(fn("find_peaks(x, height?, *, distance?)", findPeaks).differs("`height` is one number. The signal must fit in memory."))
}

func findPeaks(c *call) python.Value {
	if c.rankOf(c.array("x")) != 1 {
		fail(python.ValueError, "`x` must be a 1-D array")
	}
	if isSequence(c.arg("height")) {
		refuse("find_peaks() takes one number as 'height'; filter the peaks afterwards")
	}
	x := tiles.Values[float64](c.gather(c.doubles(c.array("x")))[0])
	height, gap := c.floatOr("height", math.Inf(-1)), c.floatOr("distance", 1)
	if gap < 1 {
		fail(python.ValueError, "`distance` must be greater or equal to 1")
	}
	peaks := spaced(slices.DeleteFunc(maxima(x), func(i int64) bool { return x[i] < height }), x, gap)
	found, properties := expr.FromSlice(peaks, len(peaks)), python.NewDict()
	if c.has("height") {
		heights := mapped(peaks, func(i int64) float64 { return x[i] })
		properties = c.dict([]string{"peak_heights"}, c.result(expr.FromSlice(heights, len(heights))))
	}
	return python.Tuple{c.result(found), properties}
}

// maxima is the middle of each run of equal values that has lower ones on both sides.
func maxima(x []float64) (peaks []int64) {
	for first := 1; first < len(x)-1; {
		last := first
		for last < len(x)-2 && x[last+1] == x[first] {
			last++
		}
		if x[first-1] < x[first] && x[last+1] < x[first] {
			peaks = append(peaks, int64(first+last)/2)
		}
		first = last + 1
	}
	return peaks
}

// spaced drops each peak that is nearer than gap to a higher one that stays.
func spaced(peaks []int64, x []float64, gap float64) []int64 {
	order, dropped := allAxes(len(peaks)), map[int64]bool{}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(x[peaks[i]], x[peaks[j]]) })
	for _, i := range slices.Backward(order) {
		for _, step := range []int{-1, 1} {
			for j := i + step; !dropped[peaks[i]] && 0 <= j && j < len(peaks) && math.Abs(float64(peaks[j]-peaks[i])) < gap; j += step {
				dropped[peaks[j]] = true
			}
		}
	}
	return slices.DeleteFunc(peaks, func(peak int64) bool { return dropped[peak] })
}
