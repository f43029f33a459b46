package regions

import (
	"fmt"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// MaxBytes bounds a region that crosses the network.
const MaxBytes = 1 << 20

// Serve does what a worker asks of a job's files, and returns the bytes that it has read.
func Serve(files tiles.Files, r *messages.FileRequest) ([]byte, error) {
	if r.Region == nil {
		return nil, Record(files, int(r.File), r.Readings)
	}
	region, data, err := Decode(r.Region, r.Write)
	if err != nil {
		return nil, err
	}
	if r.Write {
		return nil, files.WriteRegion(int(r.File), region, data)
	}
	return data.Bytes(), files.ReadRegion(int(r.File), region, data)
}

// Encode borrows data, which may be nil.
func Encode(dtype tiles.DType, e tiles.Extent, data []byte) *messages.Region {
	r := &messages.Region{Dtype: messages.DType(dtype), Data: data}
	for axis := range e.Lo {
		r.Lo, r.Hi = append(r.Lo, int64(e.Lo[axis])), append(r.Hi, int64(e.Hi[axis]))
	}
	return r
}

// Extent reports whether a region from the network is a rectangle at all.
func Extent(r *messages.Region) (e tiles.Extent, sound bool) {
	sound = len(r.GetLo()) == len(r.GetHi())
	for axis := 0; sound && axis < len(r.GetLo()); axis++ {
		lo, hi := int(r.Lo[axis]), int(r.Hi[axis])
		e.Lo, e.Hi, sound = append(e.Lo, lo), append(e.Hi, hi), 0 <= lo && lo <= hi
	}
	return e, sound
}

// Decode returns a region and a new array for it, which holds its data if it is to have any.
func Decode(r *messages.Region, filled bool) (tiles.Extent, *tiles.Dense, error) {
	e, sound := Extent(r)
	dtype := tiles.DType(r.GetDtype())
	size := float64(dtype.Size()) // which cannot wrap round
	for _, length := range e.Shape() {
		size *= float64(length)
	}
	if fits := size <= MaxBytes; !sound || !fits || dtype.Size() == 0 || filled && len(r.Data) != int(size) {
		return e, nil, fmt.Errorf("%w: a region is too large, or does not match its data", messages.ErrMalformed)
	}
	data := tiles.NewDense(dtype, e.Shape()...)
	copy(data.Bytes(), r.Data)
	return e, data, nil
}
