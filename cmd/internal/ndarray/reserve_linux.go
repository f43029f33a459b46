package ndarray

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// reserve gives an empty file its size, and takes the disk for that.
func reserve(file *os.File, size int64) error {
	if err := unix.Fallocate(int(file.Fd()), 0, 0, size); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return fillWithZeros(file, size)
}
