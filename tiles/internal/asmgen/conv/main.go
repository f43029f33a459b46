// Command conv writes the assembly of package conv, whose Go twins define each kernel.
package main

import "github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"

type op = simd.Op

func main() {
	simd.Generate("conv", func(f *simd.File) {
		f.Each(simd.Floats, func(e simd.Typed) {
			inputKernel(shuffler{e})
			outputKernel(shuffler{e})
			poolKernel(shuffler{e})
		})
	})
}
