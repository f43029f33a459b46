// Package nifti reads and writes the headers of NIfTI-1 and NIfTI-2 volumes.
package nifti

import (
	"encoding/binary"
	"math"

	"github.com/troupe-array/troupe/tiles"
)

// field is a number, or the first of several, at an offset in a header.
type field struct {
	offset int
	dtype  tiles.DType
}

// version says where a version of the format keeps the fields that matter here.
type version struct {
	number, size, magicAt int
	// single and paired are the magic of a header with its voxels, and of one that has them in another file.
	single, paired string

	dim, datatype, bitpix, pixdim, voxOffset, slope, intercept field
	units, timeOffset, intent                                  field
	qformCode, sformCode, quatern, qoffset, srow               field
}

var (
	nifti1 = version{
		number: 1, size: 348, magicAt: 344, single: "n+1\x00", paired: "ni1\x00",
		dim: field{40, tiles.Int16}, datatype: field{70, tiles.Int16}, bitpix: field{72, tiles.Int16},
		pixdim: field{76, tiles.Float32}, voxOffset: field{108, tiles.Float32},
		slope: field{112, tiles.Float32}, intercept: field{116, tiles.Float32},
		units: field{123, tiles.Uint8}, timeOffset: field{136, tiles.Float32}, intent: field{68, tiles.Int16},
		qformCode: field{252, tiles.Int16}, sformCode: field{254, tiles.Int16},
		quatern: field{256, tiles.Float32}, qoffset: field{268, tiles.Float32}, srow: field{280, tiles.Float32},
	}
	nifti2 = version{
		number: 2, size: 540, magicAt: 4, single: "n+2\x00", paired: "ni2\x00",
		dim: field{16, tiles.Int64}, datatype: field{12, tiles.Int16}, bitpix: field{14, tiles.Int16},
		pixdim: field{104, tiles.Float64}, voxOffset: field{168, tiles.Int64},
		slope: field{176, tiles.Float64}, intercept: field{184, tiles.Float64},
		units: field{500, tiles.Int32}, timeOffset: field{216, tiles.Float64}, intent: field{504, tiles.Int32},
		qformCode: field{344, tiles.Int32}, sformCode: field{348, tiles.Int32},
		quatern: field{352, tiles.Float64}, qoffset: field{376, tiles.Float64}, srow: field{400, tiles.Float64},
	}
	headerSize = field{0, tiles.Int32}
	// longVector is where FreeSurfer puts a length that does not fit NIfTI-1's dim.
	longVector = field{144, tiles.Int32}
)

const (
	maxRank  = 7
	timeAxis = 3
	// ComponentAxis runs through a voxel's components, if the intent is one from matrixIntent to VectorIntent.
	ComponentAxis = 4
	matrixIntent  = 1004
	// VectorIntent is the only one of them whose values ITK takes as they are.
	VectorIntent = 1007
	// extender is the bytes after a header that say whether extensions follow.
	extender = 4
	// lineEnds follows NIfTI-2's magic, to show up a transfer in text mode.
	lineEnds = "\r\n\x1a\n"
)

var datatypes = map[tiles.DType]int{
	tiles.Uint8: 2, tiles.Int16: 4, tiles.Int32: 8, tiles.Float32: 16, tiles.Float64: 64,
	tiles.Int8: 256, tiles.Uint16: 512, tiles.Uint32: 768, tiles.Int64: 1024, tiles.Uint64: 1280,
	tiles.Complex64: 32, tiles.Complex128: 1792,
}

var unsupportedDatatypes = map[int]string{
	1: "bits", 128: "RGB", 1536: "float128", 2048: "complex256", 2304: "RGBA",
}

// The units of space are in the low three bits of a field, and those of time in the next three.
var (
	spaceUnits = [8]string{1: "m", 2: "mm", 3: "um"}
	timeUnits  = [8]string{1: "s", 2: "ms", 3: "us", 4: "Hz", 5: "ppm", 6: "rad/s"}
)

// record is the bytes of a header.
type record struct {
	*version
	bytes []byte
	order binary.ByteOrder
}

func (r record) at(f field, i int) []byte { return r.bytes[f.offset+i*f.dtype.Size():] }

// float is the i-th number of a field.
func (r record) float(f field, i int) float64 {
	switch f.dtype {
	case tiles.Float32:
		return float64(math.Float32frombits(r.order.Uint32(r.at(f, i))))
	case tiles.Float64:
		return math.Float64frombits(r.order.Uint64(r.at(f, i)))
	}
	return float64(r.int(f, i))
}

// int is the i-th number of a field of integers.
func (r record) int(f field, i int) int {
	switch f.dtype {
	case tiles.Uint8:
		return int(r.at(f, i)[0])
	case tiles.Int16:
		return int(int16(r.order.Uint16(r.at(f, i))))
	case tiles.Int32:
		return int(int32(r.order.Uint32(r.at(f, i))))
	}
	return int(r.order.Uint64(r.at(f, i)))
}

// set stores the i-th number of a field, little-endian.
func (r record) set(f field, i int, value float64) {
	element := tiles.NewDense(f.dtype)
	element.SetFloat64(0, value)
	copy(r.at(f, i), element.Bytes())
}
