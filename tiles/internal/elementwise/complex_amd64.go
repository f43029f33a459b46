//go:build !noasm

package elementwise

import (
	"slices"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/x86"
)

// A translated loop takes two vectors of complex numbers for each vector of a real operand. Shuffling them
// apart leaves the lanes out of order, which matters only if there is a real operand to keep step with.

func (n *node) movesParts() bool { return n.op == opReal || n.op == opImag || n.op == opComplex }

// partOrders makes [frame.orders]. A shuffle gives 8 bytes from the first vector and 8 from the second in turn.
func partOrders(level isa.Level) (orders [2][16]int32) {
	half := int32(2)
	if level == isa.AVX512 {
		half = 4
	}
	for word := range 4 * half {
		shuffled := (word/2%half*2+word/2/half)*2 + word%2
		orders[0][word], orders[1][shuffled] = shuffled, word
	}
	return orders
}

func (t *translator) loadOrders() {
	hasRealRow := !t.result.IsComplex() || slices.ContainsFunc(t.nodes, func(n node) bool {
		return n.op == opArg && !n.result.IsComplex() && !t.isScalar(&n)
	})
	if t.ordered = hasRealRow && slices.ContainsFunc(t.nodes, func(n node) bool { return n.movesParts() }); t.ordered {
		orders := inFrame(unsafe.Offsetof(frame{}.orders))
		t.orders = t.takeVectors(2)
		t.Unary(x86.Load, t.orders, orders)
		t.Unary(x86.Load, t.orders+1, orders.Plus(int(unsafe.Sizeof(frame{}.orders[0]))))
	}
}

// readPart reads a row in memory, or a scalar whose parts are in two registers.
func (t *translator) readPart(op string, to x86.Register, from x86.Operand) {
	which := slices.Index([]string{opReal, opImag}, op)
	if scalar, ok := from.Register(); ok {
		t.Unary(x86.Load, to, x86.In(scalar+x86.Register(which)))
		return
	}
	t.Unary(x86.Load, to, from.Doubled())
	if t.Alternate(which, to, to, from.Doubled().Plus(t.Bytes())); t.ordered {
		t.Permute(to, t.orders, x86.In(to))
	}
}

// joinParts fills the two registers of a result.
func (t *translator) joinParts(result, spare x86.Register, re, im x86.Operand) {
	first, _ := re.Register()
	if t.ordered {
		t.Permute(spare, t.orders+1, re)
		t.Permute(result+1, t.orders+1, im)
		first, im = spare, x86.In(result+1)
	}
	t.Binary(x86.InterleaveLow, result, first, im)
	t.Binary(x86.InterleaveHigh, result+1, first, im)
}

func (t *translator) takeResult() x86.Register {
	return t.takeVectors(t.result.Size() / t.result.Part().Size())
}

// store writes a result at the current offset.
func (t *translator) store(op x86.VectorOp, result x86.Register) {
	out := x86.Indexed(outRegister, offsetRegister, 0)
	if !t.result.IsComplex() {
		t.Unary(op, result, out)
		return
	}
	t.Unary(op, result, out.Doubled())
	t.Unary(op, result+1, out.Doubled().Plus(t.Bytes()))
}
