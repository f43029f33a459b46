// Command fourier writes the kernels of package fourier. Their twins in Go say what each does.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

func main() {
	simd.Generate("../fourier", func(f *simd.File) {
		for _, t := range []simd.Type{simd.Float32, simd.Float64} {
			g := writer{f, t}
			radices := []int{2, 3, 4, 5}
			if f.Wide { // these need its 32 registers
				radices = append(radices, 7, 8)
			}
			for _, radix := range radices {
				g.stage(radix)
			}
			g.oddStage()
			for _, store := range []bool{false, true} {
				g.rows(store)
				g.columns(store, 1)
				g.columns(store, 2)
			}
			g.turn()
			g.untangle()
			g.untangleLine()
			g.multiply()
		}
	})
}

type op = simd.Op

// A writer writes the kernels for one type.
type writer struct {
	*simd.File
	t simd.Type
}

// A point is a vector of complex numbers.
type point struct{ re, im op }

func (g writer) begin(name string) { g.ListedKernel(fmt.Sprint(name, " ", g.t)) }

func field(name string) operand.Mem { return simd.Field(reg.RDI, "task_"+name) }

func (g writer) fetch(name string, to reg.Register) { g.Set("MOVQ", field(name), to) }

func (g writer) advance(pointer reg.Register, bytes int) { g.Emit("ADDQ", simd.Imm(bytes), pointer) }

func (g writer) add(x, y op) op { return g.New(g.t.Opcode("ADD"), y, x) }

func (g writer) sub(x, y op) op { return g.New(g.t.Opcode("SUB"), y, x) }

func (g writer) mul(x, y op) op { return g.New(g.t.Opcode("MUL"), y, x) }

// accumulate adds x*y to sum, and returns it.
func (g writer) accumulate(sum, x, y op) op {
	g.Emit(g.t.Opcode("FMADD231"), y, x, sum)
	return sum
}

// deduct takes x*y from sum, and returns it.
func (g writer) deduct(sum, x, y op) op {
	g.Emit(g.t.Opcode("FNMADD231"), y, x, sum)
	return sum
}

func (g writer) copyOf(x op) op { return g.New("VMOVUPS", x) }

func (g writer) plus(x, y point) point { return point{g.add(x.re, y.re), g.add(x.im, y.im)} }

func (g writer) minus(x, y point) point { return point{g.sub(x.re, y.re), g.sub(x.im, y.im)} }

func (g writer) times(x, y point) point {
	return point{g.deduct(g.mul(x.re, y.re), x.im, y.im), g.accumulate(g.mul(x.re, y.im), x.im, y.re)}
}

func (g writer) get(at operand.Mem) point { return point{g.copyOf(at), g.copyOf(at.Offset(g.Bytes))} }

func (g writer) put(x point, at operand.Mem) {
	g.Set("VMOVUPS", x.re, at)
	g.Set("VMOVUPS", x.im, at.Offset(g.Bytes))
}

// spread has one complex number in every lane.
func (g writer) spread(at operand.Mem) point {
	return point{g.Broadcast(g.t, at), g.Broadcast(g.t, at.Offset(g.t.Size))}
}
