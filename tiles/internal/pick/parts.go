package pick

import (
	"slices"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Parts are arrays that share out the items of x, as its tiles do. They keep their memory from use to use.
type Parts struct {
	parts []part
	size  int // of an element
}

type part struct {
	data  []byte
	outer []loop
	row   loop
}

// A Spot is where an item begins among the [Parts].
type Spot struct {
	first        unsafe.Pointer
	part, offset int
}

// Spot is for an offset into the data of the part that was appended at some turn.
func (p *Parts) Spot(part, offset int) Spot {
	// Parts hold whole elements, so the first byte's bounds are those of all.
	return Spot{unsafe.Pointer(&p.parts[part].data[offset*p.size]), part, offset}
}

// Reset lets go of the parts.
func (p *Parts) Reset() {
	for i := range p.parts {
		p.parts[i].data = nil
	}
	p.parts = p.parts[:0]
}

// Append adds a part, whose items will go to a list.
func (p *Parts) Append(list, x *nd.View) {
	p.parts = slices.Grow(p.parts, 1)[:len(p.parts)+1]
	last := &p.parts[len(p.parts)-1]
	last.data, p.size = x.Data, list.DType.Size()
	last.outer, last.row = pop(itemLoops(last.outer[:0], x, list))
}

// Gather sets the list's items from first on to those at some spots, which should be few enough to stay in the cache.
func (p *Parts) Gather(list *nd.View, spots []Spot, first int) {
	// A call through a kernel would move the spots to the heap.
	switch at, step := list.Offset+first*list.Strides[0], list.Strides[0]; p.size {
	case 1:
		collect(words[uint8](list.Data), p.parts, spots, at, step)
	case 2:
		collect(words[uint16](list.Data), p.parts, spots, at, step)
	case 4:
		collect(words[uint32](list.Data), p.parts, spots, at, step)
	case 8:
		collect(words[uint64](list.Data), p.parts, spots, at, step)
	default:
		collect(words[[2]uint64](list.Data), p.parts, spots, at, step)
	}
}

func collect[T word](list []T, parts []part, spots []Spot, at, step int) {
	firsts(list, spots, at, step)
	for i := 0; i < len(spots) && parts[0].row.n > 1; i++ {
		from := &parts[spots[i].part]
		x, row := words[T](from.data), &from.row
		if len(from.outer) == 0 {
			copyRow(list, x, at+i*step, spots[i].offset, row.n, row.step.list, row.step.x)
			continue
		}
		eachPlace(from.outer, place{x: spots[i].offset, list: at + i*step}, func(at place) {
			copyRow(list, x, at.list, at.x, row.n, row.step.list, row.step.x)
		})
	}
}

// firsts copies each item's first element. A loop this short waits for many at once, and brings their lines into the cache.
//
//go:noinline
func firsts[T word](list []T, spots []Spot, at, step int) {
	for i := range spots {
		list[at] = *(*T)(spots[i].first)
		at += step
	}
}
