package numpy

import (
	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// An array is a script's ndarray, or one of NumPy's scalars.
type array struct {
	// There is one hold at first, for whoever has asked for the array.
	python.Count
	session *Session
	// nd is nil for a scalar whose bits are known.
	nd     *ndarray.Array
	shape  []int
	bits   resident.Bits
	dtype  tiles.DType
	scalar bool
}

// maxSpare bounds the released arrays that a session keeps.
const maxSpare = 256

func (s *Session) blankArray() (a *array) {
	if last := len(s.spare) - 1; last >= 0 {
		a, s.spare[last], s.spare = s.spare[last], nil, s.spare[:last]
	} else {
		a = &array{session: s}
	}
	a.Holds = 1
	return a
}

func init() { python.SetCounted(&array{}) }

// Expire implements [python.Counted].
func (a *array) Expire() {
	if a.nd != nil {
		a.nd.Release()
		a.nd, a.shape = nil, nil
	}
	if s := a.session; len(s.spare) < maxSpare {
		s.spare = append(s.spare, a)
	}
}

// wrap takes over the caller's hold on nd. It is nil if that is.
func (s *Session) wrap(nd *ndarray.Array) *array {
	if nd == nil {
		return nil
	}
	a := s.blankArray()
	a.nd, a.shape, a.dtype, a.scalar = nd, nd.Shape(), nd.DType(), false
	return a
}

// scalarWith is a scalar of some bits.
func (s *Session) scalarWith(dtype tiles.DType, bits resident.Bits) *array {
	if dtype == tiles.Bool {
		// Most are tested once, by code that does not release them.
		truth := &s.truths[bits.Low&1]
		truth.Hold()
		return truth
	}
	a := s.blankArray()
	a.dtype, a.bits, a.scalar = dtype, bits, true
	return a
}

// take is the result of an operation of package ndarray, or nil if that has declined.
func (s *Session) take(v ndarray.Value) *array {
	if v.Array == nil && v.OK() {
		return s.scalarWith(v.DType, v.Bits)
	}
	return s.wrap(v.Array)
}

// orNil keeps a nil array from becoming a value that is not nil.
func orNil(a *array) python.Value {
	if a == nil {
		return nil
	}
	return a
}

// fromMemory is an array that takes over d.
func (s *Session) fromMemory(d *tiles.Dense) *array { return s.wrap(s.space.FromDense(d)) }

// scalarOf is a scalar with a number that the dtype holds.
func (s *Session) scalarOf(dtype tiles.DType, number python.Value) *array {
	return s.scalarWith(dtype, s.bitsOf(number, dtype))
}

// know gives a scalar its bits.
func (a *array) know(bits resident.Bits) {
	a.nd.Release()
	a.nd, a.shape, a.bits = nil, nil, bits
}

// become makes a another view, whose hold it takes over. The old one's shape may still be in use.
func (a *array) become(nd *ndarray.Array) { a.nd, a.shape, a.dtype = nd, nd.Shape(), nd.DType() }

func (a *array) size() int {
	if a.nd == nil {
		return 1
	}
	return a.nd.Size()
}

// value is a as an operand.
func (a *array) value() ndarray.Value {
	return ndarray.Value{Array: a.nd, Bits: a.bits, DType: a.dtype}
}

// isLazy reports whether a job may be needed for a's elements.
func (a *array) isLazy() bool { return a.nd != nil && a.nd.IsLazy() }

// expression is a's value now. It lasts as long as the call.
func (a *array) expression() expr.Array {
	v := a.value()
	return v.Expression()
}

// snapshot is a's expression, for a job.
func (a *array) snapshot() expr.Array {
	if a.nd == nil {
		return a.expression()
	}
	return a.nd.Snapshot()
}

func (a *array) writable() bool { return !a.scalar && a.nd.Writable() }

func (a *array) checkWritable() {
	switch {
	case a.scalar:
		fail(python.TypeError, "'%s' object does not support item assignment", a.Type().Name)
	case !a.writable():
		fail(python.ValueError, "assignment destination is read-only")
	}
}

// store makes x, which has a's dtype and shape, the value of a and so of all that share its memory.
func (c *call) store(a *array, x expr.Array) {
	a.checkWritable()
	a.nd.Store(x)
}

// into writes a function's result to its "out", and returns that.
func (c *call) into(out python.Value, x expr.Array) *array {
	if tuple, ok := out.(python.Tuple); ok && len(tuple) == 1 {
		out = tuple[0]
	}
	a, ok := out.(*array)
	if !ok || a.scalar {
		fail(python.TypeError, "return arrays must be of ArrayType")
	}
	c.store(a, x.Into(blank(a)))
	return a
}

// values is a's elements. The caller must not keep or change them.
func (c *call) values(a *array) *tiles.Dense {
	if a.nd == nil {
		v := a.value()
		return v.Dense()
	}
	return a.nd.Values()
}

// element is the one element of an array, which a scalar remembers.
func (a *array) element() resident.Bits {
	if a.nd == nil {
		return a.bits
	}
	bits, ok := resident.Bits{}, false
	if !a.isLazy() {
		bits, ok = a.nd.Get(0)
	}
	if !ok {
		bits = ndarray.NumberOf(a.nd.Values(), 0).Bits
	}
	if a.scalar {
		a.know(bits)
	}
	return bits
}

// item is that element as a Python number.
func (c *call) item(a *array) python.Value { return c.numberFrom(a.dtype, a.element()) }

// numberOf evaluates an expression of one element.
func (c *call) numberOf(x expr.Array) python.Value { return numberAt(c.gather(x)[0], 0) }
