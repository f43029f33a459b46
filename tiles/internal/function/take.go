package function

import (
	"fmt"
	"math/bits"
	"slices"
	"sync"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// bindTakeRows picks along the first axis, at the int64 positions down the first axis of its second argument.
// It reads each row from the tile that holds it.
func bindTakeRows(spec Spec) (Func, error) {
	if err := spec.check(2, 0); err != nil {
		return Func{}, err
	}
	switch spec.Out.DType.Size() {
	case 1:
		return takeRows[uint8](), nil
	case 2:
		return takeRows[uint16](), nil
	case 4:
		return takeRows[uint32](), nil
	case 8:
		return takeRows[uint64](), nil
	}
	return takeRows[complex128](), nil
}

func takeRows[T word]() Func {
	stacks := sync.Pool{New: func() any { return new(rowStack[T]) }}
	return Func{Piecewise: true, Run: func(b *Block) error {
		s, _ := stacks.Get().(*rowStack[T])
		defer stacks.Put(s)
		s.first, s.count = b.ArgsAt[0][0], b.Args[0].Shape[0]
		for _, top := range b.Pieces {
			if top.At[0] <= s.first && s.first < top.end() && s.load(b, top) && !s.pick(b) {
				return fmt.Errorf("%w: an index lies outside [%d, %d) along axis 0", nd.ErrIndex, s.first, s.first+s.count)
			}
		}
		return nil
	}}
}

func (p Piece) end() int { return p.At[0] + p.View.Shape[0] }

// rowSource is a piece, cut to the block along its later axes.
type rowSource[T word] struct {
	data []T
	// Row i begins at origin + i·stride, for i up to end.
	origin, stride, end int
	// loops go through a row of the output and of the piece. If they make one run, it has that length.
	loops []loop
	run   int
}

// cut also returns where the piece's part begins in the output, unless it has none.
func (s *rowSource[T]) cut(b *Block, p Piece) (start int, overlaps bool) {
	v := &p.View
	*s = rowSource[T]{data: nd.As[T](v.Data), origin: v.Offset - p.At[0]*v.Strides[0], stride: v.Strides[0], end: p.end(), loops: s.loops[:0]}
	start = b.Out.Offset
	for axis := 1; axis < len(v.Shape); axis++ {
		wanted := b.ArgsAt[0][axis]
		lo, hi := max(wanted, p.At[axis]), min(wanted+b.Out.Shape[axis], p.At[axis]+v.Shape[axis])
		if lo >= hi {
			return 0, false
		}
		start += (lo - wanted) * b.Out.Strides[axis]
		s.origin += (lo - p.At[axis]) * v.Strides[axis]
		s.loops = nest(s.loops, loop{hi - lo, place{b.Out.Strides[axis], v.Strides[axis]}})
	}
	switch {
	case len(s.loops) == 0:
		s.run = 1
	case len(s.loops) == 1 && s.loops[0].step == place{1, 1}:
		s.run = s.loops[0].n
	}
	return start, true
}

// rowStack is the pieces that continue one another along the first axis. It keeps its memory from block to block.
type rowStack[T word] struct {
	sources      []rowSource[T]
	first, count int // the rows that may be picked
	start        int // of the stack's part of the output
	// A row's high bits give a source that is the right one, or just before it.
	guesses []int32
	shift   int
}

// load takes the pieces from top down, and reports whether they hold any part of the block.
func (f *rowStack[T]) load(b *Block, top Piece) (overlaps bool) {
	f.sources = f.sources[:0]
	for _, p := range b.Pieces {
		if p.At[0] < top.At[0] || p.At[0] >= f.first+f.count || !slices.Equal(p.At[1:], top.At[1:]) {
			continue
		}
		f.sources = slices.Grow(f.sources, 1)[:len(f.sources)+1]
		if f.start, overlaps = f.sources[len(f.sources)-1].cut(b, p); !overlaps {
			return false
		}
	}
	slices.SortFunc(f.sources, func(x, y rowSource[T]) int { return x.end - y.end })
	f.guesses, f.shift = f.guesses[:0], bits.Len(uint(f.count/len(f.sources)/16))
	for row, at := f.first, 0; row < f.first+f.count; row += 1 << f.shift {
		for f.sources[at].end <= row {
			at++
		}
		f.guesses = append(f.guesses, int32(at))
	}
	return true
}

// find gives nil for a row that is out of range.
func (f *rowStack[T]) find(row int) *rowSource[T] {
	if uint(row-f.first) >= uint(f.count) {
		return nil
	}
	at := f.guesses[(row-f.first)>>f.shift]
	for f.sources[at].end <= row {
		at++
	}
	return &f.sources[at]
}

// pick fills the stack's part of the output, and reports whether every position was in range.
func (f *rowStack[T]) pick(b *Block) bool {
	out, positions := nd.As[T](b.Out.Data), nd.As[int64](b.Args[1].Data)
	next, step, to, pitch := b.Args[1].Offset, b.Args[1].Strides[0], f.start, b.Out.Strides[0]
	var firsts [256]*T
	var found [len(firsts)]*rowSource[T]
	for left := b.Out.Shape[0]; left > 0; left -= len(firsts) {
		batch := firsts[:min(left, len(firsts))]
		for i := range batch {
			row := int(positions[next+i*step])
			if found[i] = f.find(row); found[i] == nil {
				return false
			}
			batch[i] = &found[i].data[found[i].origin+row*found[i].stride]
		}
		// A loop this short waits for many rows at once, and brings their first lines into the cache.
		for i, first := range batch {
			out[to+i*pitch] = *first
		}
		for i := 0; i < len(batch) && f.sources[0].run != 1; i++ {
			found[i].copyRow(out, to+i*pitch, int(positions[next+i*step]))
		}
		next, to = next+len(batch)*step, to+len(batch)*pitch
	}
	return true
}

func (s *rowSource[T]) copyRow(out []T, to, row int) {
	from := s.origin + row*s.stride
	if s.run > 0 {
		copy(out[to:to+s.run], s.data[from:])
		return
	}
	eachRow(s.loops, place{to, from}, func(at place, row loop) {
		for i := range row.n {
			out[at[0]+i*row.step[0]] = s.data[at[1]+i*row.step[1]]
		}
	})
}
