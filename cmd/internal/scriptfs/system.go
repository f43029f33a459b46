// Package scriptfs is the file system as a script sees it.
//
// Every function of a script that touches a file goes through a [System], so that a
// command can put something in between: a [Throwaway] view, in which changes do not
// last, or a [Journal], which shows a resumed run the files that its first attempt saw.
//
// A System serves one script, and is not safe for concurrent use.
package scriptfs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/troupe-array/troupe/tiles/format"
)

// A System's methods are those of package os, with its errors.
type System interface {
	OpenFile(name string, flag int) (io.ReadWriteCloser, error)
	Stat(name string) (fs.FileInfo, error)
	// List returns a directory's names in order.
	List(name string) ([]string, error)
	Mkdir(name string) error
	Unlink(name string) error
	Rmdir(name string) error
	Rename(from, to string) error

	// Locate returns the path at which a file or an array's directory can be read now.
	// A key that is not empty names the only member that will be read.
	Locate(name, key string) (string, error)
	// Save has write replace an array, or its member of that key, whole or not at all.
	Save(name, key string, write func(path string) error) error
}

type systemKey struct{}

// With returns a context whose scripts use a system.
func With(ctx context.Context, s System) context.Context {
	return context.WithValue(ctx, systemKey{}, s)
}

// Of is the context's system, which by default is the machine's own.
func Of(ctx context.Context) System {
	if s, ok := ctx.Value(systemKey{}).(System); ok {
		return s
	}
	return machine{}
}

// machine is the real file system.
type machine struct{}

func (machine) OpenFile(name string, flag int) (io.ReadWriteCloser, error) {
	if writes(flag) {
		if err := format.Detach(name); err != nil {
			return nil, err
		}
	}
	file, err := os.OpenFile(name, flag, 0o666)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (machine) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

func (machine) List(name string) (names []string, err error) {
	entries, err := os.ReadDir(name)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

func (machine) Mkdir(name string) error { return os.Mkdir(name, 0o777) }

func (machine) Unlink(name string) error {
	if err := format.Retain(name); err != nil {
		return err
	}
	return about(name, syscall.Unlink(name))
}

func (machine) Rmdir(name string) error { return about(name, syscall.Rmdir(name)) }

func (machine) Rename(from, to string) error {
	if err := errors.Join(format.Retain(from), format.Retain(to)); err != nil {
		return err
	}
	return about(from, errors.Unwrap(os.Rename(from, to)))
}

func (machine) Locate(name, _ string) (string, error) { return name, nil }

func (machine) Save(name, _ string, write func(string) error) error { return write(name) }

// about gives the system's error the name that the script knows. It is nil if err is.
func about(name string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: inner.Op, Path: name, Err: inner.Err}
	}
	return &fs.PathError{Op: "open", Path: name, Err: err}
}

func writes(flag int) bool { return flag&(os.O_WRONLY|os.O_RDWR) != 0 }

// isStream reports whether a name leads to a pipe or a device, which has no contents to keep or to copy.
func isStream(name string) bool {
	info, err := os.Stat(name)
	return err == nil && (isDescriptor(name) || !info.IsDir() && !info.Mode().IsRegular())
}

// isDescriptor reports whether a name is like /dev/stdout, which stands for a stream even if that goes to a file.
func isDescriptor(name string) bool {
	return slices.ContainsFunc([]string{"/dev/std", "/dev/fd/", "/proc/self/fd/"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func isZarr(name string) bool { return strings.EqualFold(filepath.Ext(filepath.Clean(name)), ".zarr") }

// Resolve makes a path absolute, and follows the links in as much of it as exists.
func Resolve(path string) (string, error) {
	if !filepath.IsAbs(path) {
		cwd, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = absolute(cwd, path)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target, nil
	}
	if path = filepath.Clean(path); path == filepath.Dir(path) {
		return path, nil
	}
	parent, err := Resolve(filepath.Dir(path))
	return filepath.Join(parent, filepath.Base(path)), err
}

// absolute leaves ".." in the path, since what that means depends on the links before it.
func absolute(cwd, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	if filepath.VolumeName(cwd) != "" { // Windows has other relative forms, and cleans a path first
		if whole, err := filepath.Abs(path); err == nil {
			return whole
		}
	}
	return cwd + string(filepath.Separator) + path
}

func copyFile(to, from string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
