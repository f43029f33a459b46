package python

import (
	"math"
	"reflect"
)

// Binary returns x op y.
func (th *Thread) Binary(op Op, x, y Value) (Value, error) {
	if v, err := th.binary(op, x, y); v != nil || err != nil {
		return v, err
	}
	return declined(op, "", x, y)
}

// inPlace returns the value that x op= y assigns.
func (th *Thread) inPlace(op Op, x, y Value) (Value, error) {
	if target, ok := x.(HasInPlace); ok {
		if v, err := target.InPlace(th, op, y); v != nil || err != nil {
			return v, err
		}
	}
	if v, err := th.binary(op, x, y); v != nil || err != nil {
		return v, err
	}
	return declined(op, "=", x, y)
}

// binary returns nil if neither operand has the operator. As in CPython, the
// operands' own operators come before those of sequences, so [1] * array is an array.
func (th *Thread) binary(op Op, x, y Value) (Value, error) {
	if isNumber(x) && isNumber(y) {
		return th.arithmetic(op, x, y)
	}
	if format, ok := x.(Str); ok && op == Mod {
		return strResult(th.Percent(string(format), y))
	}
	if left, ok := x.(HasBinary); ok {
		if v, err := left.Binary(th, op, y, false); v != nil || err != nil {
			return v, err
		}
	}
	if right, ok := y.(HasBinary); ok {
		if v, err := right.Binary(th, op, x, true); v != nil || err != nil {
			return v, err
		}
	}
	switch {
	case op.IsComparison():
		return th.comparePlain(op, x, y)
	case op == Add:
		return th.concatenate(x, y)
	case op == Mul && isSequence(x):
		return th.repeat(x, y)
	case op == Mul && isSequence(y):
		return th.repeat(y, x)
	case op == Or:
		return union(x, y), nil
	}
	return nil, nil
}

func isNumber(v Value) bool {
	switch v.(type) {
	case Int, Float, Bool, *BigInt:
		return true
	}
	return false
}

// declined settles an operator that neither operand has.
func declined(op Op, suffix string, x, y Value) (Value, error) {
	name, left, right := op.String()+suffix, x.Type().Name, y.Type().Name
	switch {
	case op == Eq || op == Ne:
		return Bool(Same(x, y) == (op == Eq)), nil
	case op.IsComparison():
		return nil, Errorf(TypeError, "'%s' not supported between instances of '%s' and '%s'", op, left, right)
	case op == Add && isSequence(x):
		return nil, Errorf(TypeError, `can only concatenate %s (not "%s") to %s`, left, right, left)
	case name == "**":
		name = "** or pow()"
	}
	return nil, Errorf(TypeError, "unsupported operand type(s) for %s: '%s' and '%s'", name, left, right)
}

// Unary returns op x, for Neg, Pos, Invert and Abs.
func (th *Thread) Unary(op Op, x Value) (v Value, err error) {
	if f, ok := x.(Float); ok && op != Invert {
		return th.NewFloat([...]Float{-f, f, 0, Float(math.Abs(float64(f)))}[op-Neg]), nil
	}
	if isNumber(x) {
		v = unaryArithmetic(op, x)
	} else if operand, ok := x.(HasUnary); ok {
		v, err = operand.Unary(th, op)
	}
	if v != nil || err != nil {
		return v, err
	}
	name := op.String()
	if op != Abs {
		name = "unary " + name
	}
	return nil, Errorf(TypeError, "bad operand type for %s: '%s'", name, x.Type().Name)
}

// Same returns x is y.
func Same(x, y Value) bool {
	if identical(x, y) || boxOf(&x).methods != boxOf(&y).methods {
		return identical(x, y)
	}
	switch x := x.(type) {
	case *singleton, *instance, *List:
		return false
	case Int:
		return x == y.(Int)
	case Str:
		return x == y.(Str)
	case Float:
		return x == y.(Float)
	case Tuple:
		y, ok := y.(Tuple)
		return ok && len(x) == len(y) && (len(x) == 0 || &x[0] == &y[0])
	}
	return reflect.ValueOf(x).Comparable() && x == y
}

// Compare returns the truth of the comparison x op y.
func (th *Thread) Compare(op Op, x, y Value) (bool, error) {
	if result, ok := quickCompare(op, x, y); ok {
		return result, nil
	}
	var v Value
	var err error
	if a, b, ok := tuples(x, y); ok {
		v, err = th.compareItems(op, a, b)
	} else {
		v, err = th.Binary(op, x, y)
	}
	if err != nil {
		return false, err
	}
	if isCounted(v) {
		return asCounted(v).Truth(th)
	}
	return th.Truth(v)
}

func tuples(x, y Value) (a, b Tuple, ok bool) {
	if a, ok = x.(Tuple); ok {
		b, ok = y.(Tuple)
	}
	return a, b, ok
}

// Equal returns "x is y or x == y", which is how containers compare their items.
func (th *Thread) Equal(x, y Value) (bool, error) {
	if equal, ok := quickCompare(Eq, x, y); ok {
		return equal || identical(x, y), nil
	}
	if Same(x, y) {
		return true, nil
	}
	return th.Compare(Eq, x, y)
}

// quickCompare compares two values of one simple type, or a float with an int that a float can hold.
func quickCompare(op Op, x, y Value) (result, ok bool) {
	switch x := x.(type) {
	case Int:
		if y, ok := y.(Int); ok {
			return ordered(op, x, y), true
		}
		y, ok := y.(Float)
		return ordered(op, Float(x), y), ok && exactFloat(x)
	case Float:
		if y, ok := y.(Float); ok {
			return ordered(op, x, y), true
		}
		y, ok := y.(Int)
		return ordered(op, x, Float(y)), ok && exactFloat(y)
	case Str:
		y, ok := y.(Str)
		return ordered(op, x, y), ok
	}
	return false, false
}

func ordered[T ~int | ~int64 | ~float64 | ~string](op Op, x, y T) bool {
	switch op {
	case Eq:
		return x == y
	case Ne:
		return x != y
	case Lt:
		return x < y
	case Le:
		return x <= y
	case Gt:
		return x > y
	default:
		return x >= y
	}
}

// comparePlain compares strs, sequences, ranges and slices. It returns nil for anything else.
func (th *Thread) comparePlain(op Op, x, y Value) (Value, error) {
	if x.Type() != y.Type() {
		return nil, nil
	}
	switch x := x.(type) {
	case Str:
		return Bool(ordered(op, x, y.(Str))), nil
	case Tuple:
		return th.compareItems(op, x, y.(Tuple))
	case *List:
		return th.compareItems(op, x.Items, y.(*List).Items)
	case Slice:
		return th.compareItems(op, x.parts(), y.(Slice).parts())
	case Range:
		if op == Eq || op == Ne {
			return th.compareItems(op, x.essence(), y.(Range).essence())
		}
	}
	return nil, nil
}

func (th *Thread) compareItems(op Op, x, y []Value) (Value, error) {
	if len(x) != len(y) && (op == Eq || op == Ne) {
		return Bool(op == Ne), nil
	}
	if err := th.descend(); err != nil {
		return nil, err
	}
	defer th.ascend()
	for i := range min(len(x), len(y)) {
		switch equal, err := th.Equal(x[i], y[i]); {
		case err != nil:
			return nil, err
		case equal:
		case op == Eq || op == Ne:
			return Bool(op == Ne), nil
		default:
			if holds, ok := quickCompare(op, x[i], y[i]); ok {
				return Bool(holds), nil
			}
			return th.Binary(op, x[i], y[i])
		}
	}
	return Bool(ordered(op, len(x), len(y))), nil
}

// Contains returns "item in container".
func (th *Thread) Contains(container, item Value) (bool, error) {
	if c, ok := container.(Container); ok {
		return c.Contains(th, item)
	}
	if _, ok := container.(Iterable); !ok {
		return false, Errorf(TypeError, "argument of type '%s' is not iterable", container.Type().Name)
	}
	return th.find(container, func(v Value) (bool, error) { return th.Equal(v, item) })
}

// GetItem returns x[key].
func (th *Thread) GetItem(x, key Value) (Value, error) {
	if container, ok := x.(HasGetItem); ok {
		return container.GetItem(th, key)
	}
	return nil, Errorf(TypeError, "'%s' object is not subscriptable", x.Type().Name)
}

// SetItem does x[key] = v.
func (th *Thread) SetItem(x, key, v Value) error {
	if container, ok := x.(HasSetItem); ok {
		return container.SetItem(th, key, v)
	}
	return Errorf(TypeError, "'%s' object does not support item assignment", x.Type().Name)
}

func (th *Thread) deleteItem(x, key Value) error {
	switch x := x.(type) {
	case *List:
		return x.deleteItem(th, key)
	case interface{ DelItem(*Thread, Value) error }:
		return x.DelItem(th, key)
	case mapping:
		_, err := x.dict().Pop(th, key, nil)
		return err
	}
	return Errorf(TypeError, "'%s' object doesn't support item deletion", x.Type().Name)
}
