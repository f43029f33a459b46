package expr_test

import (
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

func ExampleArray_ZScore() {
	x, all := reals(2, 4, 4, 4, 5, 5, 7, 9), expr.ReduceOptions{}
	showAll(x.ZScore(all))
	showAll(x.StandardError(expr.ReduceOptions{DDof: 1}), x.StandardMoment(3, all), x.StandardMoment(4, all))
	showAll(x.Ranks())
	// Output:
	// [-1.5 -0.5 -0.5 -0.5 0 0 1 2]
	// [0.756] [0.656] [2.781]
	// [1 3 3 3 5.5 5.5 7 8]
}

func ExampleArray_Regress() {
	x, y := reals(1, 2, 3, 4), reals(2, 1, 4, 9)
	line := x.Regress(y)
	showAll(line.Slope, line.Intercept, line.SlopeError)
	showAll(x.Pearson(y))
	showAll(x.Spearman(y))
	// Output:
	// [2.4] [-2] [0.959]
	// [0.871] [0.129]
	// [0.8] [0.2]
}

func ExampleArray_TTest() {
	before, after, all := reals(1, 2, 3), reals(2, 4, 6), expr.ReduceOptions{}
	t := before.TTest(expr.Int(0), all)
	showAll(t.Statistic, t.PValue, t.Freedom)
	showAll(before.PairedTTest(after, all).Statistic, before.IndependentTTest(after, all).Statistic, before.WelchTTest(after, all).Freedom)
	// Output:
	// [3.464] [0.074] [2]
	// [-3.464] [-1.549] [2.941]
}

func ExampleDistribution() {
	normal, student := expr.Distribution{Loc: expr.Int(100), Scale: expr.Int(15)}, expr.Distribution{Freedom: expr.Int(1)}
	showAll(normal.CDF(reals(100, 115)), normal.SF(expr.Int(130)), normal.PPF(expr.Float(0.975)))
	showAll(student.PDF(expr.Int(0)), student.LogPDF(expr.Int(0)), student.ISF(expr.Float(0.25)))
	showAll(reals(2).ChiSquareSF(expr.Int(2)), reals(1).Ndtr())
	// Output:
	// [0.5 0.841] [0.023] [129.399]
	// [0.318] [-1.145] [1]
	// [0.368] [0.841]
}

func ExampleArray_CDist() {
	points := reals(0, 0, 3, 4, 6, 8).Reshape(3, 2)
	showAll(points.CDist(expr.Zeros(tiles.Float64, 1, 2), "cityblock"))
	showAll(points.PDist("euclidean"), points.PDist("euclidean").SquareForm())
	// Output:
	// [0 7 14]
	// [5 10 5] [0 5 10 5 0 5 10 5 0]
}

func ExampleArray_FindPeaks() {
	x := reals(0, 3, 0, 5, 0, 0, 1, 1, 1, 0)
	showAll(x.FindPeaks(0, 1), x.FindPeaks(2, 1), x.FindPeaks(0, 3))
	// Output: [1 3 7] [1 3] [3 7]
}

func ExampleArray_Histogram() {
	x := reals(0, 1, 1, 4)
	showAll(x.Histogram(x.BinEdges(2), expr.Array{}, false), x.EstimatedBinEdges("sqrt"))
	showAll(x.Digitize(reals(1, 3), false), x.AsType(tiles.Int64).BinCount(expr.Array{}, 0))
	showAll(expr.Histogram2D(x, x.Flip(), x.BinEdges(2), x.BinEdges(2), expr.Array{}, false))
	// Output:
	// [3 1] [0 2 4]
	// [0 1 1 2] [1 2 0 0 1]
	// [2 1 1 0]
}

func ExampleArray_Cov() {
	x := reals(1, 2, 3, 6, 4, 2).Reshape(2, 3)
	showAll(x.Cov(expr.CovOptions{DDof: 1}), x.CorrCoef(expr.CovOptions{}))
	// Output: [1 -2 -2 4] [1 -1 -1 1]
}

func ExampleArray_Reduce() {
	x := reals(1, 2, 3, 6).Reshape(2, 2)
	showAll(x.Sum(0), x.Prod(), x.Var(), x.Min(1), x.Max(), x.ArgMin(), x.ArgMax())
	showAll(x.Gt(expr.Int(2)).Any(1), x.All(), x.Reduce("ptp", expr.ReduceOptions{}))
	// Output:
	// [4 8] [36] [3.5] [1 3] [6] [0] [3]
	// [0 1] [1] [5]
}

func ExampleArray_ReduceWhere() {
	x := reals(1, -2, 3, -4)
	showAll(x.ReduceWhere("mean", x.Gt(expr.Int(0)), expr.WhereOptions{}))
	showAll(x.ReduceWhere("max", x.Lt(expr.Int(0)), expr.WhereOptions{Initial: expr.Int(-9)}))
	// Output:
	// [2]
	// [-2]
}

func ExampleArray_Average() {
	x, weights := reals(1, 5), reals(3, 1)
	showAll(x.Average(weights, expr.ReduceOptions{}), x.TotalWeight(weights, expr.ReduceOptions{}))
	// Output: [2] [4]
}

func ExampleArray_Scan() {
	x := reals(1, 2, 3, 4)
	showAll(x.CumSum(0), x.Scan("cumprod", 0, 0), x.ReduceAt("add", integers(0, 3), 0))
	// Output: [1 3 6 10] [1 2 6 24] [6 4]
}

func ExampleArray_Quantile() {
	x, all := reals(4, 1, 3, 2), expr.QuantileOptions{}
	showAll(x.Median(all), x.Quantile(reals(0, 0.25), all), x.Percentile(expr.Int(100), all))
	// Output: [2.5] [1 1.75] [4]
}

func ExampleArray_Sort() {
	x := reals(30, 10, 20)
	showAll(x.Sort(0, expr.SortOptions{}), x.ArgSort(0, expr.SortOptions{}), expr.LexSort(0, x, reals(0, 1, 0)))
	showAll(x.Partition([]int{1}, 0), x.ArgPartition([]int{1}, 0), reals(15, 25).SearchSorted(x, false))
	// Output:
	// [10 20 30] [1 2 0] [2 0 1]
	// [10 20 30] [1 2 0] [2 0 1]
}

func ExampleArray_Union() {
	a, b := reals(3, 1, 3, 2), reals(2, 4)
	showAll(a.Unique(expr.UniqueOptions{}))
	showAll(a.Union(b), a.Intersection(b), a.Difference(b), a.SymmetricDifference(b))
	showAll(a.IsIn(b), a.Without(b))
	// Output:
	// [1 2 3] [1 3 0] [2 0 2 1] [1 1 2]
	// [1 2 3 4] [2] [1 3] [1 3 4]
	// [0 0 0 1] [3 1 3]
}

// Each element comes from the seed and its own index, so a tile is made without the others.
func ExampleRandom() {
	random := expr.NewRandom(1)
	x, dice := random.Normal(tiles.Float64, 100_000), random.Integers(tiles.Int64, expr.Int(1), expr.Int(7), 1000)
	showAll(x.Mean().Round(1), x.Std().Round(1), dice.Min(), dice.Max(), random.Poisson(expr.Int(3), 100_000).Mean().Round(1))
	// Output: [0] [1] [1] [6] [3]
}
