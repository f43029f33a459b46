package ops

import (
	"math"
	"math/big"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// The kernels only move datetimes and timedeltas. All else is integer arithmetic on their counts.

func isDatetime(t tiles.DType) bool { return t.Kind() == 'M' }

func isTimedelta(t tiles.DType) bool { return t.Kind() == 'm' }

// onCalendar reports whether a unit's length varies.
func onCalendar(u tiles.Unit) bool { return u == tiles.Year || u == tiles.Month }

func withUnit(t tiles.DType, u tiles.Unit) tiles.DType {
	if isDatetime(t) {
		return tiles.Datetime64(u)
	}
	return tiles.Timedelta64(u)
}

// relabel reads int64 counts as times, or times as their counts.
func relabel(x *Node, t tiles.DType) *Node {
	if bits, ok := x.ConstBits(); ok {
		return graph.Broadcast(graph.Const(t, bits), x.Shape)
	}
	return graph.Cast(x, t)
}

func counts(x *Node) *Node { return relabel(x, tiles.Int64) }

// Time is a datetime or a timedelta.
func Time(dtype tiles.DType, count int64) *Node { return Cast(BigInt(big.NewInt(count)), dtype) }

func isNaT(x *Node) *Node { return Apply("equal", counts(x), Int(tiles.NaT)) }

// unlessNaT is the times with some counts, and NaT where a condition holds.
func unlessNaT(condition, count *Node, t tiles.DType) *Node {
	return relabel(Where(condition, Int(tiles.NaT), count), t)
}

// TimeKeys are integers in the order of x, with NaT last: it is the least count, and wraps round.
func TimeKeys(x *Node) *Node { return Sub(counts(x), Int(1)) }

// FromTimeKeys undoes [TimeKeys].
func FromTimeKeys(keys *Node, t tiles.DType) *Node { return relabel(Add(keys, Int(1)), t) }

// asTimedelta lets a whole number count the units of whatever it meets.
func asTimedelta(t tiles.DType) tiles.DType {
	if t == tiles.Bool || isInteger(t) {
		return tiles.Timedelta64(tiles.Generic)
	}
	return t
}

// commonUnit is the finer of two. A span of months is no number of days, though a date in months is one.
func commonUnit(a, b tiles.DType) tiles.Unit {
	unit := max(a.Unit(), b.Unit())
	for _, t := range []tiles.DType{a, b} {
		if isTimedelta(t) && onCalendar(t.Unit()) && !onCalendar(unit) {
			graph.Fail(tiles.ErrType, "Cannot get a common unit for %v and %v, since years and months vary in length", a, b)
		}
	}
	return unit
}

func promoteTimes(a, b tiles.DType) tiles.DType {
	if asTimedelta(a).Kind() != asTimedelta(b).Kind() {
		graph.Fail(tiles.ErrType, "%v and %v have no common dtype; convert one with astype", a, b)
	}
	return withUnit(asTimedelta(a), commonUnit(a, b))
}

func sameKindOfTime(from, to tiles.DType) bool {
	from = asTimedelta(from)
	convertible := isDatetime(to) || onCalendar(from.Unit()) == onCalendar(to.Unit())
	return from.Kind() == to.Kind() && (from.Unit() == tiles.Generic || to.Unit() != tiles.Generic && convertible)
}

// castTime is [Cast] to or from a time. A generic unit keeps x's.
func castTime(x *Node, to tiles.DType) *Node {
	switch from := x.DType; {
	case to == tiles.Bool:
		return Cast(counts(x), to)
	case to.IsTime() && (from == tiles.Bool || isInteger(from)):
		return relabel(Cast(x, tiles.Int64), to)
	case from.Kind() != to.Kind():
		graph.Fail(tiles.ErrType, "Cannot cast array data from dtype('%v') to dtype('%v'); use astype, or divide by a timedelta", from, to)
	case from == to || to.Unit() == tiles.Generic:
		return x
	case from.Unit() == tiles.Generic:
		return relabel(x, to)
	}
	if x = inUnit(x, to.Unit()); to.Unit() == tiles.Nanosecond {
		return requireRange(x, Apply("logical_not", isFar(x)), "nanoseconds reach only 292 years either way; use a longer unit")
	}
	return x
}

// inUnit converts times from another unit. Those that nanoseconds cannot hold become the furthest that they can, which keeps their order.
// The next unit reaches 292,000 years, and is spared that.
func inUnit(x *Node, unit tiles.Unit) *Node {
	to := withUnit(x.DType, unit)
	return unlessNaT(isNaT(x), recount(Where(isNaT(x), Int(0), counts(x)), x.DType.Unit(), unit, isDatetime(to)), to)
}

// isFar marks the times that [inUnit] could not hold.
func isFar(x *Node) *Node { return Apply("equal", Apply("absolute", counts(x)), Int(math.MaxInt64)) }

// convertTime is [AsType] between a time and another kind.
func convertTime(x *Node, to tiles.DType) *Node {
	switch {
	case !to.IsTime():
		return Cast(counts(x), to)
	case x.DType.IsTime():
		return relabel(x, to)
	case IsInexact(x.DType):
		return truncated(Cast(Real(x), tiles.Float64), to)
	}
	return Cast(x, to)
}

// truncated is the times that some floats count, and NaT for those beyond an int64.
func truncated(count *Node, t tiles.DType) *Node {
	return relabel(Cast(Where(Apply("less", Apply("absolute", count), Float(-tiles.NaT)), count, Float(tiles.NaT)), tiles.Int64), t)
}

// recount changes the unit of counts, rounding down. Dates follow the calendar.
func recount(n *Node, from, to tiles.Unit, dates bool) *Node {
	switch {
	case from == to:
		return n
	case !dates || onCalendar(from) == onCalendar(to):
		ratio := big.NewRat(int64(from.Duration()), int64(to.Duration()))
		times := int(ratio.Num().Int64())
		if to == tiles.Nanosecond {
			fits := Apply("less_equal", Apply("absolute", n), Int(math.MaxInt64/times))
			return Where(fits, Mul(n, Int(times)), Where(Apply("less", n, Int(0)), Int(-math.MaxInt64), Int(math.MaxInt64)))
		}
		return floorDiv(Mul(n, Int(times)), int(ratio.Denom().Int64()))
	case onCalendar(from):
		return recount(firstDays(recount(n, from, tiles.Month, dates)), tiles.Day, to, dates)
	}
	return recount(monthsOf(recount(n, from, tiles.Day, dates)), tiles.Month, to, dates)
}

func floorDiv(n *Node, by int) *Node {
	if by == 1 {
		return n
	}
	return Apply("floor_divide", n, Int(by))
}

// The calendar's arithmetic counts from March of the year 0, which makes a leap day the last of its year.
const (
	daysTo1970, monthsTo1970 = 719468, 1970*12 - 2
	daysIn400Years           = 146097
	daysIn4Years             = 1461
	daysIn5Months            = 153 // whose lengths then repeat
)

// firstDays is the day on which each month begins. Both count from 1970.
func firstDays(months *Node) *Node {
	months = Add(months, Int(monthsTo1970))
	years := floorDiv(months, 12)
	inYear := floorDiv(Add(Mul(Sub(months, Mul(years, Int(12))), Int(daysIn5Months)), Int(2)), 5)
	leaps := Add(Sub(floorDiv(years, 4), floorDiv(years, 100)), floorDiv(years, 400))
	return Add(Add(Mul(years, Int(365)), leaps), Sub(inYear, Int(daysTo1970)))
}

// monthsOf is the month in which each day lies.
func monthsOf(days *Node) *Node {
	// periods counts the whole quarters of a span of days, and the days that are left.
	periods := func(days *Node, span int) (whole, rest *Node) {
		quarters := Add(Mul(days, Int(4)), Int(3))
		whole = floorDiv(quarters, span)
		return whole, floorDiv(Sub(quarters, Mul(whole, Int(span))), 4)
	}
	centuries, days := periods(Add(days, Int(daysTo1970)), daysIn400Years)
	years, days := periods(days, daysIn4Years)
	months := floorDiv(Add(Mul(days, Int(5)), Int(2)), daysIn5Months)
	return Add(Mul(Add(Mul(centuries, Int(100)), years), Int(12)), Sub(months, Int(monthsTo1970)))
}

// ArangeTimes counts from start up to but excluding stop, which may be a span after it. The dtype may be 0 or generic.
func ArangeTimes(dtype tiles.DType, start, stop, step *Node) *Node {
	if start.Rank()+stop.Rank()+step.Rank() > 0 {
		graph.Fail(tiles.ErrValue, "arange: the bounds and the step must be scalars")
	}
	if isDatetime(start.DType) && !isDatetime(stop.DType) {
		stop = Add(start, stop)
	}
	if dtype == 0 || dtype.IsTime() && dtype.Unit() == tiles.Generic {
		dtype = Add(Zeros(Promote(Promote(start.DType, stop.DType), dtype), nil), step).DType
	}
	if !dtype.IsTime() {
		graph.Fail(tiles.ErrType, "arange: %v is no time", dtype)
	}
	bounds := []*Node{counts(Cast(start, dtype)), counts(Cast(stop, dtype)), counts(Cast(step, tiles.Timedelta64(dtype.Unit())))}
	return graph.Unshaped("arange", dtype.String(), []*Node{Stack(bounds, 0)}, func(e graph.Expander, args []*Node) *Node {
		known := tiles.Values[int64](calls.Value(e, args[0]))
		if min(known[0], known[1], known[2]) == tiles.NaT {
			graph.Fail(tiles.ErrValue, "arange: cannot use NaT (not-a-time) datetime values")
		}
		return relabel(ArangeInts(tiles.Int64, known[0], known[1], known[2]), dtype)
	})
}

// foldTimes applies a reduction, a scan or a scatter of int64s to times, with NaT's meaning.
func foldTimes(op string, x *Node, fold func(op string, x *Node) *Node) *Node {
	switch {
	case op == "min", op == "fmax": // NaT is the least count
		return relabel(fold(native(op, tiles.Int64), counts(x)), x.DType)
	case op == "max", op == "fmin":
		return FromTimeKeys(fold(native(op, tiles.Int64), TimeKeys(x)), x.DType)
	case op != "sum" || isDatetime(x.DType):
		graph.Fail(tiles.ErrType, "there is no %s of %v", op, x.DType)
	}
	return unlessNaT(fold("max", isNaT(x)), fold(op, counts(x)), x.DType)
}
