package function

import (
	"math"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/neural"
)

// bindNorm divides float32 rows by their root mean squares, and multiplies them by a vector. Its integer has the bits of the epsilon.
func bindNorm(spec Spec) (Func, error) {
	if err := spec.check(2, 1); err != nil {
		return Func{}, err
	}
	const sharedElements = 4 << 10
	length, epsilon := lastOf(spec.Out.Shape), math.Float32frombits(uint32(spec.param(0)))
	return Func{
		Scratch: func(b *Block) int { return roomForArgs(b.Args) },
		Run: func(b *Block) error {
			args, _ := packArgs(b.Args, b.Scratch)
			x, weights, out := nd.As[float32](args[0]), nd.As[float32](args[1]), nd.As[float32](b.Out.Bytes())
			if len(x) != len(out) || len(weights) != length {
				return errCutRows
			}
			b.divide(len(x)/length, max(sharedElements/length, 1), func(lo, hi int) {
				for at := lo * length; at < hi*length; at += length {
					neural.Normalize(out[at:], x[at:][:length], weights, epsilon)
				}
			})
			return nil
		},
	}, nil
}
