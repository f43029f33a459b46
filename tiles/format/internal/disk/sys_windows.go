package disk

import (
	"crypto/rand"
	"errors"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

func lock(*os.File, bool) error { return errors.ErrUnsupported }

func exchange(string, string) error { return errors.ErrUnsupported }

// A node tells a file from all others that exist with it.
type node struct{ info fs.FileInfo }

func nodeOf(info fs.FileInfo) node { return node{info} }

func (n node) is(info fs.FileInfo) bool { return os.SameFile(n.info, info) }

// lineage has only the name to tell files of one size and age apart.
func (n node) lineage() uint64 {
	name := fnv.New64a()
	name.Write([]byte(n.info.Name()))
	return name.Sum64()
}

// closeAfter closes first, since Windows renames and removes nothing that is open.
func closeAfter(f *os.File, move func() error) error {
	if err := f.Close(); err != nil {
		return err
	}
	return move()
}

func openAt(dir *os.File, name string) (*os.File, error) {
	if !isAt(dir, dir.Name()) {
		return nil, ErrChanged
	}
	return os.Open(filepath.Join(dir.Name(), name))
}

func syncTree(dir *os.File) error { return syncEach(dir.Name()) }

// WriteBehind does nothing on this system.
func WriteBehind(*os.File, int64, int64) {}

// birth is not needed, since NTFS counts the uses of a file's number.
func birth(*os.File) int64 { return 0 }

func descriptorLimit() int { return 16 << 10 }

// TempDir is where large temporary files go.
func TempDir() string { return os.TempDir() }

func createNameless(dir string) (*os.File, error) {
	return os.OpenFile(filepath.Join(dir, "troupe-spool-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}

func freeRange(*os.File, int64, int64) {}
