package block

import (
	"fmt"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/function"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// call runs a named function: one of troupe's own, or a user's if fn is not set.
type call struct {
	def *messages.Call
	fn  function.Func
	// inTiles is set if the function takes its first argument piecewise, and that is stored.
	inTiles bool
}

func (p *Program) bindCall(s *step, def *messages.Call) (operation, error) {
	if def.GetVersion() != "" {
		return &call{def: def}, nil
	}
	spec := function.Spec{Call: def, Out: function.Array{DType: s.dtype, Shape: s.shape}}
	for _, read := range s.reads {
		spec.Args = append(spec.Args, function.Array{DType: p.steps[read.step].dtype, Shape: p.steps[read.step].shape})
	}
	fn, err := function.Bind(spec)
	op := &call{def: def, fn: fn}
	if fn.Piecewise {
		if in, stored := p.steps[s.reads[0].step].op.(*input); stored {
			op.inTiles = true
			in.piecewise++
		}
	}
	return op, err
}

// A function's result is packed, as only the whole of an output's tile is sure to be.
func (*call) storage(s *step) storage {
	if s.partOfTile {
		return buffered
	}
	return computed(s)
}

// newBlock makes a block whose origins follow at.
func newBlock(p *Program, s *step, at *region, room *ints) *function.Block {
	b := &function.Block{Out: room.view(s.dtype, len(s.shape)), At: at.value.Lo}
	for j, read := range s.reads {
		from := p.steps[read.step]
		b.Args, b.ArgsAt = append(b.Args, room.view(from.dtype, len(from.shape))), append(b.ArgsAt, at.args[j].Lo)
	}
	return b
}

func (op *call) workBytes(p *Program, s *step, at *region) int {
	b := newBlock(p, s, at, &ints{})
	pack(&b.Out, nil, at.value)
	for j := range b.Args {
		pack(&b.Args[j], nil, at.args[j])
	}
	return op.scratch(b)
}

// scratch is what the function asks for, or for a user's, room to pack its arguments.
func (op *call) scratch(b *function.Block) int {
	if op.fn.Scratch != nil {
		return op.fn.Scratch(b)
	}
	size := 0
	if op.fn.Run == nil {
		for _, arg := range b.Args {
			size += nd.WholeLines(arg.Len() * arg.DType.Size())
		}
	}
	return size
}

func (op *call) start(m *machine, i int) runner {
	s := m.steps[i]
	b := newBlock(m.Program, s, &m.regions.steps[i], &m.room)
	b.Divide = m.team.Divide
	b.Fetch = func(arg int, lo, hi []int) (nd.View, error) { return m.fetch(s, arg, Box{lo, hi}) }
	return runner{block: func() error {
		for j := range b.Args {
			if j == 0 && op.fn.Piecewise {
				op.findPieces(b, m, i)
			} else {
				m.region(&b.Args[j], i, j)
			}
		}
		b.Out = m.allocate(i, true)
		b.Scratch = m.workMemory(op.scratch(b))
		if op.fn.Run != nil {
			return op.fn.Run(b)
		}
		free := b.Scratch
		for j, arg := range b.Args {
			if arg.Len() > 0 && !arg.IsPacked() {
				packed := nd.Packed(arg.DType, free, arg.Shape...)
				nd.Copy(packed, arg)
				b.Args[j], free = packed, free[nd.WholeLines(len(packed.Bytes())):]
			}
		}
		return m.world.CallUser(op.def, b)
	}}
}

// findPieces sets the first argument of step i's piecewise function.
func (op *call) findPieces(b *function.Block, m *machine, i int) {
	from := m.steps[i].reads[0].step
	pack(&b.Args[0], nil, m.regions.steps[i].args[0])
	b.Pieces = b.Pieces[:0]
	if !op.inTiles {
		b.Pieces = append(b.Pieces, function.Piece{View: m.values[from].view, At: m.regions.steps[from].value.Lo})
		return
	}
	if l, chained := m.world.(*link); chained {
		l.taking(from)
	}
	for _, piece := range m.values[from].pieces {
		b.Pieces = append(b.Pieces, function.Piece{View: piece.View, At: piece.Box.Lo})
	}
}

// fetch reads any box of a fetched argument.
func (m *machine) fetch(s *step, arg int, box Box) (nd.View, error) {
	if arg < 0 || arg >= len(s.reads) || !s.reads[arg].fetched {
		return nd.View{}, fmt.Errorf("%w: argument %d cannot be fetched", nd.ErrIndex, arg)
	}
	from := m.steps[s.reads[arg].step]
	rank := len(from.shape)
	whole := Box{Lo: make([]int, rank), Hi: from.shape}
	if len(box.Lo) != rank || len(box.Hi) != rank || !whole.holds(box) {
		return nd.View{}, fmt.Errorf("%w: the region from %v to %v is outside shape %v", nd.ErrIndex, box.Lo, box.Hi, from.shape)
	}
	in, _ := from.op.(*input) // Compile has checked it.
	pieces, err := in.pieces(nil, m.world, box, &m.room)
	if err != nil {
		return nd.View{}, err
	}
	out := m.room.view(from.dtype, rank)
	if len(pieces) == 1 {
		window(&out, pieces[0].View, pieces[0].Box.Lo, box)
		return out, nil
	}
	pack(&out, nd.Aligned(box.size()*from.dtype.Size()), box)
	newJoiner(&m.room, from.dtype, rank).join(out, box, pieces)
	return out, nil
}
