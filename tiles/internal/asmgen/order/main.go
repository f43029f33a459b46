// Command order writes the assembly of package order, whose Go twins define each kernel.
package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

const prefetchDistance = 2048

func main() {
	emit.Main(func(e *emit.Emitter) {
		mirrorKernel(e)
		splitKernel(e)
		if e.AVX512() {
			networkKernel(e)
		} else {
			columnsKernel(e)
		}
	})
}

// broadcast fills a vector with the low bits of a word.
func broadcast(e *emit.Emitter, from, to operand.Op) {
	emit.ByType(e, e.VPBROADCASTD, e.VPBROADCASTQ)(from, to)
}

// greater marks the lanes in which x exceeds y.
func greater(e *emit.Emitter, x, y, to operand.Op) { emit.ByType(e, e.VPCMPGTD, e.VPCMPGTQ)(y, x, to) }

// laneTable has, for each distance, a byte for each lane i that names lane i^distance.
func laneTable(e *emit.Emitter, name string, distances ...int) operand.Mem {
	table := e.StaticGlobal(name + e.Suffix())
	e.DataAttributes(attr.RODATA | attr.NOPTR)
	for _, distance := range distances {
		for first := 0; first < e.Lanes(); first += 8 {
			e.AppendDatum(packBytes(func(i int) int { return (first + i) ^ distance }))
		}
	}
	return table
}
