package direct

import (
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// A Loan is an array in a graph that stands for memory which will change later.
type Loan struct{ node *node }

// Lend makes a loan of a view, which must stay as it is until the loan has ended.
func (e *Evaluator) Lend(v *resident.View) Loan {
	n := e.standIn(tiles.DType(v.DType), slices.Clone(v.Shape))
	n.Kept.Lent = v
	return Loan{n}
}

// standIn is a leaf that no planner owns.
func (e *Evaluator) standIn(dtype tiles.DType, shape []int) *node {
	e.loans++
	both := &struct {
		node
		kept graph.Kept
	}{node: node{Name: "array", DType: dtype, Shape: shape, Space: shape}, kept: graph.Kept{Handle: e.loans}}
	both.Kept = &both.kept
	return &both.node
}

// Array is the loan as an expression.
func (l Loan) Array() expr.Array { return wrap(l.node) }

// End ends the loan. The expressions that read it cannot be evaluated any more.
func (l Loan) End() { l.node.Kept.Lent = nil }

// Replace ends the loan, and has those expressions read an array of the same values.
func (l Loan) Replace(by expr.Array) {
	l.node.Kept.Lent, l.node.Kept.Instead = nil, open(by)
}

func wrap(n *node) expr.Array { return expr.Array(graph.RefOf(n, nil)) }

// open fails as graph.Fail does.
func open(x expr.Array) *node {
	n, err := graph.Open(graph.Ref(x))
	graph.Check(err)
	return n
}
