package simd

import "slices"

// An Operation works on each lane. Its last operand may be memory.
type Operation struct {
	x86 string
	// NEON's names for it.
	float, signed, unsigned string

	bitwise, accumulates bool
}

// The operations.
var (
	Add  = Operation{x86: "ADD", float: "fadd", signed: "add", unsigned: "add"}
	Sub  = Operation{x86: "SUB", float: "fsub", signed: "sub", unsigned: "sub"}
	Mul  = Operation{x86: "MUL", float: "fmul", signed: "mul", unsigned: "mul"}
	Div  = Operation{x86: "DIV", float: "fdiv"}
	Sqrt = Operation{x86: "SQRT", float: "fsqrt"}
	// Min and Max give NaN if their second operand is NaN. [File.Extreme] treats both alike.
	Min = Operation{x86: "MIN", float: "fmin", signed: "smin", unsigned: "umin"}
	Max = Operation{x86: "MAX", float: "fmax", signed: "smax", unsigned: "umax"}

	// On x86, their type says only which of the processor's units does the work.
	And = Operation{x86: "AND", float: "and", bitwise: true}
	Or  = Operation{x86: "OR", float: "orr", bitwise: true}
	Xor = Operation{x86: "XOR", float: "eor", bitwise: true}
	// AndNot is its second operand without the bits of its first.
	AndNot = Operation{x86: "ANDN", float: "bic", bitwise: true}

	// The second operand of a shift is an immediate.
	ShiftLeft  = Operation{x86: "SLL", signed: "shl", unsigned: "shl"}
	ShiftRight = Operation{x86: "SRL", signed: "sshr", unsigned: "ushr"}

	// MulAdd adds a product to its destination, and MulSub takes it from there. Each rounds once.
	MulAdd = Operation{x86: "FMADD231", float: "fmla", accumulates: true}
	MulSub = Operation{x86: "FNMADD231", float: "fmls", accumulates: true}
)

func (f *File) opcode(o Operation, t Type) string {
	switch {
	case f.NEON && (t.Float() || o.bitwise):
		return t.Arm(o.float)
	case f.NEON && t.Kind == "int":
		return t.Arm(o.signed)
	case f.NEON:
		return t.Arm(o.unsigned)
	case t.Float():
	case o.bitwise:
		return "VP" + o.x86 + map[bool]string{true: "D"}[f.AVX512]
	case o == Mul:
		return t.Opcode("MULL")
	case o == ShiftRight && t.Kind == "int":
		return t.Opcode("SRA")
	}
	return t.Opcode(o.x86)
}

// Into sets a register to the result of an operation, and returns the register.
func (f *File) Into(to Op, o Operation, t Type, operands ...Op) Op {
	operands = slices.Clone(operands)
	if !f.NEON || o == AndNot {
		slices.Reverse(operands)
	}
	f.instruction(f.opcode(o, t), append(operands, to), o.accumulates)
	return to
}

// Of returns the result of an operation in a new register.
func (f *File) Of(o Operation, t Type, operands ...Op) Op {
	return f.Into(f.NewVector(), o, t, operands...)
}

// Update is x = x o y.
func (f *File) Update(x Op, o Operation, t Type, y Op) Op { return f.Into(x, o, t, x, y) }

// MulLess is x*y - z, rounded once.
func (f *File) MulLess(t Type, x, y, z Op) Op {
	if f.NEON {
		return f.Into(f.New(t.Arm("fneg"), z), MulAdd, t, x, y)
	}
	v := f.Clone(z)
	f.Emit(t.Opcode("FMSUB231"), y, x, v)
	return v
}

// Horner is v*x + term, rounded once. It may overwrite v.
func (f *File) Horner(t Type, v, x, term Op) Op {
	if f.NEON {
		return f.Into(f.Clone(term), MulAdd, t, v, x)
	}
	f.Emit(t.Opcode("FMADD213"), term, x, v)
	return v
}

// Rounding is a way to round to a whole number.
type Rounding int

// The ways, in x86's order.
const (
	Nearest Rounding = iota
	Down
	Up
	ToZero
)

// Round sets a register to x, rounded, and returns it.
func (f *File) Round(to Op, t Type, way Rounding, x Op) Op {
	const quietly = 8
	if f.NEON {
		f.Set(t.Arm("frint"+"nmpz"[way:way+1]), x, to)
	} else {
		f.Set(t.Opcode(map[bool]string{false: "ROUND", true: "RNDSCALE"}[f.AVX512]), Imm(quietly+int(way)), x, to)
	}
	return to
}

// Pick chooses an instruction for [File.Emit] and its like: x86's, or NEON's for elements of type t.
func (f *File) Pick(x86 string, t Type, arm string) string {
	if f.NEON {
		return t.Arm(arm)
	}
	return x86
}

// Zero clears a register.
func (f *File) Zero(v Op) {
	if f.NEON {
		f.Set(Uint8.Arm("movi"), v)
	} else {
		f.Set("VXORPS", Low(v, 16), Low(v, 16), Low(v, 16))
	}
}

// Extreme sets x to the Min or Max of x and y. Between floats, a NaN wins unless ignoreNaN is set.
func (f *File) Extreme(x Op, o Operation, t Type, ignoreNaN bool, y Op) {
	switch {
	case !t.Float() && t.Size == 8 && !f.AVX512:
		y = f.InRegister(y)
		f.Blend(x, t, f.Compare(t, map[Operation]Predicate{Min: Greater, Max: Less}[o], x, y), y, x)
	case !t.Float() || f.NEON && !ignoreNaN:
		f.Update(x, o, t, y)
	case f.NEON: // The instruction ignores only quiet NaNs, so they are made so.
		y = f.InRegister(y)
		f.Set(t.Arm(o.float+"nm"), f.Of(o, t, x, x), f.Of(o, t, y, y), x)
	default: // The instruction gives y if either is NaN, so x is kept where that is wrong.
		keptIfNaN := x
		if ignoreNaN {
			y = f.InRegister(y)
			keptIfNaN = y
		}
		if changed := f.Compare(t, Ordered, keptIfNaN, keptIfNaN); f.AVX512 {
			f.Emit(f.opcode(o, t), y, x, changed, x)
		} else {
			f.Blend(x, t, changed, f.Of(o, t, x, y), x)
		}
	}
}
