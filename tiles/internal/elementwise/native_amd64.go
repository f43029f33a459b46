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
	rest     []cursor
}

// hotElements take the machine about as long as a translation takes, and callElements as long as starting it.
const hotElements, callElements = 16 << 10, 256

// A loop is the code for one form of plane. Its entry is 0 if the machine has to serve.
type loop struct {
	form
	entry uintptr
}

// form is all that a loop's code depends on, besides the program's primitives.
type form struct {
	// scalars has a bit for each argument that is the same along a row.
	scalars               uint64
	stream, fold, inPlace bool
	// bands is the number of equal groups of rows that the loop goes through side by side. Only a fold has several.
	bands int
}

// A processor prefetches only so far ahead in one stream, so it reads memory up to a third faster from several.
// More than idealStreams are slower again on some, as are several beside non-temporal stores.
const idealStreams, shortestStream = 4, 8 << 10

// frame is what a loop reads besides the operands' cursors.
type frame struct {
	rows int // in a band
	// last is the offset in a row at which the loop's last turn may start.
	last int
	// alignment has the bits that the loop clears in the output's address, by going over some elements twice.
	alignment int
	constants [32]uint64
	// orders put the lanes of a part of complex numbers in order, and take them out of it.
	orders [2][16]int32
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
	n.frame.orders = partOrders(p.level)
	return n
}

// find is the loop for a plane, or 0. It counts so many elements towards making the program hot.
func (n *native) find(p *plane, vector int, stream bool, elements int) uintptr {
	if n.elements < hotElements {
		if n.elements += max(elements, callElements); n.elements < hotElements {
			return 0
		}
	}
	size := n.program.result.Size()
	if p.columns*n.program.result.Part().Size() < vector || uintptr(p.operands[len(p.operands)-1].base)&uintptr(size-1) != 0 {
		return 0
	}
	return n.entry(n.formOf(p, stream))
}

func (n *native) formOf(p *plane, stream bool) form {
	wanted := form{stream: stream, fold: p.fold, inPlace: p.inPlace && !p.fold, bands: 1}
	for arg, t := range n.program.args {
		if t != 0 && p.operands[arg].column == 0 {
			wanted.scalars |= 1 << arg
		}
	}
	return wanted
}

// run reports whether it has evaluated the plane. The machine's strip is also a vector's size.
func (n *native) run(p *plane, strip int, stream bool) bool {
	entry := n.find(p, strip, stream, p.rows*p.columns)
	if entry == 0 {
		return false
	}
	size, f := n.program.result.Part().Size(), &n.frame
	f.last, f.alignment = p.columns*size-strip, 0
	switch {
	case p.fold:
		f.last = (p.columns - strip) * size
	case !p.inPlace && p.columns*min(size, 4) >= 4*strip:
		f.alignment = strip - 1
	}
	operands, rows := p.operands, p.rows
	if p.fold {
		operands, rows = n.foldBands(p, n.formOf(p, stream))
	}
	if f.rows = rows; rows > 0 {
		runLoop(entry, f, &operands[0])
	}
	return true
}

// foldBands folds most rows of a plane that has few streams, and returns the rest.
func (n *native) foldBands(p *plane, wanted form) (rest []cursor, rows int) {
	streams := 0
	for arg, t := range n.program.args {
		if c := &p.operands[arg]; t != 0 && c.column != 0 && c.row != 0 {
			streams++
		}
	}
	for wanted.bands = idealStreams / max(streams, 1); wanted.bands > 1; wanted.bands /= 2 {
		n.frame.rows = p.rows / wanted.bands
		if n.frame.rows*p.columns*n.program.result.Size() < shortestStream {
			continue
		}
		if entry := n.entry(wanted); entry != 0 {
			runLoop(entry, &n.frame, &p.operands[0])
			return n.rowsFrom(p, n.frame.rows*wanted.bands)
		}
	}
	return p.operands, p.rows
}

func (n *native) rowsFrom(p *plane, first int) (rest []cursor, rows int) {
	if first == p.rows {
		return nil, 0
	}
	n.rest = append(n.rest[:0], p.operands...)
	for i := range n.rest {
		n.rest[i].base = n.rest[i].at(first, 0)
	}
	return n.rest, p.rows - first
}

func (n *native) forget() { clear(n.rest) }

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
