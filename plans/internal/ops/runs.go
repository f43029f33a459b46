package ops

import (
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// A selection of wide rows from a large array is a join of slices. It then reads only
// those rows, where a gather would pass over all the array for each group of a loop.
const (
	mostRuns = 1024
	// mostListed bounds the positions or flags that are looked at for that.
	mostListed = 1 << 20
)

// hasWideRows reports whether one index of an axis is worth a read of its own.
func hasWideRows(e graph.Expander, x *Node, axis int) bool {
	const wide, tilesInLarge = 16 << 10, 4
	return x.Bytes() > tilesInLarge*e.TileBytes() && graph.Count(x.Shape[axis+1:])*x.DType.Size() >= min(wide, e.TileBytes()/2)
}

// takeRuns is the positions of an axis as slices. It is nil if they are none, or make too many runs.
func takeRuns(x *Node, positions []int64, axis int) *Node {
	var runs []*Node
	for first := 0; first < len(positions); {
		end := first + 1
		for end < len(positions) && positions[end] == positions[end-1]+1 {
			end++
		}
		if len(runs) == mostRuns {
			return nil
		}
		runs, first = append(runs, graph.Slice(x, axis, int(positions[first]), 1, end-first)), end
	}
	if runs == nil {
		return nil
	}
	return Concatenate(runs, axis)
}

// compressRuns is takeRuns for the places at which a vector is true.
func compressRuns(e graph.Expander, x, mask *Node, axis int) *Node {
	var positions []int64
	for i, flag := range tiles.Values[bool](e.Values(mask)[0]) {
		if flag {
			positions = append(positions, int64(i))
		}
	}
	return takeRuns(x, positions, axis)
}
