package numpy

import (
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

const (
	maxRank = 64
	// maxStacked is the most scalars in a list that stay lazy when it becomes an array.
	maxStacked = 16
)

func isNumber(v python.Value) bool {
	switch v.(type) {
	case python.Bool, python.Int, *python.BigInt, python.Float, python.Complex:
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
	case python.Complex:
		return expr.Complex(complex128(v))
	}
	return c.expression(v)
}

// expression is the value of np.asarray(v).
func (c *call) expression(v python.Value) expr.Array {
	a, ok := v.(*array)
	if !ok && (isNumber(v) || isPlainSequence(v, maxRank)) {
		// Numbers are constants of the graph, which so reads no memory.
		if n := c.takeApart(v, 0); !n.hasArrays {
			return expr.FromDense(n.dense())
		}
	}
	if items, _ := plainItems(v); areAlike(items) {
		return expr.Stack(0, mapped(items, func(item python.Value) expr.Array { return item.(*array).expression() })...)
	}
	if !ok {
		a = c.literal(v, 0)
	}
	if a.nd != nil {
		c.operands = append(c.operands, a.value())
	}
	return a.expression()
}

// areAlike reports whether items are a few arrays of one dtype and shape. Stacked in the graph, they leave the call its recipe.
func areAlike(items []python.Value) bool {
	const few = 8
	return len(items) > 0 && len(items) <= few && !slices.ContainsFunc(items, func(item python.Value) bool {
		a, ok := item.(*array)
		return !ok || len(a.shape) == 0 || a.dtype != items[0].(*array).dtype || !slices.Equal(a.shape, items[0].(*array).shape)
	})
}

// isPlainSequence reports whether v is lists and tuples of numbers and arrays, within some depth.
func isPlainSequence(v python.Value, depth int) bool {
	items, ok := plainItems(v)
	for i := 0; ok && i < len(items); i++ {
		switch item := items[i].(type) {
		case python.Float, python.Int, python.Bool, python.Complex, *array:
		default:
			ok = depth > 0 && isPlainSequence(item, depth-1)
		}
	}
	return ok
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
	n := c.takeApart(v, dtype)
	if len(n.lazy) > 0 && len(n.leaves) > maxStacked && !slices.ContainsFunc(n.lazy, func(a *ndarray.Array) bool { return a.Size() > 1 }) {
		c.space.Load(n.lazy...)
	}
	if a := c.wrap(n.inMemory()); a != nil {
		return a
	}
	leaves, shape := slices.Clone(n.leaves), slices.Clone(n.shape)
	dtype = n.dtype
	parts := mapped(leaves, func(leaf python.Value) expr.Array { return c.weak(leaf).AsType(dtype) })
	if slices.ContainsFunc(leaves, func(leaf python.Value) bool { return len(shapeOfLeaf(leaf)) != len(shapeOfLeaf(leaves[0])) }) {
		return c.inOrder(expr.Concatenate(0, mapped(parts, expr.Array.Ravel)...).Reshape(shape...), nil)
	}
	return c.inOrder(expr.Stack(0, parts...).Reshape(shape...), nil)
}

// takeApart is good until the next call. Sequences that may run the script's code get a nest of their own.
func (c *call) takeApart(v python.Value, dtype tiles.DType) *nest {
	const mostKept = 1 << 10
	n := &c.nest
	if cap(n.leaves) > mostKept {
		c.nest = nest{}
	}
	if !isNumber(v) && !isPlainSequence(v, maxRank) {
		n = &nest{}
	}
	clear(n.leaves)
	clear(n.parts)
	*n = nest{Session: c.Session, dtype: dtype, shape: n.shape[:0], leaves: n.leaves[:0], parts: n.parts[:0]}
	if n.walk(v, 0); dtype == 0 {
		n.dtype = n.narrowest()
	} else if dtype.IsTime() && dtype.Unit() == tiles.Generic {
		n.dtype = n.finest()
	}
	return n
}

func shapeOfLeaf(v python.Value) []int {
	if a, ok := v.(*array); ok {
		return a.shape
	}
	return nil
}

// A nest is nested sequences, taken apart.
type nest struct {
	*Session
	dtype  tiles.DType // 0 until it is inferred
	shape  []int
	closed bool           // the rank is known
	leaves []python.Value // numbers and arrays, in row-major order
	// hasArrays is set if a leaf is more than a known number, and lazy has those that have yet to be computed.
	hasArrays bool
	lazy      []*ndarray.Array
	parts     []ndarray.Value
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
		if n.leaves = append(n.leaves, v); isArray && a.nd != nil {
			if n.hasArrays = true; a.isLazy() {
				n.lazy = append(n.lazy, a.nd)
			}
		}
	case isSequence(v):
		items, ok := plainItems(v)
		if !ok {
			items = must(n.th.Items(v))
		}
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
	case v.Type() == python.StrType && n.dtype.Kind() == 'f':
		n.walk(must(n.th.Call(python.FloatType, v)), depth)
	case v.Type() == python.StrType && isInteger(n.dtype):
		n.walk(must(n.th.Call(python.IntType, v)), depth)
	case v.Type() == python.StrType && n.dtype.IsComplex():
		n.walk(must(n.th.Call(python.ComplexType, v)), depth)
	case (v.Type() == python.StrType || v == python.None) && n.dtype.IsTime():
		n.walk(n.parseTime(v, n.dtype), depth)
	case v.Type() == labelsType && n.dtype != 0 && n.dtype != tiles.Bool:
		n.walk(v.(*labels).parsed(&call{Session: n.Session}, n.dtype), depth)
	case v == python.None && n.dtype.Kind() == 'f':
		n.walk(python.Float(math.NaN()), depth)
	case isText(v):
		refuse("troupe takes no strings here; use a list, or give dtype=float to np.array to read numbers from one")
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

// narrowest is the dtype that holds every leaf.
func (n *nest) narrowest() tiles.DType {
	seen := make([]tiles.DType, 0, 4)
	for _, leaf := range n.leaves {
		if t := dtypeOfLeaf(leaf); !slices.Contains(seen, t) {
			seen = append(seen, t)
		}
	}
	if len(seen) == 0 {
		return tiles.Float64
	}
	return promoted(seen...)
}

// finest is the nest's kind of time, in the finest unit of the leaves.
func (n *nest) finest() tiles.DType {
	t := n.dtype
	for _, leaf := range n.leaves {
		if own := dtypeOfLeaf(leaf); own.Kind() == t.Kind() {
			t = promoted(t, own)
		}
	}
	return t
}

// promotions remembers the answer for each pair of dtypes.
var promotions [64][64]atomic.Uint32

func promoted(dtypes ...tiles.DType) tiles.DType {
	known := &promotions[dtypes[0]][dtypes[len(dtypes)-1]]
	if t := known.Load(); t != 0 && len(dtypes) <= 2 {
		return tiles.DType(t)
	}
	zeros := make([]expr.Array, len(dtypes))
	for i, t := range dtypes {
		zeros[i] = expr.Zeros(t)
	}
	t := commonType(zeros)
	if len(dtypes) <= 2 {
		known.Store(uint32(t))
	}
	return t
}

func commonType(operands []expr.Array) tiles.DType {
	t, err := expr.ResultType(operands[0], operands[1:]...)
	check(errors.Unwrap(err)) // without this place in the source
	return t
}

func dtypeOfLeaf(v python.Value) tiles.DType {
	switch v := v.(type) {
	case *array:
		return v.dtype
	case python.Bool:
		return tiles.Bool
	case python.Int:
		return tiles.Int64
	case python.Complex:
		return tiles.Complex128
	case *python.BigInt:
		if !v.Big().IsUint64() {
			refuse("%v needs more than 64 bits, and troupe has no arrays of objects; convert it with float()", v.Big())
		}
		return tiles.Uint64
	}
	return tiles.Float64
}

// inMemory lays out the leaves, or is nil if that is for a job.
func (n *nest) inMemory() *ndarray.Array {
	const fewNumbers = 64
	if !n.hasArrays && len(n.leaves) > fewNumbers {
		return n.space.FromDense(n.dense())
	}
	for _, leaf := range n.leaves {
		if a, ok := leaf.(*array); ok && a.nd != nil && (!a.scalar || a.isLazy()) {
			n.parts = append(n.parts, a.value())
			continue
		} else if ok {
			a.element()
		}
		n.parts = append(n.parts, ndarray.Value{DType: n.dtype, Bits: n.bitsOf(leaf, n.dtype)})
	}
	return n.space.FromParts(n.dtype, n.shape, n.parts)
}

// dense lays out leaves that are all known numbers.
func (n *nest) dense() *tiles.Dense {
	d := tiles.NewDense(n.dtype, n.shape...)
	for i, leaf := range n.leaves {
		resident.Store(d.Bytes(), i, n.dtype.Size(), n.bitsOf(leaf, n.dtype))
	}
	return d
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
