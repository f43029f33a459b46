package stats

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/linalg"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// paired checks that two samples have an observation for each of the same three or more points.
func paired(x, y *node) (_, _ *node) {
	if x.Rank() != 1 || !slices.Equal(x.Shape, y.Shape) || x.Size() < 3 {
		graph.Fail(tiles.ErrValue, "the two samples must be vectors of the same length, of at least 3, but have the shapes %s and %s",
			graph.ShapeString(x.Shape), graph.ShapeString(y.Shape))
	}
	return sample(x), sample(y)
}

// Pearson is the coefficient of correlation and its two-sided p-value.
func Pearson(x, y *node) []*node {
	x, y = paired(x, y)
	matrix := linalg.CorrCoef(x, linalg.CovOptions{Other: y, DDof: 1})
	r := ops.Squeeze(ops.Range(ops.Range(matrix, 0, 0, 1), 1, 1, 2), nil)
	return []*node{r, ops.Apply("betainc", ops.Float(float64(x.Size()-2)/2), ops.Float(0.5), complement(square(r)))}
}

// Spearman is Pearson for the ranks.
func Spearman(x, y *node) []*node {
	x, y = paired(x, y)
	return Pearson(Ranks(x), Ranks(y))
}

// Regress is the slope and intercept of the line of least squares, Pearson's two results, and the standard errors of the first two.
func Regress(x, y *node) []*node {
	x, y = paired(x, y)
	varies := ops.Apply("not_equal", overAll("max", x), overAll("min", x))
	variance := ops.Require(overAll("var", x), varies, "Cannot calculate a linear regression if all x values are identical")
	slope := ops.Div(overAll("mean", ops.Mul(deviations(x, nil), deviations(y, nil))), variance)
	intercept, correlation := ops.Sub(overAll("mean", y), ops.Mul(slope, overAll("mean", x))), Pearson(x, y)
	unexplained := ops.Mul(complement(square(correlation[0])), overAll("var", y))
	spread := sqrt(ops.Div(ops.Div(unexplained, variance), ops.Int(x.Size()-2)))
	return []*node{slope, intercept, correlation[0], correlation[1], spread, ops.Mul(spread, sqrt(overAll("mean", square(x))))}
}

// TTest is Student's t, its two-sided p-value and its degrees of freedom, for the mean of x - expected.
func TTest(x, expected *node, opts ops.ReduceOptions) []*node {
	differences := ops.Sub(sample(x), expected)
	n := count(differences, opts)
	opts.DDof = 1
	return student(mean(differences, opts), ops.Div(ops.Reduce("var", differences, opts), ops.Float(n)), ops.Int(int(n)-1))
}

// PairedTTest is TTest for the differences between two samples.
func PairedTTest(x, y *node, opts ops.ReduceOptions) []*node { return TTest(x, sample(y), opts) }

// IndependentTTest is TTest for the difference between two means. Unless the variances are pooled, it is Welch's.
func IndependentTTest(x, y *node, pooled bool, opts ops.ReduceOptions) []*node {
	x, y, opts.DDof = sample(x), sample(y), 0
	m, n, difference := count(x, opts), count(y, opts), ops.Sub(mean(x, opts), mean(y, opts))
	p, q := ops.Reduce("var", x, opts), ops.Reduce("var", y, opts)
	blend := func(p *node, a float64, q *node, b float64) *node {
		return ops.Add(ops.Mul(p, ops.Float(a)), ops.Mul(q, ops.Float(b)))
	}
	if pooled {
		freedom := ops.Float(m + n - 2)
		return student(difference, ops.Mul(ops.Div(blend(p, m, q, n), freedom), ops.Float(1/m+1/n)), freedom)
	}
	p, q = ops.Div(p, ops.Float(m-1)), ops.Div(q, ops.Float(n-1))
	both := ops.Add(p, q)
	return student(difference, both, ops.Div(square(both), blend(square(p), 1/(m-1), square(q), 1/(n-1))))
}

func student(difference, variance, freedom *node) []*node {
	t := ops.Div(difference, sqrt(variance))
	return []*node{t, beyondT(t, freedom), ops.BroadcastTo(ops.Strong(freedom), t.Shape)}
}
