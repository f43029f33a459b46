package nd

import "unsafe"

// Bits holds one element of any dtype, in its first bytes.
type Bits struct{ Low, High uint64 }

// Bytes is the memory of b.
func (b *Bits) Bytes() []byte { return unsafe.Slice((*byte)(unsafe.Pointer(b)), unsafe.Sizeof(*b)) }

// Load is element i of data, whose elements have the given size.
func Load(data []byte, i, size int) Bits {
	switch at := unsafe.Pointer(&data[i*size : (i+1)*size : len(data)][0]); size {
	case 8:
		return Bits{Low: *(*uint64)(at)}
	case 4:
		return Bits{Low: uint64(*(*uint32)(at))}
	case 2:
		return Bits{Low: uint64(*(*uint16)(at))}
	case 1:
		return Bits{Low: uint64(*(*uint8)(at))}
	default:
		return *(*Bits)(at)
	}
}

// Store sets element i of data, whose elements have the given size.
func Store(data []byte, i, size int, b Bits) {
	switch at := unsafe.Pointer(&data[i*size : (i+1)*size : len(data)][0]); size {
	case 8:
		*(*uint64)(at) = b.Low
	case 4:
		*(*uint32)(at) = uint32(b.Low)
	case 2:
		*(*uint16)(at) = uint16(b.Low)
	case 1:
		*(*uint8)(at) = uint8(b.Low)
	default:
		*(*Bits)(at) = b
	}
}
