package function

import "github.com/troupe-array/troupe/tiles/internal/conv"

// bindStencil correlates images with filters. Ints has the stride, and the padding above and to the left.
func bindStencil(spec Spec) (Func, error) {
	placed := func(b *Block) conv.Spec {
		stride, y, x := spec.param(0), b.At[2], b.At[3]
		return conv.Spec{
			Stride: stride, OriginY: y, OriginX: x,
			PadTop: spec.param(1) + b.ArgsAt[0][2] - y*stride, PadLeft: spec.param(2) + b.ArgsAt[0][3] - x*stride,
		}
	}
	return Func{
		Scratch: func(b *Block) int { return conv.Scratch(b.Out.DType, b.Out.Shape, b.Args[1].Shape, placed(b)) },
		Run: func(b *Block) error {
			conv.Correlate(b.Out, b.Args[0], b.Args[1], placed(b), b.Scratch)
			return nil
		},
	}, spec.check(2, 3)
}

// bindMaxPool takes the maxima of windows of size Ints[0], at stride Ints[1].
func bindMaxPool(spec Spec) (Func, error) {
	return Func{Run: func(b *Block) error {
		conv.MaxPool(b.Out, b.Args[0], spec.param(0), spec.param(1))
		return nil
	}}, spec.check(1, 2)
}
