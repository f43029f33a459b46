package numpy

import (
	"math"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/tiles"
)

func init() {
	signal.add(fn("find_peaks(x, height?, *, distance?)", findPeaks).differs("`height` is one number. The signal must fit in memory."))
}

func findPeaks(c *call) python.Value {
	if isSequence(c.arg("height")) {
		refuse("find_peaks() takes one number as 'height'; filter the peaks afterwards")
	}
	x, properties := c.array("x"), python.NewDict()
	peaks := c.result(x.FindPeaks(c.floatOr("height", math.Inf(-1)), c.floatOr("distance", 1)))
	if c.has("height") {
		properties = c.dict([]string{"peak_heights"}, c.result(x.Take(peaks.expression(), 0).AsType(tiles.Float64)))
	}
	return python.Tuple{peaks, properties}
}
