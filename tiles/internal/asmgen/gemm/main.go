// Command gemm writes the assembly of package gemm, whose Go twins define each kernel.
package main

import "github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"

func main() {
	emit.Main(func(e *emit.Emitter) {
		tileKernel(e)
		dotKernel(e)
		copyKernel(e)
		selectKernel(e)
		if !e.AVX512() {
			transposeKernel(e)
		}
	})
}
