package spectral

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/fourier"
)

// A line that no task can hold is transformed in passes. They are the kernel's own methods, with arrays for panels.

const (
	// Up to shortLine points there is nothing to gain.
	shortLine = 1024
	// Past longestChirp, the kernel's tables for a length that is not smooth are too large to lie outside the budget.
	longestChirp = 1 << 18
)

// fits reports whether a task that may hold so many bytes can transform a line.
func (t transform) fits(x *node, task int) bool {
	dtype, shape := t.result(x)
	line := fourier.Transform{Kind: t.kind, N: t.n, Columns: graph.Count(shape[t.axis+1:]) > 1}
	need := 2*x.Shape[t.axis]*x.DType.Size() + shape[t.axis]*dtype.Size() + line.LineScratch(dtype.Part().Size())
	return t.n <= shortLine || need <= task && (t.n <= longestChirp || fourier.IsSmooth(t.n))
}

func (t transform) inPasses(x *node) *node {
	whole := transform{fourier.Forward, t.n, t.axis, t.scale}
	switch {
	case t.kind == fourier.RealToHalf && t.n%2 == 0:
		return t.pairedToHalf(x)
	case t.kind == fourier.HalfToReal && t.n%2 == 0:
		return t.pairedToReal(x)
	case t.kind == fourier.RealToHalf:
		return ops.Range(whole.of(x), t.axis, 0, t.n/2+1)
	case t.kind == fourier.HalfToReal:
		whole.kind = fourier.Inverse
		return ops.Real(whole.of(ops.Concatenate([]*node{x, t.mirrored(ops.Range(x, t.axis, 1, x.Shape[t.axis]))}, t.axis)))
	case fourier.IsSmooth(t.n):
		return t.folded(x)
	}
	return t.chirped(x)
}

// along is a table for the axes from the transform's on, shaped to broadcast against x.
func (t transform) along(x, table *node) *node {
	return graph.Reshape(table, slices.Concat(table.Shape, calls.Ones(x.Rank()-t.axis-table.Rank())))
}

// roots is the nth root of unity to some powers, in the transform's direction and x's precision.
func (t transform) roots(x, powers *node, n int) *node {
	roots := graph.Call(calls.Builtin("roots", n), ops.ComplexFor(x.DType), powers.Shape, graph.Hints{Cost: 12}, calls.Aligned(powers))
	if t.kind.IsInverse() {
		roots = ops.Conj(roots)
	}
	return t.along(x, roots)
}

// part is a complex transform in t's direction.
func (t transform) part(x *node, axis int, scale float64) *node {
	if t.kind.IsInverse() {
		return transform{fourier.Inverse, x.Shape[axis], axis, scale}.of(x)
	}
	return transform{fourier.Forward, x.Shape[axis], axis, scale}.of(x)
}

func (t transform) folded(x *node) *node {
	rows := fourier.Fold(t.n, 1)
	columns := t.n / rows
	z := t.part(graph.Reshape(x, slices.Concat(x.Shape[:t.axis], []int{rows, columns}, x.Shape[t.axis+1:])), t.axis, 1)
	z = t.part(ops.Mul(z, t.roots(z, ops.Outer(graph.Iota(rows), graph.Iota(columns)), t.n)), t.axis+1, t.scale)
	return graph.Reshape(ops.SwapAxes(z, t.axis, t.axis+1), x.Shape)
}

func (t transform) chirped(x *node) *node {
	const longest = 1 << 32 // whose squares have 64 bits
	if t.n > longest {
		graph.Fail(tiles.ErrValue, "a transform of over 2**32 points needs a length with no large prime factor, and %d has one; pad it", t.n)
	}
	length, k := fourier.PaddedLength(2*t.n-1), ops.Cast(graph.Iota(t.n), tiles.Uint64)
	chirp := t.roots(x, ops.Mul(k, k), 2*t.n)
	line := ops.Conj(ops.Ravel(chirp))
	wrapped := ops.Concatenate([]*node{resized(line, 0, length-t.n+1), ops.Flip(ops.Range(line, 0, 1, t.n), nil)}, 0)
	response := t.along(x, transform{fourier.Forward, length, 0, 1}.of(wrapped))
	spectrum := transform{fourier.Forward, length, t.axis, 1}.of(resized(ops.Mul(x, chirp), t.axis, length))
	convolved := transform{fourier.Inverse, length, t.axis, t.scale / float64(length)}.of(ops.Mul(spectrum, response))
	return ops.Mul(ops.Range(convolved, t.axis, 0, t.n), chirp)
}

func (t transform) mirrored(z *node) *node { return ops.Conj(ops.Flip(z, []int{t.axis})) }

// untangled goes between the transform of reals taken in pairs, with its first point again at its end, and twice their own.
func (t transform) untangled(z *node) *node {
	mirror, turns := t.mirrored(z), t.roots(z, ops.ArangeInts(tiles.Int64, int64(t.n/2), int64(3*t.n/2+1), 2), 2*t.n)
	return ops.Add(ops.Add(z, mirror), ops.Mul(turns, ops.Sub(z, mirror)))
}

func (t transform) pairedToHalf(x *node) *node {
	z := t.part(ops.FromParts(graph.Slice(x, t.axis, 0, 2, t.n/2), graph.Slice(x, t.axis, 1, 2, t.n/2)), t.axis, t.scale/2)
	return t.untangled(ops.Concatenate([]*node{z, ops.Range(z, t.axis, 0, 1)}, t.axis))
}

func (t transform) pairedToReal(x *node) *node {
	half := t.n / 2
	end := func(at int) *node { return complexes(ops.Real(ops.Range(x, t.axis, at, at+1))) }
	z := t.untangled(ops.Concatenate([]*node{end(0), ops.Range(x, t.axis, 1, half), end(half)}, t.axis))
	z = t.part(ops.Range(z, t.axis, 0, half), t.axis, t.scale)
	return graph.Reshape(ops.Stack([]*node{ops.Real(z), ops.Imag(z)}, t.axis+1), calls.With(x.Shape, t.axis, t.n))
}
