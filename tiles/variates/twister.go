package variates

import "github.com/troupe-array/troupe/tiles/internal/isa"

// KeyLength is the number of words in the state of MT19937.
const KeyLength = 624

// A twister is the Mersenne Twister MT19937, which makes its words a block at a time.
type twister struct {
	// key has the state twice while it is twisted, so that no index wraps.
	key   [2 * KeyLength]uint32
	words [KeyLength]uint32
	used  int
}

func newTwister(key []uint32, used int) *twister {
	t := &twister{used: used}
	for i, word := range key[:KeyLength] {
		t.key[i], t.words[i] = word, temper(word)
	}
	return t
}

func temper(y uint32) uint32 {
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

func (t *twister) portableTwist() {
	for i := range KeyLength {
		y := t.key[i]&(1<<31) | t.key[i+1]&^(1<<31)
		y = t.key[i+397] ^ y>>1 ^ -(y&1)&0x9908b0df
		t.key[i], t.key[i+KeyLength], t.words[i] = y, y, temper(y)
	}
}

func (t *twister) twist() {
	if level := isa.Current(); level == isa.Go {
		t.portableTwist()
	} else {
		vectorTwist(level, t)
	}
}

// take uses up at least one word and at most n.
func (t *twister) take(n int) []uint32 {
	if t.used == KeyLength {
		t.twist()
		t.used = 0
	}
	words := t.words[t.used:min(t.used+n, KeyLength)]
	t.used += len(words)
	return words
}

func (t *twister) word() uint32 {
	if t.used == KeyLength {
		t.twist()
		t.used = 0
	}
	t.used++
	return t.words[t.used-1]
}

func (t *twister) pair() (first, second uint32) {
	if i := uint(t.used); i < KeyLength-1 {
		t.used += 2
		return t.words[i], t.words[i+1]
	}
	return t.word(), t.word()
}

func fraction(first, second uint32) float64 {
	return float64(int64(first>>5)<<26|int64(second>>6)) * 0x1p-53
}

func (t *twister) uniforms(out []float64) {
	for len(out) > 0 {
		n := min(len(out), (KeyLength-t.used)/2)
		if n == 0 {
			out[0], out = fraction(t.pair()), out[1:]
			continue
		}
		words := t.take(2 * n)
		for i := range out[:n] {
			out[i] = fraction(words[2*i], words[2*i+1])
		}
		out = out[n:]
	}
}
