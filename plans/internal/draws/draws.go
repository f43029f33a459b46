// Package draws builds the graphs of NumPy's random arrays.
//
// NumPy's samplers take their bits one after another, and most take a varying number. So a first pass
// skips through a draw, and marks the generator's state at the start of each chunk. Any chunk can then be
// made, or made again, from its mark. Uniform values from PCG64 need no pass, since it can jump.
package draws

import (
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/variates"
)

type node = graph.Node

// Stream is a generator's place in its bits. One of its fields is set.
type Stream struct {
	Source *variates.Source
	// Pending is the mark after a draw whose first pass has yet to be evaluated.
	Pending *node
}

// Mark is where the stream stands.
func (s *Stream) Mark() *node {
	if s.Source == nil {
		return s.Pending
	}
	mark := s.Source.AppendMark(nil)
	return graph.FromDense(tiles.Wrap(mark, len(mark)))
}

// Sampler is variates.Find.
func Sampler(name string, legacy bool, dtype tiles.DType) variates.Sampler {
	sampler, err := variates.Find(name, legacy, uint8(dtype))
	graph.Check(err)
	return sampler
}

// A draw is one call of a sampler.
type draw struct {
	variates.Sampler
	// shape is that of the draws, without the axis of a row.
	shape  []int
	row    int
	params []*node
}

// Draw is the next values of a stream. Parameters that are nil or left out have their defaults.
// A nil shape is that of the parameters. A distribution of vectors adds their axis to it.
func (s *Stream) Draw(sampler variates.Sampler, shape []int, params []*node) *node {
	return s.values(newDraw(sampler, shape, params))
}

func newDraw(sampler variates.Sampler, shape []int, params []*node) draw {
	if len(params) > len(sampler.Parameters()) {
		graph.Fail(tiles.ErrType, "%s takes %d parameters, not %d", sampler.Name, len(sampler.Parameters()), len(params))
	}
	d := draw{Sampler: sampler, shape: shape, row: 1}
	var together []*node
	for i, param := range sampler.Parameters() {
		x := ops.Float(param.Default)
		if i < len(params) && params[i] != nil {
			x = params[i]
		} else if !param.Optional {
			graph.Fail(tiles.ErrType, "%s needs the parameter %s", sampler.Name, param.Name)
		}
		x = Coerce(sampler, i, x)
		d.params, together = append(d.params, x), append(together, &node{Shape: d.drawsOf(i, x)})
		if param.Vector && sampler.HasRows() {
			d.row = x.Shape[x.Rank()-1]
		}
	}
	if d.shape = graph.BroadcastShape(append(together, &node{Shape: shape})...); shape != nil && !slices.Equal(d.shape, shape) {
		graph.Fail(tiles.ErrValue, "Output size %s is not compatible with broadcast dimensions of inputs %s",
			graph.ShapeString(shape), graph.ShapeString(d.shape))
	}
	graph.CheckShape(append(slices.Clip(d.shape), d.row))
	return d
}

// Coerce gives parameter i the dtype that the sampler reads.
func Coerce(sampler variates.Sampler, i int, x *node) *node {
	param, to := sampler.Parameters()[i], tiles.DType(sampler.DTypeOf(i))
	switch {
	case param.Vector && x.Rank() == 0:
		graph.Fail(tiles.ErrValue, "%s must have at least 1 dimension", param.Name)
	case x.DType.Kind() == 'c':
		graph.Fail(tiles.ErrType, "%s must not be complex", param.Name)
	}
	// The cast would wrap these around.
	if !x.Weak && (to == tiles.Uint64 && x.DType.Kind() == 'i' || to == tiles.Int64 && x.DType == tiles.Uint64) {
		x = ops.Require(x, ops.Apply("greater_equal", ops.Cast(x, tiles.Int64), ops.Int(0)), param.Name+" is out of bounds for "+to.String())
	}
	return ops.Strong(ops.Cast(x, to))
}

// drawsOf is the shape of parameter i, without the axis of a vector.
func (d draw) drawsOf(i int, x *node) []int {
	if d.Parameters()[i].Vector {
		return x.Shape[:x.Rank()-1]
	}
	return x.Shape
}

// spread is parameter i for each draw of a shape, or without those axes if it is the same for all.
func (d draw) spread(i int, shape []int) (x *node, shared bool) {
	x = d.params[i]
	own := d.drawsOf(i, x)
	if graph.Count(own) == 1 {
		return graph.Reshape(x, x.Shape[len(own):]), true
	}
	return ops.BroadcastTo(x, slices.Concat(shape, x.Shape[len(own):])), false
}

// reads has the marks, and then what the draws of a shape read of each parameter.
func (d draw) reads(marks graph.Arg, shape []int) []graph.Arg {
	reads := []graph.Arg{marks}
	for i := range d.params {
		x, shared := d.spread(i, shape)
		if shared {
			reads = append(reads, whole(x))
		} else {
			reads = append(reads, graph.Arg{Node: x, Spans: append(graph.Same(len(shape)), graph.All(x.Shape[len(shape):])...)})
		}
	}
	return reads
}

func whole(x *node) graph.Arg { return graph.Arg{Node: x, Spans: graph.All(x.Shape)} }

func (d draw) call(name string, ints ...int) *messages.Call {
	legacy := 0
	if d.Legacy {
		legacy = 1
	}
	call := calls.Builtin(name, append([]int{legacy, int(d.DType), d.row}, ints...)...)
	call.Data = []byte(d.Name)
	return call
}

// cost is the rough number of additions that a value takes.
func (d draw) cost() float64 {
	switch {
	case d.Jumps() || d.Name == "integers" || d.Name == "integers_to":
		return 16
	case len(d.params) == 0 || d.Parameters()[0].Passive:
		return 40
	}
	return 160
}

// known is the parameters, if each is one number or vector that the graph spells out.
func (d draw) known() (args []variates.Arg, ok bool) {
	for i, param := range d.Parameters() {
		x, shared := d.spread(i, d.shape)
		switch value := calls.Known(x); {
		case !shared || value == nil:
			return nil, false
		case param.Vector:
			args = append(args, variates.Vectors(slices.Clone(value.Bytes()), x.Size()))
		default:
			args = append(args, variates.Array(value.Bytes()))
		}
	}
	return args, true
}

// Check is an array that fails if a sampler refuses its parameters. It costs no more than they do.
func Check(sampler variates.Sampler, params []*node) *node {
	params = slices.Clone(params)
	for i := range params {
		if !sampler.Inspects(i) {
			params[i] = ops.Float(0)
		}
	}
	d := newDraw(sampler, nil, params)
	checked := graph.Call(d.call("draw_check"), tiles.Bool, d.shape, graph.Hints{}, d.reads(whole(ops.Zeros(tiles.Uint64, nil)), d.shape)...)
	return ops.Reduce("any", checked, ops.ReduceOptions{})
}

// values moves the stream on, unless it fails.
func (s *Stream) values(d draw) *node {
	result := slices.Clone(d.shape)
	if d.HasRows() {
		result = append(result, d.row)
	}
	if args, ok := d.known(); ok && d.IsChecked(graph.Count(result)) {
		graph.Check(d.Check(new(variates.Source), d.row, args))
	}
	if graph.Count(result) == 0 {
		return ops.Zeros(tiles.DType(d.DType), result)
	}
	if len(d.shape) == 0 {
		d.shape = []int{1}
	}
	start := s.Mark()
	shape, hints := slices.Concat(d.shape, result[len(result)-d.rowAxes():]), graph.Hints{Cost: d.cost()}
	if count := graph.Count(d.shape); d.Jumps() && !variates.IsTwisterMark(start.Size()) {
		s.pass(d, variates.Cutting{Lines: 1, Line: count, Chunk: count}, true)
		values := graph.Call(d.call("draw", -1), tiles.DType(d.DType), shape, hints, d.reads(whole(start), d.shape)...)
		return graph.Reshape(values, result)
	}

	axis, step := d.chunk(variates.IsTwisterMark(start.Size()))
	inner := graph.Count(d.shape[axis+1:])
	cut := variates.Cutting{Lines: graph.Count(d.shape[:axis]), Line: d.shape[axis] * inner, Chunk: step * inner}
	marks := graph.Reshape(s.pass(d, cut, false), slices.Concat(d.shape[:axis], []int{cut.PerLine(), start.Size()}))
	spans := append(graph.Same(axis+1), graph.Fixed(0, start.Size()))
	spans[axis].Divisor = step
	hints.Align = slices.Concat(calls.Ones(axis), []int{step}, shape[axis+1:])
	values := graph.Call(d.call("draw", axis), tiles.DType(d.DType), shape, hints, d.reads(graph.Arg{Node: marks, Spans: spans}, d.shape)...)
	return graph.Reshape(values, result)
}

func (d draw) rowAxes() int {
	if d.HasRows() {
		return 1
	}
	return 0
}

// chunk cuts the draws at a step along one axis, with the later axes whole. Short chunks leave
// the planner free, but their marks take memory: a twister's is as large as 316 values.
func (d draw) chunk(twister bool) (axis, step int) {
	const shortest, longest, twisters, plenty = 2048, 32768, 16384, 16384
	values := min(max(graph.Count(d.shape)*d.row/plenty, shortest), longest)
	if twister {
		values = max(values, twisters)
	}
	inner := d.row
	for axis = len(d.shape) - 1; axis > 0 && inner*d.shape[axis] <= values; axis-- {
		inner *= d.shape[axis]
	}
	return axis, min(calls.CeilDiv(values, inner), d.shape[axis])
}
