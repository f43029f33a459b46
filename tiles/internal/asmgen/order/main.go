// Command order writes the assembly of package order, whose Go twins define each kernel.
package main

import "github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"

const prefetchDistance = 2048

func main() {
	emit.Main(func(e *emit.Emitter) {
		if e.Size != 8 {
			return
		}
		mirrorKernel(e)
		splitKernel(e)
		if e.AVX512() {
			networkKernel(e)
		}
	})
}
