package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// The packing kernels' registers.
var (
	fromFirst, fromAt, fromRow, fromRow3 = reg.RSI, reg.RAX, reg.R8, reg.R9
	toFirst, toAt, toRow, toRow3         = reg.R14, reg.RBX, reg.R10, reg.R11
	ahead, rowsLeft                      = reg.R13, reg.R15
)

func startMove(e simd.Typed, name string) {
	e.SizedKernel(name, "move")
	e.Fetch(fromFirst, "from")
	e.Fetch(fromRow, "fromRow")
	e.Fetch(toFirst, "to")
	e.Fetch(toRow, "toRow")
	e.Fetch(ahead, "ahead")
	e.Fetch(rowsLeft, "rows")
}

// alongRow runs vector from fromAt and toAt to the end of a row, with the mask tail for what is left over.
func alongRow(e simd.Typed, tail op, vector func(mask op)) {
	e.Fetch(left, "cols")
	e.RepeatThen(left, e.Width(), func() {
		vector(nil)
		e.Advance(fromAt, e.Bytes)
		e.Advance(toAt, e.Bytes)
	}, func() { vector(tail) })
}

func copyKernel(e simd.Typed) {
	startMove(e, "copy")
	tail := e.TailLanes(e.T, "cols", e.Width())
	vector := func(mask op) {
		v := e.ReadInto(e.Register(0), e.T, simd.At(fromAt, 0), mask)
		e.PrefetchStream(simd.Far, simd.At(fromAt, 0).Idx(ahead, 1))
		e.Write(simd.At(toAt, 0), e.T, v, mask)
	}
	e.CountDown(rowsLeft, 1, func() {
		e.Assign(fromAt, fromFirst)
		e.Assign(toAt, toFirst)
		alongRow(e, tail, vector)
		e.Increase(fromFirst, fromRow)
		e.Increase(toFirst, toRow)
	})
	e.Return()
}

// A transposer takes a vector's worth of source rows at a time, four columns wide.
type transposer struct {
	simd.Typed
	fromRows simd.Steps
}

func transposeKernel(e simd.Typed) {
	startMove(e, "transpose")
	t, toRows := transposer{e, e.NewSteps(fromRow, 4, fromRow3)}, e.NewSteps(toRow, 4, toRow3)
	e.CountDown(rowsLeft, e.Width(), func() {
		e.Assign(fromAt, fromFirst)
		e.Assign(toAt, toFirst)
		e.Fetch(left, "cols")
		e.CountDown(left, 4, func() {
			if !e.NEON {
				t.prefetch()
			}
			if e.T.Size == 4 {
				t.singles()
			} else {
				t.doubles()
			}
			for col := range 4 {
				e.Copy(toRows.At(toAt, col), e.Register(col))
			}
			e.Advance(fromAt, 4*e.T.Size)
			e.Locate(toAt, simd.At(toAt, 0).Idx(toRow, 4))
		})
		e.Locate(fromFirst, simd.At(fromFirst, 0).Idx(fromRow, uint8(e.Width())))
		e.Advance(toFirst, e.Bytes)
	})
	e.Return()
}

func (t transposer) prefetch() {
	for first := 0; first < t.Width(); first += 4 {
		t.Locate(cursor, simd.At(fromAt, 0).Idx(ahead, 1))
		if first > 0 {
			t.Locate(cursor, simd.At(cursor, 0).Idx(fromRow, 4))
		}
		for row := range 4 {
			t.Prefetch(simd.Far, t.fromRows.At(cursor, row))
		}
	}
}

// join loads each 16 bytes of a register from its own place, which saves a round of shuffles. NEON has no second half.
func (t transposer) join(low, high operand.Mem, to int) {
	v := t.Register(to)
	if t.Copy(simd.Low(v, 16), low); !t.NEON {
		t.Set("VINSERTF128", simd.Imm(1), high, v, v)
	}
}

// interleave fills register to and the next from registers x and y.
func (t transposer) interleave(to int, elements simd.Type, x, y int) {
	for half := range 2 {
		t.Interleave(t.Register(to+half), elements, half, t.Register(x), t.Register(y))
	}
}

func (t transposer) singles() {
	t.Locate(cursor, simd.At(fromAt, 0).Idx(fromRow, 4))
	for row := range 4 {
		t.join(t.fromRows.At(fromAt, row), t.fromRows.At(cursor, row), row)
	}
	for i := 0; i < 4; i += 2 {
		t.interleave(4+i, simd.Float32, i, i+1)
	}
	for i := range 2 {
		t.interleave(2*i, simd.Float64, 4+i, 6+i)
	}
}

func (t transposer) doubles() {
	for col := 0; col < 4; col += 2 {
		at := func(row int) operand.Mem { return t.fromRows.At(fromAt, row).Offset(8 * col) }
		t.join(at(0), at(2), 4)
		t.join(at(1), at(3), 5)
		t.interleave(col, simd.Float64, 4, 5)
	}
}
