package expr_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
)

func ExampleGenerator() {
	g := expr.NewGenerator(42) // np.random.default_rng(42)
	show(g.Draw("integers", []int{5}, expr.Int(0), expr.Int(10)))
	show(g.Draw("poisson", nil, expr.FromSlice([]float64{1, 10, 100})))
	show(g.Spawn().Order(6))
	// Output:
	// [0 7 6 4 4]
	// [1 13 98]
	// [3 1 4 2 5 0]
}

func TestGeneratorsIgnoreTiles(t *testing.T) {
	for _, start := range []func() *expr.Generator{
		func() *expr.Generator { return expr.NewGenerator(7) }, func() *expr.Generator { return expr.NewRandomState(7) },
	} {
		draws := func() []expr.Array {
			g := start()
			return []expr.Array{
				g.Draw("random", []int{5, 3, 7}), g.Draw("normal", []int{3, 2100}, waves(2100)),
				g.DrawAs(tiles.Uint8, "integers", []int{4101}, expr.Int(1), expr.Int(7)),
				g.Draw("poisson", nil, waves(3, 1500).Abs()), g.Draw("dirichlet", []int{9}, floats(1, 2, 3)),
				g.Order(300), g.Permuted(waves(3, 70), 1), g.Choice(50, expr.ChoiceOptions{Distinct: true}, 3, 4),
				g.Choice(3, expr.ChoiceOptions{P: floats(0.2, 0, 0.8)}, 99), g.Draw("random", nil),
			}
		}
		want := draws()
		for _, tile := range []int64{256, 4096} {
			for i, a := range draws() {
				if got := glom(t, plans.Options{Tile: tile}, a); !bytes.Equal(got.Bytes(), glom(t, plans.Options{}, want[i]).Bytes()) {
					t.Errorf("draw %d changes with tiles of %d bytes", i, tile)
				}
			}
		}
	}
}

// An order that no task can hold comes from sorts and gathers.
func TestAnOrderLargerThanTheBudget(t *testing.T) {
	const n = 150000
	want := glom(t, plans.Options{}, expr.NewGenerator(1).Order(n))
	got := glom(t, plans.Options{Memory: 2 << 20}, expr.NewGenerator(1).Order(n))
	if !slices.Equal(tiles.Values[int64](got), tiles.Values[int64](want)) {
		t.Error("the order changes with the budget")
	}
}

func TestGeneratorsRefuseParameters(t *testing.T) {
	g := expr.NewGenerator(1)
	for name, a := range map[string]expr.Array{
		"a number": g.Draw("normal", nil, expr.Int(0), expr.Int(-1)),
		"an array": g.Draw("normal", nil, expr.Int(0), waves(9000)),
		"a name":   g.Draw("gauss", nil),
		"a shape":  g.Draw("normal", []int{2}, floats(1, 2, 3)),
		"a sample": g.Choice(3, expr.ChoiceOptions{Distinct: true}, 4),
	} {
		if _, err := plantest.Glom(t, plans.Options{}, a); !errors.Is(err, tiles.ErrValue) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}
