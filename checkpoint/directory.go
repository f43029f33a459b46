package checkpoint

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
)

const (
	// storeMarker makes a directory a store. It is the first file created, holds
	// the format's number, and carries the lock.
	storeMarker = "TROUPE-STORE"
	databaseDir = "badger"
)

// systemLitter is what a directory can hold and still count as empty.
var systemLitter = []string{"lost+found", ".DS_Store", "Thumbs.db", "desktop.ini"}

// checkDirectory makes sure that the directory is a store or may become one.
func (s *Store) checkDirectory() error {
	info, err := os.Stat(s.dir)
	switch {
	case errors.Is(err, os.ErrNotExist) && s.options.MustExist:
		return fmt.Errorf("%w: there is no such directory", ErrNotStore)
	case errors.Is(err, os.ErrNotExist):
		return errors.Join(os.MkdirAll(filepath.Dir(s.dir), 0o777), os.MkdirAll(s.dir, 0o700))
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%w: it is a file; choose a new or empty directory", ErrNotStore)
	}
	entries, err := os.ReadDir(s.dir)
	if err != nil || slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == storeMarker }) {
		return err
	}
	if s.options.MustExist {
		return fmt.Errorf("%w: it has no %s file", ErrNotStore, storeMarker)
	}
	for _, entry := range entries {
		if !slices.Contains(systemLitter, entry.Name()) {
			return fmt.Errorf("%w: it holds other files, such as %q; choose a new or empty directory",
				ErrNotStore, entry.Name())
		}
	}
	return nil
}

// checkFormat reads the marker, or fills it in if it is new or its creator died.
func (s *Store) checkFormat() error {
	text, err := io.ReadAll(io.LimitReader(s.marker, 256))
	if err != nil {
		return err
	}
	if len(text) == 0 {
		if _, err := fmt.Fprintf(s.marker, markerText, formatNumber); err != nil {
			return err
		}
		return s.marker.Sync()
	}
	var number int
	if _, err := fmt.Sscanf(string(text), markerText, &number); err != nil || number < 1 {
		return fmt.Errorf("%w: %s names no format; %s", ErrDamaged, storeMarker, startAgain)
	}
	if number > formatNumber {
		return fmt.Errorf("%w: it is %d, and this troupe reads up to %d; upgrade troupe or choose another directory",
			ErrNewerFormat, number, formatNumber)
	}
	return nil
}
