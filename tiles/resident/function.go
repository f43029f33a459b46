package resident

import (
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/function"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Function is one of troupe's own named functions, bound to its arrays' dtypes and shapes.
type Function struct {
	fn     function.Func
	split  Split
	blocks []*function.Block // by hand
}

// Split says how a function's value may be shared among threads. The zero Split keeps it whole.
type Split struct {
	// Axis is cut at multiples of Align, and an element costs about so many additions.
	Axis, Align, Cost int
	// Follows has, for each argument, the axis that goes with Axis, or -1 if every part reads it whole.
	Follows []int
}

// Bind prepares a call whose value and arguments will have the dtypes and shapes of these views.
func (m *Machine) Bind(call *messages.Call, out *View, args []*View, split Split) (*Function, error) {
	spec := function.Spec{Call: call, Out: function.Array{DType: out.DType, Shape: out.Shape}}
	for _, arg := range args {
		spec.Args = append(spec.Args, function.Array{DType: arg.DType, Shape: arg.Shape})
	}
	fn, err := function.Bind(spec)
	return &Function{fn: fn, split: split, blocks: make([]*function.Block, len(m.hands))}, err
}

// Call computes all of a function's value into out, which is packed and not empty.
func (m *Machine) Call(f *Function, out *View, args []*View) error {
	s := &f.split
	if s.Align == 0 || !m.worthSharing(out.Len()*s.Cost) {
		return f.run(m.hands[0], out, args, 0, -1, m.team.Divide)
	}
	length := out.Shape[s.Axis]
	return m.share(ceilDiv(length, s.Align), out.Len()/length*s.Align*s.Cost, func(h *hand, lo, hi int) error {
		return f.run(h, out, args, lo*s.Align, min(hi*s.Align, length), nil)
	})
}

// run computes a range of the split axis or, if hi is negative, everything.
func (f *Function) run(h *hand, out *View, args []*View, lo, hi int, divide func(items, grain int, run func(lo, hi int))) error {
	b := f.blocks[h.index]
	if b == nil {
		b = &function.Block{Args: make([]View, len(args)), ArgsAt: make([][]int, len(args))}
		b.Fetch = func(arg int, lo, hi []int) (View, error) { return window(b.Args[arg], lo, hi), nil }
		f.blocks[h.index] = b
	}
	h.views.reset()
	cut := func(v *View, axis int) (part View, at []int) {
		part, at = *v, h.views.takeInts(len(v.Shape))
		if clear(at); hi >= 0 && axis >= 0 {
			part, at[axis] = h.views.cut(*v, axis, lo, hi-lo), lo
		}
		return part, at
	}
	b.Out, b.At = cut(out, f.split.Axis)
	b.Out.Data, b.Out.Offset = b.Out.Bytes(), 0
	for i, arg := range args {
		axis := -1
		if hi >= 0 {
			axis = f.split.Follows[i]
		}
		b.Args[i], b.ArgsAt[i] = cut(arg, axis)
	}
	if b.Divide, b.Scratch = divide, nil; f.fn.Piecewise {
		b.Pieces = append(b.Pieces[:0], function.Piece{View: b.Args[0], At: b.ArgsAt[0]})
	}
	if f.fn.Scratch != nil {
		b.Scratch = h.room.take(f.fn.Scratch(b))
	}
	err := f.fn.Run(b)
	// A function that is kept must not keep its arrays alive.
	clear(b.Args)
	clear(b.Pieces)
	b.Out, b.Scratch = View{}, nil
	return err
}

// window is a box of v.
func window(v nd.View, lo, hi []int) nd.View {
	v.Shape = make([]int, len(lo))
	for axis := range lo {
		v.Shape[axis], v.Offset = hi[axis]-lo[axis], v.Offset+lo[axis]*v.Strides[axis]
	}
	return v
}
