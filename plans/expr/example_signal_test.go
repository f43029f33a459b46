package expr_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// The recording is a rising tone of 32 MB, and the budget is half of that.
func ExampleArray_Spectrogram() {
	const rate, seconds = 8000, 500
	ctx, dir := context.Background(), must(os.MkdirTemp("", "recording"))
	defer os.RemoveAll(dir)
	rt := must(actors.Start(actors.Config{Memory: 16 << 20}))
	defer rt.Close()

	path, t := filepath.Join(dir, "tone.npy"), expr.Count(tiles.Float64, rate*seconds).Div(expr.Int(rate))
	if err := rt.Save(ctx, path, expr.Apply("sin", t.Mul(t).Mul(expr.Float(2*math.Pi*3))), format.SaveOptions{}); err != nil {
		panic(err)
	}

	window := expr.Window{Name: "hann"}.Periodic(800)
	frequencies, _, power := expr.Load(path).Spectrogram(window, expr.Segments{Rate: rate, Overlap: 400}, "psd")
	pitch := frequencies.Index(power.Reduce("argmax", expr.ReduceOptions{Axes: []int{0}}))
	fmt.Println(tiles.Values[float64](must(rt.Glom(ctx, pitch.Index(expr.Slice(1999, expr.Omitted, 2000))))))
	// Output: [600 1200 1800 2400]
}

func ExampleFilter() {
	smooth := expr.IIR{Band: expr.Band{Cutoffs: []float64{10}, Rate: 100}, Order: 4}.Sections()
	buzz := expr.Count(tiles.Int64, 200).Mod(expr.Int(2))
	show(smooth.Twice(buzz, expr.TwiceOptions{Extension: "even"}).Index(expr.Range(99, 102)).Round(3))
	// Output: [0.5 0.5 0.5]
}

func ExampleArray_Zoom() {
	show(expr.FromSlice([]float64{0, 10, 40}).Zoom([]float64{5.0 / 3}, expr.ZoomOptions{Spline: expr.Spline{Order: 1}}))
	// Output: [0 5 10 25 40]
}

func ExampleIIR() {
	design := expr.IIR{Band: expr.Band{Cutoffs: []float64{0.5}}, Order: 1}
	f := design.Coefficients()
	showAll(f.B, f.A, f.Apply(reals(2, 4, 6), 0))
	// Output: [0.5 0.5] [1 0] [1 3 5]
}
