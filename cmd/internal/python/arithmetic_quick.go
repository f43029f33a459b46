package python

import (
	"math"
	"math/bits"
)

// quickArithmetic does what machine arithmetic can do with no error. Otherwise it returns nil.
func quickArithmetic(op Op, x, y Value) Value {
	switch x := x.(type) {
	case Int:
		switch y := y.(type) {
		case Int:
			return quickInt(op, x, y)
		case Float:
			return quickFloat(op, Float(x), y)
		}
	case Float:
		switch y := y.(type) {
		case Float:
			return quickFloat(op, x, y)
		case Int:
			return quickFloat(op, x, Float(y))
		}
	}
	return nil
}

func quickFloat(op Op, x, y Float) Value {
	switch {
	case op == Add:
		return x + y
	case op == Mul:
		return x * y
	case op == Sub:
		return x - y
	case op == Div && y != 0:
		return x / y
	case op == Pow && y == 2 && x < 1e150 && x > -1e150:
		return x * x
	}
	return nil
}

func quickInt(op Op, x, y Int) Value {
	switch op {
	case Add:
		if sum := x + y; (sum > x) == (y > 0) {
			return sum
		}
	case Sub:
		if difference := x - y; (difference < x) == (y > 0) {
			return difference
		}
	case Mul:
		if high, low := bits.Mul64(magnitude(x), magnitude(y)); high == 0 && low <= math.MaxInt64 {
			return x * y
		}
	case FloorDiv, Mod:
		return quickDivision(op, x, y)
	case Div:
		if y != 0 && exactFloat(x) && exactFloat(y) {
			return Float(x) / Float(y)
		}
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	default:
		return quickPower(op, x, y)
	}
	return nil
}

func quickDivision(op Op, x, y Int) Value {
	if y == 0 || y == -1 {
		return nil
	}
	quotient, rest := x/y, x%y
	if rest != 0 && (rest < 0) != (y < 0) {
		quotient, rest = quotient-1, rest+y
	}
	if op == Mod {
		return rest
	}
	return quotient
}

// quickPower does shifts and small powers.
func quickPower(op Op, x, y Int) Value {
	switch {
	case y < 0 || y > 62:
	case op == RShift:
		return x >> y
	case op == LShift && x<<y>>y == x:
		return x << y
	case op == Pow && Int(bits.Len64(magnitude(x)))*y < 64:
		power := Int(1)
		for range y {
			power *= x
		}
		return power
	}
	return nil
}

func magnitude(x Int) uint64 {
	if x < 0 {
		return -uint64(x)
	}
	return uint64(x)
}

func exactFloat(x Int) bool { return magnitude(x) <= 1<<53 }
