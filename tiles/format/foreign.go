package format

import (
	"fmt"
	"io"
	"slices"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

const foreignFormat = "foreign"

// Foreign is an array that another process reads or writes.
//
// Seam: for the Python package.
type Foreign struct {
	// Name is for people. Token tells the array from every other of the same run: a checkpoint
	// takes two runs' arrays of one token for the same only after it has compared their contents.
	Name, Token string
	DType       tiles.DType
	// Regions are made of whole chunks, as far as the part that is used allows.
	Shape, Chunk []int
	// Transfer reads or writes one region. It is called from many threads.
	Transfer func(region tiles.Extent, data *tiles.Dense) error
}

func (f Foreign) check() error {
	if len(f.Chunk) != len(f.Shape) || slices.ContainsFunc(f.Chunk, func(length int) bool { return length < 1 }) {
		return fmt.Errorf("%w: chunks %s do not suit shape %s", tiles.ErrValue, raw.Tuple(f.Chunk), raw.Tuple(f.Shape))
	}
	return raw.CheckShape(f.Shape)
}

// Source reads the array.
func (f Foreign) Source() (*Source, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	return newSource(array{
		info: Info{Format: foreignFormat, DType: f.DType, Shape: f.Shape}, chunk: f.Chunk, read: f.Transfer,
		identify: func(w io.Writer) error {
			_, err := io.WriteString(w, f.Token)
			return err
		},
	}, f.Name, &holdings{}), nil
}

// Target writes the array in place, so it has nothing to publish or discard.
func (f Foreign) Target() (*Target, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	t := inPlace(f.Name, f.DType, f.Shape, f.Chunk, f.Transfer)
	t.foreign = true
	return t, nil
}

// IsForeign reports whether another process reads the source, or a piece of it.
//
// Seam: for packages plans and actors.
func (s *Source) IsForeign() bool {
	switch {
	case s.unturned != nil:
		return s.unturned.IsForeign()
	case s.joint != nil:
		return s.joint.foreign
	}
	return s.info.Format == foreignFormat
}

// IsForeign reports whether another process writes the target.
//
// Seam: for package actors.
func (t *Target) IsForeign() bool { return t.foreign }
