package function

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/order"
)

// keysAtOnce is how many keys are made at a time, in the first-level cache.
const keysAtOnce = 1024

// eachKeys visits the keys of a lane's elements from lo up to hi, a few at a time, until visit returns false.
func eachKeys(lane order.Lane, lo, hi int, mapping order.Mapping, room []int64, visit func(keys []int64, first int) bool) bool {
	for lane.Offset += lo * lane.Stride; lo < hi; lo, lane.Offset = lo+keysAtOnce, lane.Offset+keysAtOnce*lane.Stride {
		keys := room[:min(keysAtOnce, hi-lo)]
		if lane.Keys(keys, mapping); !visit(keys, lo) {
			return false
		}
	}
	return true
}

func occurrences(data []byte) []order.Occurrence {
	return unsafe.Slice((*order.Occurrence)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(order.Occurrence{})))
}

// bindCensus makes an item of [order.Occurrence]s for each Ints[0] indices of its argument's first axis. That
// is a vector, whose exact keys it counts, or such items. If they do not fit, an item's first count is -1.
func bindCensus(spec Spec) (Func, error) {
	scratch := func(b *Block) int {
		size := nd.WholeLines(8*keysAtOnce + 4*order.SlotsPerKey*b.Out.Shape[1])
		if len(b.Args[0].Shape) > 1 {
			size += byteLen(b.Args[0])
		}
		return size
	}
	return Func{Scratch: scratch, Run: func(b *Block) error {
		x, chunk, room := &b.Args[0], spec.param(0), b.Out.Shape[1]
		keys, slots := nd.As[int64](b.Scratch)[:keysAtOnce], nd.As[int32](b.Scratch[8*keysAtOnce:])[:order.SlotsPerKey*room]
		var earlier []order.Occurrence
		if len(x.Shape) > 1 {
			earlier = occurrences(rowMajor(*x, b.Scratch[nd.WholeLines(8*len(keys)+4*len(slots)):]))
		}
		for item := range b.Out.Shape[0] {
			out := occurrences(b.Out.Bytes())[item*room:][:room]
			census, lo, hi, fits := order.NewCensus(out, slots), item*chunk, min((item+1)*chunk, x.Shape[0]), true
			if earlier == nil {
				fits = eachKeys(laneAt(x, x.Offset), lo, hi, order.Exact, keys, func(keys []int64, first int) bool {
					return census.Add(keys, b.ArgsAt[0][0]+first)
				})
			}
			for i := lo * room; earlier != nil && i < hi*room && fits; i++ {
				fits = earlier[i].Count == 0 || earlier[i].Count > 0 && census.Merge(earlier[i])
			}
			if !fits {
				out[0].Count = -1
			}
		}
		return nil
	}}, spec.check(1, 1)
}

func setOf(spec Spec, words []byte) order.Set {
	return order.Set{Least: spec.Call.GetInts()[0], Greatest: spec.Call.GetInts()[1], Words: nd.As[uint64](words)}
}

// bindSet makes the words of an [order.Set], whose range is Ints, of the tied keys of a vector.
func bindSet(spec Spec) (Func, error) {
	return Func{Scratch: func(*Block) int { return 8 * keysAtOnce }, Run: func(b *Block) error {
		x, set := &b.Args[0], setOf(spec, b.Out.Bytes())
		clear(set.Words)
		eachKeys(laneAt(x, x.Offset), 0, x.Shape[0], order.Tied, wordsOf(b), func(keys []int64, _ int) bool {
			set.Insert(keys)
			return true
		})
		return nil
	}}, spec.check(1, 2)
}

// bindInSet tests whether the set that is its second argument has the tied key of each element of its first.
func bindInSet(spec Spec) (Func, error) {
	return Func{Scratch: func(b *Block) int { return 8*keysAtOnce + byteLen(b.Args[0]) }, Run: func(b *Block) error {
		flags, set := b.Out.Bytes(), setOf(spec, b.Args[1].Bytes())
		lane := order.Lane{DType: b.Args[0].DType, Data: rowMajor(b.Args[0], b.Scratch[8*keysAtOnce:]), Stride: 1}
		eachKeys(lane, 0, len(flags), order.Tied, nd.As[int64](b.Scratch[:8*keysAtOnce]), func(keys []int64, first int) bool {
			set.Contains(flags[first:], keys)
			return true
		})
		return nil
	}}, spec.check(2, 2)
}
