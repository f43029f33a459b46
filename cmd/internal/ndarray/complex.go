package ndarray

import "github.com/troupe-array/troupe/plans/expr"

// ComplexPart is the view of a complex array's real parts, for 0, or of its imaginary ones, for 1.
// Unlike other views with a dtype of their own, it has an expression, and so leaves a lazy buffer lazy.
func (a *Array) ComplexPart(which int) *Array {
	v := a.with(2*a.offset+which, a.shape, a.strides)
	v.dtype = a.dtype.Part()
	for axis := range v.strides {
		v.strides[axis] *= 2
	}
	return v
}

// isComplexPart reports whether a is a view of a [Array.ComplexPart].
func (a *Array) isComplexPart() bool { return a.dtype != a.buffer.dtype && !a.buffer.pinned }

// numbers is the complex numbers of which a shows a part. The caller must release it.
func (a *Array) numbers() *Array {
	z := a.with(a.offset/2, a.shape, a.strides)
	z.dtype = a.buffer.dtype
	for axis := range z.strides {
		z.strides[axis] /= 2
	}
	return z
}

// complexPartOf is [Array.partOf] for a complex part.
func (a *Array) complexPartOf(whole expr.Array) expr.Array {
	z := a.numbers()
	defer z.Release()
	part := [...]func(expr.Array) expr.Array{expr.Array.Real, expr.Array.Imag}[a.offset%2]
	return part(z.partOf(whole)).WithPlace(a.space.host.Place())
}

// withComplexPart is [Array.withPart] for a complex part.
func (a *Array) withComplexPart(x expr.Array) expr.Array {
	z := a.numbers()
	defer z.Release()
	old := z.Snapshot()
	parts := [...]expr.Array{old.Real(), old.Imag()}
	parts[a.offset%2] = x
	return z.withPart(expr.FromParts(parts[0], parts[1]))
}
