// Command nd writes the kernels of package nd. Copies gain little from wider
// vectors, so AVX2 serves AVX-512 too.
package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

type op = simd.Op

// The kernels' registers. AX is free.
var (
	to, from, toRow, fromRow = reg.RBX, reg.RSI, reg.R8, reg.R9
	row, column              = reg.R10, reg.RCX
	lastRow, lastColumn      = reg.R11, reg.RDX
	corner                   = reg.R12
	aheadRow, ahead          = reg.R13, reg.R14 // a row of the source, and an element in it
)

type generator struct {
	*simd.File
	t simd.Type
}

func main() {
	simd.Generate("nd", func(f *simd.File) {
		if !f.AVX512 {
			kernel(f, "transpose", func(g generator) { g.transpose(1) })
			kernel(f, "transpose lines", func(g generator) { g.transpose(4) })
			kernel(f, "fill", generator.fill)
			prefetchKernel(f)
		}
	})
}

// kernel writes body for each size of element.
func kernel(f *simd.File, name string, body func(generator)) {
	f.Kernel(name, "task")
	f.Fetch(toRow, "toRow")
	f.Fetch(fromRow, "fromRow")
	for _, size := range []int{8, 4, 2, 1} {
		f.If(f.Arg("size"), simd.AtLeast, size, func() {
			f.Comment(size, "-byte elements")
			body(generator{f, simd.Type{Kind: "uint", Size: size}})
			f.Return()
		})
	}
	f.Return()
}

func prefetchKernel(f *simd.File) {
	f.Kernel("prefetch", "prefetchRun")
	f.Fetch(from, "from")
	f.Fetch(fromRow, "step")
	f.Fetch(row, "lines")
	f.CountDown(row, 1, func() {
		f.Prefetch(simd.Far, simd.At(from, 0))
		f.Increase(from, fromRow)
	})
	f.Return()
}

// cover runs body with index at each multiple of step below last, and then at last.
func (g generator) cover(index, last reg.Register, step int, body func()) {
	loop, done := g.NewLabel("cover"), g.NewLabel("covered")
	g.Assign(index, simd.Imm(0))
	g.Label(loop)
	body()
	g.JumpIf(index, simd.Is, last, done)
	g.Advance(index, step)
	g.AssignIf(index, simd.Above, last, index, last)
	g.Jump(loop)
	g.Label(done)
}

// element is the memory so many elements after base.
func (g generator) element(base, index reg.Register) operand.Mem {
	return simd.At(base, 0).Idx(index, uint8(g.t.Size)) // At most 8.
}

func (g generator) setLast(last reg.Register, length string, step int) {
	g.Fetch(last, length)
	g.Decrease(last, simd.Imm(step))
}

func (g generator) fill() {
	g.Fetch(to, "to")
	g.Fetch(from, "from")
	g.Fetch(row, "rows")
	for _, width := range slices.Compact([]int{g.Bytes, 16}) {
		step := width / g.t.Size
		g.setLast(lastColumn, "columns", step)
		g.If(lastColumn, simd.AtLeast, 0, func() {
			g.CountDown(row, 1, func() {
				v, loop := simd.Low(g.Broadcast(g.t, simd.At(from, 0)), width), g.NewLabel("vector")
				g.Assign(column, simd.Imm(0))
				g.Label(loop)
				g.Copy(g.element(to, column), v)
				g.Advance(column, step)
				g.JumpIf(column, simd.Below, lastColumn, loop)
				g.Copy(g.element(to, lastColumn), v)
				g.Increase(to, toRow)
				g.Increase(from, fromRow)
			})
		})
	}
}

// transpose takes 16 bytes from each of a tile's source rows. Bytes come in 8
// rows, for want of registers; larger elements fill 32 bytes of theirs. A stack
// of four tiles uses up a cache line of each source row before it moves on.
func (g generator) transpose(stack int) {
	rows, columns := 16/g.t.Size, 32/g.t.Size
	if g.t.Size == 1 {
		columns = 8
	}
	g.setLast(lastRow, "rows", stack*rows)
	g.setLast(lastColumn, "columns", columns)
	locate := func(pointer reg.Register, name string, stride, down, across reg.Register) {
		g.Product(pointer, down, stride)
		g.Increase(pointer, g.Arg(name))
		g.Locate(pointer, g.element(pointer, across))
	}
	prefetches := stack > 1 && !g.NEON
	if prefetches {
		g.Fetch(aheadRow, "next")
		g.Assign(ahead, simd.Imm(0))
	}
	g.cover(row, lastRow, stack*rows, func() {
		g.cover(column, lastColumn, columns, func() {
			locate(corner, "from", fromRow, column, row)
			locate(to, "to", toRow, row, column)
			if prefetches {
				g.prefetch(columns)
			}
			for i := range stack {
				g.Locate(from, simd.At(corner, 16*i))
				g.tile(min(rows, columns))
			}
		})
	})
}

// prefetch asks for the next lines of the next block's source. It takes them row by row,
// which memory serves twice as fast as the order in which the tiles read them.
func (g generator) prefetch(lines int) {
	for range lines {
		within := g.NewLabel("within")
		g.Prefetch(simd.Far, g.element(aheadRow, ahead))
		g.Advance(ahead, 64/g.t.Size)
		g.JumpIf(ahead, simd.Below, g.Arg("rows"), within)
		g.Assign(ahead, simd.Imm(0))
		g.Increase(aheadRow, fromRow)
		g.Label(within)
	}
}

// tile takes two squares of n rows, which AVX2 holds in the two halves of its vectors. Bytes have only one.
func (g generator) tile(n int) {
	squares := [][]op{g.interleave(g.load(n))}
	if g.NEON && g.t.Size > 1 {
		squares = append(squares, g.interleave(g.load(n)))
	}
	for i := range n {
		for j, square := range squares {
			g.store(simd.At(to, j*g.Bytes), square[i])
		}
		g.Increase(to, toRow)
	}
}

func (g generator) load(n int) []op {
	vectors := make([]op, n)
	for i := range vectors {
		if g.NEON {
			vectors[i] = g.Clone(simd.At(from, 0))
		} else {
			vectors[i] = g.New("VBROADCASTI128", simd.At(from, 0))
		}
		g.Increase(from, fromRow)
	}
	for i := 0; i < n && g.t.Size > 1 && !g.NEON; i++ {
		g.Emit("VINSERTI128", simd.Imm(1), simd.At(from, 0), vectors[i], vectors[i])
		g.Increase(from, fromRow)
	}
	return vectors
}

// interleave transposes by perfect shuffles, each of which rotates the bits of an element's index.
func (g generator) interleave(vectors []op) []op {
	half := len(vectors) / 2
	for span := 1; span <= half; span *= 2 {
		var next []op
		for i, v := range vectors[:half] {
			next = append(next, g.Interleave(g.NewVector(), g.t, 0, v, vectors[half+i]), g.Interleave(g.NewVector(), g.t, 1, v, vectors[half+i]))
		}
		vectors = next
	}
	return vectors
}

// store writes a row or, of bytes, two.
func (g generator) store(at operand.Mem, v op) {
	if g.t.Size > 1 {
		g.Copy(at, v)
		return
	}
	g.WriteFirst(at, simd.Float64, v)
	if g.Increase(to, toRow); g.NEON {
		g.WriteFirst(at, simd.Float64, g.Interleave(v, simd.Float64, 1, v, v))
	} else {
		g.Set("VMOVHPS", simd.Low(v, 16), at)
	}
}
