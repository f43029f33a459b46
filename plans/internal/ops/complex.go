package ops

import (
	"math"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Real is the real part of x.
func Real(x *Node) *Node {
	if !x.DType.IsComplex() {
		return x
	}
	return part(x, 0)
}

// Imag is the imaginary part of x, which is zero for a real dtype.
func Imag(x *Node) *Node {
	if !x.DType.IsComplex() {
		return Zeros(x.DType, x.Shape)
	}
	return part(x, 1)
}

func part(z *Node, which int) *Node {
	t := z.DType.Part()
	if known := Constant(z); known != nil {
		return graph.Broadcast(Const(t, tiles.WrapBytes(t, known.Bytes(), 2).Float64(which)), z.Shape)
	}
	if isJoined(z) {
		return graph.Broadcast(z.Args[which], z.Shape)
	}
	return graph.Map([]string{"real", "imag"}[which], t, z)
}

func isJoined(z *Node) bool {
	code := z.Op.GetMap().GetCode()
	return len(code) == 3 && len(z.Args) == 2 && code[2].GetOp() == "complex"
}

// FromParts is re + im·i, with each part exactly as it is given.
func FromParts(re, im *Node) *Node {
	t := ComplexFor(ResultType(re, im))
	return graph.Map("complex", t, Cast(re, t.Part()), Cast(im, t.Part()))
}

// Partwise applies to each part of a complex x a function that treats them alike and apart.
func Partwise(x *Node, f func(part *Node) *Node) *Node {
	if !x.DType.IsComplex() {
		return f(x)
	}
	return FromParts(f(Real(x)), f(Imag(x)))
}

// Conj is the complex conjugate. A real array is its own.
func Conj(x *Node) *Node {
	if !x.DType.IsComplex() {
		return x
	}
	return graph.Map("conjugate", x.DType, Strong(x))
}

// overReal is what is left of a complex division when the divisor is real. Its products with zero spread a NaN as NumPy's do.
func overReal(z, by *Node) *Node {
	x, y, zero, scale := Real(z), Imag(z), Apply("copysign", Const(by.DType, 0), by), Apply("reciprocal", by)
	return FromParts(Mul(Add(x, Mul(y, zero)), scale), Mul(Sub(y, Mul(x, zero)), scale))
}

// Angle is the argument of x, from -π to π, or in degrees.
func Angle(x *Node, degrees bool) *Node {
	im := Int(0)
	if x = Strong(x); x.DType.IsComplex() {
		im = Imag(x)
	}
	angle := Apply("arctan2", im, Real(x))
	if degrees {
		return Mul(angle, Float(180/math.Pi))
	}
	return angle
}

// SquaredSize is |x|², with no square root.
func SquaredSize(x *Node) *Node {
	if !x.DType.IsComplex() {
		return Apply("square", x)
	}
	return Add(Apply("square", Real(x)), Apply("square", Imag(x)))
}

// NeedReal fails if a function of real numbers is given complex ones, or times. Nil is no array.
func NeedReal(name string, arrays ...*Node) {
	for _, x := range arrays {
		if x != nil && x.DType.IsComplex() {
			graph.Fail(tiles.ErrType, "%s is not defined for %v; take the real part or the absolute value first", name, x.DType)
		}
		if x != nil && x.DType.IsTime() {
			graph.Fail(tiles.ErrType, "%s is not defined for %v; convert it to numbers with astype", name, x.DType)
		}
	}
}

// multipliedBelow is the size of a whole exponent from which a complex power is no longer a product, as in NumPy.
const multipliedBelow = 100

// constantComplexPower is a cheaper form of z**exponent, or nil.
func constantComplexPower(z *Node, exponent complex128) *Node {
	switch n := real(exponent); {
	case exponent == 0.5:
		return graph.Map("sqrt", z.DType, z)
	case imag(exponent) != 0 || n != math.Trunc(n) || math.Abs(n) >= multipliedBelow:
		return nil
	case n == 0:
		return Full(Const(z.DType, 1), z.Shape)
	case n < 0:
		return graph.Map("reciprocal", z.DType, constantComplexPower(z, -exponent))
	}
	var power *Node
	for n := int(real(exponent)); n > 0; n, z = n>>1, graph.Map("square", z.DType, z) {
		if n&1 != 0 && power != nil {
			power = graph.Map("multiply", z.DType, power, z)
		} else if n&1 != 0 {
			power = z
		}
	}
	return power
}

// IsNearlyReal tests whether all imaginary parts are below a tolerance, which above 1 counts the dtype's epsilons.
func IsNearlyReal(x *Node, tolerance float64) *Node {
	if !x.DType.IsComplex() {
		return Bool(true)
	}
	if tolerance > 1 {
		tolerance *= map[tiles.DType]float64{tiles.Complex64: 0x1p-23, tiles.Complex128: 0x1p-52}[x.DType]
	}
	return Reduce("all", Apply("less", Apply("absolute", Imag(x)), Float(tolerance)), ReduceOptions{})
}
