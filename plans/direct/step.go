package direct

import (
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles/resident"
)

type kind uint8

const (
	constant kind = iota
	borrowing
	guarding
	viewing
	merging
	// The kinds from here on write elements.
	copying
	mapping
	reducing
	multiplying
	assembling
	calling
)

// A step computes all of one primitive, with the maps that were joined to it.
type step struct {
	node     *node
	kind     kind
	isResult bool
	// place is a borrowing step's among a recipe's loans, and a result's or a guard's among the outputs.
	place int
	args  []*step
	reads [][]graph.Span
	// turnedBy, if set, is the view of a map in whose order its elements are written.
	turnedBy *node

	code      *resident.Code
	reduction *resident.Reduction
	function  *resident.Function

	value resident.View
	// operands are the arguments as the kernel takes them, and pointers their addresses.
	operands []resident.View
	pointers []*resident.View
	spare    resident.View
	reducing resident.Reducing
}

func (s *step) allocates() bool { return s.kind >= merging && !s.isResult }

// prepare makes the step's views, so that running it allocates nothing.
func (s *step) prepare() {
	n := s.node
	var room []int
	take := func(length int) []int {
		if len(room) < length {
			room = make([]int, 4*length)
		}
		taken := room[:length:length]
		room = room[length:]
		return taken
	}
	view := func(of *node, shape []int) resident.View {
		return resident.View{DType: resident.DType(of.DType), Shape: shape, Strides: resident.RowMajor(take(len(shape)), shape)}
	}
	data := s.value.Data
	s.value = view(n, n.Shape)
	if s.turnedBy != nil {
		strides := view(n, s.turnedBy.Shape).Strides
		for axis, span := range s.turnedBy.Reads[0] {
			if n.Shape[axis] > 1 {
				s.value.Strides[axis] = strides[span.Terms[0].Axis]
			}
		}
	}
	if s.value.Data = data; s.kind <= viewing {
		return
	}
	s.operands, s.pointers = make([]resident.View, len(s.args)), make([]*resident.View, len(s.args))
	for i, arg := range s.args {
		shape := arg.node.Shape
		switch s.kind {
		case mapping, reducing:
			shape = n.Space
		case calling, multiplying:
			shape = take(len(shape))
			copy(shape, arg.node.Shape)
		}
		s.operands[i], s.pointers[i] = view(arg.node, shape), &s.operands[i]
		if s.kind <= reducing && s.kind >= mapping && arg.node.Size() == 1 && (s.kind == mapping || s.code != nil) {
			s.operands[i].Shape, s.operands[i].Strides = nil, nil
		}
	}
	switch s.kind {
	case assembling:
		s.spare = view(n, n.Shape)
	case multiplying:
		s.prepareProduct(view)
	case reducing:
		s.reducing = resident.Reducing{Reduction: s.reduction, Out: &s.value, Code: s.code, Args: s.pointers, Shape: n.Space, Axes: n.Reduced}
	}
}

// prepareProduct sees a space of (batch..., k, m, n) as stacks of matrices.
func (s *step) prepareProduct(view func(*node, []int) resident.View) {
	space := s.node.Space
	k := len(space) - 3
	stack := func(rows, columns int) resident.View {
		return view(s.node, append(space[:k:k], space[rows], space[columns]))
	}
	s.operands = []resident.View{stack(k+1, k), stack(k, k+2), stack(k+1, k+2)}
	s.spare = view(s.node, space)
}

func (s *step) borrow(from *resident.View) {
	s.value.Data, s.value.Offset = from.Data, from.Offset
	copy(s.value.Strides, from.Strides)
}

// run computes the step's value, into out if it is a result.
func (s *step) run(e *Evaluator, out []byte) error {
	switch {
	case s.kind == constant:
		return nil
	case s.kind == borrowing:
		s.borrow(s.node.Kept.Lent)
		return nil
	case s.kind == viewing:
		pick(&s.value, &s.args[0].value, s.reads[0])
		return nil
	case s.kind == merging && s.args[0].value.IsPacked():
		s.value.Data, s.value.Offset = s.args[0].value.Data, s.args[0].value.Offset
		return nil
	case s.isResult:
		s.value.Data, s.value.Offset = out, 0
	default:
		s.value.Data, s.value.Offset = e.arena.take(s.node.Bytes()), 0
	}
	return s.compute(e.Machine)
}

func (s *step) compute(m *resident.Machine) error {
	switch s.kind {
	case mapping:
		s.pickOperands()
		return m.Map(s.code, &s.value, s.pointers)
	case reducing:
		s.pickOperands()
		return m.Reduce(&s.reducing)
	case calling:
		for i, arg := range s.args {
			s.operands[i].Data, s.operands[i].Offset = arg.value.Data, arg.value.Offset
			copy(s.operands[i].Strides, arg.value.Strides)
		}
		return m.Call(s.function, &s.value, s.pointers)
	case multiplying:
		s.multiply(m)
	case assembling:
		s.assemble(m)
	default:
		s.operands[0].Data = s.value.Data
		m.Copy(&s.operands[0], &s.args[0].value)
	}
	return nil
}

func (s *step) pickOperands() {
	for i, arg := range s.args {
		if to := &s.operands[i]; len(to.Shape) == 0 {
			to.Data, to.Offset = arg.value.Data, arg.value.Offset
		} else {
			pick(to, &arg.value, s.reads[i])
		}
	}
}

// pick makes to, which has the reader's space, the elements of from that the spans name.
func pick(to, from *resident.View, spans []graph.Span) {
	to.Data, to.Offset = from.Data, from.Offset
	clear(to.Strides)
	for axis := range spans {
		span, stride := &spans[axis], from.Strides[axis]
		to.Offset += span.Lo * stride
		for _, term := range span.Terms {
			to.Strides[term.Axis] += term.Step * stride
		}
	}
}

func (s *step) multiply(m *resident.Machine) {
	k := len(s.node.Space) - 3
	for i, axes := range [...][2]int{{k + 1, k}, {k, k + 2}} {
		pick(&s.spare, &s.args[i].value, s.reads[i])
		to := &s.operands[i]
		to.Data, to.Offset = s.spare.Data, s.spare.Offset
		copy(to.Strides, s.spare.Strides[:k])
		to.Strides[k], to.Strides[k+1] = s.spare.Strides[axes[0]], s.spare.Strides[axes[1]]
	}
	s.operands[2].Data, s.spare.Data = s.value.Data, nil
	m.Multiply(&s.operands[2], &s.operands[0], &s.operands[1])
}

// assemble lays the arguments over each other, in order.
func (s *step) assemble(m *resident.Machine) {
	to := &s.spare
	for i, arg := range s.args {
		to.Data, to.Offset, to.Shape = s.value.Data, 0, arg.value.Shape
		for axis := range s.reads[i] {
			span, stride := &s.reads[i][axis], s.value.Strides[axis]
			to.Offset, to.Strides[axis] = to.Offset-span.Lo*stride, stride*max(span.Divisor, 1)
		}
		m.Copy(to, &arg.value)
	}
	to.Data = nil
}
