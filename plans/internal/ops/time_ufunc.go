package ops

import (
	"math"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// applyToTimes is [Apply] where an argument is a datetime or a timedelta.
func applyToTimes(name string, args []*Node) *Node {
	var out *Node
	switch {
	case asBitwise[name] != "" && len(args) == 2:
		out = logical(name, args)
	case len(args) == 1:
		out = ofOneTime(name, args[0])
	case len(args) == 2:
		out = ofTwoTimes(name, args[0], args[1])
	}
	if out == nil {
		graph.Fail(tiles.ErrType, "ufunc '%s' cannot use operands with types %v", name, dtypesOf(args))
	}
	return out
}

func dtypesOf(args []*Node) []tiles.DType {
	dtypes := make([]tiles.DType, len(args))
	for i, x := range args {
		dtypes[i] = x.DType
	}
	return dtypes
}

func onlyForTimes(name string, args []*Node) *Node {
	graph.Fail(tiles.ErrType, "ufunc '%s' is only defined for datetime64 and timedelta64, not %v", name, args[0].DType)
	return nil
}

func ofOneTime(name string, x *Node) *Node {
	switch {
	case name == "isnat" || name == "isnan":
		return isNaT(x)
	case name == "isfinite":
		return Apply("logical_not", isNaT(x))
	case name == "isinf":
		return Full(Bool(false), x.Shape)
	case isDatetime(x.DType):
	case name == "negative" || name == "positive" || name == "absolute": // NaT wraps round to itself
		return relabel(Apply(name, counts(x)), x.DType)
	case name == "sign":
		return Where(isNaT(x), Float(math.NaN()), Apply(name, counts(x)))
	}
	return nil
}

func ofTwoTimes(name string, a, b *Node) *Node {
	scales := name == "multiply" || name == "divide" || name == "floor_divide"
	switch {
	case name == "multiply" && !a.DType.IsTime():
		return ofTwoTimes(name, b, a)
	case scales && isTimedelta(a.DType) && !b.DType.IsTime():
		return scaledSpan(name, a, b)
	case (scales || name == "remainder") && a.DType.Kind() != b.DType.Kind(), !asTimedelta(a.DType).IsTime(), !asTimedelta(b.DType).IsTime():
		return nil
	case name != "add" && name != "subtract" && (a.DType == tiles.Uint64 || b.DType == tiles.Uint64): // not all of those are counts
		return nil
	}
	unit := commonUnit(a.DType, b.DType)
	a, aLost := timeOperand(a, unit)
	b, bLost := timeOperand(b, unit)
	x, y, missing := counts(a), counts(b), Apply("logical_or", aLost, bLost)
	undefined := Apply("logical_or", missing, Apply("equal", y, Int(0)))
	switch kinds := string([]byte{a.DType.Kind(), b.DType.Kind()}); {
	case name == "add" && kinds == "mM":
		return unlessNaT(missing, Add(x, y), b.DType)
	case name == "subtract" && kinds == "MM":
		return unlessNaT(missing, Sub(x, y), tiles.Timedelta64(unit))
	case (name == "add" || name == "subtract") && kinds[1] == 'm':
		return unlessNaT(missing, Apply(name, x, y), a.DType)
	case kinds == "mm" && name == "divide":
		return Where(missing, Float(math.NaN()), Div(x, y))
	case kinds == "mm" && name == "floor_divide":
		return Where(undefined, Int(0), Apply(name, x, y))
	case kinds == "mm" && name == "remainder":
		return unlessNaT(undefined, Apply(name, x, y), a.DType)
	case kinds[0] != kinds[1]:
		return nil
	}
	switch missing = Apply("logical_or", isNaT(a), isNaT(b)); name {
	case "minimum", "fmax": // NaT is the least count
		return relabel(Apply(name, x, y), a.DType)
	case "maximum", "fmin":
		return FromTimeKeys(Apply(name, TimeKeys(a), TimeKeys(b)), a.DType)
	case "not_equal":
		return Apply("logical_or", missing, Apply(name, x, y))
	case "equal", "less", "less_equal", "greater", "greater_equal":
		return Apply("logical_and", Apply("logical_not", missing), Apply(name, x, y))
	}
	return nil
}

// timeOperand is x in a unit, and where that is of no use to arithmetic. Unlike [Cast], it is elementwise code and cannot fail.
func timeOperand(x *Node, unit tiles.Unit) (converted, lost *Node) {
	if x.DType.Unit() == tiles.Generic || x.DType.Unit() == unit {
		x = Cast(x, withUnit(x.DType, unit))
		return x, isNaT(x)
	}
	x = inUnit(x, unit)
	if unit == tiles.Nanosecond {
		return x, Apply("logical_or", isNaT(x), isFar(x))
	}
	return x, isNaT(x)
}

// scaledSpan multiplies or divides a timedelta by a number. Both kinds of division round towards zero.
func scaledSpan(name string, span, by *Node) *Node {
	n := counts(span)
	switch {
	case by.DType.IsComplex() || by.DType == tiles.Bool && name != "multiply":
		return nil
	case isFloat(by.DType) && name == "multiply":
		return truncated(Mul(Where(isNaT(span), Float(math.NaN()), n), by), span.DType)
	case isFloat(by.DType):
		return truncated(Div(Where(isNaT(span), Float(math.NaN()), n), by), span.DType)
	case name == "multiply":
		return unlessNaT(isNaT(span), Mul(n, Cast(by, tiles.Int64)), span.DType)
	}
	by = Cast(by, tiles.Int64)
	undefined := Apply("logical_or", isNaT(span), Apply("equal", by, Int(0)))
	return unlessNaT(undefined, Apply("floor_divide", Sub(n, Apply("fmod", n, by)), by), span.DType)
}
