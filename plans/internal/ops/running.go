package ops

import "github.com/troupe-array/troupe/plans/internal/graph"

// LongWindow is the width from which [Running] costs less than a visit to each element of each window.
const LongWindow = 128

// Running combines each window of a width along an axis by a ufunc, such as "add". Its cost grows with the logarithm of the width.
//
// Each level has windows that are some times wider than the last, and the digits of the width say how many of each make it up.
// Nothing is subtracted, so a sum is as accurate as a pairwise one, and a NaN spoils only its own windows.
func Running(ufunc string, x *Node, axis, width int) *Node {
	const radix = 6
	joined := func(total, level *Node, at, length int) *Node {
		part := Range(level, axis, at, at+length)
		if total == nil {
			return part
		}
		return graph.Map(ufunc, x.DType, total, part)
	}
	var total *Node
	for level, span, covered := x, 1, 0; ; span *= radix {
		for range width / span % radix {
			total, covered = joined(total, level, covered, x.Shape[axis]-width+1), covered+span
		}
		if covered == width {
			return total
		}
		var wider *Node
		for i := range radix {
			wider = joined(wider, level, i*span, level.Shape[axis]-(radix-1)*span)
		}
		level = wider
	}
}
