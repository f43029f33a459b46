package dataflow

// bitset is a set of tile numbers that costs nothing until it is used.
type bitset map[int]uint64

func (b bitset) has(i int) bool { return b[i/64]>>(i%64)&1 != 0 }

// add reports whether i is new.
func (b *bitset) add(i int) bool {
	if *b == nil {
		*b = bitset{}
	}
	word, bit := (*b)[i/64], uint64(1)<<(i%64)
	(*b)[i/64] = word | bit
	return word&bit == 0
}

func (b bitset) remove(i int) {
	if b.has(i) {
		b[i/64] &^= 1 << (i % 64)
	}
}
