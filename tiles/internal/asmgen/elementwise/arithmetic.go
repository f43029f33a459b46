package main

import (
	"slices"

	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

func (m *machine) arithmetic() {
	for _, t := range simd.Floats {
		m.floatArithmetic(t)
	}
	for _, t := range integers("uint") {
		m.integerArithmetic(t)
	}
	for _, t := range slices.Concat(simd.Floats, integers("int"), integers("uint")) {
		m.extremes("minimum", "maximum", t, false)
		if !t.Float() {
			m.shifts(t)
		}
	}
}

func (m *machine) extremes(least, most string, t simd.Type, ignoreNaN bool) {
	m.binary(least, t, func(x, y op) { m.Extreme(x, simd.Min, t, ignoreNaN, y) })
	m.binary(most, t, func(x, y op) { m.Extreme(x, simd.Max, t, ignoreNaN, y) })
}

// shifts adds those that the instruction set has. A count is taken without its sign, and may exceed the width.
func (m *machine) shifts(t simd.Type) {
	add := func(name, x86 string) {
		m.binary(name, t, func(x, y op) {
			if m.NEON {
				m.neonShift(t, name == "right_shift", x, y)
			} else {
				m.Emit(t.Opcode(x86), y, x, x)
			}
		})
	}
	switch {
	case t.Size < 4:
	case t.Kind == "uint":
		add("left_shift", "SLLV")
		add("right_shift", "SRLV")
	case !m.AVX2 || t.Size == 4:
		add("right_shift", "SRAV")
	}
}

// simple adds a handler that takes one instruction for each register.
func (m *machine) simple(name string, t simd.Type, o simd.Operation) {
	m.binary(name, t, func(x, y op) { m.Update(x, o, t, y) })
}

// ordered also adds the handler that has the accumulator on the right.
func (m *machine) ordered(name string, t simd.Type, o simd.Operation) {
	m.simple(name, t, o)
	m.binary("reverse "+name, t, func(x, y op) { m.Into(x, o, t, m.InRegister(y), x) })
}

func (m *machine) floatArithmetic(t simd.Type) {
	m.simple("add", t, simd.Add)
	m.simple("multiply", t, simd.Mul)
	m.plain("fold "+t.String(), func() { m.fold(t) })
	m.ordered("subtract", t, simd.Sub)
	m.ordered("divide", t, simd.Div)
	m.extremes("fmin", "fmax", t, true)
	m.unary("square "+t.String(), t, func(x op) { m.Update(x, simd.Mul, t, x) })
	m.unary("sqrt "+t.String(), t, func(x op) { m.Into(x, simd.Sqrt, t, x) })
	for way, name := range []string{simd.Nearest: "rint", simd.Down: "floor", simd.Up: "ceil", simd.ToZero: "trunc"} {
		m.unary(name+" "+t.String(), t, func(x op) { m.Round(x, t, simd.Rounding(way), x) })
	}
}

// fold adds the accumulator's registers in pairs, until they have as many bytes as a strip has
// elements. It adds those to the start of the operand's row.
func (m *machine) fold(t simd.Type) {
	x, kept := m.accumulator(t), m.vectors(simd.Uint8)
	for gap := kept; gap < len(x); gap *= 2 {
		for i := range x {
			if i%(2*gap) < kept {
				m.Update(x[i], simd.Add, t, x[i+gap])
			}
		}
	}
	m.Macro("SCALAR")
	m.pairs(simd.Uint8, m.stripAt(simd.At(reg.RAX, 0), simd.Uint8), func(_ int, x, total op) { m.Update(x, simd.Add, t, total) })
	m.store(m.Copy, simd.Uint8, m.stripAt(simd.At(reg.RAX, 0), simd.Uint8))
}

func (m *machine) integerArithmetic(t simd.Type) {
	m.simple("add", t, simd.Add)
	m.ordered("subtract", t, simd.Sub)
	for i, o := range []simd.Operation{simd.And, simd.Or, simd.Xor} {
		m.binary("bitwise_"+[]string{"and", "or", "xor"}[i], t, func(x, y op) { m.Update(x, o, simd.Float32, y) })
	}
	m.binary("multiply", t, func(x, y op) { m.multiply(t, x, y) })
	m.unary("square "+t.String(), t, func(x op) { m.multiply(t, x, x) })
}

// multiply sets x to the low bits of x*y.
func (m *machine) multiply(t simd.Type, x, y op) {
	switch {
	case t.Size == 8 && m.NEON:
		m.neonMultiply(x, y)
	case t.Size == 1 && !m.NEON: // The even and the odd bytes are multiplied as words.
		y = m.InRegister(y)
		odd := m.New("VPMULLW", m.New("VPSRLW", simd.Imm(8), x), m.New("VPSRLW", simd.Imm(8), y))
		even := m.New("VANDPS", m.New("VPMULLW", x, y), m.Splat(simd.Int32, 0x00ff00ff))
		m.Emit("VORPS", m.New("VPSLLW", simd.Imm(8), odd), even, x)
	case t.Size == 8 && m.AVX2:
		y = m.InRegister(y)
		cross := m.New("VPMULUDQ", m.New("VPSRLQ", simd.Imm(32), x), y)
		m.Emit("VPADDQ", m.New("VPMULUDQ", m.New("VPSRLQ", simd.Imm(32), y), x), cross, cross)
		m.Emit("VPADDQ", m.New("VPMULUDQ", y, x), m.New("VPSLLQ", simd.Imm(32), cross), x)
	default:
		m.Update(x, simd.Mul, t, y)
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
		if m.AVX2 {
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
		for _, t := range slices.Concat(simd.Floats, integers("int"), integers("uint")) {
			if c.symmetric && t.Kind == "int" {
				continue
			}
			p := c.predicate
			if m.AVX2 && !t.Float() {
				p = c.opposite
			}
			m.withOperand(c.name, t, func(y []op) {
				m.pairs(t, y, func(i int, x, y op) { m.CompareInto(m.masks(t)[i], t, p, x, y) })
				m.jump(endings[ending{t.Size, p != c.predicate}])
			})
		}
	}
}

// masks is where a comparison of a strip of t leaves its masks.
func (m *machine) masks(t simd.Type) []op {
	if m.AVX512 {
		return []op{reg.K0, reg.K1, reg.K2, reg.K3, reg.K4, reg.K5, reg.K6, reg.K7}[:t.Size]
	}
	return m.accumulator(t)
}

// bools adds the code that turns the masks of a strip of t into bytes of 0 or 1.
func (m *machine) bools(t simd.Type, negated bool) simd.Symbol {
	name, keep := "bools "+t.String(), simd.And
	if negated {
		name, keep = "negated "+name, simd.AndNot
	}
	symbol, masks, bools := m.Begin(name, ""), m.masks(t), m.accumulator(simd.Uint8)
	for n := len(masks); n > len(bools); n /= 2 {
		for i := range n / 2 {
			switch low, high := masks[2*i], masks[2*i+1]; {
			case m.AVX512:
				m.Set(map[int]string{8: "KUNPCKBW", 4: "KUNPCKWD", 2: "KUNPCKDQ"}[n], low, high, masks[i])
			case m.AVX2:
				m.inOrder(m.New("VPACKSSWB", high, low), masks[i])
			default:
				m.Alternate(masks[i], simd.Uint8, 0, low, high)
			}
		}
	}
	if m.AVX512 {
		m.Set("VPMOVM2B", masks[0], bools[0])
	}
	one := m.Splat(simd.Uint8, 1)
	for _, x := range bools {
		m.Update(x, keep, simd.Float32, one)
	}
	m.next()
	return symbol
}

// inOrder undoes the interleaving of an AVX2 instruction that packs each half on its own.
func (m *machine) inOrder(packed, out op) { m.Set("VPERMQ", simd.Imm(0b11_01_10_00), packed, out) }
