package gemm

import (
	"sync"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A complex product is a real one of twice the rows, with the same count of operations. The larger
// operand, which is called b, is read where it lies, as real numbers. Blocks of the smaller are rewritten:
//
//   - If b is stored by rows, it is k×2n. The parts of a row of a make two rows, and give two
//     complex rows p and q of which the result is p + qi.
//   - If b is stored by columns, it is 2k×n. Each x + yi of a becomes the block [x -y; y x],
//     whose two rows give the real and the imaginary parts of the result.

// A block of a has up to complexRows rows. No block of a, b or the result takes more room than complexBlock elements.
const complexRows, complexBlock = 128, 32 << 10

// complexRooms is the bytes for a block of a, of b and of the result.
func complexRooms(dtype nd.DType, m, n, k int) [3]int {
	bytes := func(rows, cols int) int {
		return nd.WholeLines(min(min(rows, complexBlock)*min(cols, complexBlock), complexBlock) * dtype.Size())
	}
	return [3]int{bytes(2*min(m, n), k), bytes(max(m, n), k), bytes(2*m, n)}
}

func complexScratch(dtype nd.DType, m, n, k int) int {
	rooms := complexRooms(dtype, m, n, k)
	return rooms[0] + rooms[1] + rooms[2] + Scratch(dtype.Part(), 2*min(m, n, complexRows), 2*max(m, n), 2*k)
}

// complexProduct is one multiplication in progress. It is pooled for the sake of its views' shapes.
type complexProduct struct {
	dtype     nd.DType
	c         block
	a, b      operand
	byColumns bool // how b is stored
	// The signs multiply the imaginary parts of a and of the result. With both, b is conjugated instead.
	leftSign, resultSign float64
	rooms                [3][]byte
	scratch              []byte

	pieces [2][1]Piece
	axes   [5][4]int
}

var complexProducts = sync.Pool{New: func() any { return new(complexProduct) }}

func (t *Team) multiplyComplex(c *nd.View, a, b *Matrix, accumulate bool, scratch []byte) {
	p, _ := complexProducts.Get().(*complexProduct)
	size := c.DType.Size()
	p.dtype, p.c = c.DType, blockOf(c, size)
	p.a = operand{pieces: a.Pieces, rows: a.Rows, cols: a.Cols, size: size}
	p.b = operand{pieces: b.Pieces, rows: b.Rows, cols: b.Cols, size: size}
	left, right := a.Conjugate, b.Conjugate
	if p.byColumns = p.b.byColumns(); a.Rows > b.Cols {
		left, right = right, left
		p.byColumns = !p.a.byColumns()
		p.c, p.a, p.b = p.c.transposed(), p.b.transposed(), p.a.transposed()
	}
	p.leftSign, p.resultSign = float64(1-2*bit(left != right)), float64(1-2*bit(right))
	if p.b.rows == 1 || p.b.cols == 1 { // a vector is stored both ways
		p.byColumns = p.b.cols == 1
	}
	for i, bytes := range complexRooms(c.DType, a.Rows, b.Cols, a.Cols) {
		p.rooms[i], scratch = scratch[:bytes], scratch[bytes:]
	}
	switch p.scratch = scratch; {
	case !a.Conjugate && !b.Conjugate && p.runTiny(accumulate):
	case c.DType == nd.Complex64:
		runComplex[float32](p, t, accumulate)
	default:
		runComplex[float64](p, t, accumulate)
	}
	*p = complexProduct{}
	complexProducts.Put(p)
}

func runComplex[T float32 | float64](p *complexProduct, t *Team, accumulate bool) {
	const longest = 2048
	height := min(p.a.rows, complexRows)
	// A block of b is long in the direction in which b is stored.
	width := min(complexBlock/2/height, longest)
	depth := complexBlock / min(width, max(p.b.cols, 2*height))
	if p.byColumns {
		depth = width
		width = complexBlock / max(min(depth, p.b.rows), 2*height)
	}
	depth = min(depth, complexBlock/2/height*(2-bit(p.byColumns)))
	for i := 0; i < p.a.rows; i += height {
		rows := spanOf(i, height, p.a.rows)
		for j := 0; j < p.b.cols; j += width {
			cols := spanOf(j, width, p.b.cols)
			sumCols := cols.len() * (2 - bit(p.byColumns))
			sums := p.view(0, p.dtype.Part(), p.rooms[2], 2*rows.len(), sumCols, sumCols, 1)
			for k := 0; k < p.a.cols; k += depth {
				inner := spanOf(k, depth, p.a.cols)
				t.Multiply(sums, realLeft[T](p, rows, inner), p.realRight(inner, cols), k > 0, p.scratch)
			}
			addSums(p.c.from(i, j), nd.As[T](p.rooms[2]), rows.len(), cols.len(), T(p.resultSign), p.byColumns, accumulate)
		}
	}
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

// view is a matrix in data, whose shape lies in one of the product's slots.
func (p *complexProduct) view(slot int, dtype nd.DType, data []byte, rows, cols, down, across int) nd.View {
	axes := &p.axes[slot]
	*axes = [4]int{rows, cols, down, across}
	return nd.View{DType: dtype, Data: data, Shape: axes[:2], Strides: axes[2:]}
}

func (p *complexProduct) matrix(which int, data []byte, rows, cols, down, across int) Matrix {
	p.pieces[which][0].View = p.view(1+which, p.dtype.Part(), data, rows, cols, down, across)
	return Matrix{Rows: rows, Cols: cols, Pieces: p.pieces[which][:]}
}

// realLeft rewrites a block of a.
func realLeft[T float32 | float64](p *complexProduct, rows, inner span) Matrix {
	out, width := nd.As[T](p.rooms[0]), inner.len()*(1+bit(p.byColumns))
	for piece := range p.a.pieces {
		r, k := p.a.extent(piece)
		if r, k = r.meet(rows), k.meet(inner); r.len() <= 0 || k.len() <= 0 {
			continue
		}
		from := p.a.memory(piece, r.lo, k.lo)
		for i := range r.len() {
			first, second := out[2*(r.lo-rows.lo+i)*width:][:width], out[(2*(r.lo-rows.lo+i)+1)*width:][:width]
			for j, at := 0, k.lo-inner.lo; j < k.len(); j, at = j+1, at+1 {
				z := *(*[2]T)(from.at(i, j))
				if z[1] *= T(p.leftSign); p.byColumns {
					first[2*at], first[2*at+1], second[2*at], second[2*at+1] = z[0], -z[1], z[1], z[0]
				} else {
					first[at], second[at] = z[0], z[1]
				}
			}
		}
	}
	return p.matrix(0, p.rooms[0], 2*rows.len(), width, width, 1)
}

// realRight sees a block of b as real numbers. It copies the block unless its lines lie whole in one piece.
func (p *complexProduct) realRight(inner, cols span) Matrix {
	b, lines, along := p.b, inner, cols
	if p.byColumns {
		b, lines, along = b.transposed(), cols, inner
	}
	from, heldLines, heldAlong := b.find(lines.lo, along.lo)
	data, pitch := p.rooms[1], along.len()
	if heldLines.covers(lines) && heldAlong.covers(along) && from.col == b.size && from.row >= pitch*b.size {
		pitch = from.row / b.size
		data = unsafe.Slice((*byte)(from.first), ((lines.len()-1)*pitch+along.len())*b.size)
	} else {
		p.gather(p.rooms[1], &b, lines, along)
	}
	if p.byColumns {
		return p.matrix(1, data, 2*inner.len(), cols.len(), 1, 2*pitch)
	}
	return p.matrix(1, data, inner.len(), 2*cols.len(), 2*pitch, 1)
}

// gather packs a block of an operand by rows.
func (p *complexProduct) gather(room []byte, o *operand, rows, cols span) {
	for i := range o.pieces {
		heldRows, heldCols := o.extent(i)
		r, c := heldRows.meet(rows), heldCols.meet(cols)
		if r.len() <= 0 || c.len() <= 0 {
			continue
		}
		v := &o.pieces[i].View
		down, across := v.Strides[bit(o.flipped)], v.Strides[1-bit(o.flipped)]
		from, to := p.view(3, p.dtype, v.Data, r.len(), c.len(), down, across), p.view(4, p.dtype, room, r.len(), c.len(), cols.len(), 1)
		from.Offset, to.Offset = v.Offset+(r.lo-heldRows.lo)*down+(c.lo-heldCols.lo)*across, (r.lo-rows.lo)*cols.len()+c.lo-cols.lo
		nd.Copy(to, from)
	}
}

// addSums joins each two rows of the real product into one of c.
func addSums[T float32 | float64](c block, sums []T, rows, cols int, sign T, byColumns, accumulate bool) {
	width := cols * (2 - bit(byColumns))
	for i := range rows {
		first, second := sums[2*i*width:][:width], sums[(2*i+1)*width:][:width]
		for j := range cols {
			re, im := first[j], second[j]
			if !byColumns {
				re, im = first[2*j]-second[2*j+1], first[2*j+1]+second[2*j]
			}
			z := (*[2]T)(c.at(i, j))
			if im *= sign; accumulate {
				re, im = z[0]+re, z[1]+im
			}
			z[0], z[1] = re, im
		}
	}
}

// fewTerms is the most multiplications of a complex product that a plain loop does faster.
const fewTerms = 600

// runTiny does nothing, and reports false, unless the product has few terms.
func (p *complexProduct) runTiny(accumulate bool) bool {
	sizes := [3]int{p.a.rows, p.b.cols, p.a.cols}
	if sizes[0]*sizes[1]*sizes[2] > fewTerms {
		return false
	}
	whole := func(room []byte, o *operand) block {
		if len(o.pieces) == 1 {
			return o.memory(0, 0, 0)
		}
		p.gather(room, o, span{0, o.rows}, span{0, o.cols})
		return blockIn(room, o.cols*o.size, o.size)
	}
	return multiplyTinyComplex(p.dtype, p.c, whole(p.rooms[0], &p.a), whole(p.rooms[1], &p.b), sizes, Batch{Count: 1}, accumulate)
}

// multiplyTinyComplex is [MultiplyTiny] for complex numbers. The sizes are m, n and k.
func multiplyTinyComplex(dtype nd.DType, c, a, b block, sizes [3]int, batch Batch, accumulate bool) bool {
	if sizes[0]*sizes[1]*sizes[2] > fewTerms {
		return false
	}
	loop, size := loopComplex[float64], dtype.Size()
	if dtype == nd.Complex64 {
		loop = loopComplex[float32]
	}
	for i := range batch.Count {
		loop(c.moved(i*batch.C*size), a.moved(i*batch.A*size), b.moved(i*batch.B*size), sizes, accumulate)
	}
	return true
}

func (b block) moved(bytes int) block { return block{unsafe.Add(b.first, bytes), b.row, b.col} }

func loopComplex[T float32 | float64](c, a, b block, sizes [3]int, accumulate bool) {
	for i := range sizes[0] {
		for j := range sizes[1] {
			var re, im T
			z, left, right := (*[2]T)(c.at(i, j)), a.at(i, 0), b.at(0, j)
			for k := range sizes[2] {
				x, y := (*[2]T)(unsafe.Add(left, k*a.col)), (*[2]T)(unsafe.Add(right, k*b.row))
				re, im = re+(x[0]*y[0]-x[1]*y[1]), im+(x[0]*y[1]+x[1]*y[0])
			}
			if accumulate {
				re, im = z[0]+re, z[1]+im
			}
			z[0], z[1] = re, im
		}
	}
}
