package checkpoint

import "errors"

const (
	// LeastLimit is the smallest [Options.Limit].
	LeastLimit = 32 << 20
	// HalfTheRoom is the [Options.Limit] that stands for half of what the disk has free or the store takes, when it is opened.
	HalfTheRoom = -1
	// Disk is given back a value log at a time, so there are at least so many within the limit.
	logsInLimit = 16
)

// Limit returns the most disk that the store's data takes, or 0 if there is no such bound.
func (s *Store) Limit() int64 { return s.options.Limit }

// resolveLimit comes before the database is opened.
func (s *Store) resolveLimit() error {
	if s.options.Limit == HalfTheRoom {
		free, err := s.options.freeSpace(s.dir)
		if err != nil {
			return err
		}
		s.options.Limit = max((free+s.DiskBytes())/2, LeastLimit)
	}
	if share := s.options.Limit / logsInLimit; share > 0 && share < s.options.logBytes {
		s.options.logBytes = share
	}
	return nil
}

// putWithinLimit makes room for tiles, and then puts them. It evicts what was used longest ago, also if others have filled the disk.
func (s *Store) putWithinLimit(tiles []Tile) error {
	var size int64
	for _, tile := range tiles {
		size += footprint(1, int64(len(tile.Data)))
	}
	s.limiter.Lock()
	defer s.limiter.Unlock()
	// Badger's index grows in steps, as its memory is flushed.
	room := s.options.Limit - size - 2*memTableBytes
	if s.DiskBytes() > room {
		if err := s.shrink(room); err != nil {
			return err
		}
	}
	err := s.put(tiles)
	if errors.Is(err, ErrDiskFull) && s.DiskBytes() > LeastLimit && s.shrink(s.DiskBytes()) == nil {
		err = s.put(tiles)
	}
	return err
}

// shrink goes well below room, so that it is seldom needed.
func (s *Store) shrink(room int64) error {
	_, err := s.Prune(PrunePolicy{MaxBytes: max(room/2, 1)})
	return err
}
