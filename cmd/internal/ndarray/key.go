package ndarray

import (
	"encoding/binary"
	"slices"
)

// A Key spells out all that a call's result depends on, but the elements of its arrays.
type Key struct {
	Text   []byte
	arrays []*Array
	// numbers are those of the arrays that the key has made.
	numbers []*Array
	// reads is the time at which the call's own work began.
	reads int
	// forViews is set if an array is lazy or large, so that a recipe may only take views.
	forViews bool
}

// IsForViews reports whether the call can have no recipe that computes.
func (k *Key) IsForViews() bool { return k.forViews }

// Key is an empty one, for the call under way.
func (s *Space) Key() *Key {
	for len(s.keys) <= s.depth {
		s.keys = append(s.keys, &Key{})
	}
	k := s.keys[s.depth]
	for _, a := range k.numbers {
		a.Release()
	}
	clear(k.arrays)
	k.Text, k.arrays, k.numbers, k.forViews = k.Text[:0], k.arrays[:0], k.numbers[:0], false
	return k
}

// AddInt adds a number.
func (k *Key) AddInt(n int) { k.Text = binary.AppendVarint(k.Text, int64(n)) }

// AddArray adds an argument, and reports whether a recipe could take it.
func (k *Key) AddArray(a *Array) bool {
	const mostArrays = 64
	if a.buffer.annotation != nil || a.tangled || a.dtype != a.buffer.dtype || a.IsLazy() && len(a.shape) == 0 {
		return false
	}
	if a.IsLazy() || a.bytes() > a.space.terms.Small {
		k.Text, k.forViews = append(k.Text, 0), true // which is no dtype
	}
	if k.Text = append(k.Text, byte(a.dtype), byte(slices.Index(k.arrays, a)), byte(len(a.shape))); a.readOnly {
		k.Text[len(k.Text)-1] |= 0x80
	}
	for axis, length := range a.shape {
		k.AddInt(length)
		k.AddInt(a.strides[axis])
	}
	k.arrays = append(k.arrays, a)
	return len(k.arrays) <= mostArrays
}

// AddNumber adds a number that may differ at each call. The call must read it as the array that is returned, which the key holds.
func (s *Space) AddNumber(k *Key, v Value) *Array {
	a := s.empty(v.DType, nil, nil)
	copy(a.buffer.data, v.Bits.Bytes())
	k.Text, k.arrays, k.numbers = append(k.Text, byte(v.DType)), append(k.arrays, a), append(k.numbers, a)
	return a
}
