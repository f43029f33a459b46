package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// The transforms' registers.
var (
	pixels, pixelRow, pixelRow3 = reg.RSI, reg.R8, reg.R9
	points, point, point3       = reg.RBX, reg.R10, reg.R11
	cursor, planesLeft          = reg.RAX, reg.R15
)

// A transform goes between 4×4 points and the pixels of a cell.
type transform struct {
	shuffler
	pixelRows, points simd.Steps
}

func newTransform(s shuffler, name string) transform {
	t := transform{shuffler: s}
	s.SizedKernel(name, "transform")
	s.loadOrders()
	s.Fetch(pixels, "pixels")
	s.Fetch(pixelRow, "pixelRow")
	t.pixelRows = s.NewSteps(pixelRow, 4, pixelRow3)
	s.Fetch(points, "points")
	s.Fetch(point, "point")
	t.points = s.NewSteps(point, 4, point3)
	s.Fetch(planesLeft, "planes")
	return t
}

// eachPlane runs body for every channel or filter.
func (t transform) eachPlane(body func()) {
	t.CountDown(planesLeft, 1, func() {
		body()
		t.Increase(pixels, t.Arg("pixelPlane"))
		t.Increase(points, t.Arg("pointPlane"))
	})
}

// pointRow addresses row i of the 4×4 points.
func (t transform) pointRow(i int) func(j int) operand.Mem {
	base := points
	if i > 0 {
		base = cursor
		first := simd.At(points, 0)
		t.Locate(base, []operand.Mem{first.Idx(point, 4), first.Idx(point, 8), first.Idx(point3, 4)}[i-1])
	}
	return func(j int) operand.Mem { return t.points.At(base, j) }
}

type quad [4]op

func (t transform) quad(first int) quad {
	return quad{t.Register(first), t.Register(first + 1), t.Register(first + 2), t.Register(first + 3)}
}

// inputRow transforms row i of the pixels, in the five registers from first on. Register 15 is scratch.
func (t transform) inputRow(i, first int) quad {
	d, low, high := t.quad(first), t.Register(first+4), t.Register(15)
	for j := 0; j < 4; j += 2 {
		at := t.pixelRows.At(pixels, i).Offset(j * t.T.Size)
		t.Copy(low, at)
		t.Copy(high, at.Offset(t.Bytes))
		t.pick(0, low, high, d[j])
		t.pick(1, low, high, d[j+1])
	}
	return quad{t.Do(d[0], simd.Sub, d[0], d[2]), t.Do(low, simd.Add, d[1], d[2]), t.Do(d[2], simd.Sub, d[2], d[1]), t.Do(d[3], simd.Sub, d[1], d[3])}
}

func inputKernel(s shuffler) {
	t := newTransform(s, "to points")
	combine := func(i int, o simd.Operation, x, y quad) {
		at := t.pointRow(i)
		for j := range 4 {
			t.Copy(at(j), t.Do(t.Register(15), o, x[j], y[j]))
		}
	}
	t.eachPlane(func() {
		second, third := t.inputRow(1, 0), t.inputRow(2, 5)
		combine(0, simd.Sub, t.inputRow(0, 10), third)
		combine(1, simd.Add, second, third)
		combine(2, simd.Sub, third, second)
		combine(3, simd.Sub, second, t.inputRow(3, 10))
	})
	t.Return()
}

// fold reduces four values to two: even = m0+m1+m2 and odd = m1-m2-m3.
func (t transform) fold(m quad, even, odd op) {
	t.Do(even, simd.Add, t.Do(even, simd.Add, m[0], m[1]), m[2])
	t.Do(odd, simd.Sub, t.Do(odd, simd.Sub, m[1], m[2]), m[3])
}

func outputKernel(s shuffler) {
	t := newTransform(s, "to pixels")
	evens, odds, m := t.quad(0), t.quad(4), t.quad(8)
	residue := t.Register(12) // sums x-x, which is NaN unless x is finite
	low, high := t.Register(0), t.Register(1)
	t.Zero(residue)
	t.eachPlane(func() {
		for i := range 4 {
			at := t.pointRow(i)
			for j := range 4 {
				t.Copy(m[j], at(j))
			}
			t.fold(m, evens[i], odds[i])
		}
		t.fold(evens, m[0], m[2])
		t.fold(odds, m[1], m[3])
		for _, pixel := range m {
			t.Update(residue, simd.Or, simd.Float32, t.Do(low, simd.Sub, pixel, pixel))
		}
		for i := range 2 {
			t.merge(m[2*i], m[2*i+1], low, high)
			at := t.pixelRows.At(pixels, i)
			t.Copy(at, low)
			t.Copy(at.Offset(t.Bytes), high)
		}
	})
	t.ReportNaNs("notFinite", t.T, residue)
	t.Return()
}
