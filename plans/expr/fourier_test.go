package expr_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// NumPy's and SciPy's own answers are recorded with the cases of the script bindings.

func ExampleArray_RFFT() {
	const rate, n = 8000, 1000
	tone := expr.Apply("sin", expr.Count(tiles.Float64, n).Mul(expr.Float(2*math.Pi*440/rate)))
	loudest := tone.RFFT(expr.FFTOptions{}).Abs().Reduce("argmax", expr.ReduceOptions{})
	show(expr.RFFTFreq(n, 1.0/rate).Index(loudest))
	// Output: [440]
}

func ExampleArray_ConvolveWith() {
	x := expr.FromSlice([]float64{1, 2, 3, 4})
	show(x.ConvolveWith(expr.FromSlice([]float64{1, 0, -1}), expr.ConvolveOptions{Mode: "same"}))
	// Output: [2 2 2 -3]
}

// checkClose compares got under some options with want under the defaults, by the size of want's largest element.
func checkClose(t *testing.T, name string, options plans.Options, got, want expr.Array, tolerance float64) {
	t.Helper()
	got, want = expr.FromDense(glom(t, options, got)), expr.FromDense(glom(t, plans.Options{}, want))
	if fmt.Sprint(got.Shape()) != fmt.Sprint(want.Shape()) || fmt.Sprint(got.DType()) != fmt.Sprint(want.DType()) {
		t.Fatalf("%s is %v, want %v", name, got, want)
	}
	if off := glom(t, plans.Options{}, got.Sub(want).Abs().Max().Div(want.Abs().Max())).Float64(0); !(off <= tolerance) {
		t.Errorf("%s is off by %g with %+v", name, off, options)
	}
}

var transforms = map[string]func(expr.Array, expr.FFTOptions) expr.Array{
	"fft": expr.Array.FFT, "rfft": expr.Array.RFFT,
	"ifft":  func(x expr.Array, o expr.FFTOptions) expr.Array { return expr.FromParts(x, x.Flip()).IFFT(o) },
	"irfft": func(x expr.Array, o expr.FFTOptions) expr.Array { return expr.FromParts(x, x.Flip()).IRFFT(o) },
}

func TestTransformsIgnoreTiles(t *testing.T) {
	for name, transform := range transforms {
		for _, x := range []expr.Array{waves(20, 3, 70), waves(131, 9).AsType(tiles.Float32), waves(18, 600)} {
			a := transform(x, expr.FFTOptions{})
			checkClose(t, name, plans.Options{Tile: 1000}, a, a, 0)
		}
	}
}

func TestSinglePrecision(t *testing.T) {
	x := waves(3, 1000).AsType(tiles.Float32)
	exact := x.AsType(tiles.Float64).RFFT(expr.FFTOptions{Axes: []int{1}}).AsType(tiles.Complex64)
	checkClose(t, "double", plans.Options{}, x.RFFT(expr.FFTOptions{Axes: []int{1}}), exact, 0)
	checkClose(t, "single", plans.Options{}, x.RFFT(expr.FFTOptions{Axes: []int{1}, Single: true}), exact, 1e-6)
}

func TestALineLongerThanTheBudget(t *testing.T) {
	for name, transform := range transforms {
		for _, shape := range [][]int{{20000}, {15625}, {10007}, {2, 12000, 2}} {
			axis := len(shape) / 2
			a := transform(waves(shape...), expr.FFTOptions{Axes: []int{axis}, Lengths: shape[axis:][:1], Norm: "ortho"})
			checkClose(t, fmt.Sprint(name, shape), plans.Options{Memory: 1 << 20}, a, a, 1e-14)
		}
	}
}

func TestConvolutionsAgreeByEitherMethod(t *testing.T) {
	for _, shapes := range [][2][]int{{{3000}, {40}}, {{30}, {2001}}, {{300}, {300}}, {{150, 9}, {4, 5}}, {{3, 700}, {1, 20}}} {
		for _, mode := range []string{"full", "same", "valid"} {
			by := func(method string) expr.Array {
				return waves(shapes[0]...).ConvolveWith(waves(shapes[1]...).Abs(), expr.ConvolveOptions{Mode: mode, Method: method})
			}
			checkClose(t, fmt.Sprint(shapes, mode), plans.Options{Tile: 4096}, by("fft"), by("direct"), 1e-13)
		}
	}
}

func TestRotationOfAnArrayLargerThanATask(t *testing.T) {
	for order := range 6 {
		a := waves(150, 140, 2).Rotate(25, expr.RotateOptions{Spline: expr.Spline{Order: order, Mode: "mirror"}})
		checkClose(t, fmt.Sprint("order ", order), plans.Options{Memory: 1 << 20}, a, a, 0)
	}
}
