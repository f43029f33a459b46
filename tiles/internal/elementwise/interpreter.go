package elementwise

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// runLength is the number of elements that the interpreter takes through a
// program at a time. Its slots should stay in the first-level cache.
const runLength = 256

// interpreter is the portable engine: one Go loop for each primitive.
type interpreter struct {
	nodes  []node
	room   []unsafe.Pointer // each node's slot; a leaf has one to itself, for repeats of a scalar
	values []unsafe.Pointer // where each node's current run is
	call   call
}

func newInterpreter(p *Program) *interpreter {
	slots := p.slots
	for i := range p.nodes {
		if p.nodes[i].leaf() {
			slots++
		}
	}
	memory := make([][runLength]uint64, slots)
	it := &interpreter{nodes: p.nodes, room: make([]unsafe.Pointer, len(p.nodes))}
	for i := range p.nodes {
		n := &p.nodes[i]
		slot := n.slot
		if n.leaf() {
			slots--
			slot = slots
		}
		if it.room[i] = unsafe.Pointer(&memory[slot]); n.op == opArg && n.result == nd.Complex128 {
			it.room[i] = unsafe.Pointer(new([runLength]complex128))
		}
		if n.op == opConst {
			repeat(it.room[i], unsafe.Pointer(&n.bits), n.result.Size(), runLength)
		}
	}
	it.values = append(it.values, it.room...)
	return it
}

func (*interpreter) strip() int { return 16 }

func (*interpreter) takesAsItIs(*plane, int) bool { return false }

func (it *interpreter) forget() {
	copy(it.values, it.room)
	it.call = call{}
}

func (it *interpreter) run(p *plane) error {
	for row := range p.rows {
		for column := 0; column < p.columns; column += runLength {
			if err := it.evaluate(p, row, column); err != nil {
				return err
			}
		}
	}
	return nil
}

func (it *interpreter) evaluate(p *plane, row, column int) error {
	c, last := &it.call, len(it.nodes)-1
	c.n, c.err = min(runLength, p.columns-column), nil
	out := p.operands[len(p.operands)-1].at(row, column)
	for i := range it.nodes {
		switch n := &it.nodes[i]; {
		case n.kernel != nil:
			for k, operand := range n.operands {
				c.in[k] = it.values[operand]
			}
			if c.out = it.room[i]; i == last {
				c.out = out
			}
			n.kernel(c)
		case n.op != opArg:
		case p.operands[n.arg].column != 0:
			it.values[i] = p.operands[n.arg].at(row, column)
		case column == 0 && (row == 0 || p.operands[n.arg].row != 0):
			it.values[i] = it.room[i]
			repeat(it.room[i], p.operands[n.arg].at(row, 0), n.result.Size(), c.n)
		}
	}
	if n := &it.nodes[last]; n.leaf() {
		size := c.n * n.result.Size()
		copy(elements[byte](out, size), elements[byte](it.values[last], size))
	}
	return c.err
}

// repeat writes n copies of an element.
func repeat(to, element unsafe.Pointer, size, n int) {
	out := elements[byte](to, n*size)
	for done := copy(out, elements[byte](element, size)); done < len(out); {
		done += copy(out[done:], out[:done])
	}
}
