package expr

import "github.com/troupe-array/troupe/plans/internal/stats"

// A Distribution is Student's t or, without Freedom, the normal one. Its fields are optional and
// broadcast, and the zero value is the standard normal distribution. Its functions give float64.
type Distribution struct{ Freedom, Loc, Scale Array }

func (c call) distribution(d Distribution, a Array, f func(stats.Distribution, *node) *node) Array {
	return c.of([]Array{a, optional(d.Freedom), optional(d.Loc), optional(d.Scale)}, func(x []*node) *node {
		return f(stats.NewDistribution(x[1], x[2], x[3]), x[0])
	})
}

// PDF is the density at x.
func (d Distribution) PDF(x Array) Array { return op("pdf").distribution(d, x, stats.Distribution.PDF) }

// LogPDF is the logarithm of the density.
func (d Distribution) LogPDF(x Array) Array {
	return op("logpdf").distribution(d, x, stats.Distribution.LogPDF)
}

// CDF is the chance of a value below x.
func (d Distribution) CDF(x Array) Array { return op("cdf").distribution(d, x, stats.Distribution.CDF) }

// SF is the chance of a value above x.
func (d Distribution) SF(x Array) Array { return op("sf").distribution(d, x, stats.Distribution.SF) }

// PPF is the inverse of CDF.
func (d Distribution) PPF(p Array) Array { return op("ppf").distribution(d, p, stats.Distribution.PPF) }

// ISF is the inverse of SF.
func (d Distribution) ISF(p Array) Array { return op("isf").distribution(d, p, stats.Distribution.ISF) }

// ChiSquareSF is the chance that χ² with some degrees of freedom is above a.
func (a Array) ChiSquareSF(freedom Array) Array {
	return op("chi2_sf").pair(a, freedom, stats.ChiSquareSF)
}
