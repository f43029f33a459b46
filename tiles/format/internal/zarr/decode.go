package zarr

import (
	"fmt"
	"io"

	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

// room is the memory that decoding needs, or less if so few stored bytes cannot fill that.
func (p *pipeline) room(stored int64) int64 {
	if len(p.filters) > 0 {
		return p.decoded.Size()
	}
	return p.serialRoom(stored)
}

func (p *pipeline) serialRoom(stored int64) int64 {
	for _, c := range p.codecs {
		stored = min(stored, maxChunk) * int64(c.Ratio)
	}
	return min(stored, int64(p.serialBound()))
}

// checkLength refuses stored bytes that cannot be a chunk, before any memory is set aside for one.
func (p *pipeline) checkLength(stored int64) error {
	if p.shard == nil && (p.serialRoom(stored) < p.layout.Size() || len(p.codecs) == 0 && stored != p.layout.Size()) {
		return p.wrongLength(stored)
	}
	if !p.plain() && stored > int64(p.bound(len(p.codecs))) {
		return p.wrongLength(stored)
	}
	return nil
}

func (p *pipeline) wrongLength(length int64) error {
	return fmt.Errorf("truncated, or the metadata is wrong: %d bytes cannot be a chunk of %v%s",
		length, p.layout.Stored, raw.Tuple(p.shape))
}

// decode undoes the codecs, into memory of [pipeline.room] bytes. It gives
// the bytes of a shard, or else a chunk's elements in the stored order of axes.
func (p *pipeline) decode(stored *io.SectionReader, into []byte) ([]byte, error) {
	if len(p.filters) == 0 {
		return p.decodeBytes(stored, into)
	}
	filtered := raw.Borrow(int(p.layout.Size()))
	defer filtered.Return()
	if _, err := p.decodeBytes(stored, filtered.Bytes); err != nil {
		return nil, err
	}
	undoFilters(p.filters, into, filtered.Bytes)
	return into, nil
}

func (p *pipeline) decodeBytes(stored *io.SectionReader, into []byte) ([]byte, error) {
	src := raw.Borrow(int(stored.Size()))
	defer func() { src.Return() }()
	if err := raw.ReadFull(stored, src.Bytes, 0); err != nil {
		return nil, err
	}
	for i := len(p.codecs) - 1; i > 0; i-- {
		dst := raw.Borrow(min(p.bound(i), len(src.Bytes)*p.codecs[i].Ratio))
		n, err := p.codecs[i].Decode(dst.Bytes, src.Bytes)
		src.Return()
		if src = dst; err != nil {
			return nil, fmt.Errorf("%s: %w", p.codecs[i].Name, err)
		}
		src.Bytes = src.Bytes[:n]
	}
	var n int
	var err error
	if len(p.codecs) == 0 {
		n = copy(into, src.Bytes)
	} else if n, err = p.codecs[0].Decode(into, src.Bytes); err != nil {
		return nil, fmt.Errorf("%s: %w", p.codecs[0].Name, err)
	}
	if p.shard != nil {
		return into[:n], nil
	}
	if n != len(into) {
		return nil, p.wrongLength(int64(n))
	}
	p.layout.Decode(into)
	return into, nil
}
