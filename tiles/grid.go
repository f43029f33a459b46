package tiles

import (
	"fmt"
	"iter"
	"slices"
	"sort"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/block"
)

// Grid cuts an array into tiles, numbered in row-major order. An array without
// elements, or without axes, still has a tile.
type Grid struct {
	axes []gridAxis
}

// gridAxis has tiles of one length, of which the last may be short, or explicit cuts.
type gridAxis struct {
	size, tile int
	cuts       []int
}

func (a gridAxis) count() int {
	if a.cuts != nil {
		return len(a.cuts) - 1
	}
	return max((a.size+a.tile-1)/a.tile, 1)
}

// start is where tile i begins. For i == count it is the axis's size.
func (a gridAxis) start(i int) int {
	if a.cuts != nil {
		return a.cuts[i]
	}
	return min(i*a.tile, a.size)
}

// find is the tile that holds an index.
func (a gridAxis) find(index int) int {
	if a.cuts != nil {
		return sort.SearchInts(a.cuts, index+1) - 1
	}
	return index / a.tile
}

// NewGrid cuts shape into tiles of one shape. Only the last tile of an axis may be short.
func NewGrid(shape, tile []int) Grid {
	axes := make([]gridAxis, len(shape))
	for i, size := range shape {
		axes[i] = gridAxis{size: size, tile: max(min(tile[i], size), 1)}
	}
	return Grid{axes}
}

// GridOf is the grid that a program describes.
//
// Seam: for packages plans and actors.
func GridOf(m *messages.Grid) (Grid, error) {
	axes := make([]gridAxis, len(m.GetAxes()))
	for i, a := range m.GetAxes() {
		axis := gridAxis{size: int(a.GetSize()), tile: int(a.GetTile())}
		valid := axis.size >= 0 && axis.tile > 0
		if len(a.GetCuts()) > 0 {
			axis.cuts = block.Ints(a.GetCuts())
			valid = len(axis.cuts) > 1 && axis.cuts[0] == 0 && axis.cuts[len(axis.cuts)-1] == axis.size &&
				slices.IsSorted(axis.cuts)
		}
		if !valid {
			return Grid{}, fmt.Errorf("axis %d of a grid is malformed: %v", i, a)
		}
		axes[i] = axis
	}
	return Grid{axes}, nil
}

// Shape is the whole array's shape.
func (g Grid) Shape() []int {
	shape := make([]int, len(g.axes))
	for i, a := range g.axes {
		shape[i] = a.size
	}
	return shape
}

// Len is the number of tiles.
func (g Grid) Len() int {
	n := 1
	for _, a := range g.axes {
		n *= a.count()
	}
	return n
}

// Extent is the rectangle that a tile covers.
func (g Grid) Extent(tile int) Extent {
	rank := len(g.axes)
	bounds := make([]int, 2*rank)
	e := Extent{Lo: bounds[:rank:rank], Hi: bounds[rank:]}
	g.locate(tile, e)
	return e
}

// locate writes a tile's rectangle into e.
func (g Grid) locate(tile int, e Extent) {
	for i := len(g.axes) - 1; i >= 0; i-- {
		a := g.axes[i]
		at := tile % a.count()
		e.Lo[i], e.Hi[i] = a.start(at), a.start(at+1)
		tile /= a.count()
	}
}

// Overlapping yields, in order, the tiles that share an element with region.
func (g Grid) Overlapping(region Extent) iter.Seq[int] {
	return func(yield func(int) bool) { g.overlapping(region, 0, 0, yield) }
}

func (g Grid) overlapping(region Extent, axis, prefix int, yield func(int) bool) bool {
	if axis == len(g.axes) {
		return yield(prefix)
	}
	a := g.axes[axis]
	lo, hi := max(region.Lo[axis], 0), min(region.Hi[axis], a.size)
	for lo < hi {
		at := a.find(lo)
		if !g.overlapping(region, axis+1, prefix*a.count()+at, yield) {
			return false
		}
		lo = a.start(at + 1)
	}
	return true
}

// search yields, in order, the tiles that pass a test. The test must hold for
// every rectangle of tiles that has such a tile in it.
func (g Grid) search(test func(Extent) bool, yield func(int) bool) {
	region := Whole(g.Shape()...)
	var halve func(axis, lo, hi, prefix int) bool
	descend := func(axis, prefix int) bool {
		for ; axis < len(g.axes) && g.axes[axis].count() == 1; axis++ {
		}
		if axis == len(g.axes) {
			return yield(prefix)
		}
		a := g.axes[axis]
		more := halve(axis, 0, a.count(), prefix*a.count())
		region.Lo[axis], region.Hi[axis] = 0, a.size
		return more
	}
	halve = func(axis, lo, hi, prefix int) bool {
		if hi-lo == 1 {
			return descend(axis+1, prefix+lo)
		}
		middle := (lo + hi) / 2
		for _, half := range [2][2]int{{lo, middle}, {middle, hi}} {
			region.Lo[axis], region.Hi[axis] = g.axes[axis].start(half[0]), g.axes[axis].start(half[1])
			if test(region) && !halve(axis, half[0], half[1], prefix) {
				return false
			}
		}
		return true
	}
	if test(region) {
		descend(0, 0)
	}
}

// samples are the first, a middle, the longest and the last tile.
func (g Grid) samples() []block.Box {
	middle, longest := 0, 0
	for _, a := range g.axes {
		best := 0
		for i := 1; i < len(a.cuts)-1; i++ {
			if a.start(i+1)-a.start(i) > a.start(best+1)-a.start(best) {
				best = i
			}
		}
		middle, longest = middle*a.count()+(a.count()-1)/2, longest*a.count()+best
	}
	var boxes []block.Box
	for _, tile := range slices.Compact([]int{0, longest, middle, g.Len() - 1}) {
		boxes = append(boxes, block.Box(g.Extent(tile)))
	}
	return boxes
}
