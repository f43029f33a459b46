package ops

import (
	"cmp"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

func isFloat(t tiles.DType) bool { return t.Kind() == 'f' }

// IsInexact reports whether t is a float or a complex dtype.
func IsInexact(t tiles.DType) bool { return isFloat(t) || t.IsComplex() }

func isInteger(t tiles.DType) bool { return t.Kind() == 'i' || t.Kind() == 'u' }

func checkDType(t tiles.DType) {
	if t.Size() == 0 {
		graph.Fail(tiles.ErrType, "data type %d not understood; use one such as tiles.Float64", t)
	}
}

// FloatFor is the narrowest float dtype that holds every value of t, or else float64. A complex dtype stays.
func FloatFor(t tiles.DType) tiles.DType { return Promote(t, tiles.Float16) }

// Inexact is t if it is a float or a complex dtype, and otherwise float64.
func Inexact(t tiles.DType) tiles.DType {
	if IsInexact(t) {
		return t
	}
	return tiles.Float64
}

// Widened is the dtype in which sums of t are formed: float32 for float16, and otherwise t.
func Widened(t tiles.DType) tiles.DType {
	if t == tiles.Float16 {
		return tiles.Float32
	}
	return t
}

// ComplexFor is the narrowest complex dtype that holds every value of t, or else complex128.
func ComplexFor(t tiles.DType) tiles.DType { return Promote(t, tiles.Complex64) }

// Wide is complex128 for a complex dtype, and otherwise float64.
func Wide(t tiles.DType) tiles.DType { return Promote(t, tiles.Float64) }

// letters are NumPy's for the dtypes, by their numbers.
const letters = " ?bhilBHILefdFD"

// promotions has a row and a column for each dtype.
var promotions = [len(letters)]string{
	tiles.Bool:       " ?bhilBHILefdFD",
	tiles.Int8:       " bbhilhildefdFD",
	tiles.Int16:      " hhhilhildffdFD",
	tiles.Int32:      " iiiiliilddddDD",
	tiles.Int64:      " llllllllddddDD",
	tiles.Uint8:      " BhhilBHILefdFD",
	tiles.Uint16:     " HiiilHHILffdFD",
	tiles.Uint32:     " IllllIIILdddDD",
	tiles.Uint64:     " LddddLLLLdddDD",
	tiles.Float16:    " eefddefddefdFD",
	tiles.Float32:    " fffddffddffdFD",
	tiles.Float64:    " ddddddddddddDD",
	tiles.Complex64:  " FFFDDFFDDFFDFD",
	tiles.Complex128: " DDDDDDDDDDDDDD",
}

// Promote is the narrowest dtype that holds the values of both. A dtype of 0 stands for no values.
func Promote(a, b tiles.DType) tiles.DType {
	if a == 0 || b == 0 {
		return cmp.Or(a, b)
	}
	if a.IsTime() || b.IsTime() {
		return promoteTimes(a, b)
	}
	return tiles.DType(strings.IndexByte(letters, promotions[a][b]))
}

// ResultType is the dtype in which arrays meet. A weak scalar counts only by its kind.
func ResultType(args ...*Node) tiles.DType {
	var strong, weak tiles.DType
	// Floats go first, since two integer dtypes may each fit a float that their common dtype does not.
	if i := slices.IndexFunc(args, func(x *Node) bool { return !x.Weak && IsInexact(x.DType) }); i >= 0 {
		strong = args[i].DType
	}
	for _, x := range args {
		switch {
		case !x.Weak:
			strong = Promote(strong, x.DType)
		case IsInexact(x.DType) && x.Name != hugeInt:
			weak = Promote(weak, x.DType)
		default:
			weak = Promote(weak, tiles.Int64)
		}
	}
	switch {
	case strong.IsTime():
		return Promote(strong, weak)
	case isFloat(strong) && weak.IsComplex():
		return ComplexFor(strong)
	case IsInexact(strong), isInteger(strong) && !IsInexact(weak):
		return strong
	}
	return cmp.Or(weak, strong)
}

// widestFloat is the narrowest float dtype that holds all the strong arguments.
func widestFloat(args []*Node) tiles.DType {
	var t tiles.DType
	for _, x := range args {
		if !x.Weak {
			t = Promote(t, FloatFor(x.DType))
		}
	}
	return cmp.Or(t, tiles.Float64)
}

// castAll converts every array to dtype.
func castAll(args []*Node, dtype tiles.DType) []*Node {
	cast := make([]*Node, len(args))
	for i, x := range args {
		cast[i] = Cast(x, dtype)
	}
	return cast
}

// SameKind reports whether NumPy's "same_kind" rule allows a cast.
func SameKind(from, to tiles.DType) bool {
	if from.IsTime() || to.IsTime() {
		return sameKindOfTime(from, to)
	}
	const kinds = "buifc"
	return strings.IndexByte(kinds, from.Kind()) <= strings.IndexByte(kinds, to.Kind())
}

// Into is a ufunc's result as it would be written to out.
func Into(x, out *Node) *Node {
	if !SameKind(x.DType, out.DType) {
		graph.Fail(tiles.ErrType, "Cannot cast ufunc '%s' output from dtype('%v') to dtype('%v') with casting rule 'same_kind'",
			x.Name, x.DType, out.DType)
	}
	if shape := graph.BroadcastShape(x, out); !slices.Equal(shape, out.Shape) {
		graph.Fail(tiles.ErrValue, "non-broadcastable output operand with shape %s doesn't match the broadcast shape %s",
			graph.ShapeString(out.Shape), graph.ShapeString(shape))
	}
	return graph.Broadcast(Cast(x, out.DType), out.Shape)
}
