package function

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// bindTakeRows picks along the first axis, at the int64 positions down the first axis of its second argument.
// It reads each row from the tile that holds it.
func bindTakeRows(spec Spec) (Func, error) {
	if err := spec.check(2, 0); err != nil {
		return Func{}, err
	}
	pick := pickRows[uint64]
	switch spec.Out.DType.Size() {
	case 1:
		pick = pickRows[uint8]
	case 2:
		pick = pickRows[uint16]
	case 4:
		pick = pickRows[uint32]
	}
	return Func{Piecewise: true, Run: func(b *Block) error {
		first, end := b.ArgsAt[0][0], b.ArgsAt[0][0]+b.Args[0].Shape[0]
		for _, top := range b.Pieces {
			if top.At[0] <= first && first < top.end() && !pick(b, stackUnder(top, b.Pieces, end)) {
				return fmt.Errorf("%w: an index lies outside [%d, %d) along axis 0", nd.ErrIndex, first, end)
			}
		}
		return nil
	}}, nil
}

func (p Piece) end() int { return p.At[0] + p.View.Shape[0] }

// stackUnder lists in order the pieces that continue one along the first axis, up to an end.
func stackUnder(top Piece, pieces []Piece, end int) []Piece {
	stack := slices.DeleteFunc(slices.Clone(pieces), func(p Piece) bool {
		return p.At[0] < top.At[0] || p.At[0] >= end || !slices.Equal(p.At[1:], top.At[1:])
	})
	slices.SortFunc(stack, func(a, b Piece) int { return a.At[0] - b.At[0] })
	return stack
}

// rowSource is a piece, cut to the block along its later axes.
type rowSource[T word] struct {
	data []T
	// Row i begins at origin + i·stride, for i up to end.
	origin, stride, end int
	// loops go through a row of the output and of the piece. If they make one run, it has that length.
	loops []loop
	run   int
}

// newRowSource also returns where the piece's part begins in the output, unless it has none.
func newRowSource[T word](b *Block, p Piece) (s rowSource[T], start int, overlaps bool) {
	v := &p.View
	s = rowSource[T]{data: nd.As[T](v.Data), origin: v.Offset - p.At[0]*v.Strides[0], stride: v.Strides[0], end: p.end()}
	start = b.Out.Offset
	for axis := 1; axis < len(v.Shape); axis++ {
		wanted := b.ArgsAt[0][axis]
		lo, hi := max(wanted, p.At[axis]), min(wanted+b.Out.Shape[axis], p.At[axis]+v.Shape[axis])
		if lo >= hi {
			return s, 0, false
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
	return s, start, true
}

// rowFinder finds the source of a row.
type rowFinder[T word] struct {
	sources      []rowSource[T]
	first, count int
	// A row's high bits give a source that is the right one, or just before it.
	guesses []int32
	shift   int
}

func newRowFinder[T word](sources []rowSource[T], first, count int) *rowFinder[T] {
	f := &rowFinder[T]{sources: sources, first: first, count: count, shift: bits.Len(uint(count / len(sources) / 16))}
	for row, at := first, 0; row < first+count; row += 1 << f.shift {
		for sources[at].end <= row {
			at++
		}
		f.guesses = append(f.guesses, int32(at))
	}
	return f
}

// find gives nil for a row that is out of range.
func (f *rowFinder[T]) find(row int) *rowSource[T] {
	if uint(row-f.first) >= uint(f.count) {
		return nil
	}
	at := f.guesses[(row-f.first)>>f.shift]
	for f.sources[at].end <= row {
		at++
	}
	return &f.sources[at]
}

// pickRows fills the part of the output that a stack of pieces holds, and reports whether every position was in range.
func pickRows[T word](b *Block, stack []Piece) bool {
	sources, to := make([]rowSource[T], len(stack)), 0
	for i, p := range stack {
		var overlaps bool
		if sources[i], to, overlaps = newRowSource[T](b, p); !overlaps {
			return true
		}
	}
	finder := newRowFinder(sources, b.ArgsAt[0][0], b.Args[0].Shape[0])
	out, positions := nd.As[T](b.Out.Data), nd.As[int64](b.Args[1].Data)
	next, step, pitch := b.Args[1].Offset, b.Args[1].Strides[0], b.Out.Strides[0]
	var firsts [256]*T
	var found [len(firsts)]*rowSource[T]
	for left := b.Out.Shape[0]; left > 0; left -= len(firsts) {
		batch := firsts[:min(left, len(firsts))]
		for i := range batch {
			row := int(positions[next+i*step])
			if found[i] = finder.find(row); found[i] == nil {
				return false
			}
			batch[i] = &found[i].data[found[i].origin+row*found[i].stride]
		}
		// A loop this short waits for many rows at once, and brings their first lines into the cache.
		for i, first := range batch {
			out[to+i*pitch] = *first
		}
		for i := 0; i < len(batch) && sources[0].run != 1; i++ {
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
