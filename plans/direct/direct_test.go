package direct_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

const limit = 1 << 20

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// byJob evaluates an array in small tiles, and never directly.
func byJob(t *testing.T, x expr.Array) *tiles.Dense {
	t.Helper()
	value, err := plantest.Glom(t, plans.Options{Tile: 256, Without: []string{"constant-folding"}}, x)
	check(t, err)
	return value
}

func same(a, b *tiles.Dense) bool {
	return a.DType() == b.DType() && slices.Equal(a.Shape(), b.Shape()) && bytes.Equal(a.Bytes(), b.Bytes())
}

// digits have sums that are exact in any order.
func digits(rng *rand.Rand, shape ...int) *tiles.Dense {
	values := make([]float64, resident.Count(shape))
	for i := range values {
		values[i] = float64(rng.IntN(10))
	}
	return tiles.Wrap(values, shape...)
}

const side = 9

func positions(x expr.Array) expr.Array {
	return expr.Apply("remainder", x.AsType(tiles.Int64), expr.Int(side))
}

// steps make a square matrix of two others.
var steps = []func(x, y expr.Array) expr.Array{
	expr.Array.Sub,
	func(x, y expr.Array) expr.Array { return expr.Apply("remainder", x.MatMul(y), expr.Int(11)) },
	func(x, y expr.Array) expr.Array { return x.Transpose().Add(y.Sum(0)) },
	func(x, y expr.Array) expr.Array { return expr.Where(x.Gt(y), x, y.Max(1).ExpandDims(1)) },
	func(x, y expr.Array) expr.Array { return x.CumSum(1).Sub(y.ArgMax(0)) },
	func(x, _ expr.Array) expr.Array { return x.Sort(0, expr.SortOptions{}) },
	func(x, _ expr.Array) expr.Array { return x.Transpose().Reshape(3, -1).Transpose().Reshape(side, side) },
	func(x, y expr.Array) expr.Array { return x.TakeAlongAxis(positions(y), 1) },
	func(x, y expr.Array) expr.Array { return x.Take(positions(y.Min(0)), 0) },
	func(x, y expr.Array) expr.Array { return x.Update("add", y, positions(y.Sum(1))) },
	func(x, y expr.Array) expr.Array { return x.Add(y.Index(x.Gt(y)).Sum()) },
	func(x, y expr.Array) expr.Array { return x.Set(y.Index(expr.Range(0, 4)), expr.Slice(7, 0, -2)) },
	func(x, y expr.Array) expr.Array {
		return expr.Concatenate(0, x.Index(expr.Range(2, side)), y.Index(expr.Range(0, 2)))
	},
}

// program is a random function whose steps share their operands.
func program(seed uint64, x, y expr.Array) expr.Array {
	rng, made := rand.New(rand.NewPCG(seed, 2)), []expr.Array{x, y}
	for range 4 {
		made = append(made, steps[rng.IntN(len(steps))](made[len(made)-1], made[rng.IntN(len(made))]))
	}
	return made[len(made)-1]
}

func TestTracesAndTheirRecipesAgreeWithJobs(t *testing.T) {
	e, replayed := direct.NewEvaluator(resident.Team{}, limit), 0
	for seed := range uint64(80) {
		rng := rand.New(rand.NewPCG(seed, 1))
		x, y, got := digits(rng, side, side), digits(rng, side, side), tiles.NewDense(tiles.Float64, side, side)
		lent, trace := []*resident.View{new(resident.ViewOf(x)), new(resident.ViewOf(y))}, e.Begin()
		result, err := trace.Shaped(program(seed, e.Lend(lent[0]).Array(), e.Lend(lent[1]).Array()))
		check(t, err)
		check(t, trace.Evaluate([]expr.Array{result}, []*resident.View{new(resident.ViewOf(got))}))
		recipe := trace.Recipe(func(v *resident.View) int { return slices.Index(lent, v) })
		trace.End()
		if want := byJob(t, program(seed, expr.FromDense(x), expr.FromDense(y))); !same(got, want) {
			t.Fatalf("seed %d: the trace gives %v, and a job %v", seed, got, want)
		}
		if recipe == nil {
			continue
		}
		// The new loans have other values and other strides.
		x, y = digits(rng, side, side), digits(rng, side, side)
		loans := []resident.View{resident.ViewOf(x), resident.ViewOf(y)}
		slices.Reverse(loans[1].Strides)
		surprises, err := recipe.Run([][]byte{got.Bytes()}, loans, nil)
		if check(t, err); surprises != nil {
			continue
		}
		replayed++
		if want := byJob(t, program(seed, expr.FromDense(x), expr.FromDense(y).Transpose())); !same(got, want) {
			t.Fatalf("seed %d: the recipe gives %v, and a job %v", seed, got, want)
		}
	}
	if replayed < 30 {
		t.Errorf("only %d recipes were replayed", replayed)
	}
}

func TestRecipeHoldsOnlyWhileItsGuardDoes(t *testing.T) {
	e, out := direct.NewEvaluator(resident.Team{}, limit), tiles.NewDense(tiles.Float64, 2)
	view := func(values ...float64) resident.View { return resident.ViewOf(tiles.Wrap(values, len(values))) }
	x, trace := e.Lend(new(view(1, -2, 3, -4))).Array(), e.Begin()
	positive, err := trace.Shaped(x.Index(x.Gt(expr.Int(0))))
	check(t, err)
	check(t, trace.Evaluate([]expr.Array{positive}, []*resident.View{new(resident.ViewOf(out))}))
	guarded, recipe := trace.IsGuarded(), trace.Recipe(func(*resident.View) int { return 0 })
	if trace.End(); !guarded || recipe == nil {
		t.Fatalf("guarded is %v, and the recipe %v", guarded, recipe)
	}
	surprises, err := recipe.Run([][]byte{out.Bytes()}, []resident.View{view(-1, 5, -3, 7)}, nil)
	if got := tiles.Values[float64](out); err != nil || surprises != nil || !slices.Equal(got, []float64{5, 7}) {
		t.Errorf("with as many positive: %v, surprises %v, %v", got, surprises, err)
	}
	if surprises, err = recipe.Run([][]byte{out.Bytes()}, []resident.View{view(1, 5, -3, 7)}, nil); err != nil || surprises == nil {
		t.Errorf("with one more: surprises %v, %v", surprises, err)
	}
}

func TestLargeOrHintedGraphsAreDeclined(t *testing.T) {
	for name, x := range map[string]expr.Array{
		"large inside": expr.Count(tiles.Float64, limit).Sqrt().Sum(),
		"retiled":      expr.Count(tiles.Float64, 100).Retile(10).Sum(),
	} {
		if _, err := direct.NewEvaluator(resident.Team{}, limit).Begin().Values(x); !errors.Is(err, direct.ErrDeclined) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestFormulasHaveTheBitsOfJobs(t *testing.T) {
	e, rng := direct.NewEvaluator(resident.Team{}, limit), rand.New(rand.NewPCG(1, 1))
	dtypes := []tiles.DType{tiles.Uint8, tiles.Int32, tiles.Int64, tiles.Float16, tiles.Float32, tiles.Float64}
	ufuncs := []string{"add", "multiply", "divide", "floor_divide", "maximum", "hypot", "arctan2", "logaddexp"}
	formulaOf := func(ufunc string, x, y tiles.DType) *direct.Formula {
		return e.Formula(func(args []expr.Array) expr.Array { return expr.Apply(ufunc, args...) }, []direct.Kind{{DType: x}, {DType: y}})
	}
	for range 60 {
		var args [3]expr.Array
		var kinds [3]tiles.DType
		var views []*resident.View
		for i := range args {
			kinds[i] = dtypes[rng.IntN(len(dtypes))]
			value := byJob(t, expr.FromDense(digits(rng, 70)).Mul(expr.Float(1.7)).Add(expr.Int(1)).AsType(kinds[i]))
			args[i], views = expr.FromDense(value), append(views, new(resident.ViewOf(value)))
		}
		first, second := ufuncs[rng.IntN(len(ufuncs))], ufuncs[rng.IntN(len(ufuncs))]
		inner := formulaOf(first, kinds[1], kinds[2])
		both := formulaOf(second, kinds[0], inner.Result).Compose([direct.MaxOperands]*direct.Formula{1: inner})
		got := tiles.NewDense(both.Result, 70)
		check(t, e.Map(both.Code(), new(resident.ViewOf(got)), views))
		if want := byJob(t, expr.Apply(second, args[0], expr.Apply(first, args[1], args[2]))); !same(got, want) {
			t.Fatalf("%s after %s of %v: got %v, want %v", second, first, kinds, got, want)
		}
	}
	if f := e.Formula(func(x []expr.Array) expr.Array { return x[0].CumSum(0) }, []direct.Kind{{DType: tiles.Float64}}); f != nil {
		t.Error("a running sum has a formula")
	}
}
