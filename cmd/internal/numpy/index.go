package numpy

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// usualItems is how many items of a subscript take no allocation.
const usualItems = 5

// GetItem implements [python.HasGetItem].
func (a *array) GetItem(_ *python.Thread, key python.Value) (python.Value, error) {
	return operate(a.session, func(c *call) python.Value { return c.getItem(a, key) })
}

// SetItem implements [python.HasSetItem].
func (a *array) SetItem(_ *python.Thread, key, v python.Value) error {
	_, err := operate(a.session, func(c *call) *array { return c.setItem(a, key, v) })
	return err
}

// Part implements [python.Counted].
func (a *array) Part(key []python.Subscript) (_ python.Value, err error) {
	s := a.session
	defer s.leave(&err)
	s.space.Enter()
	if part := a.partDirectly(key); part != nil {
		return part, nil
	}
	return (&call{Session: s}).getItem(a, python.KeyOf(key)), nil
}

// SetPart implements [python.Counted].
func (a *array) SetPart(key []python.Subscript, v python.Value) (err error) {
	s := a.session
	defer s.leave(&err)
	s.space.Enter()
	if !a.setDirectly(key, v, true) {
		(&call{Session: s}).setItem(a, python.KeyOf(key), v)
	}
	return nil
}

// Element implements [python.Counted].
func (a *array) Element(i, j python.Value) python.Value {
	if place, ok := a.placeOfPair(i, j); ok {
		if bits, ok := a.nd.GetResident(place); ok {
			return a.session.scalarWith(a.dtype, bits)
		}
	}
	return nil
}

// SetElement implements [python.Counted].
func (a *array) SetElement(i, j, v python.Value) bool {
	var from ndarray.Value
	if !operandOf(v, false, &from) || from.Array != nil {
		return false
	}
	if from.DType == tiles.Int64 && a.dtype == tiles.Float64 {
		from.DType, from.Bits = a.dtype, floatBits(float64(int64(from.Bits.Low)))
	}
	place, ok := a.placeOfPair(i, j)
	return ok && from.DType == a.dtype && a.nd.SetResident(place, from.Bits)
}

// placeOfPair is place for one index, or for two unless j is nil.
func (a *array) placeOfPair(i, j python.Value) (place int, ok bool) {
	if len(a.shape) != 2 && (len(a.shape) != 1 || j != nil) {
		return 0, false
	}
	for axis := range a.shape {
		index, isInt := i.(python.Int)
		if !isInt {
			n, ok := plainInt(i)
			if index = python.Int(n); !ok {
				return 0, false
			}
		}
		if place, ok = a.nd.Move(place, axis, int(index)); !ok {
			return 0, false
		}
		i = j
	}
	return place, true
}

// place is where one element is, if the key has an index in range for each axis.
func (a *array) place(key []python.Subscript) (place int, ok bool) {
	if len(key) != len(a.shape) {
		return 0, false
	}
	for axis := range key {
		index, isInt := key[axis].Value.(python.Int)
		if !isInt {
			n, ok := plainInt(key[axis].Value)
			if index = python.Int(n); !ok {
				return 0, false
			}
		}
		if place, ok = a.nd.Move(place, axis, int(index)); !ok {
			return 0, false
		}
	}
	return place, true
}

// appendItems converts a key that runs none of the script's code. It counts the items that are arrays.
func appendItems(items []ndarray.Item, key []python.Subscript) (_ []ndarray.Item, arrays int, ok bool) {
	for i := range key {
		part, item := &key[i], ndarray.Item{}
		if part.Value == nil {
			item.Kind = ndarray.Slice
			ok = plainBound(part.Start, &item.Start) && plainBound(part.Stop, &item.Stop) && plainBound(part.Step, &item.Step)
		} else if item.Start, ok = plainInt(part.Value); ok {
			item.Kind = ndarray.Integer
		} else if a, isArray := part.Value.(*array); isArray {
			item.Kind, item.Array, arrays, ok = ndarray.Indices, a.nd, arrays+1, !a.scalar
		} else if item.Kind, ok = ndarray.NewAxis, part.Value == python.None; !ok {
			item.Kind, ok = ndarray.Ellipsis, part.Value == python.Ellipsis
		}
		if items = append(items, item); !ok {
			return nil, 0, false
		}
	}
	return items, arrays, true
}

// far is beyond every array, and as good a bound of a slice as any other such.
const far = 1 << 62

func plainBound(v python.Value, bound *int) bool {
	if n, ok := plainInt(v); ok {
		*bound = max(n, -far)
		return true
	}
	*bound = expr.Omitted
	return v == python.None
}

// partDirectly is nil for a key that is wrong or unusual, and for what is best left to a job.
func (a *array) partDirectly(key []python.Subscript) *array {
	s := a.session
	if a.scalar {
		return nil
	}
	if place, ok := a.place(key); ok {
		if bits, ok := a.nd.Get(place); ok {
			return s.scalarWith(a.dtype, bits)
		}
		return nil
	}
	var room [usualItems]ndarray.Item
	items, arrays, ok := appendItems(room[:0], key)
	switch {
	case !ok:
		return nil
	case arrays == 0:
		return s.wrap(a.nd.Index(items))
	}
	picked := s.wrap(a.nd.Pick(items))
	if picked != nil {
		picked.asScalar()
	}
	return picked
}

// setDirectly is as partDirectly. A value that is lent is released straight afterwards.
func (a *array) setDirectly(key []python.Subscript, v python.Value, lent bool) bool {
	var from ndarray.Value
	s := a.session
	if a.scalar || !a.nd.Writable() || !operandOf(v, lent, &from) {
		return false
	}
	if from.Array == nil && from.DType != a.dtype {
		from = ndarray.Value{DType: a.dtype, Bits: s.bitsOf(v, a.dtype)}
	}
	from.Weak = false
	if place, ok := a.place(key); ok {
		return from.Array == nil && a.nd.Set(place, from.Bits)
	}
	var room [usualItems]ndarray.Item
	items, arrays, ok := appendItems(room[:0], key)
	if !ok || from.Array != nil && v.(*array).scalar {
		return false
	}
	if arrays > 0 {
		return a.nd.Put(items, from)
	}
	part := a.nd.Index(items)
	if part == nil {
		return false
	}
	defer part.Release()
	return part.Assign(from)
}

func (c *call) getItem(a *array, key python.Value) *array {
	if a.scalar {
		if flag, ok := key.(*array); key != python.None && key != python.Ellipsis && key.Type() != python.BoolType && !isSequence(key) && (!ok || flag.dtype != tiles.Bool) {
			fail(python.IndexError, "invalid index to scalar variable.")
		}
		a = c.copyOf(a)
	}
	items, basic := c.subscript(key)
	if part := a.partDirectly(python.Subscripts(items)); part != nil {
		return part
	}
	if basic {
		return c.result(c.part(a, items).expression())
	}
	x := c.shaped(a.snapshot().Index(c.toIndex(items)...))
	arrays := 0
	for _, item := range items {
		if index, ok := item.(*array); ok && len(index.shape) > 0 {
			arrays++
		}
	}
	a.nd.Touch(must(x.Size()), arrays > 1)
	return c.inOrder(x, pickedOrder(a, items, c.rankOf(x))).asScalar()
}

// lookUp notes that a result is made of a few elements of some arguments, as a subscript's is. A loop of such calls so
// brings those to memory, and sooner if each job would pass over all of them.
func (c *call) lookUp(result expr.Array, passes bool, names ...string) expr.Array {
	for _, name := range names {
		if a, ok := c.arg(name).(*array); ok && a.isLazy() {
			result = c.shaped(result)
			a.nd.Touch(must(result.Size()), passes)
		}
	}
	return result
}

// pickedOrder is that of a[items], which has some rank: as in NumPy, the axes that arrays give are the outermost in memory.
func pickedOrder(a *array, items []python.Value, rank int) ndarray.Order {
	before, kept, runs, wasPick := 0, len(a.shape), 0, false
	for _, item := range items {
		x, isArray := item.(*array)
		isPick := isArray || isNumber(item)
		switch {
		case isArray && x.dtype == tiles.Bool:
			kept -= len(x.shape)
		case isPick && item.Type() != python.BoolType:
			kept--
		case item == python.None:
			kept++
		}
		if isPick && !wasPick {
			runs++
		}
		if wasPick = isPick; runs == 0 {
			before++
		}
	}
	if i := slices.Index(items, python.Ellipsis); i >= 0 && i < before {
		others := 0
		for _, item := range items {
			if _, isSlice := item.(python.Slice); isSlice || item == python.None {
				others++
			}
		}
		before += kept - others - 1
	}
	if runs > 1 || before == 0 || rank == kept {
		return nil
	}
	axes := allAxes(rank)
	return slices.Concat(axes[before:][:rank-kept], axes[:before], axes[before+rank-kept:])
}

func (c *call) setItem(a *array, key, v python.Value) *array {
	a.checkWritable()
	items, basic := c.subscript(key)
	isElement := basic && len(items) == len(a.shape) && !slices.ContainsFunc(items, func(item python.Value) bool { return item.Type() != python.IntType })
	if isElement && isSequence(v) && c.asArray(v).size() != 1 {
		class := python.ValueError
		if isInteger(a.dtype) && v.Type() != arrayType {
			class = python.TypeError
		}
		fail(class, "setting an array element with a sequence.")
	}
	if rows, ok := plainItems(v); ok && basic && slices.ContainsFunc(rows, a.sharesBuffer) && c.assignRows(c.part(a, items), rows) {
		return a
	}
	switch v = c.assignable(v, a.dtype); {
	case a.setDirectly(python.Subscripts(items), v, false):
	case basic:
		c.assign(c.part(a, items), v)
	default:
		c.store(a, a.snapshot().Set(c.weak(v), c.toIndex(items)...))
	}
	return a
}

func (a *array) sharesBuffer(v python.Value) bool {
	other, ok := v.(*array)
	return ok && !other.scalar && a.nd.SharesBuffer(other.nd)
}

// assignRows assigns a list that has a's shape as NumPy does: row by row, so that a later one may show an earlier write.
func (c *call) assignRows(a *array, rows []python.Value) bool {
	if !slices.Equal(c.takeApart(python.Tuple(rows), a.dtype).shape, a.shape) {
		return false
	}
	for i, row := range rows {
		c.setItem(a, python.Int(i), row)
	}
	return true
}

// assign is a[...] = v.
func (c *call) assign(a *array, v python.Value) {
	a.checkWritable()
	if v = c.assignable(v, a.dtype); !a.setDirectly([]python.Subscript{{Value: python.Ellipsis}}, v, false) {
		c.store(a, blank(a).Set(c.weak(v), expr.Ellipsis()))
	}
}

// assignable is the right side of an assignment to an array of some dtype, as an array or a number.
// A scalar must fit, as a Python number must.
func (c *call) assignable(v python.Value, dtype tiles.DType) python.Value {
	a, isArray := v.(*array)
	if isArray {
		a = c.convertible(a, dtype)
		v = a
	}
	switch {
	case isArray && a.dtype.Kind() != dtype.Kind() && (a.dtype.IsTime() || dtype.IsTime()):
		return c.result(a.expression().AsType(dtype))
	case isArray && a.scalar && isInteger(dtype) && promoted(a.dtype, dtype) != dtype && !c.isRehearsal():
		return c.scalarOf(dtype, c.item(a))
	case isArray || isNumber(v):
		return v
	}
	return c.literal(v, dtype)
}

// assigned is the same as an expression.
func (c *call) assigned(v python.Value, dtype tiles.DType) expr.Array {
	return c.weak(c.assignable(v, dtype))
}

// subscript splits a key into items: integers, slices of integers, None, an ellipsis, booleans and arrays.
// It is basic if it has none of the last two, and so gives a view.
func (c *call) subscript(key python.Value) (items []python.Value, basic bool) {
	tuple, ok := key.(python.Tuple)
	if !ok {
		tuple = python.Tuple{key}
	}
	items, basic = slices.Clone(tuple), true
	for i, item := range items {
		switch item := item.(type) {
		case python.Int:
		case python.Slice:
			items[i] = c.frozen(item)
		case *array:
			if item.scalar && isInteger(item.dtype) {
				items[i] = python.Int(c.index(item))
			} else {
				basic = false
			}
		case python.Bool:
			basic = false
		case python.Tuple, *python.List, python.Range:
			items[i], basic = c.indexList(item), false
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
		switch item := item.(type) {
		case python.Slice:
			return expr.Slice(c.bound(item.Start), c.bound(item.Stop), c.bound(item.Step))
		case *array:
			return item.snapshot() // whose indices may be known as the graph is built
		}
		switch item {
		case python.None:
			return expr.NewAxis()
		case python.Ellipsis:
			return expr.Ellipsis()
		}
		return c.indexArray(item)
	})
}

// indexArray is an array of indices.
func (c *call) indexArray(v python.Value) expr.Array {
	if _, ok := v.(*array); ok || isNumber(v) {
		return c.weak(v)
	}
	return c.indexList(v).snapshot()
}

// indexList converts a sequence of indices. An empty one counts as integers.
func (c *call) indexList(v python.Value) *array {
	if a := c.asArray(v); a.size() > 0 {
		return a
	}
	return c.literal(v, tiles.Int64)
}

// bound is one part of a slice.
func (c *call) bound(v python.Value) int {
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

// part is the view of a under a basic subscript.
func (c *call) part(a *array, items []python.Value) *array {
	items, _ = c.subscript(python.Tuple(items))
	converted, _, _ := appendItems(nil, python.Subscripts(items))
	view := c.ndarray(a).nd.Index(converted)
	if view == nil {
		c.placed(blank(a).Index(c.toIndex(items)...)) // This says what is wrong.
	}
	return c.wrap(view)
}

// frozen is a slice with its bounds as they are now.
func (c *call) frozen(s python.Slice) python.Slice {
	for _, part := range []*python.Value{&s.Start, &s.Stop, &s.Step} {
		if *part != python.None {
			*part = python.Int(c.bound(*part))
		}
	}
	return s
}
