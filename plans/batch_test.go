package plans_test

import (
	"slices"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
)

func TestBatchedProductsCrossTheirOperandsTiles(t *testing.T) {
	a := expr.Count(tiles.Float64, 2, 23, 3, 5).Mod(expr.Int(11)).Retile(1, 4, 2, 5)
	b := expr.Count(tiles.Float64, 2, 23, 5, 4).Mod(expr.Int(7)).Retile(2, 9, 3, 4)
	for name, pair := range map[string][2]expr.Array{
		"stored":    {a, b},
		"reversed":  {a.Flip(1), b},
		"broadcast": {a, b.Index(expr.Int(1), expr.Int(10))},
		"computed":  {a.Neg(), b.Flip(1)},
	} {
		want, err := plantest.Glom(t, plans.Options{}, pair[0].ExpandDims(-1).Mul(pair[1].ExpandDims(-3)).Sum(-2))
		if err != nil {
			t.Fatal(err)
		}
		got, err := plantest.Glom(t, plans.Options{}, pair[0].MatMul(pair[1]))
		if err != nil || !slices.Equal(tiles.Values[float64](got), tiles.Values[float64](want)) {
			t.Errorf("%s: got %v and error %v, want %v", name, got, err, want)
		}
	}
}
