package function

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/pick"
)

// bindTakeRows picks along the first axis, at the int64 positions down the first axis of its second argument.
// It reads each row from the tile that holds it.
func bindTakeRows(spec Spec) (Func, error) {
	return Func{Piecewise: true, Run: func(b *Block) error {
		s, _ := rowStacks.Get().(*rowStack)
		defer s.release()
		s.first, s.count = b.ArgsAt[0][0], b.Args[0].Shape[0]
		for _, top := range b.Pieces {
			if top.At[0] <= s.first && s.first < top.end() && s.load(b, top) && !s.take(&b.Args[1]) {
				return errOutside(b, 0)
			}
		}
		return nil
	}}, spec.check(2, 0)
}

// bindMergeRows takes each row from one of the later arguments. The first has that one's number in
// the high half of a word, and the row's in the low half.
func bindMergeRows(spec Spec) (Func, error) {
	return Func{Run: func(b *Block) error {
		s, _ := rowStacks.Get().(*rowStack)
		defer s.release()
		slots, parts := &b.Args[0], b.Args[1:]
		for i := range parts {
			s.parts.Append(&b.Out, &parts[i])
		}
		var room [256]pick.Spot
		for done, step := 0, broadcastStride(slots, 0); done < b.Out.Shape[0]; done += len(room) {
			spots := room[:min(b.Out.Shape[0]-done, len(room))]
			for i := range spots {
				slot := nd.As[int64](slots.Data)[slots.Offset+(done+i)*step]
				part := int(slot >> 32)
				row := int(uint32(slot)) - b.ArgsAt[1+part][0]
				if uint(row) >= uint(parts[part].Shape[0]) {
					return errOutside(b, 0)
				}
				spots[i] = s.parts.Spot(part, parts[part].Offset+row*parts[part].Strides[0])
			}
			s.parts.Gather(&b.Out, spots, done)
		}
		return nil
	}}, spec.check(2, 0)
}

func (p Piece) end() int { return p.At[0] + p.View.Shape[0] }

// rowSource is a piece whose row i begins at origin + i·stride, for i up to end.
type rowSource struct {
	view                *nd.View
	origin, stride, end int
}

// rowStack is the pieces that continue one another along the first axis. It keeps its memory from block to block.
type rowStack struct {
	sources      []rowSource
	parts        pick.Parts
	first, count int     // the rows that may be picked
	out          nd.View // the stack's part of the output
	shape        []int
	// A row's high bits give a source that is the right one, or just before it.
	guesses []int32
	shift   int
}

var rowStacks = sync.Pool{New: func() any { return new(rowStack) }}

func (s *rowStack) release() {
	clear(s.sources[:cap(s.sources)])
	s.parts.Reset()
	s.out.Data, s.out.Strides = nil, nil
	rowStacks.Put(s)
}

// load takes the pieces from top down, and reports whether they hold any part of the block.
func (s *rowStack) load(b *Block, top Piece) (overlaps bool) {
	s.out = nd.View{DType: b.Out.DType, Data: b.Out.Data, Offset: b.Out.Offset, Shape: append(s.out.Shape[:0], b.Out.Shape...), Strides: b.Out.Strides}
	for axis := 1; axis < len(top.At); axis++ {
		wanted := b.ArgsAt[0][axis]
		lo, hi := max(wanted, top.At[axis]), min(wanted+b.Out.Shape[axis], top.At[axis]+top.View.Shape[axis])
		if lo >= hi {
			return false
		}
		s.out.Offset, s.out.Shape[axis] = s.out.Offset+(lo-wanted)*b.Out.Strides[axis], hi-lo
	}
	s.sources = s.sources[:0]
	for i := range b.Pieces {
		p := &b.Pieces[i]
		if p.At[0] < top.At[0] || p.At[0] >= s.first+s.count || !slices.Equal(p.At[1:], top.At[1:]) {
			continue
		}
		origin := p.View.Offset - p.At[0]*p.View.Strides[0]
		for axis := 1; axis < len(p.At); axis++ {
			origin += max(b.ArgsAt[0][axis]-p.At[axis], 0) * p.View.Strides[axis]
		}
		s.sources = append(s.sources, rowSource{&p.View, origin, p.View.Strides[0], p.end()})
	}
	return true
}

// take fills the stack's part of the output, and reports whether every position was in range.
func (s *rowStack) take(positions *nd.View) bool {
	if only := s.sources[0]; len(s.sources) == 1 {
		x := narrowed(s.out, 0, 0, s.count, s.shape[:0])
		s.shape, x.Data, x.Offset, x.Strides = x.Shape, only.view.Data, only.origin+s.first*only.stride, only.view.Strides
		return pick.Index{Positions: positions, First: s.first}.Take(&s.out, &x)
	}
	s.arrange()
	var room [256]pick.Spot
	for done, step := 0, broadcastStride(positions, 0); done < s.out.Shape[0]; done += len(room) {
		spots := room[:min(s.out.Shape[0]-done, len(room))]
		if !s.find(spots, nd.As[int64](positions.Data), positions.Offset+done*step, step) {
			return false
		}
		s.parts.Gather(&s.out, spots, done)
	}
	return true
}

// arrange readies several sources for [rowStack.find].
func (s *rowStack) arrange() {
	slices.SortFunc(s.sources, func(x, y rowSource) int { return x.end - y.end })
	s.parts.Reset()
	for _, source := range s.sources {
		s.parts.Append(&s.out, source.view)
	}
	s.guesses, s.shift = s.guesses[:0], bits.Len(uint(s.count/len(s.sources)/16))
	for row, at := s.first, 0; row < s.first+s.count; row += 1 << s.shift {
		for s.sources[at].end <= row {
			at++
		}
		s.guesses = append(s.guesses, int32(at))
	}
}

// find works out where some rows begin, unless one is out of range.
func (s *rowStack) find(spots []pick.Spot, positions []int64, next, step int) bool {
	for i := range spots {
		row := int(positions[next])
		if uint(row-s.first) >= uint(s.count) {
			return false
		}
		at := int(s.guesses[(row-s.first)>>(s.shift&63)])
		for s.sources[at].end <= row {
			at++
		}
		source := &s.sources[at]
		spots[i], next = s.parts.Spot(at, source.origin+row*source.stride), next+step
	}
	return true
}
