package tiles

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// DType is the type of an array's elements. The zero value is no type.
type DType uint8

// The dtypes, named as in NumPy.
const (
	Bool    = DType(nd.Bool)
	Int8    = DType(nd.Int8)
	Int16   = DType(nd.Int16)
	Int32   = DType(nd.Int32)
	Int64   = DType(nd.Int64)
	Uint8   = DType(nd.Uint8)
	Uint16  = DType(nd.Uint16)
	Uint32  = DType(nd.Uint32)
	Uint64  = DType(nd.Uint64)
	Float16 = DType(nd.Float16)
	Float32 = DType(nd.Float32)
	Float64 = DType(nd.Float64)

	// A complex element is a real part and then an imaginary one, as in Go.
	Complex64  = DType(nd.Complex64)
	Complex128 = DType(nd.Complex128)
)

// Size is the number of bytes in an element, or 0 if t is no dtype.
func (t DType) Size() int { return nd.DType(t).Size() }

// Kind is NumPy's letter for t's family: 'b' (bool), 'i' (signed), 'u' (unsigned), 'f' (float),
// 'c' (complex), 'M' (datetime) or 'm' (timedelta).
func (t DType) Kind() byte { return nd.DType(t).Kind() }

// IsComplex reports whether t is Complex64 or Complex128.
func (t DType) IsComplex() bool { return nd.DType(t).IsComplex() }

// Part is the float dtype of a complex dtype's real and imaginary parts. Any other dtype is its own.
func (t DType) Part() DType { return DType(nd.DType(t).Part()) }

// String is NumPy's name for t.
func (t DType) String() string { return nd.DType(t).String() }

var dtypeAliases = map[string]DType{
	"?": Bool, "b": Int8, "h": Int16, "i": Int32, "l": Int64, "q": Int64,
	"B": Uint8, "H": Uint16, "I": Uint32, "L": Uint64, "Q": Uint64,
	"e": Float16, "f": Float32, "d": Float64, "F": Complex64, "D": Complex128,
	"int": Int64, "intp": Int64, "uint": Uint64,
	"half": Float16, "single": Float32, "double": Float64, "float": Float64,
	"csingle": Complex64, "cdouble": Complex128, "complex": Complex128,
}

var timeKinds = map[string]func(Unit) DType{"datetime64": Datetime64, "M8": Datetime64, "timedelta64": Timedelta64, "m8": Timedelta64}

// ParseDType reads a dtype as NumPy spells it: "float32", "f4", "<f4" or "datetime64[s]".
func ParseDType(name string) (DType, error) {
	bare := strings.TrimLeft(name, "<=|")
	if kind, unit, _ := strings.Cut(bare, "["); timeKinds[kind] != nil {
		u, err := ParseUnit(cmp.Or(strings.TrimSuffix(unit, "]"), "generic"))
		if err != nil {
			return 0, err
		}
		return timeKinds[kind](u), nil
	}
	for t := Bool; nd.DType(t).Valid(); t++ {
		if name == t.String() || bare == string(t.Kind())+strconv.Itoa(t.Size()) {
			return t, nil
		}
	}
	if t, ok := dtypeAliases[bare]; ok {
		return t, nil
	}
	return 0, fmt.Errorf("%w: data type %q is not one of bool, int8 to int64, uint8 to uint64, "+
		"float16 to float64, complex64, complex128, datetime64 and timedelta64", ErrType, name)
}

// Element is a Go type that holds one element. Go has none for float16:
// convert such an array to float32 first.
type Element interface {
	bool | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64 | complex64 | complex128
}

// DTypeOf is the dtype that T holds.
func DTypeOf[T Element]() DType {
	var zero T
	switch any(zero).(type) {
	case bool:
		return Bool
	case int8:
		return Int8
	case int16:
		return Int16
	case int32:
		return Int32
	case int64:
		return Int64
	case uint8:
		return Uint8
	case uint16:
		return Uint16
	case uint32:
		return Uint32
	case uint64:
		return Uint64
	case float32:
		return Float32
	case complex64:
		return Complex64
	case complex128:
		return Complex128
	default:
		return Float64
	}
}
