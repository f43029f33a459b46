package simd

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/operand"
)

// Type is the type of a vector's elements.
type Type struct {
	Kind string // "int", "uint" or "float"
	Size int
}

// The types that generators name.
var (
	Uint8   = Type{"uint", 1}
	Int32   = Type{"int", 4}
	Int64   = Type{"int", 8}
	Float32 = Type{"float", 4}
	Float64 = Type{"float", 8}
)

// String is NumPy's name for the type.
func (t Type) String() string { return fmt.Sprint(t.Kind, 8*t.Size) }

// Float reports whether t is a floating-point type.
func (t Type) Float() bool { return t.Kind == "float" }

// Letter is the suffix of integer instructions on elements of t's size.
func (t Type) Letter() string { return map[int]string{1: "B", 2: "W", 4: "D", 8: "Q"}[t.Size] }

// Packed is the suffix of floating-point instructions on elements of t's size.
func (t Type) Packed() string { return map[int]string{4: "PS", 8: "PD"}[t.Size] }

// Opcode is the instruction for an operation such as ADD or MIN.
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

// Broadcast fills a vector with the element in memory or in a register's first lane.
func (f *File) Broadcast(t Type, element Op) Op { return f.New("VPBROADCAST"+t.Letter(), element) }

// Splat fills a vector with a constant.
func (f *File) Splat(t Type, bits uint64) Op { return f.Broadcast(t, f.Data(bits)) }

// Predicate is the immediate of a floating-point comparison.
type Predicate int

// The predicates. Only NotEqual and Unordered hold for NaN.
const (
	Equal        Predicate = 0x00
	Less         Predicate = 0x11
	LessEqual    Predicate = 0x12
	Unordered    Predicate = 0x03
	NotEqual     Predicate = 0x04
	Ordered      Predicate = 0x07
	GreaterEqual Predicate = 0x1d
	Greater      Predicate = 0x1e
)

// NewMask makes a register for a mask, which under AVX2 is a vector.
func (f *File) NewMask() Op {
	if f.Wide {
		return f.K()
	}
	return f.YMM()
}

// Compare returns the mask of x p y. Only y may be memory.
func (f *File) Compare(t Type, p Predicate, x, y Op) Op {
	mask := f.NewMask()
	f.CompareInto(mask, t, p, x, y)
	return mask
}

// CompareInto is Compare with a destination. For integers under AVX2, p is
// Equal, Less or Greater.
func (f *File) CompareInto(mask Op, t Type, p Predicate, x, y Op) {
	switch {
	case t.Float():
		f.Set("VCMP"+t.Packed(), Imm(int(p)), y, x, mask)
		return
	case f.Wide:
		opcode := map[string]string{"int": "VPCMP", "uint": "VPCMPU"}[t.Kind] + t.Letter()
		f.Set(opcode, Imm(int(p)&7), y, x, mask)
		return
	case p == Equal:
		f.Set("VPCMPEQ"+t.Letter(), y, x, mask)
		return
	case t.Kind == "uint":
		sign := f.Splat(t, t.SignBit())
		x, y = f.New("VXORPS", x, sign), f.New("VXORPS", y, sign)
	case p == Less:
		y = f.InRegister(y)
	}
	if p == Less {
		x, y = y, x
	}
	f.Set("VPCMPGT"+t.Letter(), y, x, mask)
}

// InRegister loads v if it is in memory.
func (f *File) InRegister(v Op) Op {
	if operand.IsMem(v) {
		return f.New("VMOVUPS", v)
	}
	return v
}

// Blend sets out to yes where mask is set, and to no elsewhere. Only yes may be
// memory. Under AVX2, only the top bit of a 4-byte or 8-byte mask counts.
func (f *File) Blend(out Op, t Type, mask, yes, no Op) {
	switch {
	case f.Wide:
		f.Set("VPBLENDM"+t.Letter(), yes, no, mask, out)
	case t.Size >= 4:
		f.Set("VBLENDV"+t.Packed(), mask, yes, no, out)
	default:
		f.Set("VPBLENDVB", mask, yes, no, out)
	}
}

// MaskBits moves a mask of 4-byte or 8-byte elements to a 32-bit register, a bit for each.
func (f *File) MaskBits(t Type, mask, out Op) {
	if f.Wide {
		f.Set("KMOVW", mask, out)
	} else {
		f.Set("VMOVMSK"+t.Packed(), mask, out)
	}
}

// Extreme sets x to the "MIN" or "MAX" of x and y. Between floats, a NaN wins
// unless ignoreNaN is set.
func (f *File) Extreme(operation string, t Type, ignoreNaN bool, x, y Op) {
	if !t.Float() {
		if f.Wide || t.Size < 8 {
			f.Emit(t.Opcode(operation), y, x, x)
			return
		}
		y = f.InRegister(y)
		f.Blend(x, t, f.Compare(t, map[string]Predicate{"MIN": Greater, "MAX": Less}[operation], x, y), y, x)
		return
	}
	// The instruction gives y if either is NaN, so x is kept where that is wrong.
	keptIfNaN := x
	if ignoreNaN {
		y = f.InRegister(y)
		keptIfNaN = y
	}
	changed := f.Compare(t, Ordered, keptIfNaN, keptIfNaN)
	if f.Wide {
		f.Emit(t.Opcode(operation), y, x, changed, x)
	} else {
		f.Blend(x, t, changed, f.New(t.Opcode(operation), y, x), x)
	}
}
