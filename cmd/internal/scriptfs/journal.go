package scriptfs

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/troupe-array/troupe/tiles/format"
)

// A Journal is the real file system, for a run that may be resumed.
//
// A resumed script starts again from its first line, so it must find the files as its first
// attempt did. The journal notes each file that the script changes, and keeps the original of one
// that the script had read. In a later attempt those changes are stale: a file that was created
// is hidden until it is written again, and an original is put back when the script asks for it.
type Journal struct {
	log *log
	// read has the paths that this attempt has read, and aboveRead the directories that hold them.
	read, aboveRead map[string]bool
	// stale has the changes of earlier attempts that this one has neither repeated nor undone.
	stale map[string]*change
	// originals has the versions that were kept. An earlier attempt may have renamed a link to one.
	originals map[version]bool
}

// OpenJournal opens the journal of a run, among those in a checkpoint's directory, which the caller holds.
// Run tells it from other commands. An edited script is a new run, which takes the files as they are.
func OpenJournal(checkpoint, run, script string, warn func(string)) (*Journal, error) {
	l, err := openLog(checkpoint, run, script, warn)
	if err != nil {
		return nil, err
	}
	j := &Journal{log: l, read: map[string]bool{}, aboveRead: map[string]bool{}, stale: maps.Clone(l.changes), originals: map[version]bool{}}
	for _, c := range l.changes {
		j.originals[c.was] = j.originals[c.was] || c.kept
	}
	return j, nil
}

// Close ends an attempt. A run that has finished is forgotten, since it is not one to resume.
func (j *Journal) Close(finished bool) error { return j.log.close(finished) }

// upwards lists a path and the directories above it.
func upwards(path string) []string {
	paths := []string{path}
	if format.IsURL(path) {
		for ; strings.Count(path, "/") > 2; paths = append(paths, path) {
			path = path[:strings.LastIndexByte(path, '/')]
		}
		return paths
	}
	for ; path != filepath.Dir(path); paths = append(paths, path) {
		path = filepath.Dir(path)
	}
	return paths
}

func isBelow(path, dir string) bool { return strings.HasPrefix(path, dir+string(filepath.Separator)) }

// find returns the one path by which the journal knows a name, once the directories above it are as
// the first attempt saw them. The path is empty for what is no file, such as /dev/stdout.
func (j *Journal) find(name string, follow bool) (path string, err error) {
	switch dir, base := filepath.Split(strings.TrimRight(name, string(filepath.Separator))); {
	case format.IsURL(name):
		return strings.TrimRight(format.Redact(name), "/"), nil
	case name == "" || isStream(name):
		return "", nil
	case follow || base == "" || base == "..":
		path, err = Resolve(name)
	default:
		path, err = Resolve(dir + ".")
		path = filepath.Join(path, base)
	}
	for _, dir := range slices.Backward(upwards(path)[1:]) {
		if err == nil {
			err = j.reveal(name, dir)
		}
	}
	return path, err
}

// reveal makes a path as the first attempt saw it, or fails if that saw none.
func (j *Journal) reveal(name, path string) error {
	if c := j.stale[path]; c != nil && c.was == absent {
		return about(name, syscall.ENOENT)
	}
	return j.undo(path)
}

// undo takes back the stale change to a path, if there is one. What the script had never read stays as it is.
func (j *Journal) undo(path string) error {
	c := j.stale[path]
	if c == nil || !c.kept && c.was != absent && c.was != directory {
		return nil
	}
	if c.left == directory {
		if err := j.undoBelow(path); err != nil {
			return err
		}
	}
	if c.left == directory || c.left.isTree() {
		goes := func(below string, _ *change) bool { return isBelow(below, path) }
		maps.DeleteFunc(j.stale, goes)
		maps.DeleteFunc(j.log.changes, goes)
	}
	delete(j.stale, path)
	return j.log.undo(c)
}

func (j *Journal) undoBelow(dir string) error {
	for path := range j.stale {
		if isBelow(path, dir) {
			if err := j.undo(path); err != nil {
				return err
			}
		}
	}
	return nil
}

// undoAll is undo for a path and all that it holds.
func (j *Journal) undoAll(path string) error {
	if err := j.undo(path); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return j.undoBelow(path)
	}
	return nil
}

func (j *Journal) noteRead(path string) {
	j.read[path] = true
	for _, dir := range upwards(path)[1:] {
		j.aboveRead[dir] = true
	}
}

func (j *Journal) hasRead(path string) bool {
	return j.aboveRead[path] || slices.ContainsFunc(upwards(path), func(p string) bool { return j.read[p] })
}

// alter notes that do is about to change a path, and then what it has left there.
func (j *Journal) alter(path string, how alteration, do func() error) error {
	stale := j.stale[path]
	c, err := j.begin(path, how)
	if err != nil {
		return err
	}
	if err = do(); err == nil {
		return j.log.end(c, how)
	}
	if stale != nil && !stale.was.isAt(path) {
		j.stale[path] = stale
	}
	_ = j.log.end(c, how) // the first error is the one to report
	return err
}

func (j *Journal) begin(path string, how alteration) (*change, error) {
	if path == "" {
		return nil, nil
	}
	delete(j.stale, path)
	return j.log.begin(path, how, j.hasRead(path))
}

// member is the path of what a key names in a Zarr group. Any other file is read and replaced whole.
func member(name, key string) string {
	if key != "" && format.IsURL(name) && isZarr(name) {
		return strings.TrimRight(name, "/") + "/" + key
	}
	if info, err := os.Stat(name); key != "" && (err == nil && info.IsDir() || err != nil && isZarr(name)) {
		return filepath.Join(name, key)
	}
	return name
}

// Locate implements [System].
func (j *Journal) Locate(name, key string) (string, error) {
	path, err := j.find(member(name, key), true)
	if err != nil || path == "" {
		return name, err
	}
	if err := j.reveal(name, path); err != nil {
		return name, err
	}
	j.noteRead(path)
	return name, j.undoAll(path)
}

// Save implements [System].
func (j *Journal) Save(name, key string, write func(string) error) error {
	save := func(target string) error {
		path, err := j.find(target, true)
		if err != nil {
			return err
		}
		return j.alter(path, replacing, func() error { return write(name) })
	}
	target := member(name, key)
	if _, err := j.Stat(name); err == nil || target == name || format.IsURL(name) {
		return save(target)
	}
	group, err := j.find(name, true)
	if err != nil {
		return err
	}
	return j.alter(group, listing, func() error { return save(target) })
}

// OpenFile implements [System].
func (j *Journal) OpenFile(name string, flag int) (io.ReadWriteCloser, error) {
	if !writes(flag) {
		if _, err := j.Locate(name, ""); err != nil {
			return nil, err
		}
		return machine{}.OpenFile(name, flag)
	}
	if _, err := j.Stat(name); err == nil && flag&os.O_EXCL != 0 {
		return nil, about(name, syscall.EEXIST)
	}
	path, err := j.find(name, true)
	if err == nil && flag&os.O_TRUNC == 0 {
		err = j.undo(path)
	}
	if err != nil {
		return nil, err
	}
	if flag&os.O_APPEND != 0 {
		j.noteRead(path)
	}
	stale := j.stale[path]
	c, err := j.begin(path, rewriting)
	if err == nil && stale != nil && j.originals[stale.left] {
		err = os.Remove(path) // to write into it would change an original
	}
	if err != nil {
		return nil, err
	}
	file, err := machine{}.OpenFile(name, flag)
	if err != nil {
		_ = j.log.end(c, rewriting) // nothing has changed
	}
	if err != nil || c == nil {
		return file, err
	}
	j.log.open[c]++
	return &journalledFile{file, j.log, c}, nil
}

type journalledFile struct {
	io.ReadWriteCloser
	log    *log
	change *change
}

func (f *journalledFile) Write(data []byte) (int, error) {
	defer f.log.touch()
	return f.ReadWriteCloser.Write(data)
}

func (f *journalledFile) Close() error {
	f.log.open[f.change]--
	return errors.Join(f.ReadWriteCloser.Close(), f.log.end(f.change, rewriting))
}

// Stat implements [System].
func (j *Journal) Stat(name string) (fs.FileInfo, error) {
	if len(j.stale) == 0 {
		return os.Stat(name)
	}
	path, err := j.find(name, true)
	if err == nil {
		err = j.reveal(name, path)
	}
	if err != nil {
		return nil, err
	}
	if c := j.stale[path]; c != nil {
		return formerFile{c}, nil
	}
	return os.Stat(name)
}

// A formerFile describes what an earlier attempt replaced or removed without reading it.
type formerFile struct{ *change }

func (f formerFile) Name() string     { return filepath.Base(f.path) }
func (f formerFile) Size() int64      { return f.was.size() }
func (f formerFile) IsDir() bool      { return f.was.isTree() }
func (formerFile) ModTime() time.Time { return time.Time{} }
func (formerFile) Sys() any           { return nil }

func (f formerFile) Mode() fs.FileMode {
	if f.IsDir() {
		return fs.ModeDir | 0o777
	}
	return 0o666
}

// List implements [System].
func (j *Journal) List(name string) ([]string, error) {
	dir, err := j.find(name, true)
	if err == nil {
		err = j.reveal(name, dir)
	}
	if err != nil {
		return nil, err
	}
	names, err := machine{}.List(name)
	names = slices.DeleteFunc(names, func(name string) bool { return j.stale[filepath.Join(dir, name)] != nil })
	for path, c := range j.stale {
		if c.was != absent && filepath.Dir(path) == dir {
			names = append(names, filepath.Base(path))
		}
	}
	slices.Sort(names)
	return names, err
}

// Mkdir implements [System].
func (j *Journal) Mkdir(name string) error {
	path, err := j.find(name, false)
	if err != nil {
		return err
	}
	if c := j.stale[path]; c != nil && c.was == absent && c.left == directory {
		delete(j.stale, path) // what it holds stays hidden
		return nil
	}
	if _, err := j.Stat(name); err == nil {
		return about(name, syscall.EEXIST)
	}
	if err := j.undo(path); err != nil {
		return err
	}
	return j.alter(path, listing, func() error { return machine{}.Mkdir(name) })
}

// Unlink implements [System].
func (j *Journal) Unlink(name string) error {
	path, err := j.find(name, false)
	if err != nil {
		return err
	}
	c := j.stale[path]
	if c != nil && c.was == absent {
		return about(name, syscall.ENOENT)
	}
	if info, err := os.Lstat(name); err == nil && info.IsDir() {
		return machine{}.Unlink(name) // for its error
	}
	return j.alter(path, replacing, func() error {
		if c != nil && c.left == absent {
			return nil
		}
		return machine{}.Unlink(name)
	})
}

// Rmdir implements [System].
func (j *Journal) Rmdir(name string) error {
	if names, _ := j.List(name); len(names) > 0 {
		return about(name, syscall.ENOTEMPTY)
	}
	path, err := j.find(name, false)
	if err == nil {
		err = j.undoAll(path)
	}
	if err != nil {
		return err
	}
	return j.alter(path, listing, func() error { return machine{}.Rmdir(name) })
}

// Rename implements [System].
func (j *Journal) Rename(from, to string) error {
	var paths [2]string
	for i, name := range []string{from, to} {
		var err error
		if paths[i], err = j.find(name, false); err == nil {
			err = j.undoAll(paths[i])
		}
		if err != nil {
			return err
		}
	}
	j.noteRead(paths[0]) // its contents go on under another name
	rename := func() error { return machine{}.Rename(from, to) }
	// An earlier attempt's target may be a link to the source, and then the system would do nothing.
	source, _ := os.Lstat(from)
	if target, _ := os.Lstat(to); j.stale[paths[1]] != nil && paths[0] != paths[1] && os.SameFile(source, target) {
		rename = func() error { return machine{}.Unlink(from) }
	}
	return j.alter(paths[0], replacing, func() error { return j.alter(paths[1], replacing, rename) })
}
