// Package pick moves elements between an array and a list of places in it.
//
// A list of offsets names items of x, each a view of the same shape. The other array has an item for each
// along its first axis, whose length and stride in x do not count. The caller has checked the offsets.
package pick

import "github.com/troupe-array/troupe/tiles/internal/nd"

// loop is one axis of an item, with its strides in x and in the list.
type loop struct{ n, x, list int }

// walk is the way through a list of items.
type walk struct {
	offsets []int64
	// step is the list's stride from one item to the next.
	step int
	// inner is the item's shortest stride in x, and outer has its other axes.
	inner loop
	outer []loop
}

// usualRank is the number of loops that a walk keeps on the stack.
const usualRank = 6

func newWalk(room []loop, x, list *nd.View, offsets []int64) walk {
	for axis := 1; axis < len(list.Shape); axis++ {
		next, last := loop{list.Shape[axis], x.Strides[axis], list.Strides[axis]}, len(room)-1
		switch {
		case next.n == 1:
		case last >= 0 && room[last].x == next.n*next.x && room[last].list == next.n*next.list:
			room[last] = loop{room[last].n * next.n, next.x, next.list}
		default:
			room = append(room, next)
		}
	}
	w := walk{offsets: offsets, step: list.Strides[0], inner: loop{1, 1, 1}}
	if last := len(room) - 1; last >= 0 {
		w.inner, w.outer = room[last], room[:last]
	}
	return w
}

// byRows reports whether to move an item's rows whole, and not to go through the offsets for each of its elements.
func (w *walk) byRows() bool {
	const shortRow = 4
	return w.inner.n > len(w.offsets) || w.inner.n > shortRow && max(w.inner.x, -w.inner.x) <= shortRow
}

// word stands for any element of its size.
type word interface {
	uint8 | uint16 | uint32 | uint64 | [2]uint64
}

// Gather sets out's items from first on to those of x at the offsets.
func Gather(out, x *nd.View, offsets []int64, first int) {
	var room [usualRank]loop
	w := newWalk(room[:0], x, out, offsets)
	w.move(x, out, out.Offset+first*w.step, false)
}

// Scatter sets x's items at the offsets to those of values. Where an offset repeats, the last wins.
func Scatter(x, values *nd.View, offsets []int64) {
	var room [usualRank]loop
	w := newWalk(room[:0], x, values, offsets)
	w.move(x, values, values.Offset, true)
}

func (w *walk) move(x, list *nd.View, first int, scatter bool) {
	switch x.DType.Size() {
	case 1:
		move(w, w.outer, words[uint8](x.Data), words[uint8](list.Data), x.Offset, first, scatter)
	case 2:
		move(w, w.outer, words[uint16](x.Data), words[uint16](list.Data), x.Offset, first, scatter)
	case 4:
		move(w, w.outer, words[uint32](x.Data), words[uint32](list.Data), x.Offset, first, scatter)
	case 8:
		move(w, w.outer, words[uint64](x.Data), words[uint64](list.Data), x.Offset, first, scatter)
	default:
		move(w, w.outer, words[[2]uint64](x.Data), words[[2]uint64](list.Data), x.Offset, first, scatter)
	}
}

func move[T word](w *walk, outer []loop, x, list []T, base, first int, scatter bool) {
	row := w.inner
	switch {
	case len(outer) > 0:
		for i := range outer[0].n {
			move(w, outer[1:], x, list, base+i*outer[0].x, first+i*outer[0].list, scatter)
		}
	case w.byRows():
		for i, offset := range w.offsets {
			if at, item := base+int(offset), first+i*w.step; scatter {
				copyRow(x, list, at, item, row.n, row.x, row.list)
			} else {
				copyRow(list, x, item, at, row.n, row.list, row.x)
			}
		}
	default:
		// A band of offsets stays in the cache, with the lines that it names, while the row's elements go by.
		const band = 512
		for done := 0; done < len(w.offsets); done += band {
			offsets := w.offsets[done:min(done+band, len(w.offsets))]
			for j := range row.n {
				if at, item := base+j*row.x, first+j*row.list+done*w.step; scatter {
					scatterElements(x, list, offsets, at, item, w.step)
				} else {
					gatherElements(x, list, offsets, at, item, w.step)
				}
			}
		}
	}
}

func copyRow[T word](to, from []T, at, next, n, toStep, fromStep int) {
	if toStep == 1 && fromStep == 1 {
		copy(to[at:at+n], from[next:next+n])
		return
	}
	for range n {
		to[at] = from[next]
		at, next = at+toStep, next+fromStep
	}
}

func gatherElements[T word](x, list []T, offsets []int64, base, at, step int) {
	for _, offset := range offsets {
		list[at] = x[base+int(offset)]
		at += step
	}
}

func scatterElements[T word](x, list []T, offsets []int64, base, at, step int) {
	for _, offset := range offsets {
		x[base+int(offset)] = list[at]
		at += step
	}
}

// Add is [Scatter], but adds each value to its element. It does nothing, and reports false, for a rare dtype.
func Add(x, values *nd.View, offsets []int64) bool {
	var room [usualRank]loop
	w := newWalk(room[:0], x, values, offsets)
	switch x.DType {
	case nd.Float64:
		add(&w, w.outer, nd.As[float64](x.Data), nd.As[float64](values.Data), x.Offset, values.Offset)
	case nd.Float32:
		add(&w, w.outer, nd.As[float32](x.Data), nd.As[float32](values.Data), x.Offset, values.Offset)
	case nd.Int64, nd.Uint64:
		add(&w, w.outer, nd.As[int64](x.Data), nd.As[int64](values.Data), x.Offset, values.Offset)
	case nd.Int32, nd.Uint32:
		add(&w, w.outer, nd.As[int32](x.Data), nd.As[int32](values.Data), x.Offset, values.Offset)
	default:
		return false
	}
	return true
}

func add[T float32 | float64 | int32 | int64](w *walk, outer []loop, x, values []T, base, first int) {
	switch row := w.inner; {
	case len(outer) > 0:
		for i := range outer[0].n {
			add(w, outer[1:], x, values, base+i*outer[0].x, first+i*outer[0].list)
		}
	case row.n == 1:
		for _, offset := range w.offsets {
			x[base+int(offset)] += values[first]
			first += w.step
		}
	default:
		for i, offset := range w.offsets {
			for j := range row.n {
				x[base+int(offset)+j*row.x] += values[first+i*w.step+j*row.list]
			}
		}
	}
}

// Each visits the place of each element in x and in values. Those of one element come in the offsets' order.
func Each(x, values *nd.View, offsets []int64, visit func(at, from int)) {
	w := newWalk(nil, x, values, offsets)
	var descend func(loops []loop, base, first int)
	descend = func(loops []loop, base, first int) {
		if len(loops) == 0 {
			for i, offset := range offsets {
				visit(base+int(offset), first+i*w.step)
			}
			return
		}
		for i := range loops[0].n {
			descend(loops[1:], base+i*loops[0].x, first+i*loops[0].list)
		}
	}
	descend(append(w.outer, w.inner), x.Offset, values.Offset)
}
