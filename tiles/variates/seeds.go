package variates

import (
	"math/big"
	"slices"
)

// PoolSize is the usual number of words in a [Pool].
const PoolSize = 4

// A Pool is the mixed entropy of one of NumPy's SeedSequences.
type Pool []uint32

// WordsOf is the words of a seed's magnitude, lowest first. It has at least one.
func WordsOf(seed *big.Int) []uint32 {
	data := seed.Bytes()
	words := make([]uint32, max(1, (len(data)+3)/4))
	for i := range data {
		words[i/4] |= uint32(data[len(data)-1-i]) << (i % 4 * 8)
	}
	return words
}

// A scrambler hashes words, each with another constant.
type scrambler struct{ constant, factor uint32 }

func (s *scrambler) hash(word uint32) uint32 {
	word ^= s.constant
	s.constant *= s.factor
	word *= s.constant
	return word ^ word>>16
}

// Mix makes a pool of a size from a seed's words, lowest first, and from the numbers of the children that led to it.
func Mix(seed, spawnKey []uint32, size int) Pool {
	entropy := slices.Concat(seed, make([]uint32, max(size-len(seed), 0)), spawnKey)
	pool, s := make(Pool, size), scrambler{0x43b0d7e5, 0x931e8875}
	for i := range pool {
		pool[i] = s.hash(entropy[i])
	}
	for from, word := range entropy {
		if from < size {
			word = pool[from]
		}
		for to := range pool {
			if to != from {
				mixed := 0xca01f9dd*pool[to] - 0x4973f715*s.hash(word)
				pool[to] = mixed ^ mixed>>16
			}
		}
	}
	return pool
}

// Words stretches the pool to n words.
func (p Pool) Words(n int) []uint32 {
	words, s := make([]uint32, n), scrambler{0x8b51f9dd, 0x58f38ded}
	for i := range words {
		words[i] = s.hash(p[i%len(p)])
	}
	return words
}

// PCG64 is the source that the pool seeds.
func (p Pool) PCG64() *Source {
	w := p.Words(8)
	wide := func(w []uint32) wide {
		return wide{uint64(w[1])<<32 | uint64(w[0]), uint64(w[3])<<32 | uint64(w[2])}
	}
	increment := wide(w[4:]).plus(wide(w[4:]))
	increment.low |= 1
	return &Source{position: increment.plus(wide(w)).step(increment), increment: increment}
}

// MT19937 is the source that the pool seeds.
func (p Pool) MT19937() *Source {
	key := p.Words(KeyLength)
	key[0] = 1 << 31
	return &Source{twister: newTwister(key, KeyLength-1)}
}

// Twister is MT19937 with its authors' seeding by one word, as np.random.seed has it.
func Twister(seed uint32) *Source { return &Source{twister: newTwister(spread(seed), KeyLength)} }

func spread(seed uint32) []uint32 {
	key := make([]uint32, KeyLength)
	for i := range key {
		key[i] = seed
		seed = 1812433253*(seed^seed>>30) + uint32(i+1)
	}
	return key
}

// TwisterOf is MT19937 with its authors' seeding by one or more words.
func TwisterOf(seed []uint32) *Source {
	key, i := spread(19650218), 1
	stir := func(factor, addend uint32) {
		key[i] = (key[i] ^ (key[i-1]^key[i-1]>>30)*factor) + addend
		if i++; i == KeyLength {
			key[0], i = key[i-1], 1
		}
	}
	for k := range max(KeyLength, len(seed)) {
		stir(1664525, seed[k%len(seed)]+uint32(k%len(seed)))
	}
	for range KeyLength - 1 {
		stir(1566083941, -uint32(i))
	}
	key[0] = 1 << 31
	return &Source{twister: newTwister(key, KeyLength)}
}
