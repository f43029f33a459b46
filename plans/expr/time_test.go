package expr_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
)

// The input t has days and d hours, each with a NaT.
func TestTimesMatchNumPy(test *testing.T) {
	all := readAnswers(test, "times")
	t, d, k := all.input("t"), all.input("d"), all.input("k")
	I, at, span, date := expr.Int, tiles.Datetime64, tiles.Timedelta64, expr.Datetime
	grid, whole, none := t.Reshape(4, 6), head(d, 7), expr.Array{}
	distinct, _, _, counts := t.AsType(at(tiles.Year)).Take(k, 0).Unique(expr.UniqueOptions{})

	all.check(test, map[string]expr.Array{
		`np.datetime64("2024-02-29T23:59:58.25")`:           date("2024-02-29T23:59:58.25"),
		`np.datetime64("1969-12-31 07:30-03:30")`:           date("1969-12-31 07:30-03:30"),
		`np.datetime64("-0044-03")`:                         date("-0044-03"),
		`np.datetime64("2023-02-29")`:                       date("2023-02-29"),
		`np.datetime64("2023/02/01")`:                       date("2023/02/01"),
		`np.array(["1969-12-31T23"], "M8[D]")`:              expr.FromTimes([]time.Time{time.Unix(-3600, 0)}, tiles.Day),
		`np.arange("2024-02", "2024-03-03", dtype="M8[D]")`: expr.ArangeTimes(at(tiles.Day), date("2024-02"), date("2024-03-03"), I(1)),
		`np.arange(t[0], t[0] + 2, np.timedelta64(7, "h"))`: expr.ArangeTimes(0, t.Index(I(0)), t.Index(I(0)).Add(I(2)), expr.Timedelta(7, tiles.Hour)),
		`np.arange(t[0], t[5])`:                             expr.ArangeTimes(0, t.Index(I(0)), t.Index(I(5)), I(1)),

		`t.astype("M8[Y]")`:                  t.AsType(at(tiles.Year)),
		`t.astype("M8[W]")`:                  t.AsType(at(tiles.Week)),
		`t.astype("M8[M]").astype("M8[ns]")`: t.AsType(at(tiles.Month)).AsType(at(tiles.Nanosecond)),
		`(t + d).astype("M8[M]")`:            t.Add(d).AsType(at(tiles.Month)),
		`np.arange(-800000, 99000, 59).astype("M8[D]").astype("M8[M]").astype("M8[D]").view("i8").sum()`: expr.Arange(0, -800000, 99000, 59).
			AsType(at(tiles.Day)).AsType(at(tiles.Month)).AsType(at(tiles.Day)).AsType(tiles.Int64).Sum(),
		`d.astype("m8[D]")`:          d.AsType(span(tiles.Day)),
		`(t - t[0]).astype("m8[Y]")`: t.Sub(t.Index(I(0))).AsType(span(tiles.Year)),
		`d.astype(float)`:            d.AsType(tiles.Float64),
		`(k / 2).astype("m8[s]")`:    k.Div(I(2)).AsType(span(tiles.Second)),

		`t.reshape(4, 6).max(1)`:    grid.Max(1),
		`t.reshape(4, 6).min(0)`:    grid.Min(0),
		`np.nanmin(t)`:              t.Reduce("nanmin", along()),
		`np.nanmax(t)`:              t.Reduce("nanmax", along()),
		`t.reshape(4, 6).argmax(1)`: grid.ArgMax(1),
		`t.reshape(4, 6).argmin(1)`: grid.ArgMin(1),
		`np.ptp(t[6:])`:             t.Index(expr.Range(6, 24)).Reduce("ptp", along()),
		`t.sum()`:                   t.Sum(),
		`t.mean()`:                  t.Mean(),
		`d.std()`:                   d.Std(),
		`d @ d`:                     d.MatMul(d),
		`d.reshape(4, 6).sum(1)`:    d.Reshape(4, 6).Sum(1),
		`d.reshape(4, 6).mean(1)`:   d.Reshape(4, 6).Mean(1),
		`d.cumsum()`:                d.CumSum(0),
		`np.fmin.accumulate(t)`:     t.Scan("cumfmin", 0, 0),
		`np.diff(t)`:                t.Diff(1, 0),

		`np.sort(t)`:                                             t.Sort(0, expr.SortOptions{}),
		`np.argsort(d, stable=True)`:                             d.ArgSort(0, expr.SortOptions{}),
		`np.searchsorted(np.sort(t), t + d)`:                     t.Sort(0, expr.SortOptions{}).SearchSorted(t.Add(d), false),
		`np.unique(t.astype("M8[Y]")[k])`:                        distinct,
		`np.unique(t.astype("M8[Y]")[k], return_counts=True)[1]`: counts,
		`np.isin(t, t[3:14])`:                                    t.IsIn(t.Index(expr.Range(3, 14))),
		`np.median(d.reshape(4, 6), 1)`:                          d.Reshape(4, 6).Median(expr.QuantileOptions{Axes: []int{1}}),
		`np.quantile(d[:7], 0.3)`:                                whole.Quantile(expr.Float(0.3), expr.QuantileOptions{}),
		`np.quantile(t[:5], 0.6)`:                                head(t, 5).Quantile(expr.Float(0.6), expr.QuantileOptions{}),

		`t[t > np.datetime64("1970")]`: t.Index(t.Gt(date("1970"))),
		`t[k * 3]`:                     t.Take(k.Mul(I(3)), 0),
		`np.where(np.isnat(t), np.datetime64("2000-01-01T06"), t)`: expr.Where(expr.Apply("isnat", t), date("2000-01-01T06"), t),
		`np.clip(t, np.datetime64("1950"), None)`:                  t.Clip(date("1950"), none),
		`np.concatenate([t, t + d])`:                               expr.Concatenate(0, t, t.Add(d)),
		`assigned(t, k[:7], t[7:14])`:                              t.Set(t.Index(expr.Range(7, 14)), head(k, 7)),
		`assigned(t[:7], k[:24], t, np.maximum)`:                   head(t, 7).Update("maximum", t, head(k, 24)),
		`assigned(d[:7], k[:24], d, np.add)`:                       whole.Update("add", d, head(k, 24)),
	})
}

// NumPy wraps round to another date.
func TestADateBeyondNanosecondsIsRefused(t *testing.T) {
	for _, a := range []expr.Array{expr.Datetime("2300").AsType(tiles.Datetime64(tiles.Nanosecond)), expr.Datetime("1600-01-01T00:00:00.000000001")} {
		if _, err := plantest.Glom(t, plans.Options{}, a); !errors.Is(err, tiles.ErrOverflow) {
			t.Errorf("error %v, want an overflow", err)
		}
	}
}

func TestADateBeyondNanosecondsComparesTrulyAndHasNoDistance(t *testing.T) {
	now, far := expr.Datetime("2024-01-01T00:00:00.000000001"), expr.Stack(0, expr.Datetime("9999"), expr.Datetime("1000"))
	got, err := plantest.Glom(t, plans.Options{}, expr.Concatenate(0, now.Lt(far), expr.Apply("isnat", far.Sub(now))))
	if err != nil || !slices.Equal(tiles.Values[bool](got), []bool{true, false, true, true}) {
		t.Errorf("got %v, with error %v", got, err)
	}
}
