package variates

import (
	"math"
	"math/bits"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A bounded integer comes from random bits in one of two ways. RandomState and all shuffles mask the bits,
// and refuse what is too large. Generator multiplies by the range, and refuses a few low products, after Lemire.

type unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

func maskFor(last uint64) uint64 { return 1<<bits.Len64(last) - 1 }

// upTo draws from 0 to last, from 32 bits at a time if those suffice.
func (s *Source) upTo(last uint64, masked bool) uint64 {
	if last <= math.MaxUint32 {
		return s.narrowUpTo(last, masked, 32)
	}
	for {
		word := s.Uint64()
		if masked || last == math.MaxUint64 {
			if word &= maskFor(last); word <= last {
				return word
			}
		} else if high, low := bits.Mul64(word, last+1); low > last || low >= -(last+1)%(last+1) {
			return high
		}
	}
}

// narrowUpTo draws from 0 to last, from parts of a word that are 1, 8, 16 or 32 bits wide.
func (s *Source) narrowUpTo(last uint64, masked bool, width uint) uint64 {
	if last == 0 {
		return 0
	}
	for all := uint64(1)<<width - 1; ; {
		if s.spare == 0 {
			s.bits, s.spare = s.Uint32(), 32
		}
		part := uint64(s.bits) & all
		s.bits, s.spare = s.bits>>width, s.spare-int(width)
		if masked {
			if part &= maskFor(last); part <= last {
				return part
			}
		} else if product := part * (last + 1); product&all > last || product&all >= (all-last)%(last+1) {
			return product >> width
		}
	}
}

// integers draws from first to first+last, which wrap around in T.
func integers[T unsigned](s *Source, out []T, first, last uint64, width uint) {
	const few = 32
	if last > math.MaxUint32 {
		for i := range out {
			out[i] = T(first + s.upTo(last, s.legacy))
		}
		return
	}
	for len(out) > 0 {
		if len(out) > few && s.spare == 0 && last > 0 {
			out = out[integersFromWords(s, out, first, last, width):]
		}
		if len(out) > 0 {
			out[0], out = T(first+s.narrowUpTo(last, s.legacy, width)), out[1:]
		}
	}
}

// integersFromWords uses up whole words, while all their parts are sure to find room. It does not branch on the bits.
func integersFromWords[T unsigned](s *Source, out []T, first, last uint64, width uint) (done int) {
	var room [batch]uint32
	all, parts := uint64(1)<<width-1, int(32/width)
	refused := (all - last) % (last + 1)
	for len(out)-done >= parts {
		switch words := s.words(&room, (len(out)-done)/parts); {
		case s.legacy:
			done += maskedParts(out[done:], words, first, last, width)
		case width == 32:
			done += scaledWords(out[done:], words, first, last+1, uint32(refused))
		default:
			done += scaledParts(out[done:], words, first, last+1, refused, width)
		}
	}
	return done
}

func maskedParts[T unsigned](out []T, words []uint32, first, last uint64, width uint) (done int) {
	mask := maskFor(last)
	for _, word := range words {
		for rest := uint64(word) | 1<<32; rest != 1; rest >>= width & 63 {
			out[done] = T(first + rest&mask)
			done += int(bit(rest&mask <= last))
		}
	}
	return done
}

func scaledWords[T unsigned](out []T, words []uint32, first, count uint64, refused uint32) (done int) {
	for _, word := range words {
		product := uint64(word) * count
		out[done] = T(first + product>>32)
		done += int(bit(uint32(product) >= refused))
	}
	return done
}

func scaledParts[T unsigned](out []T, words []uint32, first, count, refused uint64, width uint) (done int) {
	all := uint64(1)<<width - 1
	for _, word := range words {
		for rest := uint64(word) | 1<<32; rest != 1; rest >>= width & 63 {
			product := rest & all * count
			out[done] = T(first + product>>(width&63))
			done += int(bit(product&all >= refused))
		}
	}
	return done
}

// fillIntegers draws between the first two parameters, with the second one itself if closed is set.
func fillIntegers(closed bool) fill {
	return func(s *Source, out []byte) {
		first, last := s.args[0], s.args[1]-s.args[0]-bit(!closed)
		switch size := s.dtype.Size(); {
		case s.dtype == nd.Bool:
			integers(s, out, first, last, 1)
		case size == 1:
			integers(s, out, first, last, 8)
		case size == 2:
			integers(s, nd.As[uint16](out), first, last, 16)
		case size == 4:
			integers(s, nd.As[uint32](out), first, last, 32)
		default:
			integers(s, nd.As[uint64](out), first, last, 32)
		}
	}
}

func checkIntegers(closed bool) func(p *point) string {
	return func(p *point) string {
		low, high, least, most := p.int(0), p.int(1), int64(0), int64(1)
		switch width := 8 * p.dtype.Size(); {
		case p.dtype == nd.Uint64: // this puts them in the order of int64
			low, high, least, most = low+math.MinInt64, high+math.MinInt64, math.MinInt64, math.MaxInt64
		case p.dtype.Kind() == 'i':
			least, most = -1<<(width-1), 1<<(width-1)-1
		case p.dtype != nd.Bool:
			most = 1<<width - 1
		}
		switch {
		case low < least:
			return "low is out of bounds for " + p.dtype.String()
		case high > most && high-int64(bit(!closed)) > most:
			return "high is out of bounds for " + p.dtype.String()
		case high < low || high == low && !closed:
			return "low >= high: there is no integer to draw"
		}
		return ""
	}
}
