package ndarray

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// patience is how many small operations use a lazy buffer before it becomes resident. A large one waits longer.
const patience = 8

// A small part of a buffer is at most one in so many of its elements.
const partShare = 16

// bytesPerJob can be gathered in the time that a small job takes.
const bytesPerJob = 4 << 20

// ready reports whether an operation may read a's memory, which it then has.
func (a *Array) ready() bool { return a.buffer.annotation == nil && a.buffer.fetch(a.space) }

// fetch reports whether a buffer is resident, once it has become so if it should.
func (b *buffer) fetch(s *Space) bool {
	s.reads++
	b.lastRead = s.reads
	return b.data != nil || s.bring(b)
}

func (s *Space) bring(b *buffer) bool {
	switch {
	case b.pending != nil:
		s.materialize(b)
	case b.spilled != nil:
		s.readBack(b)
	case b.bytes() <= s.terms.Small && (s.isWanted(b) || direct.IsAtHand(b.value) && !direct.IsForeign(b.value)):
		s.load(b)
	case s.isWanted(b) || s.isRewritten(b):
		s.loadLarge(b)
	}
	return b.data != nil
}

// isWanted reports whether small operations have cost a lazy buffer as much as gathering it would.
func (s *Space) isWanted(b *buffer) bool {
	return !s.Deferring && b.bytes() <= s.terms.Browsed && b.touches > patience+b.bytes()/bytesPerJob
}

// touch notes a small operation on some elements of a lazy buffer.
func (s *Space) touch(b *buffer, size int) {
	if size == 1 || size <= b.size/partShare || b.bytes() <= s.terms.Small {
		b.touches++
	}
}

// isPiecemeal notes a use of some of a's elements, and reports whether to make it in memory.
// A loop over elements or rows would otherwise make a graph, or a job, of the whole array at each step.
func (a *Array) isPiecemeal(size int) bool {
	a.space.touch(a.buffer, size)
	return a.buffer.fetch(a.space)
}

// Touch notes that a lazy operation picks so many of a's elements. Its job may pass over all of a, as one that picks points does.
func (a *Array) Touch(size int, passes bool) {
	if !a.IsLazy() || size*a.dtype.Size() > a.space.terms.Small {
		return
	}
	a.space.touch(a.buffer, size)
	if passes && size <= a.size/partShare {
		a.buffer.touches += a.bytes() / bytesPerJob
	}
}

// noteProduct notes a product of a, whose other operand and result have so many elements between them.
// A solver's steps are too short to repay a job each, and in memory each thread also finds its rows still in its cache.
func (a *Array) noteProduct(others int) {
	if b := a.buffer; b.isLazy() && b.bytes() > a.space.terms.Small && b.bytes() <= a.space.terms.Reach {
		a.space.touch(b, others)
	}
}

func bySerial(buffers []*buffer) []*buffer {
	slices.SortFunc(buffers, func(a, b *buffer) int { return cmp.Compare(a.serial, b.serial) })
	return slices.Compact(buffers)
}

// load makes lazy buffers resident, in one job.
func (s *Space) load(buffers ...*buffer) {
	if buffers = bySerial(buffers); len(buffers) == 0 {
		return
	}
	named := s.named()
	for _, b := range buffers {
		// Expressions that read a small buffer need not compute it again.
		if b.bytes() <= s.terms.Small {
			named = append(named, b.value)
		}
	}
	for i, d := range s.gatherLazy(named, inMemoryOrder(buffers)) {
		s.settle(buffers[i], d)
	}
}

// settle gives a lazy buffer its memory.
func (s *Space) settle(b *buffer, d *tiles.Dense) {
	if s.adopt(b, d.Bytes()); !direct.IsAtHand(b.value) || b.bytes() <= literalBytes {
		b.value = expr.Array{}
	}
}

// Load makes those arrays resident, together, that are lazy and whose buffers are small.
func (s *Space) Load(arrays ...*Array) {
	var buffers []*buffer
	for _, a := range arrays {
		if a.IsLazy() && a.buffer.bytes() <= s.terms.Small {
			buffers = append(buffers, a.buffer)
		}
	}
	s.load(buffers...)
}

// Pin makes a resident for good.
func (a *Array) Pin() {
	a.Reside()
	a.buffer.pinned, a.buffer.annotation = true, nil
}

// Reside makes a resident now, for work that tiles cannot do.
func (a *Array) Reside() {
	s, b := a.space, a.buffer
	if b.isLazy() && b.bytes() > s.terms.Resident {
		Check(fmt.Errorf("%w: this takes an array of %d bytes whole, and at most %d may be held so; work on a .copy() of one part at a time",
			plans.ErrMemoryLimit, b.bytes(), s.terms.Resident))
	}
	if b.isLazy() {
		s.load(b)
	}
}

// Values is a's elements. The caller must not change them, nor use them after another operation.
func (a *Array) Values() *tiles.Dense {
	s, b := a.space, a.buffer
	if b.isLazy() && (a.size == b.size && b.bytes() <= s.terms.Resident/16 || b.bytes() <= min(smallBytes, s.terms.Resident)) {
		s.load(b)
	}
	switch {
	case !a.isPiecemeal(a.size):
		return s.Gather(a.Expression())[0]
	case a.size > 0 && a.IsPacked(nil):
		return tiles.WrapBytes(a.dtype, b.data[a.offset*a.dtype.Size():], a.shape...)
	}
	return a.copied()
}

// smallBytes is the size of a buffer that costs nothing to speak of to hold.
const smallBytes = 8 << 10

// Eager evaluates arrays now, together. A part of a large lazy array is evaluated alone, and only that view remembers it.
func (s *Space) Eager(arrays ...*Array) {
	// A larger result stays in its tiles, since gathering it would cost about as much as the job.
	const worthGathering = 1 << 20
	var small, large []*buffer
	var parts []*Array
	for _, a := range arrays {
		switch b := a.buffer; {
		case b.pending != nil:
			s.materialize(b)
		case !b.isLazy():
		case b.bytes() <= s.terms.Small && (b.bytes() <= worthGathering || direct.IsAtHand(b.value)):
			small = append(small, b)
		case direct.IsKept(b.value):
		case a.size >= b.size:
			large = append(large, b)
		case !a.isPiecemeal(a.size):
			parts = append(parts, a)
		}
	}
	if large != nil || parts != nil {
		// The small ones share the job, and are then at hand.
		s.force(bySerial(append(large, small...)), parts)
	}
	if small != nil {
		s.load(small...)
	}
}

// force has the engine keep some buffers, and some views of others.
func (s *Space) force(buffers []*buffer, parts []*Array) {
	wanted := inMemoryOrder(buffers)
	for _, a := range parts {
		wanted = append(wanted, a.Snapshot())
	}
	kept := must(s.engine.ForceAll(s.beforeJob(), wanted...))
	for i, b := range buffers {
		if b.value = b.order.fromMemory(kept[i]); b.value.Annotation() != b.annotation {
			b.value = b.value.WithAnnotation(b.annotation)
		}
	}
	for i, a := range parts {
		a.own = &ownValue{kept[len(buffers)+i], a.buffer.version}
	}
}

// Hint has a computed, from now on, as a hint says.
func (a *Array) Hint(hint func(expr.Array) expr.Array) {
	s, b := a.space, a.buffer
	if x := s.Placed(hint(a.Snapshot())); a.isOwner() && !b.pinned {
		s.becomeLazy(b, x)
		b.touches = 0
	} else {
		a.own = &ownValue{x, b.version}
	}
}

// becomeLazy gives a buffer a new value.
func (s *Space) becomeLazy(b *buffer, x expr.Array) {
	s.warnReaders(b)
	if b.pending != nil {
		s.dismiss(b)
	}
	s.deallocate(b)
	b.spilled, b.value, b.annotation = nil, x, x.Annotation()
	b.version++
}

// willWrite comes before any change to a resident buffer's memory.
func (s *Space) willWrite(b *buffer) {
	s.reads++
	if b.version, b.lastRead = b.version+1, s.reads; b.isShared() {
		s.detach(b)
	}
}

// isShared reports whether anything else relies on a resident buffer's present values.
func (b *buffer) isShared() bool { return b.readers > 0 || b.hasValue() || b.spilled != nil }

// detach leaves a resident buffer's present values to all that still read them.
func (s *Space) detach(b *buffer) {
	s.warnReaders(b)
	if old := b.data; b.frozen {
		s.allocate(b)
		copy(b.data, old)
	}
	b.value, b.spilled, b.frozen = expr.Array{}, nil, false
}

func (s *Space) warnReaders(b *buffer) {
	for i := 0; b.readers > 0 && i < len(s.pendings); i++ {
		if reader := s.pendings[i]; !reader.pending.spent && reader.pending.reads(b) {
			s.materialize(reader)
			i--
		}
	}
	if b.readers > 0 {
		s.secure(b)
	}
}
