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

// beyondT is the chance that Student's t lies farther from 0 than t does.
func beyondT(t, freedom *node) *node {
	return ops.Apply("betainc", ops.Strong(half(freedom)), ops.Float(0.5), ops.Div(freedom, ops.Add(freedom, square(t))))
}

func belowT(t, freedom *node) *node {
	tail := half(beyondT(t, freedom))
	return ops.Where(ops.Apply("less", t, ops.Int(0)), tail, complement(tail))
}

func quantileT(p, freedom *node) *node {
	x := ops.Apply("betaincinv", half(freedom), ops.Float(0.5), ops.Mul(ops.Apply("minimum", p, complement(p)), ops.Int(2)))
	return ops.Apply("copysign", sqrt(ops.Div(ops.Mul(freedom, complement(x)), x)), ops.Sub(p, ops.Float(0.5)))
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
