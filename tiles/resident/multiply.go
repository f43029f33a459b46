package resident

import (
	"github.com/troupe-array/troupe/tiles/internal/gemm"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// termsPerAddition is how many terms of a matrix product take as long as an elementwise addition.
const termsPerAddition = 6

// mostThinParts bounds the parts of a product with a few vectors.
const mostThinParts = 32

// Multiply sets out to the products of a's matrices with b's. All have one dtype, which is not float16, and
// one rank of at least 2; an operand's batch axis of length 1 is repeated. The columns of out are adjacent.
func (m *Machine) Multiply(out, a, b *View) {
	rank := len(out.Shape)
	rows, columns, depth := out.Shape[rank-2], out.Shape[rank-1], a.Shape[rank-1]
	count := nd.Count(out.Shape[:rank-2])
	if rows*columns*count == 0 {
		return
	}
	cost := rows*columns*depth/termsPerAddition + (rows+columns)*depth/2
	if count > 1 {
		must(m.share(count, cost+8, func(h *hand, lo, hi int) error {
			h.multiplyBatch(out, a, b, lo, hi)
			return nil
		}))
		return
	}
	if cost < 2*grainWork {
		m.hands[0].multiply(matrixOf(out, out.Offset), matrixOf(a, a.Offset), matrixOf(b, b.Offset))
		return
	}
	c, x, y := matrixOf(out, out.Offset), matrixOf(a, a.Offset), matrixOf(b, b.Offset)
	if gemm.SuitsTriangle(rows, depth) && gemm.AreMirrored(&x, &y) {
		m.multiplySymmetric(c, x, y, cost)
		return
	}
	// The kernels' choices follow from the sizes, so the parts may not follow from the threads.
	const band, thin, leastDepth = 24, 8, 64
	axis, length := 0, rows
	if columns > 2*rows {
		axis, length = 1, columns
	}
	parts := cost / (512 * grainWork)
	if vectors := min(rows, columns); vectors <= thin {
		// Little is packed, so more parts repeat no work.
		parts = max(min(cost/(8*grainWork), mostThinParts)&^1, 2)
		if depth >= leastDepth*vectors*parts && suitsCutsInDepth(x, y) {
			m.multiplyInDepth(c, x, y, parts, cost)
			return
		}
	}
	parts = min(max(min(parts, length/(8*band))&^1, 2), length)
	step := ceilDiv(length, parts)
	if unit := [...]int{6, 16}[axis]; step > 2*unit {
		step = ceilDiv(step, unit) * unit
	}
	must(m.share(ceilDiv(length, step), cost/parts+1, func(h *hand, lo, hi int) error {
		for at := lo * step; at < min(hi*step, length); at += step {
			h.views.reset()
			cut := [...]View{matrixOf(out, out.Offset), matrixOf(a, a.Offset), matrixOf(b, b.Offset)}
			for _, v := range []*View{&cut[0], &cut[1+axis]} {
				*v = h.views.cut(*v, axis, at, min(step, length-at))
			}
			h.multiply(cut[0], cut[1], cut[2])
		}
		return nil
	}))
}

// suitsCutsInDepth reports whether cutting the inner axis leaves the larger operand in long runs, as in x.T @ v.
func suitsCutsInDepth(a, b View) bool {
	if a.DType != nd.Float32 && a.DType != nd.Float64 {
		return false
	}
	if a.Shape[0] > b.Shape[1] {
		return abs(a.Strides[1]) > abs(a.Strides[0])
	}
	return abs(b.Strides[0]) > abs(b.Strides[1])
}

// multiplyInDepth cuts the inner axis into parts, and adds their products in order.
func (m *Machine) multiplyInDepth(c, a, b View, parts, cost int) {
	m.whole.reset()
	depth, size := a.Shape[1], c.DType.Size()
	pitch := nd.WholeLines(c.Len() * size)
	partials := m.states.take(parts * pitch)
	must(m.share(parts, cost/parts+1, func(h *hand, lo, hi int) error {
		for part := lo; part < hi; part++ {
			h.views.reset()
			first := part * depth / parts
			count := (part+1)*depth/parts - first
			h.multiply(h.views.packed(c.DType, partials[part*pitch:], c.Shape), h.views.cut(a, 1, first, count), h.views.cut(b, 0, first, count))
		}
		return nil
	}))
	var toFirst [mostThinParts]int64
	first := m.whole.packed(c.DType, partials, m.whole.copyOf([]int{1, c.Len()}))
	rest := View{DType: c.DType, Data: partials[pitch:], Shape: m.whole.copyOf([]int{parts - 1, c.Len()}), Strides: m.whole.copyOf([]int{pitch / size, 1})}
	m.Combine("add", &first, &rest, toFirst[:parts-1])
	nd.Copy(c, m.whole.packed(c.DType, partials, c.Shape))
}

// matrixOf is the last two axes of v, from an offset.
func matrixOf(v *View, offset int) View {
	batch := len(v.Shape) - 2
	return View{DType: v.DType, Data: v.Data, Offset: offset, Shape: v.Shape[batch:], Strides: v.Strides[batch:]}
}

func (h *hand) multiply(c, a, b View) {
	rows, depth, columns := a.Shape[0], a.Shape[1], b.Shape[1]
	if gemm.MultiplyTiny(&c, &a, &b, gemm.Batch{Count: 1}, false) {
		return
	}
	h.pieces[0].View, h.pieces[1].View = a, b
	gemm.Multiply(c, gemm.Matrix{Rows: rows, Cols: depth, Pieces: h.pieces[:1]}, gemm.Matrix{Rows: depth, Cols: columns, Pieces: h.pieces[1:]},
		false, h.room.take(gemm.Scratch(c.DType, rows, columns, depth)))
}

// multiplyBatch computes a range of the matrices, in row-major order.
func (h *hand) multiplyBatch(out, a, b *View, lo, hi int) {
	last := len(out.Shape) - 3
	step := func(v *View, axis int) int { return v.Strides[axis] * min(v.Shape[axis]-1, 1) }
	for next := lo; next < hi; {
		c, x, y := matrixOf(out, out.Offset), matrixOf(a, a.Offset), matrixOf(b, b.Offset)
		for axis, rest := last, next; axis >= 0; axis-- {
			i := rest % out.Shape[axis]
			c.Offset, x.Offset, y.Offset = c.Offset+i*step(out, axis), x.Offset+i*step(a, axis), y.Offset+i*step(b, axis)
			rest /= out.Shape[axis]
		}
		run := gemm.Batch{Count: min(out.Shape[last]-next%out.Shape[last], hi-next, 256), A: step(a, last), B: step(b, last), C: step(out, last)}
		next += run.Count
		if h.multiplyTiny(&c, &x, &y, run) {
			continue
		}
		for range run.Count {
			h.multiply(c, x, y)
			c.Offset, x.Offset, y.Offset = c.Offset+run.C, x.Offset+run.A, y.Offset+run.B
		}
	}
}

// multiplyTiny packs b's matrices if their columns are not adjacent.
func (h *hand) multiplyTiny(c, a, b *View, run gemm.Batch) bool {
	depth, columns := b.Shape[0], b.Shape[1]
	if !gemm.IsTiny(a.Shape[0], columns, depth) || columns == 1 || b.Strides[1] == 1 {
		return gemm.MultiplyTiny(c, a, b, run, false)
	}
	h.views.reset()
	shape := h.views.copyOf([]int{run.Count, depth, columns})
	packed := h.views.packed(b.DType, h.room.take(nd.Count(shape)*b.DType.Size()), shape)
	nd.Copy(packed, View{DType: b.DType, Data: b.Data, Offset: b.Offset, Shape: shape, Strides: h.views.copyOf([]int{run.B, b.Strides[0], b.Strides[1]})})
	run.B = depth * columns
	return gemm.MultiplyTiny(c, a, new(matrixOf(&packed, 0)), run, false)
}
