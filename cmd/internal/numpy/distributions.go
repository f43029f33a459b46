package numpy

import (
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/variates"
)

func init() {
	const alike = `beta binomial chisquare dirichlet exponential f gamma geometric gumbel hypergeometric laplace logistic
		lognormal logseries multinomial negative_binomial noncentral_chisquare noncentral_f normal pareto poisson power
		rayleigh standard_cauchy standard_t triangular uniform vonmises wald weibull zipf`
	for name := range strings.FieldsSeq(alike) {
		drawing(distribution(name, "size?"))
	}
	drawing(distribution("standard_normal", "size?, dtype?, out?"))
	modern(
		distribution("random", "size?, dtype?, out?"),
		distribution("standard_gamma", "size?, dtype?, out?"),
		fn("standard_exponential(size?, dtype?, method?, out?)", func(c *call) python.Value {
			if c.textOr("method", "zig") != "zig" {
				return c.drawNamed(findSampler("inverted_exponential"), c.ints("size"))
			}
			return c.drawNamed(findSampler("standard_exponential"), c.ints("size"))
		}),
		fn("integers(low, high?, size?, dtype?, endpoint?)", integers),
		fn("multivariate_normal(mean, cov, size?, check_valid?, tol?, *, method?)", multivariateNormal),
	)
	legacy(
		distribution("random", "size?").alias("random_sample", "ranf", "sample"),
		distribution("standard_gamma", "size?"),
		distribution("standard_exponential", "size?"),
		withLengths("rand", "random"),
		withLengths("randn", "standard_normal"),
		fn("randint(low, high?, size?, dtype?)", integers),
		fn("multivariate_normal(mean, cov, size?, check_valid?, tol?)", multivariateNormal),
	)
}

func findSampler(name string) variates.Sampler { return must(variates.Find(name, false, 0)) }

// distribution is the row of a sampler, whose parameters come before the rest of the signature.
func distribution(name, rest string) *row {
	sampler, signature := findSampler(name), name+"("
	for _, param := range sampler.Parameters() {
		if signature += param.Name; param.Optional {
			signature += "?"
		}
		signature += ", "
	}
	return fn(signature+rest+")", func(c *call) python.Value { return c.drawNamed(sampler, c.ints("size")) })
}

// withLengths is a row that takes the lengths of the axes one by one.
func withLengths(name, distribution string) *row {
	sampler := findSampler(distribution)
	return fn(name+"(*size)", func(c *call) python.Value {
		if lengths := c.need("size").(python.Tuple); len(lengths) > 0 {
			return c.drawNamed(sampler, mapped(lengths, c.index))
		}
		return c.drawNamed(sampler, nil)
	})
}

// drawNamed draws with the arguments that have the names of the sampler's parameters, and with "dtype" and "out".
func (c *call) drawNamed(sampler variates.Sampler, shape []int) python.Value {
	var room [variates.MaxParameters]python.Value
	params := room[:len(sampler.Parameters())]
	for i, param := range sampler.Parameters() {
		if params[i] = c.raw(param.Name); params[i] == nil {
			params[i] = python.Float(param.Default)
		}
	}
	sampler = must(sampler.As(uint8(c.dtypeOr(0))))
	if !c.has("out") {
		return c.draw(c.generator(), sampler, shape, params...)
	}
	out := c.expression(c.target("out"))
	if dtype := tiles.DType(sampler.DType); c.dtypeOf(out) != dtype {
		fail(python.TypeError, "Supplied output array has the wrong type. Expected %v, got %v", dtype, c.dtypeOf(out))
	}
	if shape != nil && !slices.Equal(shape, c.shapeOf(out)) {
		fail(python.ValueError, "size must match out.shape when used together")
	}
	return c.into(c.arg("out"), c.expression(c.draw(c.generator(), sampler, append([]int{}, c.shapeOf(out)...), params...)))
}

var halfOpenIntegers, closedIntegers = findSampler("integers"), findSampler("integers_to")

func integers(c *call) python.Value {
	g, dtype, sampler := c.generator(), c.dtypeOr(tiles.Int64), halfOpenIntegers
	low, high := c.need("low"), c.arg("high")
	if high == nil {
		low, high = python.Int(0), low
	}
	// The end of a dtype's whole range is one past what it holds.
	if _, isBig := high.(*python.BigInt); c.flag("endpoint") {
		sampler = closedIntegers
	} else if isBig {
		sampler, high = closedIntegers, must(c.th.Binary(python.Sub, high, python.Int(1)))
	}
	result := c.draw(g, must(sampler.As(uint8(dtype))), c.ints("size"), low, high)
	if given := c.arg("dtype"); !isNumber(result) || given == python.IntType || given == python.BoolType || given == nil && g.legacy {
		return result
	}
	return c.scalarOf(dtype, result)
}

var standardNormal = findSampler("standard_normal")

func multivariateNormal(c *call) python.Value {
	g, mean, covariance, method := c.generator(), c.array("mean"), c.array("cov"), c.textOr("method", "svd")
	factor := c.newArray(expr.CovarianceFactor(mean, covariance, method, g.legacy))
	root, tolerance := c.expression(factor), c.floatOr("tol", 1e-8)
	switch action := c.textOr("check_valid", "warn"); {
	case action != "warn" && action != "raise" && action != "ignore":
		fail(python.ValueError, "check_valid must equal 'warn', 'raise', or 'ignore'")
	case action != "ignore" && method != "cholesky" && !c.isRehearsal():
		const complaint = "covariance is not symmetric positive-semidefinite."
		slack := covariance.Abs().Add(expr.Int(1)).Mul(expr.Float(tolerance))
		if c.item(c.result(root.MatMul(root.T()).Sub(covariance).Abs().Le(slack).All())) == python.Bool(true) {
			break
		}
		if action == "raise" {
			fail(python.ValueError, complaint)
		}
		c.th.Warn("RuntimeWarning", complaint)
	}
	normals := c.expression(c.draw(g, standardNormal, append(c.ints("size"), c.shapeOf(mean)...)))
	return c.newArray(mean.Add(normals.MatMul(root.T())))
}
