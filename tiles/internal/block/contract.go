package block

import (
	"errors"
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/gemm"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// contraction is a batched matrix product over the space (batch..., k, m, n).
type contraction struct {
	// piecewise marks an operand that is packed straight from its stored tiles.
	piecewise [2]bool
	// warm marks one of those that an earlier product reads too.
	warm [2]bool
}

func (p *Program) bindContract(s *step) (operation, error) {
	if err := p.checkOperands(s, 2); err != nil {
		return nil, err
	}
	if !slices.Equal(s.reduced, []int{len(s.space) - 3}) || s.dtype == nd.Float16 {
		return nil, errors.New("its space or dtype does not suit a product")
	}
	op := &contraction{}
	for j, read := range s.reads {
		if p.steps[read.step].dtype != s.dtype {
			return nil, errors.New("its arguments differ in dtype")
		}
		in, stored := p.steps[read.step].op.(*input)
		if stored && !slices.ContainsFunc(read.spans, func(s span) bool { return len(s.terms) > 1 }) {
			op.piecewise[j], op.warm[j] = true, in.piecewise > 0
			in.piecewise++
		}
	}
	return op, nil
}

func (*contraction) storage(s *step) storage { return computed(s) }

func (*contraction) workBytes(_ *Program, s *step, at *region) int {
	length := func(fromEnd int) int { return at.space.Hi[len(s.space)-fromEnd] - at.space.Lo[len(s.space)-fromEnd] }
	return gemm.Scratch(s.dtype, length(2), length(1), length(3))
}

// multiplier is a contraction's state on one machine.
type multiplier struct {
	*machine
	*contraction
	index int
	// batch is the space's box for one matrix of the batch, part one piece's share of it, and rest for those after it.
	batch, part, rest Box
	picked            nd.View
	pieces            [2][]gemm.Piece
	// alike counts the matrices, from the current one on, whose pieces differ only by strides along the batch.
	alike   int
	strides [2][]int
}

func (op *contraction) start(m *machine, i int) runner {
	s := m.steps[i]
	rank := len(s.space)
	mul := &multiplier{
		machine: m, contraction: op, index: i,
		batch: m.room.box(rank), part: m.room.box(rank), rest: m.room.box(rank), picked: m.room.view(s.dtype, rank),
	}
	return runner{block: mul.run}
}

// accumulator is where a product goes, and whether nothing has been added to it yet.
func (m *machine) accumulator(i int) (out nd.View, first bool) {
	s := m.steps[i]
	if s.sink == nil || s.readers > 0 {
		return m.allocate(i, false), true
	}
	m.values[i].stored = true
	first, _ = m.results[s.sink.index].ends(s.reduced)
	return m.outputPart(i), first
}

func (m *multiplier) run() error {
	s, at := m.steps[m.index], &m.regions.steps[m.index]
	k := len(s.space) - 3
	out, first := m.accumulator(m.index)
	work := m.workMemory(m.contraction.workBytes(m.Program, s, at))
	m.batch.set(at.space)
	for matrix, count := 0, nd.Count(out.Shape[:k]); matrix < count; {
		c := nd.View{DType: s.dtype, Data: out.Data, Offset: out.Offset, Shape: out.Shape[k+1:], Strides: out.Strides[k+1:]}
		for axis, rest := k-1, matrix; axis >= 0; axis-- {
			offset := rest % out.Shape[axis]
			rest /= out.Shape[axis]
			c.Offset += offset * out.Strides[axis]
			m.batch.Lo[axis], m.batch.Hi[axis] = at.space.Lo[axis]+offset, at.space.Lo[axis]+offset+1
		}
		m.alike = 1
		if k > 0 {
			m.alike = at.space.Hi[k-1] - m.batch.Lo[k-1]
		}
		a, b := m.matrix(0, k+1, k), m.matrix(1, k, k+2)
		if k > 0 && len(a.Pieces) == 1 && len(b.Pieces) == 1 && m.multiplyTiny(&c, out.Strides[k-1], !first) {
			matrix += m.alike
			continue
		}
		m.team.Multiply(c, a, b, !first, work)
		for range m.alike - 1 {
			c.Offset += out.Strides[k-1]
			m.advance()
			m.team.Multiply(c, a, b, !first, work)
		}
		matrix += m.alike
	}
	return nil
}

// multiplyTiny does all the matrices that are alike at once, if they are small enough.
func (m *multiplier) multiplyTiny(c *nd.View, step int, accumulate bool) bool {
	batch := gemm.Batch{Count: m.alike, C: step}
	if m.alike > 1 {
		batch.A, batch.B = m.strides[0][0], m.strides[1][0]
	}
	return gemm.MultiplyTiny(c, &m.pieces[0][0].View, &m.pieces[1][0].View, batch, accumulate)
}

// advance moves both operands' pieces to the next matrix of the batch.
func (m *multiplier) advance() {
	for j, steps := range m.strides {
		for i, step := range steps {
			m.pieces[j][i].View.Offset += step
		}
	}
}

// matrix is operand j of the current matrix of the batch, whose rows and columns are two axes of the space.
func (m *multiplier) matrix(j, rows, columns int) gemm.Matrix {
	read := &m.steps[m.index].reads[j]
	matrix := gemm.Matrix{Rows: m.batch.Hi[rows] - m.batch.Lo[rows], Cols: m.batch.Hi[columns] - m.batch.Lo[columns], Warm: m.warm[j]}
	count := 0
	m.strides[j] = m.strides[j][:0]
	add := func(from nd.View, origin []int, box Box) {
		if count == len(m.pieces[j]) {
			m.pieces[j] = append(m.pieces[j], gemm.Piece{View: m.room.view(from.DType, 2)})
		}
		pick(&m.picked, from, origin, read.spans, box)
		piece := &m.pieces[j][count]
		piece.Row, piece.Col = box.Lo[rows]-m.batch.Lo[rows], box.Lo[columns]-m.batch.Lo[columns]
		piece.View.Data, piece.View.Offset = m.picked.Data, m.picked.Offset
		piece.View.Shape[0], piece.View.Strides[0] = m.picked.Shape[rows], m.picked.Strides[rows]
		piece.View.Shape[1], piece.View.Strides[1] = m.picked.Shape[columns], m.picked.Strides[columns]
		count++
		if m.alike > 1 {
			m.strides[j] = append(m.strides[j], m.picked.Strides[len(m.batch.Lo)-4])
		}
		if m.alike > 1 && m.piecewise[j] {
			m.alike = m.heldMatrices(from, origin, read.spans)
		}
	}
	switch from := &m.values[read.step]; {
	case m.batch.size() == 0:
	case !m.piecewise[j]:
		add(from.view, m.regions.steps[read.step].value.Lo, m.batch)
	default:
		for _, piece := range from.pieces {
			if m.share(read.spans, piece.Box) {
				add(piece.View, piece.Box.Lo, m.part)
			}
		}
	}
	matrix.Pieces = m.pieces[j][:count]
	return matrix
}

// heldMatrices counts the matrices, from the current one on along the batch's last axis, of which
// a view holds the same part. The view begins at origin.
func (m *multiplier) heldMatrices(from nd.View, origin []int, spans []span) int {
	last := len(m.batch.Lo) - 4
	m.rest.set(m.batch)
	m.rest.Hi[last] = m.rest.Lo[last] + m.alike
	for axis := range spans {
		spans[axis].restrict(m.rest, origin[axis], origin[axis]+from.Shape[axis])
	}
	return m.rest.Hi[last] - m.rest.Lo[last]
}

// share sets part to the positions of the batch that read from a tile, and reports whether there are any.
func (m *multiplier) share(spans []span, tile Box) bool {
	m.part.set(m.batch)
	for axis := range spans {
		s := &spans[axis]
		if len(s.terms) == 0 && (s.lo < tile.Lo[axis] || s.lo >= tile.Hi[axis]) {
			return false
		}
		s.restrict(m.part, tile.Lo[axis], tile.Hi[axis])
	}
	return m.part.size() > 0
}
