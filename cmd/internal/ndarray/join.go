package ndarray

import (
	"slices"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// Concatenate joins arrays along an axis. It is nil if it declines.
func (s *Space) Concatenate(arrays []*Array, axis int) *Array {
	if len(arrays) == 0 {
		return nil
	}
	var room [inlineRank]int
	shape, dtype := append(room[:0], arrays[0].shape...), arrays[0].dtype
	if axis = fromStart(axis, len(shape)); axis < 0 {
		return nil
	}
	limit, rowMajor := 0, false
	shape[axis] = 0
	for _, a := range arrays {
		if len(a.shape) != len(shape) || a.dtype != dtype || !slices.Equal(a.shape[:axis], shape[:axis]) || !slices.Equal(a.shape[axis+1:], shape[axis+1:]) {
			return nil
		}
		shape[axis], limit, rowMajor = shape[axis]+a.shape[axis], max(limit, s.limit(a)), rowMajor || a.IsRowMajor() && a.size > a.longest()
	}
	small := s.isSmall(shape, dtype, nil, limit)
	if slices.ContainsFunc(arrays, func(a *Array) bool { return !a.canJoin(len(arrays), small) }) {
		return nil
	}
	var order Order
	if len(shape) > 1 && !rowMajor {
		operands := make([]Value, len(arrays))
		for i, a := range arrays {
			operands[i] = a.Value()
		}
		order = OrderOf(len(shape), operands)
	}
	out := s.empty(dtype, shape, order)
	at := 0
	for _, a := range arrays {
		if !small {
			s.bringPart(a, out)
		}
		to := out.show(&s.views[0])
		to.Shape, to.Offset = a.shape, at
		s.evaluator.Copy(to, a.show(&s.views[1]))
		at += a.shape[axis] * out.strides[axis]
	}
	if !small {
		s.leaveToJobs(out.buffer)
	}
	return out
}

// A large join of manyParts that have at most shortPart bytes each is copied together, since a node for each would cost more than their elements.
const manyParts, shortPart = 256, 64 << 10

// canJoin reports whether a may be copied into a join of so many parts. For a small one, it readies a.
func (a *Array) canJoin(parts int, small bool) bool {
	if small {
		return a.ready()
	}
	return parts >= manyParts && !a.IsLazy() && a.buffer.annotation == nil && a.bytes() <= shortPart
}

// bringPart readies a part for its copy to a large join. Those before it may spill again.
func (s *Space) bringPart(part, out *Array) {
	s.relieve(s.terms.Memory)
	part.buffer.fetch(s)
	out.buffer.fetch(s)
	s.willWrite(out.buffer)
}

// leaveToJobs makes a resident buffer lazy.
func (s *Space) leaveToJobs(b *buffer) { s.becomeLazy(b, s.Placed(b.order.fromMemory(s.freeze(b)))) }

func (a *Array) longest() int { return slices.Max(a.shape) }

// FromParts lays numbers of a dtype, and arrays of any, end to end in a new row-major array of their size. It is nil if it declines.
func (s *Space) FromParts(dtype tiles.DType, shape []int, parts []Value) *Array {
	large := slices.ContainsFunc(parts, func(v Value) bool { return v.Array != nil }) && !s.isSmall(shape, dtype, nil, 0)
	for i := range parts {
		if a := parts[i].Array; a != nil && (s.Cast(dtype).of(a.dtype) == nil || !a.canJoin(len(parts), !large)) {
			return nil
		}
	}
	out, at := s.empty(dtype, shape, nil), 0
	for i := range parts {
		a := parts[i].Array
		if a == nil {
			resident.Store(out.buffer.data, at, dtype.Size(), parts[i].Bits)
			at++
			continue
		}
		if large {
			s.bringPart(a, out)
		}
		to := out.with(at, a.shape, a.strides)
		if Order(nil).fill(to.strides, to.shape); a.dtype == dtype {
			s.evaluator.Copy(to.show(&s.views[0]), a.show(&s.views[1]))
		} else {
			Check(s.run(s.Cast(dtype).of(a.dtype), parts[i:i+1], to))
		}
		to.Release()
		at += a.size
	}
	if large {
		s.leaveToJobs(out.buffer)
	}
	return out
}
