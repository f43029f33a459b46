//go:build !noasm && (amd64 || arm64)

package elementwise

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// assembler translates a program's nodes into a machine's code.
type assembler struct {
	*machine
	nodes []node
	slots []stripBuffer
	// held is the node whose value is in the accumulator. Until it is spilled, it is nowhere else.
	held    int
	spilled bool
}

func assemble(p *Program) *machine {
	const stripBytes, stateBytes = int(unsafe.Sizeof(stripBuffer{})), int(unsafe.Sizeof(state{}))
	memory := nd.Aligned(p.slots*stripBytes + stateBytes)
	m := &machine{state: (*state)(unsafe.Pointer(&memory[p.slots*stripBytes])), set: handlerSets[p.level]()}
	m.state.strip = m.set.strip
	for arg, t := range p.args {
		if t == 0 {
			continue
		}
		if h := m.set.move("prefetch", t); h.exists() {
			m.prefetches = append(m.prefetches, prefetch{arg: arg, handler: h.strip})
		}
	}
	m.start = len(m.prefetches)
	m.code = make([]instruction, m.start, m.start+2*len(p.nodes)+2)
	m.store = m.set.move("store", p.result).strip
	m.stream = cmp.Or(m.set.move("stream", p.result).strip, m.store)
	m.fold, m.native = m.set.find("fold", p.result).strip, newNative(p)

	a := assembler{machine: m, nodes: p.nodes, held: -1, spilled: true}
	a.slots = unsafe.Slice((*stripBuffer)(unsafe.Pointer(&memory[0])), p.slots)
	for i := range p.nodes {
		if n := &p.nodes[i]; !n.leaf() {
			a.primitive(n)
			a.held, a.spilled = i, false
		}
	}
	a.load(len(p.nodes) - 1)
	m.code = append(m.code, instruction{}, instruction{})
	return m
}

// primitive leaves n's value in the accumulator.
func (a *assembler) primitive(n *node) {
	x, h := n.operands[0], a.set.find(n.op, n.dtype)
	switch {
	case n.op == opCast:
		a.cast(n)
	case n.op == opReal || n.op == opImag:
		a.spill(x)
		a.with(h, x)
	case n.op == opComplex: // The store that ends the program joins the accumulator with y.
		a.consume(n.operands[1])
		a.emit(a.set.move("store", n.dtype).strip, &a.state.y)
		a.load(x)
	case n.op == opWhere:
		a.consume(x)
		a.emit(a.set.byName["test"].strip, nil)
		a.load(n.operands[1])
		a.with(h, n.operands[2])
	case !h.exists():
		a.function(n)
	case len(n.operands) == 1:
		a.consume(x)
		a.emit(h.strip, nil)
	default:
		y := n.operands[1]
		if reversed := a.set.reversed(n.op, n.dtype); y == a.held && reversed.exists() {
			x, y, h = y, x, reversed
		}
		a.consume(x)
		a.with(h, y)
	}
}

func (a *assembler) cast(n *node) {
	chain, ok := a.set.cast(n.dtype, n.result)
	if !ok {
		a.function(n)
		return
	}
	a.consume(n.operands[0])
	for _, h := range chain {
		a.emit(h.strip, nil)
	}
}

// function computes n in memory, by a handler or in Go.
func (a *assembler) function(n *node) {
	store, inputs := a.set.move("store", n.dtype).strip, [...]*stripBuffer{&a.state.x, &a.state.y, &a.state.result}
	first := max(slices.Index(n.operands, a.held), 0)
	for i := range n.operands {
		k := (first + i) % len(n.operands)
		a.consume(n.operands[k])
		a.emit(store, inputs[k])
	}
	h := a.set.find("function "+n.op, n.dtype)
	if n.op == opCast {
		h = a.set.find("function cast "+n.dtype.String(), n.result)
	}
	if a.pauses == nil {
		a.pauses = map[int]pauseReason{}
	}
	a.pauses[len(a.code)] = pauseReason{n, h.exists() && n.result.Kind() == 'f'}
	a.emit(cmp.Or(h.strip, pauseHandler), nil)
	a.emit(a.set.move("load", n.result).strip, &a.state.result)
}

// consume brings a value to the accumulator, which is about to be overwritten.
func (a *assembler) consume(i int) {
	a.spill(i)
	a.load(i)
	a.held, a.spilled = -1, true
}

// spill saves what is in the accumulator, unless that is node i and this is its only use.
func (a *assembler) spill(i int) {
	if !a.spilled && (a.held != i || a.nodes[i].uses > 1) {
		held := &a.nodes[a.held]
		a.emit(a.set.move("store", held.result).strip, &a.slots[held.slot])
	}
}

func (a *assembler) load(i int) {
	if a.held != i {
		a.with(a.set.move("load", a.nodes[i].result), i)
	}
}

// with adds an instruction whose operand is node i.
func (a *assembler) with(h handler, i int) {
	switch n := &a.nodes[i]; n.op {
	case opArg:
		a.reads = append(a.reads, read{len(a.code), n.arg, h})
		a.emit(0, nil)
	case opConst:
		a.code = append(a.code, instruction{handler: h.scalar, base: unsafe.Pointer(&n.bits)})
	default:
		a.emit(h.strip, &a.slots[n.slot])
	}
}

func (a *assembler) emit(handler uintptr, operand *stripBuffer) {
	a.code = append(a.code, instruction{handler: handler, base: unsafe.Pointer(operand)})
}
