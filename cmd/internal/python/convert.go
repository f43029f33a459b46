package python

import (
	"math"
	"math/big"
)

// Truth returns bool(v).
func (th *Thread) Truth(v Value) (bool, error) {
	switch v := v.(type) {
	case Bool:
		return bool(v), nil
	case Int:
		return v != 0, nil
	case Float:
		return v != 0, nil
	case Str:
		return v != "", nil
	case *singleton:
		return v != None, nil
	case *List:
		return len(v.Items) > 0, nil
	case HasTruth:
		return v.Truth(th)
	case HasLen:
		n, err := v.Len(th)
		return n > 0, err
	}
	return true, nil
}

// Flag returns the truth of an optional argument, which is false if omitted.
func (th *Thread) Flag(v Value) (bool, error) {
	if v == nil {
		return false, nil
	}
	return th.Truth(v)
}

// Len returns len(v).
func (th *Thread) Len(v Value) (int, error) {
	if sized, ok := v.(HasLen); ok {
		return sized.Len(th)
	}
	return 0, Errorf(TypeError, "object of type '%s' has no len()", v.Type().Name)
}

// asInteger returns v as an Int or *BigInt, or nil if it is no integer.
func (th *Thread) asInteger(v Value) (Value, error) {
	switch n := v.(type) {
	case Int, *BigInt:
		return v, nil
	case Bool:
		return n.asInt(), nil
	case HasIndex:
		return n.Index(th)
	}
	return nil, nil
}

// Integer returns v as an [Int] or *[BigInt]. It accepts only integers.
func (th *Thread) Integer(v Value) (Value, error) {
	n, err := th.asInteger(v)
	if n == nil && err == nil {
		err = Errorf(TypeError, "'%s' object cannot be interpreted as an integer", v.Type().Name)
	}
	return n, err
}

// Index returns v as an int. It accepts only integers.
func (th *Thread) Index(v Value) (int, error) {
	if small, ok := v.(Int); ok {
		return int(small), nil
	}
	n, err := th.Integer(v)
	if err != nil {
		return 0, err
	}
	if small, ok := n.(Int); ok {
		return int(small), nil
	}
	return 0, Errorf(OverflowError, "cannot fit 'int' into an index-sized integer")
}

// IndexOr is [Thread.Index] for an optional argument.
func (th *Thread) IndexOr(v Value, otherwise int) (int, error) {
	if !Given(v) {
		return otherwise, nil
	}
	return th.Index(v)
}

// Number returns v as a [Bool], [Int], *[BigInt] or [Float]. It does not parse strings.
func (th *Thread) Number(v Value) (Value, error) {
	switch n := v.(type) {
	case Bool, Int, *BigInt, Float:
		return v, nil
	case HasNumber:
		return n.Number(th)
	}
	return nil, Errorf(TypeError, "must be real number, not %s", v.Type().Name)
}

// Float returns a number as a float64. It does not parse strings.
func (th *Thread) Float(v Value) (float64, error) {
	if f, ok := v.(Float); ok {
		return float64(f), nil
	}
	n, err := th.Number(v)
	if err != nil {
		return 0, err
	}
	return toFloat(n)
}

// Text returns an argument that must be a str.
func (th *Thread) Text(v Value) (string, error) {
	if s, ok := v.(Str); ok {
		return string(s), nil
	}
	return "", Errorf(TypeError, "must be str, not %s", v.Type().Name)
}

// Path returns an argument that names a file.
func (th *Thread) Path(v Value) (string, error) {
	switch v := v.(type) {
	case Str:
		return string(v), nil
	case HasPath:
		return v.Path(), nil
	}
	return "", Errorf(TypeError, "expected str or os.PathLike object, not %s", v.Type().Name)
}

// TextOr is [Thread.Text] for an optional argument.
func (th *Thread) TextOr(v Value, otherwise string) (string, error) {
	if !Given(v) {
		return otherwise, nil
	}
	return th.Text(v)
}

// Texts returns arguments that must all be strs.
func (th *Thread) Texts(values ...Value) (texts []string, err error) {
	texts = make([]string, len(values))
	for i, v := range values {
		if texts[i], err = th.Text(v); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

// StrList returns a list of strs.
func StrList(texts []string) *List {
	items := make([]Value, len(texts))
	for i, s := range texts {
		items[i] = Str(s).value()
	}
	return NewList(items)
}

func (b Bool) asInt() Int {
	if b {
		return 1
	}
	return 0
}

// toFloat converts a built-in number.
func toFloat(n Value) (float64, error) {
	switch n := n.(type) {
	case Bool:
		return float64(n.asInt()), nil
	case Int:
		return float64(n), nil
	case *BigInt:
		f, _ := n.Big().Float64()
		if math.IsInf(f, 0) {
			return 0, Errorf(OverflowError, "int too large to convert to float")
		}
		return f, nil
	}
	return float64(n.(Float)), nil
}

// ToBig returns an [Int] or *[BigInt] as a number that the caller must not change.
func ToBig(n Value) *big.Int {
	if small, ok := n.(Int); ok {
		return big.NewInt(int64(small))
	}
	return n.(*BigInt).Big()
}

// Truncate returns int(f).
func Truncate(f float64) (Value, error) {
	switch {
	case math.Abs(f) < 1<<63:
		return Int(f), nil
	case math.IsNaN(f):
		return nil, Errorf(ValueError, "cannot convert float NaN to integer")
	case math.IsInf(f, 0):
		return nil, Errorf(OverflowError, "cannot convert float infinity to integer")
	}
	n, _ := big.NewFloat(f).Int(nil)
	return FromBig(n), nil
}

// toInt returns int(v) for a number.
func (th *Thread) toInt(v Value) (Value, error) {
	n, err := th.Number(v)
	if err != nil {
		return nil, err
	}
	if f, ok := n.(Float); ok {
		return Truncate(float64(f))
	}
	return th.Integer(n)
}

// orError pairs a result with an error, and drops the result if there is one.
func orError[T Value](v T, err error) (Value, error) {
	if err != nil {
		return nil, err
	}
	return v, nil
}

func boolResult(b bool, err error) (Value, error)  { return orError(Bool(b), err) }
func intResult(n int, err error) (Value, error)    { return orError(Int(n), err) }
func strResult(s string, err error) (Value, error) { return orError(Str(s), err) }
