package rounded

import "math"

// The C library's hyperbolic functions are not correctly rounded. These use the
// same identities in expm1, and so make the same small errors.

// saturated is where exp(-x) no longer shows beside exp(x).
const saturated = 22

// Sinh returns the hyperbolic sine of x.
func Sinh(x float64) float64 {
	a := math.Abs(x)
	switch t := math.Expm1(a); {
	case a < 1:
		return math.Copysign((2*t-t*t/(t+1))/2, x)
	case a < saturated:
		return math.Copysign((t+t/(t+1))/2, x)
	}
	return math.Copysign(Cosh(a), x)
}

// Cosh returns the hyperbolic cosine of x.
func Cosh(x float64) float64 {
	a := math.Abs(x)
	if a < math.Ln2/2 {
		t := math.Expm1(a)
		return 1 + t*t/(2*(1+t))
	}
	if t := Exp(a); !math.IsInf(t, 0) {
		return t/2 + 0.5/t
	}
	root := Exp(a / 2)
	return root / 2 * root
}

// Tanh returns the hyperbolic tangent of x.
func Tanh(x float64) float64 {
	a := math.Abs(x)
	if a < 1 {
		t := math.Expm1(-2 * a)
		return math.Copysign(t/(t+2), x)
	}
	return math.Copysign(1-2/(math.Expm1(2*a)+2), x)
}
