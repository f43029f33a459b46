package format

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"sync"

	"github.com/troupe-array/troupe/tiles/format/internal/disk"
)

// holdings are the open files behind a source.
type holdings struct {
	files []*disk.File // their versions identify the source, and must not change
	dir   *disk.Dir
	other []io.Closer

	use    sync.RWMutex
	closed bool
}

// openDirs holds, as keys, the *holdings that have a directory open.
var openDirs sync.Map

// holdDir takes over a directory, and closes the one before it.
func (h *holdings) holdDir(dir *disk.Dir) error {
	before := h.dir
	if h.dir = dir; before == nil {
		return nil
	}
	return before.Close()
}

func (h *holdings) register() {
	if h.dir != nil {
		openDirs.Store(h, nil)
	}
}

// while runs read with the files held open, and fails if they have changed by its end.
func (h *holdings) while(read func() error) error {
	h.use.RLock()
	defer h.use.RUnlock()
	if h.closed {
		return fs.ErrClosed
	}
	err := read()
	for _, f := range h.files {
		if changed := f.Check(); changed != nil {
			return changed
		}
	}
	return err
}

func (h *holdings) close() (err error) {
	h.use.Lock()
	defer h.use.Unlock()
	if h.closed {
		return nil
	}
	h.closed = true
	for _, f := range h.files {
		err = errors.Join(err, f.Close())
	}
	for _, c := range h.other {
		err = errors.Join(err, c.Close())
	}
	if h.dir != nil {
		openDirs.Delete(h)
		err = errors.Join(err, h.dir.Close())
	}
	return err
}

// release is close where an error would be of no use, since nothing was written.
func (h *holdings) release() { _ = h.close() }

// CloseReplaced closes the sources whose Zarr directories have been saved over,
// which frees the old contents on disk. A program that does not close its
// sources calls it before it exits; otherwise the next save to that path frees them.
func CloseReplaced() {
	for key := range openDirs.Range {
		if h, ok := key.(*holdings); ok && h.dir.Replaced() {
			h.release()
		}
	}
}

// unmatchable is the identity of contents that could not be examined.
func unmatchable() []byte { return []byte(rand.Text()) }

// Retain keeps the arrays that were opened at a path, or below it, readable when the caller then removes or renames it.
// Without it they stay so only while the process has descriptors to spare. A [Target] does this for what it replaces.
func Retain(path string) error { return disk.Retain(path) }

// Detach is [Retain] for a file that the caller is about to write in place. It copies the file, if an array was opened there.
//
// Seam: for the front ends.
func Detach(path string) error { return disk.Detach(path) }

// TempDir is where large temporary files go: $TMPDIR, or else a directory that is on disk.
//
// Seam: for the packages that claim temporary folders.
func TempDir() string { return disk.TempDir() }
