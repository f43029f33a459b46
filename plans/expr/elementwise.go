package expr

import (
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Apply is the elementwise function that NumPy or scipy.special has by this name, such as
// "arctan2" or "erf". [Ufuncs] lists them, and the common ones are methods too.
func Apply(ufunc string, args ...Array) Array { return op(ufunc).ufunc(args...) }

// Ufuncs maps each name that [Apply] takes to its number of arguments.
func Ufuncs() map[string]int { return ops.Arities() }

func (c call) ufunc(args ...Array) Array {
	return c.of(args, func(x []*node) *node { return ops.Apply(c.name, x...) })
}

// Add is a + b.
func (a Array) Add(b Array) Array { return op("add").ufunc(a, b) }

// Sub is a - b.
func (a Array) Sub(b Array) Array { return op("subtract").ufunc(a, b) }

// Mul is a * b.
func (a Array) Mul(b Array) Array { return op("multiply").ufunc(a, b) }

// Div is a / b, in a float dtype.
func (a Array) Div(b Array) Array { return op("divide").ufunc(a, b) }

// FloorDiv is a / b, rounded down.
func (a Array) FloorDiv(b Array) Array { return op("floor_divide").ufunc(a, b) }

// Mod is the remainder of FloorDiv, which has b's sign.
func (a Array) Mod(b Array) Array { return op("remainder").ufunc(a, b) }

// Pow is a to the power b.
func (a Array) Pow(b Array) Array { return op("power").ufunc(a, b) }

// Maximum is the larger of a and b, or NaN if either is.
func (a Array) Maximum(b Array) Array { return op("maximum").ufunc(a, b) }

// Minimum is the smaller of a and b, or NaN if either is.
func (a Array) Minimum(b Array) Array { return op("minimum").ufunc(a, b) }

// Eq is a == b, for each element.
func (a Array) Eq(b Array) Array { return op("equal").ufunc(a, b) }

// Ne is a != b.
func (a Array) Ne(b Array) Array { return op("not_equal").ufunc(a, b) }

// Lt is a < b.
func (a Array) Lt(b Array) Array { return op("less").ufunc(a, b) }

// Le is a <= b.
func (a Array) Le(b Array) Array { return op("less_equal").ufunc(a, b) }

// Gt is a > b.
func (a Array) Gt(b Array) Array { return op("greater").ufunc(a, b) }

// Ge is a >= b.
func (a Array) Ge(b Array) Array { return op("greater_equal").ufunc(a, b) }

// And is a & b, for booleans and integers.
func (a Array) And(b Array) Array { return op("bitwise_and").ufunc(a, b) }

// Or is a | b, for booleans and integers.
func (a Array) Or(b Array) Array { return op("bitwise_or").ufunc(a, b) }

// Not negates booleans, and inverts the bits of integers.
func (a Array) Not() Array { return op("invert").ufunc(a) }

// Neg is -a.
func (a Array) Neg() Array { return op("negative").ufunc(a) }

// Abs is the absolute value.
func (a Array) Abs() Array { return op("absolute").ufunc(a) }

// Sqrt is the square root.
func (a Array) Sqrt() Array { return op("sqrt").ufunc(a) }

// Exp is e to the power a.
func (a Array) Exp() Array { return op("exp").ufunc(a) }

// Log is the natural logarithm.
func (a Array) Log() Array { return op("log").ufunc(a) }

// AsType converts a to a dtype. A weak scalar must fit it, as in np.array(300, dtype="uint8").
// A real dtype takes the real part of a complex array.
func (a Array) AsType(dtype tiles.DType) Array {
	return op("astype", dtype).on(a, func(x *node) *node { return ops.AsType(x, dtype) })
}

// Into is a as NumPy writes a result to out, in out += b or with out=: of out's shape and dtype.
// It is a TypeError for that dtype to be of a lower kind, as an integer is than a float.
func (a Array) Into(out Array) Array { return op("into").pair(a, out, ops.Into) }

// ResultType is the dtype in which arrays meet.
func ResultType(first Array, others ...Array) (tiles.DType, error) {
	return op("result_type").of(append([]Array{first}, others...), func(x []*node) *node {
		return ops.Zeros(ops.ResultType(x...), nil)
	}).DType()
}

// Where takes a where the condition is not zero, and b elsewhere.
func Where(condition, a, b Array) Array {
	return op("where").of([]Array{condition, a, b}, func(x []*node) *node { return ops.Where(x[0], x[1], x[2]) })
}

// Clip limits a to the range from lo to hi. Both are optional.
func (a Array) Clip(lo, hi Array) Array {
	return op("clip").of([]Array{a, optional(lo), optional(hi)}, func(x []*node) *node { return ops.Clip(x[0], x[1], x[2]) })
}

// Round rounds to a number of decimals, which may be negative, with ties to even.
func (a Array) Round(decimals int) Array {
	return op("round", decimals).on(a, func(x *node) *node { return ops.Round(x, decimals) })
}

// NanToNum replaces NaN and the two infinities. Each replacement is optional:
// the defaults are zero and the dtype's finite limits.
func (a Array) NanToNum(nan, posInf, negInf Array) Array {
	args := []Array{a, optional(nan), optional(posInf), optional(negInf)}
	return op("nan_to_num").of(args, func(x []*node) *node { return ops.NanToNum(x[0], x[1], x[2], x[3]) })
}

// IsClose tests |a - b| <= atol + rtol*|b|. NumPy's defaults are 1e-5, 1e-8 and false.
func (a Array) IsClose(b Array, rtol, atol float64, equalNaN bool) Array {
	return op("isclose", rtol, atol, equalNaN).pair(a, b, func(x, y *node) *node { return ops.IsClose(x, y, rtol, atol, equalNaN) })
}
