//go:build !noasm

package neural

import (
	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// The kernels are called by name, since the argument of a function value would escape to the heap.

func product(dtype nd.DType, run *productRun) {
	switch level := levelFor(dtype); {
	case level == isa.Go:
		portableProduct(dtype, run)
	case level == isa.AVX2:
		productAVX2(dtype, run)
	case dtype == nd.Float32:
		productFloat32AVX512(run)
	case dtype == BFloat16:
		productBFloat16AVX512(run)
	case dtype == nd.Float16:
		productFloat16AVX512(run)
	default:
		productInt8AVX512(run)
	}
}

func productAVX2(dtype nd.DType, run *productRun) {
	switch dtype {
	case nd.Float32:
		productFloat32AVX2(run)
	case BFloat16:
		productBFloat16AVX2(run)
	case nd.Float16:
		productFloat16AVX2(run)
	default:
		productInt8AVX2(run)
	}
}

func quantize(run *quantizeRun) {
	switch isa.Current() {
	case isa.AVX512:
		quantizeBlocksAVX512(run)
	case isa.AVX2:
		quantizeBlocksAVX2(run)
	default:
		portableQuantize(run)
	}
}

func weigh(run *weighRun) {
	switch isa.Current() {
	case isa.AVX512:
		weighScoresAVX512(run)
	case isa.AVX2:
		weighScoresAVX2(run)
	default:
		portableWeigh(run)
	}
}

// turnSome returns how many pairs it has turned.
func turnSome(run *turnRun) int {
	if isa.Current() == isa.Go {
		return 0
	}
	turnPairs(run)
	return run.pairs &^ 7
}

//go:noescape
func turnPairs(args *turnRun)

//go:noescape
func productFloat32AVX2(args *productRun)

//go:noescape
func productFloat32AVX512(args *productRun)

//go:noescape
func productBFloat16AVX2(args *productRun)

//go:noescape
func productBFloat16AVX512(args *productRun)

//go:noescape
func productFloat16AVX2(args *productRun)

//go:noescape
func productFloat16AVX512(args *productRun)

//go:noescape
func productInt8AVX2(args *productRun)

//go:noescape
func productInt8AVX512(args *productRun)

//go:noescape
func quantizeBlocksAVX2(args *quantizeRun)

//go:noescape
func quantizeBlocksAVX512(args *quantizeRun)

//go:noescape
func weighScoresAVX2(args *weighRun)

//go:noescape
func weighScoresAVX512(args *weighRun)
