package main

import (
	"slices"

	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

func (m *machine) arithmetic() {
	for _, t := range floats {
		m.floatArithmetic(t)
	}
	for _, t := range integers("uint") {
		m.integerArithmetic(t)
	}
	for _, t := range slices.Concat(floats, integers("int"), integers("uint")) {
		m.binary("minimum", t, func(x, y op) { m.Extreme("MIN", t, false, x, y) })
		m.binary("maximum", t, func(x, y op) { m.Extreme("MAX", t, false, x, y) })
		switch {
		case t.Float() || t.Size < 4:
		case t.Kind == "uint":
			m.simple("left_shift", t, t.Opcode("SLLV"))
			m.simple("right_shift", t, t.Opcode("SRLV"))
		case m.Wide || t.Size == 4:
			m.simple("right_shift", t, t.Opcode("SRAV"))
		}
	}
}

// simple adds a handler that takes one instruction for each register.
func (m *machine) simple(name string, t simd.Type, opcode string) {
	m.binary(name, t, func(x, y op) { m.Emit(opcode, y, x, x) })
}

// ordered also adds the handler that has the accumulator on the right.
func (m *machine) ordered(name string, t simd.Type, opcode string) {
	m.simple(name, t, opcode)
	m.binary("reverse "+name, t, func(x, y op) { m.Emit(opcode, x, m.InRegister(y), x) })
}

// The immediates of VROUNDPS, which do not signal inexactness.
const (
	roundNearest = 8 + iota
	roundDown
	roundUp
	roundToZero
)

func (m *machine) rounding(t simd.Type) string { return t.Opcode(m.pick("ROUND", "RNDSCALE")) }

func (m *machine) floatArithmetic(t simd.Type) {
	m.simple("add", t, t.Opcode("ADD"))
	m.simple("multiply", t, t.Opcode("MUL"))
	m.plain("fold "+t.String(), func() { m.fold(t) })
	m.ordered("subtract", t, t.Opcode("SUB"))
	m.ordered("divide", t, t.Opcode("DIV"))
	m.binary("fmin", t, func(x, y op) { m.Extreme("MIN", t, true, x, y) })
	m.binary("fmax", t, func(x, y op) { m.Extreme("MAX", t, true, x, y) })
	m.unary("square "+t.String(), t, func(x op) { m.Emit(t.Opcode("MUL"), x, x, x) })
	m.unary("sqrt "+t.String(), t, func(x op) { m.Emit(t.Opcode("SQRT"), x, x) })
	for i, name := range []string{"rint", "floor", "ceil", "trunc"} {
		m.unary(name+" "+t.String(), t, func(x op) { m.Emit(m.rounding(t), simd.Imm(roundNearest+i), x, x) })
	}
}

// fold adds the accumulator's registers in pairs, and their sum to the vector at the start of the operand's row.
func (m *machine) fold(t simd.Type) {
	x, total := m.accumulator(t), simd.At(reg.RAX, 0)
	for gap := 1; gap < len(x); gap *= 2 {
		for i := 0; i < len(x); i += 2 * gap {
			m.Emit(t.Opcode("ADD"), x[i+gap], x[i], x[i])
		}
	}
	m.Emit("SCALAR")
	m.Emit(t.Opcode("ADD"), total, x[0], x[0])
	m.Set("VMOVUPS", x[0], total)
}

func (m *machine) integerArithmetic(t simd.Type) {
	m.simple("add", t, t.Opcode("ADD"))
	m.ordered("subtract", t, t.Opcode("SUB"))
	m.simple("bitwise_and", t, "VANDPS")
	m.simple("bitwise_or", t, "VORPS")
	m.simple("bitwise_xor", t, "VXORPS")
	m.binary("multiply", t, func(x, y op) { m.multiply(t, x, y) })
	m.unary("square "+t.String(), t, func(x op) { m.multiply(t, x, x) })
}

// multiply sets x to the low bits of x*y.
func (m *machine) multiply(t simd.Type, x, y op) {
	switch {
	case t.Size == 1: // The even and the odd bytes are multiplied as words.
		y = m.InRegister(y)
		odd := m.New("VPMULLW", m.New("VPSRLW", simd.Imm(8), x), m.New("VPSRLW", simd.Imm(8), y))
		even := m.New("VANDPS", m.New("VPMULLW", x, y), m.Splat(simd.Int32, 0x00ff00ff))
		m.Emit("VORPS", m.New("VPSLLW", simd.Imm(8), odd), even, x)
	case t.Size == 8 && !m.Wide:
		y = m.InRegister(y)
		cross := m.New("VPMULUDQ", m.New("VPSRLQ", simd.Imm(32), x), y)
		m.Emit("VPADDQ", m.New("VPMULUDQ", m.New("VPSRLQ", simd.Imm(32), y), x), cross, cross)
		m.Emit("VPADDQ", m.New("VPMULUDQ", y, x), m.New("VPSLLQ", simd.Imm(32), cross), x)
	default:
		m.Emit(t.Opcode("MULL"), y, x, x)
	}
}

// comparison is a predicate, and its opposite among integers if AVX2 needs that.
type comparison struct {
	name                string
	predicate, opposite simd.Predicate
	symmetric           bool
}

func (m *machine) comparisons() {
	// Every comparison leaves masks, and ends in shared code that makes bools of them.
	type ending struct {
		size    int
		negated bool
	}
	endings := map[ending]simd.Symbol{}
	for _, t := range integers("uint") {
		endings[ending{t.Size, false}] = m.bools(t, false)
		if !m.Wide {
			endings[ending{t.Size, true}] = m.bools(t, true)
		}
	}
	for _, c := range []comparison{
		{"equal", simd.Equal, simd.Equal, true},
		{"not_equal", simd.NotEqual, simd.Equal, true},
		{"less", simd.Less, simd.Less, false},
		{"reverse less", simd.Greater, simd.Greater, false},
		{"less_equal", simd.LessEqual, simd.Greater, false},
		{"reverse less_equal", simd.GreaterEqual, simd.Less, false},
	} {
		for _, t := range slices.Concat(floats, integers("int"), integers("uint")) {
			if c.symmetric && t.Kind == "int" {
				continue
			}
			p := c.predicate
			if !m.Wide && !t.Float() {
				p = c.opposite
			}
			m.withOperand(c.name, t, func(y []op) {
				for i, x := range m.accumulator(t) {
					m.CompareInto(m.masks(t)[i], t, p, x, y[i])
				}
				m.jump(endings[ending{t.Size, p != c.predicate}])
			})
		}
	}
}

// masks is where a comparison of a strip of t leaves its masks.
func (m *machine) masks(t simd.Type) []op {
	if m.Wide {
		return []op{reg.K0, reg.K1, reg.K2, reg.K3, reg.K4, reg.K5, reg.K6, reg.K7}[:t.Size]
	}
	return m.accumulator(t)
}

// bools adds the code that turns the masks of a strip of t into bytes of 0 or 1.
func (m *machine) bools(t simd.Type, negated bool) simd.Symbol {
	name, keep := "bools "+t.String(), "VANDPS"
	if negated {
		name, keep = "negated "+name, "VANDNPS"
	}
	symbol, masks, x := m.Begin(name, ""), m.masks(t), m.Register(0)
	for n := t.Size; n > 1; n /= 2 {
		for i := range n / 2 {
			if m.Wide {
				m.Set(map[int]string{8: "KUNPCKBW", 4: "KUNPCKWD", 2: "KUNPCKDQ"}[n], masks[2*i], masks[2*i+1], masks[i])
			} else {
				m.inOrder(m.New("VPACKSSWB", masks[2*i+1], masks[2*i]), masks[i])
			}
		}
	}
	if m.Wide {
		m.Set("VPMOVM2B", masks[0], x)
	}
	m.Emit(keep, m.Splat(simd.Uint8, 1), x, x)
	m.next()
	return symbol
}

// inOrder undoes the interleaving of an AVX2 instruction that packs each half on its own.
func (m *machine) inOrder(packed, out op) { m.Set("VPERMQ", simd.Imm(0b11_01_10_00), packed, out) }
