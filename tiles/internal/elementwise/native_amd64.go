//go:build !noasm

package elementwise

import "github.com/troupe-array/troupe/tiles/internal/x86"

// native runs a program of plain arithmetic as one loop of machine code, made at run time.
//
// The vector machine reads a strip of one argument and then a strip of the next, and some
// processors' prefetchers fall behind that by a fifth or more. A loop reads a vector of each in
// turn. It gives the machine's very bits, so either may take any plane.
type native struct {
	program *Program
	// elements counts those that the machine has run while the program was not worth translating.
	elements int
	loops    []loop
	frame    frame
}

// hotElements take the machine about as long as a translation takes.
const hotElements = 16 << 10

// A loop is the code for one form of plane. Its entry is 0 if the machine has to serve.
type loop struct {
	form
	entry uintptr
}

// form is all that a loop's code depends on, besides the program's primitives.
type form struct {
	// scalars has a bit for each argument that is the same along a row.
	scalars      uint64
	stream, fold bool
}

// frame is what a loop reads besides the operands' cursors.
type frame struct {
	rows int
	// last is the offset in a row at which the loop's last turn may start.
	last int
	// alignment has the bits that the loop clears in the output's address, by going over some elements twice.
	alignment int
	constants [32]uint64
}

//go:noescape
func runLoop(entry uintptr, f *frame, operands *cursor)

// newNative returns nil unless the program can be translated.
func newNative(p *Program) *native {
	if !translatable(p) {
		return nil
	}
	n, constants := &native{program: p}, 0
	for i := range p.nodes {
		if p.nodes[i].op == opConst {
			if constants == len(n.frame.constants) {
				return nil
			}
			n.frame.constants[constants] = p.nodes[i].bits
			constants++
		}
	}
	return n
}

// run reports whether it has evaluated the plane. The machine's strip is also a vector's size.
func (n *native) run(p *plane, strip int, stream bool) bool {
	if n.elements < hotElements {
		n.elements += p.rows * p.columns
	}
	size, f := n.program.result.Size(), &n.frame
	if n.elements < hotElements || p.columns < strip || uintptr(p.operands[len(p.operands)-1].base)%uintptr(size) != 0 {
		return false
	}
	wanted := form{stream: stream, fold: p.fold}
	for arg, t := range n.program.args {
		if t != 0 && p.operands[arg].column == 0 {
			wanted.scalars |= 1 << arg
		}
	}
	entry := n.entry(wanted)
	if entry == 0 {
		return false
	}
	f.rows, f.last, f.alignment = p.rows, p.columns*size-strip, 0
	switch {
	case p.fold:
		f.last = (p.columns - strip) * size
	case !p.inPlace:
		f.alignment = strip - 1
	}
	runLoop(entry, f, &p.operands[0])
	return true
}

func (n *native) entry(wanted form) uintptr {
	for _, l := range n.loops {
		if l.form == wanted {
			return l.entry
		}
	}
	l := loop{form: wanted}
	if code := translate(n.program, wanted); code != nil {
		l.entry = x86.Install(code)
	}
	n.loops = append(n.loops, l)
	return l.entry
}
