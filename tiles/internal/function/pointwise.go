package function

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// pointwise binds a function of one element from each argument that is too rare or too long for elementwise code.
func pointwise[T float64 | uint64](args int, f func(x []T) T) func(Spec) (Func, error) {
	return pointwiseAnew(args, func() func(x []T) T { return f })
}

// pointwiseAnew makes the function for each block, so that it may remember things.
func pointwiseAnew[T float64 | uint64](args int, begin func() func(x []T) T) func(Spec) (Func, error) {
	const width = 8
	return func(spec Spec) (Func, error) {
		return Func{
			Scratch: func(b *Block) int { return args * width * nd.Count(b.Out.Shape) },
			Run: func(b *Block) error {
				f, out, columns, row := begin(), nd.As[T](b.Out.Bytes()), make([][]T, args), make([]T, args)
				for k := range columns {
					columns[k] = nd.As[T](rowMajor(b.Args[k], b.Scratch[k*width*len(out):][:width*len(out)]))
				}
				for i := range out {
					for k, column := range columns {
						row[k] = column[i]
					}
					out[i] = f(row)
				}
				return nil
			},
		}, spec.check(args, 0)
	}
}

func gamma(x []float64) float64 { return math.Gamma(x[0]) }

func erfinv(x []float64) float64 { return math.Erfinv(x[0]) }

// Gonum panics outside a function's domain, so each of these looks first.

func normalQuantile(x []float64) float64 {
	if !isProbability(x[0]) {
		return math.NaN()
	}
	return mathext.NormalQuantile(x[0])
}

func upperGamma(x []float64) float64 {
	switch a, from := x[0], x[1]; {
	case !(a >= 0 && from >= 0) || a == from && !isPositive(a):
		return math.NaN()
	case a == 0 || math.IsInf(from, 1):
		return 0
	case math.IsInf(a, 1):
		return 1
	default:
		return mathext.GammaIncRegComp(a, from)
	}
}

func isProbability(p float64) bool { return 0 <= p && p <= 1 }

func isPositive(x float64) bool { return 0 < x && x <= math.MaxFloat64 }

func gcd(x []uint64) uint64 {
	a, b := x[0], x[1]
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
