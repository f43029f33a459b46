package fourier

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/nd/ndtest"
)

// spoil makes a line all NaN if any of it is not finite, since which parts are depends on the radices.
func spoil(line nd.View) {
	if slices.ContainsFunc(ndtest.Values(line), func(x float64) bool { return x-x != 0 }) {
		for i := range line.Len() {
			ndtest.Set(line, i, math.NaN())
		}
	}
}

func TestKernelsMatchTheirTwins(t *testing.T) {
	const count = 5
	ndtest.Twins(t, func(tr ndtest.Trial) {
		tolerance := map[nd.DType]float64{nd.Float32: 1e-4, nd.Float64: 1e-12}[tr.DType]
		if tr.Subnormal { // a few roundings, and far less than the values, which flushing to zero would lose
			tolerance = map[nd.DType]float64{nd.Float32: 0x1p-144, nd.Float64: 0x1p-1069}[tr.DType]
		}
		for _, n := range []int{7, 24, 33, 40} {
			in := tr.Awkward(count, 2*n)
			tr.Near(fmt.Sprint("length ", n), tolerance, func() nd.View {
				transform, out := Transform{Forward, n, tr.DType, 1, count, false}, tr.Plain(count, 2*n)
				lines := func(v nd.View) Lines { return Lines{Data: v.Data, Step: 1, Next: n} }
				transform.Plan().Run(lines(out), lines(in), count, nd.Aligned(transform.ScratchBytes()), nil)
				for line := range slices.Chunk(out.Data, 2*n*tr.DType.Size()) {
					spoil(nd.Packed(tr.DType, line, 2*n))
				}
				return out
			})
		}
	})
}
