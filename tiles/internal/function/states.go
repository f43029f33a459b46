package function

import (
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/reduce"
)

// onStates binds a function of the states of the reduction in Data, whose elements have the dtype Ints[0].
// The words of a state lie along the first axis, which regions hold whole.
func onStates(ints int, scratch func(*Block) int, run func(r *reduce.Reducer, b *Block, spec Spec)) func(Spec) (Func, error) {
	return func(spec Spec) (Func, error) {
		if err := spec.check(1, ints); err != nil {
			return Func{}, err
		}
		op, element := string(spec.Call.GetData()), nd.DType(spec.param(0))
		_, err := reduce.New(op, element)
		return Func{
			Scratch: scratch,
			Run: func(b *Block) error {
				reducer, _ := reduce.New(op, element)
				run(reducer, b, spec)
				return nil
			},
		}, err
	}
}

func sizeOfStates(b *Block) int { return byteLen(b.Args[0]) }

// startStates reduces elements along their axis Ints[1], which regions hold whole.
func startStates(r *reduce.Reducer, b *Block, spec Spec) {
	r.Init(b.Out)
	r.Accumulate(b.Out, b.Args[0], reduce.Position{Axes: []int{spec.param(1)}})
}

// runStates merges each state with those before it along axis Ints[1], afresh in each group of length Ints[2].
// Regions hold whole groups. A second argument has the state from which each group starts.
func runStates(r *reduce.Reducer, b *Block, spec Spec) {
	axis, group := spec.param(1), spec.param(2)
	shape := slices.Clone(b.Out.Shape)
	shape[axis] = 1
	at := func(v nd.View, i int) nd.View {
		v.Shape, v.Offset = shape, v.Offset+i*v.Strides[axis]
		return v
	}
	state := packedStates(b.Scratch, shape)
	for i := range b.Out.Shape[axis] {
		if i%group == 0 && len(b.Args) > 1 {
			nd.Copy(state, at(b.Args[1], i/group))
		} else if i%group == 0 {
			r.Init(state)
		}
		r.Merge(state, at(b.Args[0], i), nil)
		nd.Copy(at(b.Out, i), state)
	}
}

// finishStates gives each state's result.
func finishStates(r *reduce.Reducer, b *Block, _ Spec) {
	state := packedStates(b.Scratch, b.Args[0].Shape)
	nd.Copy(state, b.Args[0])
	r.Finish(b.Out, state)
}

func packedStates(room []byte, shape []int) nd.View {
	return nd.View{DType: nd.Uint64, Data: room, Shape: shape, Strides: nd.RowMajor(make([]int, len(shape)), shape)}
}
