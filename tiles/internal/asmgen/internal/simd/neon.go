package simd

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/arm64"
)

// avo has no arm64, but its flow analysis, allocator and printer do not look at opcodes. So it sees
// only an instruction's vectors, as XMM registers, and the text is made once it has allocated them.

// lowering is the state of a NEON file.
type lowering struct {
	texts  map[*ir.Instruction]func(vectors []int) string
	copies map[*ir.Instruction]bool
	function
}

// function is what starts afresh in each.
type function struct {
	// spares says what each of the spare registers in use holds.
	spares []string
	// located is the base and the index whose sum is in the register scratch.
	located operand.Mem
	// transfer is the last instruction, if it moved a vector to or from memory.
	transfer transfer
}

// extra is an integer register that x86 does not have.
type extra struct {
	reg.Register
	number int
}

// The registers that the lowering takes for itself. Go keeps R18, and those from R27 on.
var (
	scratch  reg.Register = extra{reg.RAX, 16} // an address
	loaded   reg.Register = extra{reg.RAX, 17} // an integer from memory
	poolBase reg.Register = extra{reg.RAX, 26}
	// R4 and R5 stand where x86 has its stack and frame pointers.
	spares = []int{4, 5, 19, 20, 21, 22, 23, 24, 25}
)

// spareRegister is the one for a purpose.
func (l *lowering) spareRegister(purpose string) reg.Register {
	if !slices.Contains(l.spares, purpose) {
		l.spares = append(l.spares, purpose)
	}
	return extra{reg.RAX, spares[slices.Index(l.spares, purpose)]}
}

func number(r reg.Register) int {
	if e, ok := r.(extra); ok {
		return e.number
	}
	return int(r.(reg.Physical).PhysicalIndex())
}

// shifted is a register times or over a power of two, as an operand.
func shifted(r reg.Register, direction string, factor int) Op {
	return operand.LabelRef(fmt.Sprint("R", number(r), direction, bits.Len(uint(factor))-1))
}

// spell writes an integer, or memory, in the syntax of Go's assembler.
func (f *File) spell(op Op) string {
	switch op := op.(type) {
	case reg.Register:
		return fmt.Sprint("R", number(op))
	case operand.I32:
		return fmt.Sprint("$", int(op))
	case operand.Mem:
		at := f.withoutIndex(op)
		if at.Base.Kind() == reg.KindPseudo {
			return at.Asm()
		}
		base := at.Base
		at.Base = nil
		return at.Asm() + "(" + f.spell(base) + ")"
	}
	return op.Asm()
}

// line adds an instruction of Go's assembler that uses no vector.
func (f *File) line(opcode string, operands ...Op) {
	spelled := make([]string, len(operands))
	for i, op := range operands {
		spelled[i] = f.spell(op)
	}
	f.add(&ir.Instruction{Opcode: strings.TrimSpace(opcode + " " + strings.Join(spelled, ", "))})
	f.arm.located = operand.Mem{}
}

// armInteger loads x if it is in memory.
func (f *File) armInteger(x Op) Op {
	if operand.IsMem(x) {
		f.Assign(loaded, x)
		return loaded
	}
	return x
}

// deferred adds an instruction whose text needs the numbers of its vectors.
func (f *File) deferred(vectors, reads, writes []Op, text func(vectors []int) string) *ir.Instruction {
	in := &ir.Instruction{Operands: vectors, Inputs: slices.Clone(reads), Outputs: slices.Clone(writes)}
	if f.arm.texts == nil {
		f.arm.texts, f.arm.copies = map[*ir.Instruction]func([]int) string{}, map[*ir.Instruction]bool{}
	}
	f.arm.texts[in] = text
	f.add(in)
	return in
}

func word(in arm64.Instruction) string {
	bits, text := in.Encode()
	return fmt.Sprintf("WORD $0x%08x // %s", bits, text)
}

// armVector loads the operands that are in memory, and multiplies by a lane where one is a [File.Factor].
func (f *File) armVector(opcode string, operands []Op, readsLast bool) {
	name, size, _ := strings.Cut(opcode, ".")
	in, last := arm64.Instruction{Name: name}, len(operands)-1
	in.Size, _ = strconv.Atoi(size)
	var inputs, lanes []Op
	for _, op := range operands[:last] {
		switch op := op.(type) {
		case operand.I32:
			in.Immediate = int(op)
		case firstLane:
			lanes = append(lanes, op.Op)
		case firstLanes:
			inputs = append(inputs, op.Op)
		default:
			inputs = append(inputs, f.InRegister(op))
		}
	}
	if len(lanes) == 2 {
		inputs, lanes = []Op{f.New(Type{Size: in.Size}.Arm("dup"), lanes[0])}, lanes[1:]
	}
	if len(lanes) == 1 {
		inputs, in.Name = append(inputs, lanes[0]), name+" lane"
	}
	vectors := slices.Concat(operands[last:], inputs)
	if readsLast {
		inputs = vectors
	}
	f.deferred(vectors, inputs, operands[last:], func(v []int) string {
		v = append(v, 0, 0)
		in.D, in.N, in.M = v[0], v[1], v[2]
		return word(in)
	})
}

// LookUpBytes is NEON's choice, by each byte of an index, from 32 bytes of memory. It serves several indices at once.
func (f *File) LookUpBytes(table operand.Mem, indices []Op) (found []Op) {
	pair := []Op{f.Register(30), f.Register(31)} // They have to be neighbours.
	for i, half := range pair {
		f.Copy(half, table.Offset(i*f.Bytes))
	}
	for _, index := range indices {
		v := f.NewVector()
		f.deferred([]Op{v, pair[0], index, pair[1]}, []Op{pair[0], pair[1], index}, []Op{v}, func(v []int) string {
			return word(arm64.Instruction{Name: "tbl pair", Size: 1, D: v[0], N: v[1], M: v[2]})
		})
		found = append(found, v)
	}
	return found
}

// armExtract moves the first 8 bytes of a vector to an integer register.
func (f *File) armExtract(to reg.Register, v Op) {
	f.deferred([]Op{v}, []Op{v}, nil, func(v []int) string { return fmt.Sprintf("FMOVD F%d, R%d", v[0], number(to)) })
	f.arm.located = operand.Mem{}
}
