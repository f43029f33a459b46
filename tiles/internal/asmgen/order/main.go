// Command order writes the assembly of package order, whose Go twins define each kernel.
package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

type op = simd.Op

const prefetchDistance = 2048

func main() {
	simd.Generate("order", func(f *simd.File) {
		f.Each([]simd.Type{simd.Int32, simd.Int64}, func(e simd.Typed) {
			mirrorKernel(e)
			splitKernel(e)
			if e.AVX512 {
				networkKernel(e)
			} else if e.AVX2 {
				columnsKernel(e)
			}
		})
	})
}

// greater marks the lanes in which x exceeds y.
func greater(e simd.Typed, x, y, to op) { e.CompareInto(to, e.T, simd.Greater, x, y) }

// loadLanes fills a register with the bytes at an address, one to a lane.
func loadLanes(e simd.Typed, bytes operand.Mem, to op) { e.Set("VPMOVZXB"+e.T.Letter(), bytes, to) }

// partners has a byte for each lane i that names lane i^distance.
func partners(e simd.Typed, distance int) operand.Mem {
	return e.Elements(1, e.Width(), func(i int) uint64 { return uint64(i ^ distance) })
}
