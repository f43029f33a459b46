package expr

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/updates"
	"github.com/troupe-array/troupe/tiles"
)

// Loop runs a function for each index within ranges, and is the target after the updates that they emit.
// Before Loop returns, regions is called with each index, and names the region of each source that the function gets.
// Regions that move in step with the index are planned ahead, so that a task runs near them; others are fetched.
func Loop(ranges tiles.Extent, sources []Array, regions func(index []int) []tiles.Extent, fn Func, target Target) Array {
	c, target := op("loop"), target.own()
	l := loop{origin: slices.Clone(ranges.Lo), regions: make([][]tiles.Extent, len(sources))}
	if err := graph.Catch(func() { l.list(ranges, regions) }); err != nil {
		return failed(c.place.String(), err)
	}
	params := fmt.Sprint(l)
	c.params = []any{params, fn, target}
	return c.of(sources, func(x []*node) *node {
		for i, source := range x {
			x[i] = ops.Strong(source)
			for _, region := range l.regions[i] {
				if !updates.Holds(source.Shape, region) {
					graph.Fail(tiles.ErrIndex, "the region from %v to %v is outside source %d, of shape %v", region.Lo, region.Hi, i, source.Shape)
				}
			}
		}
		return target.filled("loop", params, fn, x, l.tasks)
	})
}

type loop struct {
	origin, grid []int
	// regions has, for each source, the region of each task.
	regions [][]tiles.Extent
}

func (l *loop) list(ranges tiles.Extent, regions func(index []int) []tiles.Extent) {
	if len(ranges.Lo) != len(ranges.Hi) || regions == nil {
		graph.Fail(tiles.ErrValue, "a loop needs two bounds for each range, and a function that names regions")
	}
	l.grid = ranges.Shape()
	graph.CheckShape(l.grid)
	for index := range updates.Indices(ranges) {
		named := regions(slices.Clone(index))
		if len(named) != len(l.regions) {
			graph.Fail(tiles.ErrValue, "index %v names %d regions for %d sources", index, len(named), len(l.regions))
		}
		for i, region := range named {
			if len(region.Lo) != len(region.Hi) {
				graph.Fail(tiles.ErrValue, "index %v names a region from %v to %v, whose bounds differ in length", index, region.Lo, region.Hi)
			}
			l.regions[i] = append(l.regions[i], tiles.Extent{Lo: slices.Clone(region.Lo), Hi: slices.Clone(region.Hi)})
		}
	}
}

func (l *loop) tasks(_ graph.Expander, sources []*node) tasks {
	t := tasks{grid: l.grid, emitting: emitting{Sources: len(sources), Origin: l.origin}}
	count := graph.Count(l.grid)
	if count == 0 {
		return t
	}
	for i, x := range sources {
		spans, regular := l.spans(x, l.regions[i])
		if t.args = append(t.args, graph.Arg{Node: x, Spans: spans, Fetched: !regular}); !regular {
			t.Listed = append(t.Listed, i)
		}
	}
	if t.Listed == nil {
		return t
	}
	var bounds []int
	for task := range count {
		for _, i := range t.Listed {
			bounds = append(append(bounds, l.regions[i][task].Lo...), l.regions[i][task].Hi...)
		}
	}
	width := len(bounds) / count
	table := graph.Reshape(ops.Ints(bounds), append(slices.Clip(l.grid), width))
	t.args = append(t.args, graph.Arg{Node: table, Spans: append(graph.Same(len(l.grid)), graph.Fixed(0, width))})
	return t
}

// spans describes regions of x as a window that moves with the index, if that is what they are.
func (l *loop) spans(x *node, regions []tiles.Extent) (spans []graph.Span, regular bool) {
	for axis, length := range x.Shape {
		span, stride := graph.Fixed(regions[0].Lo[axis], regions[0].Hi[axis]), 1
		for along, count := range slices.Backward(l.grid) {
			if count > 1 && regions[stride].Lo[axis] != span.Lo {
				span.Terms = append(span.Terms, graph.Term{Axis: along, Step: regions[stride].Lo[axis] - span.Lo})
			}
			stride *= count
		}
		task := 0
		for index := range updates.Indices(tiles.Whole(l.grid...)) {
			shift := 0
			for _, term := range span.Terms {
				shift += term.Step * index[term.Axis]
			}
			if at := regions[task]; at.Size() == 0 || at.Lo[axis] != span.Lo+shift || at.Hi[axis] != min(span.Hi+shift, length) {
				return nil, false
			}
			task++
		}
		spans = append(spans, span)
	}
	return spans, true
}

// fetchListed reads the regions that a loop's table names, in place of the call's empty arguments.
func (m *emitting) fetchListed(c *tiles.Call) (missing error) {
	next := 0
	for _, i := range m.Listed {
		at := &c.ArgsAt[i]
		for _, bounds := range [][]int{at.Lo, at.Hi} {
			for axis := range bounds {
				bounds[axis] = int(c.Args[m.Sources].Int64(next))
				next++
			}
		}
		var err error
		if c.Args[i], err = c.Fetch(i, *at); err != nil {
			missing = err
		}
	}
	return missing
}
