// Package ndimage composes SciPy's image functions, and the layers of a convolutional network.
//
// Like SciPy's, a filter computes in float64, and converts to the result's dtype after each pass.
package ndimage

import (
	"cmp"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// maxWindow bounds a window's length, since a task holds it whole.
const maxWindow = 1 << 26

type node = graph.Node

// Options are those that SciPy's filters share. A list has one entry for each filtered axis, or one for all.
type Options struct {
	// Axes is nil for all of them.
	Axes    []int
	Modes   []string
	Fill    float64
	Origins []int
	DType   tiles.DType
}

// The kinds of the tile function "filter".
const (
	weighted = iota
	weightedLine
	mean
	ranked
)

// Its modes. It does not wrap, which would take the far end of an axis.
const (
	constant = iota
	nearest
	reflect
	mirror
	wrap
)

var modes = map[string]int{
	"constant": constant, "grid-constant": constant, "nearest": nearest,
	"reflect": reflect, "grid-mirror": reflect, "mirror": mirror, "wrap": wrap, "grid-wrap": wrap,
}

// extent is a window along one axis. It starts before the element that it is for.
type extent struct{ axis, size, before, mode int }

// window is a filter but for its weights.
type window struct {
	extents []extent
	fill    float64
	dtype   tiles.DType
}

// perAxis spreads a list over the filtered axes. An empty one gives zero values.
func perAxis[T any](values []T, count int, name string) []T {
	switch len(values) {
	case count:
		return values
	case 0:
		return make([]T, count)
	case 1:
		return slices.Repeat(values, count)
	}
	graph.Fail(tiles.ErrValue, "%s has %d entries for %d axes; give one for each, or one for all", name, len(values), count)
	return nil
}

func (o Options) axes(x *node) []int { return ops.Axes(o.Axes, x.Rank()) }

// window checks the options against a window's size along each filtered axis.
func (o Options) window(x *node, sizes []int) window {
	axes := o.axes(x)
	if len(sizes) != len(axes) {
		graph.Fail(tiles.ErrValue, "a window of %d dimensions cannot filter %d axes", len(sizes), len(axes))
	}
	names, origins := perAxis(o.Modes, len(axes), "mode"), perAxis(o.Origins, len(axes), "origin")
	w := window{fill: o.Fill, dtype: cmp.Or(o.DType, x.DType)}
	graph.CheckShape(sizes)
	for i, axis := range axes {
		mode, known := modes[cmp.Or(names[i], "reflect")]
		e := extent{axis, sizes[i], sizes[i]/2 + origins[i], mode}
		switch {
		case !known:
			graph.Fail(tiles.ErrValue, "boundary mode '%s' is not supported; use reflect, constant, nearest, mirror or wrap", names[i])
		case e.size <= 0:
			graph.Fail(tiles.ErrValue, "the window is empty along axis %d", axis)
		case e.size > maxWindow:
			graph.Fail(tiles.ErrValue, "a window of size %d along axis %d is longer than the limit of %d", e.size, axis, maxWindow)
		case e.before < 0 || e.before >= e.size:
			graph.Fail(tiles.ErrValue, "invalid origin %d for a window of size %d", origins[i], e.size)
		}
		w.extents = append(w.extents, e)
	}
	return w
}

// reversed is the window turned about its element.
func (w window) reversed() window {
	w.extents = slices.Clone(w.extents)
	for i, e := range w.extents {
		w.extents[i].before = e.size - 1 - e.before
	}
	return w
}

// separately filters along each axis in turn.
func (w window) separately(x *node, pass func(x *node, line window, i int) *node) *node {
	for i, e := range w.extents {
		x = pass(x, window{[]extent{e}, w.fill, w.dtype}, i)
	}
	return convert(x, w.dtype)
}

// apply runs the tile function. Any weights have the window's shape.
func (w window) apply(x *node, kind, rank int, weights []float64) *node {
	if x.Size() == 0 {
		return ops.Zeros(w.dtype, x.Shape)
	}
	if x.DType.IsComplex() && kind != ranked {
		re, im := window{w.extents, w.fill, tiles.Float64}, window{w.extents, 0, tiles.Float64}
		return ops.Cast(ops.FromParts(re.apply(ops.Real(x), kind, rank, weights), im.apply(ops.Imag(x), kind, rank, weights)), w.dtype)
	}
	shape, cost := x.Shape, 1.0
	x = ops.AtLeast(ops.Cast(x, tiles.Float64), 1)
	spans, widths := graph.Same(x.Rank()), make([][2]int, x.Rank())
	params := slices.Repeat([]int{1, 0, nearest}, x.Rank())
	for _, e := range w.extents {
		after := e.size - 1 - e.before
		if e.mode == wrap {
			widths[e.axis], e.mode = [2]int{e.before, after}, nearest
		}
		reach := max(e.before, after)
		spans[e.axis], cost = graph.Window(e.axis, 1, -reach, reach+1), cost*float64(e.size)
		copy(params[3*e.axis:], []int{e.size, e.before, e.mode})
	}
	if !slices.IsSortedFunc(w.extents, func(a, b extent) int { return a.axis - b.axis }) {
		graph.Fail(tiles.ErrValue, "the axes of a filter that is not separable must ascend")
	}
	hints := graph.Hints{Cost: 10 + 2*cost}
	switch {
	case len(w.extents) == 1 && (kind == mean || kind == ranked && weights == nil && (rank == 0 || rank == w.extents[0].size-1)):
		// It costs the same for any size, in a block that is longer than its halo.
		const flatCost, beyondCache = 30, 8 << 10
		if hints.Cost = min(hints.Cost, flatCost); w.extents[0].size >= beyondCache {
			hints.Align = calls.With(calls.Ones(x.Rank()), w.extents[0].axis, 2*w.extents[0].size)
		}
	case kind == ranked:
		hints.Cost = 10 + 20*cost
	}
	call := calls.Builtin("filter", append([]int{kind, rank}, params...)...)
	call.Floats = append([]float64{w.fill}, weights...)
	wrapped := ops.Pad(x, widths, "wrap", nil)
	out := graph.Call(call, tiles.Float64, wrapped.Shape, hints, graph.Arg{Node: wrapped, Spans: spans})
	for axis, width := range widths {
		out = ops.Range(out, axis, width[0], width[0]+x.Shape[axis])
	}
	return graph.Reshape(convert(out, w.dtype), shape)
}

// convert truncates as C does, so that negative values wrap round in an unsigned dtype.
func convert(x *node, dtype tiles.DType) *node {
	if x.DType.Kind() == 'f' && !ops.IsInexact(dtype) && dtype != tiles.Uint64 {
		x = ops.Cast(x, tiles.Int64)
	}
	return ops.Cast(x, dtype)
}
