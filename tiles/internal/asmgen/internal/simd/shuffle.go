package simd

// The shuffles treat each 16 bytes of a wider vector on their own. Only y may be memory.

// Interleave takes elements from x and y in turn, from their low halves (0) or their high ones (1).
func (f *File) Interleave(to Op, t Type, half int, x, y Op) Op {
	unpack := "UNPCK" + "LH"[half:half+1]
	switch {
	case f.NEON:
		f.Set(t.Arm("zip"+"12"[half:half+1]), x, y, to)
	case t.Float():
		f.Set(t.Opcode(unpack), y, x, to)
	default:
		f.Set(t.Opcode(unpack)+map[int]string{1: "W", 2: "D", 4: "Q", 8: "DQ"}[t.Size], y, x, to)
	}
	return to
}

// Alternate takes the even (0) or odd (1) elements of x, and then those of y. On x86 they have 4 or 8 bytes.
func (f *File) Alternate(to Op, t Type, parity int, x, y Op) Op {
	if f.NEON {
		f.Set(t.Arm("uzp"+"12"[parity:parity+1]), x, y, to)
	} else {
		f.Set("VSHUF"+t.Packed(), Imm(map[int][]int{4: {0x88, 0xdd}, 8: {0, 0xff}}[t.Size][parity]), y, x, to)
	}
	return to
}

// SwapMiddle exchanges the middle two quarters of an AVX2 vector. After Alternate, or before Interleave,
// that makes them treat the vector as a whole. NEON's vectors need nothing, and it returns x.
func (f *File) SwapMiddle(to, x Op) Op {
	if f.NEON {
		return x
	}
	f.Set("VPERMPD", Imm(0b11_01_10_00), x, to)
	return to
}

// AcrossLanes leaves in every lane of v the combination of them all. They have 4 bytes.
func (f *File) AcrossLanes(v Op, o Operation, t Type, spare Op) {
	with := func(opcode string, operands ...Op) {
		f.Set(opcode, append(operands, spare)...)
		f.Update(v, o, t, spare)
	}
	switch {
	case f.NEON:
		with(t.Arm("ext"), v, v, Imm(8))
		with(t.Arm("rev64"), v)
		return
	case f.AVX512:
		with("VSHUFF32X4", Imm(0x4e), v, v)
		with("VSHUFF32X4", Imm(0xb1), v, v)
	default:
		with("VPERM2F128", Imm(1), v, v)
	}
	with("VPERMILPS", Imm(0x4e), v)
	with("VPERMILPS", Imm(0xb1), v)
}
