package ndarray

import (
	"slices"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// A selection is a subscript with arrays, worked out: a list of items, each a view of the same shape.
type selection struct {
	picks []pick
	// runs counts the runs of integers and arrays in the subscript, and at is where their axes go among the item's.
	runs, at int
	// item is the first one's view, were its offset 0.
	item *Array
	// shape is that to which the picks broadcast, and offsets has an entry for each place in it.
	shape   []int
	offsets []int64
	room    []int64
	mask    resident.Mask
	dims    [4][]int
}

// A pick is an array that indexes from some axis on.
type pick struct {
	array *Array
	axis  int
}

func isPicking(it *Item) bool { return it.Kind == Integer || it.Kind == Indices }

func (p *selection) forget() {
	clear(p.picks[:cap(p.picks)])
	p.item, p.offsets = nil, nil
	p.mask.Forget()
}

// note is told of each item, with the axes that come before it in the array and in the view.
func (p *selection) note(items []Item, i, from, to int) {
	if isPicking(&items[i]) && (i == 0 || !isPicking(&items[i-1])) {
		if p.runs, p.at = p.runs+1, to; p.runs > 1 {
			p.at = 0
		}
	}
	if items[i].Kind == Indices {
		p.picks = append(p.picks, pick{items[i].Array, from})
	}
}

// isUsable reports whether the arrays of a subscript are small, ready, and of the dtypes that index.
func (s *Space) isUsable(items []Item, limit int) bool {
	for i := range items {
		if a := items[i].Array; items[i].Kind == Indices {
			kind := a.dtype.Kind()
			if kind != 'i' && kind != 'u' && (kind != 'b' || len(a.shape) == 0) || a.bytes() > max(limit, s.limit(a)) || !a.ready() {
				return false
			}
		}
	}
	return true
}

// selected works out a subscript of a, which is ready. It is nil if that is wrong, or selects more bytes than a limit. The caller must release the item.
func (a *Array) selected(items []Item, limit int) *selection {
	p := &a.space.picking
	p.picks, p.runs, p.shape = p.picks[:0], 0, p.shape[:0]
	if p.item = a.narrowed(items, p); p.item == nil {
		return nil
	}
	ok := true
	for i := range p.picks {
		k := &p.picks[i]
		if k.array.dtype != tiles.Bool {
			k.array.Hold()
		} else if offsets := a.offsetsOfTrue(k.array, k.axis); offsets != nil {
			k.array, k.axis = offsets, -1
		} else {
			k.array, ok = k.array.Hold(), false
		}
		if ok {
			p.shape, ok = stretch(p.shape, k.array.shape)
		}
	}
	ok = ok && len(p.shape)+len(p.item.shape) <= maxRank && bytesOf(a.dtype, p.shape)*float64(max(p.item.size, 1)) <= float64(limit)
	ready := ok && p.begin(a, p.picks[0], len(p.picks) == 1, resident.Count(p.shape))
	for i, k := range p.picks {
		ok = ok && (ready || p.add(a, k, i == 0))
		k.array.Release()
	}
	if !ok {
		p.item.Release()
		return nil
	}
	return p
}

// packed is a ready array in row-major memory. The caller must release it.
func (a *Array) packed() *Array {
	if a.IsPacked(nil) {
		return a.Hold()
	}
	s := a.space
	fresh := s.empty(a.dtype, a.shape, nil)
	s.evaluator.Copy(fresh.show(&s.views[0]), a.show(&s.views[1]))
	return fresh
}

// memory is that of a ready, packed array.
func (a *Array) memory() []byte { return a.buffer.data[a.offset*a.dtype.Size():][:a.bytes()] }

// positions is the row-major positions of the true elements of a ready mask. It is nil if they take more than so many bytes.
func (s *Space) positions(mask *Array, limit int) *Array {
	flags := mask.packed()
	defer flags.Release()
	count := s.picking.mask.Count(flags.memory())
	if count*tiles.Int64.Size() > limit {
		return nil
	}
	out := s.empty(tiles.Int64, []int{count}, nil)
	s.evaluator.Positions(resident.Int64s(out.buffer.data), &s.picking.mask)
	return out
}

// offsetsOfTrue is the offsets in a that a mask of some of its axes selects. It is nil if the mask does not fit, or they are many.
func (a *Array) offsetsOfTrue(mask *Array, first int) *Array {
	if !slices.Equal(mask.shape, a.shape[first:][:len(mask.shape)]) {
		return nil
	}
	out := a.space.positions(mask, 2*a.space.limit(a))
	if out == nil {
		return nil
	}
	offsets, strides := resident.Int64s(out.buffer.data), a.strides[first:][:len(mask.shape)]
	if Order(nil).packs(mask.shape, strides) {
		return out
	}
	for i, position := range offsets {
		rest, offset := int(position), 0
		for axis := len(strides) - 1; axis > 0; axis-- {
			rest, offset = rest/mask.shape[axis], offset+rest%mask.shape[axis]*strides[axis]
		}
		offsets[i] = int64(offset + rest*strides[0])
	}
	return out
}

// begin makes room for so many offsets. It reports whether the only pick, which outlives the selection, can serve as them.
func (p *selection) begin(a *Array, k pick, isOnly bool, count int) bool {
	const many = 128
	if from := k.array; count >= many && isOnly && k.axis >= 0 && a.strides[k.axis] == 1 && from.dtype == tiles.Int64 && from.buffer != a.buffer && from.IsPacked(nil) {
		if p.offsets = resident.Int64s(from.memory()); a.space.areBelow(from, a.shape[k.axis]) {
			return true
		}
	}
	p.room = slices.Grow(p.room[:0], count)
	p.offsets = p.room[:count]
	return false
}

// areBelow reports whether packed indices are all from 0 up to a length.
func (s *Space) areBelow(indices *Array, length int) bool {
	const run = 4 << 10
	highest, found := s.highest.plan(tiles.Uint64).Kernel, &s.numbers[maxFused]
	for at := 0; at < indices.size; at += run {
		first := min(at, max(indices.size-run, 0))
		if !highest.OfRow(found, indices.buffer.data, indices.offset+first, min(run, indices.size)) || found.Low >= uint64(length) {
			return false
		}
	}
	return true
}

// add moves each offset by a pick, and reports whether all its indices are in range. A pick without an axis has offsets.
func (p *selection) add(a *Array, k pick, isFirst bool) bool {
	if len(p.offsets) == 0 {
		return true
	}
	s, from, step := a.space, k.array, 1
	switch {
	case from.dtype == tiles.Int64 && from.size == len(p.offsets) && len(from.shape) == 1:
		step = from.strides[0]
	case from.dtype != tiles.Int64 || from.size != len(p.offsets) || !from.IsPacked(nil):
		from = s.empty(tiles.Int64, p.shape, nil)
		defer from.Release()
		Check(s.run(s.Cast(tiles.Int64).of(k.array.dtype), []Value{k.array.Value()}, from))
	}
	axis := max(k.axis, 0)
	length, stride := int64(a.shape[axis]), int64(a.strides[axis])
	indices := resident.Int64s(from.buffer.data)
	switch {
	case k.axis < 0 && isFirst:
		copy(p.offsets, indices[from.offset:])
	case k.axis < 0:
		for i := range p.offsets {
			p.offsets[i] += indices[from.offset+i]
		}
	case isFirst && step == 1:
		return scale(p.offsets, indices[from.offset:], length, stride)
	default:
		if isFirst {
			clear(p.offsets)
		}
		return addScaled(p.offsets, indices, from.offset, step, length, stride)
	}
	return true
}

// scale sets offsets to indices of an axis times its stride, and reports whether all are in range.
func scale(offsets, indices []int64, length, stride int64) bool {
	for i, index := range indices[:len(offsets)] {
		if uint64(index) >= uint64(length) {
			if index += length; uint64(index) >= uint64(length) {
				return false
			}
		}
		offsets[i] = index * stride
	}
	return true
}

// addScaled is scale, but adds to the offsets, and takes indices by some step.
func addScaled(offsets, indices []int64, at, step int, length, stride int64) bool {
	for i, offset := range offsets {
		index := indices[at]
		if index += index >> 63 & length; uint64(index) >= uint64(length) {
			return false
		}
		offsets[i], at = offset+index*stride, at+step
	}
	return true
}

// resultShape appends the shape of what is selected.
func (p *selection) resultShape(shape []int) []int {
	return append(append(append(shape, p.item.shape[:p.at]...), p.shape...), p.item.shape[p.at:]...)
}

// newList is an array for what is selected. As in NumPy, the picks' axes are the outermost in memory.
func (p *selection) newList(dtype tiles.DType) *Array {
	var room [inlineRank]int
	var order Order
	shape, within := p.resultShape(room[:0]), OrderOf(len(p.item.shape), []Value{p.item.Value()})
	if p.at > 0 || within != nil {
		for i := range p.shape {
			order = append(order, p.at+i)
		}
		for i := range p.item.shape {
			if axis := within.axis(i); axis < p.at {
				order = append(order, axis)
			} else {
				order = append(order, axis+len(p.shape))
			}
		}
	}
	return p.item.space.empty(dtype, shape, order.normal())
}

// views are the item, and a list that broadcasts to the result's shape, as the kernels take them. The picks' axes of the list must merge.
func (p *selection) views(list Value) (item, items *resident.View) {
	views := p.item.space.viewsOf([]Value{p.item.Value(), list})
	item, items = views[0], views[1]
	p.dims[0], p.dims[1] = append(append(p.dims[0][:0], 1), item.Shape...), append(append(p.dims[1][:0], 0), item.Strides...)
	p.dims[2], p.dims[3] = append(append(p.dims[2][:0], len(p.offsets)), item.Shape...), append(p.dims[3][:0], 0)
	rank := len(p.shape) + len(item.Shape)
	for axis := range rank {
		step := 0
		if list.Array != nil {
			step = list.Array.step(axis, rank)
		}
		if axis < p.at || axis >= p.at+len(p.shape) {
			p.dims[3] = append(p.dims[3], step)
		} else if p.shape[axis-p.at] > 1 {
			p.dims[3][0] = step
		}
	}
	item.Shape, item.Strides, items.Shape, items.Strides = p.dims[0], p.dims[1], p.dims[2], p.dims[3]
	return item, items
}
