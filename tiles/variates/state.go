package variates

import (
	"fmt"
	"math"
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// State is a source between two draws, in the terms of NumPy's state dictionaries.
type State struct {
	// Key and Used are MT19937's. Key is nil for PCG64.
	Key  []uint32
	Used int
	// Position and Increment are PCG64's, high word first.
	Position, Increment [2]uint64
	Half                uint32
	HasHalf             bool
	// Gauss is RandomState's spare normal value.
	Gauss    float64
	HasGauss bool
}

// State is where the source stands.
func (s *Source) State() State {
	state := State{
		Position: [2]uint64{s.position.high, s.position.low}, Increment: [2]uint64{s.increment.high, s.increment.low},
		Half: s.half, HasHalf: s.hasHalf, Gauss: s.gauss, HasGauss: s.hasGauss,
	}
	if t := s.twister; t != nil {
		state.Key, state.Used = slices.Clone(t.key[:KeyLength]), t.used
	}
	return state
}

// Source is a source that stands there.
func (state State) Source() (*Source, error) {
	s := &Source{
		position: wide{state.Position[0], state.Position[1]}, increment: wide{state.Increment[0], state.Increment[1]},
		half: state.Half, hasHalf: state.HasHalf, gauss: state.Gauss, hasGauss: state.HasGauss,
	}
	// From a state that gives only zeros, a sampler that rejects would never return.
	switch key := state.Key; {
	case key == nil && s.increment.low&1 == 0:
		return nil, fmt.Errorf("%w: the increment of PCG64 must be odd", nd.ErrValue)
	case key == nil:
		return s, nil
	case len(key) != KeyLength || state.Used < 0 || state.Used > KeyLength:
		return nil, fmt.Errorf("%w: MT19937 takes a key of %d words, and a position from 0 to %[2]d", nd.ErrValue, KeyLength)
	case key[0]>>31 == 0 && slices.Max(key[1:]) == 0:
		return nil, fmt.Errorf("%w: the key of MT19937 must not be all zeros", nd.ErrValue)
	}
	s.twister = newTwister(state.Key, state.Used)
	return s, nil
}

// A mark is a source's state as words, which an array can hold. It may lie inside a draw.
const (
	markHeader  = 4
	pcgMark     = markHeader + 4
	twisterMark = markHeader + KeyLength/2
)

// IsTwisterMark reports whether a mark of so many words is MT19937's.
func IsTwisterMark(words int) bool { return words == twisterMark }

// AppendMark adds the words from which [AtMark] makes an equal source.
func (s *Source) AppendMark(words []uint64) []uint64 {
	words = append(words, uint64(s.spare)<<2|bit(s.hasGauss)<<1|bit(s.hasHalf), uint64(s.bits)<<32|uint64(s.half), math.Float64bits(s.gauss))
	if t := s.twister; t != nil {
		words = append(words, uint64(t.used))
		for i := 0; i < KeyLength; i += 2 {
			words = append(words, uint64(t.key[i+1])<<32|uint64(t.key[i]))
		}
		return words
	}
	return append(words, 0, s.position.high, s.position.low, s.increment.high, s.increment.low)
}

// AtMark is the source that made a mark.
func AtMark(mark []uint64) (*Source, error) {
	if len(mark) != pcgMark && len(mark) != twisterMark {
		return nil, fmt.Errorf("%w: %d words are not a generator's state", nd.ErrValue, len(mark))
	}
	state := State{HasHalf: mark[0]&1 != 0, HasGauss: mark[0]&2 != 0, Half: uint32(mark[1]), Gauss: math.Float64frombits(mark[2]), Used: int(mark[3])}
	if rest := mark[markHeader:]; len(mark) == pcgMark {
		state.Position, state.Increment = [2]uint64(rest), [2]uint64(rest[2:])
	} else {
		state.Key = nd.As[uint32](nd.BytesOf(rest))
	}
	s, err := state.Source()
	if err == nil {
		s.spare, s.bits = int(mark[0]>>2), uint32(mark[1]>>32)
	}
	return s, err
}

// endCall drops the bits that the values of one call share.
func (s *Source) endCall() { s.bits, s.spare = 0, 0 }

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
