package ndimage

import (
	"fmt"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

func checkImages(name string, images *node, stride int) {
	if ops.NeedReal(name, images); images.Rank() != 4 {
		graph.Fail(tiles.ErrValue, "%s takes images of shape (N, C, H, W), not %s", name, graph.ShapeString(images.Shape))
	}
	if stride < 1 || stride > longestStep {
		graph.Fail(tiles.ErrValue, "%s takes a stride from 1 to %d, not %d", name, longestStep, stride)
	}
}

// longestStep keeps the arithmetic on indices from overflowing.
const longestStep = 1 << 30

// Stencil cross-correlates images (N, C, H, W) with filters (F, C, h, w). The padding is "same" or "valid".
func Stencil(images, filters *node, stride int, padding string) *node {
	checkImages("stencil", images, stride)
	ops.NeedReal("stencil", filters)
	if filters.Rank() != 4 || filters.Shape[1] != images.Shape[1] {
		graph.Fail(tiles.ErrValue, "stencil takes filters of shape (F, %d, h, w), not %s", images.Shape[1], graph.ShapeString(filters.Shape))
	}
	if padding != "same" && padding != "valid" {
		graph.Fail(tiles.ErrValue, `padding must be "same" or "valid", not %q`, padding)
	}
	shape, params := []int{images.Shape[0], filters.Shape[0]}, []int{stride}
	spans := []graph.Span{graph.Along(0), graph.Fixed(0, images.Shape[1])}
	for axis := 2; axis < 4; axis++ {
		length, size := images.Shape[axis], filters.Shape[axis]
		count, before := (length-size)/stride+1, 0
		if padding == "same" {
			count = calls.CeilDiv(length, stride)
			before = max((count-1)*stride+size-length, 0) / 2
		} else if size > length {
			graph.Fail(tiles.ErrValue, "window shape cannot be larger than input array shape: %d > %d along axis %d", size, length, axis)
		}
		shape, params, spans = append(shape, count), append(params, before), append(spans, graph.Window(axis, stride, -before, size-before))
	}
	t := ops.ResultType(images, filters)
	if images.Size() == 0 || filters.Size() == 0 {
		return ops.Zeros(t, shape)
	}
	work := ops.Widened(t)
	args := []*node{ops.Cast(images, work), ops.Cast(filters, work)}
	return ops.Cast(graph.Composite("stencil", fmt.Sprint(stride, padding), work, shape, args, func(e graph.Expander, args []*node) *node {
		images, filters := args[0], args[1]
		hints := graph.Hints{Align: stencilBlock(e, shape, images, filters), Cost: float64(graph.Count(filters.Shape[1:])*work.Size()) / 40}
		return graph.Call(calls.Builtin("stencil", params...), work, shape, hints,
			graph.Arg{Node: images, Spans: spans}, graph.Arg{Node: filters, Spans: calls.With(graph.All(filters.Shape), 0, graph.Along(1))})
	}), t)
}

// stencilBlock is as much of one image's result as a tile allows, since each block prepares the filters again.
func stencilBlock(e graph.Expander, shape []int, images, filters *node) []int {
	rowBytes := max(shape[1]*shape[3], images.Size()/images.Shape[0]/shape[2]) * images.DType.Size()
	if rowBytes > e.TileBytes() || filters.Bytes() > e.TaskBytes()/2 {
		return nil
	}
	return []int{1, shape[1], min(e.TileBytes()/rowBytes, shape[2]), shape[3]}
}

// MaxPool is the maximum of each square window of images (N, C, H, W), clipped at the far edges.
func MaxPool(images *node, size, stride int) *node {
	checkImages("maxpool", images, stride)
	if size < 1 || size > longestStep {
		graph.Fail(tiles.ErrValue, "maxpool takes a size from 1 to %d, not %d", longestStep, size)
	}
	shape := []int{images.Shape[0], images.Shape[1], calls.CeilDiv(images.Shape[2], stride), calls.CeilDiv(images.Shape[3], stride)}
	if images.Size() == 0 {
		return ops.Zeros(images.DType, shape)
	}
	spans := append(graph.Same(2), graph.Window(2, stride, 0, size), graph.Window(3, stride, 0, size))
	return graph.Call(calls.Builtin("maxpool", size, stride), images.DType, shape,
		graph.Hints{Cost: float64(size * size)}, graph.Arg{Node: images, Spans: spans})
}
