package raw

import (
	"errors"
	"io"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

const (
	// blockBytes is the most that is rearranged at once. It fits a core's cache.
	blockBytes = 512 << 10
	// callBytes is the number of bytes that take as long to read as one more system call.
	callBytes = 2048
)

// Read fills into, which has the region's shape and the layout's dtype.
func (l *Layout) Read(r io.ReaderAt, region tiles.Extent, into *tiles.Dense) error {
	return l.ReadView(r, region, View(into))
}

// ReadView is Read into a strided view.
func (l *Layout) ReadView(r io.ReaderAt, region tiles.Extent, into nd.View) error {
	return l.eachBlock(region, into, func(b box, part nd.View, packed []byte) error {
		if err := b.read(r, packed); err != nil {
			return err
		}
		l.Decode(packed)
		if !part.IsPacked() {
			nd.Copy(part, nd.Packed(part.DType, packed, part.Shape...))
		}
		return nil
	})
}

// Write stores data, which has the region's shape. The layout must be little-endian and unscaled.
func (l *Layout) Write(w io.WriterAt, region tiles.Extent, data *tiles.Dense) error {
	return l.WriteView(w, region, View(data))
}

// WriteView is Write from a strided view.
func (l *Layout) WriteView(w io.WriterAt, region tiles.Extent, data nd.View) error {
	return l.eachBlock(region, data, func(b box, part nd.View, packed []byte) error {
		if !part.IsPacked() {
			nd.Copy(nd.Packed(part.DType, packed, part.Shape...), part)
		}
		return b.write(w, packed)
	})
}

// eachBlock divides a region, held by v, into blocks. It gives visit the block's place in the file,
// its part of v with the axes in the file's order, and packed memory for it: the part's own if it is packed.
func (l *Layout) eachBlock(region tiles.Extent, v nd.View, visit func(box, nd.View, []byte) error) error {
	if region.Size() == 0 {
		return nil
	}
	shape, origin := l.Shape, region.Lo
	if l.ColumnMajor {
		shape, origin = Reversed(shape), Reversed(origin)
		v.Shape, v.Strides = Reversed(v.Shape), Reversed(v.Strides)
	}
	strides := nd.RowMajor(make([]int, len(shape)), shape)
	boxAt := func(lo, lengths []int) box {
		b := box{offset: l.Offset, lengths: lengths, strides: strides, dtype: nd.DType(l.Stored)}
		for axis, stride := range strides {
			b.offset += int64((origin[axis] + lo[axis]) * stride * l.Stored.Size())
		}
		return b
	}
	zero := make([]int, len(shape))
	if v.IsPacked() {
		return visit(boxAt(zero, v.Shape), v, v.Bytes())
	}
	block := blockShape(v.Shape, blockBytes/v.DType.Size())
	scratch := Borrow(nd.Count(block) * v.DType.Size())
	defer scratch.Return()
	grid := tiles.NewGrid(v.Shape, block)
	for i := range grid.Len() {
		at := grid.Extent(i)
		part := Window(v, zero, at)
		packed := scratch.Bytes[:part.Len()*v.DType.Size()]
		if part.IsPacked() {
			packed = part.Bytes()
		}
		if err := visit(boxAt(at.Lo, part.Shape), part, packed); err != nil {
			return err
		}
	}
	return nil
}

// blockShape cuts the slowest axes first, but leaves the first thick enough to transpose well.
func blockShape(shape []int, limit int) []int {
	const thickness = 16
	block := append([]int(nil), shape...)
	for axis, n := range block {
		least := 1
		if axis == 0 {
			least = thickness
		}
		block[axis] = min(n, max(limit/(nd.Count(block)/n), least))
	}
	return block
}

// box is a rectangle of a row-major array in a file.
type box struct {
	offset           int64
	lengths, strides []int
	dtype            nd.DType
}

// measure returns the bytes in b, the bytes from its first to its last, and its number of contiguous runs.
func (b box) measure() (size, span, runs int) {
	size, span, runs = 1, 1, 1
	for axis := len(b.lengths) - 1; axis >= 0; axis-- {
		n := b.lengths[axis]
		if size != b.strides[axis] {
			runs *= n
		}
		size *= n
		span += (n - 1) * b.strides[axis]
	}
	return size * b.dtype.Size(), span * b.dtype.Size(), runs
}

// halves visits the two halves of b, each with its share of the packed data.
func (b box) halves(data []byte, visit func(box, []byte) error) error {
	for b.lengths[0] == 1 {
		b.lengths, b.strides = b.lengths[1:], b.strides[1:]
	}
	n := b.lengths[0]
	defer func() { b.lengths[0] = n }()
	b.lengths[0] = n / 2
	size, _, _ := b.measure()
	if err := visit(b, data[:size]); err != nil {
		return err
	}
	b.offset += int64(n / 2 * b.strides[0] * b.dtype.Size())
	b.lengths[0] = n - n/2
	return visit(b, data[size:])
}

// read packs b into the start of data. It reads across gaps that cost less than skipping them.
func (b box) read(r io.ReaderAt, data []byte) error {
	size, span, runs := b.measure()
	if runs == 1 {
		return ReadFull(r, data[:size], b.offset)
	}
	if span > blockBytes || span > size+runs*callBytes {
		return b.halves(data, func(half box, part []byte) error { return half.read(r, part) })
	}
	scratch := Borrow(span)
	defer scratch.Return()
	if err := ReadFull(r, scratch.Bytes, b.offset); err != nil {
		return err
	}
	spanned := nd.View{DType: b.dtype, Data: scratch.Bytes, Shape: b.lengths, Strides: b.strides}
	nd.Copy(nd.Packed(b.dtype, data, b.lengths...), spanned)
	return nil
}

func (b box) write(w io.WriterAt, data []byte) error {
	if _, _, runs := b.measure(); runs > 1 {
		return b.halves(data, func(half box, part []byte) error { return half.write(w, part) })
	}
	_, err := w.WriteAt(data, b.offset)
	return err
}

// ErrTruncated reports that a file ends too soon.
var ErrTruncated = errors.New("the file is truncated")

// ReadFull fills data from an offset.
func ReadFull(r io.ReaderAt, data []byte, offset int64) error {
	n, err := r.ReadAt(data, offset)
	if n == len(data) {
		return nil
	}
	return Truncated(err)
}

// Truncated turns an early end of file into [ErrTruncated], and passes other errors on.
func Truncated(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrTruncated
	}
	return err
}
