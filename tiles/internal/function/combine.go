package function

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// number is an element with arithmetic. A bool is a uint8 that only min and max combine.
type number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// element is a number, real or complex.
type element interface {
	number | complex64 | complex128
}

// combiner says how an update changes a value.
type combiner int

const (
	add combiner = iota
	multiply
	least
	greatest
	leastNumber
	greatestNumber
	replace
)

// combinerNames are those of the reductions, in the combiners' order.
var combinerNames = []string{"sum", "prod", "min", "max", "fmin", "fmax"}

// combinerOf is the combiner that a call's Data names.
func combinerOf(spec Spec) (combiner, error) {
	op := slices.Index(combinerNames, string(spec.Call.GetData()))
	if op < 0 || spec.Out.DType == nd.Float16 {
		return 0, fmt.Errorf("function %q cannot combine %v by %q", spec.Call.GetName(), spec.Out.DType, spec.Call.GetData())
	}
	return combiner(op), nil
}

// combine is for single elements. The loops that matter spell out their operation instead.
func (a arithmeticOn[T]) combine(op combiner, old, v T) T {
	switch op {
	case add:
		return old + v
	case multiply:
		return old * v
	case replace:
		return v
	}
	return a.choose(op, old, v)
}

func chooseNumber[T number](op combiner, old, v T) T {
	switch op {
	case least:
		return min(old, v)
	case greatest:
		return max(old, v)
	}
	if isNaN(old) || (op == leastNumber && v < old) || (op == greatestNumber && v > old) {
		return v
	}
	return old
}

func chooseComplex[T complex64 | complex128](op combiner, old, v T) T {
	if nd.Displaces(complex128(v), complex128(old), op == greatest || op == greatestNumber, op == least || op == greatest) {
		return v
	}
	return old
}

func isNaN[T number](v T) bool { return v != v }

// combineRow sets out to old, changed by updates. Out may be either of them.
func (a arithmeticOn[T]) combineRow(op combiner, out, old, updates []T) {
	old, updates = old[:len(out)], updates[:len(out)]
	switch op {
	case add:
		for i := range out {
			out[i] = old[i] + updates[i]
		}
	case replace:
		copy(out, updates)
	default:
		for i := range out {
			out[i] = a.combine(op, old[i], updates[i])
		}
	}
}

// arithmetic is the functions that combine elements of one type.
type arithmetic interface {
	scan(b *Block, op combiner, axis, chunk int)
	segments(b *Block, op combiner)
	scatter(b *Block, op combiner, out []byte, rows, updates [2]int)
}

type arithmeticOn[T element] struct {
	// choose applies the combiners that order their operands.
	choose func(op combiner, old, v T) T
	// runExtreme, if set, is a quicker scan by least or greatest.
	runExtreme func(op combiner, out, in []T)
}

func ordered[T number]() arithmetic { return arithmeticOn[T]{chooseNumber[T], runExtreme[T]} }

var arithmetics = map[nd.DType]arithmetic{
	nd.Bool: ordered[uint8](), nd.Int8: ordered[int8](), nd.Int16: ordered[int16](),
	nd.Int32: ordered[int32](), nd.Int64: ordered[int64](), nd.Uint8: ordered[uint8](),
	nd.Uint16: ordered[uint16](), nd.Uint32: ordered[uint32](), nd.Uint64: ordered[uint64](),
	nd.Float32: ordered[float32](), nd.Float64: ordered[float64](),
	nd.Complex64:  arithmeticOn[complex64]{choose: chooseComplex[complex64]},
	nd.Complex128: arithmeticOn[complex128]{choose: chooseComplex[complex128]},
	// Halves are only ever replaced.
	nd.Float16: ordered[uint16](),
}
