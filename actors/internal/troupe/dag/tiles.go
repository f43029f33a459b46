package dag

import "github.com/troupe-array/troupe/tiles"

// Has reports whether a tile, which may have come from the network, is one of the graph's.
func (g *Graph) Has(t tiles.Tile) bool {
	if t.Node < 0 || t.Node >= len(g.Nodes) {
		return false
	}
	n := &g.Nodes[t.Node]
	return t.Output >= 0 && t.Output < len(n.Outputs) && t.Index >= 0 && t.Index < n.Tasks
}

func (g *Graph) Output(t tiles.Tile) *Output { return &g.Nodes[t.Node].Outputs[t.Output] }

// Size is a tile's bytes.
func (g *Graph) Size(t tiles.Tile) int64 {
	o := g.Output(t)
	if t.Index == 0 || o.uniform {
		return o.TypicalBytes
	}
	return int64(o.Grid.Extent(t.Index).Size()) * int64(o.DType.Size())
}

// View wraps a tile's bytes.
func (g *Graph) View(t tiles.Tile, data []byte) *tiles.Dense {
	o := g.Output(t)
	if t.Index == 0 || o.uniform {
		return tiles.WrapBytes(o.DType, data, o.typicalShape...)
	}
	return tiles.WrapBytes(o.DType, data, o.Grid.Extent(t.Index).Shape()...)
}

// Number tells a tile from the others of its node.
func (g *Graph) Number(t tiles.Tile) int { return t.Index*len(g.Nodes[t.Node].Outputs) + t.Output }

// Extent is where a tile lies in its array.
func (g *Graph) Extent(t tiles.Tile) tiles.Extent { return g.Output(t).Grid.Extent(t.Index) }

// Region is the part of the output's file that a task writes.
func (o *Output) Region(task int) tiles.Extent {
	e := o.Grid.Extent(task)
	last := max(len(e.Lo)-1, 0) // the axis of length 0
	return tiles.Extent{Lo: e.Lo[:last], Hi: e.Hi[:last]}
}
