package function

import (
	"github.com/troupe-array/troupe/tiles/internal/filter"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// bindFilter slides a window over float64s. Ints has the kind and the rank, and then for each axis the
// window's size, how far before its element it starts, and the mode. Floats has the fill and any weights.
func bindFilter(spec Spec) (Func, error) {
	if err := spec.check(1, 2+3*len(spec.Out.Shape)); err != nil {
		return Func{}, err
	}
	f := &filter.Filter{Kind: filter.Kind(spec.param(0)), Rank: spec.param(1)}
	for axis, length := range spec.Out.Shape {
		at := 2 + 3*axis
		f.Axes = append(f.Axes, filter.Axis{Length: length, Size: spec.param(at), Before: spec.param(at + 1), Mode: filter.Mode(spec.param(at + 2))})
	}
	if floats := spec.Call.GetFloats(); len(floats) > 1 {
		f.Fill, f.Weights = floats[0], floats[1:]
	} else if len(floats) == 1 {
		f.Fill = floats[0]
	}
	return Func{Scratch: func(b *Block) int { return 8 * f.Room(b.Out.Shape) }, Run: func(b *Block) error {
		f.Run(b.Out, b.At, b.Args[0], b.ArgsAt[0], nd.As[float64](b.Scratch))
		return nil
	}}, nil
}

// bindEnvelope extends squared distances along the last axis, whose spacing is Floats[0].
func bindEnvelope(spec Spec) (Func, error) {
	return Func{Scratch: laneBuffers(3), Run: func(b *Block) error {
		x, room := &b.Args[0], nd.As[float64](b.Scratch)
		squares, data := room[:laneLength(x)], nd.As[float64](x.Data)
		eachItem(b, len(x.Shape)-1, func(out []byte, at place) {
			lane := laneAt(x, at[0])
			for i := range squares {
				squares[i] = data[lane.Offset+i*lane.Stride]
			}
			filter.Envelope(nd.As[float64](out), squares, spec.Call.GetFloats()[0], room[len(squares):])
		})
		return nil
	}}, spec.check(1, 0)
}
