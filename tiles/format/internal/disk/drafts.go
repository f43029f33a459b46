package disk

import (
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// draftsPrefix starts the name of the folder that has one user's drafts, for as long as there are any.
	// It keeps them private, and lets a sweep find them without listing the outputs beside it.
	draftsPrefix = ".troupe-drafts-"
	// unlockedGrace is how long a leftover stays where no lock can show that its owner is dead.
	unlockedGrace = 24 * time.Hour
	// touchEvery keeps a live draft younger than that.
	touchEvery = time.Hour
)

var errLocked = errors.New("in use")

// thisMachine starts the names of the drafts whose locks can be trusted: on a shared disk, a lock may be local to each node.
var thisMachine = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%08x-", crc32.ChecksumIEEE([]byte(host)))
})

func draftsOf(folder string) string {
	return filepath.Join(folder, draftsPrefix+strconv.Itoa(max(os.Geteuid(), 0)))
}

func isOwnFolder(info fs.FileInfo) bool { return info.IsDir() && isOwn(info) }

// draftName makes the folder for the drafts of outputs in a folder, and gives an unused name in it.
func draftName(folder string) (string, error) {
	drafts := draftsOf(folder)
	err := os.Mkdir(drafts, 0o700)
	if errors.Is(err, fs.ErrExist) {
		err = nil
		if info, gone := os.Lstat(drafts); gone == nil && !isOwnFolder(info) { // in a shared folder, anyone may have taken the name
			drafts, err = os.MkdirTemp(folder, draftsPrefix)
		}
	}
	return filepath.Join(drafts, thisMachine()+rand.Text()[:10]), err
}

// IsDrafts reports whether a folder is named as those that hold drafts are.
func IsDrafts(path string) bool { return strings.HasPrefix(filepath.Base(path), draftsPrefix) }

// IsDraft reports whether a path lies where drafts do.
func IsDraft(path string) bool { return IsDrafts(filepath.Dir(path)) }

// Sweep removes the drafts and replaced versions of a folder's outputs that no process uses.
func Sweep(folder string) {
	drafts := draftsOf(folder)
	if info, err := os.Lstat(drafts); err != nil || !isOwnFolder(info) {
		return
	}
	entries, _ := os.ReadDir(drafts) // the next sweep tries again
	for _, entry := range entries {
		removeUnused(filepath.Join(drafts, entry.Name()), unlockedGrace)
	}
	_ = os.Remove(drafts) // it stays while it has a draft
}

// removeUnused removes a path unless it is locked or, where locks prove nothing, younger than grace.
func removeUnused(path string, grace time.Duration) {
	f, err := os.Open(path)
	if err != nil {
		return
	}
	locking := errors.ErrUnsupported
	if strings.HasPrefix(filepath.Base(path), thisMachine()) {
		locking = lock(f, true)
	}
	info, err := f.Stat()
	if err == nil && (locking == nil || !errors.Is(locking, errLocked) && time.Since(info.ModTime()) >= grace) {
		// While the lock is held, a process that has just made this draft sees that it must make another.
		_ = closeAfter(f, func() error { return removeTree(path) }) // the next sweep tries again
		return
	}
	_ = f.Close() // opened only for its lock
}

// Token names a draft to any process, and shows nothing of its path.
func (d *Draft) Token() string { return tokenOf(d.Name()) }

func tokenOf(draft string) string {
	return fmt.Sprintf("%s@%08x", filepath.Base(draft), crc32.ChecksumIEEE([]byte(filepath.Dir(draft))))
}

// IsAbandoned reports whether a token is that of a draft in a folder of this machine, whose process has ended or let it go.
func IsAbandoned(folder, token string) bool {
	name, _, _ := strings.Cut(token, "@")
	folder, err := filepath.EvalSymlinks(folder)
	draft := filepath.Join(draftsOf(folder), filepath.Base(name))
	if err != nil || !strings.HasPrefix(name, thisMachine()) || tokenOf(draft) != token {
		return false
	}
	removeUnused(draft, unlockedGrace)
	_, err = os.Lstat(draft)
	return errors.Is(err, fs.ErrNotExist)
}
