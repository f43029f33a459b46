//go:build !noasm

package elementwise

import (
	"sync"

	"github.com/troupe-array/troupe/tiles/internal/isa"
)

func avx2Table() (first *byte, n int)
func avx512Table() (first *byte, n int)

var handlerSets = [...]func() *handlerSet{
	isa.AVX2:   sync.OnceValue(func() *handlerSet { return newHandlerSet(32, avx2Table) }),
	isa.AVX512: sync.OnceValue(func() *handlerSet { return newHandlerSet(64, avx512Table) }),
}
