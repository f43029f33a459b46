package actors_test

import (
	"context"
	"fmt"
	"log"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

func Example() {
	rt, err := actors.Start(actors.Config{Memory: 2 << 30})
	if err != nil {
		log.Panic(err)
	}
	defer rt.Close()

	x := expr.FromSlice([]float64{1, 9, 2, 7, 3, 8, 6, 0}, 4, 2)
	z := x.Sub(x.Mean(0)).Div(x.Std(0))
	correlation, err := rt.Glom(context.Background(), z.T().Dot(z).Div(expr.Int(4)))
	if err != nil {
		log.Panic(err)
	}
	fmt.Printf("%.2f\n", tiles.Values[float64](correlation))
	// Output: [1.00 -0.94 -0.94 1.00]
}

func ExampleRuntime_Submit() {
	rt, err := actors.Start(actors.Config{})
	if err != nil {
		log.Panic(err)
	}
	defer rt.Close()

	ctx := context.Background()
	x := expr.Arange(tiles.Int64, 0, 1_000_000, 1)
	sum, largest := rt.Submit(ctx, x.Sum()), rt.Submit(ctx, x.Max())
	for _, job := range []*actors.Job{sum, largest} {
		values, err := job.Wait(ctx)
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(values[0].Int64(0))
	}
	// Output:
	// 499999500000
	// 999999
}
