//go:build !noasm

package fourier

import "github.com/troupe-array/troupe/tiles/internal/isa"

// assembled is the kernel of a name, or nil if the level has none.
func assembled(level isa.Level, name string) kernel {
	switch level {
	case isa.AVX512:
		return avx512Kernel(name)
	case isa.AVX2:
		return avx2Kernel(name)
	}
	return nil
}
