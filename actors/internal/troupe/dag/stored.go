package dag

import (
	"encoding/binary"
	"slices"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// SmallResultBytes is the size up to which a gathered array is always stored.
const SmallResultBytes = 1 << 20

// StoredName is the name of a node's output in a checkpoint.
func StoredName(n *messages.Node, output int) string {
	return string(binary.AppendUvarint(slices.Clip(n.Fingerprint), uint64(output)))
}

// Storable reports whether the node's tiles belong in a checkpoint.
func (n *Node) Storable() bool {
	return len(n.Fingerprint) > 0 && n.Kept == nil && (!n.Cheap || n.Checkpoint)
}

// Key names one of the node's tiles in a checkpoint.
func (n *Node) Key(t tiles.Tile) env.Key {
	return env.Key{Name: StoredName(n.Node, t.Output), Index: t.Index}
}

// Leaves reports whether a tile goes to a file or to the caller. The driver
// stores small gathered arrays itself.
func (g *Graph) Leaves(t tiles.Tile) bool {
	n, o := &g.Nodes[t.Node], g.Output(t)
	large := int64(n.Tasks)*o.TypicalBytes > SmallResultBytes
	gathers := func(i int) bool { return g.Results[i].Gather && int(g.Results[i].Ref.Output) == t.Output }
	return o.Write != nil || large && slices.ContainsFunc(n.Results, gathers)
}
