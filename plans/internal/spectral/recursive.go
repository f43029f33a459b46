package spectral

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// sectionLength is the number of coefficients in a second-order section.
const sectionLength = 6

// A Filter is a cascade of linear filters.
type Filter struct {
	// rows has each one's numerator and denominator, which are equally long. The denominators start with 1.
	rows *node
	// taps is the numerator of a filter that has no denominator, and else nil.
	taps       *node
	isSections bool
	dtype      tiles.DType
}

// Direct is the filter of a numerator and a denominator.
func Direct(b, a *node) Filter {
	ops.NeedReal("a filter's coefficient", b, a)
	if b.Rank() > 1 || a.Rank() > 1 || b.Size() == 0 || a.Size() == 0 {
		graph.Fail(tiles.ErrValue, "a filter's numerator and denominator must be vectors that are not empty")
	}
	f := Filter{dtype: ops.ResultType(b, a)}
	b, a = ops.Ravel(ops.Cast(b, tiles.Float64)), ops.Ravel(ops.Cast(a, tiles.Float64))
	first, length := ops.Range(a, 0, 0, 1), max(b.Size(), a.Size())
	first = ops.Require(first, ops.Apply("not_equal", first, ops.Int(0)), "the first coefficient of a filter's denominator must not be 0")
	if f.rows = ops.ExpandDims(ops.Div(ops.Stack([]*node{resized(b, 0, length), resized(a, 0, length)}, 0), first), 0); a.Size() == 1 {
		f.taps = ops.Div(b, first)
	}
	return f
}

// Cascade is the filter of second-order sections.
func Cascade(sections *node) Filter {
	ops.NeedReal("a filter's coefficient", sections)
	if sections = ops.AtLeast(sections, 2); sections.Rank() != 2 || sections.Shape[1] != sectionLength || sections.Size() == 0 {
		graph.Fail(tiles.ErrValue, "sos array must be shape (n_sections, 6)")
	}
	rows := ops.Cast(sections, tiles.Float64)
	rows = ops.Require(rows, ops.Apply("equal", ops.Range(rows, 1, 3, 4), ops.Int(1)), "sos[:, 3] should be all ones")
	return Filter{rows: graph.Reshape(rows, []int{rows.Shape[0], 2, 3}), isSections: true, dtype: sections.DType}
}

func (f Filter) count() int { return f.rows.Shape[0] }

func (f Filter) order() int { return f.rows.Shape[2] - 1 }

// Steady is the state that a long run of ones leaves.
func (f Filter) Steady() *node {
	b, a := ops.Squeeze(ops.Range(f.rows, 1, 0, 1), []int{1}), ops.Squeeze(ops.Range(f.rows, 1, 1, 2), []int{1})
	gains := ops.ExpandDims(ops.Div(ops.Sum(b, 1), ops.Sum(a, 1)), 1)
	inputs := ops.Concatenate([]*node{ops.Full(ops.Float(1), []int{1, 1}), ops.Range(ops.Scan("cumprod", gains, 0, 0), 0, 0, f.count()-1)}, 0)
	shares := ops.Flip(ops.Range(ops.Sub(b, ops.Mul(gains, a)), 1, 1, f.order()+1), []int{1})
	state := ops.Mul(inputs, ops.Flip(ops.Scan("cumsum", shares, 1, 0), []int{1}))
	if f.isSections {
		return state
	}
	return ops.Ravel(state)
}

func (f Filter) resultType(arrays ...*node) tiles.DType {
	dtype := f.dtype
	for _, x := range arrays {
		dtype = ops.Promote(dtype, x.DType)
	}
	return floats(ops.Zeros(dtype, nil)).DType
}

// Apply filters along an axis from a state, which may be nil, and gives the final state too. A state has x's shape
// with the order along the axis. That of sections has a first axis for them.
func (f Filter) Apply(x, state *node, axis int) []*node {
	axis = ops.Axis(axis, x.Rank())
	shape := slices.Concat([]int{f.count()}, calls.With(x.Shape, axis, f.order()))
	given := shape
	if !f.isSections {
		given = shape[1:]
	}
	if state == nil {
		state = ops.Zeros(x.DType, given)
	} else if state.Rank() != len(given) || state.Shape[axis+len(given)-x.Rank()] != f.order() || f.isSections && !slices.Equal(state.Shape, given) {
		graph.Fail(tiles.ErrValue, "Unexpected shape for zi: expected %s, found %s.", graph.ShapeString(given), graph.ShapeString(state.Shape))
	}
	dtype := f.resultType(x, state)
	state = ops.MoveAxes(ops.BroadcastTo(state, shape), []int{0, axis + 1}, []int{-2, -1})
	lines := ops.MoveAxis(x, axis, -1)
	y, final := f.run(lines, graph.Reshape(state, calls.With(lines.Shape, x.Rank()-1, f.count()*f.order())))
	final = ops.MoveAxes(graph.Reshape(final, state.Shape), []int{-2, -1}, []int{0, axis + 1})
	return []*node{ops.Cast(ops.MoveAxis(y, -1, axis), dtype), ops.Cast(graph.Reshape(final, given), dtype)}
}

// run works along the last axis, in double precision.
func (f Filter) run(x, state *node) (y, final *node) {
	last, both := x.Rank()-1, ops.Concatenate([]*node{x, state}, -1)
	n, total := x.Shape[last], both.Shape[last]
	switch {
	case x.Size() == 0:
	case both.DType.IsComplex():
		re, finalRe := f.run(ops.Real(x), ops.Real(state))
		im, finalIm := f.run(ops.Imag(x), ops.Imag(state))
		return ops.FromParts(re, im), ops.FromParts(finalRe, finalIm)
	case f.taps != nil:
		taps := graph.Reshape(f.taps, append(calls.Ones(last), f.taps.Size()))
		both = ops.Add(Convolve(ops.Cast(x, tiles.Float64), taps, Convolution{Axes: []int{last}}), resized(state, last, total))
	default:
		args := []*node{ops.Cast(x, tiles.Float64), ops.Cast(state, tiles.Float64), f.rows}
		both = graph.Composite("recursion", "", tiles.Float64, both.Shape, args, recursion)
	}
	return ops.Range(both, last, 0, n), ops.Range(both, last, n, total)
}

// recursion gives each line's outputs, and then its final state. A long line goes through a chain
// of tasks, since joining parts that were filtered apart would lose the digits of a sharp filter.
func recursion(e graph.Expander, args []*node) *node {
	const shortest, mostLinks = 64, 1024
	x, state, rows := args[0], args[1], args[2]
	last := x.Rank() - 1
	n, states := x.Shape[last], state.Shape[last]
	link := max(e.TileBytes()/8-states, shortest, min(n/mostLinks, e.TaskBytes()/64))
	var parts []*node
	for from := 0; from < n; from += link {
		length := min(link, n-from)
		hints := graph.Hints{Align: append(calls.Ones(last), length+states), Cost: float64(20 + 4*states), Stored: link < n}
		both := graph.Call(calls.Builtin("recursion"), tiles.Float64, calls.With(x.Shape, last, length+states), hints,
			calls.AlignedBut(ops.Range(x, last, from, from+length), last, graph.Fixed(0, length)),
			calls.AlignedBut(state, last, graph.Fixed(0, states)), graph.Arg{Node: rows, Spans: graph.All(rows.Shape)})
		if length == n {
			return both
		}
		parts, state = append(parts, ops.Range(both, last, 0, length)), ops.Range(both, last, length, length+states)
	}
	return ops.Concatenate(append(parts, state), last)
}

// extended has so many more points at both ends of the last axis: "odd", "even", "constant" or "zeros".
func extended(x *node, kind string, count int) *node {
	padding, ok := map[string]ops.Padding{
		"odd": {Mode: "reflect", Odd: true}, "even": {Mode: "reflect"}, "constant": {Mode: "edge"}, "zeros": {Mode: "constant"},
	}[kind]
	if !ok {
		graph.Fail(tiles.ErrValue, "an end is extended as 'odd', 'even', 'constant' or 'zeros', not '%s'", kind)
	}
	return padding.Apply(x, append(make([][2]int, x.Rank()-1), [2]int{count, count}))
}

// Twice filters forward and then backward, which leaves no delay. It first extends each
// end, by so many points or, if that is negative, by three times the filter's length.
func (f Filter) Twice(x *node, axis int, extension string, points int) *node {
	axis = ops.Axis(axis, x.Rank())
	dtype, lines := f.resultType(x), ops.MoveAxis(x, axis, -1)
	twice := func(x *node, f Filter, points int) *node {
		last := x.Rank() - 1
		if x.Shape[last] <= points {
			graph.Fail(tiles.ErrValue, "The length of the input vector x must be greater than padlen, which is %d.", points)
		}
		y, steady := extended(ops.Cast(x, ops.Promote(x.DType, tiles.Float64)), extension, points), ops.Ravel(f.Steady())
		for range 2 {
			y, _ = f.run(y, ops.Mul(ops.Range(y, last, 0, 1), steady))
			y = ops.Flip(y, []int{last})
		}
		return ops.Cast(ops.Range(y, last, points, points+x.Shape[last]), dtype)
	}
	switch {
	case points >= 0:
	case !f.isSections:
		points = 3 * (f.order() + 1)
	case x.Shape[axis] <= 3*f.count(): // too short whatever the sections are
		points = 3 * (2*f.count() + 1)
	default:
		return ops.MoveAxis(graph.Composite("sosfiltfilt", extension, dtype, lines.Shape, []*node{lines, f.rows}, func(e graph.Expander, args []*node) *node {
			lowered := Filter{rows: args[1], isSections: true}
			return twice(args[0], lowered, sectionsPadding(calls.Value(e, args[1])))
		}), -1, axis)
	}
	return ops.MoveAxis(twice(lines, f, points), -1, axis)
}

// sectionsPadding does not count a section of the first order in full.
func sectionsPadding(rows *tiles.Dense) int {
	var short [2]int
	for i := 2; i < rows.Size(); i += 3 {
		if rows.Float64(i) == 0 {
			short[i/3%2]++
		}
	}
	return 3 * (rows.Size()/3 + 1 - min(short[0], short[1]))
}
