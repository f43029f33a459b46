package main

import (
	"math"
	"math/big"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

var twoOverRootPi = quotient(exact(2), exact(0).Sqrt(pi))

// erf is a polynomial in pieces, as many as a table has entries, so that one
// permutation fetches a coefficient.
func (c *calculator) erf(x value) value {
	pieces, limit := c.entries(), c.byType(4.125, 6.125) // erf(limit) rounds to 1
	spacing := math.Ceil(limit/(float64(pieces)-0.5)*256) / 256
	var tables [][]float64
	for i := range pieces {
		for k, coefficient := range c.erfPiece(float64(i)*spacing, spacing/2) {
			if k == len(tables) {
				tables = append(tables, make([]float64, pieces))
			}
			tables[k][i] = coefficient
		}
	}
	r, _, shifted := c.reduce(c.atMost(limit, c.abs(x)), exact(spacing), 1)
	index := c.laneIndex(shifted)
	size := c.horner(r, len(tables), func(k int) value { return c.lookUp(tables[k], index) })
	return c.or(size, c.sign(c.input(0)))
}

// erfPiece approximates erf(centre + r). The piece at zero keeps its relative accuracy.
func (c *calculator) erfPiece(centre, reach float64) []float64 {
	inSquare := series(twoOverRootPi, func(k float64) (float64, float64) {
		return -(2*k + 1), (k + 1) * (2*k + 3)
	})
	overX := func(x *big.Float) *big.Float { return inSquare(product(x, x)) }
	if centre == 0 {
		return append([]float64{0}, fit(overX, 0, reach, 0.25*c.ulp())...)
	}
	erf := func(r *big.Float) *big.Float {
		x := sum(r, exact(centre))
		return product(x, overX(x))
	}
	// Where erf is nearly 1, the error must not carry it past.
	return fit(erf, -reach, reach, min(0.5, 0.02+math.Erfc(centre))*c.ulp())
}

// erfc takes (1 + 2x)·exp(x²)·erfc(x), which stays near 1, as a polynomial in x/(x + bend).
func (c *calculator) erfc(x value) value {
	const bend = 3.75
	limit := c.byType(10.125, 27.25) // erfc(limit) rounds to 0
	excess := fit(func(t *big.Float) *big.Float {
		u := product(sum(t, exact(1)), exact(0.5))
		x := quotient(product(u, exact(bend)), difference(exact(1), u))
		return quotient(difference(product(sum(exact(1), sum(x, x)), scaledErfc(x)), exact(1)), u)
	}, 0x1p-30-1, (limit-bend)/(limit+bend), 0.5*c.ulp())

	size, one := c.atMost(limit, c.abs(x)), c.number(1)
	u := c.div(size, c.add(size, c.number(bend)))
	scaled := c.div(c.fma(u, c.polynomial(c.sub(c.add(u, u), one), excess), one), c.fma(size, c.number(2), one))
	square := c.mul(size, size)
	scaled = c.fnma(scaled, c.fms(size, size, square), scaled)
	r, n, _ := c.reduce(c.negative(square), ln2, 2)
	tail := c.scale(c.mul(c.polynomial(r, append([]float64{1, 1}, c.expTail(0.3)...)), scaled), n)
	return c.choose(c.input(0), simd.Less, c.number(0), c.sub(c.number(2), tail), tail)
}

// scaledErfc is exp(x²)·erfc(x): by two series while they cancel little, and then by Laplace's continued fraction.
func scaledErfc(x *big.Float) *big.Float {
	if rounded(x) < 3 {
		exp := series(exact(1), func(k float64) (float64, float64) { return 1, k + 1 })
		erf := series(twoOverRootPi, func(k float64) (float64, float64) { return 2, 2*k + 3 })
		return difference(exp(product(x, x)), product(x, erf(product(x, x))))
	}
	below := x
	for k := 200.0; k > 0; k-- {
		below = sum(x, quotient(exact(k/2), below))
	}
	return quotient(twoOverRootPi, sum(below, below))
}
