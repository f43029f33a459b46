package main

import (
	"math"
	"math/bits"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

// The keys take up to mostVectors registers. The others follow them.
const (
	mostVectors = 16
	spare       = mostVectors
	largest     = spare + 1
	eight       = spare + 2
	count       = spare + 3
	partner     = spare + 4
	// Register swaps+d sends lane i to lane i^d.
	swaps = spare + 5
)

// upperLanes has the masks of the lanes whose bit 0, 1 or 2 is set.
var upperLanes = []reg.Register{reg.K2, reg.K3, reg.K4}

// network is a bitonic sort in registers. Key i is in lane i%8 of vector i/8.
type network struct {
	*emit.Emitter
	// vectors numbers each vector's register, which changes so that no exchange needs a move.
	vectors []int
	free    int
}

// networkKernel sorts up to 128 keys with the smallest network that holds them.
func networkKernel(e *emit.Emitter) {
	table := e.StaticGlobal("swaps")
	e.DataAttributes(attr.RODATA | attr.NOPTR)
	for distance := range 8 {
		e.AppendDatum(packBytes(func(lane int) int { return lane ^ distance }))
	}
	e.Kernel("networkAVX512", "networkRun")
	for _, distance := range []int{0, 1, 2, 3, 4, 7} {
		e.VPMOVZXBQ(table.Offset(8*distance), e.V(swaps+distance))
	}
	for bit, lanes := range []int{0xaa, 0xcc, 0xf0} {
		e.MOVL(operand.U32(lanes), reg.EAX)
		e.KMOVB(reg.EAX, upperLanes[bit])
	}
	e.MOVQ(operand.U64(math.MaxInt64), reg.RAX)
	e.VPBROADCASTQ(reg.RAX, e.V(largest))
	e.MOVQ(operand.U32(8), reg.RAX)
	e.VPBROADCASTQ(reg.RAX, e.V(eight))
	for vectors := 1; vectors <= mostVectors; vectors *= 2 {
		larger := e.NewLabel("larger")
		e.CMPQ(e.Arg("count"), emit.Int(8*vectors))
		e.JG(larger)
		(&network{Emitter: e, free: spare}).sort(vectors)
		e.Return()
		e.Mark(larger)
	}
	e.Return()
}

func (n *network) sort(vectors int) {
	for i := range vectors {
		n.vectors = append(n.vectors, i)
	}
	n.eachVector("from", func(v reg.Register, at operand.Mem) { n.VPBLENDMQ(at, n.V(largest), reg.K1, v) })
	for size := 2; size <= 8*vectors; size *= 2 {
		n.exchange(size - 1)
		for distance := size / 4; distance > 0; distance /= 2 {
			n.exchange(distance)
		}
	}
	n.eachVector("to", func(v reg.Register, at operand.Mem) { n.VMOVDQU64(v, reg.K1, at) })
}

// eachVector visits the vectors and their places in memory, with the lanes that hold keys in K1.
func (n *network) eachVector(field string, visit func(v reg.Register, at operand.Mem)) {
	n.MOVQ(n.Arg(field), reg.RSI)
	n.VPBROADCASTQ(n.Arg("count"), n.V(count))
	for i, v := range n.vectors {
		n.VPCMPGTQ(n.V(swaps), n.V(count), reg.K1)
		visit(n.V(v), emit.At(reg.RSI, i*n.Width))
		n.VPSUBQ(n.V(eight), n.V(count), n.V(count))
	}
}

// exchange orders each key i with key i^distance.
func (n *network) exchange(distance int) {
	lanes := n.V(swaps + distance%8)
	for i := range n.vectors {
		j := i ^ distance/8
		low, high, free := n.V(n.vectors[i]), n.V(n.vectors[j]), n.V(n.free)
		switch {
		case i == j:
			n.VPERMQ(low, lanes, n.V(partner))
			n.VPMINSQ(n.V(partner), low, free)
			n.VPMAXSQ(n.V(partner), low, upperLanes[bits.Len(uint(distance))-1], free)
			n.vectors[i], n.free = n.free, n.vectors[i]
		case i < j:
			if distance%8 != 0 {
				// The later exchanges sort the vector's lanes in either direction.
				n.VPERMQ(high, lanes, high)
			}
			n.VPMINSQ(high, low, free)
			n.VPMAXSQ(high, low, high)
			n.vectors[i], n.free = n.free, n.vectors[i]
		}
	}
}
