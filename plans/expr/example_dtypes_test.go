package expr_test

import (
	"context"
	"fmt"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

func ExampleComplex() {
	rt := must(actors.Start(actors.Config{}))
	defer rt.Close()

	z := expr.FromSlice([]complex128{3 + 4i, -4}).Mul(expr.Complex(1i))
	fmt.Println(tiles.Values[complex128](must(rt.Glom(context.Background(), z.Add(z.Abs())))))
	// Output: [(1+3i) (4-4i)]
}

func ExampleArangeTimes() {
	rt := must(actors.Start(actors.Config{}))
	defer rt.Close()

	months := expr.ArangeTimes(0, expr.Datetime("2024-01"), expr.Datetime("2024-03"), expr.Int(1))
	lastDays := months.Add(expr.Int(1)).Sub(expr.Timedelta(1, tiles.Day))
	d := must(rt.Glom(context.Background(), lastDays))
	for i := range d.Size() {
		fmt.Println(tiles.FormatTime(d.Int64(i), d.DType()), tiles.Day.Time(d.Int64(i)).Weekday())
	}
	// Output:
	// 2024-01-31 Wednesday
	// 2024-02-29 Thursday
}
