package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/dgraph-io/badger/v4"
	"github.com/zeebo/xxh3"
)

// Get reads a tile into the start of buf and returns that part of it. If buf is
// too short, it returns a new slice instead. The error wraps [ErrMissing] or
// [ErrDamaged] when the tile has to be computed again; buf may then have changed.
func (s *Store) Get(key Key, buf []byte) ([]byte, error) {
	if err := key.check(); err != nil {
		return nil, s.explain(err)
	}
	_, err := s.readTile(key, func(size, offset int, part []byte) {
		if len(buf) < size {
			buf = make([]byte, size)
		}
		buf = buf[:size]
		copy(buf[offset:], part)
	})
	if err != nil {
		return nil, err
	}
	s.uses.add(key.Fingerprint)
	return buf, nil
}

// A partReader receives a tile of the given size, in parts that it may not keep.
type partReader func(size, offset int, part []byte)

func (s *Store) readTile(key Key, receive partReader) (size int, err error) {
	read := func(txn *badger.Txn) error {
		h, err := readHead(txn, key)
		if err == nil {
			size, err = h.size, readParts(txn, key, h, receive)
		}
		if err != nil {
			return fmt.Errorf("tile %v: %w", key, err)
		}
		return nil
	}
	if err = s.view(read); errors.Is(err, ErrDamaged) {
		// A chunk also reads as empty if the collector moves it just then.
		err = s.write(func() error { return s.db.View(read) })
	}
	return size, err
}

func readHead(txn *badger.Txn, key Key) (h head, err error) {
	raw := key.headKey()
	item, err := txn.Get(raw)
	if errors.Is(err, badger.ErrKeyNotFound) {
		return head{}, ErrMissing
	}
	if err != nil {
		return head{}, err
	}
	value, err := item.ValueCopy(nil)
	if err != nil {
		return head{}, err
	}
	return decodeHead(raw, value)
}

func readParts(txn *badger.Txn, key Key, h head, receive partReader) error {
	if h.chunks() == 0 {
		receive(h.size, 0, h.inline)
		return nil
	}
	var sum xxh3.Hasher
	for i := range h.chunks() {
		item, err := txn.Get(key.chunkKey(i))
		if err == nil {
			err = item.Value(func(chunk []byte) error {
				if want := min(chunkBytes, h.size-i*chunkBytes); len(chunk) != want {
					return fmt.Errorf("%d of %d bytes are readable", len(chunk), want)
				}
				receive(h.size, i*chunkBytes, chunk)
				_, err := sum.Write(chunk)
				return err
			})
		}
		if err != nil {
			return fmt.Errorf("%w: chunk %d: %w", ErrDamaged, i, err)
		}
	}
	if sum.Sum64() != h.sum {
		return fmt.Errorf("%w: its data fails its checksum", ErrDamaged)
	}
	return nil
}

// Stored returns the numbers of the fingerprint's tiles, and counts as a use of
// them. It reads only the index, so a listed tile may still prove damaged.
func (s *Store) Stored(fingerprint []byte) (TileSet, error) {
	if err := (Key{Fingerprint: fingerprint}).check(); err != nil {
		return TileSet{}, s.explain(err)
	}
	set, err := s.tilesOf(fingerprint)
	if set.Len() > 0 {
		s.uses.add(fingerprint)
	}
	return set, err
}

func (s *Store) tilesOf(fingerprint []byte) (TileSet, error) {
	var set TileSet
	err := s.view(func(txn *badger.Txn) error {
		return scan(txn, keyPrefix(headKind, fingerprint), func(item *badger.Item) error {
			if key, ok := parseHeadKey(item.Key()); ok {
				set.append(key.Tile)
			}
			return nil
		})
	})
	return set, err
}

// A TileSet is a set of tile numbers that never changes. It is held as runs, so
// it is small even for millions of tiles. The zero value is empty.
type TileSet struct {
	runs []tileRun
	size int64
}

type tileRun struct{ first, last int64 }

// append adds a tile that is greater than all the others.
func (set *TileSet) append(tile int64) {
	if n := len(set.runs); n > 0 && set.runs[n-1].last == tile-1 {
		set.runs[n-1].last = tile
	} else {
		set.runs = append(set.runs, tileRun{tile, tile})
	}
	set.size++
}

// Len returns the number of tiles in the set.
func (set TileSet) Len() int64 { return set.size }

// Contains reports whether the tile is in the set.
func (set TileSet) Contains(tile int64) bool {
	i, _ := slices.BinarySearchFunc(set.runs, tile, func(r tileRun, tile int64) int { return cmp.Compare(r.last, tile) })
	return i < len(set.runs) && set.runs[i].first <= tile
}

// All yields the tiles in ascending order.
func (set TileSet) All() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for _, run := range set.runs {
			for i := range run.last - run.first + 1 {
				if !yield(run.first + i) {
					return
				}
			}
		}
	}
}
