package models

import (
	"cmp"
	"math"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

const trainedKey = "original_max_position_embeddings"

// rotary is a rotary embedding.
type rotary struct {
	// frequencies has the angle by which each pair of a head's elements turns from one position to
	// the next. Like transformers', they are rounded to float32, which matters at far positions.
	frequencies []float32
	// amplitude scales the cosines and sines.
	amplitude float64
	// positions is the most that it serves.
	positions int

	// A text that is longer than trained has the long frequencies, or a base that grows with it by the dynamic factor.
	trained int
	long    []float32
	dynamic float64
}

// ropeOf is where a config has its rotary settings.
func ropeOf(c config) config {
	if scaling := c.object("rope_scaling"); len(scaling.fields) > 0 {
		return scaling
	}
	return c.object("rope_parameters")
}

func ropeType(rope config) (key, kind string) {
	if key = "rope_type"; !rope.has(key) {
		key = "type"
	}
	return key, setting(rope, key, "default")
}

// plainRotary turns the first dim elements of a head.
func plainRotary(theta float64, dim, positions int) *rotary {
	r := &rotary{frequencies: make([]float32, dim/2), amplitude: 1, positions: positions, trained: math.MaxInt}
	for i := range r.frequencies {
		r.frequencies[i] = 1 / float32(math.Pow(theta, float64(float32(2*i)/float32(dim))))
	}
	return r
}

func readRotary(c, rope config, theta float64, headDim, positions int) *rotary {
	for _, holder := range []config{c, rope} {
		if setting(holder, "partial_rotary_factor", 1.0) != 1 {
			holder.unsupported("partial_rotary_factor", "this model_type turns whole heads")
		}
	}
	theta = positive(rope, "rope_theta", theta)
	r, trained := plainRotary(theta, headDim, positions), float64(positive(c, trainedKey, positive(rope, trainedKey, positions)))
	switch key, kind := ropeType(rope); kind {
	case "default":
	case "linear":
		r.stretch(positive(rope, "factor", 0.0), func(int, float64) float64 { return 0 })
	case "llama3":
		low, high := positive(rope, "low_freq_factor", 0.0), positive(rope, "high_freq_factor", 0.0)
		if high <= low {
			rope.fail("high_freq_factor", "must exceed low_freq_factor")
		}
		r.stretch(positive(rope, "factor", 0.0), func(_ int, frequency float64) float64 { return (trained*frequency/(2*math.Pi) - low) / (high - low) })
	case "yarn":
		r.yarn(rope, theta, trained)
	case "dynamic":
		r.trained, r.dynamic = positions, positive(rope, "factor", 0.0)
		r.serve(float64(positions) * r.dynamic)
	default:
		rope.unsupported(key, "this model_type has default, linear, dynamic, llama3 and yarn")
	}
	return r
}

func (r *rotary) serve(positions float64) {
	r.positions = max(r.positions, int(min(positions, math.MaxInt32)))
}

// stretch slows each wave by a factor, but for the share of it that is kept.
func (r *rotary) stretch(factor float64, share func(pair int, frequency float64) float64) {
	for i, rounded := range r.frequencies {
		frequency := float64(rounded)
		kept := min(max(share(i, frequency), 0), 1)
		r.frequencies[i] = float32((1-kept)*frequency/factor + kept*frequency)
	}
}

// yarn keeps the waves that turn often in the trained length, stretches the slow ones, and blends those between.
func (r *rotary) yarn(rope config, theta, trained float64) {
	factor, pairs := positive(rope, "factor", float64(r.positions)/trained), float64(len(r.frequencies))
	pairThatTurns := func(key string, times float64) float64 {
		return pairs * math.Log(trained/(2*math.Pi*cmp.Or(within(rope, key, 0, math.MaxFloat32), times))) / math.Log(theta)
	}
	low, high := pairThatTurns("beta_fast", 32), pairThatTurns("beta_slow", 1)
	if setting(rope, "truncate", true) {
		low, high = math.Floor(low), math.Ceil(high)
	}
	low, high = max(low, 0), min(high, 2*pairs-1)
	r.stretch(factor, func(pair int, _ float64) float64 { return 1 - (float64(pair)-low)/cmp.Or(high-low, 0.001) })
	gain := func(weight float64) float64 { return 1 + 0.1*weight*math.Log(max(factor, 1)) }
	r.amplitude = gain(1)
	if some, all := setting(rope, "mscale", 0.0), setting(rope, "mscale_all_dim", 0.0); some != 0 && all != 0 {
		r.amplitude = gain(some) / gain(all)
	}
	r.amplitude = setting(rope, "attention_factor", r.amplitude)
	r.serve(trained * factor)
}

// readLongRope reads Phi's, which may turn only a part of each head, and has a factor for each pair.
func readLongRope(c, rope config, theta float64, headDim, positions int) *rotary {
	const partKey = "partial_rotary_factor"
	dim := int(float64(headDim) * within(rope, partKey, within(c, partKey, 1, 1), 1))
	if dim%2 != 0 || dim < 2 || dim > headDim {
		c.fail(partKey, "leaves %d elements of a head to turn, which must be even and above 0", dim)
		dim = headDim
	}
	r := plainRotary(positive(rope, "rope_theta", theta), dim, positions)
	switch key, kind := ropeType(rope); kind {
	case "default":
		return r
	case "longrope", "su", "yarn":
	default:
		rope.unsupported(key, "this model_type has default and longrope")
	}
	divided := func(key string) []float32 {
		factors := setting[[]float32](rope, key, nil)
		if len(factors) != len(r.frequencies) {
			rope.fail(key, "has %d numbers, but a head has %d pairs that turn", len(factors), len(r.frequencies))
			return r.frequencies
		}
		for i, factor := range factors {
			factors[i] = r.frequencies[i] / factor
		}
		return factors
	}
	r.trained = positive(c, trainedKey, 4096)
	r.frequencies, r.long = divided("short_factor"), divided("long_factor")
	factor := max(positive(rope, "factor", float64(positions)/float64(r.trained)), 1)
	r.amplitude = setting(rope, "attention_factor", math.Sqrt(1+math.Log(factor)/math.Log(float64(r.trained))))
	return r
}

// turns is [batch, tokens, 2*pairs]: the cosines of the tokens' angles, and then their sines.
func (r *rotary) turns(tokens expr.Array) expr.Array {
	pairs := len(r.frequencies)
	frequencies, beyond := expr.FromSlice(r.frequencies, pairs), column(tokens, lengthColumn).ExpandDims(2).Sub(expr.Int(r.trained))
	if r.long != nil {
		frequencies = expr.Where(beyond.Gt(expr.Int(0)), expr.FromSlice(r.long, pairs), frequencies)
	}
	if r.dynamic != 0 {
		growth := beyond.Maximum(expr.Int(0)).Mul(expr.Float(r.dynamic / float64(r.trained))).Add(one)
		powers := expr.Arange(tiles.Float64, 0, float64(pairs), 1).Div(expr.Int(-max(pairs-1, 1)))
		frequencies = frequencies.Mul(growth.Pow(powers)).AsType(tiles.Float32)
	}
	angles := column(tokens, positionColumn).AsType(tiles.Float32).ExpandDims(2).Mul(frequencies)
	return expr.Concatenate(2, expr.Apply("cos", angles), expr.Apply("sin", angles)).Mul(expr.Float(r.amplitude))
}

// TurnsAlike reports whether a text's keys are the same whether it has one length or another.
//
// Seam: for package generate.
func (m *Model) TurnsAlike(a, b int) bool {
	for _, r := range m.rotaries {
		if a != b && max(a, b) > r.trained && (r.long == nil || min(a, b) <= r.trained) {
			return false
		}
	}
	return true
}

// RereadsAt reports whether a text that has grown to a length must be read again, since its frequencies have all changed.
//
// Seam: for package generate.
func (m *Model) RereadsAt(length int) bool {
	return len(m.rotaries) > 0 && m.rotaries[0].long != nil && length-1 == m.rotaries[0].trained
}
