package main

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

// casts adds the direct conversions. Package elementwise chains them for the rest.
func (m *machine) casts() {
	sizes := integers("uint")
	for i, narrow := range sizes {
		for _, wide := range sizes[i+1:] {
			signed := simd.Type{Kind: "int", Size: narrow.Size}
			m.widen(narrow, wide, "VPMOVZX"+narrow.Letter()+wide.Letter())
			m.widen(signed, wide, "VPMOVSX"+narrow.Letter()+wide.Letter())
		}
		if i > 0 {
			m.truncate(narrow, sizes[i-1])
		}
	}
	m.widen(simd.Float16, simd.Float32, "VCVTPH2PS")
	m.widen(simd.Float32, simd.Float64, "VCVTPS2PD")
	m.widen(simd.Int32, simd.Float64, "VCVTDQ2PD")
	if m.NEON {
		m.neonCasts()
		return
	}
	m.narrow(simd.Float32, simd.Float16, "VCVTPS2PH", simd.Imm(0))
	m.narrow(simd.Float64, simd.Float32, m.pick("VCVTPD2PSY", "VCVTPD2PS"))
	m.narrow(simd.Float64, simd.Int32, m.pick("VCVTTPD2DQY", "VCVTTPD2DQ"))
	m.convert(simd.Int32, simd.Float32, "VCVTDQ2PS")
	m.convert(simd.Float32, simd.Int32, "VCVTTPS2DQ")
	if !m.AVX512 {
		m.unary(castName(simd.Int64, simd.Float64), simd.Int64, m.int64ToFloat64)
		m.float64ToInt64()
		return
	}
	m.convert(simd.Int64, simd.Float64, "VCVTQQ2PD")
	m.convert(simd.Uint64, simd.Float64, "VCVTUQQ2PD")
	m.convert(simd.Float64, simd.Int64, "VCVTTPD2QQ")
	m.widen(simd.Float32, simd.Int64, "VCVTTPS2QQ")
	m.narrow(simd.Int64, simd.Float32, "VCVTQQ2PS")
}

func castName(from, to simd.Type) string { return fmt.Sprint("cast ", from, " ", to) }

func (m *machine) convert(from, to simd.Type, opcode string) {
	m.unary(castName(from, to), from, func(x op) { m.Emit(opcode, x, x) })
}

// widen takes x86's instruction. It goes backwards, so that it overwrites only registers that it has read.
func (m *machine) widen(from, to simd.Type, opcode string) {
	m.plain(castName(from, to), func() {
		if m.NEON {
			m.neonWiden(from, to)
			return
		}
		parts := to.Size / from.Size
		bytes := m.Bytes / parts
		for i, out := range slices.Backward(m.accumulator(to)) {
			m.Set(opcode, m.extract(m.Register(i/parts), i%parts*bytes, bytes), out)
		}
	})
}

// extract returns a register that begins with some bytes of x.
func (m *machine) extract(x op, offset, bytes int) op {
	if bytes == 32 && offset > 0 {
		half := m.NewPart(32)
		m.Set("VEXTRACTI64X4", simd.Imm(1), x, half)
		return half
	}
	part := simd.Low(x, bytes)
	if offset >= 16 {
		part = m.NewPart(16)
		m.Set(m.pick("VEXTRACTI128", "VEXTRACTI32X4"), simd.Imm(offset/16), x, part)
	}
	if offset%16 > 0 {
		shifted := m.NewPart(16)
		m.Set("VPSRLDQ", simd.Imm(offset%16), part, shifted)
		return shifted
	}
	return part
}

// narrow takes an instruction that turns a vector into half of one.
func (m *machine) narrow(from, to simd.Type, opcode string, immediate ...op) {
	m.plain(castName(from, to), func() {
		for i, out := range m.accumulator(to) {
			low, high := m.Register(2*i), m.Register(2*i+1)
			for _, x := range []op{low, high} {
				m.Emit(opcode, slices.Concat(immediate, []op{x, simd.Low(x, m.Bytes/2)})...)
			}
			m.Set(m.pick("VINSERTI128", "VINSERTI64X4"), simd.Imm(1), simd.Low(high, m.Bytes/2), low, out)
		}
	})
}

// truncate halves integers.
func (m *machine) truncate(from, to simd.Type) {
	if m.AVX512 {
		m.narrow(from, to, "VPMOV"+from.Letter()+to.Letter())
		return
	}
	m.plain(castName(from, to), func() {
		for i, out := range m.accumulator(to) {
			low, high := m.Register(2*i), m.Register(2*i+1)
			switch {
			case m.NEON:
				m.Alternate(out, to, 0, low, high)
			case from.Size == 8:
				m.inOrder(m.Alternate(m.NewVector(), to, 0, low, high), out)
			default:
				kept := m.Splat(from, 1<<(8*to.Size)-1)
				m.inOrder(m.New("VPACKUS"+from.Letter()+to.Letter(), m.New("VANDPS", kept, high), m.New("VANDPS", kept, low)), out)
			}
		}
	})
}

// float64ToInt64 reads the integer from the low bits of a sum. It leaves a strip
// with a value beyond 2**51 to Go.
func (m *machine) float64ToInt64() {
	c := &calculator{machine: m, t: simd.Float64, width: 2}
	c.loop("function "+castName(simd.Float64, simd.Int64), true, func() value {
		x, limit := c.round(simd.ToZero, c.input(0)), c.number(0x1p51)
		for i, size := range c.abs(x) {
			c.decline(c.Compare(simd.Int64, simd.Greater, size, limit[i])) // As integers, NaNs are greater too.
		}
		return c.asInteger(x)
	})
}

// int64ToFloat64 plants each half of x in the fraction of a large float. Taking
// the large floats away is exact, so only the final sum rounds.
func (m *machine) int64ToFloat64(x op) {
	t := simd.Float64
	low := m.New("VPBLENDD", simd.Imm(0b01010101), x, m.Splat(t, t.Bits(0x1p52)))
	high := m.New("VXORPS", m.New("VPSRLQ", simd.Imm(32), x), m.Splat(t, t.Bits(0x1p84+0x1p63)))
	m.Emit("VADDPD", m.New("VSUBPD", m.Splat(t, t.Bits(0x1p84+0x1p63+0x1p52)), high), low, x)
}
