package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"
)

// A VerifyReport is the outcome of [Store.Verify].
type VerifyReport struct {
	// Tiles and Bytes count what is intact.
	Tiles, Bytes int64
	// Damaged lists the other tiles. Pass it to [Store.Delete] to remove them.
	Damaged []Key
}

// Verify reads every tile and checks it against its checksum. Damage is reported
// and left in place, and is not an error. Verifying does not count as a use.
func (s *Store) Verify(ctx context.Context) (VerifyReport, error) {
	var report VerifyReport
	records, err := s.List()
	if err != nil {
		return report, err
	}
	for _, r := range records {
		tiles, err := s.tilesOf(r.Fingerprint)
		if err != nil {
			return report, err
		}
		for tile := range tiles.All() {
			if err := cmp.Or(ctx.Err(), s.verifyTile(Key{r.Fingerprint, tile}, &report)); err != nil {
				return report, err
			}
		}
	}
	return report, nil
}

func (s *Store) verifyTile(key Key, report *VerifyReport) error {
	size, err := s.readTile(key, func(int, int, []byte) {})
	switch {
	case err == nil:
		report.Tiles++
		report.Bytes += int64(size)
	case errors.Is(err, ErrDamaged):
		report.Damaged = append(report.Damaged, key)
	case !errors.Is(err, ErrMissing): // deleted meanwhile
		return err
	}
	return nil
}

// A PrunePolicy selects the fingerprints that [Store.Prune] drops: those that
// any field selects. The zero value drops none.
type PrunePolicy struct {
	// All selects everything.
	All bool
	// Intermediates selects whatever is not a result.
	Intermediates bool
	// OlderThan, if positive, selects what has been unused for longer.
	OlderThan time.Duration
	// MaxBytes, if positive, selects more until the tiles that remain have at
	// most this size: intermediates before results, least recently used first.
	MaxBytes int64
}

// A PruneReport is the outcome of [Store.Prune].
type PruneReport struct {
	Dropped []Record
	// FreedBytes is the disk space given back.
	FreedBytes int64
}

// Prune drops what the policy selects, and gives back the disk of everything
// that has been dropped or deleted, now or earlier.
func (s *Store) Prune(policy PrunePolicy) (PruneReport, error) {
	before := s.DiskBytes()
	var report PruneReport
	err := s.write(func() error {
		records, err := s.listRecords()
		if err != nil {
			return err
		}
		if report.Dropped = policy.choose(records, s.options.now()); len(report.Dropped) == len(records) {
			return s.dropAll()
		}
		s.dead++ // collect even what the estimate misses
		return s.runBatch(upkeepReserve, func(b *batch) error {
			for _, r := range report.Dropped {
				if err := b.drop(r.Fingerprint); err != nil {
					return err
				}
			}
			return nil
		})
	})
	if err = cmp.Or(err, s.reclaim(anyWaste)); err != nil {
		return PruneReport{}, err
	}
	report.FreedBytes = max(0, before-s.DiskBytes())
	return report, nil
}

func (p PrunePolicy) choose(records []Record, now time.Time) []Record {
	var dropped, kept []Record
	var keptBytes int64
	for _, r := range records {
		if p.All || p.Intermediates && !r.Result || p.OlderThan > 0 && now.Sub(r.LastUsed) > p.OlderThan {
			dropped = append(dropped, r)
		} else {
			kept, keptBytes = append(kept, r), keptBytes+r.Bytes
		}
	}
	slices.SortStableFunc(kept, func(a, b Record) int {
		switch {
		case a.Result == b.Result:
			return a.LastUsed.Compare(b.LastUsed)
		case a.Result:
			return 1
		}
		return -1
	})
	for ; p.MaxBytes > 0 && keptBytes > p.MaxBytes; kept = kept[1:] {
		dropped, keptBytes = append(dropped, kept[0]), keptBytes-kept[0].Bytes
	}
	return dropped
}

// dropAll deletes Badger's files without reading them.
func (s *Store) dropAll() error {
	s.readers.Lock()
	defer s.readers.Unlock()
	s.live, s.dead = 0, 0
	return s.db.DropAll()
}
