package function

import "github.com/troupe-array/troupe/tiles/internal/nd"

// diagonal has bit i of byte i. A product with it moves eight bools to one byte, or back, with the first as the highest bit.
const diagonal = 0x8040201008040201

func bindPackBits(spec Spec) (Func, error) {
	return onBytes(spec, func(out, bools []byte) {
		for i, octet := range nd.As[uint64](bools)[:len(out)] {
			out[i] = byte(octet * diagonal >> 56)
		}
	})
}

func bindUnpackBits(spec Spec) (Func, error) {
	return onBytes(spec, func(out, packed []byte) {
		octets := nd.As[uint64](out)[:len(packed)]
		for i, v := range packed {
			octets[i] = uint64(v) * diagonal >> 7 & 0x0101010101010101
		}
	})
}

func onBytes(spec Spec, f func(out, in []byte)) (Func, error) {
	return Func{
		Scratch: func(b *Block) int { return byteLen(b.Args[0]) },
		Run: func(b *Block) error {
			f(b.Out.Bytes(), rowMajor(b.Args[0], b.Scratch))
			return nil
		},
	}, spec.check(1, 0)
}
