package variates

// A Source is one of NumPy's bit generators, with what it has left over from earlier draws.
// It is not safe for concurrent use.
type Source struct {
	twister             *twister // nil for PCG64
	position, increment wide

	// half is the unused half of PCG64's last word.
	half    uint32
	hasHalf bool
	// gauss is the second of the pair that RandomState's normal makes.
	gauss    float64
	hasGauss bool
	// bits has the spare parts of a word that a draw of narrow integers is cutting up.
	bits  uint32
	spare int

	// point is the draw under way. It lives here so that a draw allocates nothing.
	point
	waste []byte // room for the values that are skipped
}

// Uint64 is the next 64 bits.
func (s *Source) Uint64() uint64 {
	if s.twister != nil {
		high, low := s.twister.pair()
		return uint64(high)<<32 | uint64(low)
	}
	s.position = s.position.step(s.increment)
	return s.position.output()
}

// Uint32 is the next 32 bits.
func (s *Source) Uint32() uint32 {
	if s.twister != nil {
		return s.twister.word()
	}
	if s.hasHalf = !s.hasHalf; !s.hasHalf {
		return s.half
	}
	s.position = s.position.step(s.increment)
	word := s.position.output()
	s.half = uint32(word >> 32)
	return uint32(word)
}

// Float64 is uniform on [0, 1).
func (s *Source) Float64() float64 {
	if s.twister != nil {
		return fraction(s.twister.pair())
	}
	s.position = s.position.step(s.increment)
	return unit64(s.position.output())
}

func unit64(word uint64) float64 { return float64(int64(word>>11)) * 0x1p-53 }

func unit32(word uint32) float32 { return float32(int32(word>>8)) * 0x1p-24 }

// batch is the number of words or values that are made at a time.
const batch = 256

// words is the next 32-bit words: at least one, and at most n.
func (s *Source) words(room *[batch]uint32, n int) []uint32 {
	if s.twister != nil {
		return s.twister.take(min(n, batch))
	}
	if s.hasHalf || n == 1 {
		room[0] = s.Uint32()
		return room[:1]
	}
	words := room[:min(n, batch)&^1]
	position, increment := s.position, s.increment
	for i := 1; i < len(words); i += 2 {
		position = position.step(increment)
		word := position.output()
		words[i-1], words[i] = uint32(word), uint32(word>>32)
	}
	s.position, s.half = position, words[len(words)-1]
	return words
}

func (s *Source) uniforms(out []float64) {
	if s.twister != nil {
		s.twister.uniforms(out)
		return
	}
	position, increment := s.position, s.increment
	for i := range out {
		position = position.step(increment)
		out[i] = unit64(position.output())
	}
	s.position = position
}

func (s *Source) uniforms32(out []float32) {
	var room [batch]uint32
	for len(out) > 0 {
		words := s.words(&room, len(out))
		for i, word := range words {
			out[i] = unit32(word)
		}
		out = out[len(words):]
	}
}

func (s *Source) skipUniforms(n int) {
	if s.twister != nil {
		s.skipWords(2 * n)
	} else {
		s.position = s.position.after(wide{low: uint64(n)}, s.increment)
	}
}

// skipWords passes over 32-bit words.
func (s *Source) skipWords(n int) {
	for s.twister != nil && n > 0 {
		n -= len(s.twister.take(n))
	}
	// The last whole word is drawn, since its half shows in the state.
	if pairs := (n - 2) / 2; pairs > 0 {
		s.position = s.position.after(wide{low: uint64(pairs - 1)}, s.increment)
		n -= 2 * (pairs - 1)
	}
	for range n {
		s.Uint32()
	}
}

// Advance moves PCG64 on by high<<64 + low words, and drops what it had left over.
func (s *Source) Advance(high, low uint64) {
	s.position, s.half, s.hasHalf = s.position.after(wide{high, low}, s.increment), 0, false
}
