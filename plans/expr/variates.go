package expr

import "slices"

// Gamma draws float64 values from the gamma distribution of shape k and scale 1. k broadcasts to the shape.
func (r *Random) Gamma(k Array, shape ...int) Array {
	stream, shape := r.next(), slices.Clone(shape)
	return op("gamma", stream, shape).on(k, func(x *node) *node { return stream.Gamma(x, shape) })
}

// Poisson draws int64 counts with a mean, which broadcasts to the shape.
func (r *Random) Poisson(mean Array, shape ...int) Array {
	stream, shape := r.next(), slices.Clone(shape)
	return op("poisson", stream, shape).on(mean, func(x *node) *node { return stream.Poisson(x, shape) })
}

// Binomial draws the int64 number of successes among trials of probability p. Both broadcast to the shape.
func (r *Random) Binomial(trials, p Array, shape ...int) Array {
	stream, shape := r.next(), slices.Clone(shape)
	return op("binomial", stream, shape).pair(trials, p, func(n, x *node) *node { return stream.Binomial(n, x, shape) })
}
