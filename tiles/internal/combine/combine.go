// Package combine has the ways in which an update changes a value, for scans and scatters.
package combine

import (
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Real is an element that has an order. A bool is a uint8 that only [Least] and [Greatest] combine.
type Real interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// Element is a number, real or complex.
type Element interface {
	Real | complex64 | complex128
}

// Op says how an update changes a value.
type Op int

// LeastNumber and GreatestNumber prefer any number to NaN.
const (
	Add Op = iota
	Multiply
	Least
	Greatest
	LeastNumber
	GreatestNumber
	Subtract
)

// Reduction is the op of the reduction with a name.
func Reduction(name string) (_ Op, ok bool) {
	i := slices.Index([]string{"sum", "prod", "min", "max", "fmin", "fmax"}, name)
	return Op(i), i >= 0
}

// Ufunc is the op of NumPy's ufunc with a name.
func Ufunc(name string) (_ Op, ok bool) {
	i := slices.Index([]string{"add", "multiply", "minimum", "maximum", "fmin", "fmax", "subtract"}, name)
	return Op(i), i >= 0
}

// Rules apply the ops to elements of one type.
type Rules[T Element] struct {
	// choose applies the ops that order their operands.
	choose func(op Op, old, v T) T
}

// Reals are the rules of a real type.
func Reals[T Real]() Rules[T] { return Rules[T]{chooseReal[T]} }

// Complexes are the rules of a complex type.
func Complexes[T complex64 | complex128]() Rules[T] { return Rules[T]{chooseComplex[T]} }

// One is for single elements. The loops that matter spell out their operation instead.
func (r Rules[T]) One(op Op, old, v T) T {
	switch op {
	case Add:
		return old + v
	case Subtract:
		return old - v
	case Multiply:
		return old * v
	}
	return r.choose(op, old, v)
}

// Row sets out to old, changed by updates. Out may be either of them.
func (r Rules[T]) Row(op Op, out, old, updates []T) {
	old, updates = old[:len(out)], updates[:len(out)]
	switch op {
	case Add:
		for i := range out {
			out[i] = old[i] + updates[i]
		}
	case Subtract:
		for i := range out {
			out[i] = old[i] - updates[i]
		}
	case Multiply:
		for i := range out {
			out[i] = old[i] * updates[i]
		}
	default:
		for i := range out {
			out[i] = r.choose(op, old[i], updates[i])
		}
	}
}

func chooseReal[T Real](op Op, old, v T) T {
	switch op {
	case Least:
		return min(old, v)
	case Greatest:
		return max(old, v)
	}
	if isNaN(old) || (op == LeastNumber && v < old) || (op == GreatestNumber && v > old) {
		return v
	}
	return old
}

func chooseComplex[T complex64 | complex128](op Op, old, v T) T {
	if nd.Displaces(complex128(v), complex128(old), op == Greatest || op == GreatestNumber, op == Least || op == Greatest) {
		return v
	}
	return old
}

func isNaN[T Real](v T) bool { return v != v }
