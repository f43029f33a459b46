package numpy

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/python/rounded"
	"github.com/troupe-array/troupe/tiles"
)

// A job for each sum of two numbers would make a loop over elements thousands of times
// slower than Python's. So the common operations on known scalars are done here, at once.
// Each function returns nil for what it leaves to package expr, errors included.

// quickOperand is a number, and its dtype or, for a Python int or float, 0.
func quickOperand(v python.Value) (python.Value, tiles.DType) {
	switch n := v.(type) {
	case *array:
		return n.number, n.dtype
	case python.Bool:
		return v, tiles.Bool
	case python.Int, python.Float:
		return v, 0
	}
	return nil, 0
}

func asFloat(number python.Value) (float64, bool) {
	if f, ok := number.(python.Float); ok {
		return float64(f), true
	}
	n, ok := asInt(number)
	return float64(n), ok
}

func asInt(number python.Value) (int64, bool) {
	if number == python.Bool(true) {
		return 1, true
	}
	n, ok := number.(python.Int)
	return int64(n), ok || number == python.Bool(false)
}

// quickDType is the dtype in which two numbers meet, or 0 if that takes the full rules.
func quickDType(s, t tiles.DType, anyFloat bool) tiles.DType {
	wide, narrow := max(s, t), min(s, t)
	switch {
	case wide == tiles.Float64, anyFloat && wide.Kind() != 'f':
		return tiles.Float64
	case wide <= tiles.Bool && narrow == 0:
		return tiles.Int64
	case narrow <= tiles.Bool, wide.Kind() == narrow.Kind():
		return wide
	}
	return 0
}

func (s *Session) quickBinary(op python.Op, x, y python.Value) python.Value {
	a, aType := quickOperand(x)
	b, bType := quickOperand(y)
	if a == nil || b == nil {
		return nil
	}
	m, aIsInt := asInt(a)
	n, bIsInt := asInt(b)
	f, aOK := asFloat(a)
	g, bOK := asFloat(b)
	switch dtype := quickDType(aType, bType, !aIsInt || !bIsInt); {
	case !aOK || !bOK || dtype == 0 || dtype == tiles.Float16:
		return nil
	case dtype == tiles.Float32:
		return s.quickFloats(op, dtype, float64(float32(f)), float64(float32(g)))
	case dtype == tiles.Float64, op == python.Div && (dtype == tiles.Bool || holds(dtype, m) && holds(dtype, n)):
		return s.quickFloats(op, tiles.Float64, f, g)
	case op.IsComparison():
		return s.scalarOf(tiles.Bool, compare(op, m, n))
	case dtype == tiles.Bool:
		if bit, ok := integerResult(op, m, n); ok && op >= python.And {
			return s.scalarOf(dtype, python.Bool(bit != 0))
		}
	case holds(dtype, m) && holds(dtype, n):
		if result, ok := integerResult(op, m, n); ok && holds(dtype, result) {
			return s.scalarOf(dtype, python.Int(result))
		}
	}
	return nil
}

func compare[T int64 | float64](op python.Op, x, y T) python.Bool {
	return [...]python.Bool{x == y, x != y, x < y, x <= y, x > y, x >= y}[op-python.Eq]
}

// integerResult wraps around in 64 bits.
func integerResult(op python.Op, m, n int64) (int64, bool) {
	switch {
	case op == python.Add:
		return m + n, true
	case op == python.Sub:
		return m - n, true
	case op == python.Mul:
		return m * n, true
	case op == python.And:
		return m & n, true
	case op == python.Or:
		return m | n, true
	case op == python.Xor:
		return m ^ n, true
	case op == python.Pow && n == 2:
		return m * m, true
	case op == python.LShift && n >= 0:
		return m << n, true
	case op == python.RShift && n >= 0:
		return m >> n, true
	case (op == python.Mod || op == python.FloorDiv) && n > 0:
		quotient, rest := m/n, m%n
		if rest < 0 {
			quotient, rest = quotient-1, rest+n
		}
		if op == python.Mod {
			return rest, true
		}
		return quotient, true
	}
	return 0, false
}

// quickFloats works in float64, from which the basic operations round correctly to float32.
func (s *Session) quickFloats(op python.Op, dtype tiles.DType, f, g float64) python.Value {
	switch {
	case op.IsComparison():
		return s.scalarOf(tiles.Bool, compare(op, f, g))
	case op == python.Add:
		return s.floatScalar(dtype, f+g)
	case op == python.Sub:
		return s.floatScalar(dtype, f-g)
	case op == python.Mul:
		return s.floatScalar(dtype, f*g)
	case op == python.Div:
		return s.floatScalar(dtype, f/g)
	case op == python.Pow && g == 2:
		return s.floatScalar(dtype, f*f)
	case op == python.Pow:
		return s.floatScalar(dtype, rounded.Pow(f, g))
	case (op == python.Mod || op == python.FloorDiv) && dtype == tiles.Float64:
		if result, err := s.th.Binary(op, python.Float(f), python.Float(g)); err == nil {
			return s.scalarOf(dtype, result)
		}
	}
	return nil
}

func (s *Session) floatScalar(dtype tiles.DType, f float64) python.Value {
	if dtype == tiles.Float32 {
		f = float64(float32(f))
	}
	return s.scalarOf(dtype, python.Float(f))
}

var unaryFloats = map[string]func(float64) float64{
	"negative": func(f float64) float64 { return -f }, "square": func(f float64) float64 { return f * f },
	"absolute": math.Abs, "floor": math.Floor, "ceil": math.Ceil, "rint": math.RoundToEven, "sqrt": math.Sqrt,
	"exp": rounded.Exp, "log": rounded.Log, "log2": rounded.Log2, "log10": rounded.Log10,
	"sin": rounded.Sin, "cos": rounded.Cos, "tan": rounded.Tan, "arctan": rounded.Atan,
}

// keepsIntegers lists the functions of unaryFloats whose result for an integer is no float.
var keepsIntegers = map[string]bool{"negative": true, "square": true, "absolute": true, "floor": true, "ceil": true}

func (s *Session) quickUnary(ufunc string, x python.Value) python.Value {
	number, dtype := quickOperand(x)
	switch n := number.(type) {
	case python.Float:
		if ufunc == "isnan" {
			return s.scalarOf(tiles.Bool, python.Bool(n != n))
		}
		if f := unaryFloats[ufunc]; f != nil && dtype != tiles.Float16 {
			return s.floatScalar(quickDType(dtype, 0, true), f(float64(n)))
		}
	case python.Int:
		switch f := unaryFloats[ufunc]; {
		case dtype != 0 && dtype != tiles.Int64:
		case ufunc == "negative", ufunc == "absolute" && n < 0:
			return s.scalarOf(tiles.Int64, -n)
		case ufunc == "absolute":
			return s.scalarOf(tiles.Int64, n)
		case f != nil && !keepsIntegers[ufunc]:
			return s.floatScalar(tiles.Float64, f(float64(n)))
		}
	case python.Bool:
		if ufunc == "invert" || ufunc == "logical_not" {
			return s.scalarOf(tiles.Bool, !n)
		}
	}
	return nil
}

// quickCall is a ufunc called by its name.
func (s *Session) quickCall(ufunc string, args []python.Value) python.Value {
	if len(args) == 1 {
		return s.quickUnary(ufunc, args[0])
	}
	if op := slices.Index(operators[:python.Neg], ufunc); op >= 0 && len(args) == 2 {
		return s.quickBinary(python.Op(op), args[0], args[1])
	}
	return nil
}
