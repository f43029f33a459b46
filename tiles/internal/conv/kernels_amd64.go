//go:build !noasm

package conv

import "github.com/troupe-array/troupe/tiles/internal/isa"

func (k *kernels) vectorToPoints(args *transform) {
	switch {
	case k.level == isa.AVX512 && k.size == 4:
		toPoints32AVX512(args)
	case k.level == isa.AVX512:
		toPoints64AVX512(args)
	case k.size == 4:
		toPoints32AVX2(args)
	default:
		toPoints64AVX2(args)
	}
}

func (k *kernels) vectorToPixels(args *transform) {
	switch {
	case k.level == isa.AVX512 && k.size == 4:
		toPixels32AVX512(args)
	case k.level == isa.AVX512:
		toPixels64AVX512(args)
	case k.size == 4:
		toPixels32AVX2(args)
	default:
		toPixels64AVX2(args)
	}
}

func (k *kernels) vectorPool(args *poolRun) {
	switch {
	case k.level == isa.AVX512 && k.size == 4:
		pool32AVX512(args)
	case k.level == isa.AVX512:
		pool64AVX512(args)
	case k.size == 4:
		pool32AVX2(args)
	default:
		pool64AVX2(args)
	}
}

//go:noescape
func toPoints32AVX2(args *transform)

//go:noescape
func toPoints64AVX2(args *transform)

//go:noescape
func toPoints32AVX512(args *transform)

//go:noescape
func toPoints64AVX512(args *transform)

//go:noescape
func toPixels32AVX2(args *transform)

//go:noescape
func toPixels64AVX2(args *transform)

//go:noescape
func toPixels32AVX512(args *transform)

//go:noescape
func toPixels64AVX512(args *transform)

//go:noescape
func pool32AVX2(args *poolRun)

//go:noescape
func pool64AVX2(args *poolRun)

//go:noescape
func pool32AVX512(args *poolRun)

//go:noescape
func pool64AVX512(args *poolRun)
