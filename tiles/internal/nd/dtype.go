// Package nd is what the kernels share: dtypes, strided views and error classes.
package nd

import "github.com/troupe-array/troupe/messages"

// DType is the type of an element.
type DType uint8

// The dtypes, numbered as on the wire.
const (
	Bool    = DType(messages.DType_DTYPE_BOOL)
	Int8    = DType(messages.DType_DTYPE_INT8)
	Int16   = DType(messages.DType_DTYPE_INT16)
	Int32   = DType(messages.DType_DTYPE_INT32)
	Int64   = DType(messages.DType_DTYPE_INT64)
	Uint8   = DType(messages.DType_DTYPE_UINT8)
	Uint16  = DType(messages.DType_DTYPE_UINT16)
	Uint32  = DType(messages.DType_DTYPE_UINT32)
	Uint64  = DType(messages.DType_DTYPE_UINT64)
	Float16 = DType(messages.DType_DTYPE_FLOAT16)
	Float32 = DType(messages.DType_DTYPE_FLOAT32)
	Float64 = DType(messages.DType_DTYPE_FLOAT64)

	Complex64  = DType(messages.DType_DTYPE_COMPLEX64)
	Complex128 = DType(messages.DType_DTYPE_COMPLEX128)

	// Each of these is followed by a dtype for each unit.
	Datetime64  = DType(messages.DType_DTYPE_DATETIME64)
	Timedelta64 = DType(messages.DType_DTYPE_TIMEDELTA64)
)

type description struct {
	name string
	kind byte
	size int
}

type descriptions = [int(Timedelta64) + len(messages.TimeUnits)]description

func withTimes(all descriptions) descriptions {
	for i, name := range messages.TimeNames() {
		all[int(Datetime64)+i] = description{name, "Mm"[i/len(messages.TimeUnits)], 8}
	}
	return all
}

var dtypes = withTimes(descriptions{
	0:       {"invalid", 0, 0},
	Bool:    {"bool", 'b', 1},
	Int8:    {"int8", 'i', 1},
	Int16:   {"int16", 'i', 2},
	Int32:   {"int32", 'i', 4},
	Int64:   {"int64", 'i', 8},
	Uint8:   {"uint8", 'u', 1},
	Uint16:  {"uint16", 'u', 2},
	Uint32:  {"uint32", 'u', 4},
	Uint64:  {"uint64", 'u', 8},
	Float16: {"float16", 'f', 2},
	Float32: {"float32", 'f', 4},
	Float64: {"float64", 'f', 8},

	Complex64:  {"complex64", 'c', 8},
	Complex128: {"complex128", 'c', 16},
})

// Valid reports whether t is one of the dtypes.
func (t DType) Valid() bool { return t != 0 && int(t) < len(dtypes) }

func (t DType) row() DType {
	if t.Valid() {
		return t
	}
	return 0
}

// Size is the number of bytes in an element.
func (t DType) Size() int { return dtypes[t.row()].size }

// Kind is NumPy's letter for the family: 'b', 'i', 'u', 'f', 'c', 'M' or 'm'.
func (t DType) Kind() byte { return dtypes[t.row()].kind }

func (t DType) String() string { return dtypes[t.row()].name }

// IsComplex reports whether an element is a real part and then an imaginary one.
func (t DType) IsComplex() bool { return t == Complex64 || t == Complex128 }

// Part is the dtype of a complex dtype's parts. Any other dtype is its own.
func (t DType) Part() DType {
	switch t {
	case Complex64:
		return Float32
	case Complex128:
		return Float64
	}
	return t
}

// IsTime reports whether t is a datetime64 or a timedelta64.
func (t DType) IsTime() bool { return t >= Datetime64 && t.Valid() }

// Stored is the dtype of the numbers that stand for t's elements: int64 for a time, and otherwise t.
func (t DType) Stored() DType {
	if t.IsTime() {
		return Int64
	}
	return t
}
