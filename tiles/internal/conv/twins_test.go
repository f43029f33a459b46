package conv

import (
	"fmt"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/nd/ndtest"
)

func TestKernelsMatchTheirTwins(t *testing.T) {
	ndtest.Twins(t, func(tr ndtest.Trial) {
		for _, width := range []int{3, 9, 39} {
			images, filters := tr.Awkward(1, 8, 5, width), tr.Plain(7, 8, 3, 3)
			for stride := 1; stride <= 2; stride++ {
				height, across := ceilDiv(5, stride), ceilDiv(width, stride)
				tr.Match(fmt.Sprint("correlation of ", width, " by ", stride), func() nd.View {
					return correlate(t, []int{1, 7, height, across}, images, filters, Spec{Stride: stride, PadTop: 1, PadLeft: 1})
				})
				tr.Match(fmt.Sprint("pooling of ", width, " by ", stride), func() nd.View {
					out := ndtest.New(tr.DType, 1, 8, height, across)
					MaxPool(out, images, 2, stride)
					return out
				})
			}
		}
	})
}
