package main

import "github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"

func prefetchKernel(f *simd.File) {
	f.Kernel("prefetch", "prefetchRun")
	f.Fetch(ahead, "from")
	f.Fetch(count, "bytes")
	f.CountDown(count, simd.Line, func() {
		f.Prefetch(simd.Far, simd.At(ahead, 0))
		f.Advance(ahead, simd.Line)
	})
	f.Return()
}
