// Command conv writes the assembly of package conv, whose Go twins define each kernel.
package main

import "github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"

func main() {
	emit.Main(func(e *emit.Emitter) {
		s := newShuffler(e)
		inputKernel(s)
		outputKernel(s)
		poolKernel(s)
	})
}
