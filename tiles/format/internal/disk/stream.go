package disk

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// isDescriptor reports whether a path, whose folder has no links, names one of this process's open files.
func isDescriptor(path string) bool {
	folder := filepath.Dir(path)
	return folder == "/dev/fd" || filepath.Base(folder) == "fd" && strings.HasPrefix(folder, "/proc/"+strconv.Itoa(os.Getpid())+"/")
}

// IsStream reports whether a path is a pipe, a device or an open descriptor, which must be written and not replaced.
func IsStream(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return err == nil && !info.IsDir()
	}
	final, err := Resolve(path)
	return err == nil && isDescriptor(final)
}

// writeStream sends what emit writes to a path for which [IsStream] holds.
func writeStream(path string, emit func(io.Writer) error) error {
	// Opening a standard stream again would give it a second offset, and fails for a socket.
	if final, err := Resolve(path); err == nil && isDescriptor(final) {
		if f := map[string]*os.File{"1": os.Stdout, "2": os.Stderr}[filepath.Base(final)]; f != nil {
			return emit(f)
		}
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return errors.Join(emit(f), f.Close())
}
