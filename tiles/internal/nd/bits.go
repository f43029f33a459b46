package nd

import "unsafe"

// Bits holds one element of any dtype, in its first bytes.
type Bits [2]uint64

// Bytes is the memory of b.
func (b *Bits) Bytes() []byte { return unsafe.Slice((*byte)(unsafe.Pointer(b)), unsafe.Sizeof(*b)) }

// Load is element i of data, whose elements have the given size.
func Load(data []byte, i, size int) (b Bits) {
	if size == 8 {
		return Bits{*(*uint64)(unsafe.Pointer(&data[i*8 : i*8+8][0]))}
	}
	copy(b.Bytes(), data[i*size:(i+1)*size])
	return b
}

// Store sets element i of data, whose elements have the given size.
func Store(data []byte, i, size int, b Bits) {
	if size == 8 {
		*(*uint64)(unsafe.Pointer(&data[i*8 : i*8+8][0])) = b[0]
		return
	}
	copy(data[i*size:(i+1)*size], b.Bytes())
}
