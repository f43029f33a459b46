package main

import "github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"

// shuffler separates and merges even and odd elements, in registers that its caller names.
type shuffler struct{ simd.Typed }

// AVX-512 keeps its four permutations in the registers from this one on.
const firstOrder = 28

func (s shuffler) loadOrders() {
	for i := 0; i < 4 && s.AVX512; i++ {
		s.Copy(s.Register(firstOrder+i), s.Elements(s.T.Size, s.Width(), func(lane int) uint64 {
			if i < 2 {
				return uint64(2*lane + i)
			}
			return uint64(lane%2*s.Width() + (lane+i%2*s.Width())/2)
		}))
	}
}

func (s shuffler) permute(order int, first, second, to op) {
	s.Copy(to, s.Register(firstOrder+order))
	s.Emit(s.T.Opcode("PERMI2"), second, first, to)
}

// pick takes the even (parity 0) or odd elements of two consecutive vectors.
func (s shuffler) pick(parity int, low, high, to op) {
	if s.AVX512 {
		s.permute(parity, low, high, to)
		return
	}
	s.SwapMiddle(to, s.Alternate(to, s.T, parity, low, high))
}

// merge is the inverse of pick. It may overwrite even and odd.
func (s shuffler) merge(even, odd, low, high op) {
	if s.AVX512 {
		s.permute(2, even, odd, low)
		s.permute(3, even, odd, high)
		return
	}
	s.SwapMiddle(even, even)
	s.SwapMiddle(odd, odd)
	s.Interleave(low, s.T, 0, even, odd)
	s.Interleave(high, s.T, 1, even, odd)
}
