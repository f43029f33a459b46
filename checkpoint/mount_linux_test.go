package checkpoint

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

// mountDisk returns a directory that is a small disk of its own. Other tests
// cover the same faults by injection, for where mounting is not permitted.
func mountDisk(t *testing.T, size string) string {
	t.Helper()
	dir := t.TempDir()
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, "size="+size); err != nil {
		t.Skipf("cannot mount a tmpfs: %v", err)
	}
	t.Cleanup(func() { must(t, unix.Unmount(dir, unix.MNT_DETACH)) })
	return dir
}

func TestDiskThatReallyFills(t *testing.T) {
	disk := mountDisk(t, "64m")
	s := open(t, filepath.Join(disk, "store"), Options{})
	stored := fillDisk(t, s)

	hog := filepath.Join(disk, "another program's")
	takeTheRest := func() {
		if err := os.WriteFile(hog, make([]byte, 64*mib), 0o600); !errors.Is(err, unix.ENOSPC) {
			t.Fatalf("filling the disk: %v", err)
		}
	}
	takeTheRest()
	wantError(t, s.Put(tileOf("more", 0, 16)), ErrDiskFull, "0 B is free")
	wantTiles(t, s, stored...)
	must(t, s.Sync())
	must(t, s.Close())
	takeTheRest()
	_, err := Open(s.Dir(), Options{})
	wantError(t, err, ErrDiskFull, "free some space")

	must(t, os.Remove(hog))
	s = open(t, s.Dir(), Options{})
	wantTiles(t, s, stored...)
	_, err = s.Prune(PrunePolicy{All: true})
	must(t, err)
	must(t, s.Put(stored[:4]...))
}

func TestReadOnlyDisk(t *testing.T) {
	disk := mountDisk(t, "64m")
	existing := filepath.Join(disk, "existing")
	must(t, open(t, existing, Options{}).Close())
	must(t, unix.Mount("", disk, "", unix.MS_REMOUNT|unix.MS_RDONLY, ""))
	for _, dir := range []string{existing, filepath.Join(disk, "new")} {
		_, err := Open(dir, Options{})
		wantError(t, err, ErrReadOnly, "choose another directory")
	}
}
