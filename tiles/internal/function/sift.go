package function

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/order"
)

// siftBatch is how many keys are sifted at a time, in the first-level cache.
const siftBatch = 1024

// sieve takes the keys that lie in range i to a chunk's result, and returns the part that is still to be used.
type sieve func(out []int64, ranges order.Ranges, i int, keys []int64) []int64

// bindSift makes a result for each chunk of Ints[0] elements of each lane, from the exact keys
// that lie in some ranges of 2**Ints[1]. The second argument has each lane's starts of
// ranges, ascending and perhaps repeated. The value's shape is (batch..., chunks, result).
func bindSift(spec Spec, blank int64, take sieve) (Func, error) {
	scratch := func(b *Block) int { return 8 * (2*min(siftBatch, laneLength(&b.Args[0])) + laneLength(&b.Args[1])) }
	return Func{Scratch: scratch, Run: func(b *Block) error {
		x, room, chunk := &b.Args[0], wordsOf(b), spec.param(0)
		batch := min(siftBatch, laneLength(x))
		keys, spare, starts := room.take(batch), room.take(batch), room.take(laneLength(&b.Args[1]))
		repeat(b.Out.Bytes(), nd.BytesOf([]int64{blank}))
		eachItem(b, len(x.Shape)-1, func(out []byte, at place) {
			laneAt(&b.Args[1], at[1]).Keys(starts, order.Exact)
			ranges := order.Ranges{Starts: slices.Compact(starts), Bits: spec.param(1)}
			lane, left := laneAt(x, at[0]), laneLength(x)
			for result := range slices.Chunk(nd.As[int64](out), laneLength(&b.Out)) {
				for end := max(left-chunk, 0); left > end; {
					n := min(batch, left-end)
					lane.Keys(keys[:n], order.Exact)
					ranges.Each(keys[:n], spare, func(i int, inside []int64) { result = take(result, ranges, i, inside) })
					lane.Offset, left = lane.Offset+n*lane.Stride, left-n
				}
			}
		})
		return nil
	}}, spec.check(2, 2)
}

// bindCountKeys sifts into a histogram of 2**Ints[2] bins for each range.
func bindCountKeys(spec Spec) (Func, error) {
	if err := spec.check(2, 3); err != nil {
		return Func{}, err
	}
	binBits := spec.param(2)
	return bindSift(spec, 0, func(out []int64, ranges order.Ranges, i int, keys []int64) []int64 {
		bins, start, shift := out[i<<binBits:], ranges.Starts[i], uint(ranges.Bits-binBits)&63
		for _, key := range keys {
			bins[uint64(key-start)>>shift]++
		}
		return out
	})
}

// bindPickKeys sifts into a list of the keys, which it fills up with the largest key.
func bindPickKeys(spec Spec) (Func, error) {
	return bindSift(spec, math.MaxInt64, func(out []int64, _ order.Ranges, _ int, keys []int64) []int64 {
		return out[copy(out, keys):]
	})
}
