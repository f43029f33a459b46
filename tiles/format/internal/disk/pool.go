package disk

import (
	"container/list"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// pool has the descriptors of every open [File] and [Dir], and closes the least used when there are too many.
var pool = struct {
	sync.Mutex
	idle    list.List // of *handle, the latest first
	open    int
	pinned  int
	byInode map[uint64][]*handle
	// retired measures the files that have lost their names since the last collection, in bytes.
	retired int64
}{byInode: map[uint64][]*handle{}}

// poolSize leaves half of the process's descriptors for all else.
var poolSize = sync.OnceValue(func() int { return max(descriptorLimit()/2, 8) })

// A handle is one version of a file or directory, which is open, or can be opened again by its path, or has been copied.
// Its fields are guarded by the pool.
type handle struct {
	path   string   // free of links, or within root. It is empty for a file that has no name.
	root   *os.Root // may be nil
	opened status
	born   int64 // tells it from a later file with the same inode number

	file   *os.File
	copied *File
	err    error // why it can no longer be read
	idle   *list.Element
	users  int32
	pinned bool // it has no name, and is not worth copying
}

// adopt takes over a descriptor.
func adopt(f *os.File, opened fs.FileInfo, root *os.Root, path string) *handle {
	h := &handle{path: path, root: root, opened: statusOf(opened), file: f}
	pool.Lock()
	defer pool.Unlock()
	pool.byInode[h.opened.lineage()] = append(pool.byInode[h.opened.lineage()], h)
	pool.open++
	h.rest()
	return h
}

// rest lets an unused descriptor be closed, and closes the oldest if there are too many.
func (h *handle) rest() {
	if h.users == 0 && h.file != nil && !h.pinned && h.idle == nil {
		h.idle = pool.idle.PushFront(h)
	}
	for size := poolSize(); pool.open > size && pool.idle.Len() > 1; {
		pool.idle.Back().Value.(*handle).evict()
	}
}

func (h *handle) wake() {
	if h.idle != nil {
		pool.idle.Remove(h.idle)
		h.idle = nil
	}
}

// use runs read on the descriptor, or else on the copy.
func (h *handle) use(read func(f *os.File, copied io.ReaderAt) error) error {
	pool.Lock()
	err := h.reopen()
	f, copied := h.file, h.copied
	h.wake()
	h.users++
	pool.Unlock()
	defer func() {
		pool.Lock()
		defer pool.Unlock()
		h.users--
		h.rest()
	}()
	if err != nil {
		return err
	}
	return read(f, copied)
}

func (h *handle) openPath() (*os.File, error) {
	if h.root != nil {
		return openBelow(h.root, h.path)
	}
	return os.OpenFile(h.path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func (h *handle) reopen() error {
	if h.err != nil || h.file != nil || h.copied != nil {
		return h.err
	}
	f, err := h.openPath()
	if errors.Is(err, fs.ErrNotExist) {
		return ErrChanged
	}
	if err != nil {
		return err
	}
	if now, err := f.Stat(); err != nil || !h.opened.is(now) || birth(f) != h.born || h.opened.differs(now) {
		return errors.Join(ErrChanged, f.Close())
	}
	if h.opened.isDir {
		_ = lock(f, false) // as in OpenDir
	}
	h.file = f
	pool.open++
	return nil
}

// check returns [ErrChanged] if the file has been written. One that is closed was checked then, and will be when it is opened.
func (h *handle) check() error {
	pool.Lock()
	f, err := h.file, h.err
	pool.Unlock()
	if f == nil {
		return err
	}
	now, err := f.Stat()
	switch {
	case errors.Is(err, fs.ErrClosed):
		return h.check()
	case err == nil && h.opened.differs(now):
		return ErrChanged
	}
	return err
}

// evict closes a descriptor if the path still leads to its file.
func (h *handle) evict() {
	stat := os.Stat
	if h.wake(); h.root != nil {
		stat = h.root.Stat
	}
	now, err := stat(h.path)
	if err != nil || !h.opened.is(now) {
		h.keep()
		return
	}
	if h.born == 0 {
		h.born = birth(h.file)
	}
	h.dropAs(now)
}

// keep has a file stay readable without its name: by its descriptor while there are some to spare, or else as a copy.
func (h *handle) keep() {
	if h.wake(); pool.pinned >= poolSize()/2 && h.users == 0 && !h.opened.isDir && h.opened.size <= largestExtent {
		if copied, err := Stash("", io.NewSectionReader(h.file, 0, h.opened.size)); err == nil {
			h.copied = copied
			h.drop()
			return
		}
	}
	h.pinned = true
	pool.pinned++
}

// drop closes the descriptor, and remembers a change that it shows.
func (h *handle) drop() {
	now, _ := h.file.Stat() // or else the next opening shows it
	h.dropAs(now)
}

func (h *handle) dropAs(now fs.FileInfo) {
	if now != nil && h.opened.differs(now) {
		h.err = ErrChanged
	}
	_ = h.file.Close() // it was only read
	h.file = nil
	pool.open--
}

func (h *handle) close() {
	pool.Lock()
	defer pool.Unlock()
	if h.wake(); h.file != nil {
		h.drop()
	}
	if h.pinned {
		pool.pinned--
	}
	if h.copied != nil {
		h.copied.release()
	}
	h.err, h.pinned, h.copied = fs.ErrClosed, false, nil
	inode := h.opened.lineage()
	if pool.byInode[inode] = slices.DeleteFunc(pool.byInode[inode], func(other *handle) bool { return other == h }); len(pool.byInode[inode]) == 0 {
		delete(pool.byInode, inode)
	}
}

// Retain keeps what is open at a path, or below it, readable once the path is removed, renamed or replaced.
func Retain(path string) error { return retain(path, true) }

func retain(path string, below bool) error {
	// A version that the program has dropped takes up disk until it is collected, which its little memory would never prompt.
	const retiredLimit, leastSize = 256 << 20, 4 << 20
	info, err := os.Lstat(path)
	if err != nil {
		return nil
	}
	pool.Lock()
	collect := pool.retired >= retiredLimit
	if collect {
		pool.retired = 0
	}
	for _, h := range handlesAt(path, info, below) {
		if pool.retired += max(h.opened.size, leastSize); h.opened.isDir {
			pool.retired += retiredLimit / 4 // it may hold any amount
		}
		if !h.pinned && h.copied == nil {
			if failed := h.reopen(); failed == nil {
				h.keep()
				h.rest()
			} else if !errors.Is(failed, ErrChanged) {
				err = fmt.Errorf("cannot keep the array that was loaded from %s: %w", h.path, failed)
			}
		}
	}
	pool.Unlock()
	if collect {
		runtime.GC()
	}
	return err
}

// Detach copies what is open at a path, which the caller is about to write in place. Nothing may be reading it.
func Detach(path string) error {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return nil
	}
	pool.Lock()
	defer pool.Unlock()
	for _, h := range handlesAt(path, info, false) {
		if h.copied != nil || h.reopen() != nil || h.opened.differs(info) {
			continue
		}
		if h.copied, err = Stash("", io.NewSectionReader(h.file, 0, h.opened.size)); err != nil {
			return fmt.Errorf("cannot keep the array that was loaded from %s: %w", h.path, err)
		}
		h.wake()
		h.drop()
	}
	return nil
}

func handlesAt(path string, info fs.FileInfo, below bool) (found []*handle) {
	for _, h := range pool.byInode[nodeOf(info).lineage()] {
		if h.opened.is(info) {
			found = append(found, h)
		}
	}
	if !below || !info.IsDir() {
		return found
	}
	dir, _ := Resolve(path)
	for _, handles := range pool.byInode {
		for _, h := range handles {
			if strings.HasPrefix(h.path, dir+string(filepath.Separator)) {
				found = append(found, h)
			}
		}
	}
	return found
}
