package numpy

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/numpy/strided"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// GetItem implements [python.HasGetItem].
func (a *array) GetItem(_ *python.Thread, key python.Value) (python.Value, error) {
	return operate(a.session, func(c *call) python.Value { return c.getItem(a, key) })
}

// SetItem implements [python.HasSetItem].
func (a *array) SetItem(_ *python.Thread, key, v python.Value) error {
	_, err := operate(a.session, func(c *call) *array { return c.setItem(a, key, v) })
	return err
}

func (c *call) getItem(a *array, key python.Value) *array {
	if a.scalar {
		if isBasic := key == python.None || key == python.Ellipsis; !isBasic && !isSequence(key) {
			fail(python.IndexError, "invalid index to scalar variable.")
		}
		a = c.newArray(a.expression())
	}
	items, basic := c.subscript(key)
	if !basic {
		x := c.expression(a).Index(c.toIndex(items)...)
		c.reordered = c.reordered || !isArrayLike(items[0])
		return c.result(x)
	}
	if at, ok := a.position(items); ok && (a.cell.gathered() != nil || c.piecemeal(a.cell, 1)) {
		return c.scalarOf(a.dtype, numberAt(a.cell.memory, at))
	}
	part := c.part(a, items)
	if size := part.size(); 1 < size && size <= maxTiny {
		c.piecemeal(a.cell, size)
	}
	if len(part.shape) == 0 && !slices.Contains(items, python.Ellipsis) {
		return c.result(part.expression())
	}
	return part
}

func (c *call) setItem(a *array, key, v python.Value) *array {
	a.checkWritable()
	items, basic := c.subscript(key)
	if !basic {
		c.store(a, a.expression().Set(c.assigned(v, a.dtype), c.toIndex(items)...))
		return a
	}
	if at, ok := a.position(items); ok {
		if number := knownNumber(v); number != nil && (a.cell.gathered() != nil || c.piecemeal(a.cell, 1)) {
			setNumber(a.cell.memory, at, number)
			a.cell.write(expr.Array{})
			return a
		}
		if isSequence(v) && c.asArray(v).size() != 1 {
			class := python.ValueError
			if isInteger(a.dtype) && v.Type() != arrayType {
				class = python.TypeError
			}
			fail(class, "setting an array element with a sequence.")
		}
	}
	c.assign(c.part(a, items), v)
	return a
}

// assign is a[...] = v.
func (c *call) assign(a *array, v python.Value) {
	a.checkWritable()
	if other, ok := v.(*array); ok && a.sameAs(other) {
		return // as after x[i] += 1, which has already written through the view
	}
	layout, ok := a.layout()
	if ok && a.cell.gathered() != nil && (a.cell.touches > patience || a.cell.size <= maxSmall) {
		if values := c.knownAs(v, a); values != nil {
			c.poke(a.cell, layout, values)
			return
		}
	}
	c.store(a, expr.Zeros(a.dtype, a.shape...).Set(c.assigned(v, a.dtype), expr.Ellipsis()))
}

// knownAs is a copy of v's elements, if they are at hand and can be written to a as they are.
func (c *call) knownAs(v python.Value, a *array) *tiles.Dense {
	if number := knownNumber(v); number != nil {
		d := tiles.NewDense(a.dtype)
		setNumber(d, 0, number)
		return d
	}
	from, ok := v.(*array)
	if !ok && isSequence(v) {
		from, ok = c.literal(v, a.dtype), true
	}
	if !ok || from.dtype != a.dtype || !slices.Equal(from.shape, a.shape) {
		return nil
	}
	if d := from.known(); d != nil {
		return strided.Packed(a.shape).Read(d)
	}
	return nil
}

// assigned is the right side of an assignment to an array of some dtype.
func (c *call) assigned(v python.Value, dtype tiles.DType) expr.Array {
	if _, ok := v.(*array); !ok && isSequence(v) {
		return c.literal(v, dtype).expression()
	}
	return c.weak(v)
}

// knownNumber is a Python number or the value of a scalar, or nil if v is neither or has yet to be computed.
func knownNumber(v python.Value) python.Value {
	if a, ok := v.(*array); ok {
		return a.number
	}
	if isNumber(v) {
		return v
	}
	return nil
}

// subscript splits a key into items, with NumPy's integer scalars as Python's.
// It is basic if it has only integers, slices, None and an ellipsis, and so gives a view.
func (c *call) subscript(key python.Value) (items []python.Value, basic bool) {
	tuple, ok := key.(python.Tuple)
	if !ok {
		tuple = python.Tuple{key}
	}
	items, basic = slices.Clone(tuple), true
	for i, item := range items {
		switch item := item.(type) {
		case python.Int, python.Slice:
		case *array:
			if item.scalar && isInteger(item.dtype) {
				items[i] = python.Int(c.index(item))
			} else {
				basic = false
			}
		case python.Bool, python.Tuple, *python.List, python.Range:
			basic = false
		default:
			if item != python.None && item != python.Ellipsis {
				fail(python.IndexError, "only integers, slices (`:`), ellipsis (`...`), numpy.newaxis (`None`) "+
					"and integer or boolean arrays are valid indices")
			}
		}
	}
	return items, basic
}

func isInteger(t tiles.DType) bool { return t.Kind() == 'i' || t.Kind() == 'u' }

func (c *call) toIndex(items []python.Value) []expr.Index {
	return mapped(items, func(item python.Value) expr.Index {
		switch s, isSlice := item.(python.Slice); {
		case isSlice:
			return expr.Slice(c.bound(s.Start), c.bound(s.Stop), c.bound(s.Step))
		case item == python.None:
			return expr.NewAxis()
		case item == python.Ellipsis:
			return expr.Ellipsis()
		}
		return c.indexArray(item)
	})
}

// indexArray is an array of indices, for which an empty list counts as integers.
func (c *call) indexArray(v python.Value) expr.Array {
	if _, ok := v.(*array); ok || isNumber(v) {
		return c.weak(v)
	}
	if a := c.asArray(v); a.size() > 0 {
		return a.expression()
	}
	return c.literal(v, tiles.Int64).expression()
}

// bound is one part of a slice. One that is beyond every array is as good as any other such.
func (c *call) bound(v python.Value) int {
	const far = 1 << 62
	if v == python.None {
		return expr.Omitted
	}
	n, err := c.th.Integer(v)
	if err != nil && python.Given(v) {
		if a, ok := v.(*array); !ok || !isInteger(a.dtype) {
			fail(python.TypeError, "slice indices must be integers or None or have an __index__ method")
		}
	}
	if huge, ok := must(n, err).(*python.BigInt); ok {
		return far * huge.Big().Sign()
	}
	return max(int(n.(python.Int)), -far)
}

// position is where one element is in a's cell, if the items are an index in range for each axis.
func (a *array) position(items []python.Value) (at int, ok bool) {
	if len(items) != len(a.shape) || a.view != nil && a.view.layout == nil {
		return 0, false
	}
	if a.view != nil {
		at = a.view.layout.Offset
	}
	for axis, item := range items {
		n, isInt := item.(python.Int)
		i, length := int(n), a.shape[axis]
		if i < 0 {
			i += length
		}
		switch {
		case !isInt || i < 0 || i >= length:
			return 0, false
		case a.view == nil:
			at = at*length + i
		default:
			at += i * a.view.layout.Strides[axis]
		}
	}
	return at, true
}

// part is the view of a under a basic subscript.
func (c *call) part(a *array, items []python.Value) *array {
	place := c.th.Place()
	items = mapped(items, c.frozen)
	l := lens{
		get: func(whole expr.Array) expr.Array { return whole.Index(c.toIndex(items)...).WithPlace(place) },
		put: func(whole, part expr.Array) expr.Array { return whole.Set(part, c.toIndex(items)...) },
	}
	if whole, ok := a.layout(); ok {
		if layout, ok := c.narrowed(whole, items); ok {
			return a.through(l, layout.Shape, &layout)
		}
	}
	// The subscript is wrong, and this says how; or a has no layout.
	return a.through(l, c.shapeOf(l.get(a.expression())), nil)
}

// frozen is an item with the bounds of a slice as they are now.
func (c *call) frozen(item python.Value) python.Value {
	s, ok := item.(python.Slice)
	if !ok {
		return item
	}
	for _, part := range []*python.Value{&s.Start, &s.Stop, &s.Step} {
		if *part != python.None {
			*part = python.Int(c.bound(*part))
		}
	}
	return s
}

// narrowed is a layout under a basic subscript, unless that does not fit it.
func (c *call) narrowed(whole strided.Layout, items []python.Value) (out strided.Layout, ok bool) {
	spare, ellipses := len(whole.Shape), 0
	for _, item := range items {
		if item == python.Ellipsis {
			ellipses++
		} else if item != python.None {
			spare--
		}
	}
	if spare < 0 || ellipses > 1 {
		return out, false
	}
	if ellipses == 0 {
		items = append(slices.Clip(items), python.Ellipsis)
	}
	axis := 0
	out.Offset = whole.Offset
	for _, item := range items {
		switch item := item.(type) {
		case python.Int:
			length := whole.Shape[axis]
			if int(item) < -length || int(item) >= length {
				return out, false
			}
			out.Offset += (int(item) + length) % length * whole.Strides[axis]
			axis++
		case python.Slice:
			start, step, count, err := item.Indices(c.th, whole.Shape[axis])
			check(err)
			out.Offset += start * whole.Strides[axis]
			out = out.With(count, step*whole.Strides[axis])
			axis++
		default:
			if item == python.None {
				out = out.With(1, 0)
				continue
			}
			for end := axis + spare; axis < end; axis++ {
				out = out.With(whole.Shape[axis], whole.Strides[axis])
			}
		}
	}
	return out, len(out.Shape) <= maxRank
}
