package plans_test

import (
	"math"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
)

func TestOneHotProductsEqualDenseOnes(t *testing.T) {
	const points, groups = 300, 7
	// Some labels name no group.
	labels := expr.Count(tiles.Int64, points).Mul(expr.Int(13)).Mod(expr.Int(groups + 2)).Sub(expr.Int(1))
	for _, dtype := range []tiles.DType{tiles.Float32, tiles.Float64, tiles.Int16} {
		for _, width := range []int{1, 5, 16, 37} {
			x := expr.Count(dtype, points, width).Mod(expr.Int(11))
			if dtype.Kind() == 'f' && width > 1 {
				x = x.Set(expr.Float(math.Inf(1)), expr.Int(3), expr.Int(width-1)).Set(expr.Float(math.NaN()), expr.Int(0), expr.Int(0))
			}
			member := labels.ExpandDims(1).Eq(expr.Count(tiles.Int64, groups)).AsType(dtype)
			wide := expr.FromSlice([]int64{0, 1, 2, 3}, 4, 1).Eq(labels)
			for name, product := range map[string]expr.Array{
				"left": member.T().MatMul(x), "right": x.T().MatMul(member), "reversed": wide.MatMul(x.Flip()),
				"counts": member.Sum(0), "counts of bools": wide.Sum(1),
				"rows of eye": expr.Eye(dtype, groups+1, groups+1, 0).Index(labels).T().MatMul(x),
			} {
				want, err := plantest.Glom(t, plans.Options{Without: []string{"one-hot-products"}}, product)
				if err != nil {
					t.Fatal(err)
				}
				// Neither holds the whole one-hot matrix, which so takes a job.
				for _, tile := range []int64{1100, 200} {
					grouped := false
					got, err := plantest.Glom(t, plans.Options{Tile: tile, Observe: func(p *plans.Plan) {
						grouped = grouped || strings.Contains(p.Program.String(), "selection")
					}}, product)
					if err != nil || !grouped && (tile > 200 || name != "reversed") {
						t.Fatalf("%s of %v × %d in tiles of %d: grouped is %v, error %v", name, dtype, width, tile, grouped, err)
					}
					for i := range want.Size() {
						if a, b := got.Float64(i), want.Float64(i); a != b && !(math.IsNaN(a) && math.IsNaN(b)) {
							t.Fatalf("%s of %v × %d in tiles of %d: element %d is %v, want %v", name, dtype, width, tile, i, a, b)
						}
					}
				}
			}
		}
	}
}
