package variates

import (
	"math"
	"slices"
	"strings"
)

// A rule is what NumPy asks of a parameter. Where NumPy lets NaN pass, so does the rule.
type rule struct {
	allows func(x float64) bool
	// complaint has a # for the parameter's name.
	complaint string
}

// largestMean keeps a Poisson count ten deviations inside int64.
var largestMean = math.MaxInt64 - 10*math.Sqrt(math.MaxInt64)

var (
	notNegative = rule{func(x float64) bool { return x != x || !math.Signbit(x) }, "# < 0"}
	positive    = rule{func(x float64) bool { return !(x <= 0) }, "# <= 0"}
	chance      = rule{func(x float64) bool { return x >= 0 && x <= 1 }, "# < 0, # > 1 or # is NaN"}
	someChance  = rule{func(x float64) bool { return x > 0 && x <= 1 }, "# <= 0, # > 1 or # is NaN"}
	belowOne    = rule{func(x float64) bool { return x >= 0 && x < 1 }, "# < 0, # >= 1 or # is NaN"}
	aboveOne    = rule{func(x float64) bool { return x > 1 }, "# <= 1 or # is NaN"}
	atLeastOne  = rule{func(x float64) bool { return x >= 1 }, "# < 1 or # is NaN"}
	poissonMean = rule{func(x float64) bool { return x >= 0 && x <= largestMean }, "# < 0, # is NaN or # value too large"}
)

func complain(wrong bool, complaint string) string {
	if wrong {
		return complaint
	}
	return ""
}

// complaint says what is wrong with the parameters of one value or row, or is empty.
func (d *distribution) complaint(p *point) string {
	for i := range d.params {
		param := &d.params[i]
		var wrong bool
		switch allows := param.rule.allows; {
		case allows == nil:
		case param.Vector:
			wrong = slices.ContainsFunc(p.vector, func(x float64) bool { return !allows(x) })
		case param.Integer:
			wrong = !allows(float64(p.int(i)))
		default:
			wrong = !allows(p.real(i))
		}
		if wrong {
			return strings.ReplaceAll(param.rule.complaint, "#", param.Name)
		}
	}
	if d.check != nil {
		return d.check(p)
	}
	return ""
}

// endlessRange is the one complaint that is an OverflowError.
const endlessRange = "high - low range exceeds valid bounds"

func checkUniform(p *point) string {
	width := p.real(1) - p.real(0)
	if math.IsInf(width, 0) || width != width {
		return endlessRange
	}
	return complain(!p.legacy && math.Signbit(width), "high - low < 0")
}

func checkTriangular(p *point) string {
	switch left, mode, right := p.real(0), p.real(1), p.real(2); {
	case left > mode:
		return "left > mode"
	case mode > right:
		return "mode > right"
	default:
		return complain(left == right, "left == right")
	}
}

func checkNegativeBinomial(p *point) string {
	n, chance := p.real(0), p.real(1)
	return complain(!p.legacy && !((1-chance)/chance*(n+float64(10*math.Sqrt(n))) <= largestMean), "n too large or NaN, or p too small")
}

func checkHypergeometric(p *point) string {
	switch good, bad, sample := p.int(0), p.int(1), p.int(2); {
	case !p.legacy && max(good, bad) >= 1e9:
		return "both ngood and nbad must be less than 1000000000"
	case good+bad < sample:
		return "ngood + nbad < nsample"
	default:
		return complain(p.legacy && sample < 1, "nsample < 1")
	}
}

func checkDirichlet(p *point) string {
	wrong := slices.ContainsFunc(p.vector, func(x float64) bool { return x < 0 || p.legacy && x == 0 })
	return complain(wrong, "alpha < 0, or for RandomState alpha <= 0")
}

func checkMultinomial(p *point) string {
	if len(p.vector) == 0 {
		return complain(!p.legacy, "the last dimension of pvals must be greater than 0")
	}
	return complain(carefulSum(p.vector[:len(p.vector)-1]) > 1+1e-12, "sum(pvals[:-1]) > 1.0")
}
