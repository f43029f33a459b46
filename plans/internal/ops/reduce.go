package ops

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// ReduceOptions are NumPy's axis, keepdims, dtype and ddof.
type ReduceOptions struct {
	// Axes is nil for all of them.
	Axes     []int
	KeepDims bool
	DType    tiles.DType
	DDof     float64
}

// reduction is one call's arguments. Its methods keep the reduced axes.
type reduction struct {
	ReduceOptions
	// skipNaN is set only for floats, and for the extremes of times.
	skipNaN bool
}

// Reduce is the reduction with NumPy's name.
func Reduce(name string, x *Node, opts ReduceOptions) *Node {
	x = Strong(x)
	op, nan := strings.CutPrefix(name, "nan")
	r := reduction{opts, nan && (IsInexact(x.DType) || x.DType.IsTime() && (op == "min" || op == "max"))}
	if x.Rank() == 0 && len(r.Axes) == 1 && (r.Axes[0] == 0 || r.Axes[0] == -1) && !isMoment(op) {
		r.Axes = nil
	}
	r.Axes = Axes(r.Axes, x.Rank())
	r.checkOptions(name, op)
	if behind := x.OrderedBehind(); behind != x && behind.Rank() > 0 && len(r.Axes) == x.Rank() && op != "prod" && !strings.HasPrefix(op, "arg") {
		// The shape does not matter, and changing it would cost a copy.
		shape := []int{}
		if opts.KeepDims {
			shape = r.shape(x)
		}
		opts.Axes, opts.KeepDims = nil, false
		return graph.Reshape(Reduce(name, behind, opts), shape)
	}
	out := r.apply(op, nan, x)
	switch {
	case out == nil:
		graph.Fail(tiles.ErrValue, "there is no reduction %q", name)
	case !opts.KeepDims:
		return Squeeze(out, r.Axes)
	}
	return out
}

// Sum adds x over some axes, and drops them.
func Sum(x *Node, axes ...int) *Node { return Reduce("sum", x, ReduceOptions{Axes: axes}) }

func isMoment(op string) bool { return op == "mean" || op == "var" || op == "std" }

func (r reduction) checkOptions(name, op string) {
	if r.DType != 0 && op != "sum" && op != "prod" && !isMoment(op) {
		graph.Fail(tiles.ErrType, "%s() takes no dtype", name)
	}
	if r.DDof != 0 && op != "var" && op != "std" {
		graph.Fail(tiles.ErrType, "%s() takes no ddof", name)
	}
}

func (r reduction) apply(op string, nan bool, x *Node) *Node {
	switch op {
	case "sum", "prod":
		t := cmp.Or(r.DType, accumulator(x.DType))
		return Cast(r.total(op, Cast(r.withoutNaN(x, identity(op, x.DType)), t)), t)
	case "min", "max":
		return r.extremum(op, x)
	case "argmin", "argmax":
		return r.position(op, x)
	case "mean":
		if isTimedelta(x.DType) {
			return Div(r.total("sum", x), Int(r.count(x)))
		}
		t := cmp.Or(r.DType, Inexact(x.DType))
		return Cast(r.mean(Cast(x, t)), t)
	case "var":
		return Cast(r.variance(x), cmp.Or(r.DType, Inexact(x.DType).Part()))
	case "std":
		return Cast(Apply("sqrt", r.variance(x)), cmp.Or(r.DType, Inexact(x.DType).Part()))
	}
	if nan {
		return nil
	}
	switch op {
	case "any":
		return r.total("sum", Cast(x, tiles.Bool))
	case "all":
		return r.total("prod", Cast(x, tiles.Bool))
	case "count_nonzero":
		return r.total("sum", Cast(Cast(x, tiles.Bool), tiles.Int64))
	case "ptp":
		return Sub(r.extremum("max", x), r.extremum("min", x))
	}
	return nil
}

// accumulator is the dtype of NumPy's sums and products of t.
func accumulator(t tiles.DType) tiles.DType {
	switch t.Kind() {
	case 'b', 'i':
		return tiles.Int64
	case 'u':
		return tiles.Uint64
	}
	return t
}

// identity is the scalar that one of the graph's reductions ignores.
func identity(op string, t tiles.DType) *Node {
	switch op {
	case "sum":
		return Const(t, 0)
	case "prod":
		return Const(t, 1)
	case "fmin", "fmax":
		return Const(t, math.NaN())
	}
	return extreme(t, op == "min")
}

// native is the graph's reduction that does op on elements of a dtype.
func native(op string, t tiles.DType) string {
	switch {
	case t == tiles.Bool && op == "sum":
		return "max"
	case t == tiles.Bool && op == "prod":
		return "min"
	case !IsInexact(t):
		return strings.TrimPrefix(op, "f")
	}
	return op
}

// count is the number of elements behind each result.
func (r reduction) count(x *Node) int { return graph.Count(Lengths(x, r.Axes)) }

func (r reduction) shape(x *Node) []int {
	shape := calls.Ones(x.Rank())
	for _, axis := range OtherAxes(r.Axes, x.Rank()) {
		shape[axis] = x.Shape[axis]
	}
	return shape
}

func (r reduction) withoutNaN(x, instead *Node) *Node {
	if !r.skipNaN {
		return x
	}
	return Where(Apply("isnan", x), instead, x)
}

// total applies one of the graph's reductions. It gives float32 for float16.
func (r reduction) total(op string, x *Node) *Node {
	x = Cast(x, Widened(x.DType))
	switch {
	case x.DType.IsTime():
		return foldTimes(op, x, r.total)
	case x.Size() == 0:
		return Full(identity(op, x.DType), r.shape(x))
	case r.count(x) == 1:
		return x
	case op == "prod" && IsInexact(x.DType) && len(r.Axes) > 1:
		// Whether a running product overflows depends on its order, which tiles keep along one axis only.
		others := OtherAxes(r.Axes, x.Rank())
		at := min(slices.Min(r.Axes), len(others))
		lanes := Transpose(x, slices.Insert(slices.Clone(others), at, slices.Sorted(slices.Values(r.Axes))...))
		lanes = graph.Reshape(lanes, slices.Insert(Lengths(x, others), at, r.count(x)))
		return graph.Reshape(graph.Reduce(op, lanes, []int{at}), r.shape(x))
	}
	return graph.Reduce(native(op, x.DType), x, r.Axes)
}

func (r reduction) extremum(op string, x *Node) *Node {
	if r.count(x) == 0 {
		graph.Fail(tiles.ErrValue, "zero-size array to reduction operation %simum which has no identity", op)
	}
	if r.skipNaN {
		op = "f" + op
	}
	return Cast(r.total(op, x), x.DType)
}

func (r reduction) position(op string, x *Node) *Node {
	switch count := r.count(x); {
	case x.DType.IsTime() && op == "argmax": // NaT wins
		return r.position(op, TimeKeys(x))
	case x.DType.IsTime():
		return r.position(op, counts(x))
	case count == 0:
		graph.Fail(tiles.ErrValue, "attempt to get %s of an empty sequence", op)
	case x.Size() == 0 || (count == 1 && !r.skipNaN):
		return Zeros(tiles.Int64, r.shape(x))
	}
	found := Zeros(tiles.Int64, r.shape(x))
	if r.count(x) > 1 {
		found = graph.Reduce(op, r.withoutNaN(Cast(x, Widened(x.DType)), identity(op[3:], x.DType)), r.Axes)
	}
	if r.skipNaN {
		return Require(found, r.total("sum", Apply("equal", x, x)), "All-NaN slice encountered")
	}
	return found
}

// present counts the elements that a moment is taken over.
func (r reduction) present(x *Node) *Node {
	if !r.skipNaN {
		return Int(r.count(x))
	}
	return Cast(r.total("sum", Cast(Apply("equal", x, x), tiles.Int64)), Widened(Inexact(x.DType)).Part())
}

func (r reduction) mean(x *Node) *Node {
	return Div(r.total("sum", r.withoutNaN(x, Const(x.DType, 0))), r.present(x))
}

func (r reduction) variance(x *Node) *Node {
	t := Widened(Inexact(cmp.Or(r.DType, x.DType))).Part()
	if x.DType.IsComplex() {
		t = ComplexFor(t)
	}
	x = Cast(x, t)
	if r.skipNaN {
		freedom := Sub(r.present(x), Float(r.DDof))
		return Where(Apply("greater", freedom, Int(0)), Div(r.squaresWithoutNaN(x), freedom), Float(math.NaN()))
	}
	var squares *Node
	switch {
	case x.DType.IsComplex():
		return Add(r.variance(Real(x)), r.variance(Imag(x)))
	case x.Size() == 0:
		squares = Zeros(x.DType, r.shape(x))
	case r.count(x) == 1:
		squares = Sub(x, x)
	default:
		squares = graph.Reduce("m2", x, r.Axes)
	}
	return Div(squares, Float(max(float64(r.count(x))-r.DDof, 0)))
}

// squaresWithoutNaN sums squared deviations. Two passes are quicker than one, unless each must decode a file.
func (r reduction) squaresWithoutNaN(x *Node) *Node {
	if !x.DType.IsComplex() && x.Size() > 0 && r.count(x) > 1 && restsOnChunks(x, mostSteps) {
		return graph.Reduce("nanm2", x, r.Axes)
	}
	return r.total("sum", Where(Apply("isnan", x), Int(0), SquaredSize(Sub(x, r.mean(x)))))
}

// restsOnChunks reports whether a few steps lead from x to a file of chunks, along the largest arguments.
func restsOnChunks(x *Node, steps int) bool {
	if x.Source != nil || len(x.Args) == 0 || steps == 0 {
		return x.Source != nil && x.Source.Chunk() != nil
	}
	return restsOnChunks(slices.MaxFunc(x.Args, func(a, b *Node) int {
		return cmp.Or(cmp.Compare(a.Size(), b.Size()), cmp.Compare(a.Depth, b.Depth))
	}), steps-1)
}

// Norm is the vector norm of an order, over any axes. Order 2 over two axes is Frobenius's.
func Norm(x *Node, order float64, opts ReduceOptions) *Node {
	t := Inexact(x.DType)
	x, t = Cast(x, Widened(t)), t.Part()
	if order == 2 {
		return Cast(Apply("sqrt", Reduce("sum", SquaredSize(x), opts)), t)
	}
	size := Apply("absolute", x)
	switch {
	case order == 0:
		return Cast(Reduce("count_nonzero", x, opts), t)
	case math.IsInf(order, 1) && x.Size() == 0:
		return Cast(Reduce("sum", size, opts), t)
	case math.IsInf(order, 1):
		return Cast(Reduce("max", size, opts), t)
	case math.IsInf(order, -1):
		return Cast(Reduce("min", size, opts), t)
	}
	return Cast(Apply("power", Reduce("sum", Apply("power", size, Float(order)), opts), Float(1/order)), t)
}
