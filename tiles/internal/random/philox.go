package random

// The constants of Philox4x32-10, from Salmon, Moraes, Dror and Shaw,
// "Parallel random numbers: as easy as 1, 2, 3".
const (
	rounds      = 10
	multiplier0 = 0xd2511f53
	multiplier1 = 0xcd9e8d57
	bump0       = 0x9e3779b9
	bump1       = 0xbb67ae85
)

// philox enciphers the 128-bit counter whose halves are counter and key[1].
func philox(key [2]uint64, counter uint64) (low, high uint64) {
	k0, k1 := uint32(key[0]), uint32(key[0]>>32)
	x0, x1, x2, x3 := uint32(counter), uint32(counter>>32), uint32(key[1]), uint32(key[1]>>32)
	for range rounds {
		p0, p1 := multiplier0*uint64(x0), multiplier1*uint64(x2)
		x0, x1, x2, x3 = uint32(p1>>32)^x1^k0, uint32(p1), uint32(p0>>32)^x3^k1, uint32(p0)
		k0, k1 = k0+bump0, k1+bump1
	}
	return uint64(x0) | uint64(x1)<<32, uint64(x2) | uint64(x3)<<32
}

// words fills out with the stream's words from first on. Counter c gives words
// 2c and 2c+1.
func words(out []uint64, key [2]uint64, first uint64) {
	counter := first / 2
	if first%2 == 1 && len(out) > 0 {
		_, out[0] = philox(key, counter)
		out, counter = out[1:], counter+1
	}
	done := wordsByVectors(out, key, counter)
	for out, counter = out[done:], counter+uint64(done/2); len(out) >= 2; out, counter = out[2:], counter+1 {
		out[0], out[1] = philox(key, counter)
	}
	if len(out) == 1 {
		out[0], _ = philox(key, counter)
	}
}
