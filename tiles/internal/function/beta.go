package function

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// A beta is the distribution of two parameters, which seldom change from one element to the next.
type beta struct{ a, b, logNorm float64 }

// onBeta binds a function of two parameters and a number from 0 to 1, which it leaves as it is at those ends.
func onBeta(f func(d beta, x float64) float64) func(Spec) (Func, error) {
	return pointwiseAnew(3, func() func(x []float64) float64 {
		var d beta
		return func(x []float64) float64 {
			switch {
			case !isPositive(x[0]) || !isPositive(x[1]) || !isProbability(x[2]):
				return math.NaN()
			case x[2] == 0 || x[2] == 1:
				return x[2]
			case x[0] == d.b && x[1] == d.a:
				d = d.mirrored()
			case x[0] != d.a || x[1] != d.b:
				d = beta{x[0], x[1], logBeta(max(x[0], x[1]), min(x[0], x[1]))}
			}
			return f(d, x[2])
		}
	})
}

// logBeta takes log Γ(large) - log Γ(large + small) from Stirling's series where the two would cancel.
func logBeta(large, small float64) float64 {
	if large < 5000 {
		return mathext.Lbeta(large, small)
	}
	ofSmall, _ := math.Lgamma(small)
	return ofSmall + small*(1-math.Log(large)+1/(12*large*(large+small))) - (large+small-0.5)*math.Log1p(small/large)
}

func (d beta) mirrored() beta { return beta{d.b, d.a, d.logNorm} }

// convergesFast reports whether [beta.fraction] does at x. If not, the mirrored one does at 1 - x.
func (d beta) convergesFast(x float64) bool { return x*(d.a+d.b+2) < d.a+1 }

// fraction is the chance of a value below x, over x**a·(1-x)**b/B(a, b). It evaluates a continued
// fraction's convergents, two at a time, scaled so that the last one's denominator is 1.
func (d beta) fraction(x float64) float64 {
	const mostTerms = 1 << 20
	value, above, below := 1.0, 0.0, 1.0
	for m, change := 0.0, 1.0; change > 0x1p-52*value && m < mostTerms; m++ {
		n := d.a + 2*m
		shared := x / (n * (n + 1) * (n + 2))
		odd, even := -(d.a+m)*(d.a+d.b+m)*(n+2)*shared, (m+1)*(d.b-m-1)*n*shared
		above, below = value+odd*above, 1+odd*below
		scale := 1 / (below + even)
		next := (above + even*value) * scale
		value, above, below, change = next, above*scale, below*scale, math.Abs(next-value)
	}
	return value / d.a
}

func (d beta) chanceBelow(x float64) float64 {
	front := math.Exp(d.a*math.Log(x) + d.b*math.Log1p(-x) - d.logNorm)
	if d.convergesFast(x) {
		return front * d.fraction(x)
	}
	return 1 - front*d.mirrored().fraction(1-x)
}

func (d beta) quantile(p float64) float64 {
	if p > 0.5 {
		return 1 / (1 + math.Exp(d.mirrored().logOddsAt(1-p)))
	}
	return 1 / (1 + math.Exp(-d.logOddsAt(p)))
}

// logOddsAt is log(x/(1-x)) for a quantile x. The logarithm of the chance is concave in that, so Newton's steps converge from anywhere.
func (d beta) logOddsAt(p float64) float64 {
	const mostSteps = 100
	spread, wanted := min(math.Sqrt(1/d.a+1/d.b), 1), math.Log(p)
	u := math.Log(d.a/d.b) + spread*mathext.NormalQuantile(p)
	for range mostSteps {
		ratio := math.Exp(-math.Abs(u))
		x, y, logLarger := 1/(1+ratio), ratio/(1+ratio), -math.Log1p(ratio)
		if u < 0 {
			x, y = y, x
		}
		logChance := (d.a+d.b)*logLarger + d.a*min(u, 0) - d.b*max(u, 0) - d.logNorm
		var slope float64
		if d.convergesFast(x) {
			fraction := d.fraction(x)
			logChance, slope = logChance+math.Log(fraction), 1/fraction
		} else {
			density := math.Exp(logChance)
			chance := 1 - density*d.mirrored().fraction(y)
			logChance, slope = math.Log(chance), density/chance
		}
		step := (logChance - wanted) / slope
		if halley := step * (d.a*y - d.b*x - slope) / 2; math.Abs(halley) < 0.5 {
			step /= 1 - halley
		}
		if u -= step; !(math.Abs(step) > 1e-5*spread) {
			break
		}
	}
	return u
}
