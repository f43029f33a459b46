package raw

import (
	"math/bits"
	"sync"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Buffer is pooled scratch memory, aligned for every dtype. Its contents are arbitrary.
type Buffer struct {
	Bytes []byte
	class int
}

// stepBits gives eight sizes of buffer to each power of two, so that little is wasted.
const stepBits = 3

var buffers [64 << stepBits]sync.Pool

// Borrow returns a buffer of a given length.
func Borrow(size int) *Buffer {
	last := max(size, 4096) - 1
	shift := bits.Len(uint(last)) - stepBits - 1
	steps := last >> shift
	class := shift<<stepBits + steps
	b, ok := buffers[class].Get().(*Buffer)
	if !ok {
		b = &Buffer{Bytes: nd.BytesOf(make([]uint64, (steps+1)<<shift/8)), class: class}
	}
	b.Bytes = b.Bytes[:size]
	return b
}

// Return gives the buffer back.
func (b *Buffer) Return() { buffers[b.class].Put(b) }
