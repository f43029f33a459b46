package block

import (
	"errors"
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/gemm"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// selection is a product over the space (k, m, n) whose first operand is one-hot, and given by its indices.
type selection struct{}

func (p *Program) bindSelection(s *step) (operation, error) {
	if err := p.checkOperands(s, 2); err != nil {
		return nil, err
	}
	if len(s.space) != 3 || !slices.Equal(s.reduced, []int{0}) || s.dtype == nd.Float16 || s.dtype == nd.Bool ||
		p.steps[s.reads[0].step].dtype != nd.Int64 || p.steps[s.reads[1].step].dtype != s.dtype {
		return nil, errors.New("its space or dtypes do not suit a selection")
	}
	return selection{}, nil
}

func (selection) storage(s *step) storage { return computed(s) }

// workBytes has room for the kernel, and to pack both operands.
func (selection) workBytes(_ *Program, s *step, at *region) int {
	k, n := at.space.Hi[0]-at.space.Lo[0], at.space.Hi[2]-at.space.Lo[2]
	return gemm.SelectScratch(s.dtype, n) + nd.WholeLines(8*k) + nd.WholeLines(k*n*s.dtype.Size())
}

func (op selection) start(m *machine, i int) runner {
	s, at := m.steps[i], &m.regions.steps[i]
	indices, values := m.room.view(nd.Int64, 3), m.room.view(s.dtype, 3)
	index, b, packed := m.room.view(nd.Int64, 2), m.room.view(s.dtype, 2), [2]nd.View{m.room.view(nd.Int64, 2), m.room.view(s.dtype, 2)}
	return runner{block: func() error {
		out, first := m.accumulator(i)
		m.operand(&indices, i, 0)
		m.operand(&values, i, 1)
		work := m.workMemory(op.workBytes(m.Program, s, at))
		rowsOf(&index, indices, 1)
		rowsOf(&b, values, values.Shape[2])
		if !index.IsPacked() {
			work = repack(&index, &packed[0], work)
		}
		if b.Shape[1] > 1 && b.Strides[1] != 1 {
			work = repack(&b, &packed[1], work)
		}
		c := nd.View{DType: s.dtype, Data: out.Data, Offset: out.Offset, Shape: out.Shape[1:], Strides: out.Strides[1:]}
		gemm.MultiplySelection(c, nd.As[int64](index.Bytes()), at.space.Lo[1], b, !first, work)
		return nil
	}}
}

// rowsOf makes to the (k, n) matrix of an operand over (k, m, n).
func rowsOf(to *nd.View, operand nd.View, columns int) {
	to.Data, to.Offset = operand.Data, operand.Offset
	to.Shape[0], to.Strides[0] = operand.Shape[0], operand.Strides[0]
	to.Shape[1], to.Strides[1] = columns, operand.Strides[2]
}

// repack copies a view to the start of work, and makes it a view of the copy. It returns the rest of work.
func repack(v, spare *nd.View, work []byte) []byte {
	copy(spare.Shape, v.Shape)
	nd.RowMajor(spare.Strides, spare.Shape)
	spare.Data, spare.Offset = work, 0
	nd.Copy(*spare, *v)
	*v, *spare = *spare, *v
	return work[nd.WholeLines(v.Len()*v.DType.Size()):]
}
