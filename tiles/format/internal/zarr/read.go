package zarr

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// part is a region of a chunk, counted from the chunk's corner, and the memory that holds it.
type part struct {
	region tiles.Extent
	view   nd.View
}

// eachChunk visits the pieces of whole that fall in each chunk of a regular grid. The index is valid during the visit.
func eachChunk(chunk []int, whole part, visit func(index []int, piece part) error) error {
	first, index := make([]int, len(chunk)), make([]int, len(chunk))
	for axis, n := range chunk {
		first[axis] = whole.region.Lo[axis] / n
	}
	copy(index, first)
	for {
		piece := tiles.Extent{Lo: make([]int, len(chunk)), Hi: make([]int, len(chunk))}
		origin := make([]int, len(chunk))
		for axis, n := range chunk {
			origin[axis] = whole.region.Lo[axis] - index[axis]*n
			piece.Lo[axis], piece.Hi[axis] = max(origin[axis], 0), min(whole.region.Hi[axis]-index[axis]*n, n)
		}
		if err := visit(index, part{piece, raw.Window(whole.view, origin, piece)}); err != nil {
			return err
		}
		axis := len(chunk) - 1
		for ; axis >= 0 && (index[axis]+1)*chunk[axis] >= whole.region.Hi[axis]; axis-- {
			index[axis] = first[axis]
		}
		if axis < 0 {
			return nil
		}
		index[axis]++
	}
}

// within is the part of a packed chunk that a region covers.
func within(l *raw.Layout, chunk []byte, region tiles.Extent) nd.View {
	return raw.Window(nd.Packed(nd.DType(l.Stored), chunk, l.Shape...), make([]int, len(l.Shape)), region)
}

// Read fills into, which has the shape of a region that is not empty.
func (a *Array) Read(region tiles.Extent, into *tiles.Dense) error {
	err := eachChunk(a.chunks.shape, part{region, raw.View(into)}, func(index []int, piece part) error {
		key := a.key(index)
		if err := a.readFile(key, piece); err != nil {
			return fmt.Errorf("chunk %s: %w", key, err)
		}
		return nil
	})
	// Chunks that another program has deleted would otherwise pass for fill values.
	if changed := a.checkUnchanged(); changed != nil {
		return changed
	}
	return err
}

func (a *Array) readFile(key string, piece part) error {
	f, err := a.dir.Open(key)
	if errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(a.checkMissing(key), a.readMissing(piece))
	}
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	if err := a.checkAge(info); err != nil {
		return err
	}
	return a.readChunk(a.chunks, io.NewSectionReader(f, 0, info.Size()), place{array: a, key: key}, piece)
}

func (a *Array) readMissing(piece part) error {
	if a.Strict {
		return errors.New("it is missing; without the strict option it would read as the fill value")
	}
	fill := nd.View{DType: piece.view.DType, Data: a.fill.Bytes(), Shape: piece.view.Shape, Strides: make([]int, len(piece.view.Shape))}
	nd.Copy(piece.view, fill)
	return nil
}

func (a *Array) readChunk(p *pipeline, stored *io.SectionReader, at place, piece part) error {
	if !slices.IsSorted(p.order) {
		piece.region = tiles.Extent{Lo: permuted(piece.region.Lo, p.order), Hi: permuted(piece.region.Hi, p.order)}
		piece.view.Shape, piece.view.Strides = permuted(piece.view.Shape, p.order), permuted(piece.view.Strides, p.order)
	}
	if err := p.checkLength(stored.Size()); err != nil {
		return err
	}
	elements, wanted := nd.Count(p.shape), piece.region.Size()
	switch {
	case p.plain() && p.shard != nil:
		return a.readShard(p.shard, stored, at, piece)
	case p.plain():
		return p.layout.ReadView(stored, piece.region, piece.view)
	case p.shard == nil && wanted == elements && piece.view.IsPacked():
		_, err := p.decode(stored, piece.view.Bytes())
		return err
	}
	at.pipeline = p
	entry := decoded.hold(at, int(p.room(stored.Size())), elements)
	defer decoded.release(entry, wanted)
	data, err := entry.get(func(into []byte) ([]byte, error) { return p.decode(stored, into) })
	if err != nil {
		return err
	}
	if p.shard != nil {
		return a.readShard(p.shard, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), at, piece)
	}
	nd.Copy(piece.view, within(&p.layout, data, piece.region))
	return nil
}

func (a *Array) readShard(s *shard, stored *io.SectionReader, at place, whole part) error {
	if stored.Size() < s.indexBytes {
		return fmt.Errorf("%w: it has %d bytes, and its index alone needs %d", raw.ErrTruncated, stored.Size(), s.indexBytes)
	}
	table := io.NewSectionReader(stored, stored.Size()-s.indexBytes, s.indexBytes)
	if s.indexFirst {
		table = io.NewSectionReader(stored, 0, s.indexBytes)
	}
	entry := make([]uint64, 2)
	return eachChunk(s.inner.shape, whole, func(index []int, piece part) error {
		cell := tiles.Extent{Lo: append(slices.Clone(index), 0), Hi: append(slices.Clone(index), 2)}
		for axis := range index {
			cell.Hi[axis]++
		}
		if err := a.readChunk(s.index, table, at, part{cell, raw.View(tiles.Wrap(entry, cell.Shape()...))}); err != nil {
			return fmt.Errorf("the shard's index: %w", err)
		}
		var err error
		switch offset, length, size := entry[0], entry[1], uint64(stored.Size()); {
		case offset == math.MaxUint64 && length == math.MaxUint64:
			err = a.readMissing(piece)
		case offset > size || length > size-offset:
			err = fmt.Errorf("%w: the index claims %d bytes from offset %d, of %d", raw.ErrTruncated, length, offset, size)
		default:
			inner := place{array: a, key: fmt.Sprint(at.key, index)}
			err = a.readChunk(s.inner, io.NewSectionReader(stored, int64(offset), int64(length)), inner, piece)
		}
		if err != nil {
			return fmt.Errorf("inner chunk %s: %w", raw.Tuple(index), err)
		}
		return nil
	})
}
