// Package raw reads and writes regions of an array that is stored element after element.
//
// It converts between the stored form and tiles: byte order, memory order,
// bfloat16 and linear scaling. Scratch memory is pooled, and a few MiB at most.
package raw

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// MaxRank is NumPy's limit on the number of axes.
const MaxRank = 64

// The most that each compressor can shrink its input. They show up a header that lies before anything is allocated.
const (
	DeflateRatio = 1032
	Bzip2Ratio   = 1 << 21
)

// Layout says where an array's elements lie in a file, and in what form.
type Layout struct {
	Stored      tiles.DType
	Shape       []int
	Offset      int64
	BigEndian   bool
	ColumnMajor bool
	// BFloat16 marks the stored uint16s as the upper halves of float32s.
	BFloat16 bool
	// Unless Slope is 0, elements are read as stored*Slope + Intercept, in double precision.
	Slope, Intercept float64
}

// DType is the type of the elements once they are read.
func (l *Layout) DType() tiles.DType {
	switch {
	case l.BFloat16:
		return tiles.Float32
	case l.Slope != 0 && l.Stored.IsComplex():
		return tiles.Complex128
	case l.Slope != 0:
		return tiles.Float64
	}
	return l.Stored
}

// Size is the number of bytes stored. The layout must have passed [CheckShape].
func (l *Layout) Size() int64 { return int64(nd.Count(l.Shape) * l.Stored.Size()) }

// End is the offset that follows the last element.
func (l *Layout) End() int64 { return l.Offset + l.Size() }

// Fits checks the layout against the length of the file that holds it.
func (l *Layout) Fits(length int64) error {
	if err := CheckShape(l.Shape); err != nil {
		return err
	}
	if l.Offset < 0 || l.Offset > length || l.Size() > length-l.Offset {
		return fmt.Errorf("truncated, or its header is wrong: %v%s needs %d bytes from offset %d, but there are %d",
			l.Stored, Tuple(l.Shape), l.Size(), l.Offset, max(length-l.Offset, 0))
	}
	return nil
}

// CheckShape refuses a shape that no array can have.
func CheckShape(shape []int) error {
	if len(shape) > MaxRank {
		return fmt.Errorf("the array has %d axes, and the limit is %d", len(shape), MaxRank)
	}
	count := uint64(1)
	for _, n := range shape {
		if n < 0 {
			return fmt.Errorf("shape %s has a negative length", Tuple(shape))
		}
		var overflow uint64
		if overflow, count = bits.Mul64(count, uint64(max(n, 1))); overflow != 0 || count > math.MaxInt64/16 {
			return fmt.Errorf("shape %s has too many elements", Tuple(shape))
		}
	}
	return nil
}

// Tuple writes a shape as Python does.
func Tuple(shape []int) string {
	parts := make([]string, len(shape))
	for i, n := range shape {
		parts[i] = strconv.Itoa(n)
	}
	if len(shape) == 1 {
		return "(" + parts[0] + ",)"
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

// Reversed is a reversed copy.
func Reversed(values []int) []int {
	values = slices.Clone(values)
	slices.Reverse(values)
	return values
}

// View is d as a strided view.
func View(d *tiles.Dense) nd.View { return nd.Packed(nd.DType(d.DType()), d.Bytes(), d.Shape()...) }

// Window is the part of v that holds a region, where v's first element has the index origin.
func Window(v nd.View, origin []int, region tiles.Extent) nd.View {
	v.Shape = region.Shape()
	for axis, lo := range region.Lo {
		v.Offset += (lo - origin[axis]) * v.Strides[axis]
	}
	return v
}

// UnsupportedDType is the error for a type of element that tiles cannot hold.
func UnsupportedDType(what string) error {
	return fmt.Errorf("%w: dtype %s is not supported; convert the array to bool, integers, floats of up to 64 bits or pairs of them",
		tiles.ErrType, what)
}

// NeedReal is the error, if there is one, for a dtype in a format that has only real numbers.
func NeedReal(format string, dtype tiles.DType) error {
	switch {
	case dtype.IsComplex():
		return fmt.Errorf("%w: %s cannot hold %v; keep the real and imaginary parts apart, or use .npy or Zarr", tiles.ErrType, format, dtype)
	case dtype.IsTime():
		return fmt.Errorf("%w: %s cannot hold %v; convert it to int64, or use .npy or Zarr", tiles.ErrType, format, dtype)
	}
	return nil
}
