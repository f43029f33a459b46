package function

import (
	"bytes"
	"fmt"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/pick"
)

// bindCompress keeps the indices of axis Ints[0] at which a vector is true, or else the elements at which a mask of
// the same shape is. Chunks of that axis have length Ints[1], and Ints[2+c] are kept before chunk c.
func bindCompress(spec Spec) (Func, error) {
	if err := spec.check(2, 3); err != nil {
		return Func{}, err
	}
	if len(spec.Args[1].Shape) > 1 {
		return Func{
			Scratch: func(b *Block) int { return byteLen(b.Args[0]) + byteLen(b.Args[1]) },
			Run:     func(b *Block) error { return compressPacked(spec, b) },
		}, nil
	}
	// Elements that lie cache lines apart are quicker by their indices, since many can then be waited for at once.
	const sparse = 8
	axis := spec.param(0)
	isDenseVector := len(spec.Out.Shape) == 1 && spec.Out.Shape[0] > spec.Args[0].Shape[0]/sparse
	return Func{
		Scratch: func(b *Block) int { return 8 * b.Out.Shape[axis] },
		Run: func(b *Block) error {
			if isDenseVector && b.Args[0].IsPacked() && b.Args[1].IsPacked() {
				return compressPacked(spec, b)
			}
			kept := nd.As[int64](b.Scratch)[:b.Out.Shape[axis]]
			if err := findKept(kept, spec, b); err != nil {
				return err
			}
			var room [2][usualRank]int
			positions := listedInScratch(b, axis, len(kept), &room)
			pick.Index{Positions: &positions, Axis: axis, First: b.ArgsAt[0][axis]}.Take(&b.Out, &b.Args[0])
			return nil
		},
	}, nil
}

// listedInScratch is the int64 positions at the start of a block's scratch, laid along one of its axes.
func listedInScratch(b *Block, axis, count int, room *[2][usualRank]int) nd.View {
	positions := nd.View{DType: nd.Int64, Data: b.Scratch, Shape: room[0][:0], Strides: room[1][:0]}
	for range b.Out.Shape {
		positions.Shape, positions.Strides = append(positions.Shape, 1), append(positions.Strides, 1)
	}
	positions.Shape[axis] = count
	return positions
}

// bindExpand is the reverse of [bindCompress]. It copies its first argument, with the second's parts along axis Ints[0]
// where the third is true. A block is given just as many parts as it needs.
func bindExpand(spec Spec) (Func, error) {
	if err := spec.check(3, 1); err != nil {
		return Func{}, err
	}
	axis := spec.param(0)
	if len(spec.Args[1].Shape) == 1 {
		return Func{Scratch: func(b *Block) int { return byteLen(b.Args[1]) + byteLen(b.Args[2]) }, Run: expandPacked}, nil
	}
	return Func{
		Scratch: func(b *Block) int { return 8 * b.Out.Shape[axis] },
		Run: func(b *Block) error {
			values := &b.Args[1]
			count := pick.PositionsAfter(nd.As[int64](b.Scratch)[:b.Out.Shape[axis]], &b.Args[2], 0, 0)
			if count != values.Shape[axis] {
				return errMaskChanged
			}
			if nd.Copy(b.Out, b.Args[0]); count > 0 {
				var room [2][usualRank]int
				positions := listedInScratch(b, axis, count, &room)
				pick.Index{Positions: &positions, Axis: axis}.Put(&b.Out, values)
			}
			return nil
		},
	}, nil
}

// expandPacked serves a mask that has a flag for each element.
func expandPacked(b *Block) error {
	values := &b.Args[1]
	flags := rowMajor(b.Args[2], b.Scratch[byteLen(*values):])
	if bytes.Count(flags, []byte{1}) != values.Len() {
		return errMaskChanged
	}
	if nd.Copy(b.Out, b.Args[0]); values.Len() > 0 {
		pick.Expand(b.Out.Bytes(), rowMajor(*values, b.Scratch), flags, b.Out.DType.Size())
	}
	return nil
}

// bindNonzero gives the indices that [bindCompress] would keep. Its one argument is the vector.
func bindNonzero(spec Spec) (Func, error) {
	return Func{Run: func(b *Block) error { return findKept(nd.As[int64](b.Out.Bytes()), spec, b) }}, spec.check(1, 3)
}

var errMaskChanged = fmt.Errorf("%w: a mask changed after it was counted; its inputs must stay as they are", nd.ErrValue)

// maskOf is a block's last argument, the position at which that begins, and how many of its true flags belong to earlier blocks.
func maskOf(spec Spec, b *Block) (mask *nd.View, first, skip int) {
	axis, chunk, last := spec.param(0), spec.param(1), len(b.Args)-1
	first = b.ArgsAt[last][0]
	return &b.Args[last], first, b.At[axis] - spec.param(2+first/chunk)
}

// findKept finds a block's indices in the mask.
func findKept(kept []int64, spec Spec, b *Block) error {
	if mask, first, skip := maskOf(spec, b); pick.PositionsAfter(kept, mask, first, skip) < len(kept) {
		return errMaskChanged
	}
	return nil
}

// compressPacked needs no indices. It packs into the scratch any argument that is not packed.
func compressPacked(spec Spec, b *Block) error {
	mask, _, skip := maskOf(spec, b)
	x, size := rowMajor(b.Args[0], b.Scratch), b.Out.DType.Size()
	flags := rowMajor(*mask, b.Scratch[min(len(x), len(b.Scratch)):])
	lo, _ := pick.Pass(flags, skip)
	n, missing := pick.Pass(flags[lo:], b.Out.Len())
	if missing > 0 {
		return errMaskChanged
	}
	pick.Compress(b.Out.Bytes(), x[lo*size:], flags[lo:lo+n], size)
	return nil
}
