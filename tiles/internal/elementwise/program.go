// Package elementwise runs fused elementwise code over strided blocks.
//
// The results are NumPy 2's. Every operation rounds to its dtype, and an
// element's result depends only on its operands and the instruction set, never
// on where it lies in a block. The caller does promotion and broadcasting.
//
// [Compile] lowers NumPy's operations to a small set of primitives. With vectors
// they run on a threaded-code machine that keeps intermediate values in registers,
// and calls Go for the primitives it lacks; on x86, plain arithmetic becomes a
// loop of machine code. Otherwise they run as Go loops over short runs of elements.
// A complex value is a pair of real ones, from where it is read to where it is stored.
package elementwise

import (
	"fmt"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Program is compiled code. It is immutable and safe for concurrent use.
type Program struct {
	nodes  []node     // in order of evaluation; the last is the result
	args   []nd.DType // zero for an argument that the code does not name
	result nd.DType
	slots  int
	level  isa.Level
	// portable is set if the Go kernels give the very bits of every instruction set's code.
	portable bool
}

// node is a leaf or a primitive. Values are untyped bits: a primitive reads its
// operands as dtype, whatever made them.
type node struct {
	op       string
	dtype    nd.DType // of the operands; a bool is a Uint8
	result   nd.DType
	operands []int // earlier nodes
	kernel   kernel
	arg      int    // of an opArg
	bits     uint64 // of an opConst
	slot     int    // where a primitive's value is kept until its last use
	uses     int
}

// The operations that are not ufuncs.
const (
	opArg   = "arg"
	opConst = "const"
	opCast  = "cast"
	opWhere = "where"
	// opReal and opImag read a part of an argument, and opComplex joins the parts of the result.
	opReal    = "real"
	opImag    = "imag"
	opComplex = "complex"
	// opRepair is its third operand or, where that is NaN, what Go makes of the other two.
	opRepair = "repair"
)

func (n *node) leaf() bool { return n.op == opArg || n.op == opConst }

// maxArgs bounds what a malformed program can make a runner allocate.
const maxArgs = 1 << 16

// Compile checks code, whose last instruction is its value, and prepares it for
// the current instruction set.
func Compile(code []*messages.Instruction) (*Program, error) {
	if len(code) == 0 {
		return nil, fmt.Errorf("%w: elementwise code is empty", nd.ErrValue)
	}
	b := builder{nodes: make([]node, 0, len(code)+4)}
	values := make([]value, 0, len(code))
	for i, instruction := range code {
		v, err := b.instruction(instruction, values)
		if err != nil {
			return nil, fmt.Errorf("elementwise instruction %d (%s): %w", i, instruction.GetOp(), err)
		}
		values = append(values, v)
	}
	last := b.stored(values[len(values)-1])
	p := &Program{nodes: schedule(b.nodes, last.node), args: b.args, result: nd.DType(code[len(code)-1].GetDtype()), level: isa.Current()}
	p.assignSlots()
	p.portable = p.level == isa.Go || isExact(p.nodes)
	return p, nil
}

// Result is the dtype of the program's value.
func (p *Program) Result() nd.DType { return p.result }

// schedule lists the nodes that root needs, depth first and last operand first.
// A value is then mostly used as the first operand of the very next primitive.
func schedule(nodes []node, root int) []node {
	ordered := make([]node, 0, len(nodes))
	place := make([]int, len(nodes)) // one more than the index in ordered
	var visit func(int) int
	visit = func(i int) int {
		if place[i] == 0 {
			operands := nodes[i].operands
			for k := len(operands) - 1; k >= 0; k-- {
				operands[k] = visit(operands[k])
				ordered[operands[k]].uses++
			}
			ordered = append(ordered, nodes[i])
			place[i] = len(ordered)
		}
		return place[i] - 1
	}
	visit(root)
	return ordered
}

// assignSlots gives each primitive a slot that none of its operands has.
func (p *Program) assignSlots() {
	var free []int
	used := make([]int, len(p.nodes))
	for i := range p.nodes {
		n := &p.nodes[i]
		if n.leaf() {
			continue
		}
		if len(free) == 0 {
			free = append(free, p.slots)
			p.slots++
		}
		n.slot, free = free[len(free)-1], free[:len(free)-1]
		for _, k := range n.operands {
			if used[k]++; used[k] == p.nodes[k].uses && !p.nodes[k].leaf() {
				free = append(free, p.nodes[k].slot)
			}
		}
	}
}
