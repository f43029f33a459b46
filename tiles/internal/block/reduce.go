package block

import (
	"errors"
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/reduce"
)

// reduction reduces a block at once where it holds the reduced axes whole. As an
// output it may instead carry a state from block to block, and store it unfinished.
type reduction struct {
	def   *messages.Reduce
	words int
	// folded is set if its argument is a map that has begun the sum.
	folded bool
}

// StateWords is the length of the leading axis that a reduction's unfinished state has.
func StateWords(def *messages.Reduce) (int, error) {
	reducer, err := reduce.New(def.GetOp(), nd.DType(def.GetElement()))
	if err != nil {
		return 0, err
	}
	return reducer.Words(), nil
}

func (p *Program) bindReduce(s *step, def *messages.Reduce) (operation, error) {
	words, err := StateWords(def)
	if err != nil {
		return nil, err
	}
	op, want := &reduction{def: def, words: words}, nd.DType(def.GetElement())
	if def.GetMerge() {
		want = nd.Uint64
	} else if err := p.checkOperands(s, 1); err != nil {
		return nil, err
	}
	if len(s.reads) != 1 || p.steps[s.reads[0].step].dtype != want || def.GetMerge() && s.sink == nil {
		return nil, errors.New("its argument does not suit it")
	}
	op.folded = def.GetOp() == "sum" && !def.GetMerge() && p.foldArgument(s)
	return op, nil
}

// foldArgument has a sum's argument add its own elements, if it is a map that nothing else reads.
func (p *Program) foldArgument(s *step) bool {
	from := p.steps[s.reads[0].step]
	arg, isMap := from.op.(*mapping)
	if !isMap || !arg.code.CanFold() || from.readers > 1 || from.sink != nil || len(from.align) > 0 || !slices.Equal(from.shape, s.space) {
		return false
	}
	for axis, span := range s.reads[0].spans {
		if s.space[axis] > 1 && (span.lo != 0 || !slices.Equal(span.terms, []term{{axis, 1}})) {
			return false
		}
	}
	for slices.Contains(s.reduced, len(s.space)-1-arg.summed) {
		arg.summed++
	}
	return arg.summed > 0
}

// isReduced reports whether some step applies the named reduction to step i.
func (p *Program) isReduced(i int, name string) bool {
	return slices.ContainsFunc(p.steps[i+1:], func(s *step) bool {
		op, ok := s.op.(*reduction)
		return ok && op.def.GetOp() == name && s.reads[0].step == i
	})
}

// argument finds the elements to reduce in the current block. It may write to room.
func (op *reduction) argument(m *machine, i int, room *nd.View) nd.View {
	if op.folded && m.regions.steps[i].space.size() > 0 {
		return m.values[m.steps[i].reads[0].step].view
	}
	m.operand(room, i, 0)
	return *room
}

func (*reduction) storage(s *step) storage { return computed(s) }

// carries reports whether the step goes through a state.
func (op *reduction) carries(p *Program, s *step) bool {
	if s.sink == nil {
		return false
	}
	for i, axis := range s.sink.axes {
		if slices.Contains(s.reduced, axis) && p.block[i] < s.space[axis] {
			return true
		}
	}
	return s.sink.state || op.def.GetMerge()
}

// stateBytes is the size of one block's state.
func (op *reduction) stateBytes(p *Program, s *step) int {
	shape := slices.Clone(s.shape)
	for i, axis := range s.sink.axes {
		shape[axis] = min(shape[axis], p.block[i])
	}
	return nd.WholeLines(op.words * 8 * nd.Count(shape))
}

// states is the number of states that a task has open at once, and which of them a block
// adds to. Blocks run in row-major order, so only the axes after a split, reduced one count.
func (*reduction) states(p *Program, s *step, lengths, offsets []int) (count, index int) {
	count = 1
	open := false
	for i, axis := range s.sink.axes {
		blocks := max(ceilDiv(lengths[i], p.block[i]), 1)
		if slices.Contains(s.reduced, axis) {
			open = open || blocks > 1
		} else if open {
			count, index = count*blocks, index*blocks+offsets[i]/p.block[i]
		}
	}
	return count, index
}

func (op *reduction) taskBytes(p *Program, s *step) int {
	if !op.carries(p, s) {
		return 0
	}
	count, _ := op.states(p, s, p.tile, p.tile)
	return count * op.stateBytes(p, s)
}

func (op *reduction) start(m *machine, i int) runner {
	s, at := m.steps[i], &m.regions.steps[i]
	reducer, _ := reduce.New(op.def.GetOp(), nd.DType(op.def.GetElement())) // It was made once when binding.
	if from := s.reads[0].step; m.isReduced(from, "sum") && m.isReduced(from, "m2") {
		reducer.Share(&m.values[from].totals)
	}
	position := reduce.Position{Axes: s.reduced, Origin: at.space.Lo, Space: s.space}
	if op.carries(m.Program, s) {
		return op.carry(m, i, reducer, position)
	}
	room := m.room.view(nd.DType(op.def.GetElement()), len(s.space))
	return runner{block: func() error {
		arg := op.argument(m, i, &room)
		if s.sink != nil {
			m.values[i].stored = true
			reducer.Reduce(m.outputPart(i), arg, position)
		} else {
			reducer.Reduce(m.allocate(i, false), arg, position)
		}
		return nil
	}}
}

func (op *reduction) carry(m *machine, i int, reducer *reduce.Reducer, position reduce.Position) runner {
	s, at := m.steps[i], &m.regions.steps[i]
	rank, size, result := len(s.space), op.stateBytes(m.Program, s), &m.results[s.sink.index]
	arg := m.room.view(nd.DType(op.def.GetElement()), rank)
	state, stored := m.room.view(nd.Uint64, rank+1), m.room.view(nd.Uint64, rank+1)
	lengths, offsets := m.room.take(len(m.block)), m.room.take(len(m.block))
	var states []byte
	begin := func() error {
		for axis, lo := range m.task.Lo {
			lengths[axis] = m.task.Hi[axis] - lo
		}
		count, _ := op.states(m.Program, s, lengths, lengths)
		states = m.arena.carve(count * size)
		return nil
	}
	block := func() error {
		m.values[i].stored = true
		for axis, lo := range m.task.Lo {
			offsets[axis] = m.box.Lo[axis] - lo
		}
		_, index := op.states(m.Program, s, lengths, offsets)
		state.Data, state.Shape[0] = states[index*size:][:size], op.words
		for axis, lo := range at.value.Lo {
			state.Shape[axis+1] = at.value.Hi[axis] - lo
		}
		nd.RowMajor(state.Strides, state.Shape)
		first, last := result.ends(s.reduced)
		if first {
			reducer.Init(state)
		}
		if op.def.GetMerge() {
			m.region(&stored, i, 0)
			reducer.Merge(state, stored, s.reduced)
		} else {
			reducer.Accumulate(state, op.argument(m, i, &arg), position)
		}
		switch {
		case !last:
		case s.sink.state:
			nd.Copy(result.statePart(s, state.Shape), state)
		default:
			reducer.Finish(m.outputPart(i), state)
		}
		return nil
	}
	return runner{begin, block}
}

// ends reports whether the current block is the task's first, and its last, along the reduced axes.
func (r *result) ends(reduced []int) (first, last bool) {
	first, last = true, true
	for _, axis := range reduced {
		first = first && r.block.Lo[axis] == r.task.Lo[axis]
		last = last && r.block.Hi[axis] == r.task.Hi[axis]
	}
	return first, last
}

// statePart is the current block's part of a tile of states.
func (r *result) statePart(s *step, shape []int) nd.View {
	part := r.tile
	part.Shape = shape
	for axis, lo := range r.block.Lo {
		if !slices.Contains(s.reduced, axis) {
			part.Offset += (lo - r.task.Lo[axis]) * part.Strides[axis+1]
		}
	}
	return part
}
