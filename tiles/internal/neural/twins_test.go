package neural

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/nd/ndtest"
)

func vectorOf(values []float32) nd.View {
	return nd.Packed(nd.Float32, nd.BytesOf(values), len(values))
}

func TestKernelsMatchTheirTwins(t *testing.T) {
	const columns, depth = 69, 71
	ndtest.Twins(t, func(tr ndtest.Trial) {
		if tr.DType != nd.Float32 {
			return
		}
		awkward := func(n int) []float32 { return nd.As[float32](tr.Awkward(n).Data) }
		plain := func(n int) []float32 { return nd.As[float32](tr.Plain(n).Data) }
		for _, dtype := range dtypes {
			w := packed(dtype, plain(columns*depth), columns, depth)
			for count := 1; count <= KernelRows; count++ {
				x := Rows{awkward(count * depth), count, depth}
				if dtype == nd.Int8 && !tr.Subnormal { // a block that is not finite may have any bytes
					x.Data = plain(count * depth)
				}
				tr.Match(fmt.Sprint(count, " rows by ", dtype), func() nd.View {
					given, out := x, Rows{make([]float32, count*columns), count, columns}
					if dtype == nd.Int8 {
						given = quantizedRows(x, depth)
					}
					Multiply(out, given, w, columns)
					return vectorOf(out.Data)
				})
			}
		}
		x, turn, scores := awkward(2*21), plain(2*21), awkward(3*PanelRows)
		tr.Match("rotation", func() nd.View {
			to := make([]float32, len(x))
			rotate(to, x, turn, 2)
			return vectorOf(to)
		})
		tr.Match("scaling", func() nd.View {
			to := make([]float32, len(x))
			scale(to, x, turn, 3)
			return vectorOf(to)
		})
		for i, score := range scores { // where a NaN is the greatest, every level gives NaNs, but not the same ones
			if score != score || math.IsInf(float64(score), 1) {
				scores[i] = float32(math.Inf(-1))
			}
		}
		tr.Near("weights", 1e-6, func() nd.View {
			weights := slices.Clone(scores)
			weigh(&weighRun{scores: unsafe.Pointer(&weights[0]), count: len(weights), greatest: -math.MaxFloat32, least: negligible})
			return vectorOf(weights)
		})
	})
}
