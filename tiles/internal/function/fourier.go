package function

import (
	"fmt"
	"sync"

	"github.com/troupe-array/troupe/tiles/fourier"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// bindFourier transforms whole lines. Ints has the kind, the length and the axis, and Floats has the scale.
func bindFourier(spec Spec) (Func, error) {
	if err := spec.check(1, 3); err != nil {
		return Func{}, err
	}
	axis, shape := spec.param(2), spec.Out.Shape
	t := fourier.Transform{Kind: fourier.Kind(spec.param(0)), N: spec.param(1), Part: spec.Out.DType.Part()}
	in, out := t.Kind.Lengths(t.N)
	if axis < 0 || axis >= len(shape) || shape[axis] != out || spec.Args[0].Shape[axis] != in || len(spec.Call.GetFloats()) != 1 {
		return Func{}, fmt.Errorf("a transform of %d points along axis %d cannot give shape %v", t.N, axis, shape)
	}
	t.Scale, t.Abreast = spec.Call.GetFloats()[0], nd.Count(shape[axis+1:])
	if t.Columns = t.Abreast > 1; !t.Columns {
		t.Abreast = nd.Count(shape[:axis])
	}
	plan := sync.OnceValue(t.Plan)
	return Func{Scratch: func(*Block) int { return t.ScratchBytes() }, Run: func(b *Block) error {
		x := &b.Args[0]
		var room [usualRank]loop
		loops := room[:0]
		for other, n := range b.Out.Shape {
			if other != axis {
				loops = nest(loops, loop{n, place{b.Out.Strides[other], x.Strides[other]}})
			}
		}
		eachRow(loops, place{b.Out.Offset, x.Offset}, func(at place, row loop) {
			to := fourier.Lines{Data: b.Out.Data, Offset: at[0], Step: b.Out.Strides[axis], Next: row.step[0]}
			from := fourier.Lines{Data: x.Data, Offset: at[1], Step: x.Strides[axis], Next: row.step[1]}
			plan().Run(to, from, row.n, b.Scratch, b.Divide)
		})
		return nil
	}}, nil
}

// bindRoots turns each integer k into exp(-2πi k/Ints[0]), to the last place however large k is.
func bindRoots(spec Spec) (Func, error) {
	table := sync.OnceValue(func() *fourier.Roots { return fourier.NewRoots(spec.param(0)) })
	return Func{Scratch: packedArgument, Run: func(b *Block) error {
		powers := nd.As[uint64](rowMajor(b.Args[0], b.Scratch))
		if b.Out.DType == nd.Complex64 {
			fillRoots(nd.As[complex64](b.Out.Bytes()), powers, table(), uint64(spec.param(0)))
		} else {
			fillRoots(nd.As[complex128](b.Out.Bytes()), powers, table(), uint64(spec.param(0)))
		}
		return nil
	}}, spec.check(1, 1)
}

func fillRoots[C complex64 | complex128](out []C, powers []uint64, roots *fourier.Roots, n uint64) {
	for i, k := range powers[:len(out)] {
		if k >= n {
			k %= n
		}
		out[i] = C(roots.At(int(k)))
	}
}
