package factor

import "github.com/troupe-array/troupe/tiles/internal/gemm"

// hasShortLines reports whether [multiplyComplexRow] suits a right factor.
func hasShortLines[T Scalar](b *Matrix[T]) bool {
	const short = 256
	return b.Rows > 0 && max(b.Rows, b.Cols) <= short && (b.Down == 1 || b.Across == 1)
}

// multiplyComplexRow is one real product of two rows. Setting up the blocks of [gemm.Multiply] would take longer.
func multiplyComplexRow[T Scalar](c, a, b *Matrix[T], accumulate bool, room []float64) {
	type plain = gemm.Plain[float64]
	n, k, leftSign, rightSign := b.Cols, b.Rows, a.imaginarySign(), b.imaginarySign()
	to, left, right := flat(c.Data[c.Offset:]), flat(a.Data[a.Offset:]), flat(b.Data[b.Offset:])
	if b.Down == 1 {
		// A column's dot products with these are the two parts of its result.
		first, second := room[:2*k], room[2*k:4*k]
		for i := range k {
			x, y := parts(a.at(0, i))
			first[2*i], first[2*i+1], second[2*i], second[2*i+1] = x, -rightSign*y, y, rightSign*x
		}
		gemm.ByDots(plain{Data: to, Down: 1, Across: 2 * c.Across}, plain{Data: room, Down: 2 * k, Across: 1},
			plain{Data: right, Down: 1, Across: 2 * b.Across}, 2, n, 2*k, accumulate)
		return
	}
	// The real parts of a give the complex row p, and the imaginary ones q. The result is p + qi.
	gemm.ByTiles(plain{Data: room, Down: 2 * n, Across: 1}, plain{Data: left, Down: 1, Across: 2 * a.Across},
		plain{Data: right, Down: 2 * b.Down, Across: 1}, 2, 2*n, k, false)
	p, q := room[:2*n], room[2*n:4*n]
	for j := range n {
		re, im := p[2*j]-leftSign*rightSign*q[2*j+1], rightSign*p[2*j+1]+leftSign*q[2*j]
		z := to[2*j*c.Across:][:2]
		if accumulate {
			re, im = z[0]+re, z[1]+im
		}
		z[0], z[1] = re, im
	}
}

func (m *Matrix[T]) imaginarySign() float64 {
	if m.conjugate {
		return -1
	}
	return 1
}
