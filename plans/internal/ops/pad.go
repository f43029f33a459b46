package ops

import (
	"cmp"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Padding is the parameters of NumPy's pad.
type Padding struct {
	Mode string
	// Values, or else zero, broadcast to a pair for each axis: the constants, or the ends of the ramps.
	Values *Node
	// Odd turns a reflection over about the value at the edge.
	Odd bool
	// Statistic is the mode, if that is one. It keeps the axis, and is given the Lengths at each end, or else all.
	Statistic func(x *Node, axis int) *Node
	Lengths   [][2]int
}

// Pad is [Padding.Apply] for a mode that takes no more than values.
func Pad(x *Node, widths [][2]int, mode string, values *Node) *Node {
	return Padding{Mode: mode, Values: values}.Apply(x, widths)
}

// Apply extends each axis before and after, by its pair of widths, or by the only pair.
func (p Padding) Apply(x *Node, widths [][2]int) *Node {
	p.check()
	widths = pairs(widths, x.Rank())
	if p.Lengths != nil {
		p.Lengths = pairs(p.Lengths, x.Rank())
	}
	if p.Values = cmp.Or(p.Values, Int(0)); p.Mode != "linear_ramp" {
		p.Values = Cast(p.Values, x.DType)
	}
	p.Values = BroadcastTo(Strong(p.Values), []int{x.Rank(), 2})
	inner, at := x, make([]int, x.Rank())
	for axis, width := range widths {
		x, at[axis] = Concatenate([]*Node{p.side(x, axis, 0, width[0]), x, p.side(x, axis, 1, width[1])}, axis), width[0]
	}
	return x.Around(inner, at)
}

func (p Padding) check() {
	refuse := func(given bool, name string) {
		if given {
			graph.Fail(tiles.ErrValue, "unsupported keyword arguments for mode '%s': {'%s'}", p.Mode, name)
		}
	}
	if p.Statistic == nil && !slices.Contains([]string{"constant", "empty", "edge", "linear_ramp", "reflect", "symmetric", "wrap"}, p.Mode) {
		graph.Fail(tiles.ErrValue, "mode '%s' is not supported", p.Mode)
	}
	refuse(p.Values != nil && p.Mode != "constant" && p.Mode != "linear_ramp", "constant_values")
	refuse(p.Odd && p.Mode != "reflect" && p.Mode != "symmetric", "reflect_type")
	refuse(p.Lengths != nil && p.Statistic == nil, "stat_length")
}

// pairs gives each axis a pair of counts.
func pairs(counts [][2]int, rank int) [][2]int {
	switch {
	case slices.ContainsFunc(counts, func(pair [2]int) bool { return pair[0] < 0 || pair[1] < 0 }):
		graph.Fail(tiles.ErrValue, "index can't contain negative values")
	case len(counts) == 1:
		return slices.Repeat(counts, rank)
	case len(counts) != rank:
		graph.Fail(tiles.ErrValue, "%d pairs of widths cannot pad an array of %d dimensions", len(counts), rank)
	}
	return counts
}

// side is the count elements before an axis, for side 0, or after it.
func (p Padding) side(x *Node, axis, side, count int) *Node {
	shape := calls.With(x.Shape, axis, count)
	value := graph.View("slice", p.Values, nil, []graph.Span{graph.Fixed(axis, axis+1), graph.Fixed(side, side+1)})
	switch {
	case p.Mode == "constant" || p.Mode == "empty" || count == 0:
		return Full(Cast(value, x.DType), shape)
	case x.Shape[axis] == 0:
		graph.Fail(tiles.ErrValue, "can't extend empty axis %d using modes other than 'constant' or 'empty'", axis)
	case p.Statistic != nil:
		return graph.Broadcast(p.statistic(x, axis, side), shape)
	}
	outwards := func(x *Node) *Node {
		if side == 0 {
			return Flip(x, []int{axis})
		}
		return x
	}
	if p.Mode == "linear_ramp" {
		return outwards(ramp(outwards(x), axis, count, value))
	}
	return outwards(p.margin(outwards(x), axis, count))
}

func (p Padding) statistic(x *Node, axis, side int) *Node {
	if length := x.Shape[axis]; p.Lengths != nil {
		count := min(p.Lengths[axis][side], length)
		x = Range(x, axis, side*(length-count), side*(length-count)+count)
	}
	value := p.Statistic(x, axis)
	if isFloat(value.DType) && isInteger(x.DType) {
		value = Apply("rint", value)
	}
	return Cast(value, x.DType)
}

// ramp leads from x's last elements along an axis to a value.
func ramp(x *Node, axis, count int, end *Node) *Node {
	edge := Squeeze(Range(x, axis, x.Shape[axis]-1, x.Shape[axis]), []int{axis})
	values := Flip(MoveAxis(Linspace(end, edge, count, false), 0, axis), []int{axis})
	if isInteger(x.DType) {
		values = Apply("floor", values)
	}
	return Cast(values, x.DType)
}

// margin continues x along an axis, by count elements.
func (p Padding) margin(x *Node, axis, count int) *Node {
	length := x.Shape[axis]
	last := Range(x, axis, length-1, length)
	if p.Mode == "edge" || length == 1 {
		return graph.Broadcast(last, calls.With(x.Shape, axis, count))
	}
	// The margin repeats these pieces.
	period, reversed := []*Node{x}, Flip(x, []int{axis})
	switch p.Mode {
	case "symmetric":
		period = []*Node{reversed, x}
	case "reflect":
		period = []*Node{Range(reversed, axis, 1, length), Range(x, axis, 1, length)}
	}
	// An odd reflection rises by this much in each period.
	var rise *Node
	if p.Odd {
		rise = Mul(Sub(last, Range(x, axis, 0, 1)), Int(2))
		period = []*Node{Sub(Mul(last, Int(2)), period[0]), Add(period[1], rise)}
	}
	if count <= period[0].Shape[axis] {
		return Range(period[0], axis, 0, count)
	}
	joined := Concatenate(period, axis)
	repeated := Range(Tile(joined, calls.With(calls.Ones(x.Rank()), axis, calls.CeilDiv(count, joined.Shape[axis]))), axis, 0, count)
	if !p.Odd {
		return repeated
	}
	periods := graph.Reshape(Apply("floor_divide", graph.Iota(count), Int(joined.Shape[axis])), calls.With(calls.Ones(x.Rank()), axis, count))
	return Add(repeated, Mul(Cast(periods, x.DType), rise))
}
