//go:build !noasm

package elementwise

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/x86"
)

// A loop's general registers. The rest point at the current rows of the operands.
const (
	offsetRegister  = x86.AX // bytes from the start of a row
	lastRegister    = x86.CX
	rowRegister     = x86.DX
	frameRegister   = x86.SI
	cursorsRegister = x86.DI
	outRegister     = x86.BX
)

var (
	pointerRegisters = []x86.Register{x86.R8, x86.R9, x86.R10, x86.R11, x86.R12, x86.R13, x86.R14, x86.R15}

	floatOps = map[string]x86.VectorOp{
		"add": x86.Sum, "subtract": x86.Difference, "multiply": x86.Product, "divide": x86.Quotient,
		"square": x86.Product, "sqrt": x86.SquareRoot,
	}
	bitOps = map[string]x86.VectorOp{"bitwise_and": x86.BitwiseAnd, "bitwise_or": x86.BitwiseOr, "bitwise_xor": x86.BitwiseXor}

	// By the kind of dtype. What ignores the sign is done on unsigned integers.
	integerOps = map[byte]map[string]x86.IntegerOp{
		'i': {"minimum": x86.SignedMinimum, "maximum": x86.SignedMaximum},
		'u': {
			"minimum": x86.UnsignedMinimum, "maximum": x86.UnsignedMaximum,
			"add": x86.IntegerSum, "subtract": x86.IntegerDifference, "multiply": x86.IntegerProduct, "square": x86.IntegerProduct,
		},
	}
)

// maxPrimitives keeps a loop's code to a few pages. A longer program is bound by its arithmetic anyway.
const maxPrimitives = 64

// instructionFor returns 0 unless one instruction computes the primitive.
func (p *Program) instructionFor(n *node) x86.VectorOp {
	if n.dtype.Kind() == 'f' {
		return floatOps[n.op]
	}
	return cmp.Or(bitOps[n.op], integerOps[n.dtype.Kind()][n.op].For(n.dtype.Size(), p.level == isa.AVX512))
}

// translatable reports whether every real value or part has the same size, and every primitive an instruction.
func translatable(p *Program) bool {
	size := p.result.Part().Size()
	return len(p.args) <= 64 && len(p.nodes) <= 2*maxPrimitives && !slices.ContainsFunc(p.nodes, func(n node) bool {
		return n.result.Part().Size() != size || !n.leaf() && !n.movesParts() && p.instructionFor(&n) == 0
	})
}

// translator writes a loop. The first vector registers are the program's slots.
type translator struct {
	x86.Assembler
	*Program
	form
	// registers has a primitive's or a scalar's vector register, and any other argument's pointer, by band and node.
	registers         [][]x86.Register
	vectors, pointers int // how many are taken
	// orders is the first of two registers with the frame's orders, if the loop needs them.
	orders  x86.Register
	ordered bool
}

// translate returns nil if there are too few registers.
func translate(p *Program, f form) []byte {
	t := &translator{Program: p, form: f, vectors: p.slots}
	for range f.bands {
		t.registers = append(t.registers, make([]x86.Register, len(p.nodes)))
	}
	t.Wide, t.Lane = p.level == isa.AVX512, p.result.Part().Size()
	t.Scalar(x86.Move, lastRegister, inFrame(unsafe.Offsetof(frame{}.last)))
	t.Scalar(x86.Xor, rowRegister, x86.In(rowRegister))
	t.loadConstants()
	t.loadOrders()
	t.Repeat(x86.Less, func() {
		for band := range f.bands {
			t.findRows(band)
		}
		t.Scalar(x86.Xor, offsetRegister, x86.In(offsetRegister))
		switch {
		case f.fold:
			t.foldRow()
		case f.inPlace:
			t.updateRow()
		default:
			t.storeRow()
		}
		t.Increase(rowRegister, 1)
		t.Scalar(x86.Compare, rowRegister, inFrame(unsafe.Offsetof(frame{}.rows)))
	})
	t.Return()
	if t.vectors > t.Vectors() || t.pointers > len(pointerRegisters) {
		return nil
	}
	return t.Code
}

func inFrame(offset uintptr) x86.Operand { return x86.At(frameRegister, int(offset)) }

func (t *translator) takeVectors(count int) x86.Register {
	t.vectors += count
	return x86.Register(t.vectors - count)
}

func (t *translator) loadConstants() {
	offset := unsafe.Offsetof(frame{}.constants)
	for i := range t.nodes {
		if t.nodes[i].op == opConst {
			r := t.takeVectors(1)
			for band := range t.bands {
				t.registers[band][i] = r
			}
			t.Broadcast(r, inFrame(offset))
			offset += 8
		}
	}
}

func (t *translator) isScalar(n *node) bool { return t.scalars>>n.arg&1 != 0 }

// findRows points at each argument's current row in a band, and broadcasts the scalars.
func (t *translator) findRows(band int) {
	registers := t.registers[band]
	for i := range t.nodes {
		switch n := &t.nodes[i]; {
		case n.op != opArg:
		case t.isScalar(n):
			registers[i] = t.takeVectors(1)
			t.findRow(outRegister, n.arg, band)
			t.Broadcast(registers[i], x86.At(outRegister, 0))
			if n.result.IsComplex() {
				t.Broadcast(t.takeVectors(1), x86.At(outRegister, n.result.Part().Size()))
			}
		default:
			registers[i] = pointerRegisters[t.pointers%len(pointerRegisters)]
			t.pointers++
			t.findRow(registers[i], n.arg, band)
		}
	}
}

func (t *translator) findRow(r x86.Register, operand, band int) {
	at := operand * int(unsafe.Sizeof(cursor{}))
	t.Scalar(x86.Move, r, x86.In(rowRegister))
	for range band {
		t.Scalar(x86.Add, r, inFrame(unsafe.Offsetof(frame{}.rows)))
	}
	t.Scalar(x86.Multiply, r, x86.At(cursorsRegister, at+int(unsafe.Offsetof(cursor{}.row))))
	t.Scalar(x86.Add, r, x86.At(cursorsRegister, at+int(unsafe.Offsetof(cursor{}.base))))
}

// storeRow writes aligned vectors, and overlapping ones where the row's ends are not aligned.
func (t *translator) storeRow() {
	t.findRow(outRegister, len(t.args), 0)
	result, aligned := t.takeResult(), x86.Store
	if t.stream {
		aligned = x86.Stream
	}
	write := func(op x86.VectorOp) {
		t.evaluate(result, 0, 0)
		t.store(op, result)
	}
	misalignment := func(r x86.Register) {
		t.Scalar(x86.Xor, r, x86.In(r))
		t.Scalar(x86.Subtract, r, x86.In(outRegister))
		t.Scalar(x86.And, r, inFrame(unsafe.Offsetof(frame{}.alignment)))
		if t.result.IsComplex() {
			t.Halve(r)
		}
	}
	misalignment(offsetRegister)
	t.Skip(x86.Equal, func() {
		t.Scalar(x86.Xor, offsetRegister, x86.In(offsetRegister))
		write(x86.Store)
		misalignment(offsetRegister)
	})
	t.along(t.Bytes(), func() { write(aligned) })
	t.Increase(offsetRegister, -t.Bytes())
	t.Scalar(x86.Compare, offsetRegister, x86.In(lastRegister))
	t.Skip(x86.Equal, func() {
		t.Scalar(x86.Move, offsetRegister, x86.In(lastRegister))
		write(x86.Store)
	})
}

// updateRow overwrites an argument. The last vector may overlap the one before, so it is computed first.
func (t *translator) updateRow() {
	t.findRow(outRegister, len(t.args), 0)
	result, last := t.takeResult(), t.takeResult()
	t.Scalar(x86.Move, offsetRegister, x86.In(lastRegister))
	t.evaluate(last, 0, 0)
	t.Scalar(x86.Xor, offsetRegister, x86.In(offsetRegister))
	t.along(t.Bytes(), func() {
		t.evaluate(result, 0, 0)
		t.store(x86.Store, result)
	})
	t.Scalar(x86.Move, offsetRegister, x86.In(lastRegister))
	t.store(x86.Store, last)
}

// foldRegisters is what a band of a fold takes: one for its total, and the rest for a strip's tree of sums.
const foldRegisters = 5

// foldRow adds the strips of each band's row to the output's vector.
func (t *translator) foldRow() {
	totals, vectors := t.takeVectors(foldRegisters*t.bands), t.result.Size()
	moveTotals := func(op x86.VectorOp) {
		t.eachBand(totals, func(band int, total x86.Register) {
			t.findRow(outRegister, len(t.args), band)
			t.Unary(op, total, x86.At(outRegister, 0))
		})
	}
	moveTotals(x86.Load)
	t.along(vectors*t.Bytes(), func() {
		t.sum(totals+1, 0, vectors)
		t.eachBand(totals, func(_ int, total x86.Register) { t.Binary(x86.Sum, total, total+1, x86.In(total)) })
	})
	moveTotals(x86.Store)
}

// eachBand visits a register of the first band of a fold, and its like in the others.
func (t *translator) eachBand(first x86.Register, visit func(band int, r x86.Register)) {
	for band := range t.bands {
		visit(band, first+x86.Register(band*foldRegisters))
	}
}

// sum adds some of a strip's vectors in pairs. It overwrites the registers after to.
func (t *translator) sum(to x86.Register, first, count int) {
	if count == 1 {
		t.eachBand(to, func(band int, r x86.Register) { t.evaluate(r, band, first*t.Bytes()) })
		return
	}
	t.sum(to, first, count/2)
	t.sum(to+1, first+count/2, count/2)
	t.eachBand(to, func(_ int, r x86.Register) { t.Binary(x86.Sum, r, r, x86.In(r+1)) })
}

// along repeats body to the end of the row, which has room for it at least once.
func (t *translator) along(step int, body func()) {
	t.Repeat(x86.LessEqual, func() {
		body()
		t.Increase(offsetRegister, step)
		t.Scalar(x86.Compare, offsetRegister, x86.In(lastRegister))
	})
}

// evaluate computes a band's vector at an offset from the current one.
func (t *translator) evaluate(result x86.Register, band, offset int) {
	registers := t.registers[band]
	value := func(i int) x86.Operand {
		if n := &t.nodes[i]; n.op == opArg && !t.isScalar(n) {
			return x86.Indexed(registers[i], offsetRegister, offset)
		}
		return x86.In(registers[i])
	}
	root, previous := len(t.nodes)-1, -1
	if t.nodes[root].leaf() {
		t.Unary(x86.Load, result, value(root))
	}
	for i := range t.nodes {
		n := &t.nodes[i]
		if n.leaf() {
			continue
		}
		if registers[i] = x86.Register(n.slot); i == root {
			registers[i] = result
		}
		x, y := n.operands[0], n.operands[len(n.operands)-1]
		if y == previous && commutes(n.op) {
			x, y = y, x // as the machine does, since the order decides between two NaNs
		}
		switch n.op {
		case opReal, opImag:
			t.readPart(n.op, registers[i], value(x))
		case opComplex:
			t.joinParts(result, x86.Register(n.slot), value(x), value(y))
		default:
			t.primitive(t.instructionFor(n), registers[i], value(x), value(y))
		}
		previous = i
	}
}

func (t *translator) primitive(op x86.VectorOp, to x86.Register, x, y x86.Operand) {
	if op == x86.SquareRoot {
		t.Unary(op, to, x)
		return
	}
	first, inRegister := x.Register()
	if !inRegister {
		if first = to; y == x {
			y = x86.In(to)
		}
		t.Unary(x86.Load, to, x)
	}
	t.Binary(op, to, first, y)
}
