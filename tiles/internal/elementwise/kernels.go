package elementwise

import (
	"sync"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// call is the work of one kernel: n adjacent elements of each operand.
type call struct {
	out unsafe.Pointer
	in  [3]unsafe.Pointer
	n   int
	err error
}

// kernel is a primitive in Go.
type kernel func(*call)

type primitive struct {
	arity  int
	kernel kernel
}

type table map[string]primitive

// kernels holds the primitives of each dtype, built on first use.
var kernels = [...]func() table{
	nd.Int8:    sync.OnceValue(integerTable[int8]),
	nd.Int16:   sync.OnceValue(integerTable[int16]),
	nd.Int32:   sync.OnceValue(integerTable[int32]),
	nd.Int64:   sync.OnceValue(integerTable[int64]),
	nd.Uint8:   sync.OnceValue(unsignedTable[uint8]),
	nd.Uint16:  sync.OnceValue(unsignedTable[uint16]),
	nd.Uint32:  sync.OnceValue(unsignedTable[uint32]),
	nd.Uint64:  sync.OnceValue(unsignedTable[uint64]),
	nd.Float32: sync.OnceValue(floatTable[float32]),
	nd.Float64: sync.OnceValue(floatTable[float64]),
}

type (
	integer interface {
		int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
	}
	float  interface{ float32 | float64 }
	number interface{ integer | float }
)

func elements[T nd.Element](p unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(p), n) }

func oneOperand[R, T nd.Element](c *call) (out []R, x []T) {
	return elements[R](c.out, c.n), elements[T](c.in[0], c.n)
}

func twoOperands[R, T nd.Element](c *call) (out []R, x, y []T) {
	return elements[R](c.out, c.n), elements[T](c.in[0], c.n), elements[T](c.in[1], c.n)
}

// each1 and each2 make a kernel of a function. The call for every element would
// dominate the cheapest primitives, which have loops of their own.
func each1[R, T nd.Element](f func(T) R) primitive {
	return primitive{1, func(c *call) {
		out, x := oneOperand[R, T](c)
		for i := range out {
			out[i] = f(x[i])
		}
	}}
}

func each2[T number](f func(x, y T) T) primitive {
	return primitive{2, func(c *call) {
		out, x, y := twoOperands[T, T](c)
		for i := range out {
			out[i] = f(x[i], y[i])
		}
	}}
}

func numberTable[T number]() table {
	return table{
		"add":        {2, add[T]},
		"subtract":   {2, subtract[T]},
		"multiply":   {2, multiply[T]},
		"square":     {1, square[T]},
		"equal":      {2, equal[T]},
		"not_equal":  {2, notEqual[T]},
		"less":       {2, less[T]},
		"less_equal": {2, lessEqual[T]},
		"maximum":    {2, maximum[T]},
		"minimum":    {2, minimum[T]},
	}
}

func add[T number](c *call) {
	out, x, y := twoOperands[T, T](c)
	for i := range out {
		out[i] = x[i] + y[i]
	}
}

func subtract[T number](c *call) {
	out, x, y := twoOperands[T, T](c)
	for i := range out {
		out[i] = x[i] - y[i]
	}
}

func multiply[T number](c *call) {
	out, x, y := twoOperands[T, T](c)
	for i := range out {
		out[i] = x[i] * y[i]
	}
}

func divide[T float](c *call) {
	out, x, y := twoOperands[T, T](c)
	for i := range out {
		out[i] = x[i] / y[i]
	}
}

func square[T number](c *call) {
	c.in[1] = c.in[0]
	multiply[T](c)
}

func equal[T number](c *call) {
	out, x, y := twoOperands[bool, T](c)
	for i := range out {
		out[i] = x[i] == y[i]
	}
}

func notEqual[T number](c *call) {
	out, x, y := twoOperands[bool, T](c)
	for i := range out {
		out[i] = x[i] != y[i]
	}
}

func less[T number](c *call) {
	out, x, y := twoOperands[bool, T](c)
	for i := range out {
		out[i] = x[i] < y[i]
	}
}

func lessEqual[T number](c *call) {
	out, x, y := twoOperands[bool, T](c)
	for i := range out {
		out[i] = x[i] <= y[i]
	}
}

func maximum[T number](c *call) {
	out, x, y := twoOperands[T, T](c)
	for i := range out {
		out[i] = max(x[i], y[i])
	}
}

func minimum[T number](c *call) {
	out, x, y := twoOperands[T, T](c)
	for i := range out {
		out[i] = min(x[i], y[i])
	}
}

func and[T integer](c *call) {
	out, x, y := twoOperands[T, T](c)
	for i := range out {
		out[i] = x[i] & y[i]
	}
}

func or[T integer](c *call) {
	out, x, y := twoOperands[T, T](c)
	for i := range out {
		out[i] = x[i] | y[i]
	}
}

func xor[T integer](c *call) {
	out, x, y := twoOperands[T, T](c)
	for i := range out {
		out[i] = x[i] ^ y[i]
	}
}

// where has no branch, since conditions are often unpredictable.
func where[T integer](c *call) {
	out, condition := oneOperand[T, uint8](c)
	x, y := elements[T](c.in[1], c.n), elements[T](c.in[2], c.n)
	for i := range out {
		out[i] = y[i] ^ (x[i]^y[i])&-T(condition[i])
	}
}
