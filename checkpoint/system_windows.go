package checkpoint

import (
	"math"
	"os"

	"golang.org/x/sys/windows"
)

const (
	errNoSpace      = windows.ERROR_DISK_FULL
	errReadOnlyDisk = windows.ERROR_WRITE_PROTECT
)

func fileLimit() uint64 { return math.MaxUint64 }

// FreeSpace is how many bytes the user may still write to the disk of dir.
func FreeSpace(dir string) (int64, error) {
	name, err := windows.UTF16PtrFromString(dir + `\`)
	if err != nil {
		return 0, err
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	return int64(min(free, unlimitedSpace)), os.NewSyscallError("GetDiskFreeSpaceEx", err)
}

func allocatedBytes(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
