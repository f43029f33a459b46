// Package variates draws the numbers that NumPy's generators draw.
//
// A [Source] is a stream of bits, PCG64 or MT19937. A [Sampler] turns it into the values of one
// distribution, and takes exactly the bits that NumPy takes, so the next draw agrees too. Integers are
// NumPy's. A float that went through a logarithm or a power may differ in its last place, as it
// does between NumPy's own builds. The bits are not fit for cryptography.
//
// A product is converted to its own type before it is added, which keeps arm64 from fusing the two.
//
// Seam: for the kernels, the planner and the script bindings. Programs use the Generator of package expr.
package variates

//go:generate go run -C ../internal/asmgen ./variates
