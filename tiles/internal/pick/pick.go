// Package pick is the one place where elements are moved or combined by index or by mask, in tiles and in resident arrays.
//
// Elements go between an array x and a list. An [Index] names their places along an axis of x. Offsets name items
// of x, each a view of the same shape, and the caller has checked them. The list then has an item for each
// along its first axis, whose length and stride in x do not count.
//
// The updates of one element are made in the list's order.
package pick

import (
	"github.com/troupe-array/troupe/tiles/internal/combine"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// An Index gives each element of a list its place along one axis of x. Along the others x broadcasts to the list.
// Elements whose positions lie outside x are left alone.
type Index struct {
	// Positions are int64, and broadcast to the list's leading axes. For a write they vary along Axis alone.
	Positions *nd.View
	// First is the position of x's first element along Axis.
	Axis, First int
}

// Take sets the list's elements to those of x. It reports whether x had them all.
func (i Index) Take(list, x *nd.View) bool { return i.walk(mover(x.DType), fetch, x, list) }

// Put is the reverse of [Index.Take]. Where a position repeats, the last value wins.
func (i Index) Put(x, values *nd.View) { i.walk(mover(x.DType), replace, x, values) }

// Combine is [Index.Put], but changes each element by its value. The dtype is one that [Combines].
func (i Index) Combine(op combine.Op, x, values *nd.View) { i.walk(combiners[x.DType], op, x, values) }

// Combines reports whether there are kernels to combine a dtype. Bools count as bytes.
func Combines(t nd.DType) bool { return int(t) < len(combiners) && combiners[t] != nil }

// Gather sets out's items from first on to those of x at the offsets.
func Gather(out, x *nd.View, offsets []int64, first int) {
	walkOffsets(mover(x.DType), fetch, x, out, offsets, first)
}

// Scatter sets x's items at the offsets to those of values. Where an offset repeats, the last wins.
func Scatter(x, values *nd.View, offsets []int64) {
	walkOffsets(mover(x.DType), replace, x, values, offsets, 0)
}

// Combine is [Scatter], but changes each element by its value. The dtype is one that [Combines].
func Combine(op combine.Op, x, values *nd.View, offsets []int64) {
	walkOffsets(combiners[x.DType], op, x, values, offsets, 0)
}

// Each visits the place of each element in x and in values, for updates that have no kernel.
func Each(x, values *nd.View, offsets []int64, visit func(at, from int)) {
	eachPlace(itemLoops(nil, x, values), place{x: x.Offset, list: values.Offset}, func(at place) {
		for i, offset := range offsets {
			visit(at.x+int(offset), at.list+i*values.Strides[0])
		}
	})
}
