package pick

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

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

// PositionsAfter is [Positions] for a vector with any stride, and leaves out its first skip true flags.
func PositionsAfter(out []int64, mask *nd.View, first, skip int) (n int) {
	var room [8 * group]byte
	for at, stride := 0, mask.Strides[0]; at < mask.Shape[0] && n < len(out); at += len(room) {
		flags, from := room[:min(len(room), mask.Shape[0]-at)], mask.Offset+at*stride
		if stride == 1 {
			flags = mask.Data[from:][:len(flags)]
		} else {
			copyRow(flags, mask.Data, 0, from, len(flags), 1, stride)
		}
		passed, missing := Pass(flags, skip)
		n, skip = n+Positions(out[n:], flags[passed:], first+at+passed), missing
	}
	return n
}

// Pass is the length of the shortest start of flags that has n true ones. If all of them have fewer, it says how many are missing.
func Pass(flags []byte, n int) (length, missing int) {
	for _, step := range [...]int{64 * group, group, 1} {
		for n > 0 && length < len(flags) {
			next := flags[length:min(length+step, len(flags))]
			count := bytes.Count(next, []byte{1})
			if count >= n && step > 1 {
				break
			}
			length, n = length+len(next), n-count
		}
	}
	return length, n
}

// Compress fills list with those elements of x, of some size, whose flags are true.
func Compress(list, x, flags []byte, size int) { movers[size].flagged(list, x, flags, false) }

// Expand is the reverse of [Compress]. The flags may be x itself.
func Expand(x, list, flags []byte, size int) { movers[size].flagged(list, x, flags, true) }

func (moves[T]) flagged(listBytes, xBytes, flags []byte, expand bool) {
	list, x := words[T](listBytes), words[T](xBytes)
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
