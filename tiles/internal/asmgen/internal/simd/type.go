package simd

import (
	"fmt"
	"math"
)

// Type is the type of a vector's elements.
type Type struct {
	Kind string // "int", "uint" or "float"
	Size int
}

// The types that generators name.
var (
	Uint8   = Type{"uint", 1}
	Uint32  = Type{"uint", 4}
	Uint64  = Type{"uint", 8}
	Int32   = Type{"int", 4}
	Int64   = Type{"int", 8}
	Float16 = Type{"float", 2}
	Float32 = Type{"float", 4}
	Float64 = Type{"float", 8}

	Floats = []Type{Float32, Float64}
)

// String is NumPy's name for the type.
func (t Type) String() string { return fmt.Sprint(t.Kind, 8*t.Size) }

// Float reports whether t is a floating-point type.
func (t Type) Float() bool { return t.Kind == "float" }

// As is the type of another kind and the same size.
func (t Type) As(kind string) Type { return Type{kind, t.Size} }

// Letter is the suffix of x86's integer instructions on elements of t's size.
func (t Type) Letter() string { return map[int]string{1: "B", 2: "W", 4: "D", 8: "Q"}[t.Size] }

// Packed is the suffix of x86's floating-point instructions on elements of t's size.
func (t Type) Packed() string { return map[int]string{4: "PS", 8: "PD"}[t.Size] }

// Scalar is their suffix for one element.
func (t Type) Scalar() string { return map[int]string{4: "SS", 8: "SD"}[t.Size] }

// Opcode is x86's instruction for an operation such as ADD or MIN.
func (t Type) Opcode(operation string) string {
	switch {
	case t.Float():
		return "V" + operation + t.Packed()
	case operation != "MIN" && operation != "MAX":
		return "VP" + operation + t.Letter()
	case t.Kind == "int":
		return "VP" + operation + "S" + t.Letter()
	}
	return "VP" + operation + "U" + t.Letter()
}

// Arm is NEON's instruction of a name in package arm64. Where two sizes of element meet, t has the smaller.
func (t Type) Arm(name string) string { return fmt.Sprint(name, ".", t.Size) }

// Bits is the representation of v, rounded to a floating-point type.
func (t Type) Bits(v float64) uint64 {
	if t.Size == 4 {
		return uint64(math.Float32bits(float32(v)))
	}
	return math.Float64bits(v)
}

// SignBit is an element's top bit.
func (t Type) SignBit() uint64 { return 1 << (8*t.Size - 1) }

// Lanes is the number of elements in a vector.
func (f *File) Lanes(t Type) int { return f.Bytes / t.Size }

// A Typed file writes kernels for one type of element.
type Typed struct {
	*File
	T Type
}

// Each calls write for each of some types.
func (f *File) Each(types []Type, write func(Typed)) {
	for _, t := range types {
		write(Typed{f, t})
	}
}

// Width is the number of elements in a vector.
func (f Typed) Width() int { return f.Lanes(f.T) }

// Do is [File.Into] for the type.
func (f Typed) Do(to Op, o Operation, operands ...Op) Op { return f.Into(to, o, f.T, operands...) }
