package function

import (
	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/order"
)

// eachItem visits the items of a batch: the positions along a block's first axes, which
// its arguments share. It passes the item's bytes in Out, and its offset in each argument.
func eachItem(b *Block, axes int, visit func(out []byte, at place)) {
	var room [usualRank]loop
	loops, first := room[:0], place{}
	for j := range b.Args {
		first[j] = b.Args[j].Offset
	}
	for axis, n := range b.Out.Shape[:axes] {
		next := loop{n: n}
		for j := range b.Args {
			next.step[j] = b.Args[j].Strides[axis]
		}
		loops = nest(loops, next)
	}
	out, size := b.Out.Bytes(), nd.Count(b.Out.Shape[axes:])*b.Out.DType.Size()
	eachRow(loops, first, func(at place, row loop) {
		for range row.n {
			visit(out[:size], at)
			out, at = out[size:], place{at[0] + row.step[0], at[1] + row.step[1], at[2] + row.step[2]}
		}
	})
}

// laneLength is the length of v's last axis.
func laneLength(v *nd.View) int { return v.Shape[len(v.Shape)-1] }

// laneAt is the elements along v's last axis, from an offset.
func laneAt(v *nd.View, offset int) order.Lane {
	return order.Lane{DType: v.DType, Data: v.Data, Offset: offset, Stride: v.Strides[len(v.Shape)-1]}
}

// wordRoom hands out the parts of a scratch that is counted in 8-byte words.
type wordRoom []int64

func wordsOf(b *Block) wordRoom { return nd.As[int64](b.Scratch) }

func (r *wordRoom) take(n int) []int64 {
	part := (*r)[:n:n]
	*r = (*r)[n:]
	return part
}
