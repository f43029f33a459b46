package elementwise

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// columnLength is the box for columns of a matrix. Its lines and pages are still cached when the next operand reads beside them.
const columnLength = 128

// runColumns evaluates the last axis in such boxes, which are too short for the general way.
func (r *Runner) runColumns() error {
	inner, last, p := len(r.shape)-1, len(r.operands)-1, &r.plane
	for i := range r.operands {
		if o := &r.operands[i]; o.dtype != 0 {
			p.operands[i], o.staging.length = r.buffered(o, columnLength), 0
		}
	}
	p.rows, p.stream = 1, false
	lead := &r.operands[slices.IndexFunc(r.operands, func(o operand) bool { return o.isColumn(inner) })]
	r.drift.follow(lead, inner)
	for at, out := 0, &r.operands[last]; at < r.shape[inner]; at += columnLength {
		p.columns = min(columnLength, r.shape[inner]-at)
		r.drift.prefetch(at, p.columns)
		for i := range last {
			if o := &r.operands[i]; o.dtype != 0 && o.strides[inner] == 0 {
				p.operands[i] = cursor{base: o.pointer()}
			} else if o.dtype != 0 {
				step := o.strides[inner] * o.size
				nd.CopyStrided(p.operands[i].base, unsafe.Add(o.pointer(), at*step), o.size, step, p.columns, o.size)
			}
		}
		if err := r.engine.run(p); err != nil {
			return err
		}
		step := out.strides[inner] * out.size
		nd.CopyStrided(unsafe.Add(out.pointer(), at*step), p.operands[last].base, step, out.size, p.columns, out.size)
	}
	return nil
}

// isColumn reports whether each element along an axis has a cache line to itself.
func (o *operand) isColumn(axis int) bool { return o.dtype != 0 && o.strides[axis]*o.size >= nd.Line }

func (r *Runner) columnOperands() (count int) {
	for i := range r.operands {
		if r.operands[i].isColumn(len(r.shape) - 1) {
			count++
		}
	}
	return count
}

// A drift follows a loop along a matrix's columns. Such a loop would wait for memory each time
// that it reaches new lines, so each column that shares a line asks for its part of those to come.
type drift struct {
	// top is the address of the latest column, step that between its elements, and place where it lies in a row.
	top, step, place int
	// ahead is the distance to the lines that are asked for, and 0 unless the columns follow each other.
	ahead int
	// The column's part is one row in every so many, from the first.
	first, every int
}

func (d *drift) follow(o *operand, axis int) {
	const linesAhead = 2
	d.top, d.step = int(uintptr(o.pointer())), o.strides[axis]*o.size
	moved := d.top%d.step - d.place
	if d.place += moved; moved <= -nd.Line || moved >= nd.Line {
		d.ahead = 0
	} else if moved != 0 { // else it is another part of the same column
		d.ahead = cmp.Compare(moved, 0) * linesAhead * nd.Line
	}
	d.every = nd.Line / o.size
	d.first = (d.place/o.size - d.top/d.step) & (d.every - 1)
}

// prefetch does so beside some rows, which start at a multiple of [columnLength].
func (d *drift) prefetch(row, rows int) {
	if d.ahead != 0 {
		nd.PrefetchStrided(uintptr(d.top+(row+d.first)*d.step+d.ahead), d.every*d.step, (rows-d.first+d.every-1)/d.every)
	}
}
