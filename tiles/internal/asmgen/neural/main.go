// Command neural writes the assembly of package neural, whose Go twins define each kernel.
package main

import (
	"strings"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/emit"
)

func level(e *emit.Emitter) string { return strings.TrimPrefix(e.Suffix(), "32") }

func main() {
	emit.Main(func(e *emit.Emitter) {
		if e.Size != 4 {
			return
		}
		for _, c := range encodings {
			productKernel(e, c)
		}
		quantizeKernel(e)
		if weighKernel(e); !e.AVX512() {
			turnKernel(e)
		}
	})
}
