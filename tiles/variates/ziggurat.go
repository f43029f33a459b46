package variates

import (
	"math"
	"unsafe"
)

// Generator draws normal and exponential values by Marsaglia and Tsang's ziggurat. A word picks a layer and
// a position along it. Nearly always that lies under the layer above, and so under the density.

type float interface{ float32 | float64 }

func isSingle[T float]() bool { return unsafe.Sizeof(T(0)) == 4 }

func uniform[T float](s *Source) T {
	if isSingle[T]() {
		return T(unit32(s.Uint32()))
	}
	return T(s.Float64())
}

// A layer has the positions below inner wholly under the density, which is height at its right edge.
type layer[T float] struct {
	inner        uint64
	unit, height T
}

const (
	normalTail      = 3.6541528853610087963519472518
	exponentialTail = 7.6971174701310497140446280481
)

// isUnder draws a height within a layer, and compares it with the density.
func isUnder[T float](s *Source, layers *[256]layer[T], i uint8, logDensity float64) bool {
	height, density := T((layers[i-1].height-layers[i].height)*uniform[T](s))+layers[i].height, exp(logDensity)
	return float64(height) < density
}

func invertedExponential[T float](s *Source) T { return T(-math.Log1p(-float64(uniform[T](s)))) }

// normalAtEdge settles a position x that is not inside its layer.
func normalAtEdge[T float](s *Source, layers *[256]layer[T], i uint8, position uint64, x T) (T, bool) {
	if i != 0 {
		return x, isUnder(s, layers, i, -0.5*float64(x)*float64(x))
	}
	for {
		beyond := T(1 / normalTail * invertedExponential[T](s))
		if y := invertedExponential[T](s); y+y > beyond*beyond {
			if position>>8&1 != 0 {
				return -(normalTail + beyond), true
			}
			return normalTail + beyond, true
		}
	}
}

func normalPlace64(word uint64) (x float64, inside bool) {
	l, position := &normal64[uint8(word)], word>>9&(1<<52-1)
	return math.Float64frombits(math.Float64bits(float64(int64(position))*l.unit) | word>>8<<63), position < l.inner
}

func normalPlace32(word uint32) (x float32, inside bool) {
	l := &normal32[uint8(word)]
	return math.Float32frombits(math.Float32bits(float32(int32(word>>9))*l.unit) | word>>8<<31), uint64(word>>9) < l.inner
}

func (s *Source) normal() float64 {
	if s.legacy {
		return s.polarNormal()
	}
	for {
		word := s.Uint64()
		x, ok := normalPlace64(word)
		if !ok {
			x, ok = normalAtEdge(s, &normal64, uint8(word), word>>9, x)
		}
		if ok {
			return x
		}
	}
}

func (s *Source) normal32() float32 {
	for {
		word := s.Uint32()
		x, ok := normalPlace32(word)
		if !ok {
			x, ok = normalAtEdge(s, &normal32, uint8(word), uint64(word>>9), x)
		}
		if ok {
			return x
		}
	}
}

func exponentialPlace(word uint64) (x float64, inside bool) {
	l := &exponential64[uint8(word>>3)]
	return float64(int64(word>>11)) * l.unit, word>>11 < l.inner
}

func (s *Source) exponential() float64 {
	if s.legacy {
		return -log(1 - s.Float64())
	}
	for {
		word := s.Uint64()
		switch x, inside := exponentialPlace(word); {
		case !inside && uint8(word>>3) == 0:
			return exponentialTail + invertedExponential[float64](s)
		case inside || isUnder(s, &exponential64, uint8(word>>3), -x):
			return x
		}
	}
}

func (s *Source) exponential32() float32 {
	for {
		word := s.Uint32()
		i := uint8(word >> 1)
		x, inside := float32(int32(word>>9))*exponential32[i].unit, uint64(word>>9) < exponential32[i].inner
		switch {
		case !inside && i == 0:
			return exponentialTail + invertedExponential[float32](s)
		case inside || isUnder(s, &exponential32, i, -float64(x)):
			return x
		}
	}
}

// The functions that fill many values keep PCG64's position in registers, and stop before a word that needs more.

func (s *Source) normalsInside(out []float64) int {
	position, increment := s.position, s.increment
	for i := range out {
		next := position.step(increment)
		x, inside := normalPlace64(next.output())
		if !inside {
			s.position = position
			return i
		}
		out[i], position = x, next
	}
	s.position = position
	return len(out)
}

func (s *Source) exponentialsInside(out []float64) int {
	position, increment := s.position, s.increment
	for i := range out {
		next := position.step(increment)
		x, inside := exponentialPlace(next.output())
		if !inside {
			s.position = position
			return i
		}
		out[i], position = x, next
	}
	s.position = position
	return len(out)
}

func (s *Source) normalsInside32(out []float32) (done int) {
	if s.hasHalf {
		return 0
	}
	position, increment := s.position, s.increment
	for ; done+1 < len(out); done += 2 {
		next := position.step(increment)
		word := next.output()
		x, first := normalPlace32(uint32(word))
		y, second := normalPlace32(uint32(word >> 32))
		if !first || !second {
			break
		}
		out[done], out[done+1], position = x, y, next
	}
	s.position = position
	return done
}

// fillLayered takes turns between the quick loop and the whole method, which always makes the last value.
func fillLayered[T float](s *Source, out []T, inside func(*Source, []T) int, one func(*Source) T) {
	for i := 0; i < len(out); i++ {
		if s.twister == nil {
			i += inside(s, out[i:len(out)-1])
		}
		out[i] = one(s)
	}
}

func (s *Source) normals(out []float64) {
	if s.legacy {
		s.polarNormals(out)
	} else {
		fillLayered(s, out, (*Source).normalsInside, (*Source).normal)
	}
}

func (s *Source) normals32(out []float32) {
	fillLayered(s, out, (*Source).normalsInside32, (*Source).normal32)
}

func (s *Source) exponentials(out []float64) {
	if !s.legacy {
		fillLayered(s, out, (*Source).exponentialsInside, (*Source).exponential)
		return
	}
	s.uniforms(out)
	for i, u := range out {
		out[i] = -log(1 - u)
	}
}

func (s *Source) skipExponentials(n int) {
	if s.legacy {
		s.skipUniforms(n)
	} else {
		s.discard(n, reals((*Source).exponentials))
	}
}
