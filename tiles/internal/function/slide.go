package function

import (
	"math"

	"github.com/troupe-array/troupe/tiles/internal/gemm"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// bindSlide sums the products of a vector of floats with some weights, at each shift.
// The first shift starts Ints[0] elements before the vector.
func bindSlide(spec Spec) (Func, error) {
	if err := spec.check(2, 1); err != nil {
		return Func{}, err
	}
	run := runSlide[float64]
	if spec.Out.DType == nd.Float32 {
		run = runSlide[float32]
	}
	return Func{
		Scratch: func(b *Block) int { return byteLen(b.Out) + 2*byteLen(b.Args[1]) },
		Run:     func(b *Block) error { run(b, spec.param(0), spec.Out.Shape[0]); return nil },
	}, nil
}

// A slider has the signal under every weight at every shift, with zeros beyond its ends.
type slider[T float32 | float64] struct {
	out, signal, weights []T
	// few is set if the whole result has too few shifts to fill vectors, so that the weights must.
	few bool
	// The signal's own elements are from lo up to hi.
	lo, hi int
}

const (
	// slideGroup is how many shifts are summed together, and slideDepth how many products before they are added to the result.
	slideGroup, slideDepth = 256, 256
	fewShifts              = 32
)

func runSlide[T float32 | float64](b *Block, before, shifts int) {
	x, size := &b.Args[0], b.Out.DType.Size()
	s := slider[T]{out: nd.As[T](b.Out.Bytes()), weights: nd.As[T](rowMajor(b.Args[1], b.Scratch)), few: shifts < fewShifts}
	room, length := b.Scratch[len(s.weights)*size:], len(s.out)+len(s.weights)-1
	s.lo = b.ArgsAt[0][0] - (b.At[0] - before)
	s.hi = s.lo + x.Shape[0]
	if s.signal = nd.As[T](rowMajor(*x, room[s.lo*size:])); len(s.signal) < length {
		padded := nd.As[T](room)[:length]
		copy(padded[s.lo:], s.signal)
		clear(padded[:s.lo])
		clear(padded[s.hi:])
		s.signal = padded
	}
	const sharedWork = 64 << 10
	groups, grain := (len(s.out)+slideGroup-1)/slideGroup, sharedWork/(slideGroup*(len(s.weights)+4))+1
	if b.Divide == nil || groups < 2*grain {
		s.groups(0, groups)
		return
	}
	b.Divide(groups, grain, new(s).groups)
}

func (s *slider[T]) groups(lo, hi int) {
	taps := len(s.weights)
	for first := lo * slideGroup; first < min(hi*slideGroup, len(s.out)); first += slideGroup {
		end := min(first+slideGroup, len(s.out))
		if s.few {
			s.sum(first, end, 0, taps)
		} else {
			s.sum(first, end, max(s.lo-(end-1), 0), min(s.hi-first, taps))
		}
		if first >= s.lo && end-1+taps <= s.hi {
			continue
		}
		// Weights beyond the ends count for nothing, even if they are not finite.
		for i := first; i < end; i++ {
			if math.IsNaN(float64(s.out[i])) {
				s.sum(i, i+1, max(s.lo-i, 0), min(s.hi-i, taps))
			}
		}
	}
}

// sum computes a range of shifts from a range of weights. Unless the shifts are few, weights that meet only zeros change no bit.
func (s *slider[T]) sum(first, end, lo, hi int) {
	from := func(data []T) gemm.Plain[T] { return gemm.Plain[T]{Data: data, Down: 1, Across: 1} }
	if s.few {
		gemm.ByDots(from(s.out[first:]), from(s.weights[lo:]), from(s.signal[first+lo:]), 1, end-first, hi-lo, false)
		return
	}
	for k := lo; k < hi; {
		depth := min(slideDepth-k%slideDepth, hi-k)
		gemm.ByTiles(from(s.out[first:]), from(s.weights[k:]), from(s.signal[first+k:]), 1, end-first, depth, k > lo)
		k += depth
	}
}
