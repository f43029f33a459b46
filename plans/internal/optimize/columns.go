package optimize

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
)

// withColumnsStored collects once those operands that come from a few columns of a kept array, and that n broadcasts.
// Every task would otherwise read all that array's tiles.
func (l *Lowering) withColumnsStored(n *graph.Node) *graph.Node {
	if n.Op.GetMap() == nil && n.Op.GetContract() == nil {
		return n
	}
	args := n.Args
	for i, arg := range n.Args {
		if l.isCollectedOften(n, arg) {
			args = slices.Clone(args)
			args[i] = l.replace(n, graph.Hinted("columns", arg, graph.Hints{Stored: true, InBlocks: true}))
		}
	}
	return n.WithArgs(args)
}

func (l *Lowering) isCollectedOften(n, operand *graph.Node) bool {
	const often, depth = 64, 4
	if n.Op.GetMap() != nil && operand.Rank() == n.Rank() && n.Rank() > 0 && operand.Shape[0] == n.Shape[0] {
		return false // as in x / x[:, :1], where each task reads its own rows
	}
	return operand.Bytes() <= l.Limits.Tile && graph.Count(n.Space) >= often*operand.Size() && l.readsColumns(operand, depth)
}

// readsColumns reports whether n is a few elementwise steps on elements that lie far apart in a kept array.
func (l *Lowering) readsColumns(n *graph.Node, depth int) bool {
	const sparse = 16
	if depth == 0 || !n.IsView() && n.Op.GetMap() == nil {
		return false
	}
	for i, arg := range n.Args {
		if arg.Kept == nil || arg.Rank() == 0 {
			if l.readsColumns(arg, depth-1) {
				return true
			}
			continue
		}
		rows := 0
		for _, term := range n.Reads[i][0].Terms {
			rows += max(term.Step, -term.Step) * (n.Space[term.Axis] - 1)
		}
		if spanned := rows * (arg.Size() / arg.Shape[0]); spanned > sparse*n.Size() && spanned*arg.DType.Size() > l.Limits.Tile {
			return true
		}
	}
	return false
}
