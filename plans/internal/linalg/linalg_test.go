package linalg_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
)

func random(shape ...int) expr.Array { return expr.NewRandom(1).Normal(tiles.Float64, shape...) }

func identity(n int) expr.Array { return expr.Eye(tiles.Float64, n, n, 0) }

func glom(t *testing.T, options plans.Options, a expr.Array) *tiles.Dense {
	t.Helper()
	planner, executor := plantest.New(t, options)
	values, err := planner.Glom(t.Context(), a)
	if err != nil {
		t.Fatal(err)
	}
	if options.Memory > 0 && executor.LargestTask > int(options.Memory) {
		t.Errorf("a task takes %d bytes, under a budget of %d", executor.LargestTask, options.Memory)
	}
	return values[0]
}

func expectClose(t *testing.T, options plans.Options, what string, got, want expr.Array) {
	t.Helper()
	if gap := glom(t, options, expr.Apply("absolute", got.Sub(want)).Max()).Float64(0); !(gap < 1e-9) {
		t.Errorf("%s is off by %g", what, gap)
	}
}

func TestFactorsMultiplyBack(t *testing.T) {
	for _, shape := range [][2]int{{1, 1}, {9, 9}, {70, 70}, {90, 60}, {60, 90}, {300, 17}, {17, 300}} {
		for _, dtype := range []tiles.DType{tiles.Float64, tiles.Complex128} {
			t.Run(fmt.Sprint(dtype, shape), func(t *testing.T) {
				a, k, options := random(shape[:]...), min(shape[0], shape[1]), plans.Options{}
				if dtype.IsComplex() {
					a = expr.FromParts(a, expr.NewRandom(2).Normal(tiles.Float64, shape[:]...))
				}
				q, r := a.QR(false)
				expectClose(t, options, "q r", q.MatMul(r), a)
				expectClose(t, options, "qᴴq", q.Conj().T().MatMul(q), identity(k))
				u, s, vt := a.SVD(false)
				expectClose(t, options, "u s vᵀ", u.Mul(s).MatMul(vt), a)

				gram := r.MatMul(r.Conj().T())
				l := gram.Cholesky(false)
				expectClose(t, options, "l lᴴ", l.MatMul(l.Conj().T()), gram)
				values, vectors := gram.Eigh(false)
				expectClose(t, options, "the eigenvectors' image", gram.MatMul(vectors), vectors.Mul(values))
				square := a.Index(expr.Range(0, k), expr.Range(0, k))
				expectClose(t, options, "a a⁻¹", square.MatMul(square.Inv()), identity(k))
			})
		}
	}
}

func TestTiledQRHasTheSignsOfAWholeOne(t *testing.T) {
	a := random(1000, 3)
	q, r := a.QR(false)
	wholeQ, wholeR := expr.FromDense(glom(t, plans.Options{}, q)), expr.FromDense(glom(t, plans.Options{}, r))
	for _, tile := range []int64{512, 4096} {
		expectClose(t, plans.Options{Tile: tile}, "q", q, wholeQ)
		expectClose(t, plans.Options{Tile: tile}, "r", r, wholeR)
	}
}

func TestLeastSquaresBeyondTheBudget(t *testing.T) {
	a, x := random(60_000, 8), random(8)
	expectClose(t, plans.Options{Memory: 1 << 20}, "the solution", a.LstSq(a.MatMul(x), -1).Solution, x)
}

func TestExtremeScales(t *testing.T) {
	a := random(12, 3)
	for _, exponent := range []int{-1000, 1000} {
		scale := expr.Float(math.Ldexp(1, exponent))
		expectClose(t, plans.Options{}, fmt.Sprint("s at scale 2**", exponent), a.Mul(scale).SVDVals().Div(scale), a.SVDVals())
	}
}

func TestLargeProductWithOwnTranspose(t *testing.T) {
	x, v := random(1030*1025).Reshape(1030, 1025), random(1025)
	expectClose(t, plans.Options{Tile: 1 << 20}, "xᵀx v", x.T().MatMul(x).MatMul(v), x.T().MatMul(x.MatMul(v)))
}
