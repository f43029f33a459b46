package sorting

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// orderStatistics gives the elements that sorting the last axis would put at some ranks.
// The ranks are in range, and have x's other axes.
func orderStatistics(x, ranks *node) *node {
	if x.DType.IsTime() {
		return ops.FromTimeKeys(orderStatistics(ops.TimeKeys(x), ranks), x.DType)
	}
	if x.DType.IsComplex() {
		return ops.TakeAlongAxis(x, ops.TakeAlongAxis(ArgSort(x, -1, Options{}), ranks, -1), -1)
	}
	return graph.Composite("select", "", x.DType, ranks.Shape, []*node{x, ranks}, func(e graph.Expander, args []*node) *node {
		x, ranks := args[0], args[1]
		axis := x.Rank() - 1
		length, wanted := x.Shape[axis], ranks.Shape[axis]
		if length <= longestLane(e) {
			return calls.Batched(calls.Builtin("select"), x.DType, axis, []int{wanted}, 20*float64(length)/float64(wanted), x, ranks)
		}
		chunk := min(max(e.TileBytes()/8/(x.Size()/length), shortestChunk), longestLane(e))
		if chunk/shrinkage < fewestBins*wanted {
			return ops.TakeAlongAxis(Sort(x, axis, Options{}), ranks, axis)
		}
		return fromKeys(newNarrowing(e, x, ranks, chunk).keys(), x.DType)
	})
}

const (
	// shrinkage is how much smaller than a chunk its histograms and its picked keys must be.
	shrinkage     = 16
	shortestChunk = 1 << 12
	fewestBins    = 4
)

// narrowing finds order statistics of long lanes. It knows a range of keys that holds each one.
// A pass over the data counts the keys in equal parts of each range, which narrows it to one part.
// Once the ranges hold few keys, a last pass picks those out.
type narrowing struct {
	graph.Expander
	x     *node
	chunk int
	// shape is that of the result, whose elements are the targets.
	shape   []int
	targets []target
	// Each range is 2**bits keys wide.
	bits int
}

// target is the key of some rank among the count that lie in the range from start.
type target struct{ start, count, rank int64 }

func newNarrowing(e graph.Expander, x, ranks *node, chunk int) *narrowing {
	if isCostly(x) {
		x = e.Keep(x)[0]
	}
	n := &narrowing{Expander: e, x: x, chunk: chunk, shape: ranks.Shape, bits: 8 * x.DType.Size()}
	start := int64(-1) << (n.bits - 1)
	if x.DType.Kind() != 'f' && n.bits > 16 {
		// Integers seldom use their whole width, so a pass for their extremes spares several.
		all := ops.ReduceOptions{}
		ends := e.Values(toKeys(ops.Reduce("min", x, all), exactKeys), toKeys(ops.Reduce("max", x, all), exactKeys))
		n.bits = bits.Len64(uint64(ends[1].Int64(0) - ends[0].Int64(0)))
		start = min(ends[0].Int64(0), math.MaxInt64-(1<<n.bits-1))
	}
	for _, rank := range tiles.Values[int64](calls.Value(e, ranks)) {
		n.targets = append(n.targets, target{start, int64(x.Shape[x.Rank()-1]), rank})
	}
	return n
}

// isCostly reports whether x is better held than computed again for each pass.
func isCostly(x *node) bool {
	const cheap = 64
	cost := 0.0
	for _, n := range graph.Sorted(x) {
		cost += max(n.Cost, 1) * float64(graph.Count(n.Space))
	}
	return cost > cheap*float64(x.Size())
}

func (n *narrowing) lanes() [][]target {
	return slices.Collect(slices.Chunk(n.targets, n.shape[len(n.shape)-1]))
}

// keys is the key of each target.
func (n *narrowing) keys() *node {
	for n.bits > 0 {
		if ranks, most := n.ranksAmongPicked(); most <= n.chunk/shrinkage {
			picked := n.sift("pick_keys", most)
			batch := n.shape[:len(n.shape)-1]
			return orderStatistics(n.Keep(ops.Reshape(picked, slices.Concat(batch, []int{-1})))[0], ranks)
		}
		n.narrow()
	}
	keys := make([]int64, len(n.targets))
	for i, t := range n.targets {
		keys[i] = t.start
	}
	return graph.FromDense(tiles.Wrap(keys, n.shape...))
}

// ranges lists a lane's distinct ranges in order.
func ranges(lane []target) []target {
	sorted := slices.SortedFunc(slices.Values(lane), func(a, b target) int { return compareStart(a, b.start) })
	return slices.CompactFunc(sorted, func(a, b target) bool { return a.start == b.start })
}

// ranksAmongPicked gives each target's rank among the keys in its lane's ranges, and the most keys that a lane has there.
func (n *narrowing) ranksAmongPicked() (*node, int) {
	var ranks []int64
	most := 0
	for _, lane := range n.lanes() {
		before, total := map[int64]int64{}, int64(0)
		for _, r := range ranges(lane) {
			before[r.start], total = total, total+r.count
		}
		for _, t := range lane {
			ranks = append(ranks, before[t.start]+t.rank)
		}
		most = max(most, int(total))
	}
	return graph.FromDense(tiles.Wrap(ranks, n.shape...)), most
}

// narrow makes one counting pass.
func (n *narrowing) narrow() {
	lanes, most := n.lanes(), 0
	for _, lane := range lanes {
		most = max(most, len(ranges(lane)))
	}
	binBits := min(bits.Len(uint(n.chunk/shrinkage/most))-1, n.bits)
	counts := tiles.Values[int64](n.Values(ops.Sum(n.sift("count_keys", most<<binBits, binBits), -2))[0])
	n.bits -= binBits
	for l, lane := range lanes {
		old := ranges(lane)
		for i := range lane {
			t := &lane[i]
			r, _ := slices.BinarySearchFunc(old, t.start, compareStart)
			for _, t.count = range counts[(l*most+r)<<binBits:][:1<<binBits] {
				if t.rank < t.count {
					break
				}
				t.start, t.rank = t.start+1<<n.bits, t.rank-t.count
			}
		}
	}
}

// sift applies a function that makes a result of some length from the keys of each chunk that lie in the ranges.
func (n *narrowing) sift(function string, length int, params ...int) *node {
	var starts []int64
	for _, lane := range n.lanes() {
		for _, t := range lane {
			starts = append(starts, t.start)
		}
		slices.Sort(starts[len(starts)-len(lane):])
	}
	axis := n.x.Rank() - 1
	shape := slices.Concat(n.shape[:axis], []int{calls.CeilDiv(n.x.Shape[axis], n.chunk), length})
	hints := graph.Hints{Align: append(calls.Ones(axis+1), length), Stored: true, Cost: 10 * float64(n.chunk) / float64(length)}
	return graph.Call(calls.Builtin(function, append([]int{n.chunk, n.bits}, params...)...), tiles.Int64, shape, hints,
		calls.AlignedBut(n.x, axis, graph.Window(axis, n.chunk, 0, n.chunk)),
		calls.AlignedBut(graph.FromDense(tiles.Wrap(starts, n.shape...)), axis, graph.Fixed(0, n.shape[axis])))
}

func compareStart(t target, start int64) int { return cmp.Compare(t.start, start) }
