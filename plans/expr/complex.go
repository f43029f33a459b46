package expr

import "github.com/troupe-array/troupe/plans/internal/ops"

// Complex is a weak complex number. It makes complex64 of float16 and float32, and complex128 of other real dtypes.
func Complex(v complex128) Array {
	return op("complex").leaf(func() *node { return ops.Complex(v) })
}

// FromParts is re + im·i. Unlike that sum it keeps infinities and the signs of zeros.
func FromParts(re, im Array) Array { return op("complex").pair(re, im, ops.FromParts) }

// Real is the real part.
func (a Array) Real() Array { return op("real").on(a, ops.Real) }

// Imag is the imaginary part, which is zero for a real dtype.
func (a Array) Imag() Array { return op("imag").on(a, ops.Imag) }

// Conj is the complex conjugate. A real array is its own.
func (a Array) Conj() Array { return op("conjugate").on(a, ops.Conj) }

// Angle is the argument of each element, from -π to π.
func (a Array) Angle() Array {
	return op("angle").on(a, func(x *node) *node { return ops.Angle(x, false) })
}

// AngleDegrees is Angle from -180 to 180.
func (a Array) AngleDegrees() Array {
	return op("angle_degrees").on(a, func(x *node) *node { return ops.Angle(x, true) })
}

// IsNearlyReal is a scalar that tells whether all imaginary parts are below a tolerance. One above 1 counts the dtype's epsilons.
func (a Array) IsNearlyReal(tolerance float64) Array {
	return op("is_nearly_real", tolerance).on(a, func(x *node) *node { return ops.IsNearlyReal(x, tolerance) })
}
