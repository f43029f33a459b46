package zarr

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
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
func (a *Array) Read(ctx context.Context, region tiles.Extent, into *tiles.Dense) error {
	return a.files.read(ctx, a, part{region, raw.View(into)})
}

// eachFile visits the pieces of whole that fall in each of the array's files, and names the file in an error.
func (a *Array) eachFile(whole part, visit func(key string, piece part) error) error {
	return eachChunk(a.chunks.shape, whole, func(index []int, piece part) error {
		key := a.key(index)
		return inChunk(key, visit(key, piece))
	})
}

func inChunk(key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("chunk %s: %w", key, err)
}

// stored has a piece's axes in the order in which they are stored.
func (p *pipeline) stored(piece part) part {
	if !slices.IsSorted(p.order) {
		piece.region = tiles.Extent{Lo: permuted(piece.region.Lo, p.order), Hi: permuted(piece.region.Hi, p.order)}
		piece.view.Shape, piece.view.Strides = permuted(piece.view.Shape, p.order), permuted(piece.view.Strides, p.order)
	}
	return piece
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
	piece = p.stored(piece)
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
	nd.Copy(piece.view, within(&p.decoded, data, piece.region))
	return nil
}

// innerChunk is a piece of a chunk in a shard, and where the chunk's bytes lie in that.
type innerChunk struct {
	index          []int
	offset, length int64
	piece          part
}

// indexOffset is where the index lies in a shard of a size.
func (s *shard) indexOffset(size int64) (int64, error) {
	if size < s.indexBytes {
		return 0, fmt.Errorf("%w: it has %d bytes, and its index alone needs %d", raw.ErrTruncated, size, s.indexBytes)
	}
	if s.indexFirst {
		return 0, nil
	}
	return size - s.indexBytes, nil
}

func (a *Array) readShard(s *shard, stored *io.SectionReader, at place, whole part) error {
	offset, err := s.indexOffset(stored.Size())
	if err != nil {
		return err
	}
	return a.eachInner(s, io.NewSectionReader(stored, offset, s.indexBytes), stored.Size(), at, whole, func(c innerChunk) error {
		return a.readInner(s, stored, at, c)
	})
}

func (a *Array) readInner(s *shard, stored io.ReaderAt, at place, c innerChunk) error {
	inner := place{array: a, key: fmt.Sprint(at.key, c.index)}
	return inInner(c.index, a.readChunk(s.inner, io.NewSectionReader(stored, c.offset, c.length), inner, c.piece))
}

func inInner(index []int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("inner chunk %s: %w", raw.Tuple(index), err)
}

// eachInner visits the chunks that a shard has of whole, by its index, and fills in the others.
func (a *Array) eachInner(s *shard, table *io.SectionReader, size int64, at place, whole part, visit func(innerChunk) error) error {
	entry := make([]uint64, 2)
	return eachChunk(s.inner.shape, whole, func(index []int, piece part) error {
		cell := tiles.Extent{Lo: append(slices.Clone(index), 0), Hi: append(slices.Clone(index), 2)}
		for axis := range index {
			cell.Hi[axis]++
		}
		if err := a.readChunk(s.index, table, at, part{cell, raw.View(tiles.Wrap(entry, cell.Shape()...))}); err != nil {
			return fmt.Errorf("the shard's index: %w", err)
		}
		offset, length := entry[0], entry[1]
		switch {
		case offset == math.MaxUint64 && length == math.MaxUint64:
			return inInner(index, a.readMissing(piece))
		case offset > uint64(size) || length > uint64(size)-offset:
			return inInner(index, fmt.Errorf("%w: the index claims %d bytes from offset %d, of %d", raw.ErrTruncated, length, offset, size))
		}
		return visit(innerChunk{cell.Lo[:len(index)], int64(offset), int64(length), piece})
	})
}
