package codec

import "encoding/binary"

// Shuffle is the codec that stores the first byte of every element, then the second, and so on.
func Shuffle(size int) Codec {
	return Codec{Name: "shuffle", Ratio: 1, Decode: func(dst, src []byte) (int, error) {
		if len(src) > len(dst) {
			return 0, errTooLong
		}
		unshuffle(dst, src, max(size, 1))
		return len(src), nil
	}}
}

// unshuffle interleaves planes of bytes into elements of a size. Bytes beyond the last whole element stay as they are.
func unshuffle(dst, src []byte, size int) {
	n := len(src) / size
	copy(dst[n*size:], src[n*size:])
	if n == 0 {
		return
	}
	plane := func(i int) []byte { return src[i*n:][:n] }
	first := 0
	for ; first+4 <= size; first += 4 {
		a, b, c, d := plane(first), plane(first+1), plane(first+2), plane(first+3)
		for i := range a {
			binary.LittleEndian.PutUint32(dst[i*size+first:], uint32(a[i])|uint32(b[i])<<8|uint32(c[i])<<16|uint32(d[i])<<24)
		}
	}
	for ; first < size; first++ {
		for i, b := range plane(first) {
			dst[i*size+first] = b
		}
	}
}

// gatherBits turns each eight planes of bits into a plane of bytes. The number of elements is a multiple of 8.
func gatherBits(dst, src []byte, size int) {
	n := len(src) / size
	copy(dst[n*size:], src[n*size:])
	for plane := range size {
		from, to := src[plane*n:][:n], dst[plane*n:][:n]
		for i, row := 0, n/8; i < row; i++ {
			var square uint64
			for bit := range 8 {
				square |= uint64(from[bit*row+i]) << (8 * bit)
			}
			binary.LittleEndian.PutUint64(to[8*i:], transposeBits(square))
		}
	}
}

// transposeBits transposes an 8 × 8 matrix by swapping its off-diagonal squares of side 1, 2 and 4.
func transposeBits(x uint64) uint64 {
	swap := func(mask uint64, distance int) {
		differing := (x ^ x>>distance) & mask
		x ^= differing | differing<<distance
	}
	swap(0x00aa00aa00aa00aa, 7)
	swap(0x0000cccc0000cccc, 14)
	swap(0x00000000f0f0f0f0, 28)
	return x
}
