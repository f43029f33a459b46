package function

import (
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/order"
)

// A lane too long for one task is sorted as records, in an array of shape (batch..., length, words).
// A record is an exact key, or a tied key and its index. Each block is one chunk of one lane.

// bindSortChunk sorts a chunk of a lane into records.
func bindSortChunk(spec Spec) (Func, error) {
	if err := spec.check(1, 0); err != nil {
		return Func{}, err
	}
	axis := len(spec.Args[0].Shape) - 1
	words := spec.Out.Shape[axis+1]
	return Func{Scratch: laneBuffers(words), Run: func(b *Block) error {
		x, out, room := &b.Args[0], nd.As[int64](b.Out.Bytes()), wordsOf(b)
		lane, n := laneAt(x, x.Offset), laneLength(x)
		if words == 1 {
			lane.Keys(out, order.Exact)
			order.Sort(out, room)
			return nil
		}
		keys, indices := room.take(n), room.take(n)
		lane.Keys(keys, order.Tied)
		order.ArgSort(indices, keys, out)
		for i, index := range indices {
			out[2*i], out[2*i+1] = keys[index], index+int64(b.At[axis])
		}
		return nil
	}}, nil
}

// bindMerge merges each two sorted runs of Ints[1] chunks, of Ints[0] records each. It fetches
// the records. Its second argument has the first key of every chunk of the two runs.
//
// Take the chunks in the order of their first keys. Chunk j of the result then comes from three
// of them: j, j+1, and the last one before j that belongs to the other run.
func bindMerge(spec Spec) (Func, error) {
	scratch := func(b *Block) int { return byteLen(b.Args[1]) }
	return Func{Scratch: scratch, Run: func(b *Block) error {
		chunk, run, axis := spec.param(0), spec.param(1), len(b.At)-2
		heads := nd.As[int64](rowMajor(b.Args[1], b.Scratch))
		headsA, headsB := heads[:min(run, len(heads))], heads[min(run, len(heads)):]
		first := b.ArgsAt[1][axis]
		j := b.At[axis]/chunk - first
		// before counts each run's chunks among the first n.
		before := func(n int) [2]int {
			n = min(n, len(heads))
			a := order.Precedence(headsA, headsB, n)
			return [2]int{a, n - a}
		}
		lo, next, hi := before(j), before(j+1), before(j+2)
		var runs [2]order.Run
		skip := 0
		for side := range runs {
			if lo[side] == next[side] && lo[side] > 0 {
				lo[side], skip = lo[side]-1, chunk
			}
			for c := lo[side]; c < hi[side]; c++ {
				from, to := slices.Clone(b.At), slices.Clone(b.At)
				for i, length := range b.Out.Shape {
					to[i] += length
				}
				from[axis] = (first + side*run + c) * chunk
				to[axis] = min(from[axis]+chunk, spec.Out.Shape[axis])
				records, err := b.Fetch(0, from, to)
				if err != nil {
					return err
				}
				runs[side][c-lo[side]] = nd.As[int64](records.Bytes())
			}
		}
		order.Merge(nd.As[int64](b.Out.Bytes()), runs[0], runs[1], laneLength(&b.Out), skip)
		return nil
	}}, spec.check(2, 2)
}
