package block

import (
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// longRun is the length from which a read's own cost no longer counts.
const longRun = 16 << 10

// fileRead reads a source: a block at a time where blocks are long runs of it, which
// keeps them in the cache, and else all that the task needs at once.
type fileRead struct {
	source int
	step   *step
	// wholeBytes is the size of a task's region if it is read at once, and else 0.
	wholeBytes int
}

func (f *fileRead) measure(p *Program, r *regions, tasks []Box) {
	at := &r.steps[slices.Index(p.steps, f.step)]
	var room ints
	first, last := room.box(len(p.block)), room.box(len(p.block))
	for _, task := range tasks {
		p.firstBlock(first, task)
		if p.find(r, first); !at.needed || first.holds(task) {
			continue
		}
		blockRun, blockSize := f.run(at.value), at.value.size()
		for axis, hi := range task.Hi {
			last.Lo[axis], last.Hi[axis] = max(hi-p.block[axis], task.Lo[axis]), hi
		}
		p.find(r, last)
		throughout := at.needed // A part of a concatenation is read by only some of the blocks.
		p.find(r, task)
		// Blocks that overlap would read the same bytes again.
		again := throughout && blockSize*(task.size()/first.size()) > at.value.size()*9/8
		if again || f.step.def.GetOp().GetFileRead().GetColumnMajor() || blockRun < min(longRun, f.run(at.value)) {
			f.wholeBytes = max(f.wholeBytes, at.value.size()*f.step.dtype.Size())
		}
	}
}

// run is the length in bytes of the box's runs of adjacent elements.
func (f *fileRead) run(box Box) int {
	run := f.step.dtype.Size()
	for axis := len(box.Lo) - 1; axis >= 0; axis-- {
		if run *= box.Hi[axis] - box.Lo[axis]; box.Hi[axis]-box.Lo[axis] < f.step.shape[axis] {
			break
		}
	}
	return run
}

func (f *fileRead) taskBytes(*Program, *step) int { return f.wholeBytes }

func (f *fileRead) storage(*step) storage {
	if f.wholeBytes > 0 {
		return direct
	}
	return buffered
}

func (f *fileRead) start(m *machine, i int) runner {
	box := m.regions.steps[i].value
	if f.wholeBytes == 0 {
		return runner{block: func() error { return m.world.ReadFile(f.source, box, m.allocate(i, true)) }}
	}
	whole, task := m.room.view(f.step.dtype, len(box.Lo)), m.room.box(len(box.Lo))
	return runner{
		begin: func() error {
			task.set(box)
			pack(&whole, m.arena.carve(task.size()*whole.DType.Size()), task)
			return m.world.ReadFile(f.source, task, whole)
		},
		block: func() error {
			window(&m.values[i].view, whole, task.Lo, box)
			return nil
		},
	}
}

// fileWrite writes each block to a target.
type fileWrite struct{ target int }

func (*fileWrite) storage(*step) storage { return direct }

func (*fileWrite) workBytes(_ *Program, s *step, at *region) int {
	return at.value.size() * s.dtype.Size()
}

func (f *fileWrite) start(m *machine, i int) runner {
	s, v, box := m.steps[i], &m.values[i], m.regions.steps[i].value
	data := m.room.view(s.dtype, len(s.space))
	return runner{block: func() error {
		v.stored = true
		if m.operand(&data, i, 0); data.IsPacked() {
			return m.world.WriteFile(f.target, box, data)
		}
		pack(&v.view, m.workMemory(box.size()*s.dtype.Size()), box)
		nd.Copy(v.view, data)
		return m.world.WriteFile(f.target, box, v.view)
	}}
}

// Files visits the boxes of its sources that a task reads: one for each step, or one for each block where those lie far apart.
func (p *Program) Files(task Box, visit func(step int, box Box)) {
	if p.chain != nil {
		for _, file := range p.chain.files {
			visit(file.step, file.box)
		}
		return
	}
	r := p.newRegions()
	var room ints
	block := room.box(len(p.block))
	for i, s := range p.steps {
		f, ok := s.op.(*fileRead)
		if !ok {
			continue
		}
		if p.find(r, task); !r.steps[i].needed {
			continue
		}
		keep := func() Box {
			box := room.box(len(s.shape))
			box.set(r.steps[i].value)
			return box
		}
		whole, size := keep(), 0
		var parts []Box
		p.firstBlock(block, task)
		for more := f.wholeBytes == 0; more; more = p.nextBlock(block, task) {
			if p.find(r, block); r.steps[i].needed {
				parts, size = append(parts, keep()), size+r.steps[i].value.size()
			}
		}
		if parts == nil || 2*size > whole.size() {
			parts = []Box{whole}
		}
		for _, box := range parts {
			visit(i, box)
		}
	}
}
