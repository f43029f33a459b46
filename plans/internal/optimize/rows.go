package optimize

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
)

// boundRows keeps a merge of axes from reading long rows for the sake of a few elements.
// Its tiles get whole rows, or where a row exceeds a tile, they lie within one.
func boundRows(n *graph.Node, limits stage.Limits) *graph.Node {
	runs := n.Op.GetMerge().GetRuns()
	if runs == nil || n.Align != nil || n.Cuts != nil {
		return n
	}
	x := n.Args[0]
	rows, bytes, first := make([]int, n.Rank()), n.DType.Size(), 0
	for axis, run := range runs {
		rows[axis] = n.Shape[axis] / x.Shape[first]
		bytes, first = bytes*rows[axis], first+int(run)
	}
	// A block that holds long rows would have to be thin along the axes after the merged ones.
	after := afterMerged(n.Shape, runs)
	if bytes <= limits.Row()/4 && bytes*min(after, thinRun) <= 16*limits.Row() {
		return n
	}
	bounded := *n
	most := limits.Tile
	if after > 1 {
		most = limits.Tile / 8 / after
	}
	if bytes <= most {
		bounded.Align = rows
		return &bounded
	}
	spans := slices.Clone(n.Reads[0])
	bounded.Reads, bounded.Cuts = [][]graph.Span{spans}, make([][]int, n.Rank())
	room, end := max(limits.Tile/n.DType.Size()/after, 1), x.Rank()
	for axis, run := range slices.Backward(runs) {
		if start := end - int(run); run > 1 {
			var longest int
			bounded.Cuts[axis], longest = cutRun(axis, x.Shape[start:end], spans[start:end], room)
			room = max(room/longest, 1)
		}
		end -= int(run)
	}
	return &bounded
}

// A run of thinRun adjacent elements reads tolerably.
const thinRun = 128

// afterMerged counts the elements of the axes after the last merged one, up to a long run.
func afterMerged(shape []int, runs []int32) int {
	count := 1
	for axis := len(runs) - 1; axis >= 0 && runs[axis] <= 1; axis-- {
		count = min(count*shape[axis], graph.LongRun)
	}
	return max(count, 1)
}

// cutRun cuts a merged axis into pieces of at most room elements, each of which is a box
// of the axes that were merged. It changes their spans to read only that box.
func cutRun(axis int, lengths []int, spans []graph.Span, room int) (cuts []int, longest int) {
	split, inner := len(lengths)-1, 1
	for split > 0 && inner*lengths[split] <= room {
		split, inner = split-1, inner*lengths[split]
	}
	row := inner * lengths[split]
	longest = min(room/inner*inner, row)
	for start := 0; start < graph.Count(lengths); start += row {
		for at := 0; at < row; at += longest {
			cuts = append(cuts, start+at)
		}
	}
	for i := split; i > 0; i-- {
		spans[i] = graph.Along(axis)
		spans[i].Divisor, spans[i].Modulus = inner, lengths[i]
		inner *= lengths[i]
	}
	return append(cuts, graph.Count(lengths)), longest
}
