package ndarray

import (
	"slices"
	"unsafe"

	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// Map applies the function to operands that broadcast together. A result without axes is a number.
func (f *Function) Map(args ...Value) Value {
	if a := f.mapShort(args); a != nil {
		return Value{Array: a, DType: a.dtype}
	}
	return f.MapInOrder(nil, false, args)
}

// mapShort is [Function.Map] with less to work out, for a few resident elements that lie alike in every array, or in vectors. It is nil for any others.
func (f *Function) mapShort(args []Value) *Array {
	var model *Array
	for i := range args {
		switch a := args[i].Array; {
		case a == nil:
		case a.size >= fuseFrom || a.buffer.data == nil || a.buffer.annotation != nil:
			return nil
		case model == nil:
			model = a
		case len(a.shape) != len(model.shape):
			return nil
		default:
			for axis, length := range a.shape {
				if length != model.shape[axis] || a.strides[axis] != model.strides[axis] && len(a.shape) > 1 {
					return nil
				}
			}
		}
	}
	if model == nil || model.size == 0 || len(model.shape) == 0 || len(model.shape) > 1 && !model.IsPacked(nil) {
		return nil
	}
	s, formula := f.space, f.formula(args)
	if formula == nil || model.size*int(unsafe.Sizeof(resident.Bits{})) > s.terms.Small {
		return nil
	}
	code := formula.Code()
	for i := range args {
		if v := &args[i]; v.Array != nil && len(model.shape) == 1 && v.Array.strides[0] != 1 {
			code.SetColumn(i, v.Array.show(&s.views[0]))
		} else if v.Array != nil {
			code.SetRow(i, v.Array.memory())
		} else if bits, ok := s.converted(v, formula.Args[i]); ok {
			code.SetNumber(i, bits)
		} else {
			return nil
		}
	}
	s.reads++
	out := s.empty(formula.Result, model.shape, nil)
	if code.RunRows(out.buffer.data, out.size) != nil {
		out.Release()
		return nil
	}
	return out
}

// MapInOrder is [Function.Map] with the result's order, if that is given, and else the operands'.
func (f *Function) MapInOrder(order Order, given bool, args []Value) Value {
	s := f.space
	var room [inlineRank]int
	shape, ok := broadcast(room[:0], args)
	if !ok {
		return Value{}
	}
	if len(shape) == 0 {
		return f.onElements(args)
	}
	formula := f.formula(args)
	if formula == nil || !s.isSmall(shape, formula.Result, args, 0) {
		return Value{}
	}
	if !given {
		order = OrderOf(len(shape), args)
	}
	return s.apply(formula, args, shape, order)
}

// apply makes an array of small work.
func (s *Space) apply(formula *direct.Formula, args []Value, shape []int, order Order) Value {
	formula, operands := s.fuse(formula, args, shape)
	if formula == nil {
		return Value{}
	}
	a := s.blank(formula.Result, shape, order)
	if a.size >= fuseFrom && !formula.Fallible {
		s.postpone(a.buffer, formula, operands)
	} else if s.allocate(a.buffer); s.run(formula, operands, a) != nil {
		a.Release()
		return Value{}
	}
	return a.Value()
}

// onElements maps numbers, and arrays without axes.
func (f *Function) onElements(args []Value) Value {
	var numbers [direct.MaxOperands]Value
	for i, v := range args {
		if numbers[i] = v; v.Array != nil {
			if !v.Array.ready() {
				return Value{}
			}
			numbers[i].Array = nil
			numbers[i].Bits, _ = v.Array.Get(0)
		}
	}
	formula := f.formula(numbers[:len(args)])
	if formula == nil {
		return Value{}
	}
	bits, dtype := f.space.single(formula, numbers[:len(args)])
	return Value{Bits: bits, DType: dtype}
}

// broadcast appends the shape in which operands meet.
func broadcast(shape []int, args []Value) (_ []int, ok bool) {
	for i := range args {
		if a := args[i].Array; a != nil {
			if shape, ok = stretch(shape, a.shape); !ok {
				return nil, false
			}
		}
	}
	return shape, true
}

// stretch broadcasts a shape, which it may change, with another.
func stretch(shape, other []int) (_ []int, ok bool) {
	if len(shape) == 0 {
		return append(shape, other...), true
	}
	if extra := len(other) - len(shape); extra > 0 {
		shape = append(shape, other[:extra]...)
		copy(shape[extra:], shape)
		copy(shape, other[:extra])
	}
	tail := shape[len(shape)-len(other):]
	for axis, length := range other {
		if tail[axis] == 1 {
			tail[axis] = length
		} else if length != 1 && length != tail[axis] {
			return nil, false
		}
	}
	return shape, true
}

// bytesOf is the size of an array, or one that is too large if that would overflow.
func bytesOf(dtype tiles.DType, shape []int) float64 {
	bytes := float64(dtype.Size())
	for _, length := range shape {
		bytes *= float64(length)
	}
	return bytes
}

// isSmall reports whether to make an array at once. The limit is raised by the operands that are resident.
func (s *Space) isSmall(shape []int, dtype tiles.DType, args []Value, limit int) bool {
	bytes := bytesOf(dtype, shape)
	for i := range args {
		if a := args[i].Array; a != nil {
			bytes, limit = max(bytes, float64(a.bytes())), max(limit, s.limit(a))
		}
	}
	return bytes <= float64(max(limit, s.terms.Small))
}

// run computes a formula of ready operands, whose numbers have its dtypes, into out's memory.
func (s *Space) run(formula *direct.Formula, operands []Value, out *Array) error {
	return s.evaluator.Map(formula.Code(), out.show(&s.views[maxFused]), s.viewsOf(operands))
}

func (s *Space) viewsOf(operands []Value) []*resident.View {
	for i := range operands {
		if v := &operands[i]; v.Array != nil {
			v.Array.show(&s.views[i])
		} else {
			s.numbers[i] = v.Bits
			s.views[i] = resident.View{DType: resident.DType(v.DType), Data: s.numbers[i].Bytes()}
		}
	}
	return s.pointers[:len(operands)]
}

// Full is an array of one number, in a shape that the caller has checked. It declines a large one.
func (s *Space) Full(shape []int, order Order, number Value) *Array {
	args := []Value{number}
	if len(shape) > maxRank || slices.ContainsFunc(shape, func(length int) bool { return length < 0 || length > s.terms.Small }) || !s.isSmall(shape, number.DType, nil, 0) {
		return nil
	}
	return s.apply(s.Cast(number.DType).of(number.DType), args, shape, order).Array
}

// Small is the size of the largest array that is computed at once.
func (s *Space) Small() int { return s.terms.Small }

// Drawn is as in [direct.Terms].
func (s *Space) Drawn() int { return s.terms.Drawn }

// Written is a new resident array, all of whose bytes write must set.
func (s *Space) Written(dtype tiles.DType, shape []int, write func(data []byte)) *Array {
	a := s.empty(dtype, shape, nil)
	write(a.buffer.data)
	return a
}

// Copy is a's value in a buffer of its own.
func (a *Array) Copy(order Order) *Array {
	s, v := a.space, a.Value()
	if !s.isSmall(a.shape, a.dtype, []Value{v}, 0) || !a.ready() {
		return s.FromExpr(s.Shaped(a.Expression()), order)
	}
	fresh := s.empty(a.dtype, a.shape, order)
	s.evaluator.Copy(fresh.show(&s.views[0]), a.show(&s.views[1]))
	return fresh
}
