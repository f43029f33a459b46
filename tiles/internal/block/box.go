package block

import "github.com/troupe-array/troupe/tiles/internal/nd"

// Box is a rectangle of an index space, from Lo up to but excluding Hi.
type Box struct {
	Lo, Hi []int
}

// ints hands out small slices from a few allocations.
type ints struct{ free []int }

func (a *ints) take(n int) []int {
	if len(a.free) < n {
		a.free = make([]int, max(n, 64))
	}
	taken := a.free[:n:n]
	a.free = a.free[n:]
	return taken
}

func (a *ints) box(rank int) Box { return Box{a.take(rank), a.take(rank)} }

func (a *ints) view(t nd.DType, rank int) nd.View {
	return nd.View{DType: t, Shape: a.take(rank), Strides: a.take(rank)}
}

func (b Box) set(from Box) {
	for axis := range b.Lo {
		b.Lo[axis], b.Hi[axis] = from.Lo[axis], from.Hi[axis]
	}
}

func (b Box) size() int {
	n := 1
	for axis, lo := range b.Lo {
		n *= max(b.Hi[axis]-lo, 0)
	}
	return n
}

// widen makes b the smallest box that holds other too.
func (b Box) widen(other Box) {
	for axis := range b.Lo {
		b.Lo[axis], b.Hi[axis] = min(b.Lo[axis], other.Lo[axis]), max(b.Hi[axis], other.Hi[axis])
	}
}

// narrow makes b the part of itself that lies in other.
func (b Box) narrow(other Box) {
	for axis := range b.Lo {
		b.Lo[axis] = max(b.Lo[axis], other.Lo[axis])
		b.Hi[axis] = max(min(b.Hi[axis], other.Hi[axis]), b.Lo[axis])
	}
}

func (b Box) holds(other Box) bool {
	for axis := range b.Lo {
		if other.Lo[axis] < b.Lo[axis] || other.Hi[axis] > b.Hi[axis] {
			return false
		}
	}
	return true
}

// window makes to the part of from that holds box, where from begins at origin.
func window(to *nd.View, from nd.View, origin []int, box Box) {
	to.Data, to.Offset = from.Data, from.Offset
	for axis, lo := range box.Lo {
		to.Offset += (lo - origin[axis]) * from.Strides[axis]
		to.Shape[axis], to.Strides[axis] = box.Hi[axis]-lo, from.Strides[axis]
	}
}

// pack makes to a row-major view of data with the box's shape.
func pack(to *nd.View, data []byte, box Box) {
	for axis, lo := range box.Lo {
		to.Shape[axis] = max(box.Hi[axis]-lo, 0)
	}
	to.Data, to.Offset = data, 0
	nd.RowMajor(to.Strides, to.Shape)
}

// pick makes to a view over a box of the reader's space, with the element of from
// that the spans name at each position. from begins at origin.
func pick(to *nd.View, from nd.View, origin []int, spans []span, box Box) {
	to.Data, to.Offset = from.Data, from.Offset
	for axis, lo := range box.Lo {
		to.Shape[axis], to.Strides[axis] = box.Hi[axis]-lo, 0
	}
	for axis := range spans {
		s, stride := &spans[axis], from.Strides[axis]
		first := s.lo - origin[axis]
		for _, t := range s.terms {
			first += t.step * box.Lo[t.axis]
			to.Strides[t.axis] += t.step * stride
		}
		to.Offset += first * stride
	}
}
