package format

import (
	"slices"

	"github.com/troupe-array/troupe/tiles"
)

// Target is an array that is being written. Nothing appears under its name until [Target.Commit].
type Target struct {
	name        string
	dtype       tiles.DType
	shape       []int
	chunk       []int
	columnMajor bool
	remote      bool
	write       func(region tiles.Extent, data *tiles.Dense) error
	draft       Draft
	ending      *ending
	member      bool // its Archive commits it
	foreign     bool
}

// DType is the type of the elements.
func (t *Target) DType() tiles.DType { return t.dtype }

// Shape is the array's length along each axis.
func (t *Target) Shape() []int { return slices.Clone(t.shape) }

// Chunk is the shape of the pieces that are encoded whole. Any region may be written, but
// a chunk that is not completed soon waits on disk for Commit. It is nil if there are no such pieces.
func (t *Target) Chunk() []int { return slices.Clone(t.chunk) }

// ColumnMajor reports whether the first axis varies fastest in the file.
// Regions then write best if they are cut along the last axes.
func (t *Target) ColumnMajor() bool { return t.columnMajor }

// WriteRegion stores data, which has the target's dtype and the region's number
// of elements. Regions may be written concurrently, in any order, and again with
// the same values. Elements that are never written are zero.
func (t *Target) WriteRegion(region tiles.Extent, data *tiles.Dense) error {
	data, err := fitRegion(t.dtype, t.shape, region, data)
	if err == nil && region.Size() > 0 {
		err = t.ending.while(func() error { return t.write(region, data) })
	}
	return failure("save", t.name, err)
}

// Commit makes the output durable and gives it its name. If it fails, what had
// that name is untouched, or in a bucket, one whole version can still be loaded.
// For a member of an [Archive] it does nothing.
func (t *Target) Commit() error {
	if t.member {
		return nil
	}
	return failure("save", t.name, t.ending.commit())
}

// Abort discards the output. After Commit it does nothing, so it can be deferred.
// For a member of an [Archive] it does nothing either.
func (t *Target) Abort() {
	if !t.member {
		t.ending.abort()
	}
}
