package host

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/zeebo/xxh3"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/checkpoint"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/format"
)

// spills is an [env.Store] in the process's scratch files. Nothing in it need outlive the
// process, so unlike a checkpoint it never waits for the disk, and many threads write at once.
type spills struct {
	mu           sync.Mutex
	tiles        map[env.Key]spilled
	bytes, limit int64
	closed       bool
}

type spilled struct {
	file format.Stashed
	size int64
	sum  uint64
}

func newSpills(limit int64) *spills { return &spills{tiles: map[env.Key]spilled{}, limit: limit} }

func (s *spills) Put(records ...env.Record) error {
	for _, r := range records {
		tile := spilled{size: int64(len(r.Data)), sum: xxh3.Hash(r.Data)}
		err := s.reserve(tile.size)
		if err != nil {
			return err
		}
		tile.file, err = format.StashBytes(r.Data)
		s.mu.Lock()
		if err == nil && !s.closed {
			tile, s.tiles[r.Key] = s.tiles[r.Key], tile
		}
		s.bytes -= tile.size
		s.mu.Unlock()
		if err != nil {
			return err
		}
		tile.discard()
	}
	return nil
}

func (s *spills) reserve(size int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.limit == checkpoint.HalfTheRoom {
		free, err := checkpoint.FreeSpace(format.TempDir())
		if err != nil {
			return err
		}
		s.limit = max(free/2, checkpoint.LeastLimit)
	}
	if s.limit > 0 && s.bytes+size > s.limit {
		return fmt.Errorf("%w: spilled tiles take %s, and may take %s; raise --spill-size or --memory",
			checkpoint.ErrDiskFull, humanize.IBytes(uint64(s.bytes)), humanize.IBytes(uint64(s.limit)))
	}
	s.bytes += size
	return nil
}

func (t spilled) discard() {
	if t.file != nil {
		_ = t.file.Close() // it only gives the disk back
	}
}

func (s *spills) Get(key env.Key, into []byte) error {
	s.mu.Lock()
	tile, ok := s.tiles[key]
	s.mu.Unlock()
	if !ok {
		return fmt.Errorf("spilled tile %v is %w", keyOf(key), checkpoint.ErrMissing)
	}
	if _, err := io.ReadFull(io.NewSectionReader(tile.file, 0, tile.size), into); err != nil {
		return err
	}
	if int64(len(into)) != tile.size || xxh3.Hash(into) != tile.sum {
		return fmt.Errorf("spilled tile %v is %w", keyOf(key), checkpoint.ErrDamaged)
	}
	return nil
}

func (s *spills) List(name string) (indices []int, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key := range s.tiles {
		if key.Name == name {
			indices = append(indices, key.Index)
		}
	}
	slices.Sort(indices)
	return indices, nil
}

func (s *spills) Delete(keys ...env.Key) error {
	for _, key := range keys {
		s.mu.Lock()
		tile := s.tiles[key]
		delete(s.tiles, key)
		s.bytes -= tile.size
		s.mu.Unlock()
		tile.discard()
	}
	return nil
}

func (s *spills) disk() *messages.Disk {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &messages.Disk{Bytes: s.bytes, Limit: max(s.limit, 0)}
}

func (s *spills) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, tile := range s.tiles {
		tile.discard()
	}
	s.tiles, s.closed = nil, true
}
