package expr_test

import (
	"fmt"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// Each operation runs on 64 MiB, with the default budget and with a quarter of that size.
func BenchmarkOperations(b *testing.B) {
	const n, width = 8 << 20, 16
	for _, memory := range []int64{0, 2 * n} {
		rt := must(actors.Start(actors.Config{Memory: memory}))
		r, none, half := expr.NewRandom(1), expr.Array{}, expr.Float(0.5)
		kept := must(rt.ForceAll(b.Context(), r.Uniform(tiles.Float64, n), r.Uniform(tiles.Float64, n/width, width),
			r.Integers(tiles.Int64, expr.Int(0), expr.Int(n), n)))
		x, rows, anywhere := kept[0], kept[1], kept[2]
		few, someRows := anywhere.Mod(expr.Int(100)), head(anywhere, n/width).FloorDiv(expr.Int(width))
		for _, tc := range []struct {
			name  string
			build func() expr.Array
		}{
			{"cumsum", func() expr.Array { return x.CumSum(0) }},
			{"cumsum-rows", func() expr.Array { return rows.CumSum(0) }},
			{"mask", func() expr.Array { return x.Index(x.Gt(half)) }},
			{"mask-rows", func() expr.Array { return rows.Index(rows.Index(expr.Whole(), expr.Int(0)).Gt(half)) }},
			{"set-mask", func() expr.Array { return x.Set(x.Index(x.Gt(half)).Neg(), x.Gt(half)) }},
			{"argwhere", func() expr.Array { return rows.Gt(half).ArgWhere() }},
			{"histogram", func() expr.Array { return x.Histogram(x.BinEdges(100), none, false) }},
			{"bincount", func() expr.Array { return few.BinCount(x, 0) }},
			{"lookup", func() expr.Array { return head(x, 100).Take(few, 0) }},
			{"take", func() expr.Array { return x.Take(anywhere, 0) }},
			{"take-rows", func() expr.Array { return rows.Take(someRows, 0) }},
			{"put", func() expr.Array { return x.Set(x, anywhere) }},
			{"add-at", func() expr.Array { return x.Update("add", x, anywhere) }},
			{"add-at-rows", func() expr.Array { return head(rows, 100).Update("add", rows, head(few, n/width)) }},
			{"repeat", func() expr.Array { return x.Repeat(anywhere.Mod(expr.Int(3)), 0) }},
			{"convolve", func() expr.Array { return x.Convolve(head(x, 31), "same") }},
			{"gradient", func() expr.Array { return x.Gradient(none, 0, 1) }},
			{"interp", func() expr.Array {
				return x.Interp(expr.Linspace(expr.Int(0), expr.Int(1), 100, true), head(x, 100), none, none)
			}},
			{"shuffle", func() expr.Array { return expr.Shuffle(x, inPlace, expr.Target{DType: tiles.Float64, Shape: []int{n}}) }},
		} {
			b.Run(fmt.Sprintf("%s/memory=%d", tc.name, memory), func(b *testing.B) {
				for b.Loop() {
					if _, err := rt.Glom(b.Context(), tc.build().Sum()); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		rt.Close()
	}
}

func BenchmarkComplex(b *testing.B) {
	rt := must(actors.Start(actors.Config{}))
	defer rt.Close()
	r := expr.NewRandom(1)
	random := func(shape ...int) expr.Array {
		return must(rt.ForceAll(b.Context(), expr.FromParts(r.Normal(tiles.Float64, shape...), r.Normal(tiles.Float64, shape...))))[0]
	}
	z, w, large, small, tiny := random(1<<20), random(1<<20), random(768, 768), random(256, 256), random(10_000, 4, 4)
	single := must(rt.ForceAll(b.Context(), z.AsType(tiles.Complex64)))[0]
	_, vectors := small.Eigh(false)
	u, _, _ := small.SVD(false)
	q, _ := small.QR(false)
	_, general := small.Eig()
	for name, a := range map[string]expr.Array{
		"add": z.Add(w), "multiply": z.Mul(w), "single": single.Mul(single.Conj()), "divide": z.Div(w), "abs": z.Abs(),
		"exp": z.Exp(), "phase": z.Real().Mul(expr.Complex(1i)).Exp(), "sqrt": z.Sqrt(), "log": z.Log(), "power": z.Pow(w),
		"sum": z.Sum(), "columns": large.Sum(0), "dot": z.Dot(w), "cumsum": z.CumSum(0), "transpose": large.T().Add(large),
		"sort": head(z, 1<<18).Sort(0, expr.SortOptions{}), "matmul": large.MatMul(large), "matvec": large.MatMul(head(z, 768)),
		"batch": tiny.MatMul(tiny), "solve": large.Solve(head(z, 768)), "inv": tiny.Inv(), "eigh": vectors, "svd": u, "qr": q, "eig": general,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(rt.Glom(b.Context(), a))
			}
		})
	}
}
