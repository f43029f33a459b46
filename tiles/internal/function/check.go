package function

import (
	"bytes"
	"fmt"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// bindCheckIndex counts int64 indices from the start of axis Ints[0], whose length is Ints[1].
func bindCheckIndex(spec Spec) (Func, error) {
	if err := spec.check(1, 2); err != nil {
		return Func{}, err
	}
	axis, length := spec.param(0), int64(spec.param(1))
	return Func{Run: func(b *Block) error {
		out := nd.As[int64](b.Out.Bytes())
		for i, index := range nd.As[int64](rowMajor(b.Args[0], b.Out.Bytes())) {
			position := index + length&(index>>63)
			if uint64(position) >= uint64(length) {
				return fmt.Errorf("%w: index %d is out of bounds for axis %d with size %d", nd.ErrIndex, index, axis, length)
			}
			out[i] = position
		}
		return nil
	}}, nil
}

// bindRequire is its first argument, but fails with the message in Data where its second is false.
// That is a ValueError, or if it has an integer, an OverflowError.
func bindRequire(spec Spec) (Func, error) {
	class := nd.ErrValue
	if len(spec.Call.GetInts()) > 0 {
		class = nd.ErrOverflow
	}
	return Func{Run: func(b *Block) error {
		if bytes.IndexByte(rowMajor(b.Args[1], b.Out.Bytes()), 0) >= 0 {
			return fmt.Errorf("%w: %s", class, spec.Call.GetData())
		}
		nd.Copy(b.Out, b.Args[0])
		return nil
	}}, spec.check(2, 0)
}
