package numpy

import (
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
)

func init() {
	stats.add(
		lazy("zscore(a, axis?, ddof?)", func(c *call) expr.Array { return c.array("a").ZScore(c.observations()) }),
		lazy("sem(a, axis?, ddof?)", func(c *call) expr.Array {
			opts := c.observations()
			opts.DDof = c.floatOr("ddof", 1)
			return c.array("a").StandardError(opts)
		}),
		lazy("skew(a, axis?)", func(c *call) expr.Array { return c.array("a").StandardMoment(3, c.observations()) }),
		lazy("kurtosis(a, axis?, fisher?)", func(c *call) expr.Array {
			moment := c.array("a").StandardMoment(4, c.observations())
			if c.flagOr("fisher", true) {
				return moment.Sub(expr.Int(3))
			}
			return moment
		}),
		lazy("rankdata(a)", func(c *call) expr.Array { return c.array("a").Ranks() }),
		fn("pearsonr(x, y)", func(c *call) python.Value {
			r, p := c.vector("x").Pearson(c.vector("y"))
			return c.findings("PearsonRResult", "statistic pvalue", 2, r, p)
		}),
		fn("spearmanr(a, b)", func(c *call) python.Value {
			r, p := c.vector("a").Spearman(c.vector("b"))
			return c.findings("SignificanceResult", "statistic pvalue", 2, r, p)
		}),
		fn("linregress(x, y)", func(c *call) python.Value {
			line := c.vector("x").Regress(c.vector("y"))
			return c.findings("LinregressResult", "slope intercept rvalue pvalue stderr intercept_stderr", 5,
				line.Slope, line.Intercept, line.R, line.PValue, line.SlopeError, line.InterceptError)
		}),
		fn("ttest_1samp(a, popmean, axis?)", func(c *call) python.Value {
			return c.tTest(c.array("a").TTest(c.operand("popmean"), c.observations()))
		}),
		fn("ttest_rel(a, b, axis?)", func(c *call) python.Value { return c.tTest(c.array("a").PairedTTest(c.array("b"), c.observations())) }),
		fn("ttest_ind(a, b, *, axis?, equal_var?)", func(c *call) python.Value {
			test := expr.Array.IndependentTTest
			if !c.flagOr("equal_var", true) {
				test = expr.Array.WelchTTest
			}
			return c.tTest(test(c.array("a"), c.array("b"), c.observations()))
		}),
	)
}

// observations has the axis that holds them: the first, unless "axis" is given.
func (c *call) observations() expr.ReduceOptions {
	opts := c.reduceOptions()
	if c.raw("axis") == nil {
		opts.Axes = []int{0}
	}
	return opts
}

// vector is one of two samples that are to be correlated.
func (c *call) vector(name string) expr.Array {
	x := c.array(name)
	if c.rankOf(x) != 1 {
		refuse("%s() takes only a vector as '%s'; call it for each row or column", c.row.name(), name)
	}
	if c.shapeOf(x)[0] == 2 && slices.Equal(c.held(c.params[0]).shape, c.held(c.params[1]).shape) {
		refuse("%s() needs at least 3 points for a p-value; use np.corrcoef or np.polyfit", c.row.name())
	}
	return x
}

func (c *call) tTest(t expr.TTestResult) python.Value {
	return c.findings("TtestResult", "statistic pvalue df", 2, t.Statistic, t.PValue, t.Freedom)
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
