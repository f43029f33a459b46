//go:build !noasm

package reduce

import "github.com/troupe-array/troupe/tiles/internal/isa"

//go:generate go run -C ../asmgen ./reduce

// vectorKernel finds a kernel such as "sum float32 rows". It returns nil if there is none.
func vectorKernel(name string) func(*task) {
	switch isa.Current() {
	case isa.AVX512:
		return avx512Kernel(name)
	case isa.AVX2:
		return avx2Kernel(name)
	}
	return nil
}
