package numpy

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/numpy/strided"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

const (
	maxRank = 64
	// maxStacked is the most scalars in a list that stay lazy when it becomes an array.
	maxStacked = 16
)

func isNumber(v python.Value) bool {
	switch v.(type) {
	case python.Bool, python.Int, *python.BigInt, python.Float:
		return true
	}
	return false
}

func isArrayLike(v python.Value) bool {
	_, ok := v.(*array)
	return ok || isNumber(v) || isSequence(v)
}

// weak is expression, but a Python number takes the dtype of the array that it meets.
func (c *call) weak(v python.Value) expr.Array {
	switch v := v.(type) {
	case python.Int:
		return expr.Int(int(v))
	case *python.BigInt:
		return expr.BigInt(v.Big())
	case python.Float:
		return expr.Float(float64(v))
	}
	return c.expression(v)
}

// expression is the value of np.asarray(v).
func (c *call) expression(v python.Value) expr.Array {
	a := c.asArray(v)
	c.reordered = c.reordered || !a.isRowMajor()
	return a.expression()
}

// asArray is v if it is an array or a scalar, and otherwise np.array(v).
func (c *call) asArray(v python.Value) *array {
	if a, ok := v.(*array); ok {
		return a
	}
	return c.literal(v, 0)
}

// literal is np.array(v, dtype) for a number or nested sequences. A dtype of 0 is inferred.
func (c *call) literal(v python.Value, dtype tiles.DType) *array {
	n := nest{call: c, wanted: dtype}
	n.walk(v, 0)
	if dtype == 0 {
		dtype = n.dtype()
	}
	lazyScalars := slices.DeleteFunc(slices.Clone(n.lazy), func(cell *cell) bool { return cell.size > 1 })
	if len(n.lazy) > 0 && len(lazyScalars) == len(n.lazy) && len(n.leaves) > maxStacked {
		c.load(lazyScalars...)
	}
	if d := n.inMemory(dtype); d != nil {
		return c.fromMemory(d)
	}
	parts := mapped(n.leaves, func(leaf python.Value) expr.Array { return c.weak(leaf).AsType(dtype) })
	if slices.ContainsFunc(n.leaves, func(leaf python.Value) bool { return len(shapeOfLeaf(leaf)) != len(shapeOfLeaf(n.leaves[0])) }) {
		return c.newArray(expr.Concatenate(0, mapped(parts, expr.Array.Ravel)...).Reshape(n.shape...))
	}
	return c.newArray(expr.Stack(0, parts...).Reshape(n.shape...))
}

func shapeOfLeaf(v python.Value) []int {
	if a, ok := v.(*array); ok {
		return a.shape
	}
	return nil
}

// A nest is nested sequences, taken apart.
type nest struct {
	*call
	wanted tiles.DType // 0 if it is to be inferred
	shape  []int
	closed bool           // the rank is known
	leaves []python.Value // numbers and arrays, in row-major order
	lazy   []*cell        // those of the leaves that have yet to be gathered
}

func (n *nest) walk(v python.Value, depth int) {
	a, isArray := v.(*array)
	switch {
	case isArray || isNumber(v):
		shape := shapeOfLeaf(v)
		if !n.closed {
			n.shape, n.closed = append(n.shape, shape...), true
		}
		n.expect(slices.Equal(n.shape[depth:], shape), depth)
		if n.leaves = append(n.leaves, v); isArray && a.cell != nil && a.cell.memory == nil {
			n.lazy = append(n.lazy, a.cell)
		}
	case isSequence(v):
		items := n.items(v)
		if depth == maxRank {
			fail(python.ValueError, "setting an array element with a sequence. The requested array "+
				"would exceed the maximum number of dimension of %d.", maxRank)
		}
		if !n.closed {
			n.shape, n.closed = append(n.shape, len(items)), len(items) == 0
		}
		n.expect(depth < len(n.shape) && n.shape[depth] == len(items), depth)
		for _, item := range items {
			n.walk(item, depth+1)
		}
	case v.Type() == python.StrType && n.wanted.Kind() == 'f':
		n.walk(must(n.th.Call(python.FloatType, v)), depth)
	case v.Type() == python.StrType && isInteger(n.wanted):
		n.walk(must(n.th.Call(python.IntType, v)), depth)
	case v == python.None && n.wanted.Kind() == 'f':
		n.walk(python.Float(math.NaN()), depth)
	case isText(v):
		refuse("troupe takes no strings here; use a list, or give dtype=float to np.array to read numbers from one")
	case isComplex(v):
		refuse("troupe takes no complex numbers here; use z.real, z.imag, abs(z) or np.angle(z)")
	default:
		refuse("troupe's arrays hold only numbers or strings, so a '%s' cannot become one%s",
			v.Type().Name, conversionAdvice(v))
	}
}

func conversionAdvice(v python.Value) string {
	if _, ok := v.(python.Iterable); ok {
		return "; make a list of it first"
	}
	return ""
}

func (n *nest) expect(regular bool, depth int) {
	if !regular {
		fail(python.ValueError, "setting an array element with a sequence. "+
			"The requested array has an inhomogeneous shape after %d dimensions.", depth)
	}
}

// dtype is the narrowest that holds every leaf.
func (n *nest) dtype() tiles.DType {
	var seen []tiles.DType
	for _, leaf := range n.leaves {
		if t := dtypeOfLeaf(leaf); !slices.Contains(seen, t) {
			seen = append(seen, t)
		}
	}
	if seen == nil {
		return tiles.Float64
	}
	return promoted(seen...)
}

func promoted(dtypes ...tiles.DType) tiles.DType {
	if len(dtypes) == 1 {
		return dtypes[0]
	}
	zeros := mapped(dtypes, func(t tiles.DType) expr.Array { return expr.Zeros(t) })
	return must(expr.ResultType(zeros[0], zeros[1:]...))
}

func dtypeOfLeaf(v python.Value) tiles.DType {
	switch v := v.(type) {
	case *array:
		return v.dtype
	case python.Bool:
		return tiles.Bool
	case python.Int:
		return tiles.Int64
	case *python.BigInt:
		if !v.Big().IsUint64() {
			refuse("%v needs more than 64 bits, and troupe has no arrays of objects; convert it with float()", v.Big())
		}
		return tiles.Uint64
	}
	return tiles.Float64
}

// inMemory lays out the leaves, or is nil if one has yet to be computed or converted.
func (n *nest) inMemory(dtype tiles.DType) *tiles.Dense {
	size := strided.Count(n.shape)
	if slices.ContainsFunc(n.lazy, func(c *cell) bool { return c.memory == nil }) || size > max(len(n.leaves), maxGathered/dtype.Size()) {
		return nil
	}
	out, at := tiles.NewDense(dtype, n.shape...), 0
	for _, leaf := range n.leaves {
		a, ok := leaf.(*array)
		if !ok {
			setNumber(out, at, leaf)
			at++
			continue
		}
		d := a.known()
		if d == nil || !a.scalar && a.dtype != dtype && dtype.Kind() != 'f' {
			return nil
		}
		for i := range d.Size() {
			setNumber(out, at+i, numberAt(d, i))
		}
		at += d.Size()
	}
	return out
}

// listOf is d's elements in nested lists.
func listOf(d *tiles.Dense) python.Value {
	next := 0
	var build func(shape []int) python.Value
	build = func(shape []int) python.Value {
		if len(shape) == 0 {
			next++
			return numberAt(d, next-1)
		}
		check(python.CheckLength(shape[0]))
		items := make([]python.Value, shape[0])
		for i := range items {
			items[i] = build(shape[1:])
		}
		return python.NewList(items)
	}
	return build(d.Shape())
}
