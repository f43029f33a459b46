package plans_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
)

const side = 600

// keptSquare has 0, 1, 2, … in tiles of rows, and flat is the same from a kept vector. The nodes are those of the latest job.
func keptSquare(t *testing.T) (planner *plans.Planner, square, flat expr.Array, nodes *[]*messages.Node) {
	t.Helper()
	nodes = new([]*messages.Node)
	planner, _ = plantest.New(t, plans.Options{Tile: 256 << 10, Observe: func(p *plans.Plan) {
		*nodes = slices.DeleteFunc(slices.Clone(p.Program.GetNodes()), func(n *messages.Node) bool { return n.Kept != nil })
	}})
	numbers := expr.Count(tiles.Float64, side*side)
	kept, err := planner.Force(t.Context(), numbers.Reshape(side, side).Add(expr.Zeros(tiles.Float64, side)), numbers)
	if err != nil {
		t.Fatal(err)
	}
	return planner, kept[0], kept[1].Reshape(side, side), nodes
}

func TestAWholeReductionNeedsNoFlatCopy(t *testing.T) {
	planner, x, _, nodes := keptSquare(t)
	const n = side * side
	got := glom(t, planner, x.Ravel().Max(), x.Reshape(2, -1).Mean(), x.T().Ravel().Sum(), x.Ravel().Dot(x.Gt(expr.Int(9)).Ravel()),
		x.TensorDot(x.Lt(expr.Int(3)), []int{0, 1}, []int{0, 1}))
	if want := []float64{n - 1, (n - 1) / 2.0, n * (n - 1) / 2, n*(n-1)/2 - 45, 3}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, node := range *nodes {
		if strings.Contains(node.GetLabel(), "reshape") {
			t.Errorf("the job has a node %q", node.GetLabel())
		}
	}
}

func TestABroadcastColumnIsCollectedOnce(t *testing.T) {
	planner, x, y, nodes := keptSquare(t)
	column := y.T().Index(expr.Int(5))
	for i, c := range []struct {
		x      expr.Array
		first  float64
		stored bool
	}{
		{x.Sub(column), -5, true},
		{x.Sub(column.Mul(expr.Int(2))), -10, true},
		{x.Gt(expr.Int(side - 2)).MatMul(column), side*(side-1) + 5, true},
		{x.Sub(column.ExpandDims(1)), -5, false},
		{x.Sub(y.Index(expr.Int(5))), -5 * side, false},
	} {
		got := glom(t, planner, c.x)[0]
		if stored := strings.Contains((*nodes)[0].GetLabel(), "columns"); got != c.first || stored != c.stored {
			t.Errorf("case %d gives %v after %q, want %v", i, got, (*nodes)[0].GetLabel(), c.first)
		}
	}
}

func TestAProductsBlocksShareOneFactorisation(t *testing.T) {
	planner, x, _, nodes := keptSquare(t)
	q, _ := x.Index(expr.Range(0, side), expr.Range(0, 12)).Sqrt().QR(false)
	glom(t, planner, x.MatMul(q))
	at := slices.IndexFunc(*nodes, func(n *messages.Node) bool { return strings.Contains(n.GetLabel(), "qr_q") })
	if at < 0 || strings.Contains((*nodes)[at].GetLabel(), "matmul") {
		t.Errorf("the factorisation is not a node of its own: number %d of %d", at, len(*nodes))
	}
}

func TestASumThatJoinsTilesDoesSoInTheCache(t *testing.T) {
	var block int64
	planner, _ := plantest.New(t, plans.Options{Observe: func(p *plans.Plan) {
		for _, node := range p.Program.GetNodes() {
			if node.GetLabel() == "sum" {
				block = node.GetBlock()[0]
			}
		}
	}})
	const n = 1 << 22
	kept, err := planner.Force(t.Context(), expr.Count(tiles.Float64, n))
	if err != nil {
		t.Fatal(err)
	}
	glom(t, planner, kept[0].Sum())
	inPlace := block
	if got := glom(t, planner, kept[0].Index(expr.Range(1, n)).Sum())[0]; got != n*(n-1)/2 || block >= inPlace {
		t.Errorf("the shifted sum is %v, in blocks of %d; those of the whole have %d", got, block, inPlace)
	}
}
