package function

import (
	"fmt"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/pick"
)

// bindCompress keeps the indices of axis Ints[0] at which a vector is true. Chunks of
// that axis have length Ints[1], and Ints[2+c] indices are kept before chunk c.
func bindCompress(spec Spec) (Func, error) {
	if err := spec.check(2, 3); err != nil {
		return Func{}, err
	}
	axis := spec.param(0)
	return Func{
		Scratch: func(b *Block) int { return 8 * b.Out.Shape[axis] },
		Run: func(b *Block) error {
			kept := nd.As[int64](b.Scratch)[:b.Out.Shape[axis]]
			if err := findKept(kept, spec, b); err != nil {
				return err
			}
			var lengths, strides [usualRank]int
			positions := nd.View{DType: nd.Int64, Data: b.Scratch, Shape: lengths[:0], Strides: strides[:0]}
			for range b.Out.Shape {
				positions.Shape, positions.Strides = append(positions.Shape, 1), append(positions.Strides, 1)
			}
			positions.Shape[axis] = len(kept)
			pick.Index{Positions: &positions, Axis: axis, First: b.ArgsAt[0][axis]}.Take(&b.Out, &b.Args[0])
			return nil
		},
	}, nil
}

// bindNonzero gives the indices that [bindCompress] would keep. Its one argument is the vector.
func bindNonzero(spec Spec) (Func, error) {
	return Func{Run: func(b *Block) error { return findKept(nd.As[int64](b.Out.Bytes()), spec, b) }}, spec.check(1, 3)
}

// findKept finds a block's indices in the mask, which is its last argument.
func findKept(kept []int64, spec Spec, b *Block) error {
	axis, chunk, mask := spec.param(0), spec.param(1), len(b.Args)-1
	first := b.ArgsAt[mask][0]
	if pick.PositionsAfter(kept, &b.Args[mask], first, b.At[axis]-spec.param(2+first/chunk)) < len(kept) {
		return fmt.Errorf("%w: a mask changed after it was counted; its inputs must stay as they are", nd.ErrValue)
	}
	return nil
}
