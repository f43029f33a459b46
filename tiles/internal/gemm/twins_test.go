package gemm

import (
	"fmt"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/nd/ndtest"
)

func TestProductsMatchTheirTwins(t *testing.T) {
	// These reach tiles of every height and width, the runs that prefetch in turn, lone rows and the dot kernels.
	shapes := [][3]int{{6, 401, 5}, {1, 277, 7}, {31, 1, 67}, {7, 2, 67}, {5, 3, 67}, {5, 4, 67}, {3, 9, 67}, {1, 1, 69}}
	for n := 1; n < 70; n += 1 + n/8*2 {
		shapes = append(shapes, [3]int{12 + 8 + 3, n, 5}, [3]int{6 + 1, n, 3}, [3]int{4 + 1, n, 2}, [3]int{2, n, 2})
	}
	ndtest.Twins(t, func(tr ndtest.Trial) {
		for i, shape := range shapes {
			m, n, k := shape[0], shape[1], shape[2]
			a, c := tr.Awkward(m, k), tr.Awkward(m, n)
			for _, b := range []nd.View{tr.Plain(k, n), transposed(tr.Plain(n, k))} {
				tr.Match(fmt.Sprint(shape, b.Strides), func() nd.View { return run(t, Multiply, c, whole(a), whole(b), i%3 == 0, 1) })
			}
		}
	})
}

func TestCopiesAndSelectionsMatchTheirTwins(t *testing.T) {
	ndtest.Twins(t, func(tr ndtest.Trial) {
		for _, cols := range []int{2, 3, 5, 8, 19, 37} {
			for _, from := range []nd.View{tr.Awkward(7, cols), transposed(tr.Awkward(cols, 7))} {
				tr.Match(fmt.Sprint("copy of ", from.Shape, from.Strides), func() nd.View {
					to := ndtest.New(tr.DType, 7, cols+1)
					Copy(part(to, span{0, 7}, span{0, cols}), from)
					return to
				})
			}
			b := tr.Awkward(7, cols)
			tr.Match(fmt.Sprint("selection of ", cols), func() nd.View {
				c := ndtest.New(tr.DType, 3, cols+1)
				scratch := nd.Aligned(SelectScratch(tr.DType, cols))
				MultiplySelection(part(c, span{0, 3}, span{0, cols}), []int64{2, 1, 0, 9, 3, 2, -1}, 1, b, false, scratch)
				return c
			})
		}
	})
}
