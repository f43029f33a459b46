package tiles

import (
	"fmt"
	"slices"
	"strings"
)

// Extent is a rectangle of an array's index space: along each axis, the indices
// from Lo up to but excluding Hi.
type Extent struct {
	Lo, Hi []int
}

// Whole is the extent of a whole array.
func Whole(shape ...int) Extent {
	return Extent{Lo: make([]int, len(shape)), Hi: slices.Clone(shape)}
}

// Shape is e's length along each axis.
func (e Extent) Shape() []int {
	shape := make([]int, len(e.Lo))
	for axis := range shape {
		shape[axis] = max(e.Hi[axis]-e.Lo[axis], 0)
	}
	return shape
}

// Size is the number of elements in e.
func (e Extent) Size() int {
	n := 1
	for axis, lo := range e.Lo {
		n *= max(e.Hi[axis]-lo, 0)
	}
	return n
}

// Intersect is the part of e that lies in other. Its size is 0 if they do not meet.
func (e Extent) Intersect(other Extent) Extent {
	both := Extent{Lo: slices.Clone(e.Lo), Hi: slices.Clone(e.Hi)}
	for axis := range both.Lo {
		both.Lo[axis] = max(both.Lo[axis], other.Lo[axis])
		both.Hi[axis] = max(min(both.Hi[axis], other.Hi[axis]), both.Lo[axis])
	}
	return both
}

// meets reports whether e and other share an element.
func (e Extent) meets(other Extent) bool {
	for axis, lo := range e.Lo {
		if max(lo, other.Lo[axis]) >= min(e.Hi[axis], other.Hi[axis]) {
			return false
		}
	}
	return true
}

// String writes e as NumPy's slices: [0:4, 8:16].
func (e Extent) String() string {
	parts := make([]string, len(e.Lo))
	for axis, lo := range e.Lo {
		parts[axis] = fmt.Sprintf("%d:%d", lo, e.Hi[axis])
	}
	return "[" + strings.Join(parts, ", ") + "]"
}
