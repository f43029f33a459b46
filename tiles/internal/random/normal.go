package random

import (
	"math"
	"sync"
)

// Normal values come from Marsaglia and Tsang's ziggurat: layers of equal area
// that cover the density. A word's low bits pick a layer, and its high bits a
// signed position in it. Nearly every position lies under the density at once.
const layers = 1024

type ziggurat struct {
	// Layer i spans heights from height[i] to height[i+1], and is width[i] wide.
	// Layer 0 is widened to stand for the tail too, which begins at width[1].
	width, height [layers + 1]float64
}

func density(x float64) float64 { return math.Exp(-x * x / 2) }

// tailStart is the value for which the layers reach exactly to the density's top.
const tailStart = 4.038849846109504

var theZiggurat = sync.OnceValue(func() *ziggurat {
	z := new(ziggurat)
	area := float64(tailStart*density(tailStart)) + float64(math.Sqrt(math.Pi/2)*math.Erfc(tailStart/math.Sqrt2))
	z.width[0], z.width[1], z.height[1] = area/density(tailStart), tailStart, density(tailStart)
	for i := 2; i < layers; i++ {
		z.height[i] = z.height[i-1] + area/z.width[i-1]
		z.width[i] = math.Sqrt(-2 * math.Log(z.height[i]))
	}
	z.height[layers] = 1
	return z
})

func (z *ziggurat) position(word uint64) (layer uint64, x float64) {
	layer = word % layers
	return layer, float64(int64(word)>>11) * 0x1p-52 * z.width[layer]
}

func normal[T float32 | float64](out []T, key [2]uint64, first uint64) {
	var room [batch]uint64
	z := theZiggurat()
	for ; len(out) > 0; first += batch {
		bits := room[:min(batch, len(out))]
		words(bits, key, first)
		for i := 0; i < len(bits); i++ {
			if i += inside(out[i:], bits[i:], z); i < len(bits) {
				out[i] = T(z.settle(bits[i], spare{[2]uint64{key[0] ^ bits[i], first + uint64(i)}, 1 << 63}))
			}
		}
		out = out[len(bits):]
	}
}

// inside converts words up to the first whose position is at the edge of its
// layer, and returns their number.
func inside[T float32 | float64](out []T, bits []uint64, z *ziggurat) int {
	i := insideByVectors(out, bits, z)
	for ; i < len(bits); i++ {
		layer, x := z.position(bits[i])
		if math.Abs(x) >= z.width[layer+1] {
			break
		}
		out[i] = T(x)
	}
	return i
}

// spare is further words for one element. Its counters have their top bit set,
// as no stream's have.
type spare struct {
	key     [2]uint64
	counter uint64
}

func (s *spare) next() (a, b uint64) {
	s.counter++
	return philox(s.key, s.counter)
}

// positive is uniform on (0, 1].
func positive(word uint64) float64 { return float64(word>>11+1) * 0x1p-53 }

// settle tests a position at the edge of its layer, and draws again until one passes.
func (z *ziggurat) settle(word uint64, more spare) float64 {
	for {
		layer, x := z.position(word)
		if math.Abs(x) < z.width[layer+1] {
			return x
		}
		if layer == 0 {
			return math.Copysign(tail(&more), x)
		}
		var level uint64
		level, word = more.next()
		if z.height[layer]+float64(positive(level)*(z.height[layer+1]-z.height[layer])) < density(x) {
			return x
		}
	}
}

func tail(more *spare) float64 {
	for {
		a, b := more.next()
		if excess := -math.Log(positive(a)) / tailStart; -2*math.Log(positive(b)) > excess*excess {
			return tailStart + excess
		}
	}
}
