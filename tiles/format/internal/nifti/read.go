package nifti

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/space"
)

// Header describes a volume.
type Header struct {
	Version int
	// Paired is true if the voxels are in an .img file of their own.
	Paired bool
	Layout raw.Layout
	Frame  *space.Frame
}

// ReadHeader reads a header of either version, in either byte order.
func ReadHeader(from io.Reader) (Header, error) {
	r, err := readRecord(from)
	if err != nil {
		return Header{}, err
	}
	h := Header{Version: r.number}
	switch string(r.bytes[r.magicAt:][:len(r.single)]) {
	case r.single:
	case r.paired:
		h.Paired = true
	default:
		return h, errors.New("the header lacks NIfTI's magic; if it is ANALYZE 7.5, convert it to NIfTI")
	}
	if r.number == 2 {
		if ends := string(r.bytes[8:12]); ends != lineEnds && ends != "\x00\x00\x00\x00" {
			return h, errors.New("the file is damaged: its line endings were converted, as if it were text")
		}
	}
	if h.Layout, err = r.layout(h.Paired); err != nil {
		return h, err
	}
	// CIFTI keeps a matrix after four unused axes.
	if shape := h.Layout.Shape; r.int(r.intent, 0)/100 == 30 && len(shape) > 4 && slices.Equal(shape[:4], []int{1, 1, 1, 1}) {
		h.Layout.Shape = shape[4:]
		return h, nil
	}
	h.Frame = r.frame(len(h.Layout.Shape))
	return h, nil
}

func readRecord(from io.Reader) (record, error) {
	bytes := make([]byte, nifti2.size)
	if _, err := io.ReadFull(from, bytes[:4]); err != nil {
		return record{}, raw.Truncated(err)
	}
	for _, v := range []*version{&nifti1, &nifti2} {
		for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			if r := (record{v, bytes, order}); r.int(headerSize, 0) == v.size {
				_, err := io.ReadFull(from, bytes[4:v.size])
				return r, raw.Truncated(err)
			}
		}
	}
	return record{}, errors.New("not a NIfTI file: it does not start with a header size of 348 or 540")
}

func (r record) layout(paired bool) (l raw.Layout, err error) {
	code := r.int(r.datatype, 0)
	for dtype, known := range datatypes {
		if code == known {
			l.Stored = dtype
		}
	}
	if name, known := unsupportedDatatypes[code]; known {
		return l, raw.UnsupportedDType(name)
	} else if l.Stored == 0 {
		return l, raw.UnsupportedDType(fmt.Sprint("code ", code))
	}
	l.ColumnMajor, l.BigEndian = true, r.order == binary.BigEndian && l.Stored.Size() > 1
	if l.Shape, err = r.shape(); err != nil {
		return l, err
	}
	offset := r.float(r.voxOffset, 0)
	if !(offset >= 0 && offset < 1<<53) {
		return l, fmt.Errorf("the header is wrong: its voxels start at offset %g", offset)
	}
	if l.Offset = int64(offset); !paired {
		l.Offset = max(l.Offset, int64(r.size+extender))
	}
	slope, intercept := r.float(r.slope, 0), r.float(r.intercept, 0)
	switch {
	case slope == 0, !finite(slope), slope == 1 && intercept == 0:
	case !finite(intercept):
		return l, fmt.Errorf("the header is wrong: it scales by %g and adds %g", slope, intercept)
	default:
		l.Slope, l.Intercept = slope, intercept
	}
	return l, nil
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

func (r record) shape() ([]int, error) {
	rank := r.int(r.dim, 0)
	if rank < 1 || rank > maxRank {
		return nil, fmt.Errorf("the header is wrong: it claims %d axes, and NIfTI has 1 to %d", rank, maxRank)
	}
	shape := make([]int, rank)
	for axis := range shape {
		shape[axis] = r.int(r.dim, axis+1)
	}
	// FreeSurfer has two ways to fit a surface's long vector into NIfTI-1.
	if r.number == 1 && rank >= 3 {
		switch [3]int(shape) {
		case [3]int{-1, 1, 1}:
			shape[0] = r.int(longVector, 0)
		case [3]int{27307, 1, 6}:
			shape[0], shape[2] = 27307*6, 1
		}
	}
	return shape, raw.CheckShape(shape)
}

// frame prefers the sform to the qform, and that to bare spacings.
func (r record) frame(rank int) *space.Frame {
	spacing := make([]float64, maxRank)
	for axis := range spacing {
		spacing[axis] = r.float(r.pixdim, axis+1)
	}
	f := space.Unoriented(spacing, []int{0, 1, 2})
	for axis := range f.Along {
		spacing[axis], f.Along[axis].Kind = f.Along[axis].Spacing, "domain"
	}
	f.Along[timeAxis].Kind, f.Along[timeAxis].Origin = "time", r.float(r.timeOffset, 0)
	if intent := r.int(r.intent, 0); intent >= matrixIntent && intent <= VectorIntent {
		f.Intent, f.Along[ComponentAxis].Kind = intent, "vector"
	}
	units := r.int(r.units, 0)
	f.FromNIfTI, f.Unit, f.TimeUnit = true, spaceUnits[units&7], timeUnits[units>>3&7]
	f.QCode, f.SCode = max(r.int(r.qformCode, 0), 0), max(r.int(r.sformCode, 0), 0)
	if f.QCode > 0 {
		f.QForm = rotationOf(r.float(r.quatern, 0), r.float(r.quatern, 1), r.float(r.quatern, 2))
		scale := [3]float64(spacing)
		if r.float(r.pixdim, 0) < 0 {
			scale[2] = -scale[2]
		}
		for row := range f.QForm {
			for column, s := range scale {
				f.QForm[row][column] *= s
			}
			f.QForm[row][3] = r.float(r.qoffset, row)
		}
		f.Affine, f.Oriented = f.QForm, true
	}
	if f.SCode > 0 {
		for i := range 12 {
			f.Affine[i/4][i%4] = r.float(r.srow, i)
		}
		f.Oriented = true
	}
	f = f.Fit(rank)
	f.Cut = false
	return f
}
