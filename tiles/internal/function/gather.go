package function

import (
	"fmt"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// gathering picks elements of x along an axis. The three views have one rank, and x and positions broadcast.
type gathering struct {
	out, x, positions *nd.View
	axis              int
	// first is the position of x's first element along the axis.
	first int
	// Positions from lo up to but excluding hi are picked. The others give the bits of blank.
	lo, hi int
	blank  [2]uint64
}

// shortRow is the length up to which starting a row costs more than its elements, so that a gather goes down columns.
const shortRow = 4

// run gathers the part of out that begins at start and spans its axes from outer on.
// It reports whether it picked every position.
func (g *gathering) run(outer int, start place) bool {
	var room [usualRank]loop
	loops := room[:0]
	for axis := outer; axis < len(g.out.Shape); axis++ {
		step := place{g.out.Strides[axis], broadcastStride(g.x, axis), broadcastStride(g.positions, axis)}
		if axis == g.axis {
			step[1] = 0
		}
		loops = nest(loops, loop{g.out.Shape[axis], step})
	}
	if last := len(loops) - 1; last > 0 && loops[last].n <= shortRow && loops[last-1].n > loops[last].n {
		loops[last-1], loops[last] = loops[last], loops[last-1]
	}
	start[1] += (g.lo - g.first) * g.x.Strides[g.axis]
	switch g.out.DType.Size() {
	case 1:
		return gather[uint8](g, loops, start)
	case 2:
		return gather[uint16](g, loops, start)
	case 4:
		return gather[uint32](g, loops, start)
	case 8:
		return gather[uint64](g, loops, start)
	}
	return gather[complex128](g, loops, start)
}

func gather[T word](g *gathering, loops []loop, start place) bool {
	all, x, positions := nd.As[T](g.out.Data), nd.As[T](g.x.Data), nd.As[int64](g.positions.Data)
	picked, blank := true, nd.As[T](nd.BytesOf(g.blank[:]))[0]
	eachRow(loops, start, func(at place, row loop) {
		to, from, next := at[0], at[1], at[2]
		lo, count, stride := g.lo, uint(g.hi-g.lo), g.x.Strides[g.axis]
		if p := int(positions[next]) - lo; row.step == (place{1, 1, 0}) && uint(p) < count {
			copy(all[to:][:row.n], x[from+p*stride:])
			return
		}
		for range row.n {
			if p := int(positions[next]) - lo; uint(p) < count {
				all[to] = x[from+p*stride]
			} else {
				all[to], picked = blank, false
			}
			to, from, next = to+row.step[0], from+row.step[1], next+row.step[2]
		}
	})
	return picked
}

func newGathering(b *Block, positions *nd.View, axis int) (g gathering, start place) {
	x, first := &b.Args[0], b.ArgsAt[0][axis]
	g = gathering{out: &b.Out, x: x, positions: positions, axis: axis, first: first, lo: first, hi: first + x.Shape[axis]}
	return g, place{b.Out.Offset, x.Offset, positions.Offset}
}

// bindGather picks from its first argument along axis Ints[0], at the int64 positions in its second.
// With a chunk length and a blank in Ints[1:], index c of the first axis picks only from chunk c.
func bindGather(spec Spec) (Func, error) {
	if err := spec.check(2, 1); err != nil {
		return Func{}, err
	}
	axis := spec.param(0)
	if len(spec.Call.GetInts()) < 3 {
		return Func{Run: func(b *Block) error {
			if g, start := newGathering(b, &b.Args[1], axis); !g.run(0, start) {
				return fmt.Errorf("%w: an index lies outside [%d, %d) along axis %d", nd.ErrIndex, g.lo, g.hi, axis)
			}
			return nil
		}}, nil
	}
	chunk, blank := spec.param(1), uint64(spec.Call.GetInts()[2])
	return Func{Run: func(b *Block) error {
		g, start := newGathering(b, &b.Args[1], axis)
		g.blank[0] = blank
		for c := range b.Out.Shape[0] {
			g.lo = (b.At[0] + c) * chunk
			g.hi = min(g.lo+chunk, spec.Args[0].Shape[axis])
			g.run(1, start)
			start[0], start[2] = start[0]+b.Out.Strides[0], start[2]+broadcastStride(g.positions, 0)
		}
		return nil
	}}, nil
}
