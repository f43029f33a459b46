package disk

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	draftMark   = ".troupe-"
	draftDigits = 10
	// unlockedGrace is how long a leftover stays where no lock can show that its owner is dead.
	unlockedGrace = 24 * time.Hour
)

var errLocked = errors.New("in use")

// Draft is a hidden file or directory that takes its final name only when it is complete.
type Draft struct {
	*os.File
	final string
	isDir bool
}

// NewDraft starts a file that will replace path, and removes the leftovers of earlier attempts.
func NewDraft(path string) (*Draft, error) { return newDraft(path, false) }

// NewDirDraft is [NewDraft] for a directory.
func NewDirDraft(path string) (*Draft, error) { return newDraft(path, true) }

func newDraft(path string, isDir bool) (*Draft, error) {
	final, err := resolve(path)
	if err != nil {
		return nil, err
	}
	old, err := os.Stat(final)
	replaces := err == nil
	if replaces && !isDir && !old.Mode().IsRegular() {
		return nil, errors.New("it exists and is not a regular file; choose another name")
	}
	Sweep(final)
	d := &Draft{final: final, isDir: isDir}
	if err := d.create(); err != nil {
		var failure *fs.PathError
		if errors.As(err, &failure) {
			err = failure.Err // the hidden name would only confuse
		}
		return nil, fmt.Errorf("cannot write in %s: %w", filepath.Dir(final), err)
	}
	if replaces && old.IsDir() == isDir {
		_ = d.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	return d, nil
}

// create makes and locks the draft. Another process's Sweep may strike between the two.
func (d *Draft) create() (err error) {
	for range 8 {
		name := hiddenName(d.final)
		if !d.isDir {
			d.File, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
		} else if err = os.Mkdir(name, 0o777); err == nil {
			d.File, err = os.Open(name)
		}
		if err != nil {
			return err
		}
		if !errors.Is(lock(d.File, false), errLocked) && isAt(d.File, name) {
			return nil
		}
		_ = d.Close() // nothing was written
	}
	return errLocked
}

// resolve follows symbolic links, so that a save goes through a link and not over it.
func resolve(path string) (string, error) {
	for range 40 {
		dir, base := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
		if physical, err := filepath.EvalSymlinks(dir); err == nil {
			dir = physical
		}
		path = filepath.Join(dir, base)
		link, err := os.Readlink(path)
		if err != nil {
			return filepath.Abs(path)
		}
		if path = link; !filepath.IsAbs(link) {
			path = filepath.Join(dir, link)
		}
	}
	return "", syscall.ELOOP
}

func hiddenPrefix(final string) string {
	const longest = 200 // leaves room within the usual limit of 255
	base := filepath.Base(final)
	return "." + strings.ToValidUTF8(base[:min(len(base), longest)], "") + draftMark
}

func hiddenName(final string) string {
	return filepath.Join(filepath.Dir(final), hiddenPrefix(final)+rand.Text()[:draftDigits])
}

// IsDraft reports whether a path is named as drafts are.
func IsDraft(path string) bool {
	base := filepath.Base(path)
	return len(base) > draftDigits && base[0] == '.' && strings.HasSuffix(base[:len(base)-draftDigits], draftMark)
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
func (d *Draft) Publish() error {
	publish := d.publishFile
	if d.isDir {
		publish = d.publishDir
	}
	if err := publish(); err != nil {
		d.Discard()
		return err
	}
	if parent, err := os.Open(filepath.Dir(d.final)); err == nil {
		_ = parent.Sync() // not every system syncs directories
		_ = parent.Close()
	}
	return nil
}

func (d *Draft) publishFile() error {
	if err := d.Sync(); err != nil {
		return err
	}
	return renameAndClose(d.File, func() error { return os.Rename(d.Name(), d.final) })
}

func (d *Draft) publishDir() error {
	if err := syncTree(d.File); err != nil {
		return err
	}
	var retired string
	err := renameAndClose(d.File, func() (err error) {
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
	aside := final + ".replaced-" + rand.Text()[:draftDigits]
	if err := os.Rename(final, aside); err != nil {
		return "", err
	}
	if err := os.Rename(draft, final); err != nil {
		return "", errors.Join(err, os.Rename(aside, final))
	}
	return draft, os.Rename(aside, draft)
}

// Discard removes the draft. What it cannot remove, a later [Sweep] does.
func (d *Draft) Discard() {
	_ = d.Close()
	_ = os.RemoveAll(d.Name())
}

// Sweep removes the drafts and replaced versions of a path that no process uses.
func Sweep(final string) {
	parent, err := os.Open(filepath.Dir(final))
	if err != nil {
		return
	}
	defer parent.Close()
	prefix := hiddenPrefix(final)
	for err == nil {
		var names []string
		names, err = parent.Readdirnames(1024)
		for _, name := range names {
			if len(name) == len(prefix)+draftDigits && strings.HasPrefix(name, prefix) {
				removeUnused(filepath.Join(parent.Name(), name), unlockedGrace)
			}
		}
	}
}

// removeUnused removes a path unless it is locked or, where locks do not work, younger than grace.
func removeUnused(path string, grace time.Duration) {
	f, err := os.Open(path)
	if err != nil {
		return
	}
	locking := lock(f, true)
	info, err := f.Stat()
	unused := err == nil && (locking == nil || !errors.Is(locking, errLocked) && time.Since(info.ModTime()) >= grace)
	_ = f.Close() // opened only for its lock
	if unused {
		_ = os.RemoveAll(path) // the next sweep tries again
	}
}
