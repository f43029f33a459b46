package function

import (
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/order"
)

// A lane too long for one task is sorted as records, in an array of shape (batch..., length, words).
// A record is an exact key, or a tied key and its index. Each block lies in one lane.

// bindSortRun sorts a stretch of a lane into records.
func bindSortRun(spec Spec) (Func, error) {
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

// bindMerge merges each Ints[2] sorted runs of Ints[1] chunks, of Ints[0] records each. A block is one chunk.
// It fetches the records. Its second argument has the first key of every chunk of the runs.
func bindMerge(spec Spec) (Func, error) {
	scratch := func(b *Block) int { return 3*byteLen(b.Args[1]) + 2*byteLen(b.Out) }
	return Func{Scratch: scratch, Run: func(b *Block) error {
		chunk, axis, room := spec.param(0), len(b.At)-2, wordsOf(b)
		count, first := laneLength(&b.Args[1]), b.ArgsAt[1][axis]
		heads, byHead, spare := room.take(count), room.take(count), room.take(count)
		laneAt(&b.Args[1], b.Args[1].Offset).Keys(heads, order.Exact)
		order.ArgSort(byHead, heads, spare)
		chunks, skipped := mergeWindow(byHead, b.At[axis]/chunk-first, spec.param(1), spec.param(2))
		pieces := order.Pieces{Words: laneLength(&b.Out)}
		for _, c := range chunks {
			lo, hi := slices.Clone(b.At), slices.Clone(b.At)
			for i, length := range b.Out.Shape {
				hi[i] += length
			}
			lo[axis] = (first + int(c)) * chunk
			hi[axis] = min(lo[axis]+chunk, spec.Out.Shape[axis])
			records, err := b.Fetch(0, lo, hi)
			if err != nil {
				return err
			}
			pieces.Lists = append(pieces.Lists, nd.As[int64](records.Bytes()))
		}
		pieces.Merge(nd.As[int64](b.Out.Bytes()), room, skipped*chunk)
		return nil
	}}, spec.check(2, 3)
}

// mergeWindow lists the chunks that chunk j of a merge comes from, and says how many chunks' worth of their
// records come before it. In the order of their first keys, they are the next as many as there
// are runs, and the last earlier one of each run but the first's.
func mergeWindow(byHead []int64, j, runLength, runs int) (chunks []int64, skipped int) {
	latest := slices.Repeat([]int64{-1}, runs)
	for _, c := range byHead[:j] {
		latest[int(c)/runLength] = c
	}
	latest[int(byHead[j])/runLength] = -1
	latest = slices.DeleteFunc(latest, func(c int64) bool { return c < 0 })
	chunks = slices.Concat(latest, byHead[j:min(j+runs, len(byHead))])
	slices.Sort(chunks)
	return chunks, len(latest)
}
