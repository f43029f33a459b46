package ndarray

import (
	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// ItemKind is a kind of item in a subscript.
type ItemKind uint8

// The kinds of item. A subscript with none of the last kind is basic, and gives a view.
const (
	Integer ItemKind = iota
	Slice
	NewAxis
	Ellipsis
	Indices
)

// An Item is one part of a subscript. An integer is its Start, and a slice is as expr.Slice takes it.
type Item struct {
	Kind              ItemKind
	Start, Stop, Step int
	Array             *Array
}

// width is the number of axes that an item other than an ellipsis takes.
func (it *Item) width() int {
	switch {
	case it.Kind <= Slice:
		return 1
	case it.Kind != Indices:
		return 0
	case it.Array.dtype == tiles.Bool:
		return len(it.Array.shape)
	}
	return 1
}

// Index is the view under a basic subscript. It is nil if that is wrong.
func (a *Array) Index(items []Item) *Array { return a.narrowed(items, nil) }

// narrowed is a without the axes that arrays index. Those it lists in a selection.
func (a *Array) narrowed(items []Item, picking *selection) *Array {
	spare, rank, ellipses := len(a.shape), 0, 0
	for i := range items {
		switch spare -= items[i].width(); items[i].Kind {
		case Slice, NewAxis:
			rank++
		case Ellipsis:
			ellipses++
		case Integer, Indices:
		}
	}
	if rank += spare; spare < 0 || ellipses > 1 || rank > maxRank {
		return nil
	}
	v, from, to := a.derived(rank), 0, 0
	for i := range items {
		it := &items[i]
		if picking != nil {
			picking.note(items, i, from, to)
		}
		switch {
		case it.Kind == Integer && fromStart(it.Start, a.shape[from]) >= 0:
			v.offset += fromStart(it.Start, a.shape[from]) * a.strides[from]
			from++
		case it.Kind == Slice && it.Step != 0:
			first, step, count := direct.Clipped(it.Start, it.Stop, it.Step, a.shape[from])
			v.offset, v.shape[to], v.strides[to] = v.offset+first*a.strides[from], count, step*a.strides[from]
			from, to = from+1, to+1
		case it.Kind == NewAxis:
			v.shape[to], v.strides[to] = 1, 0
			to++
		case it.Kind == Ellipsis:
			for end := from + spare; from < end; from, to = from+1, to+1 {
				v.shape[to], v.strides[to] = a.shape[from], a.strides[from]
			}
		case it.Kind == Indices:
			from += it.width()
		default:
			v.Release()
			return nil
		}
	}
	for ; to < rank; from, to = from+1, to+1 {
		v.shape[to], v.strides[to] = a.shape[from], a.strides[from]
	}
	if v.size = resident.Count(v.shape); v.size == 0 {
		v.offset = 0
	}
	return v
}

// Move is a place in a's buffer, moved to an index of an axis. It is false if that is out of range.
// The first element is at place 0.
func (a *Array) Move(place, axis, index int) (int, bool) {
	if index < 0 {
		index += a.shape[axis]
	}
	return place + index*a.strides[axis], uint(index) < uint(a.shape[axis])
}

// Get is the element at a place, unless that is best left to a job.
func (a *Array) Get(place int) (_ resident.Bits, ok bool) {
	if a.buffer.data == nil {
		a.isPiecemeal(1)
	}
	return a.GetResident(place)
}

// GetResident is [Array.Get] where there is nothing else to do. It never fails.
func (a *Array) GetResident(place int) (_ resident.Bits, ok bool) {
	b := a.buffer
	if b.data == nil {
		return resident.Bits{}, false
	}
	a.space.reads++
	b.lastRead = a.space.reads
	return resident.Load(b.data, a.offset+place, a.dtype.Size()), true
}

// Peek is the first element of an array that has just been made, and is not lazy.
func (a *Array) Peek() resident.Bits {
	if a.buffer.data == nil {
		a.buffer.fetch(a.space)
	}
	return resident.Load(a.buffer.data, a.offset, a.dtype.Size())
}

// Set changes the element at a place, unless that is best left to a job.
func (a *Array) Set(place int, bits resident.Bits) bool {
	if a.readOnly || a.buffer.data == nil && !a.isPiecemeal(1) {
		return false
	}
	a.space.willWrite(a.buffer)
	resident.Store(a.buffer.data, a.offset+place, a.dtype.Size(), bits)
	return true
}

// SetResident is [Array.Set] where there is nothing else to do. It never fails.
func (a *Array) SetResident(place int, bits resident.Bits) bool {
	return a.buffer.data != nil && !a.buffer.isShared() && a.Set(place, bits)
}
