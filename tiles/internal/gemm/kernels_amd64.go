//go:build !noasm

package gemm

import "github.com/troupe-array/troupe/tiles/internal/isa"

func (k *kernels) vectorTiles(args *tileRun) {
	switch {
	case k.level == isa.AVX512 && k.size == 4:
		tiles32AVX512(args)
	case k.level == isa.AVX512:
		tiles64AVX512(args)
	case k.size == 4:
		tiles32AVX2(args)
	default:
		tiles64AVX2(args)
	}
}

func (k *kernels) vectorDots(args *dotRun) {
	switch {
	case k.level == isa.AVX512 && k.size == 4:
		dots32AVX512(args)
	case k.level == isa.AVX512:
		dots64AVX512(args)
	case k.size == 4:
		dots32AVX2(args)
	default:
		dots64AVX2(args)
	}
}

func (k *kernels) vectorSelect(args *selectRun) {
	switch {
	case k.level == isa.AVX512 && k.size == 4:
		select32AVX512(args)
	case k.level == isa.AVX512:
		select64AVX512(args)
	case k.size == 4:
		select32AVX2(args)
	default:
		select64AVX2(args)
	}
}

func (k *kernels) copyRows(args *move) {
	switch {
	case k.level == isa.AVX512 && k.size == 4:
		copy32AVX512(args)
	case k.level == isa.AVX512:
		copy64AVX512(args)
	case k.size == 4:
		copy32AVX2(args)
	default:
		copy64AVX2(args)
	}
}

func (k *kernels) transposeRows(args *move) {
	if k.size == 4 {
		transpose32AVX2(args)
	} else {
		transpose64AVX2(args)
	}
}

//go:noescape
func tiles32AVX2(args *tileRun)

//go:noescape
func tiles64AVX2(args *tileRun)

//go:noescape
func tiles32AVX512(args *tileRun)

//go:noescape
func tiles64AVX512(args *tileRun)

//go:noescape
func dots32AVX2(args *dotRun)

//go:noescape
func dots64AVX2(args *dotRun)

//go:noescape
func dots32AVX512(args *dotRun)

//go:noescape
func dots64AVX512(args *dotRun)

//go:noescape
func copy32AVX2(args *move)

//go:noescape
func copy64AVX2(args *move)

//go:noescape
func copy32AVX512(args *move)

//go:noescape
func copy64AVX512(args *move)

//go:noescape
func transpose32AVX2(args *move)

//go:noescape
func transpose64AVX2(args *move)

//go:noescape
func select32AVX2(args *selectRun)

//go:noescape
func select64AVX2(args *selectRun)

//go:noescape
func select32AVX512(args *selectRun)

//go:noescape
func select64AVX512(args *selectRun)
