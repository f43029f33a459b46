package ops

import (
	"math"
	"strings"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// repeatedUfuncs has the ufunc that each reduction with an initial value repeats.
var repeatedUfuncs = map[string]string{
	"sum": "add", "nansum": "add", "prod": "multiply", "nanprod": "multiply", "any": "logical_or", "all": "logical_and",
	"min": "minimum", "max": "maximum", "nanmin": "fmin", "nanmax": "fmax",
}

// ReduceWhere is Reduce with NumPy's where and initial, either of which may be nil.
func ReduceWhere(name string, x, mask, initial *Node, opts ReduceOptions) *Node {
	x = Strong(x)
	bare := strings.TrimPrefix(name, "nan")
	if repeatedUfuncs[name] == "" && (initial != nil || mask != nil && !isMoment(bare)) {
		graph.Fail(tiles.ErrType, "%s() takes no initial value, and only a mean, variance or deviation takes a mask without one", name)
	}
	if mask != nil {
		if mask = BroadcastTo(mask, x.Shape); isMoment(bare) {
			return maskedMoment(name, x, mask, opts)
		}
		x = Where(mask, x, neutral(name, x, initial))
	}
	switch {
	case initial == nil:
		return Reduce(name, x, opts)
	case x.Size() == 0 && (bare == "min" || bare == "max"):
		return Full(AsType(initial, x.DType), reducedShape(x, opts))
	}
	x = Reduce(name, x, opts)
	return Apply(repeatedUfuncs[name], x, AsType(initial, x.DType))
}

func reducedShape(x *Node, opts ReduceOptions) []int {
	return Reduce("any", Zeros(tiles.Bool, x.Shape), ReduceOptions{Axes: opts.Axes, KeepDims: opts.KeepDims}).Shape
}

// neutral is an element that does not change a reduction of x.
func neutral(name string, x, initial *Node) *Node {
	switch strings.TrimPrefix(name, "nan") {
	case "sum", "any":
		return Bool(false)
	case "prod", "all":
		return Bool(true)
	}
	if initial == nil {
		graph.Fail(tiles.ErrValue, "reduction operation '%s' does not have an identity, "+
			"so to use a where mask one has to specify 'initial'", repeatedUfuncs[name])
	}
	return AsType(initial, x.DType)
}

// maskedMoment skips what the mask leaves out as it would skip NaN, and then lets the true NaNs tell.
func maskedMoment(name string, x, mask *Node, opts ReduceOptions) *Node {
	if wanted := opts.DType; wanted != 0 && !IsInexact(wanted) {
		opts.DType = 0
		return AsType(maskedMoment(name, x, mask, opts), wanted)
	}
	nan, plain := Float(math.NaN()), ReduceOptions{Axes: opts.Axes, KeepDims: opts.KeepDims}
	bare, skips := strings.CutPrefix(name, "nan")
	kept := Where(mask, x, nan)
	moment := Reduce("nan"+bare, kept, opts)
	if skips {
		return moment
	}
	if opts.DDof > 0 { // with no freedom left, a spread is divided by zero, where the nan form gives up
		spent := Apply("less_equal", Reduce("count_nonzero", mask, plain), Float(opts.DDof))
		opts.DDof = 0
		moment = Where(spent, Div(Reduce("nanvar", kept, opts), Int(0)), moment)
	}
	return Where(Reduce("any", Apply("bitwise_and", Apply("not_equal", x, x), mask), plain), nan, moment)
}
