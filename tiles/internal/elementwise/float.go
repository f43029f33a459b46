package elementwise

import "math"

// The functions of floats. A float32 goes through float64.
var (
	unaryFunctions = map[string]func(float64) float64{
		"cbrt": math.Cbrt, "exp": exp, "exp2": math.Exp2, "expm1": math.Expm1,
		"log": log, "log1p": math.Log1p, "log2": log2, "log10": log10,
		"sin": sin, "cos": cos, "tan": tan,
		"arcsin": arcsin, "arccos": arccos, "arctan": math.Atan,
		"sinh": sinh, "cosh": cosh, "tanh": math.Tanh,
		"arcsinh": math.Asinh, "arccosh": math.Acosh, "arctanh": math.Atanh,
		"floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc, "rint": math.RoundToEven,
		"erf": math.Erf, "erfc": math.Erfc, "gammaln": gammaln,
	}
	binaryFunctions = map[string]func(x, y float64) float64{
		"power": power, "arctan2": arctan2, "hypot": math.Hypot, "fmod": fmod,
		"fmax": func(x, y float64) float64 { return unlessNaN(max(x, y), x, y) },
		"fmin": func(x, y float64) float64 { return unlessNaN(min(x, y), x, y) },
	}
)

func floatTable[T float]() table {
	t := numberTable[T]()
	for op, f := range unaryFunctions {
		t[op] = primitive{1, func(c *call) {
			out, x := oneOperand[T, T](c)
			for i := range out {
				out[i] = T(f(float64(x[i])))
			}
		}}
	}
	for op, f := range binaryFunctions {
		t[op] = each2(func(x, y T) T { return T(f(float64(x), float64(y))) })
	}
	t["divide"] = primitive{2, divide[T]}
	t["sqrt"] = primitive{1, sqrt[T]}
	t["floor_divide"] = each2(floatFloorDivide[T])
	t["remainder"] = each2(floatRemainder[T])
	return t
}

func sqrt[T float](c *call) {
	out, x := oneOperand[T, T](c)
	for i := range out {
		out[i] = T(math.Sqrt(float64(x[i])))
	}
}

// unlessNaN is v, or the other one if x or y is NaN.
func unlessNaN(v, x, y float64) float64 {
	switch {
	case math.IsNaN(x):
		return y
	case math.IsNaN(y):
		return x
	}
	return v
}

// fmod is [math.Mod], which takes a step for each bit of the quotient.
func fmod(x, y float64) float64 {
	size, divisor := math.Abs(x), math.Abs(y)
	quotient := math.Trunc(size / divisor)
	if !(quotient < 0x1p52 && divisor <= math.MaxFloat64) {
		return math.Mod(x, y)
	}
	rest := math.FMA(-quotient, divisor, size)
	if rest < 0 { // the division rounded up to an integer
		rest = math.FMA(1-quotient, divisor, size)
	}
	return math.Copysign(rest, x)
}

// floatRemainder has the sign of y.
func floatRemainder[T float](x, y T) T {
	rest := T(fmod(float64(x), float64(y)))
	switch {
	case rest == 0:
		return T(math.Copysign(0, float64(y)))
	case (rest < 0) != (y < 0):
		return rest + y
	}
	return rest
}

// floatFloorDivide agrees with floatRemainder, as floor(x/y) would not.
func floatFloorDivide[T float](x, y T) T {
	if y == 0 {
		return x / y
	}
	rest := T(fmod(float64(x), float64(y)))
	quotient := (x - rest) / y
	if rest != 0 && (rest < 0) != (y < 0) {
		quotient--
	}
	if quotient == 0 {
		return T(math.Copysign(0, float64(x/y)))
	}
	whole := T(math.Floor(float64(quotient)))
	if quotient-whole > 0.5 {
		whole++
	}
	return whole
}
