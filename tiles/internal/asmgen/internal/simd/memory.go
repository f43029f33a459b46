package simd

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Copy moves a vector. One of the two may be memory.
func (f *File) Copy(to, from Op) {
	switch {
	case f.NEON:
		f.armCopy(to, from)
	case operand.IsMem(to) || operand.IsMem(from):
		f.Set("VMOVUPS", from, to)
	default:
		f.Set("VMOVAPS", from, to)
	}
}

// Clone copies a vector to a new register.
func (f *File) Clone(from Op) Op {
	v := f.NewVector()
	f.Copy(v, from)
	return v
}

// InRegister loads v if it is in memory.
func (f *File) InRegister(v Op) Op {
	if operand.IsMem(v) {
		return f.Clone(v)
	}
	return v
}

// ReadInto loads the lanes that a mask from [File.FirstLanes] selects, and clears the rest. A nil mask selects all.
func (f *File) ReadInto(to Op, t Type, from operand.Mem, mask Op) Op {
	switch {
	case mask == nil:
		f.Copy(to, from)
	case f.NEON:
		f.armLanes(false, t, to, from, mask.(firstLanes).count)
	case f.AVX512:
		f.Set("VMOVU"+t.Packed()+".Z", from, mask, to)
	default:
		f.Set("VMASKMOV"+t.Packed(), from, mask, to)
	}
	return to
}

// Read is ReadInto a new register.
func (f *File) Read(t Type, from operand.Mem, mask Op) Op {
	return f.ReadInto(f.NewVector(), t, from, mask)
}

// Write stores the lanes that mask selects. A nil mask selects all.
func (f *File) Write(to operand.Mem, t Type, v, mask Op) {
	switch {
	case mask == nil:
		f.Copy(to, v)
	case f.NEON:
		f.armLanes(true, t, v, to, mask.(firstLanes).count)
	case f.AVX512:
		f.Set("VMOVU"+t.Packed(), v, mask, to)
	default:
		f.Set("VMASKMOV"+t.Packed(), v, mask, to)
	}
}

// WriteFirst stores the first element of v, which has 4 or 8 bytes.
func (f *File) WriteFirst(to operand.Mem, t Type, v Op) {
	if f.NEON {
		f.armMove(true, t.Size, to, v)
	} else {
		f.Set("VMOV"+t.Scalar(), Low(v, 16), to)
	}
}

// AddToFirst sets the first lane of a register of 16 bytes to that of x plus an element in memory, and returns the register.
func (f *File) AddToFirst(to Op, t Type, x Op, element operand.Mem) Op {
	if f.NEON {
		f.armMove(false, t.Size, element, to)
		return f.Into(to, Add, t, x, to)
	}
	f.Set("VADD"+t.Scalar(), element, x, to)
	return to
}

// Widened doubles the size of the elements in the low half of a register, or in as much memory.
func (f *File) Widened(to Op, t Type, from Op) Op {
	if at, ok := from.(operand.Mem); ok && f.NEON {
		f.armMove(false, f.Bytes/2, at, to)
		from = to
	} else if !ok {
		from = Low(from, f.Bytes/2)
	}
	x86 := map[Type]string{Float16: "VCVTPH2PS", Float32: "VCVTPS2PD", Int32: "VPMOVSXDQ"}[t]
	f.Set(f.Pick(x86, t, map[bool]string{false: "sxtl", true: "fcvtl"}[t.Float()]), from, to)
	return to
}

// Fill sets every lane of a register to the element in memory, and returns the register.
func (f *File) Fill(to Op, t Type, element operand.Mem) Op {
	if f.NEON {
		f.armFill(to, t, element)
	} else {
		f.Set("VPBROADCAST"+t.Letter(), element, to)
	}
	return to
}

// Broadcast is Fill of a new register.
func (f *File) Broadcast(t Type, element operand.Mem) Op { return f.Fill(f.NewVector(), t, element) }

// Splat fills a new register with a constant.
func (f *File) Splat(t Type, bits uint64) Op { return f.SplatInto(f.NewVector(), t, bits) }

// SplatInto is Splat with a destination.
func (f *File) SplatInto(to Op, t Type, bits uint64) Op {
	switch {
	case !f.NEON:
		f.Fill(to, t, f.Data(bits))
	case bits == 0:
		f.Zero(to)
	default:
		f.Copy(to, f.Elements(t.Size, f.Lanes(t), func(int) uint64 { return bits }))
	}
	return to
}

// firstLane is a NEON register whose first lane stands for all.
type firstLane struct{ Op }

// Factor is Fill for a value that will only multiply. NEON multiplies by a lane, and so
// leaves its vector units free. The result takes the place of the register.
func (f *File) Factor(to Op, t Type, element operand.Mem) Op {
	switch {
	case f.NEON:
		f.armMove(false, t.Size, element, to)
		return firstLane{to}
	case t.Float():
		f.Set("VBROADCAST"+t.Scalar(), element, to)
		return to
	}
	return f.Fill(to, t, element)
}

// Cache is how near to the processor a prefetch brings a line.
type Cache int

// The caches.
const (
	Near Cache = iota
	Far
	// Once is near, for a line that will not be read again.
	Once
)

// Prefetch asks for memory that the processor cannot foresee.
func (f *File) Prefetch(cache Cache, at operand.Mem) {
	if f.NEON {
		f.line("PRFM", At(f.armPointer(at), 0), operand.LabelRef([]string{"PLDL1KEEP", "PLDL2KEEP", "PLDL1STRM"}[cache]))
	} else {
		f.Emit([]string{"PREFETCHT0", "PREFETCHT1", "PREFETCHNTA"}[cache], at)
	}
}

// PrefetchStream asks for memory further on in a stream. That pays on x86. With NEON it would
// take an instruction for every 16 bytes, so it is left to the processor.
func (f *File) PrefetchStream(cache Cache, at operand.Mem) {
	if !f.NEON {
		f.Prefetch(cache, at)
	}
}

// StreamAhead moves a pointer that only [File.PrefetchStream] uses.
func (f *File) StreamAhead(pointer reg.Register, by Op) {
	if !f.NEON {
		f.Increase(pointer, by)
	}
}
