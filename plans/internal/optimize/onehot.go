package optimize

import (
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// byGroup is a product with a one-hot matrix, or a sum of one, as a sum by group. That takes
// one addition for each element of the other operand, not one for each group too. It is nil for any other node.
func byGroup(n *graph.Node) *graph.Node {
	const k, m, columns = 0, 1, 2
	switch contract := n.Op.GetContract(); {
	case n.DType == tiles.Bool || n.DType == tiles.Float16 || n.Stored || n.Tile != nil:
	case contract != nil && !contract.GetSelection() && n.Rank() == 3:
		if index := oneHot(operandOf(n, 0), k, m, n.Space); index != nil {
			return selected(index, n.Space[m], operandOf(n, 1).over(n.Space, k, columns))
		}
		if index := oneHot(operandOf(n, 1), k, columns, n.Space); index != nil {
			return graph.Permute(selected(index, n.Space[columns], operandOf(n, 0).over(n.Space, k, m)), []int{k, columns, m})
		}
	case n.Op.GetReduce().GetOp() == "sum" && n.Rank() == 2 && len(n.Reduced) == 1:
		along := n.Reduced[0]
		if index := oneHot(operandOf(n, 0), along, 1-along, n.Space); index != nil {
			ones := graph.Broadcast(graph.Cast(graph.Const(tiles.Bool, 1), n.DType), []int{n.Space[along], 1})
			return graph.Reshape(selected(index, n.Space[1-along], ones), n.Shape)
		}
	}
	return nil
}

// operand is the element of a node that each position of some space reads.
type operand struct {
	node  *graph.Node
	spans []graph.Span
}

func operandOf(n *graph.Node, i int) operand { return operand{n.Args[i], n.Reads[i]} }

// arg is what the same positions read of an argument of o's node.
func (o operand) arg(i int) operand {
	return operand{o.node.Args[i], graph.SpansThrough(o.node.Reads[i], o.spans)}
}

// instruction names the one operation of a map.
func (o operand) instruction() string {
	if code := o.node.Op.GetMap().GetCode(); len(code) == len(o.node.Args)+1 {
		return code[len(code)-1].GetOp()
	}
	return ""
}

// follows reports whether o changes along no other axis than one.
func (o operand) follows(axis int, space []int) bool {
	return !slices.ContainsFunc(o.spans, func(s graph.Span) bool {
		return slices.ContainsFunc(s.Terms, func(t graph.Term) bool { return t.Axis != axis && space[t.Axis] > 1 })
	})
}

// over is o as an array with some axes of the space, at index 0 of the others.
func (o operand) over(space []int, axes ...int) *graph.Node {
	shape, spans := make([]int, len(axes)), slices.Repeat([]graph.Span{graph.Fixed(0, 1)}, len(space))
	for i, axis := range axes {
		shape[i], spans[axis] = space[axis], graph.Along(i)
	}
	return graph.View("view", o.node, shape, graph.SpansThrough(o.spans, spans))
}

// counts reports whether o is the index along one axis.
func (o operand) counts(axis int, space []int) bool {
	stride, step := 1, 0
	for i, span := range slices.Backward(o.spans) {
		for _, term := range span.Terms {
			if term.Axis == axis {
				step += stride * term.Step
			}
		}
		if stride *= o.node.Shape[i]; span.Lo != 0 {
			return false
		}
	}
	if step != 1 || !o.follows(axis, space) {
		return false
	}
	if call := o.node.Op.GetCall(); call != nil {
		return call.GetName() == "iota" && call.GetVersion() == ""
	}
	literal := o.node.Op.GetLiteral()
	if literal == nil {
		return false
	}
	known := tiles.WrapBytes(o.node.DType, literal.GetData(), o.node.Shape...)
	for i := range known.Size() {
		if known.Int64(i) != int64(i) {
			return false
		}
	}
	return true
}

// oneHot is index, if o is index[k] == m as a number, and else nil.
func oneHot(o operand, k, m int, space []int) *graph.Node {
	for o.instruction() == "cast" {
		o = o.arg(0)
	}
	if o.instruction() != "equal" || o.node.Args[0].DType != tiles.Int64 || o.node.Args[1].DType != tiles.Int64 || space[m] < 2 {
		return nil
	}
	for side := range 2 {
		if index := o.arg(1 - side); o.arg(side).counts(m, space) && index.follows(k, space) {
			return index.over(space, k)
		}
	}
	return nil
}

// selected sums the rows of values by index, into an array of (1, groups, columns).
func selected(index *graph.Node, groups int, values *graph.Node) *graph.Node {
	n := &graph.Node{
		Name: "sum by group", DType: values.DType, Args: []*graph.Node{index, values},
		Shape: []int{1, groups, values.Shape[1]}, Space: []int{values.Shape[0], groups, values.Shape[1]}, Reduced: []int{0},
		Reads: [][]graph.Span{{graph.Along(0)}, {graph.Along(0), graph.Along(2)}},
		Op:    &messages.Op{Kind: &messages.Op_Contract{Contract: &messages.Contract{Selection: true}}},
	}
	n.Deepen()
	return n
}
