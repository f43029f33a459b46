package disk

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// Draft is a file or directory that only its owner can read, and that takes its final name when it is complete.
type Draft struct {
	*os.File
	final string
	isDir bool
	// mode is what the umask and the folder give a new file.
	mode  fs.FileMode
	touch *time.Timer
}

// NewDraft starts a file that will replace path, and removes the leftovers of killed runs from its folder.
func NewDraft(path string) (*Draft, error) { return newDraft(path, false, false) }

// NewDirDraft is [NewDraft] for a directory. If it is nested, the caller makes its parents before it is published.
func NewDirDraft(path string, nested bool) (*Draft, error) { return newDraft(path, true, nested) }

func newDraft(path string, isDir, nested bool) (*Draft, error) {
	final, err := Resolve(path)
	if err != nil {
		return nil, err
	}
	d := &Draft{final: final, isDir: isDir}
	folder := filepath.Dir(final)
	for ; nested && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(folder); err == nil {
			break
		}
	}
	if err := d.start(folder); err != nil {
		return nil, err
	}
	// What Publish would refuse is refused before the work is done.
	if err := d.inherit(); err != nil {
		d.Discard()
		return nil, err
	}
	_ = d.Chmod(d.mode&^fs.ModePerm | d.mode&0o100 | 0o600) // some file systems have no modes
	return d, nil
}

func (d *Draft) start(folder string) error {
	Sweep(folder)
	if err := d.create(folder); err != nil {
		return fmt.Errorf("cannot write in %s: %w", folder, cause(err))
	}
	d.stayYoung()
	return nil
}

// cause leaves a hidden name out of an error, where it would only confuse.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// create makes and locks the draft. Another process's Sweep may strike between any two steps.
func (d *Draft) create(folder string) error {
	for range 100 {
		name, err := draftName(folder)
		if err != nil {
			return err
		}
		if !d.isDir {
			d.File, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
		} else if err = os.Mkdir(name, 0o777); err == nil {
			d.File, err = os.Open(name)
		}
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			_ = os.Remove(filepath.Dir(name)) // it stays while it has a draft
			return err
		}
		if info, err := d.Stat(); err == nil && !errors.Is(lock(d.File, false), errLocked) && isAt(d.File, name) {
			d.mode = info.Mode()
			return nil
		}
		_ = d.Close() // nothing was written
	}
	return errLocked
}

// stayYoung touches the draft at intervals, until it is closed.
func (d *Draft) stayYoung() {
	d.touch = time.AfterFunc(touchEvery, func() {
		if isAt(d.File, d.Name()) {
			_ = os.Chtimes(d.Name(), time.Time{}, time.Now()) // the next turn tries again
			d.touch.Reset(touchEvery)
		}
	})
}

// inherit gives the draft the permissions of what it replaces, or else those of a new file.
func (d *Draft) inherit() error {
	old, err := os.Stat(d.final)
	if err != nil {
		_ = d.Chmod(d.mode) // some file systems have no modes
		return nil
	}
	if old.IsDir() != d.isDir {
		return errors.New("it exists and is not a regular file; choose another name")
	}
	return Inherit(d.Name(), d.final)
}

// Inherit gives a path the permissions of a file or directory that it will replace, if that may be written.
func Inherit(path, old string) error {
	if err := CheckWritable(old); err != nil {
		return err
	}
	p, err := permissionsOf(old)
	if err != nil {
		return err
	}
	return p.grant(path)
}

// CheckWritable refuses to replace what could not be written in place.
func CheckWritable(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return errors.New("it exists and is not a regular file; choose another name")
	}
	if err := mayWrite(path, info); err != nil {
		return fmt.Errorf("%w: it is read-only; make it writable, or choose another name", err)
	}
	return nil
}

// Resolve follows symbolic links, so that a save goes through a link and not over it. It stops at a file descriptor's name.
func Resolve(path string) (string, error) {
	for range 40 {
		dir, base := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
		if physical, err := filepath.EvalSymlinks(dir); err == nil {
			dir = physical
		}
		path = filepath.Join(dir, base)
		link, err := os.Readlink(path)
		if err != nil || isDescriptor(path) {
			return filepath.Abs(path)
		}
		if path = link; !filepath.IsAbs(link) {
			path = filepath.Join(dir, link)
		}
	}
	return "", syscall.ELOOP
}

func isAt(f *os.File, path string) bool {
	open, err := f.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(path)
	return err == nil && os.SameFile(open, named)
}

// Publish makes the draft durable, and gives it its final name. On failure the draft is discarded.
func (d *Draft) Publish() error { return d.PublishAfter(func() error { return nil }) }

// PublishAfter is Publish with a last step before the draft takes its name.
func (d *Draft) PublishAfter(last func() error) error {
	sync, rename := d.Sync, d.renameFile
	if d.isDir {
		sync, rename = func() error { return syncTree(d.File) }, d.renameDir
	}
	var err error
	for _, step := range []func() error{d.inherit, sync, last, func() error { return replace(d.final, rename) }} {
		if err == nil {
			err = step()
		}
	}
	if err != nil {
		d.Discard()
		return err
	}
	d.end()
	return nil
}

// replace has rename put something in a path's place, for good. Arrays that were loaded from there keep their contents.
func replace(final string, rename func() error) error {
	if err := retain(final, false); err != nil {
		return err
	}
	if err := rename(); err != nil {
		return err
	}
	if parent, err := os.Open(filepath.Dir(final)); err == nil {
		_ = parent.Sync() // not every system syncs directories
		_ = parent.Close()
	}
	return nil
}

func (d *Draft) renameFile() error {
	return closeAfter(d.File, func() error { return os.Rename(d.Name(), d.final) })
}

func (d *Draft) renameDir() error {
	var retired string
	err := closeAfter(d.File, func() (err error) {
		retired, err = replaceDir(d.Name(), d.final)
		return err
	})
	if retired != "" {
		removeUnused(retired, 0)
	}
	return err
}

// replaceDir moves a directory to final, and returns where final's former contents went.
func replaceDir(draft, final string) (string, error) {
	if _, err := os.Lstat(final); err != nil {
		return "", os.Rename(draft, final)
	}
	if exchange(draft, final) == nil {
		return draft, nil
	}
	// Sweep leaves this name alone, so a crash between the renames loses nothing.
	aside := final + ".replaced-" + rand.Text()[:10]
	if err := os.Rename(final, aside); err != nil {
		return "", err
	}
	if err := os.Rename(draft, final); err != nil {
		return "", errors.Join(err, os.Rename(aside, final))
	}
	if os.Rename(aside, draft) != nil { // the folder of drafts has been swept away
		return "", removeTree(aside)
	}
	return draft, nil
}

// Discard removes the draft. What it cannot remove, a later [Sweep] does.
func (d *Draft) Discard() {
	_ = d.Close()
	_ = removeTree(d.Name())
	d.end()
}

func (d *Draft) end() {
	d.touch.Stop()
	_ = os.Remove(filepath.Dir(d.Name())) // it stays while it has a draft
}

// Write replaces a file with what emit writes, whole or not at all. A pipe or a device is written as it is.
func Write(path string, emit func(io.Writer) error) error {
	if IsStream(path) {
		return writeStream(path, emit)
	}
	d, err := NewDraft(path)
	if err != nil {
		return err
	}
	if err := emit(d); err != nil {
		d.Discard()
		return err
	}
	return d.Publish()
}

// WriteFile is [Write] for contents that are at hand.
func WriteFile(path string, contents []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(contents)
		return err
	})
}
