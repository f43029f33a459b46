// Package gemm multiplies matrices without allocating, on one thread unless a [Team] helps.
//
// Operands are read where they lie, in pieces and with any strides. Integers
// wrap, a product of bools is an or of ands, and float16 is not supported. A product of
// complex numbers is made of real ones (complex.go).
//
// The bits of a result depend on the values, the three sizes, the instruction
// set, and whether each operand is stored by rows or by columns. They do not
// depend on pieces, strides or alignment, because the inner axis is cut into
// blocks of a fixed depth, and a block is summed in one of two fixed orders:
//
//   - The tile kernels (tile.go) sum from first to last, for a block of the
//     result that is held in registers. They serve most shapes.
//   - The dot kernels (dot.go) sum in vector lanes. They serve products with
//     very few rows or columns whose large operand runs along the inner axis.
//
// Both take strides, so packing changes their speed and nothing else.
package gemm

//go:generate go run -C ../asmgen ./gemm

import "github.com/troupe-array/troupe/tiles/internal/nd"

// Piece is a 2-D strided view placed at (Row, Col) of a [Matrix].
type Piece struct {
	Row, Col int
	View     nd.View
}

// Matrix is an operand. Its pieces form a grid that covers it, in any order.
type Matrix struct {
	Rows, Cols int
	Pieces     []Piece
	// Conjugate has a complex matrix stand for its conjugate.
	Conjugate bool
	// Warm says that another product has just read it.
	Warm bool
}

const (
	// The most scratch for each operand. B's share is half of an L2 cache.
	roomForA = 192 << 10
	roomForB = 512 << 10
)

// Scratch is the number of bytes that an (m×k)·(k×n) product needs, or any smaller one.
// It is a multiple of 64, and under 1 MiB for real numbers.
func Scratch(dtype nd.DType, m, n, k int) int {
	if dtype.IsComplex() {
		return complexScratch(dtype, m, n, k)
	}
	return room(dtype.Size(), m, k, roomForA) + room(dtype.Size(), n, k, roomForB)
}

func room(size, lines, depth, limit int) int {
	return min(roundUp(min(lines, limit), 64)*roundUp(min(depth, dotDepth), 16)*size, limit)
}

func roundUp(n, powerOfTwo int) int { return (n + powerOfTwo - 1) &^ (powerOfTwo - 1) }

// Multiply sets c to a·b, or adds a·b to it. All three have one dtype, and c
// overlaps neither operand. The columns of c are adjacent, and scratch is
// aligned to 64 bytes.
func Multiply(c nd.View, a, b Matrix, accumulate bool, scratch []byte) {
	(*Team)(nil).Multiply(c, a, b, accumulate, scratch)
}

// Multiply is [Multiply] with the team's help.
func (t *Team) Multiply(c nd.View, a, b Matrix, accumulate bool, scratch []byte) {
	m, n, k := a.Rows, b.Cols, a.Cols
	if m == 0 || n == 0 || k == 0 {
		emptySum(&c, accumulate)
		return
	}
	if c.DType.IsComplex() {
		t.multiplyComplex(&c, &a, &b, accumulate, scratch)
		return
	}
	p := newProduct(&c, &a, &b, accumulate, scratch)
	switch {
	case n <= m && suitsDots(n, k) && (m == 1 || !p.a.byColumns()):
		p.byDots(t)
	case m < n && suitsDots(m, k) && p.b.byColumns():
		p = p.transposed()
		p.byDots(t)
	case p.isSymmetric():
		p.upper = true
		p.byTiles(tileDepth)
		p.reflect(p.c, n)
	default:
		warm := b.Warm
		if n == 1 && c.Strides[0] == 1 {
			p, warm = p.transposed(), a.Warm // a row fills vectors, which a column cannot
		}
		if depth := tileDepthFor(m, n); !p.byPanels(depth, warm) {
			p.byTiles(depth)
		}
	}
}

// MultiplyUniform is [Multiply] with a stronger promise: the bits of an element
// depend only on its row of a, its column of b and the instruction set. It is
// slower for some products with very few rows or columns, and takes no complex numbers.
func MultiplyUniform(c nd.View, a, b Matrix, accumulate bool, scratch []byte) {
	if a.Rows == 0 || b.Cols == 0 || a.Cols == 0 {
		emptySum(&c, accumulate)
		return
	}
	p := newProduct(&c, &a, &b, accumulate, scratch)
	p.byTiles(tileDepth)
}

func emptySum(c *nd.View, accumulate bool) {
	if accumulate || c.Len() == 0 {
		return
	}
	size := c.DType.Size()
	for i := range c.Shape[0] {
		clear(c.Data[(c.Offset+i*c.Strides[0])*size:][:c.Shape[1]*size])
	}
}

// product is one multiplication in progress.
type product struct {
	kernels
	c            block
	a, b         operand
	roomA, roomB []byte
	accumulate   bool
	upper        bool // only that triangle of c is needed
}

func newProduct(c *nd.View, a, b *Matrix, accumulate bool, scratch []byte) (p product) {
	size := c.DType.Size()
	p.kernels, p.accumulate = kernelsFor(c.DType), accumulate
	p.c = blockOf(c, size)
	p.c.col = size
	p.a = operand{pieces: a.Pieces, rows: a.Rows, cols: a.Cols, size: size}
	p.b = operand{pieces: b.Pieces, rows: b.Rows, cols: b.Cols, size: size}
	split := room(size, a.Rows, a.Cols, roomForA)
	p.roomA, p.roomB = scratch[:split], scratch[split:][:room(size, b.Cols, a.Cols, roomForB)]
	return p
}

// transposed turns c = a·b into cᵀ = bᵀ·aᵀ.
func (p *product) transposed() product {
	return product{p.kernels, p.c.transposed(), p.b.transposed(), p.a.transposed(), p.roomB, p.roomA, p.accumulate, false}
}

// adds is 1 if the block of the inner axis that starts at k adds to c, and 0 if it replaces c.
func (p *product) adds(k int) int {
	if p.accumulate || k > 0 {
		return 1
	}
	return 0
}
