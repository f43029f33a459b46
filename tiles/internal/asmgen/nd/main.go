// Command nd writes the kernels of package nd. Copies gain little from wider
// vectors, so AVX2 serves AVX-512 too.
package main

import (
	"fmt"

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
		if !f.Wide {
			kernel(f, "transpose", func(g generator) { g.transpose(1) })
			kernel(f, "transposeLines", func(g generator) { g.transpose(4) })
			kernel(f, "fill", generator.fill)
		}
	})
}

func field(name string) operand.Mem { return simd.Field(reg.RDI, "task_"+name) }

// kernel writes body for each size of element.
func kernel(f *simd.File, name string, body func(generator)) {
	f.Kernel(name)
	f.Set("MOVQ", field("toRow"), toRow)
	f.Set("MOVQ", field("fromRow"), fromRow)
	for _, size := range []int{8, 4, 2, 1} {
		f.IfAtLeast(field("size"), size, func() {
			f.Comment(fmt.Sprint(size, "-byte elements"))
			body(generator{f, simd.Type{Kind: "uint", Size: size}})
			f.Return()
		})
	}
	f.Return()
}

// cover runs body with index at each multiple of step below last, and then at last.
func (g generator) cover(index, last reg.Register, step int, body func()) {
	loop, done := g.NewLabel("cover"), g.NewLabel("covered")
	g.Set("MOVQ", simd.Imm(0), index)
	g.Label(loop)
	body()
	g.Emit("CMPQ", index, last)
	g.Jump("JEQ", done)
	g.Emit("ADDQ", simd.Imm(step), index)
	g.Emit("CMPQ", index, last)
	g.Emit("CMOVQGT", last, index)
	g.Jump("JMP", loop)
	g.Label(done)
	g.Emit("NOP")
}

// element is the memory so many elements after base.
func (g generator) element(base, index reg.Register) operand.Mem {
	return simd.At(base, 0).Idx(index, uint8(g.t.Size)) // At most 8.
}

func (g generator) setLast(last reg.Register, length string, step int) {
	g.Set("MOVQ", field(length), last)
	g.Emit("SUBQ", simd.Imm(step), last)
}

func (g generator) fill() {
	g.Set("MOVQ", field("to"), to)
	g.Set("MOVQ", field("from"), from)
	g.Set("MOVQ", field("rows"), row)
	for _, width := range []int{32, 16} {
		step := width / g.t.Size
		g.setLast(lastColumn, "columns", step)
		g.IfAtLeast(lastColumn, 0, func() {
			g.Repeat(row, 1, func() {
				v, loop := simd.Low(g.Broadcast(g.t, simd.At(from, 0)), width), g.NewLabel("vector")
				g.Set("MOVQ", simd.Imm(0), column)
				g.Label(loop)
				g.Set("VMOVUPS", v, g.element(to, column))
				g.Emit("ADDQ", simd.Imm(step), column)
				g.Emit("CMPQ", column, lastColumn)
				g.Jump("JLT", loop)
				g.Set("VMOVUPS", v, g.element(to, lastColumn))
				g.Emit("ADDQ", toRow, to)
				g.Emit("ADDQ", fromRow, from)
			})
		})
	}
}

// transpose takes 16 bytes from each of a tile's source rows. Bytes come in 8
// rows, for want of registers; larger elements fill both halves of theirs. A stack
// of four tiles uses up a cache line of each source row before it moves on.
func (g generator) transpose(stack int) {
	rows, columns := 16/g.t.Size, 32/g.t.Size
	if g.t.Size == 1 {
		columns = 8
	}
	g.setLast(lastRow, "rows", stack*rows)
	g.setLast(lastColumn, "columns", columns)
	locate := func(pointer reg.Register, name string, stride, down, across reg.Register) {
		g.Set("MOVQ", down, pointer)
		g.Emit("IMULQ", stride, pointer)
		g.Emit("ADDQ", field(name), pointer)
		g.Set("LEAQ", g.element(pointer, across), pointer)
	}
	if stack > 1 {
		g.Set("MOVQ", field("next"), aheadRow)
		g.Set("MOVQ", simd.Imm(0), ahead)
	}
	g.cover(row, lastRow, stack*rows, func() {
		g.cover(column, lastColumn, columns, func() {
			locate(corner, "from", fromRow, column, row)
			locate(to, "to", toRow, row, column)
			if stack > 1 {
				g.prefetch(columns)
			}
			for i := range stack {
				g.Set("LEAQ", simd.At(corner, 16*i), from)
				g.store(g.interleave(g.load(min(rows, columns))))
			}
		})
	})
}

// prefetch asks for the next lines of the next block's source. It takes them row by row,
// which memory serves twice as fast as the order in which the tiles read them.
func (g generator) prefetch(lines int) {
	for range lines {
		within := g.NewLabel("within")
		g.Emit("PREFETCHT1", g.element(aheadRow, ahead))
		g.Emit("ADDQ", simd.Imm(64/g.t.Size), ahead)
		g.Emit("CMPQ", ahead, field("rows"))
		g.Jump("JLT", within)
		g.Set("MOVQ", simd.Imm(0), ahead)
		g.Emit("ADDQ", fromRow, aheadRow)
		g.Label(within)
	}
}

func (g generator) load(n int) []op {
	vectors := make([]op, n)
	for i := range vectors {
		vectors[i] = g.New("VBROADCASTI128", simd.At(from, 0))
		g.Emit("ADDQ", fromRow, from)
	}
	for i := 0; i < n && g.t.Size > 1; i++ {
		g.Emit("VINSERTI128", simd.Imm(1), simd.At(from, 0), vectors[i], vectors[i])
		g.Emit("ADDQ", fromRow, from)
	}
	return vectors
}

// interleave transposes by perfect shuffles, each of which rotates the bits of an element's index.
func (g generator) interleave(vectors []op) []op {
	suffix, half := map[int]string{1: "BW", 2: "WD", 4: "DQ", 8: "QDQ"}[g.t.Size], len(vectors)/2
	for span := 1; span <= half; span *= 2 {
		var next []op
		for i, v := range vectors[:half] {
			next = append(next, g.New("VPUNPCKL"+suffix, vectors[half+i], v), g.New("VPUNPCKH"+suffix, vectors[half+i], v))
		}
		vectors = next
	}
	return vectors
}

func (g generator) store(vectors []op) {
	put := func(opcode string, v op) {
		g.Set(opcode, v, simd.At(to, 0))
		g.Emit("ADDQ", toRow, to)
	}
	for _, v := range vectors {
		if g.t.Size > 1 {
			put("VMOVUPS", v)
			continue
		}
		put("VMOVLPS", simd.Low(v, 16))
		put("VMOVHPS", simd.Low(v, 16))
	}
}
