package sorting

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// QuantileOptions are those of NumPy's median and quantile.
type QuantileOptions struct {
	// Axes is nil for all of them.
	Axes     []int
	KeepDims bool
	SkipNaN  bool
	Method   string
}

// sample is an array whose reduced axes are merged into the last.
type sample struct {
	lanes *node
	// count is each lane's number of elements that count, as a float64 with a last axis of length 1.
	count *node
	// spoiled is set if a NaN makes a lane's result NaN.
	spoiled bool
	// shape is that of one result for each lane.
	shape []int
}

func sampleOf(x *node, opts QuantileOptions) sample {
	x = ops.Strong(x)
	axes := slices.Sorted(slices.Values(ops.Axes(opts.Axes, x.Rank())))
	others := ops.OtherAxes(axes, x.Rank())
	length := graph.Count(ops.Lengths(x, axes))
	s := sample{shape: ops.Lengths(x, others), count: ops.Full(ops.Const(tiles.Float64, float64(length)), []int{1})}
	s.lanes = graph.Reshape(graph.Permute(x, slices.Concat(others, axes)), slices.Concat(s.shape, []int{length}))
	if opts.KeepDims {
		s.shape = slices.Clone(x.Shape)
		for _, axis := range axes {
			s.shape[axis] = 1
		}
	}
	if hasNaN := ops.IsInexact(x.DType) || x.DType.IsTime(); hasNaN && opts.SkipNaN {
		nans := ops.Reduce("count_nonzero", ops.Apply("isnan", s.lanes), ops.ReduceOptions{Axes: []int{-1}, KeepDims: true})
		s.count = ops.Sub(s.count, nans)
	} else {
		s.spoiled = hasNaN
	}
	return s
}

// at gives each lane's elements at vectors of whole positions, which it clips. They are NaN in a spoiled lane.
func (s sample) at(positions ...*node) []*node {
	axis := s.lanes.Rank() - 1
	last, each := ops.Sub(s.count, ops.Int(1)), positions[0].Shape[positions[0].Rank()-1]
	wanted := slices.Clone(positions)
	if s.spoiled {
		wanted = append(wanted, last)
	}
	ranks := ops.Cast(ops.Apply("fmax", ops.Apply("fmin", ops.Concatenate(wanted, -1), last), ops.Int(0)), tiles.Int64)
	found := orderStatistics(s.lanes, graph.Broadcast(ranks, calls.With(s.lanes.Shape, axis, ranks.Shape[ranks.Rank()-1])))
	values := make([]*node, len(positions))
	for i := range values {
		if values[i] = ops.Range(found, axis, i*each, (i+1)*each); s.spoiled {
			largest := ops.Range(found, axis, found.Shape[axis]-1, found.Shape[axis])
			values[i] = ops.Where(ops.Apply("isnan", largest), largest, values[i])
		}
	}
	return values
}

// Median is the middle element, or the mean of the two in the middle.
func Median(x *node, opts QuantileOptions) *node {
	if opts.Method != "" {
		graph.Fail(tiles.ErrType, "median() takes no method")
	}
	s, t := sampleOf(x, opts), ops.Inexact(x.DType)
	if x.Size() == 0 {
		return ops.Full(ops.Const(t, math.NaN()), s.shape)
	}
	middle := ops.Mul(ops.Sub(s.count, ops.Int(1)), ops.Float(0.5))
	pair := s.at(floor(middle), ops.Apply("ceil", middle))
	if x.DType.IsTime() {
		return graph.Reshape(ops.Div(ops.Add(pair[0], pair[1]), ops.Int(2)), s.shape)
	}
	a, b := ops.Cast(pair[0], ops.Widened(t)), ops.Cast(pair[1], ops.Widened(t))
	mean := ops.Where(ops.Apply("equal", a, b), a, ops.Mul(ops.Add(a, b), ops.Float(0.5)))
	return graph.Reshape(ops.Cast(mean, t), s.shape)
}

// Percentile is Quantile for q in percent.
func Percentile(x, q *node, opts QuantileOptions) *node {
	return quantile(x, ops.Div(upTo(100, q, "Percentiles must be in the range [0, 100]"), ops.Int(100)), q.Weak, opts)
}

// Quantile estimates the values below which lie fractions q of the elements. The axes of q come first.
func Quantile(x, q *node, opts QuantileOptions) *node {
	return quantile(x, upTo(1, q, "Quantiles must be in the range [0, 1]"), q.Weak, opts)
}

// upTo is q, which must lie between 0 and a limit. It fails now if q is known, and otherwise when it is evaluated.
func upTo(limit float64, q *node, message string) *node {
	known := calls.Known(q)
	if known == nil {
		return ops.Require(q, ops.Apply("equal", ops.Clip(q, ops.Float(0), ops.Float(limit)), q), message)
	}
	for i := range known.Size() {
		if v := known.Float64(i); !(v >= 0 && v <= limit) {
			graph.Fail(tiles.ErrValue, "%s", message)
		}
	}
	return ops.Strong(q)
}

func quantile(x, q *node, weak bool, opts QuantileOptions) *node {
	if ops.NeedReal("quantile", q); !x.DType.IsTime() {
		ops.NeedReal("quantile", x)
	}
	name := cmp.Or(opts.Method, "linear")
	m, ok := methods[name]
	if !ok {
		graph.Fail(tiles.ErrValue, "'%s' is not a valid method. Use one of: %v", name, slices.Sorted(maps.Keys(methods)))
	}
	if q.Rank() > 2 {
		graph.Fail(tiles.ErrValue, "q must be a scalar or 1d")
	}
	if name == "linear" && q.DType.Kind() != 'f' {
		m = methods["lower"]
	}
	s, t := sampleOf(x, opts), ops.Inexact(x.DType)
	if x.DType.IsTime() {
		t = x.DType
	} else if !weak {
		t = ops.Promote(x.DType, ops.Inexact(q.DType))
	}
	shape := slices.Concat(q.Shape, s.shape)
	switch {
	case graph.Count(shape) == 0:
		return ops.Zeros(t, shape)
	case x.Size() == 0 && opts.SkipNaN:
		return ops.Full(ops.Const(ops.Inexact(x.DType), math.NaN()), s.shape)
	case x.Size() == 0:
		graph.Fail(tiles.ErrIndex, "index -1 is out of bounds for axis 0 with size 0")
	}
	q = ops.Cast(ops.Ravel(q), tiles.Float64)
	position := m.position(s.count, q)
	var result *node
	if m.weight == nil {
		result = s.at(position)[0]
	} else {
		below := floor(position)
		pair := s.at(below, ops.Add(below, ops.Int(1)))
		result = interpolate(pair[0], pair[1], m.weight(ops.Sub(position, below)), t)
	}
	return graph.Reshape(ops.MoveAxis(result, -1, 0), shape)
}

// interpolate starts from the nearer end, which makes it exact at both.
func interpolate(a, b, weight *node, t tiles.DType) *node {
	gap := ops.Sub(b, a)
	if !t.IsTime() {
		gap = ops.Cast(gap, t)
	}
	fromA := ops.Add(ops.Cast(a, t), ops.Mul(gap, ops.Cast(weight, ops.Inexact(t))))
	fromB := ops.Sub(ops.Cast(b, t), ops.Mul(gap, ops.Cast(ops.Sub(ops.Int(1), weight), ops.Inexact(t))))
	return ops.Where(ops.Apply("less", weight, ops.Float(0.5)), fromA, fromB)
}

// method is one of the definitions of a quantile.
type method struct {
	// position is where quantile q lies among n sorted elements.
	position func(n, q *node) *node
	// weight turns a position's fraction into the share of the next element. It is nil if positions are whole.
	weight func(fraction *node) *node
}

var methods = map[string]method{
	"linear":  {linear, proportional},
	"lower":   {position: rounded("floor")},
	"higher":  {position: rounded("ceil")},
	"nearest": {position: rounded("rint")},
	"midpoint": {linear, func(fraction *node) *node {
		return ops.Mul(ops.Apply("ceil", fraction), ops.Float(0.5))
	}},
	"inverted_cdf": {position: func(n, q *node) *node { return ops.Apply("ceil", plotting(0, 1)(n, q)) }},
	"averaged_inverted_cdf": {plotting(0, 1), func(fraction *node) *node {
		return ops.Where(ops.Apply("equal", fraction, ops.Int(0)), ops.Float(0.5), ops.Float(1))
	}},
	"closest_observation": {position: func(n, q *node) *node {
		return ops.Sub(ops.Apply("rint", ops.Mul(n, q)), ops.Int(1))
	}},
	"interpolated_inverted_cdf": {plotting(0, 1), proportional},
	"hazen":                     {plotting(0.5, 0.5), proportional},
	"weibull":                   {plotting(0, 0), proportional},
	"median_unbiased":           {plotting(1.0/3, 1.0/3), proportional},
	"normal_unbiased":           {plotting(3.0/8, 3.0/8), proportional},
}

func linear(n, q *node) *node { return ops.Mul(ops.Sub(n, ops.Int(1)), q) }

func rounded(how string) func(n, q *node) *node {
	return func(n, q *node) *node { return ops.Apply(how, linear(n, q)) }
}

// plotting is Hyndman and Fan's family of positions.
func plotting(alpha, beta float64) func(n, q *node) *node {
	return func(n, q *node) *node {
		shift := ops.Add(ops.Float(alpha), ops.Mul(q, ops.Float(1-alpha-beta)))
		return ops.Sub(ops.Add(ops.Mul(n, q), shift), ops.Int(1))
	}
}

func proportional(fraction *node) *node { return fraction }

func floor(x *node) *node { return ops.Apply("floor", x) }
