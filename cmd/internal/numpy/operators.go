package numpy

import (
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// operators has the ufunc behind each operator.
var operators = [...]string{
	python.Add: "add", python.Sub: "subtract", python.Mul: "multiply", python.Div: "divide",
	python.FloorDiv: "floor_divide", python.Mod: "remainder", python.Pow: "power",
	python.LShift: "left_shift", python.RShift: "right_shift",
	python.And: "bitwise_and", python.Or: "bitwise_or", python.Xor: "bitwise_xor",
	python.Eq: "equal", python.Ne: "not_equal", python.Lt: "less", python.Le: "less_equal",
	python.Gt: "greater", python.Ge: "greater_equal",
	python.Neg: "negative", python.Pos: "positive", python.Invert: "invert", python.Abs: "absolute",
}

// Binary implements [python.HasBinary].
func (a *array) Binary(th *python.Thread, op python.Op, other python.Value, reflected bool) (python.Value, error) {
	x, y := python.Value(a), other
	if reflected {
		x, y = y, x
	}
	if result := a.session.quickBinary(op, x, y); result != nil {
		return result, nil
	}
	if _, ok := other.(python.Object); ok && !isSequence(other) {
		if a.scalar {
			return nil, nil
		}
		return nil, python.Refusef("%v would make an array of '%s' objects, which troupe lacks; "+
			"put the object first, or use a list", op, other.Type().Name)
	}
	if text, ok := other.(*labels); ok {
		return text.Binary(th, op, a, !reflected)
	}
	if isComplex(other) {
		return a.session.complexBinary(op, a, other, reflected)
	}
	return operate(a.session, func(c *call) python.Value {
		switch {
		case a.scalar && op == python.Mul && (other.Type() == python.ListType || other.Type() == python.TupleType):
			return nil // a list times a scalar repeats, or fails
		case op == python.DivMod && isArrayLike(other):
			return c.results(c.binary(python.FloorDiv, x, y), c.binary(python.Mod, x, y))
		case isArrayLike(other):
			return c.result(c.binary(op, x, y))
		case (op == python.Eq || op == python.Ne) && (!a.scalar || other != python.None):
			return c.result(expr.Full(expr.Scalar(op == python.Ne), a.shape...))
		}
		return nil
	})
}

func (c *call) binary(op python.Op, x, y python.Value) expr.Array {
	if op == python.MatMul {
		return c.product(c.expression(x).MatMul(c.expression(y)))
	}
	return expr.Apply(operators[op], c.weak(x), c.weak(y))
}

// product notes that a matrix product is row-major whatever its operands are.
func (c *call) product(x expr.Array) expr.Array {
	c.reordered = c.reordered && c.rankOf(x) > 2
	return x
}

// InPlace implements [python.HasInPlace].
func (a *array) InPlace(_ *python.Thread, op python.Op, other python.Value) (python.Value, error) {
	if !a.scalar && isComplex(other) {
		return nil, python.Errorf(python.TypeError, "Cannot cast ufunc '%s' output from a complex dtype to dtype('%v')", operators[op], a.dtype)
	}
	if a.scalar || !isArrayLike(other) {
		return nil, nil
	}
	return operate(a.session, func(c *call) python.Value {
		if !a.writable() {
			fail(python.ValueError, "output array is read-only")
		}
		return c.into(a, c.binary(op, a, other))
	})
}

// Unary implements [python.HasUnary].
func (a *array) Unary(_ *python.Thread, op python.Op) (python.Value, error) {
	if result := a.session.quickUnary(operators[op], a); result != nil {
		return result, nil
	}
	return operate(a.session, func(c *call) python.Value { return c.result(expr.Apply(operators[op], c.expression(a))) })
}

// Truth implements [python.HasTruth].
func (a *array) Truth(th *python.Thread) (bool, error) {
	if a.number != nil {
		return th.Truth(a.number)
	}
	return operate(a.session, func(c *call) bool {
		if a.size() == 0 {
			fail(python.ValueError, "The truth value of an empty array is ambiguous. "+
				"Use `array.size > 0` to check that an array is not empty.")
		}
		if a.size() > 1 {
			fail(python.ValueError, "The truth value of an array with more than one element is ambiguous. Use a.any() or a.all()")
		}
		return must(th.Truth(c.item(a)))
	})
}

// Number implements [python.HasNumber].
func (a *array) Number(*python.Thread) (python.Value, error) {
	if a.number != nil {
		return a.number, nil
	}
	if len(a.shape) > 0 {
		return nil, python.Errorf(python.TypeError, "only 0-dimensional arrays can be converted to Python scalars")
	}
	return operate(a.session, func(c *call) python.Value { return c.item(a) })
}

// Index implements [python.HasIndex].
func (a *array) Index(th *python.Thread) (python.Value, error) {
	switch {
	case isInteger(a.dtype) && len(a.shape) == 0:
		return a.Number(th)
	case a.scalar:
		return nil, nil
	}
	return nil, python.Errorf(python.TypeError, "only integer scalar arrays can be converted to a scalar index")
}

// Key implements [python.HasKey].
func (a *array) Key(th *python.Thread) (python.Value, error) {
	if !a.scalar {
		return nil, nil
	}
	return a.Number(th)
}

// Round implements [python.HasRound].
func (a *array) Round(th *python.Thread, digits python.Value) (python.Value, error) {
	if !a.scalar || a.dtype == tiles.Bool {
		return nil, python.Errorf(python.TypeError, "type %s doesn't define __round__ method", a.Type().Name)
	}
	return operate(a.session, func(c *call) python.Value {
		if digits != nil {
			return c.result(a.expression().Round(c.index(digits)))
		}
		if f, ok := c.item(a).(python.Float); ok {
			return must(python.Truncate(unaryFloats["rint"](float64(f))))
		}
		return a.number
	})
}

// Len implements [python.HasLen].
func (a *array) Len(*python.Thread) (int, error) {
	switch {
	case a.scalar:
		return 0, python.Errorf(python.TypeError, "object of type '%s' has no len()", a.Type().Name)
	case len(a.shape) == 0:
		return 0, python.Errorf(python.TypeError, "len() of unsized object")
	}
	return a.shape[0], nil
}

// Contains implements [python.Container].
func (a *array) Contains(th *python.Thread, item python.Value) (bool, error) {
	if isComplex(item) {
		return a.session.complexContains(th, a, item)
	}
	return operate(a.session, func(c *call) bool {
		return isArrayLike(item) && c.numberOf(c.binary(python.Eq, a, item).Any()) == python.Bool(true)
	})
}

// Iter implements [python.Iterable].
func (a *array) Iter(*python.Thread) (python.Iterator, error) {
	switch {
	case a.scalar:
		return nil, python.Errorf(python.TypeError, "'%s' object is not iterable", a.Type().Name)
	case len(a.shape) == 0:
		return nil, python.Errorf(python.TypeError, "iteration over a 0-d array")
	}
	w := &walker{array: a}
	return func() (python.Value, error) { return operate(a.session, w.step) }, nil
}

// A walker yields the rows of an array. It evaluates a long vector's elements a page at a time.
type walker struct {
	*array
	next           int
	page           *tiles.Dense
	start, version int // of the page, and of the cell when it was read
}

const pageLength = 1 << 16

func (w *walker) step(c *call) python.Value {
	i := w.next
	if i >= w.shape[0] {
		return nil
	}
	w.next++
	// A few elements are often unpacked into variables, and stay lazy.
	if len(w.shape) > 1 || w.shape[0] <= patience {
		return c.getItem(w.array, python.Int(i))
	}
	if _, ok := w.layout(); ok && w.cell.fitsInMemory() && w.cell.touches >= 0 {
		c.load(w.cell)
		return c.getItem(w.array, python.Int(i))
	}
	if w.page == nil || i >= w.start+pageLength || w.version != w.cell.version {
		w.page = c.gather(w.expression().Index(expr.Range(i, i+pageLength)))[0]
		w.start, w.version = i, w.cell.version
	}
	return c.scalarOf(w.dtype, numberAt(w.page, i-w.start))
}
