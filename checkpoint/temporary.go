package checkpoint

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

const (
	temporaryPrefix = "troupe-spill-"
	// temporaryMarker differs from storeMarker so that a lasting store is never
	// removed, whatever its name.
	temporaryMarker = "TROUPE-SPILL"
)

// OpenTemporary creates a store that Close removes, in a new directory under
// parent. It first calls [RemoveAbandoned]. An empty parent means $TMPDIR if
// that is set, and otherwise /var/tmp or the system's temporary directory.
func OpenTemporary(parent string, options Options) (*Store, error) {
	parent = cmp.Or(parent, spillParent())
	RemoveAbandoned(parent)
	s := newStore(parent, options)
	s.temporary = true
	if err := s.claimTemporary(); err != nil {
		return nil, s.explain(err)
	}
	if err := s.openDatabase(); err != nil {
		return nil, s.explain(errors.Join(err, removeTemporary(s.dir, s.marker)))
	}
	return s, nil
}

// claimTemporary moves the store to a new, locked directory under its own.
// Until it is locked, a directory looks abandoned to other processes; if one of
// them gets there first, it tries another.
func (s *Store) claimTemporary() error {
	for {
		dir, err := os.MkdirTemp(s.dir, temporaryPrefix)
		if err != nil {
			return err
		}
		path := filepath.Join(dir, temporaryMarker)
		marker, err := lockMarker(path, os.O_CREATE)
		if errors.Is(err, ErrLocked) || errors.Is(err, os.ErrNotExist) {
			continue
		}
		if err != nil {
			return errors.Join(err, os.RemoveAll(dir))
		}
		if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) {
			s.dir, s.marker = dir, marker
			return nil
		}
		if err := marker.Close(); err != nil {
			return err
		}
	}
}

// RemoveAbandoned removes the temporary stores that killed processes left under
// parent, as far as it is permitted to. It leaves open stores alone. An empty
// parent means what it does to [OpenTemporary].
func RemoveAbandoned(parent string) {
	parent = cmp.Or(parent, spillParent())
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), temporaryPrefix) {
			continue
		}
		dir := filepath.Join(parent, entry.Name())
		marker, err := lockMarker(filepath.Join(dir, temporaryMarker), 0)
		if err == nil {
			_ = removeTemporary(dir, marker)
		} else if errors.Is(err, os.ErrNotExist) {
			_ = os.Remove(dir) // only if it is empty
		}
	}
}

// removeTemporary removes the marker last, so that the next run can finish a
// removal that was cut short.
func removeTemporary(dir string, marker *os.File) error {
	if err := os.RemoveAll(filepath.Join(dir, databaseDir)); err != nil {
		return errors.Join(err, marker.Close())
	}
	// Unix must remove it while it is locked, and Windows cannot.
	_ = os.Remove(marker.Name())
	return errors.Join(marker.Close(), os.RemoveAll(dir))
}
