package ndarray

import (
	"slices"

	"github.com/troupe-array/troupe/plans/direct"
)

const (
	// fuseFrom is the number of elements from which a pass over them costs more than waiting for the next operation does.
	fuseFrom = 256
	// maxFused operands, and maxLength instructions, keep a formula in the registers.
	maxFused, maxLength = 12, 64
	// maxPending bounds the search for those that read a buffer, and the operands that they keep alive.
	maxPending = 16
)

// pending is what a buffer's elements will be computed from.
type pending struct {
	formula  *direct.Formula
	operands []Value
	// spent is set once its last use has overwritten an operand.
	spent bool
}

func (p *pending) reads(b *buffer) bool {
	for i := range p.operands {
		if a := p.operands[i].Array; a != nil && a.buffer == b {
			return true
		}
	}
	return false
}

// expiring is the formula behind an operand that nothing else will read, and that has a shape. It is nil for any other.
func (v *Value) expiring(shape []int) *pending {
	a := v.Array
	if !v.Last || a == nil || a.buffer.pending == nil || a.holders > 1 || a.buffer.holders > 1 || !slices.Equal(a.shape, shape) || !a.isOwner() {
		return nil
	}
	return a.buffer.pending
}

// fuse joins a formula with those of its expiring operands, and makes all the operands of that ready. It is nil if one is lazy,
// or is a number that does not fit. The list is good until the next call.
func (s *Space) fuse(formula *direct.Formula, args []Value, shape []int) (*direct.Formula, []Value) {
	var inner [direct.MaxOperands]*direct.Formula
	count, length, fused := len(args), formula.Length(), false
	for i := range args {
		if p := args[i].expiring(shape); p != nil && count+len(p.operands)-1 <= maxFused && length+p.formula.Length() <= maxLength {
			inner[i], count, length, fused = p.formula, count+len(p.operands)-1, length+p.formula.Length(), true
			s.fetchAll(p.operands)
		} else if a := args[i].Array; a != nil && !a.ready() {
			return nil, nil
		}
	}
	operands := s.operands[:0]
	for i := range args {
		v := &args[i]
		switch {
		case inner[i] != nil:
			operands = append(operands, v.Array.buffer.pending.operands...)
		case v.Array != nil || v.DType == formula.Args[i] || formula.Args[i] == 0:
			operands = append(operands, *v)
		default:
			bits, ok := s.converted(v, formula.Args[i])
			if operands = append(operands, Value{DType: formula.Args[i], Bits: bits}); !ok {
				return nil, nil
			}
		}
	}
	if fused {
		formula = formula.Compose(inner)
	}
	return formula, operands
}

// fetchAll reads back the operands of a pending buffer, if they have been spilled.
func (s *Space) fetchAll(operands []Value) {
	for i := range operands {
		if a := operands[i].Array; a != nil {
			a.buffer.fetch(s)
		}
	}
}

// postpone makes a blank buffer pending.
func (s *Space) postpone(b *buffer, formula *direct.Formula, operands []Value) {
	p := take(&s.sparePendings, false)
	p.formula, p.operands, p.spent = formula, append(p.operands[:0], operands...), false
	for i := range operands {
		if a := operands[i].Array; a != nil {
			a.Hold().buffer.readers++
		}
	}
	if b.pending, s.pendings = p, append(s.pendings, b); len(s.pendings) > maxPending {
		s.materialize(s.pendings[0])
	}
}

// materialize computes a pending buffer. That is no use of its operands by the call under way.
func (s *Space) materialize(b *buffer) {
	p, reads := b.pending, s.reads
	if p.spent {
		panic("ndarray: an array was used after its last use")
	}
	s.fetchAll(p.operands)
	s.allocate(b)
	out := s.ownerOf(b)
	err := s.run(p.formula, p.operands, out)
	out.Release()
	s.dismiss(b)
	s.reads = reads
	Check(err)
}

// dismiss lets go of a pending buffer's operands.
func (s *Space) dismiss(b *buffer) {
	p := b.pending
	i := len(s.pendings) - 1
	for s.pendings[i] != b {
		i--
	}
	b.pending, s.pendings = nil, slices.Delete(s.pendings, i, i+1)
	for i := range p.operands {
		if a := p.operands[i].Array; a != nil {
			a.buffer.readers--
			p.operands[i].Array = nil
			a.Release()
		}
	}
	s.sparePendings = append(s.sparePendings, p)
}
