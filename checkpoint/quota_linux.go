package checkpoint

import (
	"errors"

	"golang.org/x/sys/unix"
)

// exceedsQuota tries to take some disk, since the free space that the system reports ignores a user's quota.
// It is false where the file system cannot say.
func exceedsQuota(dir string, size int64) bool {
	fd, err := unix.Open(dir, unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, 0o600)
	if err == nil {
		defer unix.Close(fd)
		err = unix.Fallocate(fd, 0, 0, size)
	}
	return errors.Is(err, unix.EDQUOT)
}
