package function

import (
	"fmt"

	"github.com/troupe-array/troupe/tiles/internal/combine"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// combinerOf is the op that a call's Data names.
func combinerOf(spec Spec) (combine.Op, error) {
	op, ok := combine.Reduction(string(spec.Call.GetData()))
	if !ok || arithmetics[spec.Out.DType] == nil {
		return 0, fmt.Errorf("function %q cannot combine %v by %q", spec.Call.GetName(), spec.Out.DType, spec.Call.GetData())
	}
	return op, nil
}

// arithmeticOn is for elements of one type.
type arithmeticOn[T combine.Element] struct {
	combine.Rules[T]
	// runExtreme, if set, is a quicker scan by least or greatest.
	runExtreme func(op combine.Op, out, in []T)
}

// arithmetic is the functions that combine neighbouring elements.
type arithmetic interface {
	scan(b *Block, op combine.Op, axis, chunk int)
	segments(b *Block, op combine.Op)
}

func ordered[T combine.Real]() arithmetic { return arithmeticOn[T]{combine.Reals[T](), runExtreme[T]} }

var arithmetics = map[nd.DType]arithmetic{
	nd.Bool: ordered[uint8](), nd.Int8: ordered[int8](), nd.Int16: ordered[int16](),
	nd.Int32: ordered[int32](), nd.Int64: ordered[int64](), nd.Uint8: ordered[uint8](),
	nd.Uint16: ordered[uint16](), nd.Uint32: ordered[uint32](), nd.Uint64: ordered[uint64](),
	nd.Float32: ordered[float32](), nd.Float64: ordered[float64](),
	nd.Complex64:  arithmeticOn[complex64]{Rules: combine.Complexes[complex64]()},
	nd.Complex128: arithmeticOn[complex128]{Rules: combine.Complexes[complex128]()},
}
