package function

import "github.com/troupe-array/troupe/tiles/internal/nd"

// place is an offset, or a stride, in each of up to three arrays.
type place [3]int

// loop is one axis of a walk over several arrays at once.
type loop struct {
	n    int
	step place
}

// usualRank is the number of loops that a walk keeps on the stack.
const usualRank = 8

// nest adds an inner loop, which it merges with the one before where the strides allow.
func nest(loops []loop, next loop) []loop {
	whole := place{next.n * next.step[0], next.n * next.step[1], next.n * next.step[2]}
	switch last := len(loops) - 1; {
	case next.n == 1:
		return loops
	case last >= 0 && loops[last].step == whole:
		loops[last] = loop{loops[last].n * next.n, next.step}
		return loops
	}
	return append(loops, next)
}

// eachRow visits every run of the innermost loop.
func eachRow(loops []loop, at place, visit func(at place, row loop)) {
	switch len(loops) {
	case 0:
		visit(at, loop{1, place{1, 1, 1}})
	case 1:
		visit(at, loops[0])
	default:
		step := loops[0].step
		for range loops[0].n {
			eachRow(loops[1:], at, visit)
			at = place{at[0] + step[0], at[1] + step[1], at[2] + step[2]}
		}
	}
}

// broadcastStride is v's stride along an axis, or 0 if its one element serves the whole axis.
func broadcastStride(v *nd.View, axis int) int {
	if v.Shape[axis] == 1 {
		return 0
	}
	return v.Strides[axis]
}

// rowMajor is v's elements in order: its own memory if it is packed, and else a copy at the start of room.
func rowMajor(v nd.View, room []byte) []byte {
	if v.IsPacked() {
		return v.Bytes()
	}
	var strides [usualRank]int
	to := nd.View{DType: v.DType, Data: room, Shape: v.Shape, Strides: nd.RowMajor(append(strides[:0], v.Shape...), v.Shape)}
	nd.Copy(to, v)
	return room[:byteLen(v)]
}

func byteLen(v nd.View) int { return v.Len() * v.DType.Size() }

// repeat fills out with copies of a pattern.
func repeat(out, pattern []byte) {
	for done := copy(out, pattern); done < len(out); done *= 2 {
		copy(out[done:], out[:done])
	}
}

// slab is the part of v at one index of its first axis, which broadcasts.
func slab(v *nd.View, i int) nd.View {
	return nd.View{DType: v.DType, Data: v.Data, Offset: v.Offset + i*broadcastStride(v, 0), Shape: v.Shape[1:], Strides: v.Strides[1:]}
}

// narrowed is the part of v from lo up to hi along an axis. Its shape is appended to room.
func narrowed(v nd.View, axis, lo, hi int, room []int) nd.View {
	v.Shape, v.Offset = append(room, v.Shape...), v.Offset+lo*v.Strides[axis]
	v.Shape[axis] = max(hi-lo, 0)
	return v
}
