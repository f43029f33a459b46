package ndarray

import (
	"strings"

	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// MatMul is x @ y for two arrays.
func (s *Space) MatMul(x, y Value) Value {
	a, b, args := x.Array, y.Array, []Value{x, y}
	product := s.multiply.formula(args)
	if product == nil || product.Result == tiles.Float16 || product.Result.IsTime() ||
		!strings.ContainsRune("iufc", rune(product.Result.Kind())) || len(a.shape) == 0 || len(b.shape) == 0 || a.size == 0 || b.size == 0 {
		return Value{}
	}
	left, right := max(len(a.shape)-2, 0), max(len(b.shape)-2, 0)
	depth := a.shape[len(a.shape)-1]
	if depth != b.shape[right] {
		return Value{}
	}
	if len(a.shape) == 1 && len(b.shape) == 1 {
		return s.inner(product, args)
	}
	var room [inlineRank]int
	shape, ok := stretch(append(room[:0], a.shape[:left]...), b.shape[:right])
	batch := len(shape)
	if len(a.shape) > 1 {
		shape = append(shape, a.shape[left])
	}
	if len(b.shape) > 1 {
		shape = append(shape, b.shape[right+1])
	}
	if !ok {
		return Value{}
	}
	size := resident.Count(shape)
	a.noteProduct(b.size + size)
	b.noteProduct(a.size + size)
	const termsPerOperation = 4
	if !s.isSmall(shape, product.Result, args, 0) || size*depth > termsPerOperation*direct.MaxWork || !a.ready() || !b.ready() {
		return Value{}
	}
	a, b = a.as(product.Result), b.as(product.Result)
	out := s.empty(product.Result, shape, nil)
	s.evaluator.Multiply(s.matrices(0, out, batch, len(a.shape) > 1, len(b.shape) > 1),
		s.matrices(1, a, batch, len(a.shape) > 1, true), s.matrices(2, b, batch, true, len(b.shape) > 1))
	a.Release()
	b.Release()
	return out.Value()
}

// inner sums the products of two vectors, in the loop that makes them.
func (s *Space) inner(product *direct.Formula, args []Value) Value {
	plan, shape := s.sum.plan(product.Result), args[0].Array.shape
	if plan == nil || plan.Before != nil || !s.isSmall(nil, product.Result, args, 0) {
		return Value{}
	}
	formula, operands := s.fuse(product, args, shape)
	if formula == nil {
		return Value{}
	}
	return s.reduce(plan, formula, operands, shape, 1, false, nil)
}

// as is a, which is ready, in a dtype that it casts to. The caller must release it.
func (a *Array) as(dtype tiles.DType) *Array {
	if a.dtype == dtype {
		return a.Hold()
	}
	s := a.space
	fresh := s.empty(dtype, a.shape, nil)
	Check(s.run(s.Cast(dtype).of(a.dtype), []Value{a.Value()}, fresh))
	return fresh
}

// matrices shows a as a stack with some batch axes, in a slot of the scratch. It may lack its rows or its columns.
func (s *Space) matrices(slot int, a *Array, batch int, hasRows, hasColumns bool) *resident.View {
	v, dims, from := a.show(&s.views[slot]), s.ints[slot][:], len(a.shape)-1
	if 2*(batch+2) > len(dims) {
		dims = make([]int, 2*(batch+2))
	}
	v.Shape, v.Strides = dims[:batch+2], dims[batch+2:][:batch+2]
	for axis := batch + 1; axis >= 0; axis-- {
		if from < 0 || axis == batch+1 && !hasColumns || axis == batch && !hasRows {
			v.Shape[axis], v.Strides[axis] = 1, 1
			continue
		}
		v.Shape[axis], v.Strides[axis], from = a.shape[from], a.strides[from], from-1
	}
	return v
}

// Outer applies a function of two operands to each pair of two arrays' elements.
func (f *Function) Outer(a, b *Array) Value {
	if len(a.shape)+len(b.shape) > maxRank {
		return Value{}
	}
	rows := a.derived(len(a.shape) + len(b.shape))
	defer rows.Release()
	for axis := range rows.shape {
		rows.shape[axis], rows.strides[axis] = 1, 0
	}
	copy(rows.shape, a.shape)
	copy(rows.strides, a.strides)
	rows.size = a.size
	return f.Map(rows.Value(), b.Value())
}
