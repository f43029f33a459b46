package pick

import (
	"slices"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Parts are arrays that share out the items of x, as its tiles do. They keep their memory from use to use.
type Parts struct{ parts []part }

type part struct {
	data  []byte
	outer []loop
	row   loop
}

// A Spot is an offset into the data of one of the [Parts].
type Spot struct{ Part, Offset int }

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
	last.data = x.Data
	last.outer, last.row = pop(itemLoops(last.outer[:0], x, list))
}

// Gather sets the list's items from first on to those at some spots, which should be few enough to stay in the cache.
func (p *Parts) Gather(list *nd.View, spots []Spot, first int) {
	movers[list.DType.Size()].collect(p, list.Data, list.Offset+first*list.Strides[0], list.Strides[0], spots)
}

func (moves[T]) collect(p *Parts, listBytes []byte, at, step int, spots []Spot) {
	list, parts := words[T](listBytes), p.parts
	firsts(list, parts, spots, at, step)
	for i := 0; i < len(spots) && parts[0].row.n > 1; i++ {
		from := &parts[spots[i].Part]
		x, row := words[T](from.data), &from.row
		if len(from.outer) == 0 {
			copyRow(list, x, at+i*step, spots[i].Offset, row.n, row.step.list, row.step.x)
			continue
		}
		eachPlace(from.outer, place{x: spots[i].Offset, list: at + i*step}, func(at place) {
			copyRow(list, x, at.list, at.x, row.n, row.step.list, row.step.x)
		})
	}
}

// firsts copies each item's first element. A loop this short waits for many at once, and brings their lines into the cache.
//
//go:noinline
func firsts[T word](list []T, parts []part, spots []Spot, at, step int) {
	for _, spot := range spots {
		// Parts hold whole elements, so the first byte's bounds are those of all.
		list[at] = *(*T)(unsafe.Pointer(&parts[spot.Part].data[spot.Offset*int(unsafe.Sizeof(list[0]))]))
		at += step
	}
}
