package ndarray

import (
	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// A Reduction is one of those of expr.Array.Reduce. It remembers its kernels for each dtype.
type Reduction struct {
	space *Space
	name  string
	known [dtypes]bool
	plans [dtypes]*direct.Reduction
}

// Reduction is the one with NumPy's name.
func (s *Space) Reduction(name string) *Reduction { return &Reduction{space: s, name: name} }

func (r *Reduction) plan(dtype tiles.DType) *direct.Reduction {
	if !r.known[dtype] {
		r.known[dtype], r.plans[dtype] = true, r.space.evaluator.Reduction(r.name, dtype)
	}
	return r.plans[dtype]
}

// Of reduces an array over some axes, or over all if they are nil. A result without axes is a number.
func (r *Reduction) Of(v Value, axes []int, keepDims bool) Value {
	s, a := r.space, v.Array
	rank, plan := len(a.shape), r.plan(a.dtype)
	reduced := uint64(1)<<rank - 1
	if axes != nil {
		reduced = 0
		for _, axis := range axes {
			if axis = fromStart(axis, rank); axis < 0 || reduced&(1<<axis) != 0 {
				return Value{}
			}
			reduced |= 1 << axis
		}
	}
	// Whether a running product overflows depends on its order, which the graph fixes.
	ordered := reduced&(reduced-1) != 0 && (r.name == "prod" || r.name == "nanprod")
	args := []Value{v}
	if plan == nil || reduced == 0 || a.size == 0 || ordered || !s.isSmall(nil, a.dtype, args, 0) {
		return Value{}
	}
	formula := plan.Before
	if formula == nil && v.expiring(a.shape) != nil {
		formula = s.Cast(a.dtype).of(a.dtype)
	}
	order := OrderOf(rank, args)
	locates := r.name == "argmin" || r.name == "argmax"
	if locates {
		order = nil
	}
	if formula != nil {
		if formula, args = s.fuse(formula, args, a.shape); formula == nil {
			return Value{}
		}
	} else if !a.ready() {
		return Value{}
	} else if total := &s.numbers[maxFused]; reduced == 1<<rank-1 && !keepDims && a.IsPacked(nil) {
		if *total = (resident.Bits{}); plan.Kernel.OfRow(total, a.buffer.data, a.offset, a.size) {
			return s.finish(plan.After, Value{Bits: *total, DType: tiles.DType(plan.Kernel.Result())}, a.size)
		}
	} else if locates && reduced == 1<<(rank-1) && !keepDims && a.size < fuseFrom && a.IsPacked(nil) {
		found := s.empty(tiles.Int64, a.shape[:rank-1], nil)
		if plan.Kernel.LocateInRows(found.buffer.data, a.buffer.data, a.offset, found.size, a.shape[rank-1]) {
			return s.finish(plan.After, found.Value(), a.shape[rank-1])
		}
		found.Release()
	}
	return s.reduce(plan, formula, args, a.shape, reduced, keepDims, order)
}

// reduce reduces what a formula makes of ready operands or, if that is nil, the one operand.
func (s *Space) reduce(plan *direct.Reduction, formula *direct.Formula, operands []Value, shape []int, reduced uint64, keepDims bool, order Order) Value {
	kept, strides, axes, rest, terms := s.ints[0][:0], s.ints[1][:len(shape)], s.ints[2][:0], s.ints[3][:0], 1
	for axis, length := range shape {
		if reduced>>axis&1 != 0 {
			axes, terms, length = append(axes, axis), terms*length, 1
		} else {
			rest = append(rest, length)
		}
		kept = append(kept, length)
	}
	order.fill(strides, kept)
	total := Value{DType: tiles.DType(plan.Kernel.Result())}
	out := &s.views[maxFused]
	*out = resident.View{DType: plan.Kernel.Result(), Data: s.numbers[maxFused].Bytes(), Shape: kept, Strides: strides}
	switch s.numbers[maxFused] = (resident.Bits{}); {
	case keepDims:
		total.Array = s.empty(total.DType, kept, order)
	case len(rest) > 0:
		total.Array = s.empty(total.DType, rest, order.Without(axes))
	}
	if total.Array != nil {
		out.Data = total.Array.buffer.data
	}
	s.reducing = resident.Reducing{Reduction: plan.Kernel, Out: out, Args: s.viewsOf(operands), Shape: shape, Axes: axes}
	if formula != nil {
		s.reducing.Code = formula.Code()
	}
	Check(s.evaluator.Reduce(&s.reducing))
	total.Bits = s.numbers[maxFused]
	return s.finish(plan.After, total, terms)
}

// finish makes a reduction's result from its kernel's, which it releases.
func (s *Space) finish(after *direct.Formula, total Value, terms int) Value {
	if after == nil {
		return total
	}
	args := []Value{total, {DType: tiles.Int64, Bits: resident.Bits{Low: uint64(terms)}}}[:len(after.Args)]
	a := total.Array
	if a == nil {
		bits, dtype := s.single(after, args)
		return Value{Bits: bits, DType: dtype}
	}
	defer a.Release()
	return s.apply(after, args, a.shape, a.buffer.order)
}
