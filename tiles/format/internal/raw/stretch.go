package raw

import (
	"iter"
	"slices"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A Stretch is the bytes of a file from a region's first element to its last.
type Stretch struct {
	Region         tiles.Extent
	Offset, Length int64
}

// Stretches divides a region that is not empty into parts of at most so many bytes, whose rows lie at most gap bytes apart.
func (l *Layout) Stretches(region tiles.Extent, gap, most int) iter.Seq[Stretch] {
	inFileOrder := slices.Clone[[]int]
	if l.ColumnMajor {
		inFileOrder = Reversed
	}
	strides := nd.RowMajor(make([]int, len(l.Shape)), inFileOrder(l.Shape))
	var divide func(lo, lengths []int, yield func(Stretch) bool) bool
	divide = func(lo, lengths []int, yield func(Stretch) bool) bool {
		_, span, _ := box{lengths: lengths, strides: strides, dtype: nd.DType(l.Stored)}.measure()
		if axis := slices.IndexFunc(lengths, func(n int) bool { return n > 1 }); axis >= 0 {
			_, inner, _ := box{lengths: lengths[axis+1:], strides: strides[axis+1:], dtype: nd.DType(l.Stored)}.measure()
			if span > most || strides[axis]*l.Stored.Size()-inner > gap {
				first, second, middle := slices.Clone(lengths), slices.Clone(lengths), slices.Clone(lo)
				first[axis] /= 2
				second[axis], middle[axis] = lengths[axis]-first[axis], lo[axis]+first[axis]
				return divide(lo, first, yield) && divide(middle, second, yield)
			}
		}
		offset, hi := l.Offset, slices.Clone(lo)
		for axis, stride := range strides {
			offset, hi[axis] = offset+int64(lo[axis]*stride*l.Stored.Size()), lo[axis]+lengths[axis]
		}
		return yield(Stretch{tiles.Extent{Lo: inFileOrder(lo), Hi: inFileOrder(hi)}, offset, int64(span)})
	}
	return func(yield func(Stretch) bool) { divide(inFileOrder(region.Lo), inFileOrder(region.Shape()), yield) }
}
