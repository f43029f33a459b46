// Command fourier writes the kernels of package fourier. Their twins in Go say what each does.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

func main() {
	simd.Generate("../fourier", func(f *simd.File) {
		for _, t := range simd.Floats {
			g := writer{f, t}
			radices := []int{2, 3, 4, 5}
			if f.Registers == 32 { // these need them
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

func (g writer) add(x, y op) op { return g.Of(simd.Add, g.t, x, y) }

func (g writer) sub(x, y op) op { return g.Of(simd.Sub, g.t, x, y) }

func (g writer) mul(x, y op) op { return g.Of(simd.Mul, g.t, x, y) }

// accumulate adds x*y to sum, and returns it.
func (g writer) accumulate(sum, x, y op) op { return g.Into(sum, simd.MulAdd, g.t, x, y) }

// deduct takes x*y from sum, and returns it.
func (g writer) deduct(sum, x, y op) op { return g.Into(sum, simd.MulSub, g.t, x, y) }

func (g writer) plus(x, y point) point { return point{g.add(x.re, y.re), g.add(x.im, y.im)} }

func (g writer) minus(x, y point) point { return point{g.sub(x.re, y.re), g.sub(x.im, y.im)} }

func (g writer) times(x, y point) point {
	return point{g.deduct(g.mul(x.re, y.re), x.im, y.im), g.accumulate(g.mul(x.re, y.im), x.im, y.re)}
}

func (g writer) get(at operand.Mem) point { return point{g.Clone(at), g.Clone(at.Offset(g.Bytes))} }

func (g writer) put(x point, at operand.Mem) {
	g.Copy(at, x.re)
	g.Copy(at.Offset(g.Bytes), x.im)
}

func (g writer) factor(at operand.Mem) op { return g.Factor(g.NewVector(), g.t, at) }

// spread is one complex number, as a factor of every lane.
func (g writer) spread(at operand.Mem) point {
	return point{g.factor(at), g.factor(at.Offset(g.t.Size))}
}
