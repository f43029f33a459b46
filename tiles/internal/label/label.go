// Package label numbers the connected parts of a mask, and finds where those of two slabs touch.
package label

import (
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Neighbours lists the steps to the adjacent elements that come earlier. A step has -1, 0 or 1 for each axis.
type Neighbours [][]int

// neighbour is a step as one row sees it.
type neighbour struct{ offset, across int }

// eachRow visits the runs along the last axis from a first one, with the steps that stay within the other axes.
func (n Neighbours) eachRow(shape []int, first int, visit func(start int, near []neighbour)) {
	last := len(shape) - 1
	strides, near := nd.RowMajor(make([]int, len(shape)), shape), make([]neighbour, 0, len(n))
	for start, size := first, nd.Count(shape); start < size; start += shape[last] {
		near = near[:0]
		for _, step := range n {
			offset, inside := step[last], true
			for axis, by := range step[:last] {
				index := start/strides[axis]%shape[axis] + by
				offset, inside = offset+by*strides[axis], inside && index >= 0 && index < shape[axis]
			}
			if inside {
				near = append(near, neighbour{offset, step[last]})
			}
		}
		visit(start, near)
	}
}

// Number gives each part a label from 1, in the order of their first elements. The mask is packed,
// and parents has room for one more label than there are elements.
func (n Neighbours) Number(out []int32, mask []byte, shape []int, parents []int32) {
	sets, width := append(forest(parents[:0]), 0), shape[len(shape)-1]
	n.eachRow(shape, 0, func(start int, near []neighbour) {
		for x, set := range mask[start : start+width] {
			var label int32
			if set == 0 {
				out[start+x] = 0
				continue
			}
			for _, step := range near {
				if uint(x+step.across) >= uint(width) {
					continue
				}
				if other := out[start+x+step.offset]; label == 0 {
					label = other
				} else if other != 0 && other != label {
					label = sets.join(label, other)
				}
			}
			if label == 0 {
				label = int32(len(sets))
				sets = append(sets, label)
			}
			out[start+x] = label
		}
	})
	sets.renumber()
	for i, label := range out {
		out[i] = sets[label]
	}
}

// Links lists the distinct pairs of labels that touch across two planes, of which
// the first ends a slab and the second begins the next. The first's label is in the high half.
func (n Neighbours) Links(planes []int32, shape []int) []int64 {
	var links []int64
	width, plane := shape[len(shape)-1], len(planes)/2
	crossing := slices.DeleteFunc(slices.Clone(n), func(step []int) bool { return step[0] == 0 })
	crossing.eachRow(shape, plane, func(start int, near []neighbour) {
		for x, label := range planes[start : start+width] {
			for _, step := range near {
				if label == 0 || uint(x+step.across) >= uint(width) {
					continue
				}
				other := planes[start+x+step.offset]
				link := int64(other)<<32 | int64(label)
				if other != 0 && (len(links) == 0 || links[len(links)-1] != link) {
					links = append(links, link)
				}
			}
		}
	})
	slices.Sort(links)
	return slices.Compact(links)
}

// forest has each label's parent, which is no greater. A root is its own.
type forest []int32

func (f forest) root(label int32) int32 {
	for f[label] != label {
		f[label] = f[f[label]]
		label = f[label]
	}
	return label
}

func (f forest) join(a, b int32) int32 {
	a, b = f.root(a), f.root(b)
	f[max(a, b)] = min(a, b)
	return min(a, b)
}

// renumber replaces each parent by the rank of its root among the roots.
func (f forest) renumber() {
	roots := int32(0)
	for label, parent := range f {
		if int(parent) == label {
			f[label], roots = roots, roots+1
		} else {
			f[label] = f[parent]
		}
	}
}
