package ndarray

import (
	"slices"

	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// A scope is what one call of the program's has put into expressions.
type scope struct {
	used  bool
	loans []*loan
	// key is set if a recipe is wanted.
	key *Key
	// lazy has the other arrays that the expressions read.
	lazy  []*Array
	trace *direct.Trace
	// large is set once they are surely for a job.
	large bool
	// outlasts is set if they may be kept after the call.
	outlasts bool
	// lent is the bytes of the loans, and limit the size of the largest array to compute at once.
	lent, limit int
	// made has the arrays that the trace has evaluated, and target the one to which the last of them was then copied.
	made   []*Array
	target *Array
	// recipe has the steps up to that copy.
	recipe *recipe
	// accounted counts the uses of memory that are in this record.
	accounted int
}

// A loan lets an expression read an array's memory, with no copy, for as long as one call lasts.
type loan struct {
	direct.Loan
	of   *Array
	view resident.View
}

func (s *Space) scope() *scope {
	sc := s.scopes[s.depth]
	if !sc.used {
		sc.used, sc.limit = true, s.terms.Small
	}
	return sc
}

func (s *Space) end(sc *scope) {
	if sc.outlasts {
		s.Secure()
	}
	if sc.trace != nil {
		sc.trace.End()
	}
	for _, l := range sc.loans {
		l.End()
		l.giveBack()
	}
	for _, a := range sc.lazy {
		a.Release()
	}
	for _, a := range sc.made {
		a.Release()
	}
	if sc.target != nil {
		sc.target.Release()
	}
	clear(sc.loans)
	clear(sc.lazy)
	clear(sc.made)
	*sc = scope{loans: sc.loans[:0], lazy: sc.lazy[:0], made: sc.made[:0]}
}

func (l *loan) giveBack() {
	l.of.buffer.readers--
	l.of.Release()
}

// Expression is v now. It may be used only until the call's [Space.Leave].
func (v *Value) Expression() expr.Array {
	if v.Array != nil {
		return v.Array.Expression()
	}
	return expr.FromDense(v.Dense())
}

// Expression is a's value now. It may be used only until the call's [Space.Leave].
func (a *Array) Expression() expr.Array {
	const loansPerLimit, mostLoans = 4, 1024
	s, b, sc := a.space, a.buffer, a.space.scope()
	if b.isLazy() && s.isWanted(b) {
		s.bring(b)
	}
	if b.isLazy() {
		return a.Snapshot()
	}
	lent := a
	if b.annotation != nil {
		lent = s.ownerOf(b)
		defer lent.Release()
	}
	i := slices.IndexFunc(sc.loans, func(l *loan) bool { return l.of == lent })
	if i < 0 {
		sc.limit, sc.lent = max(sc.limit, s.limit(a)), sc.lent+min(a.bytes(), b.bytes())
		if sc.large = sc.large || sc.lent > loansPerLimit*sc.limit || min(a.bytes(), b.bytes()) > sc.limit || len(sc.loans) == mostLoans; sc.large {
			return a.Snapshot()
		}
		i = sc.lend(lent)
	}
	if b.annotation != nil {
		return a.partOf(sc.loans[i].Array().WithAnnotation(b.annotation))
	}
	return sc.loans[i].Array()
}

func (sc *scope) lend(a *Array) (index int) {
	a.buffer.fetch(a.space)
	a.buffer.readers++
	l := &loan{of: a.Hold()}
	l.Loan = a.space.evaluator.Lend(a.show(&l.view))
	sc.loans, sc.accounted = append(sc.loans, l), sc.accounted+1
	return len(sc.loans) - 1
}

// Outlast secures the call's expressions when it ends.
func (s *Space) Outlast() { s.scope().outlasts = true }

// Secure lets the expressions of the calls under way outlast them, or go to the engine.
func (s *Space) Secure() {
	s.reads++
	s.secure(nil)
}

// secure replaces the loans of a buffer, or of all if that is nil, by snapshots.
func (s *Space) secure(b *buffer) {
	for _, sc := range s.scopes[:s.depth+1] {
		sc.loans = slices.DeleteFunc(sc.loans, func(l *loan) bool {
			if b != nil && l.of.buffer != b {
				return false
			}
			if l.Replace(l.of.Snapshot()); sc.trace != nil {
				sc.trace.Forget()
			}
			l.giveBack()
			return true
		})
	}
}

// literalBytes is the size up to which a snapshot is a copy.
const literalBytes = 4 << 10

// Snapshot is an expression of a's value now, which stays good. Writing to a large buffer afterwards costs a copy of it.
func (a *Array) Snapshot() expr.Array {
	s, b := a.space, a.buffer
	if b.isLazy() {
		sc := s.scope()
		sc.lazy, sc.large = append(sc.lazy, a.Hold()), sc.large || !direct.IsAtHand(b.value)
	}
	s.reads++
	switch {
	case a.own != nil && a.own.version == b.version:
		return a.own.value
	case b.isLazy():
	case b.pinned && a.dtype != b.dtype || b.annotation == nil && a.size < b.size && a.bytes() <= max(min(b.bytes()/8, s.terms.Resident), literalBytes):
		x, _ := s.constant(a.copied())
		return x.WithPlace(s.host.Place())
	case !b.hasValue():
		b.value = b.order.fromMemory(s.freeze(b))
		if b.annotation != nil {
			b.value = b.value.WithAnnotation(b.annotation)
		}
		b.value = b.value.WithPlace(s.host.Place())
	}
	return a.partOf(b.value)
}

// freeze is an expression of a buffer's memory.
func (s *Space) freeze(b *buffer) expr.Array {
	if b.spilled != nil && b.bytes() >= packedBytes {
		return expr.FromSource(b.spilled)
	}
	if b.file != nil {
		b.frozen = true
		return expr.FromSource(b.file.Source())
	}
	if b.fetch(s); b.bytes() <= literalBytes {
		own := tiles.NewDense(b.dtype, b.memoryShape()...)
		copy(own.Bytes(), b.data)
		return expr.FromDense(own)
	}
	x, inMemory := s.constant(b.dense())
	if inMemory {
		b.frozen, b.room = true, nil
	}
	return x
}

// partOf is what a shows of a value of its buffer.
func (a *Array) partOf(whole expr.Array) expr.Array {
	if a.isOwner() {
		return whole
	}
	if a.isComplexPart() {
		return a.complexPartOf(whole)
	}
	return direct.Part(a.buffer.order.toMemory(whole), a.show(&resident.View{})).WithPlace(a.space.host.Place())
}

// withPart is a value of a's buffer, with what a shows replaced.
func (a *Array) withPart(x expr.Array) expr.Array {
	if a.isComplexPart() {
		return a.withComplexPart(x)
	}
	b := a.buffer
	if !a.isOwner() {
		whole := a.space.ownerOf(b)
		defer whole.Release()
		x = b.order.fromMemory(direct.WithPart(b.order.toMemory(whole.Snapshot()), a.show(&resident.View{}), x))
	}
	if b.annotation != nil && x.Annotation() != b.annotation {
		x = x.WithAnnotation(b.annotation)
	}
	return a.space.Placed(x)
}
