package numpy

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/numpy/strided"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// An array is a script's ndarray, or one of NumPy's scalars.
type array struct {
	session *Session
	dtype   tiles.DType
	shape   []int
	cell    *cell // nil for a scalar whose number is known
	view    *view // nil if the array is all of its cell

	scalar bool
	number python.Value // a scalar's value, once it is known
}

// A view is the part of another array that a lens shows.
type view struct {
	// links counts the views between the parent and the owner, which is all of the cell.
	parent, owner *array
	links         int
	lens
	// layout is nil if the view has none in its cell, as a broadcast does not.
	layout *strided.Layout
	// value is the view's expression at a version of the cell.
	value   expr.Array
	version int
}

// A lens takes a part of an expression, and puts it back. Without put, the view is read-only.
type lens struct {
	get func(whole expr.Array) expr.Array
	put func(whole, part expr.Array) expr.Array
}

// owner is an array with a new cell, which the caller fills.
func (s *Session) owner(dtype tiles.DType, shape []int) *array {
	s.cells++
	return &array{session: s, dtype: dtype, shape: shape, cell: &cell{serial: s.cells, size: strided.Count(shape)}}
}

// fromMemory is an array that takes over d.
func (s *Session) fromMemory(d *tiles.Dense) *array {
	a := s.owner(d.DType(), d.Shape())
	a.cell.memory = d
	return a
}

// scalarOf is a scalar with a number that the dtype holds exactly.
func (s *Session) scalarOf(dtype tiles.DType, number python.Value) *array {
	return &array{session: s, dtype: dtype, scalar: true, number: number}
}

func (a *array) size() int { return strided.Count(a.shape) }

// through is a view of a.
func (a *array) through(l lens, shape []int, layout *strided.Layout) *array {
	v := &view{parent: a, owner: a, lens: l, layout: layout}
	if a.view != nil {
		v.owner, v.links = a.view.owner, a.view.links+1
	}
	// A loop such as x = x[1:] would make the chain of views endless.
	if v.links > 2*patience && layout != nil && layout.IsPacked() && strided.Count(shape) > 0 {
		v.parent, v.links, v.lens = v.owner, 0, stretch(*layout, v.owner.shape)
	}
	if !a.writable() || l.put == nil {
		v.put = nil
	}
	return &array{session: a.session, dtype: a.dtype, shape: shape, cell: a.cell, view: v}
}

// stretch is the lens for a packed part of an array of some shape.
func stretch(part strided.Layout, shape []int) lens {
	span := expr.Range(part.Offset, part.Offset+strided.Count(part.Shape))
	return lens{
		get: func(whole expr.Array) expr.Array { return whole.Ravel().Index(span).Reshape(part.Shape...) },
		put: func(whole, changed expr.Array) expr.Array {
			return whole.Ravel().Set(changed.Ravel(), span).Reshape(shape...)
		},
	}
}

// layout places a in its cell's memory, if it can.
func (a *array) layout() (strided.Layout, bool) {
	switch {
	case a.view == nil:
		return strided.Packed(a.shape), true
	case a.view.layout == nil:
		return strided.Layout{}, false
	}
	return *a.view.layout, true
}

// hasOrder reports whether the elements of a shape can lie in memory in more than one order.
func hasOrder(shape []int) bool {
	first := slices.IndexFunc(shape, func(length int) bool { return length > 1 })
	return first >= 0 && strided.Count(shape) > shape[first]
}

// isRowMajor reports whether NumPy's copy of a surely has its axes in row-major order.
func (a *array) isRowMajor() bool {
	if !hasOrder(a.shape) {
		return true
	}
	return !a.cell.reordered && (a.view == nil || a.view.layout != nil && a.view.layout.IsRowMajor())
}

// known is a's elements if they are at hand, and otherwise nil. The caller must not keep or change them.
func (a *array) known() *tiles.Dense {
	if a.number != nil {
		d := tiles.NewDense(a.dtype)
		setNumber(d, 0, a.number)
		return d
	}
	memory := a.cell.gathered()
	switch {
	case memory == nil || a.view == nil:
		return memory
	case a.view.layout == nil:
		return nil
	}
	return a.view.layout.Read(memory)
}

// expression is a's value now.
func (a *array) expression() expr.Array {
	v := a.view
	switch {
	case a.number != nil:
		return expr.FromDense(a.known())
	case v == nil:
		return a.cell.expression()
	}
	a.cell.checkSure()
	if v.value == (expr.Array{}) || v.version != a.cell.version {
		v.value, v.version = a.look(), a.cell.version
	}
	return v.value
}

func (a *array) look() expr.Array {
	// A part of a gathered cell need not drag all of it into the graph.
	if a.cell.annotation == nil && (a.cell.value == (expr.Array{}) || a.cell.touches > patience) {
		if d := a.known(); d != nil {
			return expr.FromDense(d)
		}
	}
	return a.view.get(a.view.parent.expression())
}

func (a *array) writable() bool { return !a.scalar && (a.view == nil || a.view.put != nil) }

func (a *array) checkWritable() {
	switch {
	case a.scalar:
		fail(python.TypeError, "'%s' object does not support item assignment", a.Type().Name)
	case !a.writable():
		fail(python.ValueError, "assignment destination is read-only")
	}
}

// store makes x, which has a's dtype and shape, the value of a and so of all that share its memory.
func (c *call) store(a *array, x expr.Array) {
	a.checkWritable()
	x = c.shaped(x)
	if layout, ok := a.layout(); ok && c.piecemeal(a.cell, a.size()) {
		c.poke(a.cell, layout, c.gather(x)[0])
		return
	}
	if !a.cell.isSmallPart(a.size()) {
		a.cell.touches = 0
	}
	for ; a.view != nil; a = a.view.parent {
		x = a.view.put(a.view.parent.expression(), x)
	}
	if a.cell.write(c.placed(x)); x.Depth() > maxDepth {
		c.cut(x)
	}
}

// into writes a function's result to its "out", and returns that.
func (c *call) into(out python.Value, x expr.Array) *array {
	if tuple, ok := out.(python.Tuple); ok && len(tuple) == 1 {
		out = tuple[0]
	}
	a, ok := out.(*array)
	if !ok || a.scalar {
		fail(python.TypeError, "return arrays must be of ArrayType")
	}
	c.store(a, x.Into(expr.Zeros(a.dtype, a.shape...)))
	return a
}

// sameAs reports whether two arrays are the same elements of the same memory.
func (a *array) sameAs(b *array) bool {
	mine, ok := a.layout()
	theirs, alsoOK := b.layout()
	return a.cell != nil && a.cell == b.cell && ok && alsoOK && mine.Equal(theirs)
}
