package troupe

import (
	"iter"
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// A worker often reads little of a peer's tile: a halo, or in a transposition its own columns.
// It then asks for that part alone, and the rest of its copy is never written or read. Which
// tasks it has depends on the attempt, so such a copy does not outlast one.

// A part is a rectangle within a tile. Nil stands for the whole tile.
type part = *tiles.Extent

// partRead bounds what the tasks here read of a tile, if that is worth the cutting.
func (s *share) partRead(t tiles.Tile) part {
	whole := s.Plan.extent(t)
	var hull tiles.Extent
	for _, consumer := range s.Plan.nodes[t.Node].consumers {
		n, readers := &s.Plan.nodes[consumer], 0
		if n.kernel.Fetches(t.Node) || n.isCollective() {
			return nil
		}
		for task := range n.kernel.Readers(t) {
			if s.slots.at(n.Site).owner(task, n.tasks) == s.session.self.Id {
				for read := range n.kernel.Parts(task, t) {
					hull = enclose(hull, read)
				}
			}
			if readers++; readers > partReaders || hull.Lo != nil && 4*hull.Size() > 3*whole.Size() {
				return nil
			}
		}
	}
	if len(hull.Lo) == 0 {
		return nil
	}
	return &hull
}

// partReaders is the most readers of a tile that are looked at.
const partReaders = 4 * countLimit

func enclose(hull, e tiles.Extent) tiles.Extent {
	if hull.Lo == nil {
		return e
	}
	for axis := range e.Lo {
		hull.Lo[axis], hull.Hi[axis] = min(hull.Lo[axis], e.Lo[axis]), max(hull.Hi[axis], e.Hi[axis])
	}
	return hull
}

func encodePart(p part) *messages.Region {
	if p == nil {
		return &messages.Region{}
	}
	return EncodeRegion(0, *p, nil)
}

// wantedPart takes a region that is not within the tile for the whole.
func (p *Plan) wantedPart(w *messages.Want, i int, t tiles.Tile) part {
	if i >= len(w.Parts) || len(w.Parts[i].Lo) == 0 {
		return nil
	}
	e, ok := extentOf(w.Parts[i])
	if whole := p.extent(t); !ok || len(e.Lo) != len(whole.Lo) || e.Size() == 0 || whole.Intersect(e).Size() != e.Size() {
		return nil
	}
	return &e
}

func (p *Plan) extent(t tiles.Tile) tiles.Extent { return p.output(t).grid.Extent(t.Index) }

func (p *Plan) partSize(t tiles.Tile, of part) int64 {
	if of == nil {
		return p.size(t)
	}
	return int64(of.Size()) * int64(p.output(t).dtype.Size())
}

// runs yields the stretches of a tile's bytes that a part of it is made of, in order.
func (p *Plan) runs(t tiles.Tile, data []byte, of part) iter.Seq[[]byte] {
	if of == nil {
		return slices.Values([][]byte{data})
	}
	whole := p.extent(t)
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
