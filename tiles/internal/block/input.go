package block

import (
	"errors"
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// input reads another node's tiles: in place where a region lies in one, and else as a copy.
type input struct {
	step   int
	origin []int
	// piecewise counts the readers that take the tiles one by one, and need no copy.
	piecewise int
	// transposed counts those that run down its columns. If all do, a copy is stored by columns.
	transposed int
}

func (p *Program) bindInput(s *step, def *messages.Input) (operation, error) {
	in := &input{step: slices.Index(p.steps, s), origin: Ints(def.GetOrigin())}
	if len(in.origin) != 0 && len(in.origin) != len(s.shape) {
		return nil, errors.New("its origin is malformed")
	}
	return in, nil
}

func (in *input) copies(s *step) bool { return in.piecewise < s.readers || s.sink != nil }

func (in *input) storage(s *step) storage {
	if !in.copies(s) {
		return direct
	}
	return computed(s)
}

// toStored moves a box from the step's indices to the stored array's.
func (in *input) toStored(to, box Box) {
	to.set(box)
	for axis, origin := range in.origin {
		to.Lo[axis] -= origin
		to.Hi[axis] -= origin
	}
}

// pieces lists the tiles that overlap a box, in the step's indices. It reuses the memory of to.
func (in *input) pieces(to []Piece, world World, box Box, room *ints) ([]Piece, error) {
	if len(in.origin) == 0 {
		return world.Pieces(to[:0], in.step, box)
	}
	stored := room.box(len(box.Lo))
	in.toStored(stored, box)
	pieces, err := world.Pieces(to[:0], in.step, stored)
	for i, piece := range pieces {
		moved := room.box(len(box.Lo))
		for axis, origin := range in.origin {
			moved.Lo[axis], moved.Hi[axis] = piece.Box.Lo[axis]+origin, piece.Box.Hi[axis]+origin
		}
		pieces[i].Box = moved
	}
	return pieces, err
}

func (in *input) start(m *machine, i int) runner {
	s, v, box := m.steps[i], &m.values[i], m.regions.steps[i].value
	joiner := newJoiner(&m.room, s.dtype, len(s.shape))
	return runner{
		begin: func() (err error) {
			v.pieces, err = in.pieces(v.pieces, m.world, box, &m.room)
			return err
		},
		block: func() error {
			if !in.copies(s) {
				return nil
			}
			for _, piece := range v.pieces {
				if piece.Box.holds(box) {
					window(&v.view, piece.View, piece.Box.Lo, box)
					return nil
				}
			}
			if m.allocate(i, false); in.transposed == s.readers && s.sink == nil {
				byColumns(&v.view)
			}
			joiner.join(v.view, box, v.pieces)
			return nil
		},
	}
}

// byColumns lays out each matrix of a packed view column by column.
func byColumns(v *nd.View) {
	last := len(v.Shape) - 1
	v.Strides[last-1], v.Strides[last] = 1, v.Shape[last-1]
}

// joiner copies pieces into one view.
type joiner struct {
	both     Box
	to, from nd.View
}

func newJoiner(room *ints, t nd.DType, rank int) *joiner {
	return &joiner{room.box(rank), room.view(t, rank), room.view(t, rank)}
}

func (j *joiner) join(out nd.View, box Box, pieces []Piece) {
	for _, piece := range pieces {
		j.both.set(box)
		if j.both.narrow(piece.Box); j.both.size() > 0 {
			window(&j.to, out, box.Lo, j.both)
			window(&j.from, piece.View, piece.Box.Lo, j.both)
			nd.Copy(j.to, j.from)
		}
	}
}

// literal is an array inside the program.
type literal struct{ whole nd.View }

func bindLiteral(s *step, def *messages.Literal) (operation, error) {
	if len(def.GetData()) != nd.Count(s.shape)*s.dtype.Size() {
		return nil, errors.New("its data does not fill its shape")
	}
	data := nd.Aligned(len(def.GetData()))
	copy(data, def.GetData())
	return literal{nd.Packed(s.dtype, data, s.shape...)}, nil
}

func (literal) storage(*step) storage { return direct }

func (l literal) start(m *machine, i int) runner {
	origin := m.room.take(len(l.whole.Shape))
	return runner{block: func() error {
		window(&m.values[i].view, l.whole, origin, m.regions.steps[i].value)
		return nil
	}}
}
