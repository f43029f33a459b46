package main

import (
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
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

func laneDistances(e simd.Typed) []int {
	return []int{0, 1, 2, 3, 4, 7, 8, 15}[:map[int]int{4: 8, 8: 6}[e.T.Size]]
}

// network is a bitonic sort in registers. The keys fill one vector after another.
type network struct {
	simd.Typed
	// vectors numbers each vector's register, which changes so that no exchange needs a move.
	vectors []int
	free    int
}

// networkKernel sorts up to mostVectors of keys with the smallest network that holds them.
func networkKernel(e simd.Typed) {
	distances := laneDistances(e)
	e.SizedKernel("network", "networkRun")
	for i, distance := range distances {
		loadLanes(e, partners(e, distance), e.Register(swaps+i))
	}
	for bit, lanes := range []int{0xaaaa, 0xcccc, 0xf0f0, 0xff00} {
		e.Assign(reg.RAX, simd.Imm(lanes))
		e.Set("KMOVW", reg.EAX, upperLanes[bit])
	}
	e.SplatInto(e.Register(largest), e.T, e.T.SignBit()-1)
	e.SplatInto(e.Register(stride), e.T, uint64(e.Width()))
	for vectors := 1; vectors <= mostVectors; vectors *= 2 {
		e.If(e.Arg("count"), simd.AtMost, e.Width()*vectors, func() {
			(&network{Typed: e, free: spare}).sort(vectors)
			e.Return()
		})
	}
	e.Return()
}

func (n *network) sort(vectors int) {
	for i := range vectors {
		n.vectors = append(n.vectors, i)
	}
	n.eachVector("from", func(v op, at operand.Mem) {
		n.Blend(v, n.T, reg.K1, at, n.Register(largest))
	})
	for size := 2; size <= n.Width()*vectors; size *= 2 {
		n.exchange(size - 1)
		for distance := size / 4; distance > 0; distance /= 2 {
			n.exchange(distance)
		}
	}
	n.eachVector("to", func(v op, at operand.Mem) { n.Write(at, n.T, v, reg.K1) })
}

// eachVector visits the vectors and their places in memory, with the lanes that hold keys in K1.
func (n *network) eachVector(field string, visit func(v op, at operand.Mem)) {
	n.Fetch(reg.RSI, field)
	n.Fill(n.Register(count), n.T, n.Arg("count"))
	for i, v := range n.vectors {
		greater(n.Typed, n.Register(count), n.Register(swaps), reg.K1)
		visit(n.Register(v), simd.At(reg.RSI, i*n.Bytes))
		n.Update(n.Register(count), simd.Sub, n.T, n.Register(stride))
	}
}

// exchange orders each key i with key i^distance.
func (n *network) exchange(distance int) {
	e := n.Typed
	permute := "VPERM" + n.T.Letter()
	lanes := n.Register(swaps + slices.Index(laneDistances(e), distance%e.Width()))
	for i := range n.vectors {
		j := i ^ distance/e.Width()
		low, high, free := n.Register(n.vectors[i]), n.Register(n.vectors[j]), n.Register(n.free)
		switch {
		case i == j:
			n.Set(permute, low, lanes, n.Register(partner))
			n.Do(free, simd.Min, low, n.Register(partner))
			n.Emit(n.T.Opcode("MAX"), n.Register(partner), low, upperLanes[bits.Len(uint(distance))-1], free)
			n.vectors[i], n.free = n.free, n.vectors[i]
		case i < j:
			if distance%e.Width() != 0 {
				// The later exchanges sort the vector's lanes in either direction.
				n.Set(permute, high, lanes, high)
			}
			n.Do(free, simd.Min, low, high)
			n.Do(high, simd.Max, low, high)
			n.vectors[i], n.free = n.free, n.vectors[i]
		}
	}
}
