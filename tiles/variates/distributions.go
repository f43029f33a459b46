package variates

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A fill draws values for the parameters in the source's point.
type fill func(s *Source, out []byte)

func reals(draw func(s *Source, out []float64)) fill {
	return func(s *Source, out []byte) { draw(s, nd.As[float64](out)) }
}

// A distribution has one of doubles, counts and integers.
type distribution struct {
	params []Parameter
	check  func(p *point) string // of the parameters together
	// rows means that a draw is a row of values.
	rows bool

	doubles  func(s *Source, out []float64)
	singles  func(s *Source, out []float32)
	counts   func(s *Source, out []int64)
	integers fill
	// skip, if set, is quicker than drawing. For uniforms, it jumps.
	skip  func(s *Source, draws int)
	jumps bool
	// finish changes the doubles, and takes no bits. It alone reads the parameters that do not steer.
	finish func(p *point, out []float64)
}

// A Parameter is one of a distribution's, under NumPy's name.
type Parameter struct {
	Name string
	// Default is its value if it is Optional.
	Default  float64
	Optional bool
	// Its values are int64 if it is an Integer, and otherwise float64. A Vector has a row of them for each draw.
	Integer, Vector bool
	// Passive means that it has no say in which bits are taken.
	Passive bool
	rule    rule
}

func required(name string, r rule) Parameter { return Parameter{Name: name, rule: r} }

func count(name string) Parameter { return Parameter{Name: name, Integer: true, rule: notNegative} }

func optional(name string, value float64, r rule) Parameter {
	return Parameter{Name: name, Default: value, Optional: true, rule: r}
}

// then is d, with a last step and the parameters that only this step reads.
func (d distribution) then(finish func(p *point, out []float64), params ...Parameter) distribution {
	d.finish, d.singles = finish, nil
	for _, param := range params {
		param.Passive = true
		d.params = append(slices.Clip(d.params), param)
	}
	return d
}

func (d distribution) checked(check func(p *point) string) distribution {
	d.check = check
	return d
}

// mapping is a last step that takes the values one by one.
func mapping(f func(p *point, x float64) float64) func(p *point, out []float64) {
	return func(p *point, out []float64) {
		for i, x := range out {
			out[i] = f(p, x)
		}
	}
}

// continuous is a distribution whose values are drawn one by one.
func continuous(one func(s *Source) float64, params ...Parameter) distribution {
	return distribution{params: params, doubles: func(s *Source, out []float64) {
		for i := range out {
			out[i] = one(s)
		}
	}}
}

func discrete(counts func(s *Source, out []int64), params ...Parameter) distribution {
	return distribution{params: params, counts: counts}
}

func oneByOne(one func(s *Source) int64) func(s *Source, out []int64) {
	return func(s *Source, out []int64) {
		for i := range out {
			out[i] = one(s)
		}
	}
}

func stretch(out []float64, offset, scale float64) {
	for i, x := range out {
		out[i] = offset + float64(scale*x)
	}
}

func located(p *point, out []float64) { stretch(out, p.real(0), p.real(1)) }

// locatedAfter is located for a function of the values.
func locatedAfter(f func(x float64) float64) func(p *point, out []float64) {
	return func(p *point, out []float64) {
		for i, x := range out {
			out[i] = f(x)
		}
		located(p, out)
	}
}

func bounded(closed bool) distribution {
	params := []Parameter{{Name: "low", Integer: true}, {Name: "high", Integer: true}}
	return distribution{params: params, check: checkIntegers(closed), integers: fillIntegers(closed)}
}

var (
	loc, scale = optional("loc", 0, rule{}), optional("scale", 1, notNegative)
	degrees    = []Parameter{required("dfnum", positive), required("dfden", positive), required("nonc", notNegative)}
	chances    = []Parameter{{Name: "p", Vector: true}, {Name: "tolerance"}}

	uniforms = distribution{doubles: (*Source).uniforms, singles: (*Source).uniforms32, jumps: true, skip: func(s *Source, n int) {
		if s.dtype == nd.Float32 {
			s.skipWords(n)
		} else {
			s.skipUniforms(n)
		}
	}}
	openUniforms = distribution{doubles: (*Source).openUniforms}
	normals      = distribution{doubles: (*Source).normals, singles: (*Source).normals32, skip: (*Source).skipNormals}
	exponentials = distribution{doubles: (*Source).exponentials, skip: (*Source).skipExponentials, singles: func(s *Source, out []float32) {
		for i := range out {
			out[i] = s.exponential32()
		}
	}}
	standardGammas = distribution{
		params:  []Parameter{required("shape", notNegative)},
		doubles: func(s *Source, out []float64) { gammas(s, out, s.real(0)) },
		singles: func(s *Source, out []float32) { gammas(s, out, float32(s.real(0))) },
	}
)

// distributions has each under the name of NumPy's method, and then those that its other methods are made of.
var distributions = byPointer(map[string]distribution{
	"random":               uniforms,
	"standard_normal":      normals,
	"standard_exponential": exponentials,
	"standard_gamma":       standardGammas,

	"uniform": uniforms.then(func(p *point, out []float64) { stretch(out, p.real(0), p.real(1)-p.real(0)) },
		optional("low", 0, rule{}), optional("high", 1, rule{})).checked(checkUniform),
	"triangular": uniforms.then(mapping(func(p *point, u float64) float64 { return triangular(u, p.real(0), p.real(1), p.real(2)) }),
		required("left", rule{}), required("mode", rule{}), required("right", rule{})).checked(checkTriangular),
	"laplace":  openUniforms.then(locatedAfter(laplace), loc, scale),
	"gumbel":   openUniforms.then(locatedAfter(func(u float64) float64 { return -log(-log(1 - u)) }), loc, scale),
	"logistic": openUniforms.then(locatedAfter(func(u float64) float64 { return log(u / (1 - u)) }), loc, scale),

	"normal": normals.then(located, loc, scale),
	"lognormal": normals.then(mapping(func(p *point, z float64) float64 { return exp(p.real(0) + float64(p.real(1)*z)) }),
		optional("mean", 0, rule{}), optional("sigma", 1, notNegative)),

	"exponential": exponentials.then(func(p *point, out []float64) { stretch(out, 0, p.real(0)) }, scale),
	"rayleigh":    exponentials.then(mapping(func(p *point, e float64) float64 { return p.real(0) * math.Sqrt(2*e) }), scale),
	"pareto": exponentials.then(mapping(func(p *point, e float64) float64 {
		if p.legacy {
			return exp(e/p.real(0)) - 1
		}
		return math.Expm1(e / p.real(0))
	}), required("a", positive)),
	"power": exponentials.then(mapping(func(p *point, e float64) float64 {
		if p.legacy {
			return pow(1-exp(-e), 1/p.real(0))
		}
		return pow(-math.Expm1(-e), 1/p.real(0))
	}), required("a", positive)),
	"weibull": {params: []Parameter{required("a", notNegative)}, doubles: func(s *Source, out []float64) {
		if clear(out); s.real(0) != 0 {
			s.exponentials(out)
		}
	}, finish: mapping(func(p *point, e float64) float64 { return pow(e, 1/p.real(0)) })},

	"gamma": standardGammas.then(func(p *point, out []float64) { stretch(out, 0, p.real(1)) }, scale),
	"chisquare": {params: []Parameter{required("df", positive)}, doubles: func(s *Source, out []float64) {
		gammas(s, out, s.real(0)/2)
		stretch(out, 0, 2)
	}},
	"noncentral_chisquare": continuous(func(s *Source) float64 { return s.noncentralChiSquare(s.real(0), s.real(1)) },
		required("df", positive), required("nonc", notNegative)),
	"f":               continuous(func(s *Source) float64 { return s.fisher(s.real(0), s.real(1), 0) }, degrees[:2]...),
	"noncentral_f":    continuous(func(s *Source) float64 { return s.fisher(s.real(0), s.real(1), s.real(2)) }, degrees...),
	"beta":            continuous(func(s *Source) float64 { return s.beta(s.real(0), s.real(1)) }, required("a", positive), required("b", positive)),
	"standard_t":      continuous(func(s *Source) float64 { return s.student(s.real(0)) }, required("df", positive)),
	"standard_cauchy": continuous(func(s *Source) float64 { return s.normal() / s.normal() }),
	"wald":            continuous(func(s *Source) float64 { return s.wald(s.real(0), s.real(1)) }, required("mean", positive), required("scale", positive)),
	"vonmises":        continuous(func(s *Source) float64 { return s.vonMises(s.real(0), s.real(1)) }, required("mu", rule{}), required("kappa", notNegative)),

	"integers":  bounded(false),
	"poisson":   discrete(func(s *Source, out []int64) { s.poissons(out, s.real(0)) }, optional("lam", 1, poissonMean)),
	"binomial":  discrete(func(s *Source, out []int64) { s.binomials(out, s.int(0), s.real(1)) }, count("n"), required("p", chance)),
	"geometric": discrete(func(s *Source, out []int64) { s.geometrics(out, s.real(0)) }, required("p", someChance)),
	"zipf":      discrete(func(s *Source, out []int64) { s.zipfs(out, s.real(0)) }, required("a", aboveOne)),
	"logseries": discrete(oneByOne(func(s *Source) int64 { return s.logSeries(s.real(0)) }), required("p", belowOne)),
	"negative_binomial": discrete(oneByOne(func(s *Source) int64 { return s.poisson((1 - s.real(1)) / s.real(1) * s.gamma(s.real(0))) }),
		required("n", positive), required("p", chance)).checked(checkNegativeBinomial),
	"hypergeometric": discrete(func(s *Source, out []int64) { s.hypergeometrics(out, s.int(0), s.int(1), s.int(2)) },
		count("ngood"), count("nbad"), count("nsample")).checked(checkHypergeometric),

	"dirichlet": {
		params: []Parameter{{Name: "alpha", Vector: true}}, check: checkDirichlet, rows: true,
		doubles: func(s *Source, out []float64) { s.dirichlets(out, s.vector) },
	},
	"multinomial": {
		params: []Parameter{count("n"), {Name: "pvals", Vector: true, rule: chance}}, check: checkMultinomial, rows: true,
		counts: func(s *Source, out []int64) { s.multinomials(out, s.int(0), s.vector) },
	},

	"integers_to":          bounded(true),
	"inverted_exponential": {jumps: true, skip: uniforms.skip, doubles: inverted[float64], singles: inverted[float32]},
	"order":                orders(true),
	"order_of_end":         orders(false),
	"subset":               subsets(false),
	"shuffled_subset":      subsets(true),
	"pick":                 discrete(func(s *Source, out []int64) { s.picks(out, s.vector, make([]float64, len(s.vector))) }, chances...).checked(checkChances),
	"pick_distinct": {params: chances, check: checkDistinctChances, rows: true, counts: func(s *Source, out []int64) {
		for row := range slices.Chunk(out, s.row) {
			s.distinctPicks(row, s.vector)
		}
	}},
})

func inverted[T float](s *Source, out []T) {
	for i := range out {
		out[i] = invertedExponential[T](s)
	}
}

func byPointer(table map[string]distribution) map[string]*distribution {
	pointers := make(map[string]*distribution, len(table))
	for name, d := range table {
		pointers[name] = &d
	}
	return pointers
}
