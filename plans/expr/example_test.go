package expr_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// show evaluates an array, and prints its elements.
func show(a expr.Array) {
	rt := must(actors.Start(actors.Config{}))
	defer rt.Close()
	fmt.Println(tiles.Values[float64](must(rt.Glom(context.Background(), a.AsType(tiles.Float64)))))
}

// showAll prints arrays on one line, to three decimals.
func showAll(arrays ...expr.Array) {
	rt := must(actors.Start(actors.Config{}))
	defer rt.Close()
	var lists []string
	for _, a := range arrays {
		rounded := a.AsType(tiles.Float64).Round(3).Add(expr.Int(0)) // the sum has no -0
		lists = append(lists, fmt.Sprint(tiles.Values[float64](must(rt.Glom(context.Background(), rounded)))))
	}
	fmt.Println(strings.Join(lists, " "))
}

func reals(values ...float64) expr.Array { return expr.FromSlice(values, len(values)) }

func integers(values ...int64) expr.Array { return expr.FromSlice(values, len(values)) }

func Example() {
	rt := must(actors.Start(actors.Config{}))
	defer rt.Close()

	x := expr.FromSlice([]float64{1, 40, 3, 20}, 2, 2)
	z := x.Sub(x.Mean(0)).Div(x.Std(0))
	cov := must(rt.Glom(context.Background(), z.T().Dot(z)))
	fmt.Println(cov.Shape(), tiles.Values[float64](cov))
	// Output: [2 2] [2 -2 -2 2]
}

func ExampleArray_Err() {
	x := expr.Ones(tiles.Float64, 3).Add(expr.Ones(tiles.Float64, 4)).Sum().Sqrt()
	fmt.Println(errors.Is(x.Err(), tiles.ErrValue))
	fmt.Println(errors.Unwrap(x.Err()))
	// Output:
	// true
	// ValueError: operands could not be broadcast together with shapes (3,) (4,)
}

func ExampleArray_Index() {
	x := expr.Count(tiles.Int64, 3, 4)
	show(x.Index(expr.Int(-1), expr.Slice(expr.Omitted, expr.Omitted, -2))) // x[-1, ::-2]

	large := x.Index(x.Gt(expr.Int(8))) // x[x > 8]
	_, err := large.Shape()
	fmt.Println(errors.Is(err, expr.ErrNotShapeable))
	show(large)
	// Output:
	// [11 9]
	// true
	// [9 10 11]
}

func ExampleDict() {
	rt := must(actors.Start(actors.Config{}))
	defer rt.Close()

	x := expr.Count(tiles.Float64, 5)
	summary := expr.Dict{"mean": x.Mean(), "range": expr.Tuple{x.Min(), x.Max()}, "unit": expr.Lazify("mm")}
	var results []expr.Array
	for _, value := range must(rt.GlomAll(context.Background(), expr.Arrays(summary)...)) {
		results = append(results, expr.FromDense(value))
	}
	fmt.Println(expr.WithArrays(summary, results))
	// Output: {"mean": float64() 2, "range": (float64() 0, float64() 4), "unit": "mm"}
}

func ExampleListing() {
	x := expr.FromSlice([]float32{1, 2, 3})
	y := x.Exp().Add(expr.Int(1)).Mul(x)
	fmt.Println(y)
	fmt.Print(expr.Listing(y))
	// Output:
	// float32(3,) multiply(add(exp(array), 1), array)
	// %0 = float32(3,) array
	// %1 = float32(3,) exp(%0)
	// %2 = float32(3,) add(%1, 1)
	// %3 = float32(3,) multiply(%2, %0)
}

// An optimizer pass that cancels log(exp(x)), which would overflow here.
func ExampleRewrite() {
	cancel := func(a expr.Array) expr.Array {
		if a.Op() == "log" && a.Args()[0].Op() == "exp" {
			return a.Args()[0].Args()[0]
		}
		return a
	}
	pass := plans.Pass{Name: "log-exp", Rewrite: func(results []expr.Array) []expr.Array { return expr.Rewrite(results, cancel) }}
	rt := must(actors.Start(actors.Config{Passes: []plans.Pass{pass}}))
	defer rt.Close()

	x := expr.FromSlice([]float64{1000, 2000})
	fmt.Println(tiles.Values[float64](must(rt.Glom(context.Background(), x.Exp().Log().Sum()))))
	// Output: [3000]
}

func ExampleDAG() {
	x := reals(1, 2, 3).Exp()
	for _, a := range expr.DAG(x.Add(x)) {
		fmt.Println(a.Op(), len(a.Args()))
	}
	// Output:
	// array 0
	// exp 1
	// add 2
}
