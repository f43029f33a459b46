package stats

import (
	"cmp"
	"math"

	"github.com/troupe-array/troupe/plans/internal/ops"
)

// A Distribution is Student's or, without degrees of freedom, the normal one.
type Distribution struct{ freedom, loc, scale *node }

// NewDistribution takes nil for a location of 0 or a scale of 1. A scale that is not positive gives NaN.
func NewDistribution(freedom, loc, scale *node) Distribution {
	scale = cmp.Or(scale, ops.Int(1))
	return Distribution{freedom, cmp.Or(loc, ops.Int(0)), ops.Where(ops.Apply("greater", scale, ops.Int(0)), doubles(scale), nan())}
}

func doubles(x *node) *node { return ops.Doubles("a distribution", x) }

// standard is a function of the distribution at location 0 and scale 1.
// With infinitely many degrees of freedom, Student's is the normal one.
func (d Distribution) standard(x *node, normal func(x *node) *node, student func(x, freedom *node) *node) *node {
	if d.freedom == nil {
		return normal(x)
	}
	return ops.Where(ops.Apply("equal", d.freedom, ops.Float(math.Inf(1))), normal(x), student(x, d.freedom))
}

// LogPDF is the logarithm of the density.
func (d Distribution) LogPDF(x *node) *node {
	return ops.Sub(d.standard(ops.Div(ops.Sub(doubles(x), d.loc), d.scale), logDensityNormal, logDensityT), log(d.scale))
}

// PDF is the density.
func (d Distribution) PDF(x *node) *node { return ops.Apply("exp", d.LogPDF(x)) }

// CDF is the chance of a value below x.
func (d Distribution) CDF(x *node) *node {
	return d.standard(ops.Div(ops.Sub(doubles(x), d.loc), d.scale), Ndtr, belowT)
}

// SF is the chance of a value above x.
func (d Distribution) SF(x *node) *node {
	return d.standard(ops.Div(ops.Sub(d.loc, doubles(x)), d.scale), Ndtr, belowT)
}

// PPF is the inverse of CDF.
func (d Distribution) PPF(p *node) *node { return ops.Add(d.loc, d.offset(p)) }

// ISF is the inverse of SF.
func (d Distribution) ISF(p *node) *node { return ops.Sub(d.loc, d.offset(p)) }

func (d Distribution) offset(p *node) *node {
	return ops.Mul(d.standard(doubles(p), quantileNormal, quantileT), d.scale)
}

// Ndtr is the chance that a standard normal value is below x.
func Ndtr(x *node) *node { return half(ops.Apply("erfc", ops.Mul(x, ops.Float(-1/math.Sqrt2)))) }

func quantileNormal(p *node) *node { return ops.Apply("ndtri", p) }

func logDensityNormal(x *node) *node {
	return negative(half(ops.Add(square(x), ops.Float(math.Log(2*math.Pi)))))
}

// From manyDegrees of freedom, (freedom - ½)·log(1 + t²/freedom) is a normal value's square but for a small correction,
// while the beta function's argument would be too near 1 to hold t's digits.
const manyDegrees = 20000

func hasMany(freedom *node) *node { return ops.Apply("greater", freedom, ops.Int(manyDegrees)) }

// correctionT is the factor between that normal value and the root of its uncorrected square.
func correctionT(z2, freedom *node) *node {
	return ops.Add(ops.Div(ops.Add(z2, ops.Int(3)), ops.Mul(square(ops.Sub(freedom, ops.Float(0.5))), ops.Int(48))), ops.Int(1))
}

// onBetaT applies betainc or its inverse for the two tails of Student's t, or where central is set, for what lies between them.
func onBetaT(name string, central, freedom, x *node) *node {
	a, b := ops.Strong(half(ops.Apply("minimum", freedom, ops.Int(manyDegrees)))), ops.Float(0.5)
	return ops.Apply(name, ops.Where(central, b, a), ops.Where(central, a, b), x)
}

// beyondT is the chance that Student's t lies farther from 0 than t does.
func beyondT(t, freedom *node) *node {
	t2 := square(t)
	central := ops.Apply("less", t2, ops.Apply("minimum", freedom, ops.Int(1)))
	chance := onBetaT("betainc", central, freedom, ops.Div(ops.Where(central, t2, freedom), ops.Add(freedom, t2)))
	z2 := ops.Mul(ops.Sub(freedom, ops.Float(0.5)), ops.Apply("log1p", ops.Div(t2, freedom)))
	normal := ops.Apply("erfc", ops.Mul(sqrt(half(z2)), correctionT(z2, freedom)))
	return ops.Where(hasMany(freedom), normal, ops.Where(central, complement(chance), chance))
}

func belowT(t, freedom *node) *node {
	tail := half(beyondT(t, freedom))
	return ops.Where(ops.Apply("less", t, ops.Int(0)), tail, complement(tail))
}

func quantileT(p, freedom *node) *node {
	tails := ops.Mul(ops.Apply("minimum", p, complement(p)), ops.Int(2))
	central := ops.Apply("greater", tails, ops.Apply("maximum", complement(half(freedom)), ops.Float(0.5)))
	x := onBetaT("betaincinv", central, freedom, ops.Where(central, complement(tails), tails))
	odds := ops.Where(central, ops.Div(x, complement(x)), ops.Div(complement(x), x))
	z2 := square(quantileNormal(p))
	z2 = ops.Div(z2, square(correctionT(ops.Apply("minimum", z2, ops.Int(manyDegrees)), freedom)))
	odds = ops.Where(hasMany(freedom), ops.Apply("expm1", ops.Div(z2, ops.Sub(freedom, ops.Float(0.5)))), odds)
	return ops.Apply("copysign", sqrt(ops.Mul(freedom, odds)), ops.Sub(p, ops.Float(0.5)))
}

func logDensityT(t, freedom *node) *node {
	power := half(ops.Add(freedom, ops.Int(1)))
	ratio := ops.Sub(ops.Apply("gammaln", power), ops.Apply("gammaln", half(freedom)))
	peak := ops.Sub(ratio, half(log(ops.Mul(freedom, ops.Float(math.Pi)))))
	return ops.Sub(peak, ops.Mul(power, ops.Apply("log1p", ops.Div(square(t), freedom))))
}

// ChiSquareSF is the chance that a value of χ² is above x.
func ChiSquareSF(x, freedom *node) *node {
	freedom = ops.Where(ops.Apply("greater", freedom, ops.Int(0)), freedom, nan())
	return ops.Apply("gammaincc", half(freedom), half(ops.Apply("maximum", x, ops.Int(0))))
}
