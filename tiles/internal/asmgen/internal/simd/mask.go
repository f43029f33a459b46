package simd

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Predicate compares lanes. Its value is the immediate of x86's floating-point comparison.
type Predicate int

// The predicates. Only NotEqual, NotLess and Unordered hold for NaN.
const (
	Equal        Predicate = 0x00
	Less         Predicate = 0x11
	LessEqual    Predicate = 0x12
	Unordered    Predicate = 0x03
	NotEqual     Predicate = 0x04
	NotLess      Predicate = 0x05
	Ordered      Predicate = 0x07
	GreaterEqual Predicate = 0x1d
	Greater      Predicate = 0x1e
)

// NewMask makes a register for a mask, which is a vector except under AVX-512.
func (f *File) NewMask() Op {
	if f.AVX512 {
		return f.context.K()
	}
	return f.NewVector()
}

// Compare returns the mask of x p y. Only y may be memory. Ordered and Unordered compare a register with itself.
func (f *File) Compare(t Type, p Predicate, x, y Op) Op {
	mask := f.NewMask()
	f.CompareInto(mask, t, p, x, y)
	return mask
}

// CompareInto is Compare with a destination. For integers under AVX2, p is
// Equal, Less or Greater.
func (f *File) CompareInto(mask Op, t Type, p Predicate, x, y Op) {
	switch {
	case f.NEON:
		f.armCompare(mask, t, p, x, y)
		return
	case t.Float():
		f.Set("VCMP"+t.Packed(), Imm(int(p)), y, x, mask)
		return
	case f.AVX512:
		opcode := map[string]string{"int": "VPCMP", "uint": "VPCMPU"}[t.Kind] + t.Letter()
		f.Set(opcode, Imm(int(p)&7), y, x, mask)
		return
	case p == Equal:
		f.Set("VPCMPEQ"+t.Letter(), y, x, mask)
		return
	case t.Kind == "uint":
		sign := f.Splat(t, t.SignBit())
		x, y = f.Of(Xor, Float32, sign, x), f.Of(Xor, Float32, sign, y)
	case p == Less:
		y = f.InRegister(y)
	}
	if p == Less {
		x, y = y, x
	}
	f.Set("VPCMPGT"+t.Letter(), y, x, mask)
}

func (f *File) armCompare(mask Op, t Type, p Predicate, x, y Op) {
	names := map[string][3]string{"float": {"fcmeq", "fcmgt", "fcmge"}, "int": {"cmeq", "cmgt", "cmge"}, "uint": {"cmeq", "cmhi", "cmhs"}}[t.Kind]
	if p == Less || p == NotLess || p == LessEqual {
		x, y = y, x
	}
	f.Set(t.Arm(names[map[Predicate]int{Greater: 1, Less: 1, NotLess: 1, GreaterEqual: 2, LessEqual: 2}[p]]), x, y, mask)
	if p == NotEqual || p == NotLess || p == Unordered {
		f.Set(t.Arm("mvn"), mask, mask)
	}
}

// Signs is the mask, for [File.Blend] alone, of the lanes whose top bit is set.
func (f *File) Signs(t Type, x Op) Op {
	if f.AVX2 {
		return x
	}
	mask := f.NewMask()
	f.Set(f.Pick("VPMOV"+t.Letter()+"2M", t, "cmlt"), x, mask)
	return mask
}

// Unite adds to a mask the lanes of another, which have 4 or 8 bytes.
func (f *File) Unite(mask, other Op) {
	if f.AVX512 {
		f.Emit("KORW", other, mask, mask)
	} else {
		f.Update(mask, Or, Float32, other)
	}
}

// Blend sets out to yes where mask is set, and to no elsewhere. Only yes may be memory.
func (f *File) Blend(out Op, t Type, mask, yes, no Op) {
	switch {
	case f.NEON && out == no:
		f.Emit(t.Arm("bit"), yes, mask, out)
	case f.NEON && out == yes:
		f.Emit(t.Arm("bif"), no, mask, out)
	case f.NEON:
		f.Copy(out, mask)
		f.Emit(t.Arm("bsl"), yes, no, out)
	case f.AVX512:
		f.Set("VPBLENDM"+t.Letter(), yes, no, mask, out)
	case t.Size >= 4:
		f.Set("VBLENDV"+t.Packed(), mask, yes, no, out)
	default:
		f.Set("VPBLENDVB", mask, yes, no, out)
	}
}

// MaskBits sets a register to a mask of 4-byte or 8-byte elements, a bit for each.
func (f *File) MaskBits(to reg.GPPhysical, t Type, mask Op) {
	switch {
	case f.NEON:
		weights := f.Elements(t.Size, f.Lanes(t), func(i int) uint64 { return 1 << i })
		f.armExtract(to, f.New(Int32.Arm("addv"), f.Of(And, t, mask, weights)))
	case f.AVX512:
		f.Set("KMOVW", mask, to.As32())
	default:
		f.Set("VMOVMSK"+t.Packed(), mask, to.As32())
	}
}

// CountLanes turns what [File.MaskBits] gives into the number of its lanes.
func (f *File) CountLanes(bits reg.Register) {
	if !f.NEON {
		f.Set("POPCNTQ", bits, bits)
		return
	}
	const countsOfFourBits = "$0x4332322132212110"
	f.line("MOVD", operand.LabelRef(countsOfFourBits), loaded)
	f.line("LSL", Imm(2), bits)
	f.line("LSR", bits, loaded, bits)
	f.Keep(bits, Imm(15))
}

// NoteFirst sets found to start plus the first lane of a mask, if it has any. It overwrites AX.
func (f *File) NoteFirst(found, start reg.Register, t Type, mask Op) {
	if !f.NEON {
		f.MaskBits(reg.RAX, t, mask)
		f.Emit("TZCNTL", reg.EAX, reg.EAX)
		f.Locate(reg.RAX, At(reg.RAX, 0).Idx(start, 1))
		f.Emit("CMOVQCC", reg.RAX, found)
		return
	}
	f.armExtract(loaded, f.New(Type{Size: 2}.Arm("xtn"), mask)) // four bits for each byte
	f.line("RBIT", loaded, reg.RAX)
	f.line("CLZ", reg.RAX, reg.RAX)
	f.line("ADD", shifted(reg.RAX, ">>", 4*t.Size), start, reg.RAX)
	f.AssignIf(loaded, IsNot, Imm(0), found, reg.RAX)
}

// firstLanes is NEON's mask for moves, which go by a count.
type firstLanes struct {
	Op
	count reg.Register
}

// FirstLanes returns the mask of the first count lanes of 4 or 8 bytes, from
// none to all. It overwrites AX and count.
func (f *File) FirstLanes(t Type, count reg.Register) Op {
	mask := f.NewMask()
	if f.AVX512 {
		f.Assign(reg.RAX, Imm(-1))
		f.Emit("BZHIQ", count, reg.RAX, reg.RAX)
		f.Set("KMOVQ", reg.RAX, mask)
		return mask
	}
	f.Locate(reg.RAX, f.Elements(1, 2*f.Bytes, func(i int) uint64 { return map[bool]uint64{true: math.MaxUint8}[i < f.Bytes] }))
	from, selected := At(reg.RAX, f.Bytes).Idx(count, uint8(t.Size)), mask // 4 or 8.
	if f.NEON {
		kept := f.arm.spareRegister(f.NewLabel("count"))
		f.Assign(kept, count)
		f.line("NEG", count, count)
		selected = firstLanes{mask, kept}
	} else {
		f.Emit("NEGQ", count)
	}
	f.Copy(mask, from)
	return selected
}

// ArgLanes is FirstLanes for a field of the kernel's argument. It overwrites AX and DX.
func (f *File) ArgLanes(t Type, field string) Op {
	f.Fetch(reg.RDX, field)
	return f.FirstLanes(t, reg.RDX)
}

// TailLanes is ArgLanes for what whole vectors of so many lanes leave of the field.
func (f *File) TailLanes(t Type, field string, lanes int) Op {
	f.Fetch(reg.RDX, field)
	f.Keep(reg.RDX, Imm(lanes-1))
	return f.FirstLanes(t, reg.RDX)
}

// WithMask runs body with a mask that selects count lanes. Masked moves are slow except
// under AVX-512, so elsewhere a full vector gets a second copy of body, with a nil mask.
func (f *File) WithMask(t Type, count, mask Op, body func(mask Op)) {
	if f.AVX512 {
		body(mask)
		return
	}
	f.Either(count, f.Lanes(t), func() { body(nil) }, func() { body(mask) })
}

// ReportNaNs sets a field of the kernel's argument to a bit for each lane of v that is NaN. It overwrites AX.
func (f *File) ReportNaNs(field string, t Type, v Op) {
	f.MaskBits(reg.RAX, t, f.Compare(t, Unordered, v, v))
	f.Assign(f.Arg(field), reg.RAX)
}
