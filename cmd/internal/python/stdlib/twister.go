package stdlib

import "math/bits"

const twisterWords = 624

// A twister is the Mersenne Twister MT19937, which CPython's random module draws from.
type twister struct {
	state [twisterWords]uint32
	next  int
}

// seed is the published initialisation by an array.
func (t *twister) seed(key []uint32) {
	s := &t.state
	spread := func(i int) uint32 { return s[i-1] ^ s[i-1]>>30 }
	s[0] = 19650218
	for i := 1; i < twisterWords; i++ {
		s[i] = 1812433253*spread(i) + uint32(i)
	}
	i := 1
	store := func(word uint32) {
		s[i] = word
		if i++; i == twisterWords {
			s[0], i = word, 1
		}
	}
	for k := range max(twisterWords, len(key)) {
		j := k % len(key)
		store((s[i] ^ spread(i)*1664525) + key[j] + uint32(j))
	}
	for range twisterWords - 1 {
		store((s[i] ^ spread(i)*1566083941) - uint32(i))
	}
	s[0], t.next = 1<<31, 0
}

func (t *twister) word() uint32 {
	s, i := &t.state, t.next
	t.next = (i + 1) % twisterWords
	y := s[i]&(1<<31) | s[t.next]&^(1<<31)
	y = s[(i+397)%twisterWords] ^ y>>1 ^ y&1*0x9908b0df
	s[i] = y
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

// float returns a number in [0, 1).
func (t *twister) float() float64 {
	high := uint64(t.word() >> 5)
	return float64(high<<26|uint64(t.word()>>6)) / (1 << 53)
}

// below returns an integer in [0, n).
func (t *twister) below(n int) int {
	for width := bits.Len(uint(n)); ; {
		r := uint64(t.word()) >> max(32-width, 0)
		if width > 32 {
			r |= uint64(t.word()) >> (64 - width) << 32
		}
		if r < uint64(n) {
			return int(r)
		}
	}
}
