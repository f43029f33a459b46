package tiles

import (
	"fmt"
	"iter"
	"slices"
	"sort"

	"github.com/troupe-array/troupe/messages"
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
func GridOf(m *messages.Grid) (Grid, error) {
	axes := make([]gridAxis, len(m.GetAxes()))
	for i, a := range m.GetAxes() {
		axis := gridAxis{size: int(a.GetSize()), tile: int(a.GetTile())}
		valid := axis.size >= 0 && axis.tile > 0
		if len(a.GetCuts()) > 0 {
			axis.cuts = ints(a.GetCuts())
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

func ints[T int32 | int64](values []T) []int {
	out := make([]int, len(values))
	for i, v := range values {
		out[i] = int(v)
	}
	return out
}
