// Command random writes the kernels of package random, whose Go twins define them.
package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

type op = simd.Op

// The kernels' registers.
var out, bits, left, widths = reg.RBX, reg.RSI, reg.RCX, reg.R8

type generator struct{ *simd.File }

func main() {
	simd.Generate("random", func(f *simd.File) {
		if f.NEON { // whose two lanes would gain little on a 64-bit multiplier
			return
		}
		g := generator{f}
		g.words()
		g.conversion("uniform", g.uniform)
		g.conversion("inside", g.inside)
		g.Label("stopped") // inside, before a vector that has been counted
		g.Advance(left, g.lanes())
		g.end()
	})
}

// constant names a constant of the Go package.
func constant(name string) op { return operand.LabelRef("$const_" + name) }

func (g generator) lanes() int { return g.Lanes(simd.Int64) }

func (g generator) number(v float64) op { return g.Splat(simd.Float64, simd.Float64.Bits(v)) }

func (g generator) begin(name string) {
	g.Kernel(name, "task")
	g.Fetch(out, "out")
	g.Fetch(left, "n")
}

func (g generator) end() {
	g.Assign(g.Arg("n"), left)
	g.Return()
}

// conversion writes a kernel that turns words into floats of either size.
func (g generator) conversion(name string, convert func(t simd.Type) op) {
	g.begin(name)
	g.Fetch(bits, "bits")
	g.Fetch(widths, "widths")
	loop := func(t simd.Type) {
		g.Repeat(left, g.lanes(), func() {
			v := convert(t)
			if t.Size == 4 {
				narrow := g.NewVector()
				g.Set(map[bool]string{false: "VCVTPD2PSY", true: "VCVTPD2PS"}[g.AVX512], v, simd.Low(narrow, g.Bytes/2))
				v = simd.Low(narrow, g.Bytes/2)
			}
			g.Copy(simd.At(out, 0), v)
			g.Advance(bits, g.Bytes)
			g.Advance(out, g.lanes()*t.Size)
		})
	}
	g.If(g.Arg("size"), simd.AtLeast, 8, func() { loop(simd.Float64) })
	loop(simd.Float32)
	g.end()
}

// topBits converts the n highest bits of each word, at most 53.
func (g generator) topBits(words op, n int) op {
	v := g.New("VPSRLQ", simd.Imm(64-n), words)
	if g.AVX512 {
		return g.New("VCVTQQ2PD", v)
	}
	// Each half goes in the fraction of a power of two, which is then taken away.
	high := g.New("VPOR", g.number(0x1p84), g.New("VPSRLQ", simd.Imm(32), v))
	low := g.New("VPBLENDD", simd.Imm(0xaa), g.number(0x1p52), v)
	return g.New("VADDPD", low, g.New("VSUBPD", g.number(0x1p84+0x1p52), high))
}

func (g generator) uniform(t simd.Type) op {
	precision := map[int]int{4: 24, 8: 53}[t.Size]
	return g.New("VMULPD", g.number(1/float64(uint64(1)<<precision)), g.topBits(g.InRegister(simd.At(bits, 0)), precision))
}

func (g generator) inside(simd.Type) op {
	sign := g.Splat(simd.Int64, simd.Int64.SignBit())
	fraction := g.topBits(g.New("VXORPS", simd.At(bits, 0), sign), 53)
	g.Emit("VFMSUB132PD", g.number(0x1p-52), g.number(1), fraction)
	even, odd := g.layerWidths(0), g.layerWidths(1)
	x := g.New("VMULPD", g.New("VUNPCKLPD", odd, even), fraction)
	outside := g.Compare(simd.Float64, simd.GreaterEqual, g.New("VANDNPS", x, sign), g.New("VUNPCKHPD", odd, even))
	g.MaskBits(reg.RAX, simd.Float64, outside)
	g.JumpIfBits(reg.RAX, reg.RAX, simd.IsNot, "stopped")
	return x
}

// layerWidths loads, for every other word, the width of its layer and of the next.
// That is faster than two gathers.
func (g generator) layerWidths(first int) op {
	var pairs op
	for word := first; word < g.lanes(); word += 2 {
		g.Assign32(reg.RAX, simd.At(bits, 8*word))
		g.Emit("ANDL", constant("layers-1"), reg.EAX)
		switch pair := simd.At(widths, 0).Idx(reg.RAX, 8); {
		case pairs == nil:
			pairs = g.New(map[bool]string{false: "VBROADCASTF128", true: "VBROADCASTF64X2"}[g.AVX512], pair)
		default:
			pairs = g.New(map[bool]string{false: "VINSERTF128", true: "VINSERTF64X2"}[g.AVX512], simd.Imm(word/2), pair, pairs)
		}
	}
	return pairs
}
