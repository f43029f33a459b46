package block

import (
	"errors"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// view picks elements of its argument, and copies nothing.
type view struct{}

func (view) storage(*step) storage { return borrowed }

func (view) start(m *machine, i int) runner {
	return runner{block: func() error {
		m.operand(&m.values[i].view, i, 0)
		m.borrow(i, m.steps[i].reads[0].step)
		return nil
	}}
}

// merge joins runs of its argument's axes. It copies only if their strides do not allow a view.
type merge struct{ runs []int }

func (p *Program) bindMerge(s *step, def *messages.Merge) (operation, error) {
	runs, axes := Ints(def.GetRuns()), 0
	for _, run := range runs {
		axes += max(run, 1)
	}
	if len(s.reads) != 1 || len(runs) != len(s.shape) || axes != len(s.reads[0].spans) {
		return nil, errors.New("its runs do not suit its argument")
	}
	return merge{runs}, nil
}

func (merge) storage(*step) storage { return buffered }

func (merge) workBytes(_ *Program, s *step, at *region) int {
	return at.args[0].size() * s.dtype.Size()
}

func (op merge) start(m *machine, i int) runner {
	s, at := m.steps[i], &m.regions.steps[i]
	from, box := s.reads[0].step, at.args[0]
	shape := m.steps[from].shape
	arg, packed := m.room.view(s.dtype, len(shape)), m.room.view(s.dtype, len(shape))
	joined := m.room.view(s.dtype, len(s.shape))
	return runner{block: func() error {
		m.region(&arg, i, 0)
		if op.join(&m.values[i].view, arg, box.Lo, shape, at.value) {
			m.borrow(i, from)
			return nil
		}
		if box.size() == at.value.size() {
			out := m.allocate(i, true)
			pack(&packed, out.Bytes(), box)
			nd.Copy(packed, arg)
			return nil
		}
		pack(&packed, m.workMemory(box.size()*s.dtype.Size()), box)
		nd.Copy(packed, arg)
		op.join(&joined, packed, box.Lo, shape, at.value)
		nd.Copy(m.allocate(i, false), joined)
		return nil
	}}
}

// join views a box of the merged array in arg, which begins at origin of an array of the given shape.
func (op merge) join(to *nd.View, arg nd.View, origin, shape []int, box Box) bool {
	to.Data, to.Offset = arg.Data, arg.Offset
	end := len(shape)
	for axis := len(op.runs) - 1; axis >= 0; axis-- {
		first, row, stride, next, strided := 0, 1, 1, 0, false
		for from := end - 1; from >= end-op.runs[axis]; from-- {
			first, row = first+origin[from]*row, row*shape[from]
			switch {
			case arg.Shape[from] == 1:
				continue
			case !strided:
				stride, strided = arg.Strides[from], true
			case arg.Strides[from] != next:
				return false
			}
			next = arg.Strides[from] * arg.Shape[from]
		}
		to.Shape[axis], to.Strides[axis] = box.Hi[axis]-box.Lo[axis], stride
		to.Offset += (box.Lo[axis] - first) * stride
		end -= op.runs[axis]
	}
	return true
}

// assemble lays its arguments over each other. A region inside one of them is a view of it.
type assemble struct{}

func (assemble) storage(*step) storage { return buffered }

// assembler is an assemble's state on one machine.
type assembler struct {
	*machine
	index    int
	to, from nd.View
	// top is where the topmost part lies, and rest and strip are pieces of the region around it.
	top, rest, strip, part Box
}

func (assemble) start(m *machine, i int) runner {
	s, room := m.steps[i], &m.room
	rank := len(s.shape)
	a := &assembler{m, i, room.view(s.dtype, rank), room.view(s.dtype, rank), room.box(rank), room.box(rank), room.box(rank), room.box(rank)}
	return runner{block: a.run}
}

func (a *assembler) run() error {
	reads, box := a.steps[a.index].reads, a.regions.steps[a.index].value
	last := len(reads) - 1
	for !a.overlap(last, box) {
		last--
	}
	solid := true
	for axis, span := range reads[last].spans {
		a.top.Lo[axis], a.top.Hi[axis] = a.part.Lo[axis]-span.lo, a.part.Hi[axis]-span.lo
		solid = solid && span.divisor <= 1
	}
	if from := reads[last].step; solid && a.top.holds(box) {
		window(&a.values[a.index].view, a.values[from].view, a.regions.steps[from].value.Lo, a.part)
		a.borrow(a.index, from)
		return nil
	}
	out := a.allocate(a.index, false)
	if !solid {
		a.lay(out, 0, last+1, box)
		return nil
	}
	// The lower parts show only in the strips around the topmost one.
	a.rest.set(box)
	for axis := range box.Lo {
		a.strip.set(a.rest)
		a.strip.Hi[axis] = a.top.Lo[axis]
		a.lay(out, 0, last, a.strip)
		a.strip.Lo[axis], a.strip.Hi[axis] = a.top.Hi[axis], a.rest.Hi[axis]
		a.lay(out, 0, last, a.strip)
		a.rest.Lo[axis], a.rest.Hi[axis] = a.top.Lo[axis], a.top.Hi[axis]
	}
	a.lay(out, last, last+1, a.top)
	return nil
}

// overlap sets part to the elements of argument j that lie in box, and reports whether there are any.
func (a *assembler) overlap(j int, box Box) bool {
	read := &a.steps[a.index].reads[j]
	for axis := range read.spans {
		lo, step := read.spans[axis].lo, max(read.spans[axis].divisor, 1)
		a.part.Lo[axis] = max(ceilDiv(box.Lo[axis]+lo, step), 0)
		a.part.Hi[axis] = min(ceilDiv(box.Hi[axis]+lo, step), a.steps[read.step].shape[axis])
	}
	return a.part.size() > 0
}

// lay copies what the arguments from first up to end have in box.
func (a *assembler) lay(out nd.View, first, end int, box Box) {
	origin := a.regions.steps[a.index].value.Lo
	for j := first; j < end; j++ {
		if !a.overlap(j, box) {
			continue
		}
		read := &a.steps[a.index].reads[j]
		window(&a.from, a.values[read.step].view, a.regions.steps[read.step].value.Lo, a.part)
		a.to.Data, a.to.Offset = out.Data, out.Offset
		for axis := range read.spans {
			step := max(read.spans[axis].divisor, 1)
			a.to.Offset += (a.part.Lo[axis]*step - read.spans[axis].lo - origin[axis]) * out.Strides[axis]
			a.to.Shape[axis], a.to.Strides[axis] = a.from.Shape[axis], out.Strides[axis]*step
		}
		nd.Copy(a.to, a.from)
	}
}
