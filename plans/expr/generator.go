package expr

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/draws"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/variates"
)

// A Generator gives the numbers that NumPy gives for the same seed and the same calls, under any tiling.
// Its arrays are lazy. Most distributions take a serial pass over a large array before its tiles can be made,
// which [Random] never does. It is not safe for concurrent use.
type Generator struct {
	stream *draws.Stream
	legacy bool
	// seed and key are those of its SeedSequence.
	seed, key []uint32
	spawned   int
}

// NewGenerator is np.random.default_rng(seed).
func NewGenerator(seed uint64) *Generator {
	return seeded([]uint32{uint32(seed), uint32(seed >> 32)}, nil)
}

func seeded(seed, key []uint32) *Generator {
	return &Generator{stream: &draws.Stream{Source: variates.Mix(seed, key, variates.PoolSize).PCG64()}, seed: seed, key: key}
}

// NewRandomState is np.random.RandomState(seed), which is also what np.random.seed starts.
func NewRandomState(seed uint32) *Generator {
	return &Generator{stream: &draws.Stream{Source: variates.Twister(seed)}, legacy: true, seed: []uint32{seed}}
}

// Spawn is the next of the independent generators that NumPy's spawn lists. A RandomState has those of NewGenerator(seed).
func (g *Generator) Spawn() *Generator {
	g.spawned++
	return seeded(g.seed, append(slices.Clip(g.key), uint32(g.spawned-1)))
}

// drawing is [call.of] for a builder that moves a generator on, and so cannot wait for a shape.
func (c call) drawing(args []Array, build func(x []*node) *node) Array {
	nodes, bad, ok := c.open(args)
	if !ok {
		return bad
	}
	return c.leaf(func() *node {
		if slices.ContainsFunc(nodes, isUnshaped) {
			graph.Fail(tiles.ErrValue, "%s needs the shapes of its arguments, and one depends on data; Resolve it first", c.name)
		}
		return build(nodes)
	})
}

func optionals(arrays []Array) []Array {
	marked := make([]Array, len(arrays))
	for i, a := range arrays {
		marked[i] = optional(a)
	}
	return marked
}

// Draw calls the method of NumPy's that a distribution names, such as "random", "normal", "poisson" or "dirichlet",
// with its parameters in NumPy's order. They broadcast to the shape, and a nil shape is theirs.
// Those that are left out, or are the zero Array, have their defaults. A distribution of vectors adds a last axis.
func (g *Generator) Draw(distribution string, shape []int, params ...Array) Array {
	return op(distribution).drawing(optionals(params), func(x []*node) *node {
		return g.stream.Draw(draws.Sampler(distribution, g.legacy, 0), slices.Clone(shape), x)
	})
}

// DrawAs is Draw with NumPy's argument dtype. It may be float32 for "random", "standard_normal", "standard_exponential"
// and "standard_gamma", and any integer or bool for "integers", which draws from low up to but excluding high.
func (g *Generator) DrawAs(dtype tiles.DType, distribution string, shape []int, params ...Array) Array {
	return op(distribution).drawing(optionals(params), func(x []*node) *node {
		return g.stream.Draw(draws.Sampler(distribution, g.legacy, dtype), slices.Clone(shape), x)
	})
}

// Order is NumPy's permutation(n): the integers below n in a random order.
func (g *Generator) Order(n int) Array {
	return op("permutation").leaf(func() *node { return g.stream.Order(n) })
}

// Permutation is x in a random order along an axis, which is also what shuffle makes of it.
func (g *Generator) Permutation(x Array, axis int) Array {
	return op("permutation").drawing([]Array{x}, func(x []*node) *node { return g.stream.Permutation(x[0], axis) })
}

// Permuted shuffles each lane of x along an axis by itself.
func (g *Generator) Permuted(x Array, axis int) Array {
	return op("permuted").drawing([]Array{x}, func(x []*node) *node { return g.stream.Permuted(x[0], axis) })
}

// ChoiceOptions are the options of [Generator.Choice]. The zero value has NumPy's defaults.
type ChoiceOptions struct {
	// P, unless it is the zero Array, has the probability of each index.
	P Array
	// Distinct is replace=False, and Unshuffled is shuffle=False.
	Distinct, Unshuffled bool
}

// Choice fills a shape with indices below n. [Array.Take] turns them into a choice from an array.
func (g *Generator) Choice(n int, opts ChoiceOptions, shape ...int) Array {
	return op("choice").drawing([]Array{optional(opts.P)}, func(x []*node) *node {
		return g.stream.Indices(variates.Choice{Population: n, Distinct: opts.Distinct, Unshuffled: opts.Unshuffled}, g.legacy, x[0], shape)
	})
}

// MultivariateNormal draws vectors along a last axis that it adds to the shape. The method, which factors
// the covariance, is "svd" as in NumPy's default, "eigh" or "cholesky".
func (g *Generator) MultivariateNormal(mean, covariance Array, method string, shape ...int) Array {
	return op("multivariate_normal").drawing([]Array{mean, covariance}, func(x []*node) *node {
		return g.stream.MultivariateNormal(g.legacy, x[0], x[1], method, shape)
	})
}

// CovarianceFactor is the matrix by which MultivariateNormal mixes its values, or RandomState's if legacy is set.
//
// Seam: for interpreters.
func CovarianceFactor(mean, covariance Array, method string, legacy bool) Array {
	return op("multivariate_normal", method, legacy).pair(mean, covariance, func(m, c *node) *node {
		return draws.CovarianceFactor(m, c, method, legacy)
	})
}

// A Stream is a generator's place in its bits.
//
// Seam: for interpreters, which draw small arrays themselves.
type Stream struct{ stream draws.Stream }

// Source is nil if the last draw's pass has yet to be evaluated. [Stream.Mark] then has the state.
func (s *Stream) Source() *variates.Source { return s.stream.Source }

// SetSource moves the stream.
func (s *Stream) SetSource(source *variates.Source) { s.stream = draws.Stream{Source: source} }

// Mark is the stream's state, for [variates.AtMark].
func (s *Stream) Mark() Array { return op("mark").leaf(s.stream.Mark) }

// Generator draws from the stream, by RandomState's methods if legacy is set.
func (s *Stream) Generator(legacy bool) *Generator {
	return &Generator{stream: &s.stream, legacy: legacy}
}

// AsParameter is a in the dtype in which a sampler reads parameter i.
//
// Seam: for interpreters.
func (a Array) AsParameter(sampler variates.Sampler, i int) Array {
	return op(sampler.Name, i).on(a, func(x *node) *node {
		return draws.Coerce(draws.Sampler(sampler.Name, sampler.Legacy, tiles.DType(sampler.DType)), i, x)
	})
}

// CheckParameters is a scalar whose evaluation fails if a sampler refuses the parameters.
//
// Seam: for interpreters.
func CheckParameters(sampler variates.Sampler, params ...Array) Array {
	return op(sampler.Name).drawing(optionals(params), func(x []*node) *node { return ops.Strong(draws.Check(sampler, x)) })
}
