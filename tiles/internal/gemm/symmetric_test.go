package gemm

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

func TestOneTriangleGivesTheBitsOfBoth(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, level := range isa.Levels() {
		restore := isa.Use(level)
		for _, size := range [][4]int{{96, 64, 1, 96}, {131, 300, 1, 131}, {301, 70, 70, 1}} {
			n, k, down, across := size[0], size[1], size[2], size[3]
			x := make([]float64, n*k)
			for i := range x {
				x[i] = rng.NormFloat64()
			}
			matrix := func(data []float64, rows, cols, down, across int) Matrix {
				view := nd.View{DType: nd.Float64, Data: nd.BytesOf(data), Shape: []int{rows, cols}, Strides: []int{down, across}}
				return Matrix{Rows: rows, Cols: cols, Pieces: []Piece{{View: view}}}
			}
			// The second product adds to a symmetric matrix, and the third to one that is not.
			products := func(y []float64) []float64 {
				c := make([]float64, n*n)
				for i := range 3 {
					c[n] += float64(i / 2)
					Multiply(nd.Packed(nd.Float64, nd.BytesOf(c), n, n), matrix(x, n, k, down, across), matrix(y, k, n, across, down),
						i > 0, nd.Aligned(Scratch(nd.Float64, n, n, k)))
				}
				return c
			}
			if !slices.Equal(products(x), products(slices.Clone(x))) {
				t.Errorf("%v: the product of order %d and depth %d differs from that with a copy", level, n, k)
			}
		}
		restore()
	}
}
