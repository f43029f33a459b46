package pick

import (
	"math"
	"sync"

	"github.com/troupe-array/troupe/tiles/internal/combine"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// place is an offset, or a stride, in x, in the list and in the positions.
type place struct{ x, list, index int }

func (p place) plus(n int, step place) place {
	return place{p.x + n*step.x, p.list + n*step.list, p.index + n*step.index}
}

// loop is one axis of the list.
type loop struct {
	n    int
	step place
}

const (
	// usualRank is the number of loops that a walk keeps on the stack.
	usualRank = 6
	// A band of positions stays in the cache, with the lines that it names, while a row's elements go by.
	band = 512
	// Starting a row of up to shortRow elements costs more than they do. So it is for shortRun, if each has its own position.
	shortRow, shortRun = 4, 12
)

// nest adds an inner loop, which it merges with the one before where the strides allow.
func nest(loops []loop, next loop) []loop {
	switch last := len(loops) - 1; {
	case next.n == 1:
		return loops
	case last >= 0 && loops[last].step == (place{}).plus(next.n, next.step):
		loops[last] = loop{loops[last].n * next.n, next.step}
		return loops
	}
	return append(loops, next)
}

// pop takes off the innermost loop. There is always one more, of one turn.
func pop(loops []loop) ([]loop, loop) {
	if last := len(loops) - 1; last >= 0 {
		return loops[:last], loops[last]
	}
	return nil, loop{n: 1}
}

// itemLoops appends the axes after the first.
func itemLoops(loops []loop, x, list *nd.View) []loop {
	for axis := 1; axis < len(list.Shape); axis++ {
		loops = nest(loops, loop{list.Shape[axis], place{x: x.Strides[axis], list: list.Strides[axis]}})
	}
	return loops
}

func eachPlace(loops []loop, at place, visit func(at place)) {
	if len(loops) == 0 {
		visit(at)
		return
	}
	for i := range loops[0].n {
		eachPlace(loops[1:], at.plus(i, loops[0].step), visit)
	}
}

// An interval is the positions that x has.
type interval struct{ first, count int }

// anywhere is the interval of offsets that have been checked, and nowhere lies outside it.
var anywhere = interval{-math.MaxInt / 4, math.MaxInt / 2}

const nowhere = math.MinInt64

// A walk hands its two innermost loops to a kernel, in runs.
type walk struct {
	kernel    kernel
	op        combine.Op
	x, list   []byte
	positions []int64
	interval
	// stride is that of x from one position to the next.
	stride     int
	items, row loop
	// room holds a band of offsets, unless the positions serve as they lie.
	room   *[band]int64
	missed bool
}

var rooms = sync.Pool{New: func() any { return new([band]int64) }}

func walkOffsets(k kernel, op combine.Op, x, list *nd.View, offsets []int64, first int) {
	var room [usualRank]loop
	outer, row := pop(itemLoops(room[:0], x, list))
	w := walk{
		kernel: k, op: op, x: x.Data, list: list.Data, positions: offsets, interval: anywhere, stride: 1,
		items: loop{len(offsets), place{list: list.Strides[0], index: 1}}, row: row,
	}
	eachPlace(outer, place{x: x.Offset + anywhere.first, list: list.Offset + first*list.Strides[0]}, w.plane)
}

func (i Index) walk(k kernel, op combine.Op, x, list *nd.View) (all bool) {
	var room [usualRank]loop
	outer := room[:0]
	for axis, n := range list.Shape {
		if n == 0 {
			return true
		}
		step := place{list: list.Strides[axis], index: broadcastStride(i.Positions, axis)}
		if axis != i.Axis {
			step.x = broadcastStride(x, axis)
		}
		outer = nest(outer, loop{n, step})
	}
	w := walk{
		kernel: k, op: op, x: x.Data, list: list.Data, positions: nd.As[int64](i.Positions.Data),
		interval: interval{i.First, x.Shape[i.Axis]}, stride: x.Strides[i.Axis], row: loop{n: 1},
	}
	outer, w.items = pop(outer)
	if rest, before := pop(outer); w.items.step.index == 0 || w.items.n <= shortRun && before.n > w.items.n {
		outer, w.items, w.row = rest, before, w.items
	}
	if w.stride != 1 || w.items.step.x != 0 || w.items.step.index != 1 {
		w.room, _ = rooms.Get().(*[band]int64)
		defer rooms.Put(w.room)
	}
	eachPlace(outer, place{x.Offset, list.Offset, i.Positions.Offset}, w.plane)
	return !w.missed
}

// broadcastStride is v's stride along an axis, or 0 if one element serves the whole axis.
func broadcastStride(v *nd.View, axis int) int {
	if axis >= len(v.Shape) || v.Shape[axis] == 1 {
		return 0
	}
	return v.Strides[axis]
}

// plane goes through the items and their rows: by whole rows, or else through a band of items for each element of the row.
func (w *walk) plane(start place) {
	row := w.row
	shared := row.step.index == 0
	byRows := shared && (row.n > w.items.n || row.n > shortRow && max(row.step.x, -row.step.x) <= shortRow)
	length := band
	if row.n == 1 && w.room == nil {
		length = w.items.n
	}
	for done := 0; done < w.items.n; done += length {
		at, n := start.plus(done, w.items.step), min(length, w.items.n-done)
		if w.items.step.index == 0 && w.items.n > 1 {
			w.alongItems(at, n)
			continue
		}
		r := w.runAt(at, n)
		if byRows {
			w.missed = !w.kernel.rows(w.op, w.x, w.list, r, row) || w.missed
			continue
		}
		for j := range row.n {
			if j > 0 && !shared {
				r = w.runAt(at.plus(j, row.step), n)
			}
			w.missed = !w.kernel.elements(w.op, w.x, w.list, r) || w.missed
			r.x, r.list = r.x+row.step.x, r.list+row.step.list
		}
	}
}

// alongItems serves n items that share their positions, as a few channels of many pixels do. Each element of the row is one strided copy.
func (w *walk) alongItems(at place, n int) {
	for j := range w.row.n {
		w.missed = !w.kernel.rows(w.op, w.x, w.list, w.runAt(at.plus(j, w.row.step), 1), loop{n, w.items.step}) || w.missed
	}
}

// runAt is n items.
func (w *walk) runAt(at place, n int) run {
	r := run{interval: w.interval, x: at.x, list: at.list, step: w.items.step.list}
	if w.room == nil {
		r.positions = w.positions[at.index:][:n]
		return r
	}
	r.positions, r.interval, r.x = w.room[:n], anywhere, at.x+anywhere.first
	findOffsets(r.positions, w.positions, at.index, w)
	return r
}

//go:noinline
func findOffsets(offsets, positions []int64, next int, w *walk) {
	first, count, stride, step, from := w.first, uint(w.count), w.stride, w.items.step, 0
	for i := range offsets {
		p := int(positions[next]) - first
		offset := int64(from + p*stride)
		if uint(p) >= count {
			offset = nowhere
		}
		offsets[i], from, next = offset, from+step.x, next+step.index
	}
}
