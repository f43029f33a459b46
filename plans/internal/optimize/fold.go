package optimize

import (
	"context"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/emit"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
	"github.com/troupe-array/troupe/tiles"
)

// foldLimit is the most positions that a node may have and be computed by the planner.
const foldLimit = 64

// fold is the value of a small operation on constants, or nil.
func fold(n *graph.Node, limits stage.Limits) *tiles.Dense {
	_, constant := n.ConstBits()
	hinted := n.Tile != nil || n.Cuts != nil || n.Stored || n.Checkpoint
	if constant || hinted || len(n.Args) == 0 || n.Op.GetCall() != nil || n.Op.GetFileWrite() != nil ||
		graph.Count(n.Space) > min(foldLimit, max(limits.Tile/8, 1)) ||
		slices.ContainsFunc(n.Args, func(arg *graph.Node) bool { return !isConstant(arg) }) {
		return nil
	}
	return evaluate(n)
}

func isConstant(n *graph.Node) bool {
	if n.IsView() {
		n = n.Args[0]
	}
	return n.Op.GetLiteral() != nil || n.Op.GetMap() != nil && len(n.Args) == 0
}

// Known is the value of a scalar constant or a literal, or nil.
func Known(n *graph.Node) *tiles.Dense {
	data := n.Op.GetLiteral().GetData()
	if bits, ok := n.ConstBits(); ok && n.Size() <= 1 && (n.IsView() || len(n.Args) == 0) {
		for i := range n.Bytes() {
			data = append(data, byte(bits>>(8*i)))
		}
	} else if data == nil {
		return nil
	}
	value := tiles.NewDense(n.DType, n.Shape...)
	copy(value.Bytes(), data)
	return value
}

// evaluate computes a graph of constants. It is nil if that fails, which leaves the job to report why.
func evaluate(n *graph.Node) *tiles.Dense {
	kernels, err := tiles.Compile(emit.Alone(n))
	if err != nil {
		return nil
	}
	value := tiles.NewDense(n.DType, n.Shape...)
	if kernels[0].Run(context.Background(), tiles.Task{Outputs: []*tiles.Dense{value}}) != nil {
		return nil
	}
	return value
}
