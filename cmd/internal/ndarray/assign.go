package ndarray

import (
	"slices"

	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/tiles/resident"
)

// Into is [Function.Map] with NumPy's "out", unless it declines. It costs what it touches, whatever the size of out's buffer.
func (f *Function) Into(out *Array, args ...Value) bool {
	formula := f.formula(args)
	if formula == nil || formula.Fallible || out.readOnly {
		return false
	}
	s := f.space
	var conversion *direct.Formula
	if formula.Result != out.dtype {
		if conversion = s.output(out.dtype).of(formula.Result); conversion == nil {
			return false
		}
	}
	for i := range args {
		if a := args[i].Array; a != nil && !fits(a.shape, out.shape) {
			return false
		}
	}
	return s.write(out, formula, conversion, args)
}

// fits reports whether a shape broadcasts to another.
func fits(shape, into []int) bool {
	extra := len(into) - len(shape)
	for axis := 0; extra >= 0 && axis < len(shape); axis++ {
		if shape[axis] != 1 && shape[axis] != into[extra+axis] {
			return false
		}
	}
	return extra >= 0
}

// trimmed is v without the leading axes of length 1 that it has beyond some rank. The caller must release it.
func trimmed(v *Array, rank int) *Array {
	if extra := len(v.shape) - rank; extra > 0 && resident.Count(v.shape[:extra]) == 1 {
		return v.with(v.offset, v.shape[extra:], v.strides[extra:])
	}
	return v.Hold()
}

// Assign is a[...] = v, unless it declines. A number must have a's dtype.
func (a *Array) Assign(v Value) bool {
	s := a.space
	if from := v.Array; from != nil && len(from.shape) > len(a.shape) {
		v.Array = trimmed(from, len(a.shape))
		defer v.Array.Release()
	}
	switch from := v.Array; {
	case a.readOnly || from != nil && !fits(from.shape, a.shape):
		return false
	case from != nil && a.IsSame(from):
		return true // as after x[i] += 1, which has already written through the view
	case v.DType != a.dtype || v.expiring(a.shape) != nil:
		formula := s.Cast(a.dtype).of(v.DType)
		return formula != nil && s.write(a, formula, nil, []Value{v})
	case !s.isSmall(a.shape, a.dtype, nil, s.limit(a)) || from != nil && !from.ready() || !a.readyToWrite([]Value{v}):
		return false
	}
	a.copyFrom(v)
	return true
}

// readyToWrite gives a its memory, unless it should stay lazy. Old values that are about to be replaced are not computed.
func (a *Array) readyToWrite(operands []Value) bool {
	s, b := a.space, a.buffer
	if b.data == nil && b.readers == 0 && a.isWhole() && !mayRead(operands, b) {
		if b.pending != nil {
			s.dismiss(b)
		}
		s.allocate(b)
	}
	return b.fetch(s)
}

// isWhole reports whether a, which can be written, shows each element of its buffer.
func (a *Array) isWhole() bool {
	return a.size == a.buffer.size && !a.tangled && a.dtype == a.buffer.dtype
}

func mayRead(operands []Value, b *buffer) bool {
	return slices.ContainsFunc(operands, func(v Value) bool { return v.Array != nil && v.Array.buffer == b })
}

// copyFrom sets a, which is resident, to a ready value of its dtype that broadcasts to it.
func (a *Array) copyFrom(v Value) {
	s := a.space
	if v.Array != nil && a.mayOverlap(v.Array) {
		v.Array = v.Array.duplicate()
		defer v.Array.Release()
	}
	s.willWrite(a.buffer)
	if a.tangled {
		// Threads would race for an element, so it goes through the scatter, which has one.
		to, from := a.stacked(a.shape), v.Array.stacked(a.shape)
		from.DType = to.DType
		if v.Array == nil {
			from.Data = new(v.Bits).Bytes()
		}
		s.evaluator.Scatter(to, from, []int64{0})
		return
	}
	s.evaluator.Copy(a.show(&s.views[maxFused]), s.viewsOf([]Value{v})[0])
}

// stacked broadcasts a, which may be nil, to a shape behind an axis of length 1.
func (a *Array) stacked(shape []int) *resident.View {
	v := &resident.View{}
	if a != nil {
		a.show(v)
	}
	v.Shape, v.Strides = append([]int{1}, shape...), make([]int, 1+len(shape))
	for axis := 0; a != nil && axis < len(shape); axis++ {
		v.Strides[1+axis] = a.step(axis, len(shape))
	}
	return v
}

// duplicate copies a ready array.
func (a *Array) duplicate() *Array {
	s := a.space
	fresh := s.empty(a.dtype, a.shape, OrderOf(len(a.shape), []Value{a.Value()}))
	s.evaluator.Copy(fresh.show(&s.views[0]), a.show(&s.views[1]))
	return fresh
}

// write sets out to a formula of operands that broadcast to it, after a conversion unless that is nil.
func (s *Space) write(out *Array, formula, conversion *direct.Formula, args []Value) bool {
	if !s.isSmall(out.shape, out.dtype, args, s.limit(out)) {
		return false
	}
	// Nothing may decline once old values are gone, or an operand is spent. And out comes first, since fusing fills the scratch.
	for i := range args {
		if v := &args[i]; v.Array == nil {
			if _, ok := s.converted(v, formula.Args[i]); !ok {
				return false
			}
		} else if v.expiring(out.shape) == nil && !v.Array.ready() {
			return false
		}
	}
	if !out.readyToWrite(args) {
		return false
	}
	formula, fused := s.fuse(formula, args, out.shape)
	if conversion != nil {
		formula = conversion.Compose([direct.MaxOperands]*direct.Formula{formula})
	}
	var room [maxFused]Value
	operands := room[:copy(room[:], fused)]
	for i := range args {
		if p := args[i].expiring(out.shape); p != nil {
			p.spent = true
		}
	}
	s.willWrite(out.buffer)
	s.runOver(formula, operands, out)
	return true
}

// runOver is run for operands that may overlap out. It copies those, or else the result, whichever is less.
func (s *Space) runOver(formula *direct.Formula, operands []Value, out *Array) {
	overlapping, size := 0, 0
	for i := range operands {
		if a := operands[i].Array; a != nil && a.buffer == out.buffer && !a.IsSame(out) && a.mayOverlap(out) {
			overlapping, size = overlapping|1<<i, size+a.size
		}
	}
	if size > out.size || out.tangled {
		result := s.empty(out.dtype, out.shape, OrderOf(len(out.shape), []Value{out.Value()}))
		Check(s.run(formula, operands, result))
		out.copyFrom(result.Value())
		result.Release()
		return
	}
	for i := 0; overlapping>>i != 0; i++ {
		if overlapping>>i&1 != 0 {
			operands[i].Array = operands[i].Array.duplicate()
		}
	}
	Check(s.run(formula, operands, out))
	for i := 0; overlapping>>i != 0; i++ {
		if overlapping>>i&1 != 0 {
			operands[i].Array.Release()
		}
	}
}
