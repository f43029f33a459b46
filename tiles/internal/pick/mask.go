package pick

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

func words[T word](data []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(*new(T))))
}

// group is how many flags are packed into one word.
const group = 64

// packed has a bit for each of the first flags, which are 0 or 1.
func packed(flags []byte) (word uint64) {
	if len(flags) < group {
		for i, flag := range flags {
			word |= uint64(flag) << i
		}
		return word
	}
	// The product brings the low bit of each byte to the top byte.
	const magic = 0x0102040810204080
	all := (*[group]byte)(flags)
	eight := func(i int) uint64 { return binary.LittleEndian.Uint64(all[i:]) * magic >> 56 << i }
	return eight(0) | eight(8) | eight(16) | eight(24) | eight(32) | eight(40) | eight(48) | eight(56)
}

// Positions fills out with the positions of the first true flags, which count from first. It returns how many it found.
func Positions(out []int64, flags []byte, first int) (n int) {
	for at := 0; at < len(flags) && n < len(out); at += group {
		for word := packed(flags[at:]); word != 0 && n < len(out); word &= word - 1 {
			out[n] = int64(first + at + bits.TrailingZeros64(word))
			n++
		}
	}
	return n
}

// Compress fills out with those elements of x, of some size, whose flags are true.
func Compress(out, x, flags []byte, size int) {
	switch size {
	case 1:
		compress(words[uint8](out), words[uint8](x), flags)
	case 2:
		compress(words[uint16](out), words[uint16](x), flags)
	case 4:
		compress(words[uint32](out), words[uint32](x), flags)
	case 8:
		compress(words[uint64](out), words[uint64](x), flags)
	default:
		compress(words[[2]uint64](out), words[[2]uint64](x), flags)
	}
}

func compress[T word](out, x []T, flags []byte) {
	n := 0
	for at := 0; at < len(flags); at += group {
		word := packed(flags[at:])
		if word == 1<<group-1 {
			n += copy(out[n:], x[at:at+group])
			continue
		}
		for from := x[at:]; word != 0; word &= word - 1 {
			out[n] = from[bits.TrailingZeros64(word)]
			n++
		}
	}
}
