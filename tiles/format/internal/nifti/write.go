package nifti

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/space"
)

// scannerCode says that a transform leads to the scanner's coordinates.
const scannerCode = 1

// WriteHeader is what precedes the voxels of a little-endian volume. It is NIfTI-1 unless an axis is too long for that.
func WriteHeader(dtype tiles.DType, shape []int, f *space.Frame) ([]byte, error) {
	if len(shape) > maxRank {
		return nil, fmt.Errorf("NIfTI holds up to %d axes, and the array has %d; save it as .nrrd", maxRank, len(shape))
	}
	for column, axis := range f.Axes {
		if axis >= 0 && axis != column {
			return nil, fmt.Errorf("NIfTI needs the spatial axes first, and the volume's start at axis %d; save it as .nrrd", axis)
		}
	}
	r := record{version: &nifti1, order: binary.LittleEndian}
	if slices.Max(shape) > math.MaxInt16 {
		r.version = &nifti2
	}
	r.bytes = make([]byte, r.size+extender)
	copy(r.bytes[r.magicAt:], r.single)
	if r.number == 2 {
		copy(r.bytes[8:], lineEnds)
	}
	r.set(headerSize, 0, float64(r.size))
	r.set(r.voxOffset, 0, float64(len(r.bytes)))
	r.set(r.datatype, 0, float64(datatypes[dtype]))
	r.set(r.bitpix, 0, float64(8*dtype.Size()))
	r.set(r.slope, 0, 1)
	r.set(r.dim, 0, float64(len(shape)))
	for axis := range maxRank {
		length, spacing := 1, 1.0
		if axis < len(shape) {
			length, spacing = shape[axis], f.Spacing[axis]
		} else if axis < 3 {
			spacing = f.Affine.Length(axis)
		}
		r.set(r.dim, axis+1, float64(length))
		r.set(r.pixdim, axis+1, spacing)
	}
	r.set(r.units, 0, float64(max(slices.Index(spaceUnits[:], f.Unit), 0)|max(slices.Index(timeUnits[:], f.TimeUnit), 0)<<3))
	r.set(r.timeOffset, 0, f.TimeOffset)
	r.setTransforms(*f)
	return r.bytes, nil
}

func (r record) setTransforms(f space.Frame) {
	if f.Oriented && f.QCode == 0 && f.SCode == 0 {
		f.SCode = scannerCode
		if _, _, orthogonal := f.Affine.Rotation(); orthogonal { // a qform cannot shear
			f.QForm, f.QCode = f.Affine, scannerCode
		}
	}
	r.set(r.qformCode, 0, float64(f.QCode))
	r.set(r.sformCode, 0, float64(f.SCode))
	r.set(r.pixdim, 0, 1)
	if f.QCode > 0 {
		rotation, handedness, _ := f.QForm.Rotation()
		r.set(r.pixdim, 0, handedness)
		for i, part := range quaternionOf(rotation) {
			r.set(r.quatern, i, part)
			r.set(r.qoffset, i, f.QForm[i][3])
		}
	}
	if f.SCode > 0 {
		for i := range 12 {
			r.set(r.srow, i, f.Affine[i/4][i%4])
		}
	}
}
