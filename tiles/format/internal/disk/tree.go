package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// InheritTree gives all below a directory the permissions of the one that it will replace:
// its own for directories, and those of one of its files for files. File is one of its own, to compare.
func InheritTree(dir, file, oldDir, oldFile string) error {
	var all [3]permissions
	for i, path := range []string{filepath.Join(dir, file), oldDir, filepath.Join(oldDir, oldFile)} {
		var err error
		if all[i], err = permissionsOf(path); err != nil {
			return err
		}
	}
	forDirs, forFiles := all[1], all[2]
	filesDiffer := !all[0].equal(forFiles)
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return forDirs.grant(path)
		case filesDiffer:
			return forFiles.grant(path)
		}
		return nil
	})
}

// Carry makes a file, link or whole directory appear at another path too, and leaves it as it is.
func Carry(to, from string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		link, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(link, to)
	case info.IsDir():
		err = carryEntries(to, from)
	case os.Link(from, to) == nil:
		return nil
	case info.Mode().IsRegular():
		err = copyFile(to, from)
	default:
		err = errors.New("it can be neither linked nor copied")
	}
	if err != nil {
		return err
	}
	p, err := permissionsOf(from)
	if err != nil {
		return err
	}
	return errors.Join(os.Chtimes(to, info.ModTime(), info.ModTime()), p.grant(to))
}

func carryEntries(to, from string) error {
	entries, err := os.ReadDir(from)
	if err == nil {
		err = os.Mkdir(to, 0o700)
	}
	for _, entry := range entries {
		if err == nil {
			err = Carry(filepath.Join(to, entry.Name()), filepath.Join(from, entry.Name()))
		}
	}
	return err
}

func copyFile(to, from string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// removeTree is [os.RemoveAll] of a tree whose directories may be read-only.
func removeTree(root string) error {
	if os.RemoveAll(root) == nil {
		return nil
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the removal reports what stays
		}
		return nil
	})
	return os.RemoveAll(root)
}
