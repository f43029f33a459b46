package factor

import (
	"math"
	"unsafe"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Scalar is an element of a matrix.
type Scalar interface{ float64 | complex128 }

// isComplex is known to the compiler, so the real instance of a function has no code for the other.
func isComplex[T Scalar]() bool { return unsafe.Sizeof(T(0)) == unsafe.Sizeof(0i) }

func dtypeOf[T Scalar]() nd.DType {
	if isComplex[T]() {
		return nd.Complex128
	}
	return nd.Float64
}

func parts[T Scalar](x T) (re, im float64) {
	if isComplex[T]() {
		z := *(*complex128)(unsafe.Pointer(&x))
		return real(z), imag(z)
	}
	return *(*float64)(unsafe.Pointer(&x)), 0
}

func fromParts[T Scalar](re, im float64) T {
	z := complex(re, im)
	return *(*T)(unsafe.Pointer(&z))
}

func fromReal[T Scalar](x float64) T { return fromParts[T](x, 0) }

func realPart[T Scalar](x T) float64 { return *(*float64)(unsafe.Pointer(&x)) }

func conj[T Scalar](x T) T {
	re, im := parts(x)
	return fromParts[T](re, 0-im)
}

// roughSize is within a factor of √2 of the magnitude.
func roughSize[T Scalar](x T) float64 {
	re, im := parts(x)
	if isComplex[T]() {
		return math.Abs(re) + math.Abs(im)
	}
	return math.Abs(re)
}

func magnitude[T Scalar](x T) float64 { return math.Hypot(parts(x)) }

func reinterpret[To, From Scalar](values []From) []To { return nd.As[To](nd.BytesOf(values)) }

// flat is the parts of some numbers, in their memory.
func flat[T Scalar](values []T) []float64 { return reinterpret[float64](values) }

func addScaled[T Scalar](to []T, by T, values []T) {
	if len(to) < narrow {
		for i, x := range values {
			to[i] += T(by * x) //nolint:unconvert // It forbids a fused multiply-add.
		}
		return
	}
	if isComplex[T]() {
		cmplxs.AddScaled(reinterpret[complex128](to), complex(parts(by)), reinterpret[complex128](values))
		return
	}
	floats.AddScaled(flat(to), realPart(by), flat(values))
}

func negate[T Scalar](values []T) {
	for i, x := range values {
		values[i] = -x
	}
}

func scale[T Scalar](values []T, by T) {
	if len(values) < narrow {
		for i := range values {
			values[i] *= by
		}
		return
	}
	if isComplex[T]() {
		cmplxs.Scale(complex(parts(by)), reinterpret[complex128](values))
		return
	}
	floats.Scale(realPart(by), flat(values))
}

func divide[T Scalar](values []T, by T) {
	if (isComplex[T]() || len(values) > 2*narrow) && roughSize(by) > subnormalRisk && roughSize(by) < 1/subnormalRisk {
		scale(values, 1/by)
		return
	}
	for i := range values {
		values[i] /= by
	}
}

// inner conjugates x.
func inner[T Scalar](x, y []T) T {
	if isComplex[T]() {
		return fromParts[T](parts(cmplxs.Dot(reinterpret[complex128](x), reinterpret[complex128](y))))
	}
	return fromReal[T](floats.Dot(flat(x), flat(y)))
}

// largest is the greatest magnitude, or NaN if there is one.
func largest(values []float64) float64 {
	var most uint64 // Without their signs, floats and their bits have one order.
	for _, v := range values {
		most = max(most, math.Float64bits(v)<<1)
	}
	return math.Float64frombits(most >> 1)
}

// scaleByPower multiplies by a power of two, which changes no digit.
func scaleByPower(values []float64, exponent int) {
	floats.Scale(math.Ldexp(1, exponent/2), values) // in two steps, since the whole power may overflow
	floats.Scale(math.Ldexp(1, exponent-exponent/2), values)
}
