package main

import (
	"math"
	"math/big"
)

// Polynomials interpolate their functions at Chebyshev nodes, which comes
// within a small factor of the best possible error.

const precision = 320

func exact(v float64) *big.Float { return big.NewFloat(v).SetPrec(precision) }

func sum(a, b *big.Float) *big.Float        { return exact(0).Add(a, b) }
func difference(a, b *big.Float) *big.Float { return exact(0).Sub(a, b) }
func product(a, b *big.Float) *big.Float    { return exact(0).Mul(a, b) }
func quotient(a, b *big.Float) *big.Float   { return exact(0).Quo(a, b) }

func rounded(v *big.Float) float64 {
	f, _ := v.Float64()
	return f
}

// function is known to far more digits than a float64 has.
type function func(x *big.Float) *big.Float

// series is a power series. Coefficient k+1 is coefficient k times ratio(k), a fraction.
func series(first *big.Float, ratio func(k float64) (above, below float64)) function {
	return func(x *big.Float) *big.Float {
		total, term := exact(0), first
		for k := 0.0; term.Sign() != 0 && term.MantExp(nil) > -precision/2; k++ {
			above, below := ratio(k)
			total, term = sum(total, term), quotient(product(product(term, x), exact(above)), exact(below))
		}
		return total
	}
}

func fraction(above, below float64) *big.Float { return quotient(exact(above), exact(below)) }

// oddReciprocals is the sum of x**k/(2k+first), which gives atanh and atan.
func oddReciprocals(first float64) function {
	return series(fraction(1, first), func(k float64) (float64, float64) { return 2*k + first, 2*k + first + 2 })
}

var (
	ln2  = product(fraction(2, 3), oddReciprocals(1)(fraction(1, 9)))                               // 2 atanh(1/3)
	pi   = product(exact(0).Sqrt(exact(12)), oddReciprocals(1)(fraction(-1, 3)))                    // 6 atan(1/√3)
	ln10 = sum(product(exact(3), ln2), product(fraction(2, 9), oddReciprocals(1)(fraction(1, 81)))) // ln 8 + 2 atanh(1/9)
)

// interpolate returns the n coefficients, lowest first, of a polynomial close to f on [lo, hi].
func interpolate(f function, lo, hi float64, n int) []*big.Float {
	nodes, differences := make([]*big.Float, n), make([]*big.Float, n)
	for i := range n {
		// Rounding keeps the output the same wherever the generator runs.
		position := float32(1+math.Cos(math.Pi*(float64(i)+0.5)/float64(n))) / 2
		nodes[i] = sum(exact(lo), product(exact(hi-lo), exact(float64(position))))
		differences[i] = f(nodes[i])
	}
	for order := 1; order < n; order++ {
		for i := n - 1; i >= order; i-- {
			differences[i] = quotient(difference(differences[i], differences[i-1]), difference(nodes[i], nodes[i-order]))
		}
	}
	// Multiply out Newton's form.
	for i := n - 2; i >= 0; i-- {
		for k := i; k < n-1; k++ {
			differences[k] = difference(differences[k], product(nodes[i], differences[k+1]))
		}
	}
	return differences
}

// fit returns the shortest polynomial that is within tolerance of f on [lo, hi].
func fit(f function, lo, hi, tolerance float64) []float64 {
	for n := 1; ; n++ {
		coefficients, worst := interpolate(f, lo, hi, n), 0.0
		const samples = 16
		for i := range samples + 1 {
			x, y := sum(exact(lo), product(exact(hi-lo), fraction(float64(i), samples))), exact(0)
			for k := n - 1; k >= 0; k-- {
				y = sum(product(y, x), coefficients[k])
			}
			worst = max(worst, math.Abs(rounded(difference(y, f(x)))))
		}
		if worst <= tolerance {
			result := make([]float64, n)
			for k, c := range coefficients {
				result[k] = rounded(c)
			}
			return result
		}
	}
}
