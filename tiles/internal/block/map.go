package block

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/elementwise"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// mapping runs elementwise code.
type mapping struct {
	code *elementwise.Program
	// summed counts the last axes over which its only reader sums it. Its value may then be partial sums.
	summed int
	// helpers has runners of the code for threads that help.
	helpers sync.Pool
}

// sharedElements are worth another thread's while.
const sharedElements = 16 << 10

func (p *Program) bindMap(s *step, def *messages.Map) (operation, error) {
	code, err := elementwise.Compile(def.GetCode())
	if err != nil {
		return nil, err
	}
	for i, in := range def.GetCode() {
		if in.GetOp() == "arg" {
			if arg := int(in.GetArgs()[0]); arg >= len(s.reads) || p.steps[s.reads[arg].step].dtype != nd.DType(in.GetDtype()) {
				return nil, errors.New("its code does not suit its arguments")
			}
		}
		if i == len(def.GetCode())-1 && nd.DType(in.GetDtype()) != s.dtype {
			return nil, errors.New("its code does not give its dtype")
		}
	}
	for _, read := range s.reads {
		in, stored := p.steps[read.step].op.(*input)
		if rank := len(read.spans); stored && rank > 1 && slices.Equal(read.spans[rank-2].terms, []term{{len(s.space) - 1, 1}}) {
			in.transposed++
		}
	}
	return &mapping{code: code}, p.checkOperands(s, len(s.reads))
}

func (*mapping) storage(s *step) storage { return computed(s) }

func (op *mapping) start(m *machine, i int) runner {
	s, code := m.steps[i], op.code.NewRunner()
	args := make([]nd.View, len(s.reads))
	for j, read := range s.reads {
		args[j] = m.room.view(m.steps[read.step].dtype, len(s.space))
	}
	return runner{block: func() error {
		for j := range args {
			m.operand(&args[j], i, j)
		}
		out := m.allocate(i, false)
		if op.summed > 0 {
			return code.Fold(&m.values[i].view, args, op.summed)
		}
		stream := m.values[i].stored && s.sink.stream
		if len(m.block) == 0 && out.Len() >= 2*sharedElements {
			return op.share(m, out, args, stream)
		}
		return code.Run(out, args, stream)
	}}
}

// share lets idle threads take rows of a long step in a node that has only one task.
func (op *mapping) share(m *machine, out nd.View, args []nd.View, stream bool) error {
	axis := slices.IndexFunc(out.Shape, func(length int) bool { return length > 1 })
	errs := make([]error, out.Shape[axis])
	m.team.Divide(len(errs), max(sharedElements*len(errs)/out.Len(), 1), func(lo, hi int) {
		code, _ := op.helpers.Get().(*elementwise.Runner)
		if code == nil {
			code = op.code.NewRunner()
		}
		defer op.helpers.Put(code)
		views, shape := append(slices.Clone(args), out), slices.Clone(out.Shape)
		shape[axis] = hi - lo
		for j := range views {
			views[j].Offset, views[j].Shape = views[j].Offset+lo*views[j].Strides[axis], shape
		}
		errs[lo] = code.Run(views[len(args)], views[:len(args)], stream)
	})
	return cmp.Or(errs...)
}
