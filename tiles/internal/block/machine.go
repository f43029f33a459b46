package block

import (
	"context"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/elementwise"
	"github.com/troupe-array/troupe/tiles/internal/function"
	"github.com/troupe-array/troupe/tiles/internal/gemm"
	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/reduce"
)

// Piece is a stored tile, and the box of its array that it holds.
type Piece struct {
	View nd.View
	Box  Box
}

// World is what a task reaches beyond its own steps.
type World interface {
	// Pieces appends the tiles that overlap a box of the array that an input step reads. It only lends their boxes.
	Pieces(to []Piece, step int, box Box) ([]Piece, error)
	// ReadFile and WriteFile take packed views.
	ReadFile(source int, box Box, into nd.View) error
	WriteFile(target int, box Box, from nd.View) error
	// CallUser runs a user's function on packed arguments.
	CallUser(call *messages.Call, b *function.Block) error
	// Divide is [gemm.Team]'s.
	Divide(items, grain int, run func(lo, hi int))
	// Expect says that an input step's tiles are the next that threads will share.
	Expect(step int)
	// Yield is called between blocks, and may wait.
	Yield()
}

// StepError is a step's failure.
type StepError struct {
	Place string
	Err   error
}

func (e *StepError) Error() string { return e.Err.Error() }

// machine is one thread's state while it runs a task.
type machine struct {
	*Program
	world   World
	team    gemm.Team
	regions *regions
	values  []value
	arena   arena
	work    []byte
	// task and box are the tile of the domain, and the block of it that is being computed.
	task, box Box
	results   []result
	room      ints
	// found is set once regions has been filled.
	found bool
}

// value is the region of a step that the current block needs.
type value struct {
	view nd.View
	// buffer is the arena's buffer that view lies in.
	buffer int
	// stored is set once the region is in the output's tile.
	stored bool
	// pieces are the tiles that an input reads in this task.
	pieces []Piece
	// totals serves the sums and variances that read the region.
	totals reduce.Totals
	run    runner
}

// result is an output's tile while it is being filled.
type result struct {
	tile nd.View
	// task is the box of the step's space that the whole task covers, and block the current part.
	task, block Box
	part        nd.View
	copier      *elementwise.Runner
}

func (p *Program) newMachine() *machine {
	m := &machine{Program: p, regions: p.newRegions(), values: make([]value, len(p.steps))}
	m.team.Divide = func(items, grain int, run func(lo, hi int)) { m.world.Divide(items, grain, run) }
	m.box = m.room.box(len(p.block))
	m.results = make([]result, len(p.outputs))
	for i, out := range p.outputs {
		s := p.steps[out.step]
		rank := len(s.space)
		m.results[i] = result{task: m.room.box(rank), block: m.room.box(rank), part: m.room.view(s.dtype, rank)}
	}
	for i, s := range p.steps {
		m.values[i] = value{view: m.room.view(s.dtype, len(s.shape)), run: s.op.start(m, i)}
	}
	return m
}

// Run computes one tile of the domain into outputs, which are packed.
func (p *Program) Run(ctx context.Context, task Box, outputs []nd.View, scratch []byte, world World) error {
	if p.chain != nil {
		return p.chain.run(ctx, outputs, scratch, world)
	}
	m, _ := p.machines.Get().(*machine)
	if m == nil {
		m = p.newMachine()
	}
	m.world, m.task = world, task
	m.arena = arena{rest: scratch, buffers: m.arena.buffers[:0]}
	m.work = m.arena.carve(p.workBytes)
	for i, out := range p.outputs {
		m.results[i].tile = outputs[i]
		p.place(m.results[i].task, out, task)
	}
	err := m.runTask(ctx)
	m.world = nil // A pool outlives a collection, and would keep the job's files and targets.
	p.machines.Put(m)
	return err
}

func (m *machine) runTask(ctx context.Context) error {
	// A domain without axes has one task of one block, whose regions never change.
	if !m.found || len(m.block) > 0 {
		m.find(m.regions, m.task)
		m.found = true
	}
	for i := range m.values {
		if begin := m.values[i].run.begin; begin != nil && m.regions.steps[i].needed {
			if err := begin(); err != nil {
				return m.failed(i, err)
			}
		}
	}
	m.firstBlock(m.box, m.task)
	if m.box.holds(m.task) {
		return m.runBlock()
	}
	for done := ctx.Done(); ; {
		m.find(m.regions, m.box)
		if err := m.runBlock(); err != nil || !m.nextBlock(m.box, m.task) {
			return err
		}
		m.world.Yield()
		select {
		case <-done:
			return context.Cause(ctx)
		default:
		}
	}
}

func (p *Program) firstBlock(box, task Box) {
	for axis, lo := range task.Lo {
		box.Lo[axis], box.Hi[axis] = lo, min(lo+p.block[axis], task.Hi[axis])
	}
}

// nextBlock moves to the task's next block in row-major order, if it has one.
func (p *Program) nextBlock(box, task Box) bool {
	for axis := len(p.block) - 1; axis >= 0; axis-- {
		lo := box.Hi[axis]
		more := lo < task.Hi[axis]
		if !more {
			lo = task.Lo[axis]
		}
		box.Lo[axis], box.Hi[axis] = lo, min(lo+p.block[axis], task.Hi[axis])
		if more {
			return true
		}
	}
	return false
}

func (m *machine) runBlock() error {
	m.arena.freeAll()
	for i, s := range m.steps {
		if !m.regions.steps[i].needed {
			continue
		}
		v := &m.values[i]
		v.buffer, v.stored = noBuffer, false
		v.totals.Forget()
		if s.sink != nil {
			m.place(m.results[s.sink.index].block, s.sink, m.box)
		}
		err := v.run.block()
		if err == nil && s.sink != nil && !v.stored {
			err = m.store(i)
		}
		if err != nil {
			return m.failed(i, err)
		}
	}
	return nil
}

func (m *machine) failed(i int, err error) error {
	return &StepError{Place: m.steps[i].def.GetPlace(), Err: err}
}

// outputPart is the current block's part of step i's output tile.
func (m *machine) outputPart(i int) nd.View {
	s := m.steps[i]
	r := &m.results[s.sink.index]
	window(&r.part, r.tile, r.task.Lo, r.block)
	for _, axis := range s.reduced {
		r.part.Offset -= (r.block.Lo[axis] - r.task.Lo[axis]) * r.part.Strides[axis]
		r.part.Shape[axis] = 1
	}
	return r.part
}

// store copies the current block of step i from its value to its output.
func (m *machine) store(i int) error {
	s, v := m.steps[i], &m.values[i]
	r := &m.results[s.sink.index]
	to := m.outputPart(i)
	from := v.view
	from.Shape = to.Shape
	for axis, lo := range m.regions.steps[i].value.Lo {
		from.Offset += (r.block.Lo[axis] - lo) * from.Strides[axis]
	}
	if !s.sink.stream {
		nd.Copy(to, from)
		return nil
	}
	if r.copier == nil {
		identity, err := elementwise.Compile([]*messages.Instruction{{Op: "arg", Dtype: messages.DType(s.dtype), Args: []int32{0}}})
		if err != nil {
			return err
		}
		r.copier = identity.NewRunner()
	}
	return r.copier.Run(to, []nd.View{from}, true)
}

// allocate gives step i memory for its region: the output's tile where it can, and else a buffer.
func (m *machine) allocate(i int, packed bool) nd.View {
	s, v, box := m.steps[i], &m.values[i], m.regions.steps[i].value
	if s.sink != nil && m.results[s.sink.index].block.holds(box) {
		if part := m.outputPart(i); !packed || part.IsPacked() {
			window(&v.view, part, box.Lo, box)
			v.stored = true
			return v.view
		}
	}
	v.buffer = m.arena.lend(max(box.size()*s.dtype.Size(), s.bytes), i, s.lastUse)
	pack(&v.view, m.arena.buffers[v.buffer].data, box)
	return v.view
}

// borrow records that step i's value is a view of step from's.
func (m *machine) borrow(i, from int) {
	m.values[i].buffer = m.values[from].buffer
	m.arena.hold(m.values[i].buffer, m.steps[i].lastUse)
}

// region makes to the box that step i's read j needs, with the argument's own axes.
func (m *machine) region(to *nd.View, i, j int) {
	from, box := m.steps[i].reads[j].step, m.regions.steps[i].args[j]
	if m.steps[i].reads[j].fetched || box.size() == 0 {
		pack(to, nil, box)
		return
	}
	window(to, m.values[from].view, m.regions.steps[from].value.Lo, box)
}

// operand makes to the elements that step i's read j names, with the axes of the step's space.
func (m *machine) operand(to *nd.View, i, j int) {
	read, at := &m.steps[i].reads[j], &m.regions.steps[i]
	if at.space.size() == 0 {
		pack(to, nil, at.space)
		return
	}
	pick(to, m.values[read.step].view, m.regions.steps[read.step].value.Lo, read.spans, at.space)
}

// workMemory is at least size bytes that a step may use while it runs.
func (m *machine) workMemory(size int) []byte {
	if size > len(m.work) {
		m.work = m.arena.carve(size)
	}
	return m.work[:size]
}
