package numpy

import (
	"math"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

var half = expr.Float(0.5)

func init() {
	stats.add(
		lazy("zscore(a, axis?, ddof?)", func(c *call) expr.Array {
			x, opts := c.samples("a")
			opts.KeepDims = true
			return deviations(x, opts).Div(c.realSpread(x, opts))
		}),
		lazy("sem(a, axis?, ddof?)", func(c *call) expr.Array {
			x, opts := c.samples("a")
			opts.DDof = c.floatOr("ddof", 1)
			return x.Reduce("std", opts).Div(expr.Float(math.Sqrt(c.count(x, opts))))
		}),
		lazy("skew(a, axis?)", func(c *call) expr.Array { return c.standardMoment(3) }),
		lazy("kurtosis(a, axis?, fisher?)", func(c *call) expr.Array {
			if c.flagOr("fisher", true) {
				return c.standardMoment(4).Sub(expr.Int(3))
			}
			return c.standardMoment(4)
		}),
		lazy("rankdata(a)", func(c *call) expr.Array { return ranks(c.array("a").Ravel()) }),
		fn("pearsonr(x, y)", func(c *call) python.Value {
			return c.findings("PearsonRResult", "statistic pvalue", 2, c.correlation(c.vector("x"), c.vector("y"))...)
		}),
		fn("spearmanr(a, b)", func(c *call) python.Value {
			return c.findings("SignificanceResult", "statistic pvalue", 2, c.correlation(ranks(c.vector("a")), ranks(c.vector("b")))...)
		}),
		fn("linregress(x, y)", linearRegression),
		fn("ttest_1samp(a, popmean, axis?)", func(c *call) python.Value {
			x, opts := c.samples("a")
			return c.pairedTest(x.Sub(c.operand("popmean")), opts)
		}),
		fn("ttest_rel(a, b, axis?)", func(c *call) python.Value {
			x, opts := c.samples("a")
			y, _ := c.samples("b")
			return c.pairedTest(x.Sub(y), opts)
		}),
		fn("ttest_ind(a, b, *, axis?, equal_var?)", independentTest),
	)
}

// samples is an argument as floats, with the axis that holds its observations: the first, unless "axis" is given.
func (c *call) samples(name string) (expr.Array, expr.ReduceOptions) {
	x, opts := c.array(name), c.reduceOptions()
	if c.raw("axis") == nil {
		opts.Axes = []int{0}
	}
	if c.dtypeOf(x).Kind() != 'f' {
		x = c.doubles(x)
	}
	return x, opts
}

// vector is an argument that must have one axis, as floats.
func (c *call) vector(name string) expr.Array {
	x, _ := c.samples(name)
	if c.rankOf(x) != 1 {
		refuse("%s() takes only a vector as '%s'; call it for each row or column", c.row.name(), name)
	}
	return x
}

// count is the number of observations behind each result of a reduction.
func (c *call) count(x expr.Array, opts expr.ReduceOptions) float64 {
	return float64(must(c.shaped(x).Size())) / float64(must(c.shaped(x.Reduce("sum", expr.ReduceOptions{Axes: opts.Axes})).Size()))
}

func deviations(x expr.Array, opts expr.ReduceOptions) expr.Array {
	return x.Sub(x.Reduce("mean", expr.ReduceOptions{Axes: opts.Axes, KeepDims: true}))
}

func (c *call) standardMoment(order int) expr.Array {
	x, opts := c.samples("a")
	return deviations(x, opts).Pow(expr.Int(order)).Reduce("mean", opts).Div(c.realSpread(x, opts).Pow(expr.Int(order)))
}

// realSpread is the standard deviation, or NaN where that is only the rounding of a constant's mean.
func (c *call) realSpread(x expr.Array, opts expr.ReduceOptions) expr.Array {
	eps := map[tiles.DType]float64{tiles.Float16: 0x1p-10, tiles.Float32: 0x1p-23, tiles.Float64: 0x1p-52}[c.dtypeOf(x)]
	spread, mean := x.Reduce("std", opts), x.Reduce("mean", expr.ReduceOptions{Axes: opts.Axes, KeepDims: opts.KeepDims})
	return expr.Where(spread.Le(mean.Abs().Mul(expr.Float(eps))), expr.Float(math.NaN()), spread)
}

// ranks counts from 1, and gives ties their average.
func ranks(x expr.Array) expr.Array {
	sorted := x.Sort(0, expr.SortOptions{})
	average := sorted.SearchSorted(x, false).Add(sorted.SearchSorted(x, true)).Add(expr.Int(1)).Mul(half)
	return expr.Where(x.Ne(x).Any(), expr.Float(math.NaN()), average)
}

// correlation is Pearson's coefficient and its two-sided p-value.
func (c *call) correlation(x, y expr.Array) []expr.Array {
	n := c.shapeOf(x)[0]
	if n != c.shapeOf(y)[0] || n < 2 {
		fail(python.ValueError, "the two samples must have the same length, of at least 2")
	}
	if n == 2 {
		refuse("%s() needs at least 3 points for a p-value; use np.corrcoef or np.polyfit", c.row.name())
	}
	r := x.CorrCoef(expr.CovOptions{Other: y, DDof: 1}).Index(expr.Int(0), expr.Int(1))
	return []expr.Array{r, expr.Apply("betainc", expr.Float(float64(n-2)/2), half, expr.Int(1).Sub(r.Mul(r)))}
}

func linearRegression(c *call) python.Value {
	x, y := c.vector("x"), c.vector("y")
	rp := c.correlation(x, y)
	if c.numberOf(x.Max().Eq(x.Min())) == python.Bool(true) {
		fail(python.ValueError, "Cannot calculate a linear regression if all x values are identical")
	}
	var all expr.ReduceOptions
	slope := deviations(x, all).Mul(deviations(y, all)).Mean().Div(x.Var())
	spread := expr.Int(1).Sub(rp[0].Mul(rp[0])).Mul(y.Var()).Div(x.Var()).Div(expr.Int(c.shapeOf(x)[0] - 2)).Sqrt()
	return c.findings("LinregressResult", "slope intercept rvalue pvalue stderr intercept_stderr", 5,
		slope, y.Mean().Sub(slope.Mul(x.Mean())), rp[0], rp[1], spread, spread.Mul(x.Mul(x).Mean().Sqrt()))
}

func (c *call) pairedTest(differences expr.Array, opts expr.ReduceOptions) python.Value {
	n, mean := c.count(differences, opts), differences.Reduce("mean", opts)
	opts.DDof = 1
	return c.tTest(mean, differences.Reduce("var", opts).Div(expr.Float(n)), expr.Int(int(n)-1))
}

func independentTest(c *call) python.Value {
	x, opts := c.samples("a")
	y, _ := c.samples("b")
	m, n, difference := c.count(x, opts), c.count(y, opts), x.Reduce("mean", opts).Sub(y.Reduce("mean", opts))
	blend := func(p expr.Array, a float64, q expr.Array, b float64) expr.Array {
		return p.Mul(expr.Float(a)).Add(q.Mul(expr.Float(b)))
	}
	if c.flagOr("equal_var", true) {
		pooled := blend(x.Reduce("var", opts), m, y.Reduce("var", opts), n).Div(expr.Float(m + n - 2))
		return c.tTest(difference, pooled.Mul(expr.Float(1/m+1/n)), expr.Float(m+n-2))
	}
	p, q := x.Reduce("var", opts).Div(expr.Float(m-1)), y.Reduce("var", opts).Div(expr.Float(n-1))
	both := p.Add(q)
	return c.tTest(difference, both, both.Mul(both).Div(blend(p.Mul(p), 1/(m-1), q.Mul(q), 1/(n-1))))
}

func (c *call) tTest(difference, variance, freedom expr.Array) python.Value {
	t := difference.Div(variance.Sqrt())
	return c.findings("TtestResult", "statistic pvalue df", 2, t, beyondT(t, freedom), freedom.BroadcastTo(c.shapeOf(t)...))
}

// A findings is one of SciPy's results: a named tuple, with more fields than it unpacks to.
type findings struct {
	python.Tuple
	class  *python.Type
	fields []string
	values python.Tuple
}

func (c *call) findings(name, fields string, unpacked int, xs ...expr.Array) python.Value {
	values := c.results(xs...)
	class := &python.Type{Name: name, Absent: "confidence_interval correlation"}
	return &findings{values[:unpacked], class, strings.Fields(fields), values}
}

func (f *findings) Type() *python.Type { return f.class }

func (f *findings) AttrNames() []string { return f.fields }

func (f *findings) Attr(_ *python.Thread, name string) (python.Value, error) {
	if i := slices.Index(f.fields, name); i >= 0 {
		return f.values[i], nil
	}
	return nil, nil
}

func (f *findings) Repr(th *python.Thread) (string, error) {
	return operate(sessionOf(th), func(*call) string {
		parts := slices.Clone(f.fields)
		for i, v := range f.values {
			parts[i] += "=" + must(th.Repr(v))
		}
		return f.class.Name + "(" + strings.Join(parts, ", ") + ")"
	})
}
