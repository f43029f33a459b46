package function

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/filter"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// bindSpline has each slab of coefficients answer the points whose taps start in it. The value's axes are the slabs, the points
// and the coefficients' last. The other arguments are coordinates. Ints has the number of taps, the distance
// between slabs and the limits of a [filter.Spline], and Floats has its pieces.
func bindSpline(spec Spec) (Func, error) {
	if err := spec.check(2, 1+len(spec.Args)); err != nil {
		return Func{}, err
	}
	taps, hop := spec.param(0), spec.param(1)
	if taps < 1 || taps > filter.MostTaps || len(spec.Call.GetFloats()) != taps*taps {
		return Func{}, fmt.Errorf("a spline cannot have %d taps", taps)
	}
	spline := filter.Spline{Pieces: slices.Collect(slices.Chunk(spec.Call.GetFloats(), taps))}
	for axis := range spec.Args[1:] {
		spline.Limits = append(spline.Limits, spec.param(2+axis))
	}
	return Func{Scratch: func(b *Block) int { return (len(b.Args) - 1) * byteLen(b.Args[1]) }, Run: func(b *Block) error {
		coordinates := make([][]float64, len(b.Args)-1)
		for axis := range coordinates {
			coordinates[axis] = nd.As[float64](rowMajor(b.Args[1+axis], b.Scratch[axis*byteLen(b.Args[1]):]))
		}
		s, out, slabs := spline, nd.As[float64](b.Out.Bytes()), b.Args[0]
		s.Data, s.Strides = nd.As[float64](slabs.Data), slabs.Strides[1:]
		for i := range b.Out.Shape[0] {
			s.Offset, s.From, s.To = slabs.Offset+i*slabs.Strides[0], (b.At[0]+i)*hop, (b.At[0]+i+1)*hop
			s.Interpolate(out[i*len(out)/b.Out.Shape[0]:][:len(out)/b.Out.Shape[0]], coordinates)
		}
		return nil
	}}, nil
}
