package block

// regions is what one box of the domain needs of every step.
type regions struct {
	steps []region
}

type region struct {
	needed bool
	// value is the box of the step's value, and space the box that it walks to compute it.
	value, space Box
	// args has the box of each read, which may be empty.
	args []Box
}

func (p *Program) newRegions() *regions {
	var room ints
	r := &regions{steps: make([]region, len(p.steps))}
	for i, s := range p.steps {
		at := &r.steps[i]
		at.value = room.box(len(s.space))
		at.space = at.value
		if len(s.reduced) > 0 {
			at.space = room.box(len(s.space))
		}
		at.args = make([]Box, len(s.reads))
		for j, read := range s.reads {
			at.args[j] = room.box(len(p.steps[read.step].shape))
		}
	}
	return r
}

// place writes the box of an output's step's space that belongs to a box of the domain.
func (p *Program) place(to Box, out *output, domain Box) {
	for axis, length := range p.steps[out.step].space {
		to.Lo[axis], to.Hi[axis] = 0, length
	}
	for i, axis := range out.axes {
		to.Lo[axis], to.Hi[axis] = domain.Lo[i], domain.Hi[i]
	}
}

// find fills r for a box of the domain, from the outputs back to the inputs.
func (p *Program) find(r *regions, domain Box) {
	for i := range r.steps {
		r.steps[i].needed = false
	}
	for _, out := range p.outputs {
		at := &r.steps[out.step]
		p.place(at.space, out, domain)
		at.value.set(at.space)
		for _, axis := range p.steps[out.step].reduced {
			at.value.Lo[axis], at.value.Hi[axis] = 0, 1
		}
		at.needed = at.value.size() > 0
	}
	for i := len(p.steps) - 1; i >= 0; i-- {
		if at := &r.steps[i]; at.needed {
			p.steps[i].complete(at)
			p.spread(r, p.steps[i], at)
		}
	}
}

// complete widens the region that the readers asked for to one that the step can compute.
func (s *step) complete(at *region) {
	for axis, align := range s.align {
		if align > 1 && s.shape[axis] > 1 {
			at.value.Lo[axis] -= at.value.Lo[axis] % align
			at.value.Hi[axis] = min(ceilDiv(at.value.Hi[axis], align)*align, s.shape[axis])
		}
	}
	if len(s.reduced) > 0 && s.sink == nil {
		at.space.set(at.value)
		for _, axis := range s.reduced {
			at.space.Hi[axis] = s.space[axis]
		}
	}
}

// spread passes a step's needs to the steps that it reads.
func (p *Program) spread(r *regions, s *step, at *region) {
	for j, read := range s.reads {
		if read.fetched {
			continue
		}
		box, shape, empty := at.args[j], p.steps[read.step].shape, false
		for axis := range read.spans {
			lo, hi := read.spans[axis].reach(at.space)
			lo = min(max(lo, 0), shape[axis])
			hi = max(min(hi, shape[axis]), lo)
			box.Lo[axis], box.Hi[axis] = lo, hi
			empty = empty || lo == hi
		}
		switch from := &r.steps[read.step]; {
		case empty:
		case from.needed:
			from.value.widen(box)
		default:
			from.needed = true
			from.value.set(box)
		}
	}
}

// Inputs visits the box of each stored array that a box of the domain reads, until
// visit returns false. The boxes are borrowed, and in the stored array's own indices.
func (p *Program) Inputs(domain Box, visit func(step int, box Box) bool) {
	if p.chain != nil {
		for _, read := range p.chain.reads {
			if !visit(read.step, read.box) {
				break
			}
		}
		return
	}
	r, _ := p.regions.Get().(*regions)
	if r == nil {
		r = p.newRegions()
	}
	defer p.regions.Put(r)
	p.find(r, domain)
	for i, s := range p.steps {
		if in, ok := s.op.(*input); ok && r.steps[i].needed {
			box := r.steps[i].value
			in.toStored(box, box)
			if !visit(i, box) {
				return
			}
		}
	}
}
