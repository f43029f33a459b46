// Package complexes does complex arithmetic and Fourier transforms on pairs of real arrays.
//
// Each function is a composition of package expr's, so it is lazy, tiled and fused like any other.
package complexes

import (
	"math"

	"github.com/troupe-array/troupe/plans/expr"
)

// An Array is the real and imaginary parts of complex numbers. The parts broadcast to each other.
type Array struct{ Re, Im expr.Array }

// FromReal is x with no imaginary part.
func FromReal(x expr.Array) Array { return Array{x, expr.Int(0)} }

// Polar is the numbers of a length and an angle.
func Polar(length, angle expr.Array) Array {
	return Array{length.Mul(expr.Apply("cos", angle)), length.Mul(expr.Apply("sin", angle))}
}

// Map applies f to each part.
func (z Array) Map(f func(expr.Array) expr.Array) Array { return Array{f(z.Re), f(z.Im)} }

// Conj is the conjugate.
func (z Array) Conj() Array { return Array{z.Re, z.Im.Neg()} }

// Add is z + w.
func (z Array) Add(w Array) Array { return Array{z.Re.Add(w.Re), z.Im.Add(w.Im)} }

// Sub is z - w.
func (z Array) Sub(w Array) Array { return Array{z.Re.Sub(w.Re), z.Im.Sub(w.Im)} }

// Mul is z * w.
func (z Array) Mul(w Array) Array { return z.Product(w, expr.Array.Mul) }

// MatMul is z @ w.
func (z Array) MatMul(w Array) Array { return z.Product(w, expr.Array.MatMul) }

// Product extends a product of real arrays, which is linear in each of them.
func (z Array) Product(w Array, times func(x, y expr.Array) expr.Array) Array {
	return Array{times(z.Re, w.Re).Sub(times(z.Im, w.Im)), times(z.Re, w.Im).Add(times(z.Im, w.Re))}
}

// Div is z / w, by Smith's method, which squares nothing and so does not overflow.
func (z Array) Div(w Array) Array {
	flat := w.Re.Abs().Ge(w.Im.Abs())
	major, minor := expr.Where(flat, w.Re, w.Im), expr.Where(flat, w.Im, w.Re)
	ratio := expr.Where(major.Eq(expr.Int(0)), expr.Int(0), minor.Div(major))
	scale := expr.Int(1).Div(major.Add(minor.Mul(ratio)))
	return Array{
		expr.Where(flat, z.Re.Add(z.Im.Mul(ratio)), z.Re.Mul(ratio).Add(z.Im)).Mul(scale),
		expr.Where(flat, z.Im.Sub(z.Re.Mul(ratio)), z.Im.Mul(ratio).Sub(z.Re)).Mul(scale),
	}
}

// Eq is z == w.
func (z Array) Eq(w Array) expr.Array { return z.Re.Eq(w.Re).And(z.Im.Eq(w.Im)) }

// Abs is the distance from zero.
func (z Array) Abs() expr.Array { return expr.Apply("hypot", z.Re, z.Im) }

// Angle is the argument, from -π to π.
func (z Array) Angle() expr.Array { return expr.Apply("arctan2", z.Im, z.Re) }

// Exp is e to the power z.
func (z Array) Exp() Array { return Polar(z.Re.Exp(), z.Im) }

// Sin is the sine.
func (z Array) Sin() Array {
	return Array{expr.Apply("sin", z.Re).Mul(expr.Apply("cosh", z.Im)), expr.Apply("cos", z.Re).Mul(expr.Apply("sinh", z.Im))}
}

// Cos is the cosine.
func (z Array) Cos() Array {
	return Array{expr.Apply("cos", z.Re).Mul(expr.Apply("cosh", z.Im)), expr.Apply("sin", z.Re).Mul(expr.Apply("sinh", z.Im)).Neg()}
}

// Log is the principal logarithm.
func (z Array) Log() Array { return Array{z.Abs().Log(), z.Angle()} }

// Sqrt is the root whose real part is not negative.
func (z Array) Sqrt() Array {
	major := z.Abs().Add(z.Re.Abs()).Div(expr.Int(2)).Sqrt()
	minor := expr.Where(major.Eq(expr.Int(0)), expr.Int(0), z.Im.Abs().Div(major.Mul(expr.Int(2))))
	right := z.Re.Ge(expr.Int(0))
	return Array{expr.Where(right, major, minor), expr.Apply("copysign", expr.Where(right, minor, major), z.Im)}
}

// Pow is z to the power w.
func (z Array) Pow(w Array) Array {
	zero := FromReal(expr.Int(0))
	power, vanishes := z.Log().Mul(w).Exp(), z.Eq(zero).And(w.Re.Gt(expr.Int(0)).Or(w.Eq(zero)))
	return Array{expr.Where(vanishes, w.Eq(zero), power.Re), expr.Where(vanishes, expr.Int(0), power.Im)}
}

// WholePow is z to a whole power other than 0, by multiplication.
func (z Array) WholePow(n int) Array {
	switch {
	case n < 0:
		return FromReal(expr.Int(1)).Div(z.WholePow(-n))
	case n == 1:
		return z
	case n%2 == 1:
		return z.Mul(z.WholePow(n - 1))
	}
	return z.Mul(z).WholePow(n / 2)
}

// turned is the points that lie steps/n of a turn clockwise from 1. The steps are integers below n.
func turned(steps expr.Array, n int) Array {
	return Polar(expr.Int(1), steps.Mul(expr.Float(-2*math.Pi/float64(n))))
}
