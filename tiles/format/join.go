package format

import (
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"sort"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/remote"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Piece is a box of a source, to which axes of length 1 may have been added, or from which they may have been taken.
//
// Seam: for package ops, which reads many files as one array.
type Piece struct {
	Source *Source
	// Lo is the box's corner in the source. Axes has the source's axis for each of the piece's, in order, or -1.
	Lo, Axes []int
	// Length is the piece's along the axis that is joined.
	Length int
}

// joint is the sources of a joined one.
type joint struct {
	pieces []Piece
	axis   int
	ends   []int
	// foreign is set if any piece is.
	foreign bool
}

// Join is pieces of one dtype, one after another along an axis of a shape. A read touches only the files that it needs.
//
// Seam: for package ops.
func Join(shape []int, axis int, pieces []Piece) (*Source, error) {
	j := &joint{pieces: pieces, axis: axis, ends: make([]int, 0, len(pieces))}
	if len(pieces) == 0 || axis < 0 || axis >= len(shape) {
		return nil, fmt.Errorf("%w: there is nothing to join", tiles.ErrValue)
	}
	first, length := pieces[0], 0
	a := array{info: Info{Format: "joined", DType: first.Source.DType(), Shape: shape, ColumnMajor: true}, identify: j.identify}
	a.chunk = first.chunk()
	a.readFrom(j.shares, slices.ContainsFunc(pieces, func(p Piece) bool { return p.Source.IsRemote() }))
	for _, p := range pieces {
		if !p.fits(shape, axis) || p.Source.DType() != a.info.DType {
			return nil, fmt.Errorf("%w: %s does not suit the array that it is joined into", tiles.ErrValue, p.Source.name)
		}
		if a.chunk != nil {
			a.chunk[axis] = min(a.chunk[axis], p.Length)
		}
		length, j.foreign = length+p.Length, j.foreign || p.Source.IsForeign()
		j.ends, a.info.ColumnMajor = append(j.ends, length), a.info.ColumnMajor && p.Source.ColumnMajor()
	}
	if length != shape[axis] {
		return nil, fmt.Errorf("%w: the pieces do not fill shape %s", tiles.ErrValue, raw.Tuple(shape))
	}
	s := newSource(a, "", &holdings{})
	s.path, s.joint = first.Source.path, j
	return s, nil
}

// Pieces is the axis along which [Join] made the source, and the number of its pieces, or 0.
//
// Seam: for the planner.
func (s *Source) Pieces() (axis, count int) {
	if s.joint == nil {
		return 0, 0
	}
	return s.joint.axis, len(s.joint.pieces)
}

func (p Piece) fits(shape []int, axis int) bool {
	last := -1
	if len(p.Lo) != len(p.Source.shape) || len(p.Axes) != len(shape) || p.Length < 1 {
		return false
	}
	for i, from := range p.Axes {
		length := shape[i]
		if i == axis {
			length = p.Length
		}
		if from < 0 && length != 1 || from >= 0 && (from <= last || from >= len(p.Lo)) {
			return false
		}
		last = max(last, from)
	}
	return true
}

func (p Piece) chunk() []int {
	if p.Source.chunk == nil {
		return nil
	}
	chunk := slices.Repeat([]int{1}, len(p.Axes))
	for axis, from := range p.Axes {
		if from >= 0 && from < len(p.Source.chunk) {
			chunk[axis] = p.Source.chunk[from]
		}
	}
	return chunk
}

// within is where a region of the piece lies in its source.
func (p Piece) within(region tiles.Extent) tiles.Extent {
	box := tiles.Extent{Lo: slices.Clone(p.Lo), Hi: slices.Clone(p.Lo)}
	for axis := range box.Hi {
		box.Hi[axis]++
	}
	for axis, from := range p.Axes {
		if from >= 0 {
			box.Lo[from], box.Hi[from] = p.Lo[from]+region.Lo[axis], p.Lo[from]+region.Hi[axis]
		}
	}
	return box
}

// share is a region of one of the sources, and the memory that it is read into.
type share struct {
	source *Source
	region tiles.Extent
	place  nd.View
}

func (j *joint) shares(region tiles.Extent, into *tiles.Dense) iter.Seq[share] {
	return func(yield func(share) bool) {
		part := tiles.Extent{Lo: slices.Clone(region.Lo), Hi: slices.Clone(region.Hi)}
		for i := sort.SearchInts(j.ends, region.Lo[j.axis]+1); i < len(j.ends); i++ {
			p, start := j.pieces[i], j.ends[i]-j.pieces[i].Length
			if start >= region.Hi[j.axis] {
				break
			}
			part.Lo[j.axis], part.Hi[j.axis] = max(region.Lo[j.axis], start), min(region.Hi[j.axis], j.ends[i])
			place := raw.Window(raw.View(into), region.Lo, part)
			part.Lo[j.axis], part.Hi[j.axis] = part.Lo[j.axis]-start, part.Hi[j.axis]-start
			if !yield(share{p.Source, p.within(part), place}) {
				break
			}
		}
	}
}

// readFrom makes an array of others. If any is in a store, a region's shares are fetched side by side.
func (a *array) readFrom(shares func(tiles.Extent, *tiles.Dense) iter.Seq[share], far bool) {
	a.read = func(region tiles.Extent, into *tiles.Dense) error {
		for s := range shares(region, into) {
			if err := readShare(context.Background(), s); err != nil {
				return err
			}
		}
		return nil
	}
	if far {
		a.fetch = func(ctx context.Context, region tiles.Extent, into *tiles.Dense) error {
			return remote.Each(ctx, shares(region, into), readShare)
		}
	}
}

func readShare(ctx context.Context, wanted share) error {
	s, region, place := wanted.source, wanted.region, wanted.place
	if place.IsPacked() {
		return s.readRegion(ctx, region, tiles.WrapBytes(s.info.DType, place.Bytes(), place.Shape...))
	}
	scratch := raw.Borrow(place.Len() * s.info.DType.Size())
	defer scratch.Return()
	packed := tiles.WrapBytes(s.info.DType, scratch.Bytes, place.Shape...)
	err := s.readRegion(ctx, region, packed)
	nd.Copy(place, raw.View(packed))
	return err
}

func (j *joint) identify(w io.Writer) error {
	for _, p := range j.pieces {
		identity := p.Source.identity
		if p.Source.identify == nil && p.Source.path != "" {
			identity = p.Source.digest // which is too quick to be worth its memory
		}
		if _, err := fmt.Fprintln(w, j.axis, p.Lo, p.Axes, p.Length, identity()); err != nil {
			return err
		}
	}
	return nil
}

// Turned is the same array with its last axis first, if it is stored as planes of that axis. Otherwise it is nil.
// Regions of whole chunks then have long rows.
//
// Seam: for the planner.
func (s *Source) Turned() *Source { return s.turned.get(s.turn) }

func (s *Source) turn() *Source {
	last := len(s.chunk) - 1
	if last < 1 || s.chunk[last] != 1 || s.shape[last] == 1 || s.chunk[last-1] == 1 {
		return nil
	}
	first := func(values []int) []int { return append([]int{values[last]}, values[:last]...) }
	planes := func(region tiles.Extent, into *tiles.Dense) iter.Seq[share] {
		return func(yield func(share) bool) {
			size := len(into.Bytes()) / (region.Hi[0] - region.Lo[0])
			for i := region.Lo[0]; i < region.Hi[0]; i++ {
				plane := tiles.Extent{Lo: append(slices.Clone(region.Lo[1:]), i), Hi: append(slices.Clone(region.Hi[1:]), i+1)}
				data := into.Bytes()[(i-region.Lo[0])*size:][:size]
				if !yield(share{s, plane, nd.Packed(nd.DType(s.info.DType), data, plane.Shape()...)}) {
					break
				}
			}
		}
	}
	a := array{
		info: Info{Format: "turned", DType: s.info.DType, Shape: first(s.shape)}, chunk: first(s.chunk),
		identify: func(w io.Writer) error {
			_, err := w.Write(s.identity())
			return err
		},
	}
	a.readFrom(planes, s.IsRemote())
	turned := newSource(a, "", &holdings{})
	turned.path, turned.unturned = s.path, s
	return turned
}
