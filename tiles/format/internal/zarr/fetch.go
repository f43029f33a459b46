package zarr

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"slices"
	"sync"

	"github.com/troupe-array/troupe/tiles/format/internal/remote"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// chunkPiece is a piece of the chunk at an index.
type chunkPiece struct {
	index []int
	piece part
}

// piecesOf is [eachChunk] as a sequence, whose indices last.
func piecesOf(chunk []int, whole part) iter.Seq[chunkPiece] {
	return func(yield func(chunkPiece) bool) {
		_ = eachChunk(chunk, whole, func(index []int, piece part) error {
			if !yield(chunkPiece{slices.Clone(index), piece}) {
				return errors.New("no more are wanted")
			}
			return nil
		})
	}
}

// eachFileAtOnce is [Array.eachFile] for files that are slow to come.
func (a *Array) eachFileAtOnce(ctx context.Context, whole part, visit func(ctx context.Context, key string, piece part) error) error {
	return remote.Each(ctx, piecesOf(a.chunks.shape, whole), func(ctx context.Context, c chunkPiece) error {
		key := a.key(c.index)
		return inChunk(key, remote.Sharing(ctx, func() error { return visit(ctx, key, c.piece) }))
	})
}

func sectionOf(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// storedFile is one of an array's files, which is an object or a part of one.
type storedFile struct {
	object remote.Object
	remote.Range
}

func storedIn(object remote.Object, offset, size int64) storedFile {
	return storedFile{object, remote.Range{Offset: offset, Length: size}}
}

// span has use read the file, of which one range is fetched, and only if it is read.
func (f storedFile) span(ctx context.Context, offset, length int64, use func(*io.SectionReader) error) error {
	span := f.object.Span(ctx, remote.Range{Offset: f.Offset + offset, Length: length})
	defer span.Close()
	return use(io.NewSectionReader(span, f.Offset, f.Length))
}

// transit is the memory that a piece of a chunk takes on its way, if the chunk is fetched whole.
func (p *pipeline) transit(piece part, whole bool) int64 {
	if !whole {
		return 0
	}
	if !p.plain() && piece.region.Size() < nd.Count(p.shape) {
		return p.layout.Size() + p.decoded.Size()
	}
	return p.layout.Size()
}

// fetchChunk is [Array.readChunk] in few requests.
func (a *Array) fetchChunk(ctx context.Context, f storedFile, indices *shardIndices, at place, piece part) error {
	p := a.chunks
	if err := p.checkLength(f.Length); err != nil {
		return err
	}
	switch {
	case !p.plain():
		return remote.InRoom(ctx, p.transit(piece, true), func() error {
			return f.span(ctx, 0, f.Length, func(stored *io.SectionReader) error { return a.readChunk(p, stored, at, piece) })
		})
	case p.shard != nil:
		return a.fetchShard(ctx, f, indices, at, p.stored(piece))
	}
	layout, piece := p.layout, p.stored(piece)
	layout.Offset = f.Offset
	return f.object.ReadPacked(ctx, &layout, piece.region, piece.view)
}

func (a *Array) fetchShard(ctx context.Context, f storedFile, indices *shardIndices, at place, whole part) error {
	s := a.chunks.shard
	offset, err := s.indexOffset(f.Length)
	if err != nil {
		return err
	}
	index, err := indices.get(at.key, func() ([]byte, error) {
		index := make([]byte, s.indexBytes)
		return index, f.object.ReadAt(ctx, index, f.Offset+offset)
	})
	if err != nil {
		return err
	}
	var wanted []innerChunk
	if err := a.eachInner(s, sectionOf(index), f.Length, at, whole, func(c innerChunk) error {
		wanted = append(wanted, c)
		return inInner(c.index, s.inner.checkLength(c.length))
	}); err != nil {
		return err
	}
	return remote.Each(ctx, neighbours(wanted), func(ctx context.Context, run []innerChunk) error {
		first, end := run[0].offset, int64(0)
		for _, c := range run {
			end = max(end, c.offset+c.length)
		}
		return remote.InRoom(ctx, end-first, func() error {
			return f.span(ctx, first, end-first, func(stored *io.SectionReader) (err error) {
				for _, c := range run {
					if err == nil {
						err = a.readInner(s, stored, at, c)
					}
				}
				return err
			})
		})
	})
}

// neighbours sorts chunks into runs that are worth one request each.
func neighbours(chunks []innerChunk) iter.Seq[[]innerChunk] {
	slices.SortFunc(chunks, func(a, b innerChunk) int { return cmp.Compare(a.offset, b.offset) })
	return func(yield func([]innerChunk) bool) {
		for first, next := 0, 1; first < len(chunks); next++ {
			if next < len(chunks) {
				last, c := chunks[next-1], chunks[next]
				if c.offset-(last.offset+last.length) <= remote.GapBytes && c.offset+c.length-chunks[first].offset <= remote.MergedBytes {
					continue
				}
			}
			if !yield(chunks[first:next]) {
				return
			}
			first = next
		}
	}
}

// shardIndices keeps the indices of the shards that are being read, which many tasks need.
type shardIndices struct {
	mutex sync.Mutex
	kept  map[string]func() ([]byte, error)
	bytes int
}

func (s *shardIndices) get(key string, fetch func() ([]byte, error)) ([]byte, error) {
	const mostBytes, overhead = 4 << 20, 256
	s.mutex.Lock()
	get, known := s.kept[key]
	if !known {
		if s.kept == nil || s.bytes > mostBytes {
			s.kept, s.bytes = map[string]func() ([]byte, error){}, 0
		}
		get = sync.OnceValues(fetch)
		s.kept[key] = get
	}
	s.mutex.Unlock()
	index, err := get()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err != nil {
		delete(s.kept, key)
	} else if !known {
		s.bytes += len(index) + overhead
	}
	return index, err
}
