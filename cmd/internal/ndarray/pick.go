package ndarray

import (
	"slices"

	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// Pick is a[items], for a subscript with arrays. It is nil if it declines.
func (a *Array) Pick(items []Item) *Array {
	s := a.space
	if !s.isUsable(items, s.limit(a)) || !a.ready() {
		return nil
	}
	if mask := a.wholeMask(items); mask != nil && a.IsPacked(nil) && mask.IsPacked(nil) && a.bytes() <= s.limit(a) {
		out := s.empty(a.dtype, []int{s.picking.mask.Count(mask.memory())}, nil)
		s.evaluator.Compress(out.show(&s.views[0]), a.show(&s.views[1]), &s.picking.mask)
		return out
	}
	if indices := items[0].Array; len(items) == 1 && len(a.shape) == 1 && len(indices.shape) == 1 && indices.dtype == tiles.Int64 {
		return a.pickElements(indices)
	}
	p := a.selected(items, s.limit(a))
	if p == nil {
		return nil
	}
	out := p.newList(a.dtype)
	item, list := p.views(out.Value())
	s.evaluator.Gather(list, item, p.offsets)
	p.item.Release()
	return out
}

// pickElements is the commonest pick, of a vector by a vector, with less to work out.
func (a *Array) pickElements(indices *Array) *Array {
	s, p := a.space, &a.space.picking
	if k := (pick{indices, 0}); indices.size*a.dtype.Size() > s.limit(a) || !p.begin(a, k, true, indices.size) && !p.add(a, k, true) {
		return nil
	}
	out := s.empty(a.dtype, indices.shape, nil)
	s.evaluator.Gather(out.show(&s.views[0]), a.show(&s.views[1]), p.offsets)
	return out
}

// wholeMask is the one item of a subscript, if that has a flag for each of a's elements.
func (a *Array) wholeMask(items []Item) *Array {
	if mask := items[0].Array; len(items) == 1 && mask.dtype == tiles.Bool && slices.Equal(mask.shape, a.shape) {
		return mask
	}
	return nil
}

// Put is a[items] = v, for a subscript with arrays, unless it declines. A number must have a's dtype.
func (a *Array) Put(items []Item, v Value) bool {
	s := a.space
	if mask := a.wholeMask(items); mask != nil && v.Array == nil && !a.tangled && len(a.shape) > 0 {
		return s.choose.Into(a, mask.Value(), v, a.Value())
	} else if mask != nil && v.Array != nil && s.isUsable(items, s.limit(a)) && a.expand(mask, v.Array) {
		return true
	}
	return s.Cast(a.dtype).of(v.DType) != nil && a.update(items, v, a.dtype, func(item, list *resident.View, offsets []int64) {
		s.evaluator.Scatter(item, list, offsets)
	})
}

// expand is a[mask] = list with no offsets, unless it declines. The mask is ready, and has a's shape.
func (a *Array) expand(mask, list *Array) bool {
	s := a.space
	fits := list.dtype == a.dtype && len(list.shape) == 1 && list.size > 0 && a.IsPacked(nil) && mask.IsPacked(nil) && list.IsPacked(nil)
	apart := list.buffer != a.buffer && (mask.buffer != a.buffer || mask.IsSame(a))
	if !fits || !apart || a.readOnly || a.bytes() > s.limit(a) || !list.ready() || !a.buffer.fetch(s) {
		return false
	}
	if s.willWrite(a.buffer); s.picking.mask.Count(mask.memory()) != list.size {
		return false
	}
	s.evaluator.Expand(a.show(&s.views[0]), list.show(&s.views[1]), &s.picking.mask)
	return true
}

// At is NumPy's ufunc.at, unless it declines: each update of an element sees the one before, in a's dtype.
func (f *Function) At(a *Array, items []Item, v Value) bool {
	s, formula := f.space, f.formula([]Value{a.Value(), v})
	if formula == nil || formula.Args[1] == 0 {
		return false
	}
	combines, dtype := formula.Result == a.dtype && resident.Combines(f.name, resident.DType(a.dtype)), formula.Args[1]
	if combines {
		dtype = a.dtype // as those kernels take their updates
	}
	if v.Array == nil {
		if v = s.Converted(v, dtype); !v.OK() {
			return false
		}
	}
	if formula.Result != a.dtype {
		conversion := s.Cast(a.dtype).of(formula.Result)
		if conversion == nil {
			return false
		}
		formula = conversion.Compose([direct.MaxOperands]*direct.Formula{formula})
	}
	return a.update(items, v, dtype, func(item, list *resident.View, offsets []int64) {
		if combines {
			s.evaluator.Combine(f.name, item, list, offsets)
		} else {
			Check(s.evaluator.Update(formula.Code(), item, list, offsets))
		}
	})
}

// update has a kernel change what a subscript selects, by a list of values in some dtype.
func (a *Array) update(items []Item, v Value, dtype tiles.DType, kernel func(item, list *resident.View, offsets []int64)) bool {
	s := a.space
	isLarge, limit := a.buffer.bytes() > s.terms.Resident, s.limit(a)
	if isLarge {
		limit = s.terms.Reach // as it will be once the array is resident
	}
	isSmall := a.buffer.bytes() <= s.terms.Small
	if !isSmall && a.buffer.touches > 0 && !s.Deferring {
		s.loadShortIndices(items)
	}
	if a.readOnly || !s.isUsable(items, s.limit(a)) || v.Array != nil && v.Array.bytes() > max(limit, s.limit(v.Array)) {
		return false
	}
	inMemory := a.buffer.fetch(s)
	if !inMemory && isSmall {
		return false
	}
	if limit = max(limit, s.limit(a)); !inMemory && !isLarge {
		limit = a.buffer.bytes() / partShare
	}
	if inMemory && v.Array != nil && !v.Array.ready() {
		if !isLarge && (isSmall || v.Array.size > a.buffer.size/partShare) {
			return false
		}
		// A job for the values costs less than a new version of all the array.
		v.Array = s.FromDense(s.Gather(v.Array.Snapshot())[0])
		defer v.Array.Release()
	}
	p := a.selected(items, limit)
	if p == nil {
		return false
	}
	defer p.item.Release()
	if !inMemory {
		s.patched = a.buffer
		return false
	}
	if v.Array != nil {
		var room [inlineRank]int
		shape := p.resultShape(room[:0])
		given := trimmed(v.Array, len(shape))
		defer given.Release()
		if v.Array = given; !fits(given.shape, shape) {
			return false
		}
		if v.DType != dtype || len(p.shape) > 1 || given.buffer == a.buffer {
			list := p.newList(dtype)
			defer list.Release()
			Check(s.run(s.Cast(dtype).of(v.DType), []Value{v}, list))
			v = list.Value()
		}
	}
	s.willWrite(a.buffer)
	item, list := p.views(v)
	kernel(item, list, p.offsets)
	return true
}

// loadShortIndices serves a loop whose indices come from the array that it writes. They would stay lazy as long as that does, and keep it so.
func (s *Space) loadShortIndices(items []Item) {
	for _, item := range items {
		if item.Kind == Indices && item.Array.buffer.bytes() <= smallBytes {
			s.Load(item.Array)
		}
	}
}

// Nonzero has, for each axis, the indices of the elements that are not zero. It is nil if it declines.
func (a *Array) Nonzero() []*Array {
	s := a.space
	if len(a.shape) == 0 || a.bytes() > s.limit(a) || !a.ready() {
		return nil
	}
	mask := a.as(tiles.Bool)
	defer mask.Release()
	indices := make([]*Array, len(a.shape))
	if indices[0] = s.positions(mask, s.limit(a)); indices[0] == nil {
		return nil
	}
	rest := resident.Int64s(indices[0].buffer.data)
	for axis := len(indices) - 1; axis > 0; axis-- {
		indices[axis] = s.empty(tiles.Int64, indices[0].shape, nil)
		along, length := resident.Int64s(indices[axis].buffer.data), int64(a.shape[axis])
		// The positions ascend, so most lie in the row of the one before.
		row, end := int64(0), length
		for i, position := range rest {
			if position >= end {
				row = position / length
				end = (row + 1) * length
			}
			rest[i], along[i] = row, position-row*length
		}
	}
	return indices
}

// BinCount sums weights, which are an array or the number 1, by the integers of a vector. It is nil if it declines.
func (s *Space) BinCount(x *Array, weights Value, least int) *Array {
	total := Value{DType: tiles.Int64}
	if weights.Array != nil {
		total.DType = tiles.Float64
	}
	if len(x.shape) != 1 || x.dtype.Kind() != 'i' || weights.Array != nil && (weights.DType.IsComplex() || !slices.Equal(weights.Array.shape, x.shape)) {
		return nil
	}
	lowest, highest := s.lowest.Of(x.Value(), nil, false), s.highest.Of(x.Value(), nil, false)
	if !lowest.OK() || int64(s.Converted(lowest, tiles.Int64).Bits.Low) < 0 {
		return nil
	}
	last := int(s.Converted(highest, tiles.Int64).Bits.Low)
	if last >= s.terms.Small {
		return nil
	}
	bins := s.Full([]int{max(last+1, least)}, nil, total)
	if bins != nil && !s.add.At(bins, []Item{{Kind: Indices, Array: x}}, weights) {
		bins.Release()
		return nil
	}
	return bins
}
