package expr_test

import (
	"context"
	"fmt"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func ExampleArray_GaussianFilter() {
	x, all := reals(0, 0, 3, 0, 0), expr.FilterOptions{}
	showAll(x.GaussianFilter(expr.Gaussian{Sigmas: []float64{1}, Radii: []int{1}}, all), x.UniformFilter([]int{3}, all))
	showAll(x.ConvolveFilter(reals(1, 2, 3), all), x.CorrelateFilter(reals(1, 2, 3), all))
	showAll(x.EdgeFilter(0, 2, all), x.LaplaceFilter(all))
	// Output:
	// [0 0.822 1.356 0.822 0] [0 1 1 1 0]
	// [0 3 6 9 0] [0 9 6 3 0]
	// [0 3 0 -3 0] [0 3 -6 3 0]
}

func ExampleArray_RankFilter() {
	x, three, all := reals(1, 5, 2, 4, 3), expr.Ones(tiles.Bool, 3), expr.FilterOptions{}
	showAll(x.RankFilter(three, 0, all), x.PercentileFilter(three, 50, all), x.GreyDilate(three, all))
	// Output: [1 1 2 2 3] [1 2 4 3 3] [5 5 5 4 4]
}

func ExampleArray_Erode() {
	x, all := reals(0, 1, 1, 1, 0, 1, 0, 0), expr.MorphologyOptions{}
	showAll(x.Erode(all), x.Dilate(all), x.FillHoles(all))
	// Output: [0 0 1 0 0 0 0 0] [1 1 1 1 1 1 1 0] [0 1 1 1 1 1 0 0]
}

func ExampleArray_Label() {
	x := reals(0, 2, 3, 4, 0, 7)
	labels, count := x.Label(expr.Structure(1, 1))
	showAll(labels, count, x.Measure("sum", labels, integers(1, 2)), x.Distances())
	// Output: [0 1 1 1 0 2] [2] [9 7] [0 1 2 1 0 1]
}

func ExampleArray_AffineTransform() {
	x, linear := reals(10, 20, 30, 40), expr.Spline{Order: 1, Mode: "nearest"}
	showAll(x.Translate([]float64{0.5}, linear), x.AffineTransform(reals(0.5), expr.AffineOptions{Spline: linear}))
	showAll(x.MapCoordinates(reals(2.5).Reshape(1, 1), linear), x.Reshape(2, 2).Rotate(90, expr.RotateOptions{Spline: linear}))
	showAll(reals(0, 6, 0).SplineFilter(expr.Spline{Order: 3}))
	// Output:
	// [10 15 25 35] [10 15 20 25]
	// [35] [20 40 10 30]
	// [-6 12 -6]
}

func ExampleArray_Stencil() {
	image := expr.Count(tiles.Float64, 1, 1, 2, 4)
	showAll(image.Stencil(expr.Ones(tiles.Float64, 1, 1, 2, 2), 2, "valid"), image.MaxPool(2, 2))
	// Output: [10 18] [5 7]
}

func ExampleArray_Geometry() {
	rt := must(actors.Start(actors.Config{}))
	defer rt.Close()
	scan := expr.Ones(tiles.Int16, 4, 4, 4).WithGeometry(format.NewGeometry([4][4]float64{{2, 0, 0, 0}, {0, 2, 0, 0}, {0, 0, 2, 0}, {0, 0, 0, 1}}))
	kept := must(rt.ForceAll(context.Background(), scan.Index(expr.Slice(0, 4, 2))))
	fmt.Println(kept[0].Geometry().Spacing())
	// Output: [4 2 2]
}
