package complexes

import (
	"math"
	"math/bits"
	"slices"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

const (
	// maxRadix is the longest transform that is one product with a matrix, where the length has a choice of factors.
	maxRadix = 64
	// maxPrime is the same for a length that has no smaller factor.
	maxPrime = 256
)

// Transform is the discrete Fourier transform along the last axis. Both parts are float64, and have the shape.
//
// It is Cooley and Tukey's, with a large radix, so that the work is a few matrix products.
func (z Array) Transform(shape []int) Array {
	n := shape[len(shape)-1]
	count := tiles.Whole(shape...).Size() / n
	return z.reshape(count, n).transformRows(count, n).reshape(shape...)
}

// Inverse undoes Transform, but for a factor of the length.
func (z Array) Inverse(shape []int) Array {
	swapped := Array{z.Im, z.Re}.Transform(shape)
	return Array{swapped.Im, swapped.Re}
}

func (z Array) reshape(shape ...int) Array {
	return z.Map(func(x expr.Array) expr.Array { return x.Reshape(shape...) })
}

func (z Array) transformRows(count, n int) Array {
	radix := radixOf(n)
	switch rest := n / radix; {
	case rest == 1 && n <= maxPrime:
		return z.MatMul(fourierMatrix(n))
	case radix > maxPrime:
		return z.chirped(count, n)
	default:
		twiddles := turned(expr.Count(tiles.Float64, radix).Outer(expr.Count(tiles.Float64, rest)), n)
		z = fourierMatrix(radix).MatMul(z.reshape(count, radix, rest)).Mul(twiddles).Transform([]int{count, radix, rest})
		return z.Map(func(x expr.Array) expr.Array { return x.SwapAxes(1, 2).Reshape(count, n) })
	}
}

// radixOf is n if it is small, or else the factor of n to take first.
func radixOf(n int) int {
	if n <= maxRadix {
		return n
	}
	for radix := min(maxRadix, int(math.Sqrt(float64(n)))); radix > 1; radix-- {
		if n%radix == 0 {
			return radix
		}
	}
	for radix := maxRadix; radix <= maxPrime; radix++ {
		if n%radix == 0 {
			return radix
		}
	}
	return n
}

// fourierMatrix is exact at the quarter turns, so that short transforms of whole numbers are exact.
func fourierMatrix(n int) Array {
	roots := make([]complex128, n)
	for k := range roots {
		quarters := (4*k + n/2) / n
		sin, cos := math.Sincos(math.Pi / 2 * float64(4*k-quarters*n) / float64(n))
		roots[k] = complex(cos, -sin) * [...]complex128{1, -1i, -1, 1i}[quarters%4]
	}
	re, im := make([]float64, n*n), make([]float64, n*n)
	for i := range re {
		root := roots[i/n*(i%n)%n]
		re[i], im[i] = real(root), imag(root)
	}
	return Array{expr.FromSlice(re, n, n), expr.FromSlice(im, n, n)}
}

// chirped is Bluestein's method: a transform of any length is a convolution, which may be padded to a power of two.
func (z Array) chirped(count, n int) Array {
	padded, k := 1<<bits.Len(uint(2*n-2)), expr.Count(tiles.Int64, n)
	chirp := turned(k.Mul(k).Mod(expr.Int(2*n)), 2*n)
	kernel := chirp.Conj().Map(func(x expr.Array) expr.Array {
		return expr.Concatenate(0, x, expr.Zeros(tiles.Float64, padded-2*n+1), x.Index(expr.Range(1, n)).Flip(0))
	})
	shape := []int{count, padded}
	z = z.Mul(chirp).Resize([]int{count, n}, padded).Transform(shape).Mul(kernel.Transform(shape[1:])).Inverse(shape)
	return z.Resize(shape, n).Mul(chirp).Map(func(x expr.Array) expr.Array { return x.Div(expr.Int(padded)) })
}

// Resize cuts the last axis to a length, or pads it with zeros.
func (z Array) Resize(shape []int, length int) Array {
	last := len(shape) - 1
	return z.Map(func(x expr.Array) expr.Array {
		if length <= shape[last] {
			return x.Index(expr.Ellipsis(), expr.Range(0, length))
		}
		return expr.Concatenate(last, x, expr.Zeros(tiles.Float64, append(slices.Clone(shape[:last]), length-shape[last])...))
	})
}

// Mirror completes the spectrum of n real numbers from its first n/2 + 1 terms, along the last axis.
func (z Array) Mirror(n int) Array {
	rest := z.Map(func(x expr.Array) expr.Array { return x.Index(expr.Ellipsis(), expr.Range(1, (n+1)/2)).Flip(-1) }).Conj()
	return Array{expr.Concatenate(-1, z.Re, rest.Re), expr.Concatenate(-1, z.Im, rest.Im)}
}
