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

// Compress fills list with those elements of x, of some size, whose flags are true.
func Compress(list, x, flags []byte, size int) { moveFlagged(list, x, flags, size, false) }

// Expand is the reverse of [Compress]. The flags may be x itself.
func Expand(x, list, flags []byte, size int) { moveFlagged(list, x, flags, size, true) }

func moveFlagged(list, x, flags []byte, size int, expand bool) {
	switch size {
	case 1:
		flagged(words[uint8](list), words[uint8](x), flags, expand)
	case 2:
		flagged(words[uint16](list), words[uint16](x), flags, expand)
	case 4:
		flagged(words[uint32](list), words[uint32](x), flags, expand)
	case 8:
		flagged(words[uint64](list), words[uint64](x), flags, expand)
	default:
		flagged(words[[2]uint64](list), words[[2]uint64](x), flags, expand)
	}
}

func flagged[T word](list, x []T, flags []byte, expand bool) {
	n := 0
	for at := 0; at < len(flags); at += group {
		switch word, part := packed(flags[at:]), x[at:]; {
		case word == 1<<group-1 && expand:
			n += copy(part[:group], list[n:])
		case word == 1<<group-1:
			n += copy(list[n:], part[:group])
		case expand:
			for ; word != 0; word &= word - 1 {
				part[bits.TrailingZeros64(word)] = list[n]
				n++
			}
		default:
			for ; word != 0; word &= word - 1 {
				list[n] = part[bits.TrailingZeros64(word)]
				n++
			}
		}
	}
}
