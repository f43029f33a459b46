package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

const (
	unroll = 4
	// loneRowVectors is the width of a tile of one row, as in package gemm.
	loneRowVectors = 8
	// From this depth on, a tile lasts long enough to hide the fetching of its part of C.
	prefetchDepth = 64
)

// tile is a block of C that is held in registers.
type tile struct {
	*emit.Emitter
	rows, vectors int
	// inTurn has each tile of a run prefetch one row of A, and not all of them.
	inTurn bool
}

// The tile kernel's registers.
var (
	aUpper, aLower     = reg.RAX, reg.RBX // rows 0 and 6
	aWanted            = reg.RBX          // what a tile of up to six rows prefetches in its turn
	aRow, aRow3, aRow5 = reg.R8, reg.R9, reg.R10
	aStep              = reg.R11
	bAt, bStep, bAhead = reg.RSI, reg.R12, reg.R13
	cAt, tileIndex     = reg.R14, reg.R15
	left, cursor       = reg.RCX, reg.RDX
)

func tileKernel(e *emit.Emitter) {
	e.Kernel("tiles"+e.Suffix(), "tileRun")
	e.SetMask(e.Arg("lastLanes"), e.Mask(0))
	e.MOVQ(e.Arg("aRow"), aRow)
	e.LEAQ(emit.At(aRow, 0).Idx(aRow, 2), aRow3)
	e.LEAQ(emit.At(aRow, 0).Idx(aRow, 4), aRow5)
	e.MOVQ(e.Arg("aStep"), aStep)
	e.MOVQ(e.Arg("bStep"), bStep)
	e.MOVQ(e.Arg("bAhead"), bAhead)
	e.XORQ(tileIndex, tileIndex)
	tallest := []int{12, 6}
	if e.AVX512() {
		tallest = []int{12, 12, 8, 6}
	}
	widest := len(tallest)
	e.If(e.Arg("inTurn"), 1, tile{e, tallest[widest-1], widest, true}.run)
	e.If(e.Arg("vectors"), loneRowVectors, tile{e, 1, loneRowVectors, false}.run)
	for i, limit := range tallest {
		e.If(e.Arg("vectors"), i+1, func() {
			for _, rows := range []int{12, 8, 6, 4, 3, 2, 1} {
				if rows <= limit {
					e.If(e.Arg("rows"), rows, tile{e, rows, i + 1, false}.run)
				}
			}
		})
	}
	e.Return()
}

func (t tile) sum(row, vector int) int { return row*t.vectors + vector }

// spare is the ith register after the sums.
func (t tile) spare(i int) reg.Register { return t.V(t.rows*t.vectors + i) }

// edge is mask for the last vector of a row, and nil for the others.
func (t tile) edge(vector int, mask reg.Register) reg.Register {
	if vector == t.vectors-1 {
		return mask
	}
	return nil
}

func (t tile) run() {
	t.Commentf("%d rows of %d vectors", t.rows, t.vectors)
	next := t.NewLabel("tile")
	t.Mark(next)
	t.locate("a", aUpper)
	t.locate("b", bAt)
	t.locate("c", cAt)
	if t.rows > 6 {
		t.LEAQ(emit.At(aUpper, 0).Idx(aRow3, 2), aLower)
	}
	if t.inTurn {
		t.chooseRow()
	}
	t.prefetchC()
	for i := range t.rows * t.vectors {
		t.Zero(i)
	}
	t.MOVQ(t.Arg("depth"), left)
	t.WithMask(t.Arg("lastLanes"), 0, func(mask reg.Register) {
		t.Repeat(left, unroll, func() {
			t.prefetchA()
			for range unroll {
				t.step(mask)
			}
		})
		t.Repeat(left, 1, func() { t.step(mask) })
		t.store(mask)
	})
	t.INCQ(tileIndex)
	t.CMPQ(tileIndex, t.Arg("count"))
	t.JL(next)
	t.Return()
}

func (t tile) locate(matrix string, to reg.Register) {
	t.MOVQ(t.Arg(matrix+"Next"), to)
	t.IMULQ(tileIndex, to)
	t.ADDQ(t.Arg(matrix), to)
}

func (t tile) prefetchC() {
	skip := t.NewLabel("shallow")
	t.CMPQ(t.Arg("depth"), emit.Int(prefetchDepth))
	t.JL(skip)
	t.MOVQ(cAt, cursor)
	t.MOVQ(operand.I32(t.rows), left)
	t.Repeat(left, 1, func() {
		for at := 0; at < t.vectors*t.Width; at += emit.Line {
			t.PREFETCHT0(emit.At(cursor, at))
		}
		t.PREFETCHT0(emit.At(cursor, t.vectors*t.Width-1))
		t.ADDQ(t.Arg("cRow"), cursor)
	})
	t.Mark(skip)
}

// chooseRow gives the first tiles a row each to prefetch, and the others one that is in the cache.
func (t tile) chooseRow() {
	t.MOVQ(tileIndex, aWanted)
	t.IMULQ(aRow, aWanted)
	t.ADDQ(t.Arg("aAhead"), aWanted)
	t.ADDQ(aUpper, aWanted)
	t.CMPQ(tileIndex, emit.Int(t.rows))
	t.CMOVQGE(aUpper, aWanted)
}

func (t tile) prefetchA() {
	if t.inTurn {
		t.PREFETCHT1(emit.At(aWanted, 0))
		t.LEAQ(emit.At(aWanted, 0).Idx(aStep, unroll), aWanted)
		return
	}
	t.MOVQ(t.Arg("aAhead"), cursor)
	t.ADDQ(aUpper, cursor)
	for row := range t.rows {
		if row == 6 {
			t.LEAQ(emit.At(cursor, 0).Idx(aRow3, 2), cursor)
		}
		t.PREFETCHT1(rowOf(cursor, row%6))
	}
}

// rowOf addresses one of the six rows of A that start at base.
func rowOf(base reg.Register, row int) operand.Mem {
	at := emit.At(base, 0)
	return []operand.Mem{at, at.Idx(aRow, 1), at.Idx(aRow, 2), at.Idx(aRow3, 1), at.Idx(aRow, 4), at.Idx(aRow5, 1)}[row]
}

// step adds the product of one column of A and one row of B.
func (t tile) step(mask reg.Register) {
	for row := range t.rows {
		t.Broadcast(rowOf([]reg.Register{aUpper, aLower}[row/6], row%6), t.spare(0))
		for v := range t.vectors {
			b := t.spare(1 + v%4) // a lone row needs each vector only once
			if row == 0 {
				t.readB(v, mask, b)
			}
			t.MulAdd(t.spare(0), b, t.V(t.sum(row, v)))
		}
	}
	t.ADDQ(aStep, aUpper)
	if t.rows > 6 {
		t.ADDQ(aStep, aLower)
	}
	t.ADDQ(bStep, bAt)
}

func (t tile) readB(vector int, mask, to reg.Register) {
	at := emit.At(bAt, vector*t.Width)
	t.Read(at, t.edge(vector, mask), to)
	if vector*t.Width%emit.Line == 0 {
		t.PREFETCHT0(at.Idx(bAhead, 1))
	}
}

func (t tile) store(mask reg.Register) {
	t.MOVQ(t.Arg("cRow"), left)
	each := func(visit func(sum, mask reg.Register, at operand.Mem)) {
		t.MOVQ(cAt, cursor)
		for row := range t.rows {
			for v := range t.vectors {
				visit(t.V(t.sum(row, v)), t.edge(v, mask), emit.At(cursor, v*t.Width))
			}
			t.ADDQ(left, cursor)
		}
	}
	t.If(t.Arg("accumulate"), 1, func() {
		each(func(sum, mask reg.Register, at operand.Mem) {
			if mask == nil {
				t.Add(sum, at, sum)
				return
			}
			t.Read(at, mask, t.spare(0))
			t.Add(sum, t.spare(0), sum)
		})
	})
	each(t.Write)
}
