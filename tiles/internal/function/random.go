package function

import (
	"math/bits"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/random"
)

// A sampler fills a packed vector with a stream's elements from first on.
type sampler func(out nd.View, key [2]uint64, first uint64)

func bindUniform(spec Spec) (Func, error) { return bindRandom(spec, random.Uniform) }

func bindNormal(spec Spec) (Func, error) { return bindRandom(spec, random.Normal) }

// bindIntegers draws uint64 values below Ints[2], where 0 stands for 2**64.
func bindIntegers(spec Spec) (Func, error) {
	if err := spec.check(0, 3); err != nil {
		return Func{}, err
	}
	span := uint64(spec.Call.GetInts()[2])
	if span == 0 {
		return bindRandom(spec, random.Bits)
	}
	// Lemire's method: the high word of a product is even once these few low words are refused.
	refused := -span % span
	return bindRandom(spec, func(out nd.View, key [2]uint64, first uint64) {
		random.Bits(out, key, first)
		values := nd.As[uint64](out.Bytes())
		for i, drawn := range values {
			high, low := bits.Mul64(drawn, span)
			for retry := key; low < refused; {
				retry[1] += 1 << 48
				random.Bits(nd.Packed(nd.Uint64, nd.BytesOf(values[i:]), 1), retry, first+uint64(i))
				high, low = bits.Mul64(values[i], span)
			}
			values[i] = high
		}
	})
}

// bindRandom gives each element the number of the stream Ints[:2] that its row-major position names.
func bindRandom(spec Spec, sample sampler) (Func, error) {
	if err := spec.check(0, 2); err != nil {
		return Func{}, err
	}
	key := [2]uint64{uint64(spec.Call.GetInts()[0]), uint64(spec.Call.GetInts()[1])}
	return Func{Run: func(b *Block) error {
		run := nd.Packed(b.Out.DType, b.Out.Data, 0)
		eachRun(b, spec.Out.Shape, func(offset, position, n int) {
			run.Offset, run.Shape[0] = offset, n
			sample(run, key, uint64(position))
		})
		return nil
	}}, nil
}

// eachRun visits, in order, the runs of a block's elements that are adjacent in the whole value of a shape.
// It passes each one's offset in Out, and its row-major position in the value.
func eachRun(b *Block, shape []int, visit func(offset, position, n int)) {
	var room [usualRank]loop
	loops, start := room[:0], place{b.Out.Offset}
	for axis, n := range b.Out.Shape {
		stride := nd.Count(shape[axis+1:])
		loops = nest(loops, loop{n, place{b.Out.Strides[axis], stride}})
		start[1] += b.At[axis] * stride
	}
	if len(loops) > 0 && loops[len(loops)-1].step[1] != 1 {
		loops = append(loops, loop{n: 1})
	}
	eachRow(loops, start, func(at place, row loop) { visit(at[0], at[1], row.n) })
}
