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
	if bytes <= limits.Row()/4 {
		return n
	}
	bounded := *n
	if bytes <= limits.Tile {
		bounded.Align = rows
		return &bounded
	}
	spans := slices.Clone(n.Reads[0])
	bounded.Reads, bounded.Cuts = [][]graph.Span{spans}, make([][]int, n.Rank())
	room, end := max(limits.Tile/n.DType.Size(), 1), x.Rank()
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
