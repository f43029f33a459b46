package gemm

import (
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// The product of a matrix and its own transpose is symmetric to the bit, so the tile kernels
// skip what lies below the diagonal, and that is copied from above.

// SuitsTriangle reports whether a symmetric product is large enough to gain from leaving out a triangle.
func SuitsTriangle(order, depth int) bool { return order >= 96 && depth >= 64 }

// AreMirrored reports whether one matrix is the other's transpose, in the same memory. Neither is empty.
func AreMirrored(a, b *nd.View) bool {
	size := a.DType.Size()
	return a.Shape[0] == b.Shape[1] && a.Shape[1] == b.Shape[0] && a.Strides[0] == b.Strides[1] && a.Strides[1] == b.Strides[0] &&
		&a.Data[a.Offset*size] == &b.Data[b.Offset*size]
}

// isSymmetric reports whether the result will be, and that is worth using.
func (p *product) isSymmetric() bool {
	if p.a.rows != p.b.cols || !SuitsTriangle(p.a.rows, p.a.cols) || p.size < 4 {
		return false
	}
	for _, x := range p.a.pieces {
		mirrors := func(y Piece) bool { return x.Row == y.Col && x.Col == y.Row && AreMirrored(&x.View, &y.View) }
		if x.View.Len() > 0 && !slices.ContainsFunc(p.b.pieces, mirrors) {
			return false
		}
	}
	switch {
	case !p.accumulate:
		return true
	case p.size == 4:
		return equalsTranspose[uint32](p.c, p.a.rows)
	}
	return equalsTranspose[uint64](p.c, p.a.rows)
}

func equalsTranspose[T number](c block, order int) bool {
	for i := range order {
		row, column := c.at(i, 0), c.at(0, i)
		for j := range i {
			if load[T](row, j*c.col) != load[T](column, j*c.row) {
				return false
			}
		}
	}
	return true
}

// multiplyUpper is [sweep.multiply] without the panels that lie wholly below the diagonal.
// The first element of c is so many rows below that.
func (s *sweep) multiplyUpper(c, a block, rows, below int) {
	for top := 0; top < rows && below+top < s.cols; top += band {
		rest, skipped := *s, max(below+top, 0)&^(s.b.width-1)
		rest.b.block, rest.cols = s.b.from(0, skipped), s.cols-skipped
		rest.multiply(c.from(top, skipped), a.from(top, 0), min(band, rows-top))
	}
}

// reflect copies the upper triangle of a block to the lower.
func (k *kernels) reflect(c block, order int) {
	const smallest = 8
	if order <= smallest {
		for i := 1; i < order; i++ {
			k.copyBlock(c.from(i, 0), c.from(0, i).transposed(), 1, i)
		}
		return
	}
	half := roundUp(order/2, smallest)
	k.reflect(c, half)
	k.copyBlock(c.from(half, 0), c.from(0, half).transposed(), order-half, half)
	k.reflect(c.from(half, half), order-half)
}
