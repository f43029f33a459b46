// Command neural writes the assembly of package neural, whose Go twins define each kernel.
package main

import "github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"

type op = simd.Op

func main() {
	simd.Generate("neural", func(f *simd.File) {
		e := simd.Typed{File: f, T: simd.Float32}
		for _, c := range encodings {
			productKernel(e, c)
		}
		quantizeKernel(e)
		squaresKernel(e)
		scaleKernel(e)
		if weighKernel(e); !e.AVX512 {
			turnKernel(e)
		}
	})
}
