package reduce

import (
	"fmt"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/nd/ndtest"
)

func TestKernelsMatchTheirTwins(t *testing.T) {
	ndtest.Twins(t, func(tr ndtest.Trial) {
		for _, shape := range [][]int{{3, 3}, {19, 5}, {9, 37}, {5, 70}, {2, 299}} {
			block := tr.Awkward(shape...)
			for _, op := range []string{"sum", "prod", "min", "max", "fmin", "fmax", "argmin", "argmax", "m2"} {
				tolerance := 0.0
				if op == "m2" && !tr.Subnormal { // a mean is not whole
					tolerance = map[nd.DType]float64{nd.Float32: 1e-3, nd.Float64: 1e-10}[tr.DType]
				}
				for axis := range 2 {
					tr.Near(fmt.Sprint(op, " of ", shape, " over ", axis), tolerance, func() nd.View {
						return atOnce(t, mustNew(t, op, tr.DType), block, []int{axis})
					})
				}
			}
		}
	})
}
