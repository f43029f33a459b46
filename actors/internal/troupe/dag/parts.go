package dag

import (
	"iter"
	"slices"

	"github.com/troupe-array/troupe/actors/internal/troupe/regions"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// A Part is a rectangle within a tile. Nil stands for the whole tile.
type Part = *tiles.Extent

// EncodePart is for a [messages.Want].
func EncodePart(p Part) *messages.Region {
	if p == nil {
		return &messages.Region{}
	}
	return regions.Encode(0, *p, nil)
}

// WantedPart takes a region that is not within the tile for the whole.
func (g *Graph) WantedPart(w *messages.Want, i int, t tiles.Tile) Part {
	if i >= len(w.Parts) || len(w.Parts[i].Lo) == 0 {
		return nil
	}
	e, ok := regions.Extent(w.Parts[i])
	if whole := g.Extent(t); !ok || len(e.Lo) != len(whole.Lo) || e.Size() == 0 || whole.Intersect(e).Size() != e.Size() {
		return nil
	}
	return &e
}

func (g *Graph) PartSize(t tiles.Tile, of Part) int64 {
	if of == nil {
		return g.Size(t)
	}
	return int64(of.Size()) * int64(g.Output(t).DType.Size())
}

// Runs yields the stretches of a tile's bytes that a part of it is made of, in order.
func (g *Graph) Runs(t tiles.Tile, data []byte, of Part) iter.Seq[[]byte] {
	if of == nil {
		return slices.Values([][]byte{data})
	}
	whole := g.Extent(t)
	var walk func(axis int, data []byte, yield func([]byte) bool) bool
	walk = func(axis int, data []byte, yield func([]byte) bool) bool {
		stride := len(data) / (whole.Hi[axis] - whole.Lo[axis])
		data = data[(of.Lo[axis]-whole.Lo[axis])*stride : (of.Hi[axis]-whole.Lo[axis])*stride]
		if slices.Equal(of.Lo[axis+1:], whole.Lo[axis+1:]) && slices.Equal(of.Hi[axis+1:], whole.Hi[axis+1:]) {
			return yield(data)
		}
		for slab := range slices.Chunk(data, stride) {
			if !walk(axis+1, slab, yield) {
				return false
			}
		}
		return true
	}
	return func(yield func([]byte) bool) { walk(0, data, yield) }
}
