package models

import (
	"math"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// rotary has the angle by which each pair of a head's elements turns from one position to the next.
// Like transformers', it is rounded to float32, which matters at far positions.
type rotary []float32

func readRotary(c config, headDim, positions int) rotary {
	rope := c.object("rope_parameters")
	if len(c.object("rope_scaling").fields) > 0 {
		rope = c.object("rope_scaling")
	}
	for _, holder := range []config{c, rope} {
		if setting(holder, "partial_rotary_factor", 1.0) != 1 {
			holder.unsupported("partial_rotary_factor", "troupe turns whole heads")
		}
	}
	theta, scale := positive(rope, "rope_theta", positive(c, "rope_theta", 10000.0)), ropeScaling(rope, c, positions)
	r := make(rotary, headDim/2)
	for i := range r {
		exponent := float32(2*i) / float32(headDim)
		r[i] = float32(scale(float64(1 / float32(math.Pow(theta, float64(exponent))))))
	}
	return r
}

// ropeScaling is how the config changes each frequency.
func ropeScaling(rope, c config, positions int) func(float64) float64 {
	key := "rope_type"
	if !rope.has(key) {
		key = "type"
	}
	switch setting(rope, key, "default") {
	case "linear":
		factor := positive(rope, "factor", 0.0)
		return func(frequency float64) float64 { return frequency / factor }
	case "llama3":
		const trainedKey = "original_max_position_embeddings"
		factor, trained := positive(rope, "factor", 0.0), positive(c, trainedKey, positive(rope, trainedKey, float64(positions)))
		low, high := positive(rope, "low_freq_factor", 0.0), positive(rope, "high_freq_factor", 0.0)
		if high <= low {
			rope.fail("high_freq_factor", "must exceed low_freq_factor")
		}
		// Waves that turn many times in the trained length stay, slow ones are stretched, and between them it blends.
		return func(frequency float64) float64 {
			kept := min(max((trained*frequency/(2*math.Pi)-low)/(high-low), 0), 1)
			return (1-kept)*frequency/factor + kept*frequency
		}
	case "default", "dynamic": // Dynamic scaling begins beyond the last position, which troupe never passes.
	default:
		rope.unsupported(key, "troupe has default, linear, dynamic and llama3")
	}
	return func(frequency float64) float64 { return frequency }
}

// angles gives cosines and sines as [batch, tokens, 1, 2, pairs]. The first half's sines are negated.
func (r rotary) angles(positions expr.Array) (cos, sin expr.Array) {
	signed := make([]float32, 2*len(r))
	for i, frequency := range r {
		signed[i], signed[len(r)+i] = -frequency, frequency
	}
	angles := positions.AsType(tiles.Float32).ExpandDims(2, 3, 4).Mul(expr.FromSlice(signed, 2, len(r)))
	return expr.Apply("cos", angles), expr.Apply("sin", angles)
}

// rotate turns element i of each head together with element i of its second half.
func rotate(x expr.Array, heads int, cos, sin expr.Array) expr.Array {
	shape := shapeOf(x, 3)
	halves := x.Reshape(shape[0], shape[1], heads, 2, shapeOf(cos, 5)[4])
	return halves.Mul(cos).Add(halves.Flip(3).Mul(sin))
}
