package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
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
	simd.Typed
	aRows simd.Steps // six of them
	// lastLanes is the mask of a row's last vector.
	lastLanes     op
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

func tileKernel(e simd.Typed) {
	e.SizedKernel("tiles", "tileRun")
	lastLanes := e.ArgLanes(e.T, "lastLanes")
	e.Fetch(aRow, "aRow")
	aRows := e.NewSteps(aRow, 6, aRow3, aRow5)
	e.Fetch(aStep, "aStep")
	e.Fetch(bStep, "bStep")
	e.Fetch(bAhead, "bAhead")
	e.Assign(tileIndex, simd.Imm(0))
	tallest := []int{12, 6}
	if e.Registers == 32 {
		tallest = []int{12, 12, 8, 6}
	}
	when := func(field string, n, rows, vectors int) {
		e.If(e.Arg(field), simd.Is, n, tile{e, aRows, lastLanes, rows, vectors, field == "inTurn"}.run)
	}
	widest := len(tallest)
	when("inTurn", 1, tallest[widest-1], widest)
	when("vectors", loneRowVectors, 1, loneRowVectors)
	for i, limit := range tallest {
		e.If(e.Arg("vectors"), simd.Is, i+1, func() {
			for _, rows := range []int{12, 8, 6, 4, 3, 2, 1} {
				if rows <= limit {
					when("rows", rows, rows, i+1)
				}
			}
		})
	}
	e.Return()
}

func (t tile) sum(row, vector int) op { return t.Register(row*t.vectors + vector) }

// spare is the ith register after the sums.
func (t tile) spare(i int) op { return t.sum(t.rows, i) }

// edge is mask for the last vector of a row, and nil for the others.
func (t tile) edge(vector int, mask op) op {
	if vector == t.vectors-1 {
		return mask
	}
	return nil
}

func (t tile) run() {
	t.Comment(t.rows, " rows of ", t.vectors, " vectors")
	next := t.NewLabel("tile")
	t.Label(next)
	t.locate("a", aUpper)
	t.locate("b", bAt)
	t.locate("c", cAt)
	if t.rows > 6 {
		t.Locate(aLower, simd.At(aUpper, 0).Idx(aRow3, 2))
	}
	if t.inTurn {
		t.chooseRow()
	}
	t.If(t.Arg("depth"), simd.AtLeast, prefetchDepth, t.prefetchC)
	for i := range t.rows * t.vectors {
		t.Zero(t.Register(i))
	}
	t.Fetch(left, "depth")
	t.WithMask(t.T, t.Arg("lastLanes"), t.lastLanes, func(mask op) {
		if mask == nil || !t.NEON { // whose masked loads are too long to repeat
			t.Repeat(left, unroll, func() {
				t.prefetchA()
				for range unroll {
					t.step(mask)
				}
			})
		}
		t.CountDown(left, 1, func() { t.step(mask) })
		t.store(mask)
	})
	t.Advance(tileIndex, 1)
	t.JumpIf(tileIndex, simd.Below, t.Arg("count"), next)
	t.Return()
}

func (t tile) locate(matrix string, to reg.Register) {
	t.Product(to, t.Arg(matrix+"Next"), tileIndex)
	t.Increase(to, t.Arg(matrix))
}

func (t tile) prefetchC() {
	t.Assign(cursor, cAt)
	t.Assign(left, simd.Imm(t.rows))
	t.CountDown(left, 1, func() {
		for at := 0; at < t.vectors*t.Bytes; at += simd.Line {
			t.Prefetch(simd.Near, simd.At(cursor, at))
		}
		t.Prefetch(simd.Near, simd.At(cursor, t.vectors*t.Bytes-1))
		t.Increase(cursor, t.Arg("cRow"))
	})
}

// chooseRow gives the first tiles a row each to prefetch, and the others one that is in the cache.
func (t tile) chooseRow() {
	t.Product(aWanted, tileIndex, aRow)
	t.Increase(aWanted, t.Arg("aAhead"))
	t.Increase(aWanted, aUpper)
	t.AssignIf(tileIndex, simd.AtLeast, simd.Imm(t.rows), aWanted, aUpper)
}

func (t tile) prefetchA() {
	switch {
	case t.inTurn:
		t.Prefetch(simd.Far, simd.At(aWanted, 0))
		t.Locate(aWanted, simd.At(aWanted, 0).Idx(aStep, unroll))
	case !t.NEON: // whose narrow tiles have no instructions to spare
		t.Fetch(cursor, "aAhead")
		t.Increase(cursor, aUpper)
		for row := range t.rows {
			if row == 6 {
				t.Locate(cursor, simd.At(cursor, 0).Idx(aRow3, 2))
			}
			t.Prefetch(simd.Far, t.aRows.At(cursor, row%6))
		}
	}
}

// step adds the product of one column of A and one row of B.
func (t tile) step(mask op) {
	b := func(vector int) op { return t.spare(1 + vector%4) } // a lone row needs each vector only once
	for row := range t.rows {
		a := t.Factor(t.spare(0), t.T, t.aRows.At([]reg.Register{aUpper, aLower}[row/6], row%6))
		for v := range t.vectors {
			for i := v; row == 0 && v%t.Together == 0 && i < min(v+t.Together, t.vectors); i++ {
				t.readB(i, mask, b(i))
			}
			t.Do(t.sum(row, v), simd.MulAdd, a, b(v))
		}
	}
	t.Increase(aUpper, aStep)
	if t.rows > 6 {
		t.Increase(aLower, aStep)
	}
	t.Increase(bAt, bStep)
}

func (t tile) readB(vector int, mask, to op) {
	at := simd.At(bAt, vector*t.Bytes)
	t.ReadInto(to, t.T, at, t.edge(vector, mask))
	if vector*t.Bytes%simd.Line == 0 {
		t.PrefetchStream(simd.Near, at.Idx(bAhead, 1))
	}
}

func (t tile) store(mask op) {
	t.Fetch(left, "cRow")
	each := func(visit func(sum, mask op, at operand.Mem)) {
		t.Assign(cursor, cAt)
		for row := range t.rows {
			for v := range t.vectors {
				visit(t.sum(row, v), t.edge(v, mask), simd.At(cursor, v*t.Bytes))
			}
			t.Increase(cursor, left)
		}
	}
	t.If(t.Arg("accumulate"), simd.Is, 1, func() {
		each(func(sum, mask op, at operand.Mem) {
			if mask == nil {
				t.Do(sum, simd.Add, sum, at)
			} else {
				t.Do(sum, simd.Add, sum, t.ReadInto(t.spare(0), t.T, at, mask))
			}
		})
	})
	each(func(sum, mask op, at operand.Mem) { t.Write(at, t.T, sum, mask) })
}
