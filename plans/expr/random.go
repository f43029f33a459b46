package expr

import (
	"slices"
	"sync/atomic"

	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/sorting"
	"github.com/troupe-array/troupe/tiles"
)

// Random makes random arrays. An array's values depend only on the seed and on how
// many arrays were made before it, never on tiles or workers. For NumPy's, use a [Generator].
// It is safe for concurrent use, but goroutines that share one race for its arrays.
type Random struct {
	seed  uint64
	drawn atomic.Uint64
}

// NewRandom starts the sequence of arrays that a seed names.
func NewRandom(seed uint64) *Random { return &Random{seed: seed} }

func (r *Random) next() ops.Stream { return ops.Stream{Seed: r.seed, Number: r.drawn.Add(1) - 1} }

// Uniform draws float32 or float64 values from 0 up to but excluding 1.
func (r *Random) Uniform(dtype tiles.DType, shape ...int) Array {
	return op("uniform").leaf(func() *node { return r.next().Floats("uniform", dtype, slices.Clone(shape)) })
}

// Normal draws float32 or float64 values with mean 0 and variance 1.
func (r *Random) Normal(dtype tiles.DType, shape ...int) Array {
	return op("normal").leaf(func() *node { return r.next().Floats("normal", dtype, slices.Clone(shape)) })
}

// Integers draws evenly from lo up to but excluding hi. The bounds broadcast to the shape.
func (r *Random) Integers(dtype tiles.DType, lo, hi Array, shape ...int) Array {
	stream, shape := r.next(), slices.Clone(shape)
	return op("integers", stream, dtype, shape).pair(lo, hi, func(x, y *node) *node { return stream.Integers(dtype, x, y, shape) })
}

// Permutation is x in a random order along an axis. For one of the numbers below n, x is Count(tiles.Int64, n).
func (r *Random) Permutation(x Array, axis int) Array {
	stream := r.next()
	return op("permutation", stream, axis).on(x, func(x *node) *node { return sorting.Permutation(stream, x, axis) })
}

// Choice draws from x along its first axis, which the shape replaces. The optional vector p has
// the probability of each index. Unless replace is set, no index is drawn twice.
func (r *Random) Choice(x, p Array, replace bool, shape ...int) Array {
	stream, shape := r.next(), slices.Clone(shape)
	return op("choice", stream, replace, shape).pair(x, optional(p), func(x, p *node) *node {
		return sorting.Choice(stream, x, p, replace, shape)
	})
}
