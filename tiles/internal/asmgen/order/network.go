package main

import (
	"math"
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

// The keys take up to mostVectors registers. The others follow them.
const (
	mostVectors = 16
	spare       = mostVectors
	largest     = spare + 1
	stride      = spare + 2
	count       = spare + 3
	partner     = spare + 4
	// From swaps on, a register for each of the laneDistances d sends lane i to lane i^d.
	swaps = spare + 5
)

// upperLanes has the masks of the lanes whose bit 0, 1, 2 or 3 is set.
var upperLanes = []reg.Register{reg.K2, reg.K3, reg.K4, reg.K5}

func laneDistances(e *emit.Emitter) []int {
	return emit.ByType(e, []int{0, 1, 2, 3, 4, 7, 8, 15}, []int{0, 1, 2, 3, 4, 7})
}

// network is a bitonic sort in registers. The keys fill one vector after another.
type network struct {
	*emit.Emitter
	// vectors numbers each vector's register, which changes so that no exchange needs a move.
	vectors []int
	free    int
}

// networkKernel sorts up to mostVectors of keys with the smallest network that holds them.
func networkKernel(e *emit.Emitter) {
	distances := laneDistances(e)
	table := laneTable(e, "swaps", distances...)
	e.Kernel("network"+e.Suffix(), "networkRun")
	for i := range distances {
		emit.ByType(e, e.VPMOVZXBD, e.VPMOVZXBQ)(table.Offset(i*e.Lanes()), e.V(swaps+i))
	}
	for bit, lanes := range []int{0xaaaa, 0xcccc, 0xf0f0, 0xff00} {
		e.MOVL(operand.U32(lanes), reg.EAX)
		e.KMOVW(reg.EAX, upperLanes[bit])
	}
	word := emit.ByType[reg.Register](e, reg.EAX, reg.RAX)
	e.MOVQ(emit.ByType[operand.U64](e, math.MaxInt32, math.MaxInt64), reg.RAX)
	broadcast(e, word, e.V(largest))
	e.MOVQ(operand.U32(e.Lanes()), reg.RAX)
	broadcast(e, word, e.V(stride))
	for vectors := 1; vectors <= mostVectors; vectors *= 2 {
		larger := e.NewLabel("larger")
		e.CMPQ(e.Arg("count"), emit.Int(e.Lanes()*vectors))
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
	n.eachVector("from", func(v reg.Register, at operand.Mem) {
		emit.ByType(n.Emitter, n.VPBLENDMD, n.VPBLENDMQ)(at, n.V(largest), reg.K1, v)
	})
	for size := 2; size <= n.Lanes()*vectors; size *= 2 {
		n.exchange(size - 1)
		for distance := size / 4; distance > 0; distance /= 2 {
			n.exchange(distance)
		}
	}
	n.eachVector("to", func(v reg.Register, at operand.Mem) { n.Write(v, reg.K1, at) })
}

// eachVector visits the vectors and their places in memory, with the lanes that hold keys in K1.
func (n *network) eachVector(field string, visit func(v reg.Register, at operand.Mem)) {
	n.MOVQ(n.Arg(field), reg.RSI)
	broadcast(n.Emitter, n.Arg("count"), n.V(count))
	for i, v := range n.vectors {
		greater(n.Emitter, n.V(count), n.V(swaps), reg.K1)
		visit(n.V(v), emit.At(reg.RSI, i*n.Width))
		emit.ByType(n.Emitter, n.VPSUBD, n.VPSUBQ)(n.V(stride), n.V(count), n.V(count))
	}
}

// exchange orders each key i with key i^distance.
func (n *network) exchange(distance int) {
	e := n.Emitter
	permute, least, most := emit.ByType(e, e.VPERMD, e.VPERMQ), emit.ByType(e, e.VPMINSD, e.VPMINSQ), emit.ByType(e, e.VPMAXSD, e.VPMAXSQ)
	lanes := n.V(swaps + slices.Index(laneDistances(e), distance%e.Lanes()))
	for i := range n.vectors {
		j := i ^ distance/e.Lanes()
		low, high, free := n.V(n.vectors[i]), n.V(n.vectors[j]), n.V(n.free)
		switch {
		case i == j:
			permute(low, lanes, n.V(partner))
			least(n.V(partner), low, free)
			most(n.V(partner), low, upperLanes[bits.Len(uint(distance))-1], free)
			n.vectors[i], n.free = n.free, n.vectors[i]
		case i < j:
			if distance%e.Lanes() != 0 {
				// The later exchanges sort the vector's lanes in either direction.
				permute(high, lanes, high)
			}
			least(high, low, free)
			most(high, low, high)
			n.vectors[i], n.free = n.free, n.vectors[i]
		}
	}
}
