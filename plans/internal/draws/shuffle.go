package draws

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/sorting"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/variates"
)

// Order is the indices below n in a random order.
func (s *Stream) Order(n int) *node {
	graph.CheckShape([]int{n})
	return s.orders(Sampler("order", false, 0), nil, n, 1)
}

// Permutation is x in a random order along an axis.
func (s *Stream) Permutation(x *node, axis int) *node {
	axis = ops.Axis(axis, x.Rank())
	return ops.Take(x, s.Order(x.Shape[axis]), axis)
}

// Permuted shuffles each lane of x along an axis by itself.
func (s *Stream) Permuted(x *node, axis int) *node {
	axis = ops.Axis(axis, x.Rank())
	lanes := slices.Delete(slices.Clone(x.Shape), axis, axis+1)
	return ops.TakeAlongAxis(x, ops.MoveAxis(s.orders(Sampler("order", false, 0), lanes, x.Shape[axis], 1), -1, axis), axis)
}

// orders has a row of shuffled indices for each of some lanes. The shuffles go from the last place down to stop.
func (s *Stream) orders(sampler variates.Sampler, lanes []int, length, stop int) *node {
	start := s.Mark()
	orders := s.values(draw{sampler, lanes, length, []*node{ops.Strong(ops.Int(stop))}})
	if orders.Size() == 0 || length <= stop {
		return orders
	}
	masked := sampler.Name == "order"
	return graph.Composite("shuffle", fmt.Sprint(masked, stop), tiles.Int64, orders.Shape, []*node{orders, start}, func(e graph.Expander, args []*node) *node {
		if length*tiles.Int64.Size() <= e.TaskBytes()/2 {
			return args[0]
		}
		// RandomState's integers mask their bits, and Generator's do not.
		bounds, count := ops.ArangeInts(tiles.Int64, int64(length-1), int64(stop-1), -1), graph.Count(lanes)
		partners := (&Stream{Pending: args[1]}).Draw(Sampler("integers_to", masked, 0), []int{count, length - stop}, []*node{ops.Int(0), bounds})
		partners = ops.Concatenate([]*node{ops.BroadcastTo(graph.Iota(stop), []int{count, stop}), ops.Flip(partners, []int{1})}, 1)
		firsts := ops.Mul(ops.Count(tiles.Int64, []int{count, 1}), ops.Int(length))
		swapped := unwind(e, ops.Ravel(ops.Add(partners, firsts)))
		return graph.Reshape(ops.Sub(graph.Reshape(swapped, partners.Shape), firsts), orders.Shape)
	})
}

// unwind is what swapping each place with its partner, from the last place down, makes of the indices. It
// needs only sorts and gathers, and so little memory.
//
// A place ends with what its partner held at its turn. That is the partner's own index, unless a later place
// has the same partner, and left there what it held itself. And what a place holds at its turn was
// left by the nearest later place whose partner it is. Those chains are short, and are followed by doubling.
func unwind(e graph.Expander, partners *node) *node {
	n := partners.Size()
	partners, places := e.Keep(partners)[0], graph.Iota(n)
	none := ops.Full(ops.Strong(ops.Int(-1)), []int{1})

	givers := ops.ScatterReduce("min", ops.Where(ops.Apply("less", partners, places), partners, none), places, n)
	origins := e.Keep(ops.Where(ops.Apply("less", givers, ops.Int(n)), givers, places))[0]
	for moved := true; moved; {
		further := e.Keep(ops.Take(origins, origins, 0))[0]
		moved = calls.Value(e, ops.Reduce("any", ops.Apply("not_equal", further, origins), ops.ReduceOptions{})).Int64(0) != 0
		origins = further
	}

	grouped := e.Keep(sorting.ArgSort(partners, 0, sorting.Options{}))[0]
	shared := sorting.Sort(partners, 0, sorting.Options{})
	followed := ops.Apply("equal", ops.Range(shared, 0, 0, n-1), ops.Range(shared, 0, 1, n))
	return ops.Scatter(partners, ops.Where(followed, ops.Range(grouped, 0, 0, n-1), none), ops.Take(origins, ops.Range(grouped, 0, 1, n), 0), "")
}
