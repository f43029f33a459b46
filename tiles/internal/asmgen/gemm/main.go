// Command gemm writes the assembly of package gemm, whose Go twins define each kernel.
package main

import "github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"

type op = simd.Op

func main() {
	simd.Generate("gemm", func(f *simd.File) {
		f.Each(simd.Floats, func(e simd.Typed) {
			tileKernel(e)
			dotKernel(e)
			copyKernel(e)
			selectKernel(e)
			if !e.AVX512 {
				transposeKernel(e)
			}
		})
	})
}
