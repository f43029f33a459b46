package block

import "github.com/troupe-array/troupe/tiles/internal/nd"

// arena lends buffers from a task's scratch memory. A buffer is free again once the
// last step that reads it has run, so a chain of steps keeps to a few warm ones.
type arena struct {
	rest    []byte
	buffers []buffer
	// carved counts the bytes handed out. With dry set, nothing else happens.
	carved int
	dry    bool
}

type buffer struct {
	data  []byte
	size  int
	until int
}

const noBuffer = -1

// carve takes memory for the rest of the task.
func (a *arena) carve(size int) []byte {
	size = nd.WholeLines(size)
	a.carved += size
	if a.dry {
		return nil
	}
	if size > len(a.rest) {
		// The samples missed the largest region. That is rare, and small.
		return nd.Aligned(size)
	}
	data := a.rest[:size:size]
	a.rest = a.rest[size:]
	return data
}

// lend finds the smallest buffer that is free at step now, and holds it through step until.
func (a *arena) lend(size, now, until int) int {
	best := noBuffer
	for i, b := range a.buffers {
		if b.until < now && b.size >= size && (best == noBuffer || b.size < a.buffers[best].size) {
			best = i
		}
	}
	if best == noBuffer {
		// Slack lets the growing and shrinking regions of a stencil chain share buffers.
		size += size / 16
		best = len(a.buffers)
		a.buffers = append(a.buffers, buffer{data: a.carve(size), size: size})
	}
	a.buffers[best].until = until
	return best
}

// hold keeps a buffer, which another step's value is a view of, through step until.
func (a *arena) hold(i, until int) {
	if i != noBuffer {
		a.buffers[i].until = max(a.buffers[i].until, until)
	}
}

func (a *arena) freeAll() {
	for i := range a.buffers {
		a.buffers[i].until = -1
	}
}

// measure sizes the scratch memory from the first, a middle and the last block of some tasks.
func (p *Program) measure(tasks []Box) {
	r := p.newRegions()
	defer p.regions.Put(r)
	var room ints
	box := room.box(len(p.block))
	for _, task := range tasks {
		whole := true
		for axis, lo := range task.Lo {
			p.tile[axis] = max(p.tile[axis], task.Hi[axis]-lo)
			whole = whole && task.Hi[axis]-lo <= p.block[axis]
		}
		for third := range 3 {
			for axis, lo := range task.Lo {
				blocks := max(ceilDiv(task.Hi[axis]-lo, p.block[axis]), 1)
				box.Lo[axis] = lo + (blocks-1)*third/2*p.block[axis]
				box.Hi[axis] = min(box.Lo[axis]+p.block[axis], task.Hi[axis])
			}
			p.find(r, box)
			p.measureBlock(r)
			for _, out := range p.outputs {
				s, value := p.steps[out.step], r.steps[out.step].value
				tile := room.box(len(s.space))
				p.place(tile, out, task)
				s.partOfTile = s.partOfTile || !tile.holds(value) || !value.holds(tile)
			}
			if whole {
				break
			}
		}
	}
	for _, s := range p.steps {
		if file, ok := s.op.(*fileRead); ok {
			file.measure(p, r, tasks)
		}
	}
	p.scratchBytes = p.rehearse()
}

func (p *Program) measureBlock(r *regions) {
	for i, s := range p.steps {
		if at := &r.steps[i]; at.needed {
			s.bytes = max(s.bytes, at.value.size()*s.dtype.Size())
			if worker, ok := s.op.(needsWork); ok {
				p.workBytes = max(p.workBytes, worker.workBytes(p, s, at))
			}
		}
	}
}

// rehearse lends buffers as the most demanding block would, and adds up the memory.
func (p *Program) rehearse() int {
	a := arena{dry: true}
	a.carve(p.workBytes)
	held := make([]int, len(p.steps))
	for i, s := range p.steps {
		held[i] = noBuffer
		if keeper, ok := s.op.(needsTaskMemory); ok {
			a.carve(keeper.taskBytes(p, s))
		}
		switch s.op.storage(s) {
		case borrowed:
			for _, read := range s.reads {
				held[i] = held[read.step]
				a.hold(held[i], s.lastUse)
			}
		case buffered:
			held[i] = a.lend(s.bytes, i, s.lastUse)
		case direct:
		}
	}
	return a.carved
}
