package ops

import (
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

const negativePower = "Integers to negative integer powers are not allowed."

// Probe is a scalar that fails as a fallible node would. It computes only the operand that is
// checked, or else the node itself, which is then reused.
func Probe(n *Node) (probe *Node, reused bool) {
	all := ReduceOptions{}
	switch call := n.Op.GetCall(); {
	case n.Size() == 0:
		return Zeros(tiles.Bool, nil), false
	case call == nil:
		probe = Require(Int(0), Apply("greater_equal", Reduce("min", n.Args[1], all), Int(0)), negativePower)
	case call.GetName() == "require":
		probe = Require(Int(0), Reduce("all", n.Args[1], all), string(call.GetData()))
	default:
		probe, reused = Reduce("max", n, all), true
	}
	graph.TakeUnchecked(probe)
	graph.Stamp(probe, n.Place)
	return probe, reused
}
