package python

import (
	"math"
	"math/bits"
)

// quickArithmetic does what machine arithmetic can do with no error. Otherwise it returns nil.
func (n *numbers) quickArithmetic(op Op, left, right Value) Value {
	x, xFloat := left.(Float)
	y, yFloat := right.(Float)
	if !xFloat || !yFloat {
		i, xInt := left.(Int)
		j, yInt := right.(Int)
		switch {
		case xInt && yInt && op == Div && exactFloat(i) && exactFloat(j):
			x, y = Float(i), Float(j)
		case xInt && yInt:
			if z, ok := quickInt(op, i, j); ok {
				return n.NewInt(z)
			}
			return nil
		case xInt && yFloat:
			x = Float(i)
		case xFloat && yInt:
			y = Float(j)
		default:
			return nil
		}
	}
	if z, ok := quickFloat(op, x, y); ok {
		return n.NewFloat(z)
	}
	return nil
}

func quickFloat(op Op, x, y Float) (z Float, ok bool) {
	switch op {
	case Mul:
		return Float(x * y), true //nolint:unconvert // the conversion forbids fusing with a later sum
	case Add:
		return x + y, true
	case Sub:
		return x - y, true
	case Div:
		return x / y, y != 0
	}
	return x * x, op == Pow && y == 2 && x*x < 1e300
}

func quickInt(op Op, x, y Int) (z Int, ok bool) {
	switch op {
	case Add:
		return x + y, (x+y > x) == (y > 0)
	case Sub:
		return x - y, (x-y < x) == (y > 0)
	case Mul:
		high, low := bits.Mul64(magnitude(x), magnitude(y))
		return x * y, high == 0 && low <= math.MaxInt64
	case FloorDiv, Mod:
		return quickDivision(op, x, y)
	case And:
		return x & y, true
	case Or:
		return x | y, true
	case Xor:
		return x ^ y, true
	}
	return quickPower(op, x, y)
}

func quickDivision(op Op, x, y Int) (z Int, ok bool) {
	if y == 0 || y == -1 {
		return 0, false
	}
	quotient, rest := x/y, x%y
	if rest != 0 && (rest < 0) != (y < 0) {
		quotient, rest = quotient-1, rest+y
	}
	if op == Mod {
		return rest, true
	}
	return quotient, true
}

// quickPower does shifts and small powers.
func quickPower(op Op, x, y Int) (z Int, ok bool) {
	switch {
	case y < 0 || y > 62:
	case op == RShift:
		return x >> y, true
	case op == LShift && x<<y>>y == x:
		return x << y, true
	case op == Pow && Int(bits.Len64(magnitude(x)))*y < 64:
		power := Int(1)
		for range y {
			power *= x
		}
		return power, true
	}
	return 0, false
}

func magnitude(x Int) uint64 {
	if x < 0 {
		return -uint64(x)
	}
	return uint64(x)
}

func exactFloat(x Int) bool { return magnitude(x) <= 1<<53 }
