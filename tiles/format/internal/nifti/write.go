package nifti

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/space"
)

// alignedCode says that a transform leads to another volume's coordinates.
const alignedCode = 2

// WriteHeader is what precedes the voxels of a little-endian volume. It is NIfTI-1 unless an axis is too long for that.
// The stored values are to be multiplied by the slope, and the intercept added.
func WriteHeader(dtype tiles.DType, shape []int, f *space.Frame, slope, intercept float64) ([]byte, error) {
	if dtype.IsTime() {
		return nil, raw.NeedReal("NIfTI", dtype)
	}
	if len(shape) > maxRank {
		return nil, fmt.Errorf("NIfTI holds up to %d axes, and the array has %d; save it as .nrrd", maxRank, len(shape))
	}
	if slices.Max(f.Axes[:]) > 2 {
		return nil, fmt.Errorf("NIfTI needs the spatial axes first, and the volume's are %v; move them with np.moveaxis, or save it as .nrrd",
			f.Axes[:f.Spatial()])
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
	r.set(r.slope, 0, slope)
	r.set(r.intercept, 0, intercept)
	r.set(r.dim, 0, float64(len(shape)))
	for axis := range maxRank {
		length, spacing := 1, 1.0
		if axis < len(shape) {
			length, spacing = shape[axis], f.Along[axis].Spacing
		} else if axis < 3 {
			spacing = f.Affine.Length(axis)
		}
		r.set(r.dim, axis+1, float64(length))
		r.set(r.pixdim, axis+1, spacing)
	}
	unit := f.Unit
	if !f.FromNIfTI && unit != "mm" {
		unit = "" // ITK has ignored it so far, and would now scale by it
	}
	r.set(r.units, 0, float64(max(slices.Index(spaceUnits[:], unit), 0)|max(slices.Index(timeUnits[:], f.TimeUnit), 0)<<3))
	if len(shape) > timeAxis {
		r.set(r.timeOffset, 0, f.Along[timeAxis].Origin)
	}
	if len(shape) == ComponentAxis+1 && f.Along[ComponentAxis].Kind == "vector" {
		r.set(r.intent, 0, float64(cmp.Or(f.Intent, VectorIntent)))
	}
	r.setTransforms(*f, len(shape))
	return r.bytes, nil
}

func (r record) setTransforms(f space.Frame, rank int) {
	flat, inPlane := f.Flattened()
	for axis := range f.Axes { // planes are stacked along their normal
		if !slices.Contains(f.Axes[:], axis) {
			f.Axes[slices.Index(f.Axes[:], -1)] = axis
		}
	}
	f.SortColumns()
	if f.Oriented && f.QCode == 0 && f.SCode == 0 {
		f.SCode = space.ScannerCode
		if _, _, orthogonal := f.Affine.Rotation(); orthogonal { // a qform cannot shear
			f.QForm, f.QCode = f.Affine, space.ScannerCode
		}
	}
	if f.Cut && rank == 2 && !inPlane {
		// ITK cannot open an upright plane. With these codes it reads the qform, and others read the sform.
		f.QForm, f.QCode, f.SCode = flat, alignedCode, max(f.SCode, alignedCode)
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
