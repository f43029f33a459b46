package scriptfs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/troupe-array/troupe/tiles/format"
)

// A version tells one state of a path from another. It is the same for a faithful copy.
type version string

const (
	absent version = ""
	// directory is any directory, whatever it holds.
	directory version = "directory"
	// remote is anything at a URL.
	remote version = "remote"

	// pastTree is a directory as it was before the script changed something in it.
	pastTree version = treePrefix + "past"

	fileVersion = "file %d %d"
	treePrefix  = "tree "
)

// versionOf looks inside a directory only if deep is set.
func versionOf(path string, deep bool) version {
	info, err := os.Lstat(path)
	switch {
	case format.IsURL(path):
		return remote
	case err != nil:
		return absent
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(path)
		return version("link " + target)
	case !info.IsDir():
		return version(fmt.Sprintf(fileVersion, info.Size(), info.ModTime().UnixNano()))
	case !deep:
		return directory
	}
	hash := xxh3.New()
	names, _ := machine{}.List(path)
	for _, name := range names {
		fmt.Fprintf(hash, "%q%q", name, versionOf(filepath.Join(path, name), true))
	}
	return version(fmt.Sprintf("%s%016x", treePrefix, hash.Sum64()))
}

func (v version) isAt(path string) bool { return versionOf(path, v.isTree()) == v }

func (v version) isTree() bool { return strings.HasPrefix(string(v), treePrefix) }

func (v version) size() (size int64) {
	_, _ = fmt.Sscanf(string(v), fileVersion, &size, new(int64)) // only a file has one
	return size
}

// clone makes a path with the version of another. If share is set, files are linked where they can be.
func clone(to, from string, share bool) error {
	info, err := os.Lstat(from)
	switch {
	case err != nil:
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case info.IsDir():
		names, err := machine{}.List(from)
		err = errors.Join(err, os.Mkdir(to, 0o700))
		for i := 0; err == nil && i < len(names); i++ {
			err = clone(filepath.Join(to, names[i]), filepath.Join(from, names[i]), share)
		}
		return errors.Join(err, os.Chmod(to, info.Mode()|0o700))
	case share && os.Link(from, to) == nil:
		return nil
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", from)
	}
	if err := copyFile(to, from); err != nil {
		return err
	}
	return errors.Join(os.Chmod(to, info.Mode()), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
