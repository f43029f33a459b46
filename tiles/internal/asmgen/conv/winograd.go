package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

// The transforms' registers.
var (
	pixels, pixelRow, pixelRow3 = reg.RSI, reg.R8, reg.R9
	points, point, point3       = reg.RBX, reg.R10, reg.R11
	cursor, planesLeft          = reg.RAX, reg.R15
)

// eachPlane starts a transform, and runs body for every channel or filter.
func eachPlane(s shuffler, name string, before, body func()) {
	s.Kernel(name+s.Suffix(), "transform")
	s.loadOrders()
	s.MOVQ(s.Arg("pixels"), pixels)
	s.MOVQ(s.Arg("pixelRow"), pixelRow)
	s.LEAQ(emit.At(pixelRow, 0).Idx(pixelRow, 2), pixelRow3)
	s.MOVQ(s.Arg("points"), points)
	s.MOVQ(s.Arg("point"), point)
	s.LEAQ(emit.At(point, 0).Idx(point, 2), point3)
	s.MOVQ(s.Arg("planes"), planesLeft)
	before()
	s.Repeat(planesLeft, 1, func() {
		body()
		s.ADDQ(s.Arg("pixelPlane"), pixels)
		s.ADDQ(s.Arg("pointPlane"), points)
	})
}

// pointRow addresses row i of the 4×4 points.
func pointRow(s shuffler, i int) func(j int) operand.Mem {
	base := points
	if i > 0 {
		base = cursor
		first := emit.At(points, 0)
		s.LEAQ([]operand.Mem{first.Idx(point, 4), first.Idx(point, 8), first.Idx(point3, 4)}[i-1], base)
	}
	return func(j int) operand.Mem { return emit.Strided(base, point, point3, j) }
}

type quad [4]reg.Register

// inputRow transforms row i of the pixels, in the five registers from first on. Register 15 is scratch.
func inputRow(s shuffler, i, first int) quad {
	d := quad{s.V(first), s.V(first + 1), s.V(first + 2), s.V(first + 3)}
	low, high := s.V(first+4), s.V(15)
	for j := 0; j < 4; j += 2 {
		at := emit.Strided(pixels, pixelRow, pixelRow3, i).Offset(j * s.Size)
		s.Read(at, nil, low)
		s.Read(at.Offset(s.Width), nil, high)
		s.pick(0, low, high, d[j])
		s.pick(1, low, high, d[j+1])
	}
	s.Sub(d[0], d[2], d[0])
	s.Add(d[1], d[2], low)
	s.Sub(d[2], d[1], d[2])
	s.Sub(d[1], d[3], d[3])
	return quad{d[0], low, d[2], d[3]}
}

func inputKernel(s shuffler) {
	combine := func(i int, op func(x, y, to operand.Op), x, y quad) {
		at := pointRow(s, i)
		for j := range 4 {
			op(x[j], y[j], s.V(15))
			s.Write(s.V(15), nil, at(j))
		}
	}
	eachPlane(s, "toPoints", func() {}, func() {
		second, third := inputRow(s, 1, 0), inputRow(s, 2, 5)
		combine(0, s.Sub, inputRow(s, 0, 10), third)
		combine(1, s.Add, second, third)
		combine(2, s.Sub, third, second)
		combine(3, s.Sub, second, inputRow(s, 3, 10))
	})
	s.Return()
}

// fold reduces four values to two: even = m0+m1+m2 and odd = m1-m2-m3.
func fold(s shuffler, m quad, even, odd reg.Register) {
	s.Add(m[0], m[1], even)
	s.Add(even, m[2], even)
	s.Sub(m[1], m[2], odd)
	s.Sub(odd, m[3], odd)
}

func outputKernel(s shuffler) {
	const residue = 12 // sums x-x, which is NaN unless x is finite
	m := quad{s.V(8), s.V(9), s.V(10), s.V(11)}
	evens, odds := quad{s.V(0), s.V(1), s.V(2), s.V(3)}, quad{s.V(4), s.V(5), s.V(6), s.V(7)}
	eachPlane(s, "toPixels", func() { s.Zero(residue) }, func() {
		for i := range 4 {
			at := pointRow(s, i)
			for j := range 4 {
				s.Read(at(j), nil, m[j])
			}
			fold(s, m, evens[i], odds[i])
		}
		fold(s, evens, m[0], m[2])
		fold(s, odds, m[1], m[3])
		for _, pixel := range m {
			s.Sub(pixel, pixel, s.V(0))
			s.VORPS(s.V(0), s.V(residue), s.V(residue))
		}
		for i := range 2 {
			s.merge(m[2*i], m[2*i+1], s.V(0), s.V(1))
			at := emit.Strided(pixels, pixelRow, pixelRow3, i)
			s.Write(s.V(0), nil, at)
			s.Write(s.V(1), nil, at.Offset(s.Width))
		}
	})
	s.LaneBits(emit.Unordered, s.V(residue), s.V(residue), s.V(0), reg.EAX)
	s.MOVQ(reg.RAX, s.Arg("notFinite"))
	s.Return()
}
