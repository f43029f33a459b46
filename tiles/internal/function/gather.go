package function

import (
	"fmt"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/pick"
)

// bindGather picks from its first argument along axis Ints[0], at the int64 positions in its second.
// With a chunk length and a blank in Ints[1:], index c of the first axis picks only from chunk c.
func bindGather(spec Spec) (Func, error) {
	if err := spec.check(2, 1); err != nil {
		return Func{}, err
	}
	axis := spec.param(0)
	if len(spec.Call.GetInts()) < 3 {
		return Func{Run: func(b *Block) error {
			if !(pick.Index{Positions: &b.Args[1], Axis: axis, First: b.ArgsAt[0][axis]}).Take(&b.Out, &b.Args[0]) {
				return errOutside(b, axis)
			}
			return nil
		}}, nil
	}
	chunk, blank := spec.param(1), bitsOf(spec.Out.DType, spec.Call.GetInts()[2:])
	return Func{Run: func(b *Block) error {
		repeat(b.Out.Bytes(), blank)
		var room [usualRank]int
		for c := range b.Out.Shape[0] {
			lo, first := (b.At[0]+c)*chunk, b.ArgsAt[0][axis]
			x := narrowed(slab(&b.Args[0], 0), axis-1, lo-first, min(lo+chunk, spec.Args[0].Shape[axis])-first, room[:0])
			out, positions := slab(&b.Out, c), slab(&b.Args[1], c)
			pick.Index{Positions: &positions, Axis: axis - 1, First: lo}.Take(&out, &x)
		}
		return nil
	}}, nil
}

// errOutside is for a position that the block's first argument does not have.
func errOutside(b *Block, axis int) error {
	first := b.ArgsAt[0][axis]
	return fmt.Errorf("%w: an index lies outside [%d, %d) along axis %d", nd.ErrIndex, first, first+b.Args[0].Shape[axis], axis)
}

// bitsOf is the element whose bits some of a call's integers hold.
func bitsOf(t nd.DType, ints []int64) []byte {
	element := make([]byte, t.Size())
	copy(element, nd.BytesOf(ints))
	return element
}
