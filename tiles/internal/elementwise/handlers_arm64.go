//go:build !noasm

package elementwise

import (
	"sync"

	"github.com/troupe-array/troupe/tiles/internal/isa"
)

func neonTable() (first *byte, n int)

var handlerSets = [...]func() *handlerSet{
	isa.NEON: sync.OnceValue(func() *handlerSet { return newHandlerSet(32, neonTable) }),
}
