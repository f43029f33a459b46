package numpy

import (
	"math"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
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

// Operate implements [python.Counted].
func (a *array) Operate(op python.Op, other python.Value, reflected bool) (python.Value, error) {
	return a.operate(op, other, reflected, true)
}

// operate is nil unless other is a number, an array, or nil for a unary operator. Operands that are lent are released straight afterwards.
func (a *array) operate(op python.Op, other python.Value, reflected, lent bool) (python.Value, error) {
	if a.nd == nil {
		if result := a.onNumbers(op, other, reflected); result != nil {
			return result, nil
		}
	}
	var room [2]ndarray.Value
	s, args, own := a.session, room[:], 0
	if reflected {
		own = 1
	}
	self := &room[own]
	if self.Array, self.Bits, self.DType, self.Last = a.nd, a.bits, a.dtype, lent && a.Holds == 1; other == nil {
		args = room[:1]
	} else if !operandOf(other, lent, &room[1-own]) || op == python.DivMod {
		return nil, nil
	}
	return s.operate(op, args)
}

// onNumbers is operate for a scalar that is known. It is nil unless the other operand is one too, or a Python number.
func (a *array) onNumbers(op python.Op, other python.Value, reflected bool) *array {
	x, y := ndarray.Number{Bits: a.bits, Kind: ndarray.KindOf(a.dtype)}, ndarray.Number{}
	switch v := other.(type) {
	case *array:
		if y = (ndarray.Number{Bits: v.bits, Kind: ndarray.KindOf(v.dtype)}); v.nd != nil {
			return nil
		}
	case python.Float:
		y = ndarray.Number{Bits: floatBits(float64(v)), Kind: ndarray.WeakFloat}
	case python.Int:
		y = ndarray.Number{Bits: intBits(int64(v)), Kind: ndarray.WeakInt}
	case python.Complex:
		y = ndarray.Number{Bits: complexBits(complex128(v)), Kind: ndarray.WeakComplex}
	case nil:
	default:
		return nil
	}
	if reflected {
		x, y = y, x
	}
	if f := a.session.operators[op]; f != nil {
		if bits, dtype := f.OnNumbers(x, y); dtype != 0 {
			return a.session.scalarWith(dtype, bits)
		}
	}
	return nil
}

func (s *Session) operate(op python.Op, args []ndarray.Value) (_ python.Value, err error) {
	defer s.leave(&err)
	s.space.Enter()
	var direct ndarray.Value
	if op != python.MatMul {
		direct = s.operators[op].Map(args...)
	} else if args[0].Array != nil && args[1].Array != nil {
		direct = s.space.MatMul(args[0], args[1])
	}
	if direct.OK() {
		return s.take(direct), nil
	}
	c := &call{Session: s}
	return c.result(c.applied(op, args)), nil
}

// applied is an operator's expression.
func (c *call) applied(op python.Op, args []ndarray.Value) expr.Array {
	operands := make([]expr.Array, len(args))
	for i, v := range args {
		if operands[i] = v.Operand(); v.Array != nil {
			c.operands = append(c.operands, v)
		}
	}
	if op == python.MatMul {
		return c.product(operands[0].MatMul(operands[1]))
	}
	return expr.Apply(operators[op], operands...)
}

// Binary implements [python.HasBinary].
func (a *array) Binary(th *python.Thread, op python.Op, other python.Value, reflected bool) (python.Value, error) {
	x, y := python.Value(a), other
	if reflected {
		x, y = y, x
	}
	if result, err := a.operate(op, other, reflected, false); result != nil || err != nil {
		return result, err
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
	return operate(a.session, func(c *call) python.Value {
		switch {
		case a.scalar && op == python.Mul && (other.Type() == python.ListType || other.Type() == python.TupleType):
			return nil // a list times a scalar repeats, or fails
		case isArrayLike(other) && !isNumber(other) && op != python.DivMod:
			return must(a.operate(op, c.asArray(other), reflected, false))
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
	c.isRowMajor = true
	return x
}

// Update implements [python.Counted].
func (a *array) Update(op python.Op, other python.Value) (python.Value, error) {
	if a.scalar {
		return a.operate(op, other, false, true)
	}
	return a.update(op, other, true)
}

// update is as operate, and writes the result to a.
func (a *array) update(op python.Op, other python.Value, lent bool) (_ python.Value, err error) {
	s, args := a.session, [2]ndarray.Value{a.value()}
	if !operandOf(other, lent, &args[1]) {
		return nil, nil
	}
	defer s.leave(&err)
	s.space.Enter()
	if !a.writable() {
		fail(python.ValueError, "output array is read-only")
	}
	if op == python.MatMul || !s.operators[op].Into(a.nd, args[:]...) {
		c := &call{Session: s}
		c.into(a, c.applied(op, args[:]))
	}
	a.Hold()
	return a, nil
}

// InPlace implements [python.HasInPlace].
func (a *array) InPlace(_ *python.Thread, op python.Op, other python.Value) (python.Value, error) {
	if a.scalar || !isArrayLike(other) {
		return nil, nil
	}
	return operate(a.session, func(c *call) python.Value {
		if huge, ok := other.(*python.BigInt); ok {
			return c.into(a, c.binary(op, a, huge))
		} else if !isNumber(other) {
			other = c.asArray(other)
		}
		return must(a.update(op, other, false))
	})
}

// Unary implements [python.HasUnary].
func (a *array) Unary(_ *python.Thread, op python.Op) (python.Value, error) {
	return a.operate(op, nil, false, false)
}

// Truth implements [python.HasTruth].
func (a *array) Truth(th *python.Thread) (bool, error) {
	if a.nd == nil && a.dtype == tiles.Bool {
		return a.bits.Low&1 != 0, nil
	} else if a.nd == nil {
		return th.Truth(a.session.numberFrom(a.dtype, a.bits))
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
func (a *array) Number(th *python.Thread) (python.Value, error) {
	if a.dtype.IsComplex() {
		return a.session.realPart(a).Number(th)
	}
	if a.nd == nil {
		return a.session.numberFrom(a.dtype, a.bits), nil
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
	if !a.dtype.IsTime() && !a.dtype.IsComplex() {
		return a.Number(th)
	}
	return operate(a.session, func(c *call) python.Value {
		if z, ok := c.item(a).(python.Complex); ok {
			return must(z.Key(th))
		}
		return timeKey(int64(a.bits.Low), a.dtype)
	})
}

// Round implements [python.HasRound].
func (a *array) Round(th *python.Thread, digits python.Value) (python.Value, error) {
	if !a.scalar || a.dtype == tiles.Bool || a.dtype.IsComplex() || a.dtype.IsTime() {
		return nil, python.Errorf(python.TypeError, "type %s doesn't define __round__ method", a.Type().Name)
	}
	return operate(a.session, func(c *call) python.Value {
		if digits != nil {
			return c.result(a.expression().Round(c.index(digits)))
		}
		if f, ok := c.item(a).(python.Float); ok {
			return must(python.Truncate(math.RoundToEven(float64(f))))
		}
		return c.item(a)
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
func (a *array) Contains(_ *python.Thread, item python.Value) (bool, error) {
	return operate(a.session, func(c *call) bool {
		return isArrayLike(item) && c.numberOf(c.binary(python.Eq, a, item).Any()) == python.Bool(true)
	})
}
