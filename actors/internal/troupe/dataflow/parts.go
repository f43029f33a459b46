package dataflow

import (
	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/tiles"
)

// A worker often reads little of a peer's tile: a halo, or in a transposition its own columns.
// It then asks for that part alone, and the rest of its copy is never written or read. Which
// tasks it has depends on the attempt, so such a copy does not outlast one.

// partRead bounds what the tasks here read of a tile, if that is worth the cutting.
func (a *attempt) partRead(t tiles.Tile) dag.Part {
	whole := a.graph.Extent(t)
	var hull tiles.Extent
	for _, consumer := range a.graph.Nodes[t.Node].Consumers {
		n, readers := &a.graph.Nodes[consumer], 0
		if n.Kernel.Fetches(t.Node) || n.IsCollective() {
			return nil
		}
		for task := range n.Kernel.Readers(t) {
			if a.slots.At(n.Site).Owner(task, n.Tasks) == a.self {
				for read := range n.Kernel.Parts(task, t) {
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
