package elementwise

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

func integerTable[T integer]() table {
	t := numberTable[T]()
	t["floor_divide"] = primitive{2, floorDivide[T]}
	t["remainder"] = primitive{2, remainder[T]}
	t["power"] = primitive{2, integerPower[T]}
	t["fmod"] = each2(func(x, y T) T {
		if y == 0 {
			return 0
		}
		return x % y
	})
	t["reciprocal"] = each1(func(x T) T { return truncate[T](1 / float64(x)) })
	// As a uint64, a negative count is past the width too.
	t["right_shift"] = each2(func(x, y T) T { return x >> uint64(y) })
	return t
}

// unsignedTable adds the primitives that signed integers share with unsigned ones.
func unsignedTable[T integer]() table {
	t := integerTable[T]()
	t["left_shift"] = each2(func(x, y T) T { return x << uint64(y) })
	t["bitwise_and"] = primitive{2, and[T]}
	t["bitwise_or"] = primitive{2, or[T]}
	t["bitwise_xor"] = primitive{2, xor[T]}
	t[opWhere] = primitive{3, where[T]}
	return t
}

// floored divides, rounding down. Division by zero gives zeros.
func floored[T integer](x, y T) (quotient, rest T) {
	if y == 0 {
		return 0, 0
	}
	quotient, rest = x/y, x%y
	if rest != 0 && rest^y < 0 {
		return quotient - 1, rest + y
	}
	return quotient, rest
}

func floorDivide[T integer](c *call) {
	out, x, y := twoOperands[T, T](c)
	for i := range out {
		out[i], _ = floored(x[i], y[i])
	}
}

func remainder[T integer](c *call) {
	out, x, y := twoOperands[T, T](c)
	for i := range out {
		_, out[i] = floored(x[i], y[i])
	}
}

func integerPower[T integer](c *call) {
	out, x, y := twoOperands[T, T](c)
	for i := range out {
		if y[i] < 0 {
			c.err = fmt.Errorf("%w: integers to negative integer powers are not allowed (%d ** %d); "+
				"convert the base to a float first", nd.ErrValue, x[i], y[i])
			return
		}
		product := T(1)
		for base, exponent := x[i], y[i]; exponent != 0; base, exponent = base*base, exponent>>1 {
			if exponent&1 != 0 {
				product *= base
			}
		}
		out[i] = product
	}
}

// truncate converts a float to an integer. Go and NumPy leave the result for a
// value out of range to the processor; this is x86's on every processor.
func truncate[T integer](v float64) T {
	top := uint64(^T(0)) // all ones if T is signed
	switch {
	case ^T(0) > 0 && top == math.MaxUint64 && v >= 0x1p63:
		return T(uint64(truncateTo(v-0x1p63, math.MinInt64)) ^ 1<<63)
	case top == math.MaxUint32 || unsafe.Sizeof(T(0)) == 8:
		return T(truncateTo(v, math.MinInt64))
	}
	return T(truncateTo(v, math.MinInt32))
}

// truncateTo converts to the signed type whose least value is lowest.
func truncateTo(v float64, lowest int64) int64 {
	if math.Abs(v) < -float64(lowest) {
		return int64(v)
	}
	return lowest
}
