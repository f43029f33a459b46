package elementwise

import (
	"cmp"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A block whose rows are short or strided is cut into boxes, each evaluated as
// one row. An operand that is not packed within a box is copied to a buffer.

// boxLength is the most elements in a box.
const boxLength = 2048

// staging is an operand's buffer.
type staging struct {
	buffer []byte
	// The buffer holds the first length elements of the box at offset. A row that
	// is broadcast down the block is therefore copied only once.
	offset, length int
}

// panelWidth leaves a box enough rows to use whole cache lines of a transposed operand.
const panelWidth = boxLength / 16

// streamsInBoxes reports whether the output's rows are too ragged to go past the caches
// one by one, while a box of them needs no copy but one of each broadcast row.
func (r *Runner) streamsInBoxes() bool {
	const fewestRows = 8
	inner, out := len(r.shape)-1, &r.operands[len(r.operands)-1]
	columns := r.shape[inner]
	if !r.plane.stream || columns*out.size%nd.Line == 0 || columns*fewestRows > boxLength || r.shape[inner-1]*columns < 4*boxLength {
		return false
	}
	return !slices.ContainsFunc(r.operands, func(o operand) bool {
		return o.dtype != 0 && o.strides[inner-1] != 0 && o.strides[inner-1] != columns*o.strides[inner]
	})
}

// runStaged takes a block that has a transposed argument in panels of columns.
func (r *Runner) runStaged() error {
	inner := len(r.shape) - 1
	columns := r.shape[inner]
	transposed := slices.ContainsFunc(r.operands, func(o operand) bool {
		return o.dtype != 0 && o.strides[inner-1] == 1 && o.strides[inner] > 1
	})
	if !transposed || r.shape[inner-1] < 4 {
		return r.runPanel()
	}
	if r.operands[len(r.operands)-1].strides[inner] == 1 && r.writable(columns) && columns <= slabLength/slabRows {
		return r.walk(0, inner-1, (*Runner).runSlabs)
	}
	for ; columns > 0; columns -= panelWidth {
		r.shape[inner] = min(columns, panelWidth)
		if err := r.runPanel(); err != nil {
			return err
		}
		r.advance(inner, panelWidth)
	}
	return nil
}

// A slab is whole rows of a plane. It has up to slabLength elements, which leaves it at least slabRows.
const slabLength, slabRows = 32 << 10, 16

// runSlabs evaluates the last two axes, and copies only the arguments whose rows are strided.
func (r *Runner) runSlabs() error {
	inner := len(r.shape) - 1
	rows, columns := r.shape[inner-1], r.shape[inner]
	r.packed = append(r.packed[:0], columns, 1)
	for left := rows; left > 0; left -= r.box[0] {
		r.box = append(r.box[:0], min(left, slabLength/columns), columns)
		for i := range r.operands {
			switch o := &r.operands[i]; {
			case o.dtype == 0:
			case o.strides[inner] == 0 || o.strides[inner] == 1:
				r.plane.operands[i] = o.cursor()
			default:
				r.plane.operands[i] = r.buffered(o, r.box[0]*columns)
				r.plane.operands[i].row = columns * o.size
				box, buffer := r.views(o, inner-1)
				nd.Copy(buffer, box)
			}
		}
		r.plane.rows, r.plane.columns = r.box[0], columns
		if err := r.engine.run(&r.plane); err != nil {
			return err
		}
		r.advance(inner-1, r.box[0])
	}
	r.advance(inner-1, -rows)
	return nil
}

func (r *Runner) runPanel() error {
	for i := range r.operands {
		r.operands[i].staging.length = 0
	}
	// A box holds whole the axes after cut, and part of that one.
	cut, inner := len(r.shape)-1, 1
	for cut > 0 && inner*r.shape[cut] <= boxLength && r.shape[cut-1] > 1 {
		inner *= r.shape[cut]
		cut--
	}
	r.box = append(r.box[:0], r.shape[cut:]...)
	r.packed = nd.RowMajor(append(r.packed[:0], r.box...), r.box)
	return r.walk(0, cut, (*Runner).runBoxes)
}

// runBoxes evaluates the boxes along the axis that is cut.
func (r *Runner) runBoxes() error {
	if len(r.box) == 1 && r.columnOperands() > 1 {
		return r.runColumns()
	}
	cut, rows := len(r.shape)-len(r.box), r.boxRows()
	for left := r.shape[cut]; left > 0; left -= r.box[0] {
		r.box[0] = min(left, rows)
		if err := r.runBox(cut); err != nil {
			return err
		}
		r.advance(cut, r.box[0])
	}
	r.advance(cut, -r.shape[cut])
	return nil
}

// boxRows prefers a box of whole cache lines, which keeps the next one aligned.
func (r *Runner) boxRows() int {
	rows, rowBytes := boxLength/r.packed[0], r.packed[0]*r.operands[len(r.operands)-1].size
	group := max(nd.Line>>bits.TrailingZeros(uint(rowBytes)), 1)
	return cmp.Or(rows/group*group, rows)
}

func (r *Runner) runBox(cut int) error {
	n, last := r.box[0]*r.packed[0], len(r.operands)-1
	for i := range last {
		if o := &r.operands[i]; o.dtype != 0 {
			r.plane.operands[i] = r.stage(o, cut, n)
		}
	}
	r.plane.rows, r.plane.columns = 1, n
	out := &r.operands[last]
	if packed, _ := r.layout(out, cut); packed && r.writable(n) {
		r.plane.operands[last] = cursor{base: out.pointer(), column: out.size}
		return r.engine.run(&r.plane)
	}
	r.plane.operands[last], r.plane.stream = r.buffered(out, n), false
	err := r.engine.run(&r.plane)
	nd.Copy(r.views(out, cut))
	return err
}

// stage makes an argument's n elements in the current box a row.
func (r *Runner) stage(o *operand, cut, n int) cursor {
	switch packed, constant := r.layout(o, cut); {
	case constant:
		return cursor{base: o.pointer()}
	case packed && n >= r.strip:
		return cursor{base: o.pointer(), column: o.size}
	}
	row := r.buffered(o, n)
	if s := &o.staging; s.offset != o.offset || s.length < n {
		box, buffer := r.views(o, cut)
		nd.Copy(buffer, box)
		s.offset, s.length = o.offset, n
	}
	return row
}

// layout reports whether an operand's elements in the box are adjacent, and
// whether they are all the same one.
func (r *Runner) layout(o *operand, cut int) (packed, constant bool) {
	packed, constant = true, true
	for axis, stride := range o.strides[cut:] {
		if r.box[axis] > 1 {
			packed = packed && stride == r.packed[axis]
			constant = constant && stride == 0
		}
	}
	return packed, constant
}

// buffered is the operand's buffer, as a row of n elements.
func (r *Runner) buffered(o *operand, n int) cursor {
	s := &o.staging
	if need := max(n, r.strip) * o.size; len(s.buffer) < need {
		s.buffer, s.length = nd.Aligned(need), 0
	}
	return cursor{base: unsafe.Pointer(&s.buffer[0]), column: o.size}
}

func (r *Runner) views(o *operand, cut int) (box, buffer nd.View) {
	box = nd.View{DType: o.dtype, Data: o.data, Offset: o.offset, Shape: r.box, Strides: o.strides[cut:]}
	return box, nd.View{DType: o.dtype, Data: o.staging.buffer, Shape: r.box, Strides: r.packed}
}
