package scriptfs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/troupe-array/troupe/checkpoint/claim"
	"github.com/troupe-array/troupe/tiles/format"
)

// Throwaway is a view of the real files in which a script sees its own changes, and nobody else does.
// What it writes goes to a temporary folder. To rename or remove a file copies nothing.
type Throwaway struct {
	// Repeated refuses to read a pipe, which would be empty for the script's next run.
	Repeated bool

	cwd     string
	roots   map[string]*node
	folder  *claim.Temporary // made when it is first needed
	places  int
	changed bool
}

// NewThrowaway returns a view, which the caller must close.
func NewThrowaway() (*Throwaway, error) {
	cwd, err := os.Getwd()
	return &Throwaway{cwd: cwd, roots: map[string]*node{}}, err
}

// Changed reports whether the script has tried to change anything.
func (v *Throwaway) Changed() bool { return v.changed }

// Close removes all that was written.
func (v *Throwaway) Close() error { return v.folder.Remove() }

// place returns an unused path. It has the name's last part, whose extension may choose a format.
func (v *Throwaway) place(name string) (_ string, err error) {
	if v.folder == nil {
		if v.folder, err = claim.NewTemporary(format.TempDir(), "troupe-view-"); err != nil {
			return "", fmt.Errorf("cannot make a folder for the script's files: %v; point TMPDIR at a directory with room", err)
		}
	}
	v.places++
	dir := filepath.Join(v.folder.Path(), strconv.Itoa(v.places))
	return filepath.Join(dir, filepath.Base(name)), os.Mkdir(dir, 0o777)
}

// adopt makes a node the view's own, with all its contents in one place.
func (v *Throwaway) adopt(n *node, name string) error {
	if err := n.keepPromises(); err != nil {
		return err
	}
	if n.own && !n.altered() && filepath.Base(n.at) == filepath.Base(name) {
		n.children = nil
		return nil
	}
	at, err := v.place(name)
	switch {
	case err != nil:
	case n.own && !n.altered():
		err = machine{}.Rename(n.at, at) // the script may have it open
	case n.exists():
		err = n.copyTo(at, false)
	}
	if err == nil {
		n.remove()
		*n = node{at: at, own: true}
	}
	return err
}

// existing is walk for a name that must exist.
func (v *Throwaway) existing(name string, follow bool) (trail, fs.FileInfo, error) {
	t, err := v.walk(name, follow)
	if err != nil {
		return t, nil, err
	}
	info, err := t.end().info()
	return t, info, about(name, err)
}

// writable is walk for a name that is about to be written.
func (v *Throwaway) writable(name string) (trail, error) {
	v.changed = true
	t, err := v.walk(name, true)
	if err != nil {
		return t, err
	}
	if info, err := t.end().info(); err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o222 == 0 && os.Geteuid() != 0 {
		return t, about(name, syscall.EACCES)
	}
	return t, nil
}

// OpenFile implements [System]. What is written to a pipe or a device is dropped.
func (v *Throwaway) OpenFile(name string, flag int) (io.ReadWriteCloser, error) {
	if !writes(flag) {
		path, err := v.Locate(name, "")
		if err != nil {
			return nil, err
		}
		file, err := machine{}.OpenFile(path, flag)
		return file, about(name, err)
	}
	if v.changed = true; isStream(name) {
		return machine{}.OpenFile(os.DevNull, os.O_WRONLY)
	}
	t, err := v.writable(name)
	if err != nil {
		return nil, err
	}
	n := t.end()
	switch info, err := n.info(); {
	case err == nil && flag&os.O_EXCL != 0:
		return nil, about(name, syscall.EEXIST)
	case err == nil && info.IsDir():
		return nil, about(name, syscall.EISDIR)
	case flag&os.O_TRUNC != 0 && (!n.own || n.promises != nil):
		n.remove()
	}
	if err := v.adopt(n, name); err != nil {
		return nil, err
	}
	file, err := machine{}.OpenFile(n.at, flag)
	return file, about(name, err)
}

// Stat implements [System]. A promised file is empty.
func (v *Throwaway) Stat(name string) (fs.FileInfo, error) {
	if isDescriptor(name) { // its links may lead to no path
		return os.Stat(name)
	}
	_, info, err := v.existing(name, true)
	return info, err
}

// List implements [System].
func (v *Throwaway) List(name string) ([]string, error) {
	t, err := v.walk(name, true)
	if err == nil {
		err = t.end().keepPromises()
	}
	if err != nil {
		return nil, err
	}
	names, err := t.end().list()
	return names, about(name, err)
}

// Mkdir implements [System].
func (v *Throwaway) Mkdir(name string) error {
	t, err := v.walk(name, false)
	if err != nil {
		return err
	}
	if t.end().exists() {
		return about(name, syscall.EEXIST)
	}
	v.changed = true
	if err := v.adopt(t.end(), name); err != nil {
		return err
	}
	return about(name, os.Mkdir(t.end().at, 0o777))
}

// Unlink implements [System].
func (v *Throwaway) Unlink(name string) error {
	t, info, err := v.existing(name, false)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return about(name, syscall.EISDIR)
	}
	v.changed = true
	t.end().remove()
	return nil
}

// Rmdir implements [System].
func (v *Throwaway) Rmdir(name string) error {
	t, info, err := v.existing(name, false)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return about(name, syscall.ENOTDIR)
	}
	if names, _ := t.end().list(); len(names) > 0 || t.end().promises != nil {
		return about(name, syscall.ENOTEMPTY)
	}
	v.changed = true
	t.end().remove()
	return nil
}

// Rename implements [System].
func (v *Throwaway) Rename(from, to string) error {
	source, moved, err := v.existing(from, false)
	if err != nil {
		return err
	}
	target, err := v.walk(to, false)
	if err != nil {
		return about(from, err)
	}
	switch replaced, err := target.end().info(); {
	case source.end() == target.end():
		return nil
	case slices.Contains(target.nodes, source.end()):
		return about(from, syscall.EINVAL)
	case err == nil && replaced.IsDir():
		return about(from, syscall.EEXIST)
	case err == nil && moved.IsDir():
		return about(from, syscall.ENOTDIR)
	}
	v.changed = true
	target.end().remove()
	*target.end(), *source.end() = *source.end(), node{}
	return nil
}

// Locate implements [System].
func (v *Throwaway) Locate(name, key string) (string, error) {
	if format.IsURL(name) {
		return v.locateURL(name, key)
	}
	return v.locate(name)
}

// locateURL leads to the store for all that the script has not saved, even in a group to which it has.
func (v *Throwaway) locateURL(name, key string) (string, error) {
	for _, holder := range upwards(strings.TrimRight(name, "/")) {
		if v.roots[holder] == nil || !v.roots[holder].exists() {
			continue
		}
		at, err := v.locate(holder)
		at = filepath.Join(at, name[len(holder):])
		if _, absent := os.Stat(member(at, key)); absent == nil || err != nil {
			return at, err
		}
	}
	return name, nil
}

func (v *Throwaway) locate(name string) (string, error) {
	if isStream(name) {
		if info, err := os.Stat(name); v.Repeated && err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 {
			return "", fmt.Errorf("%s is a pipe, which each run of the script cannot read afresh; save it to a file first", name)
		}
		return name, nil
	}
	t, _, err := v.existing(name, true)
	if err != nil {
		return "", err
	}
	n := t.end()
	if real, err := Resolve(name); err == nil && real == n.at && !n.altered() {
		return name, nil
	}
	if n.own || n.altered() || filepath.Base(n.at) != filepath.Base(name) && filepath.Ext(n.at) != filepath.Ext(name) {
		err = v.adopt(n, name)
	}
	return n.at, err
}

// isGroup reports whether a directory is a Zarr group, whose metadata describes its members too.
func isGroup(n *node) bool { return n.child(".zgroup").exists() || n.child("zarr.json").exists() }

// Save implements [System].
func (v *Throwaway) Save(name, key string, write func(string) error) error {
	if v.changed = true; isStream(name) {
		return v.Rehearse(name, write)
	}
	t, err := v.writable(name)
	if err != nil {
		return err
	}
	if group := slices.IndexFunc(t.nodes[:len(t.names)], isGroup); group > 0 {
		if err := v.adopt(t.nodes[group], t.names[group-1]); err != nil {
			return err
		}
		return writeAs(name, filepath.Join(t.nodes[group].at, filepath.Join(t.names[group:]...)), write)
	}
	n := t.end()
	if info, err := n.info(); err == nil && (info.IsDir() || key != "") { // a part of it may stay
		if err := v.adopt(n, name); err != nil {
			return err
		}
		return writeAs(name, n.at, write)
	}
	at, err := v.place(name)
	if err == nil {
		err = writeAs(name, at, write)
	}
	if err == nil {
		n.remove()
		*n = node{at: at, own: true}
	}
	return err
}

func writeAs(name, path string, write func(string) error) error {
	err := write(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == path {
		failure.Path = name
	}
	return err
}

// Rehearse lets write try a path like name, and keeps nothing of it.
func (v *Throwaway) Rehearse(name string, write func(path string) error) error {
	at, err := v.place(name)
	if err != nil {
		return err
	}
	defer os.RemoveAll(filepath.Dir(at))
	return writeAs(name, at, write)
}

// A Promise is a save that is done only if the script comes to need its bytes.
type Promise interface {
	// Key is as [System.Save]'s.
	Key() string
	// Keep does the save.
	Keep(path string) error
}

// Promise is Save for later. The name exists at once.
func (v *Throwaway) Promise(name string, p Promise) error {
	if isStream(name) {
		return nil
	}
	t, err := v.writable(name)
	if err != nil {
		return err
	}
	n := t.end()
	if p.Key() == "" {
		n.remove()
	}
	if n.promises == nil {
		if err := v.adopt(n, name); err != nil {
			return err
		}
	}
	if n.promises = append(n.promises, p); n.exists() {
		return nil
	}
	if isZarr(name) {
		return os.Mkdir(n.at, 0o777)
	}
	return os.WriteFile(n.at, nil, 0o666)
}

// Promised returns the last promise for a name and a key, if it has not been kept.
func (v *Throwaway) Promised(name, key string) Promise {
	if t, err := v.walk(name, true); err == nil {
		for _, p := range slices.Backward(t.end().promises) {
			if p.Key() == key {
				return p
			}
		}
	}
	return nil
}
