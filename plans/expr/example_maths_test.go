package expr_test

import (
	"fmt"
	"math"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

func ExampleArray_Clip() {
	x := reals(-1.25, 2.5, math.NaN()).NanToNum(expr.Int(7), expr.Array{}, expr.Array{})
	showAll(x.Clip(expr.Int(0), expr.Int(5)), x.Round(0), x.FloorDiv(expr.Int(2)), x.Pow(expr.Int(2)))
	showAll(x.Modf())
	// Output:
	// [0 2.5 5] [-1 2 7] [-1 1 3] [1.562 6.25 49]
	// [-0.25 0.5 0] [-1 2 7]
}

func ExampleArray_ArrayEqual() {
	x := reals(1, math.NaN())
	showAll(x.Eq(x), x.Same(x), x.IsClose(expr.Float(1.001), 0.01, 0, false), x.ArraySame(x), x.ArrayEqual(x))
	// Output: [1 0] [1 1] [1 0] [1] [0]
}

func ExampleResultType() {
	small := expr.Ones(tiles.Float32, 2)
	fmt.Println(must(expr.ResultType(small, integers(1))), must(reals(1, 2).Into(small).DType()))
	// Output: float64 float32
}

func ExampleArray_Conj() {
	z := expr.FromParts(reals(1), reals(1))
	showAll(z.Real(), z.Conj().Imag(), z.Angle(), z.AngleDegrees(), z.Mul(z.Conj()).IsNearlyReal(100))
	// Output: [1] [-1] [0.785] [45] [1]
}

func ExampleArray_LogSoftmax() {
	x := reals(1, 3).Log()
	showAll(x.LogSoftmax(expr.ReduceOptions{}).Exp(), x.LogSumExp(expr.ReduceOptions{}).Exp())
	showAll(reals(0, 5).Factorial(), reals(0, 2).XLogY(reals(0, math.E)), reals(0, 0.5).Sinc())
	// Output:
	// [0.25 0.75] [4]
	// [1 120] [0 2] [1 0.637]
}

func ExampleArray_Gradient() {
	y := reals(0, 1, 4, 9)
	showAll(y.Diff(1, 0), y.Gradient(expr.Array{}, 0, 1), y.Trapezoid(expr.Int(1), 0))
	showAll(reals(1.5).Interp(reals(0, 1, 2, 3), y, expr.Array{}, expr.Array{}), reals(350, 10).Unwrap(360, 180, 0))
	// Output:
	// [1 3 5] [1 2 4 5] [9.5]
	// [2.5] [350 370]
}

func ExampleArray_MatMul() {
	a, v := reals(1, 2, 3, 4).Reshape(2, 2), reals(1, 10)
	showAll(a.MatMul(v), a.Inner(v), a.VecDot(v, 0), a.TensorDot(v, []int{0}, []int{0}), expr.Einsum("ii", a))
	showAll(v.Outer(v), v.Kron(v), reals(1, 0, 0).Cross(reals(0, 1, 0), 0))
	// Output:
	// [21 43] [21 43] [31 42] [31 42] [5]
	// [1 10 10 100] [1 10 10 100] [0 0 1]
}

func ExampleArray_Solve() {
	a, b := reals(4, 2, 2, 2).Reshape(2, 2), reals(8, 6)
	showAll(a.Solve(b), a.LstSq(b, -1).Solution, a.Inv(), a.PInv(-1))
	showAll(a.Det(), a.MatrixRank(-1), a.MatrixPower(2), a.Cholesky(false))
	showAll(a.SLogDet())
	// Output:
	// [1 2] [1 2] [0.5 -0.5 -0.5 1] [0.5 -0.5 -0.5 1]
	// [4] [2] [20 12 12 8] [2 0 1 1]
	// [1] [1.386]
}

func ExampleArray_SVD() {
	a := reals(2, 1, 1, 2).Reshape(2, 2)
	_, singular, _ := a.SVD(false)
	symmetric, _ := a.Eigh(false)
	general, _ := a.Eig()
	q, r := a.QR(false)
	showAll(singular, a.SVDVals(), a.Cond(), symmetric, a.EighVals(false))
	showAll(general.Sum(), a.EigVals().Prod(), q.MatMul(r))
	// Output:
	// [3 1] [3 1] [3] [1 3] [1 3]
	// [4] [3] [2 1 1 2]
}

func ExampleArray_MatrixNorm() {
	a, all := reals(3, 0, 0, -4).Reshape(2, 2), expr.ReduceOptions{}
	showAll(a.Norm(2, all), a.MatrixNorm(2, all), a.MatrixNorm(-1, all), a.NuclearNorm(all))
	// Output: [5] [4] [3] [7]
}

func ExampleArray_PolyFit() {
	x := reals(0, 1, 2, 3)
	fit, _ := x.PolyFit(reals(2, 0, 0, 2), expr.Array{}, 2, -1)
	p := fit.Solution
	showAll(p, p.PolyDer(1), p.PolyVal(reals(4)), p.Roots().Real().Sort(0, expr.SortOptions{}))
	showAll(reals(3).Vander(3))
	// Output:
	// [1 -3 2] [2 -3] [6] [1 2]
	// [9 3 1]
}

func ExampleFit_ScaledCovariance() {
	fit, covariance := reals(1, 2, 3, 4).PolyFit(reals(2, 1, 4, 9), expr.Array{}, 1, -1)
	showAll(fit.Solution, fit.ScaledCovariance(covariance, 4).Diag(0).Sqrt())
	// Output: [2.4 -2] [0.959 2.627]
}

func ExampleArray_FFT() {
	x, all := reals(1, 2, 3, 4), expr.FFTOptions{}
	showAll(x.FFT(all).Real(), x.FFT(all).IFFT(all).Real(), x.RFFT(all).IRFFT(all), x.IHFFT(all).HFFT(all))
	showAll(expr.FFTFreq(expr.NextFastLen(4), 0.25).FFTShift(), x.IFFTShift(), expr.RFFTFreq(expr.NextFastRealLen(7), 0.125))
	// Output:
	// [10 -2 -2 -2] [1 2 3 4] [1 2 3 4] [1 2 3 4]
	// [-2 -1 0 1] [3 4 1 2] [0 1 2 3 4]
}

func ExampleArray_Convolve() {
	x, v := reals(1, 2, 3), reals(1, 10)
	showAll(x.Convolve(v, "full"), x.FFTConvolve(v, expr.ConvolveOptions{}), x.ExpandDims(0).Convolve2D(v.ExpandDims(0), expr.Convolve2DOptions{Mode: "valid"}))
	showAll(x.CrossCorrelate(v, "valid"), x.CorrelateWith(v, expr.ConvolveOptions{Mode: "valid"}), x.Windows(2, 0).Dot(v))
	// Output:
	// [1 12 23 30] [1 12 23 30] [12 23]
	// [21 32] [21 32] [21 32]
}

func ExampleBand_FIR() {
	smooth := expr.Filter{B: expr.Band{Kind: "lowpass", Cutoffs: []float64{0.5}}.FIR(2, expr.FIROptions{Window: expr.Window{Name: "boxcar"}}), A: reals(1)}
	y, _ := smooth.ApplyFrom(smooth.Steady(), reals(1, 3, 5), 0)
	showAll(y, expr.CosineWindow(3, 0.5, 0.5))
	// Output: [1 2 4] [0 1 0]
}

func ExampleArray_Welch() {
	wave := expr.Apply("cos", expr.Count(tiles.Float64, 400).Mul(expr.Float(math.Pi/10)))
	pitch := func(x expr.Array, rate float64) expr.Array {
		frequencies, power := x.Welch(expr.Window{Name: "hann"}.Periodic(100), expr.Segments{Rate: rate}, "mean")
		return frequencies.Index(power.ArgMax())
	}
	showAll(pitch(wave, 100), pitch(wave.Resample(2, 1, expr.ResampleOptions{}), 250), pitch(wave.Decimate(2, expr.DecimateOptions{}), 50))
	showAll(wave.Hilbert(0, -1).Abs().Mean(), reals(1, 2, 6).Detrend(0, "constant"))
	// Output:
	// [5] [5] [5]
	// [1] [-2 -1 3]
}

func ExampleGenerator_Choice() {
	g, x := expr.NewRandomState(1), reals(1, 2, 3)
	showAll(g.Permutation(x, 0).Sum(), g.Choice(4, expr.ChoiceOptions{Distinct: true}, 4).Sum())
	child := expr.NewGenerator(1).Spawn()
	showAll(child.Permuted(x, 0).Sum(), child.MultivariateNormal(x, expr.Zeros(tiles.Float64, 3, 3), "svd"))
	// Output:
	// [6] [6]
	// [6] [1 2 3]
}

func ExampleArray_And() {
	x := reals(1, 2, 3, 4)
	inside := x.Ge(expr.Int(2)).And(x.Le(expr.Int(3)))
	showAll(inside, inside.Not().Or(x.Eq(expr.Int(2))), x.Maximum(expr.Int(3)))
	// Output: [0 1 1 0] [1 1 0 1] [3 3 3 4]
}
