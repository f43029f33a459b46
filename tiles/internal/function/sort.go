package function

import (
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/order"
)

// laneBuffers asks for some buffers of keys, as long as the first argument's lanes.
func laneBuffers(count int) func(b *Block) int {
	return func(b *Block) int { return 8 * count * laneLength(&b.Args[0]) }
}

// bindSort sorts along the last axis. Any Ints are ascending ranks, at which it only partitions.
func bindSort(spec Spec) (Func, error) {
	if spec.Out.DType.Size() == 8 {
		return sortByKeys[int64](spec, 8), spec.check(1, 0)
	}
	return sortByKeys[int32](spec, 4), spec.check(1, 0)
}

func sortByKeys[K order.Key](spec Spec, keySize int) Func {
	// So many keys stay in the fastest cache, between turning into keys and turning back.
	const cachedKeys = 1024
	ranks := spec.Call.GetInts()
	// An element as large as its key turns into it in place.
	inPlace := spec.Out.DType.Size() == keySize
	buffers := 2
	if inPlace {
		buffers = 1
	}
	return Func{Scratch: func(b *Block) int { return keySize * buffers * laneLength(&b.Args[0]) }, Run: func(b *Block) error {
		x, n := &b.Args[0], laneLength(&b.Args[0])
		spare, keys := nd.As[K](b.Scratch)[:n], nd.As[K](b.Scratch)[n:]
		// arrange takes one lane, or several that follow each other in memory.
		arrange := func(out []byte, from order.Lane) {
			if inPlace {
				keys = nd.As[K](out)
			}
			keys = keys[:len(out)/x.DType.Size()]
			order.Keys(keys, from, order.Exact)
			for rest := keys; len(rest) > 0; rest = rest[n:] {
				if len(ranks) == 0 {
					order.SortWith(b.Divide, rest[:n], spare)
				} else {
					order.Select(rest[:n], spare, ranks)
				}
			}
			order.Values(out, x.DType, keys)
		}
		if lanes := cachedKeys / max(n, 1); inPlace && lanes > 1 && n > 0 && x.IsPacked() {
			from := order.Lane{DType: x.DType, Data: x.Data, Offset: x.Offset, Stride: 1}
			for out := range slices.Chunk(b.Out.Bytes(), lanes*n*keySize) {
				arrange(out, from)
				from.Offset += lanes * n
			}
			return nil
		}
		eachItem(b, len(x.Shape)-1, func(out []byte, at place) { arrange(out, laneAt(x, at[0])) })
		return nil
	}}
}

// bindArgSort gives the indices that would do what [bindSort] does. A full sort is stable.
func bindArgSort(spec Spec) (Func, error) {
	if len(spec.Args) == 1 && spec.Args[0].DType.IsComplex() {
		return Func{Scratch: laneBuffers(order.ComplexWords), Run: func(b *Block) error {
			eachItem(b, len(b.Out.Shape)-1, func(out []byte, at place) {
				order.Team(b.Divide).ArgSelectComplex(nd.As[int64](out), laneAt(&b.Args[0], at[0]), wordsOf(b), spec.Call.GetInts())
			})
			return nil
		}}, nil
	}
	return Func{Scratch: laneBuffers(2), Run: func(b *Block) error {
		x, room := &b.Args[0], wordsOf(b)
		keys, spare := room.take(laneLength(x)), room.take(laneLength(x))
		eachItem(b, len(x.Shape)-1, func(out []byte, at place) {
			laneAt(x, at[0]).Keys(keys, order.Tied)
			order.Team(b.Divide).ArgSelect(nd.As[int64](out), keys, spare, spec.Call.GetInts())
		})
		return nil
	}}, spec.check(1, 0)
}

// bindSelect gives the elements that sorting a lane would put at the ranks in its second argument.
func bindSelect(spec Spec) (Func, error) {
	scratch := func(b *Block) int { return 16 * (laneLength(&b.Args[0]) + laneLength(&b.Args[1])) }
	return Func{Scratch: scratch, Run: func(b *Block) error {
		x, wanted, room := &b.Args[0], &b.Args[1], wordsOf(b)
		keys, spare := room.take(laneLength(x)), room.take(laneLength(x))
		ranks, ascending := room.take(laneLength(wanted)), room.take(laneLength(wanted))
		eachItem(b, len(x.Shape)-1, func(out []byte, at place) {
			laneAt(x, at[0]).Keys(keys, order.Exact)
			laneAt(wanted, at[1]).Keys(ranks, order.Exact)
			copy(ascending, ranks)
			slices.Sort(ascending)
			order.Select(keys, spare, ascending)
			for i, rank := range ranks {
				ranks[i] = keys[rank]
			}
			order.Values(out, x.DType, ranks)
		})
		return nil
	}}, spec.check(2, 0)
}

// packedArgument asks for room to pack the first argument.
func packedArgument(b *Block) int { return byteLen(b.Args[0]) }

// bindKeys turns elements into keys, by the mapping Ints[0].
func bindKeys(spec Spec) (Func, error) {
	return Func{Scratch: packedArgument, Run: func(b *Block) error {
		lane := order.Lane{DType: b.Args[0].DType, Data: rowMajor(b.Args[0], b.Scratch), Stride: 1}
		lane.Keys(nd.As[int64](b.Out.Bytes()), order.Mapping(spec.param(0)))
		return nil
	}}, spec.check(1, 1)
}

// bindFromKeys turns exact keys back into elements.
func bindFromKeys(spec Spec) (Func, error) {
	return Func{Scratch: packedArgument, Run: func(b *Block) error {
		order.Values(b.Out.Bytes(), b.Out.DType, nd.As[int64](rowMajor(b.Args[0], b.Scratch)))
		return nil
	}}, spec.check(1, 0)
}

// bindProbe is [bindSearch] for one vector of sorted elements, whose keys are less by Ints[0].
func bindProbe(spec Spec) (Func, error) {
	return Func{Run: func(b *Block) error {
		sorted := &b.Args[0]
		nd.Copy(b.Out, b.Args[1])
		lane := order.Lane{DType: sorted.DType.Stored(), Data: sorted.Data, Offset: sorted.Offset, Stride: sorted.Strides[0]}
		lane.Probe(nd.As[int64](b.Out.Bytes()), sorted.Shape[0], int64(spec.param(0)), spec.param(1) != 0)
		return nil
	}}, spec.check(2, 2)
}

// bindSearch counts, for each chunk of Ints[0] sorted keys, those that are below each key of its
// second argument, or not above it if Ints[1] is set. The chunks make the first axis.
func bindSearch(spec Spec) (Func, error) {
	return Func{Scratch: packedArgument, Run: func(b *Block) error {
		sorted, out := nd.As[int64](rowMajor(b.Args[0], b.Scratch)), nd.As[int64](b.Out.Bytes())
		nd.Copy(b.Out, b.Args[1])
		count := len(out) / b.Out.Shape[0]
		for chunk := range slices.Chunk(sorted, spec.param(0)) {
			order.Search(out[:count], chunk, spec.param(1) != 0)
			out = out[count:]
		}
		return nil
	}}, spec.check(2, 2)
}
