package function

import (
	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/pick"
)

// Positions and values come in groups along their first axis, of which a block reads one.

// bindScatter reduces, as Data says, the rows of its second argument into the rows that the int64 positions
// in its first name. Index c of its first axis takes chunk c of the updates, whose length is Ints[0].
// A row that no position names has the bits in Ints[1:].
func bindScatter(spec Spec) (Func, error) {
	if err := spec.check(2, 2); err != nil {
		return Func{}, err
	}
	op, err := combinerOf(spec)
	chunk, blank := spec.param(0), bitsOf(spec.Out.DType, spec.Call.GetInts()[1:])
	return Func{Run: func(b *Block) error {
		repeat(b.Out.Bytes(), blank)
		var room [1 + usualRank]int
		for c := range b.Out.Shape[0] {
			lo, hi := c*chunk, min((c+1)*chunk, b.Args[0].Shape[1])
			positions, values := narrowed(slab(&b.Args[0], 0), 0, lo, hi, room[:0:1]), narrowed(slab(&b.Args[1], 0), 0, lo, hi, room[1:1])
			out := slab(&b.Out, c)
			pick.Index{Positions: &positions, First: b.At[1]}.Combine(op, &out, &values)
		}
		return nil
	}}, err
}

// bindPut is its third argument, with the rows that the positions in its first name replaced by the rows of its second.
func bindPut(spec Spec) (Func, error) {
	return Func{Run: func(b *Block) error {
		nd.Copy(b.Out, b.Args[2])
		positions, values := slab(&b.Args[0], 0), slab(&b.Args[1], 0)
		pick.Index{Positions: &positions, First: b.At[0]}.Put(&b.Out, &values)
		return nil
	}}, spec.check(3, 0)
}
