package ndimage

import (
	"maps"
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Label numbers the connected parts of the elements that are not zero, in the order of their
// first elements, and counts them. The structure is nil for neighbours that share a face.
func Label(x, structure *node) []*node {
	if structure == nil {
		structure = Structure(x.Rank(), 1)
	}
	if !slices.Equal(structure.Shape, slices.Repeat([]int{3}, x.Rank())) {
		graph.Fail(tiles.ErrValue, "structure dimensions must be equal to 3, one for each of the input's %d axes", x.Rank())
	}
	mask := ops.Cast(x, tiles.Bool)
	if x.Size() == 0 {
		return []*node{ops.Zeros(tiles.Int32, x.Shape), ops.Zeros(tiles.Int64, nil)}
	}
	numbered := ops.Cast(mask, tiles.Int32)
	if x.Rank() > 0 {
		numbered = calls.Held(graph.Composite("label", "", tiles.Int32, x.Shape, []*node{mask, structure}, func(e graph.Expander, args []*node) *node {
			return labels(e, args[0], weightsOf(e, args[1]))
		}))
	}
	return []*node{numbered, ops.Cast(ops.Reduce("max", numbered, ops.ReduceOptions{}), tiles.Int64)}
}

func isSymmetric(marks []float64) bool {
	for i, mark := range marks {
		if (mark == 0) != (marks[len(marks)-1-i] == 0) {
			return false
		}
	}
	return true
}

// earlierSteps lists, end to end, the steps to the neighbours that come before an element.
func earlierSteps(marks []float64, rank int) (steps []int) {
	if !isSymmetric(marks) {
		graph.Fail(tiles.ErrValue, "Structuring element is not symmetric")
	}
	for i, mark := range marks[:len(marks)/2] {
		if mark != 0 {
			steps = append(steps, stepAt(i, rank)...)
		}
	}
	return steps
}

// labels numbers each slab along the first axis on its own. The planner then joins the labels
// that touch across slabs, which are few, and a second pass gives all their final numbers.
func labels(e graph.Expander, mask *node, marks []float64) *node {
	const tilesInSlab, slabsInTask = 4, 4
	if mask.Rank() == 1 {
		column := []float64{0, marks[0], 0, 0, marks[1], 0, 0, marks[2], 0}
		return ops.Ravel(labels(e, ops.ExpandDims(mask, 1), column))
	}
	steps, length := earlierSteps(marks, mask.Rank()), mask.Shape[0]
	bytes := min(tilesInSlab*e.TileBytes(), e.TaskBytes()/slabsInTask)
	height := min(max(bytes/4/(mask.Size()/length), 1), length)
	slab := calls.With(mask.Shape, 0, height)
	if graph.Count(slab) >= math.MaxInt32 {
		graph.Fail(tiles.ErrValue, "a plane of shape %s is too large to label", graph.ShapeString(slab[1:]))
	}
	hints := graph.Hints{Align: slab, Tile: slab, Stored: true, Cost: 30}
	local := graph.Call(calls.Builtin("label", steps...), tiles.Int32, mask.Shape, hints, calls.Aligned(mask))
	if height == length {
		return local
	}
	local = e.Keep(local)[0]
	own := graph.Along(0)
	own.Divisor = height
	table := finalNumbers(summaries(e, local, height, steps))
	return graph.Call(calls.Builtin("relabel"), tiles.Int32, mask.Shape, hints,
		calls.Aligned(local), graph.Arg{Node: table, Spans: []graph.Span{own, graph.Fixed(0, table.Shape[1])}})
}

// summary is a slab's number of labels, and its links: a label of the slab before in the high half, and its own in the low.
type summary struct {
	labels int64
	links  []int64
}

func summaries(e graph.Expander, local *node, height int, steps []int) []summary {
	const header = 2
	slabs := make([]summary, calls.CeilDiv(local.Shape[0], height))
	read := graph.Arg{Node: local, Spans: calls.With(graph.All(local.Shape), 0, graph.Window(0, height, -1, height))}
	// The first round may only learn how wide a row must be.
	for width, needed := 0, min(max(e.TileBytes()/8/len(slabs), header), 1024); width < needed; {
		width = needed
		hints := graph.Hints{Align: []int{1, width}, Tile: []int{1, width}, Stored: true}
		rows := e.Values(graph.Call(calls.Builtin("label_links", steps...), tiles.Int64, []int{len(slabs), width}, hints, read))[0]
		for i := range slabs {
			row := tiles.Values[int64](rows)[i*width:][:width]
			needed = max(needed, header+int(row[1]))
			slabs[i] = summary{row[0], row[header:min(header+int(row[1]), width)]}
		}
	}
	return slabs
}

// joins maps a label to an earlier one of the same part. Labels count on from slab to slab.
type joins map[int64]int64

func (j joins) root(label int64) int64 {
	for parent, ok := j[label]; ok; parent, ok = j[label] {
		if grandparent, ok := j[parent]; ok {
			j[label], parent = grandparent, grandparent
		}
		label = parent
	}
	return label
}

// finalNumbers has the row for each slab that the tile function "relabel" reads.
func finalNumbers(slabs []summary) *node {
	before, joined := make([]int64, len(slabs)+1), joins{}
	for i, slab := range slabs {
		before[i+1] = before[i] + slab.labels
		for _, link := range slab.links {
			if a, b := joined.root(before[i-1]+link>>32), joined.root(before[i]+link&math.MaxUint32); a != b {
				joined[max(a, b)] = min(a, b)
			}
		}
	}
	lost := slices.Sorted(maps.Keys(joined))
	lostUpTo := func(label int64) int {
		count, _ := slices.BinarySearch(lost, label+1)
		return count
	}
	number := func(root int64) int32 { return int32(root - int64(lostUpTo(root))) }
	if parts := before[len(slabs)] - int64(len(lost)); parts > math.MaxInt32 {
		graph.Fail(tiles.ErrOverflow, "%d parts are too many for int32 labels", parts)
	}
	rows, width := make([][]int32, len(slabs)), 0
	for i, slab := range slabs {
		rows[i] = []int32{int32(slab.labels), number(before[i]) + 1}
		for _, label := range lost[lostUpTo(before[i]):lostUpTo(before[i+1])] {
			rows[i] = append(rows[i], int32(label-before[i]), number(joined.root(label)))
		}
		width = max(width, len(rows[i]))
	}
	table := make([]int32, len(rows)*width)
	for i, row := range rows {
		copy(table[i*width:], row)
	}
	return graph.FromDense(tiles.Wrap(table, len(rows), width))
}
