package numpy

import (
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/tiles"
)

// addCreationShortcuts is for the rows that make, copy, join or reshape arrays.
func addCreationShortcuts() {
	numpy.cut("zeros ones empty full", "shape dtype fill_value", shortcut{run: fillDirectly})
	numpy.cut("zeros_like ones_like empty_like full_like", "a dtype fill_value", shortcut{run: fillDirectly})
	numpy.cut("array", "object dtype", shortcut{run: convertDirectly})
	numpy.cut("asarray", "a dtype", shortcut{run: convertDirectly})
	numpy.cut("ascontiguousarray asfortranarray", "a", shortcut{run: packDirectly})
	numpy.cut("copy astype", "a dtype", shortcut{run: convertDirectly})
	arrayMethods.cut("astype", "a dtype", shortcut{run: convertDirectly})
	arrayMethods.cut("copy", "a", shortcut{run: func(s *Session, a *arguments) *array {
		if x, ok := a.v[0].(*array); ok && !x.scalar {
			return s.wrap(x.nd.Copy(nil))
		}
		return nil
	}})
	numpy.cut("reshape", "a shape", shortcut{run: reshapeDirectly})
	arrayMethods.cut("reshape", "a shape", shortcut{run: reshapeDirectly})
	numpy.cut("ravel", "a", shortcut{run: flattenDirectly})
	arrayMethods.cut("flatten", "a", shortcut{run: flattenDirectly})
	numpy.cut("concatenate stack", "arrays axis", shortcut{run: joinDirectly})
	numpy.cut("hstack vstack column_stack", "tup axis", shortcut{run: joinDirectly})
	numpy.cut("append", "arr values axis", shortcut{run: appendDirectly})
}

// plainDType is a dtype as it is most often given, or 0.
func plainDType(v python.Value) tiles.DType {
	switch v := v.(type) {
	case dtype:
		return tiles.DType(v)
	case *python.Type:
		if i := slices.Index(scalarTypes[:], v); i > 0 {
			return tiles.DType(i)
		}
		return builtinTypes[v]
	}
	return 0
}

func fillDirectly(s *Session, a *arguments) *array {
	var room [4]int
	var shape []int
	var order ndarray.Order
	name, fill := a.row.name(), ndarray.Value{}
	if name[0] != 'f' {
		a.v[2] = python.Bool(name[0] == 'o')
	}
	if !operandOf(a.v[2], false, &fill) || fill.Array != nil {
		return nil
	}
	to := tiles.Float64
	var ok bool
	if model, isArray := a.v[0].(*array); !strings.HasSuffix(name, "_like") {
		if shape, ok = plainInts(room[:0], a.v[0]); name == "full" {
			to = fill.DType
		}
	} else if ok = isArray && !model.scalar; ok {
		shape, to, order = model.shape, model.dtype, model.nd.Order()
	}
	if a.v[1] != nil {
		to = plainDType(a.v[1])
	}
	if !ok || to == 0 || fill.Weak && fill.DType.IsComplex() && !to.IsComplex() || to.IsTime() && to.Unit() == tiles.Generic {
		return nil
	}
	if fill = s.space.Converted(fill, to); !fill.OK() {
		return nil
	}
	return s.wrap(s.space.Full(shape, order, fill))
}

func convertDirectly(s *Session, a *arguments) *array {
	to := plainDType(a.v[1])
	if to == 0 && (a.v[1] != nil || a.row.name() == "astype") {
		return nil
	}
	x, isArray := a.v[0].(*array)
	switch {
	case !isArray && a.row.name() != "astype" && isPlainSequence(a.v[0], maxRank):
		return s.bare.literal(a.v[0], to)
	case !isArray || len(x.shape) == 0:
		return nil
	case to != 0 && to != x.dtype:
		var from [1]ndarray.Value
		operandOf(x, a.lent, &from[0])
		return s.take(s.space.Cast(to).MapInOrder(x.nd.Order(), true, from[:]))
	case a.row.name() == "asarray":
		x.Hold()
		return x
	}
	return s.wrap(x.nd.Copy(x.nd.Order()))
}

func packDirectly(s *Session, a *arguments) *array {
	x, ok := a.v[0].(*array)
	if !ok || len(x.shape) == 0 {
		return nil
	}
	var order ndarray.Order
	if a.row.name() == "asfortranarray" {
		order = ndarray.ColumnMajor(len(x.shape))
	}
	if !x.nd.IsPacked(order) {
		return s.wrap(x.nd.Copy(order))
	}
	x.Hold()
	return x
}

func reshapeDirectly(s *Session, a *arguments) *array {
	var room [4]int
	given := a.v[1]
	if spread, ok := given.(python.Tuple); ok && len(spread) == 1 && strings.Contains(a.row.signature, "*shape") {
		given = spread[0]
	}
	x, isArray := a.v[0].(*array)
	shape, ok := plainInts(room[:0], given)
	if !isArray || x.scalar || !ok || !fitShape(shape, x.size()) {
		return nil
	}
	return s.wrap(x.nd.Reshaped(shape))
}

func flattenDirectly(s *Session, a *arguments) *array {
	x, ok := a.v[0].(*array)
	if !ok || x.scalar {
		return nil
	}
	packed := x.nd
	if a.row.name() == "flatten" || !packed.IsPacked(nil) {
		packed = packed.Copy(nil)
		defer packed.Release()
	}
	return s.wrap(packed.Reshaped([]int{x.size()}))
}

// fitShape fills in a length of -1, and reports whether a shape has so many elements, which are some.
func fitShape(shape []int, size int) bool {
	unknown, rest := -1, size
	for axis, length := range shape {
		if length == -1 && unknown < 0 {
			unknown = axis
		} else if length <= 0 || rest%length != 0 {
			return false
		} else {
			rest /= length
		}
	}
	if unknown >= 0 {
		shape[unknown] = rest
	}
	return size > 0 && len(shape) <= maxRank && (rest == 1 || unknown >= 0)
}

func joinDirectly(s *Session, a *arguments) *array {
	items, ok := plainItems(a.v[0])
	axis, isInt := plainInt(a.v[1])
	if !ok || len(items) == 0 || !isInt && (a.v[1] != nil || a.isNone[1]) {
		return nil
	}
	var room [8]*ndarray.Array
	parts, name := room[:0], a.row.name()
	defer func() {
		for _, part := range parts {
			part.Release()
		}
	}()
	for _, item := range items {
		var x ndarray.Value
		if !s.arrayOperand(item, false, &x) {
			return nil
		}
		rank, added := len(x.Array.Shape()), -1
		switch {
		case name == "stack":
			if added = axis; axis < 0 {
				added += rank + 1
			}
			if added < 0 || added > rank {
				return nil
			}
		case name == "vstack" && rank == 1:
			added = 0
		case name == "column_stack" && rank == 1:
			added, axis = 1, 1
		case name == "column_stack" || name == "hstack" && rank > 1:
			axis = 1
		}
		parts = append(parts, x.Array.WithAxis(added))
	}
	return s.wrap(s.space.Concatenate(parts, axis))
}

func appendDirectly(s *Session, a *arguments) *array {
	var x, y ndarray.Value
	if !s.arrayOperand(a.v[0], false, &x) || !s.operand(a.v[1], false, &y) {
		return nil
	}
	if axis, ok := plainInt(a.v[2]); ok && y.Array != nil {
		return s.wrap(s.space.Concatenate([]*ndarray.Array{x.Array, y.Array}, axis))
	}
	size, to := x.Array.Size()+1, promoted(x.DType, y.DType)
	if y.Weak = false; y.Array != nil {
		size += y.Array.Size() - 1
	} else {
		y = s.space.Converted(y, to)
	}
	if a.v[2] != nil || !y.OK() {
		return nil
	}
	return s.wrap(s.space.FromParts(to, []int{size}, []ndarray.Value{x, y}))
}
