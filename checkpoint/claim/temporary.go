package claim

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	// temporaryMark ends the name of a temporary folder, and contents is all that one holds beside its claim.
	temporaryMark = ".troupe-temporary"
	contents      = "files"
	// foreignLapse is the silence after which another host's folder is taken to be abandoned.
	// It is long, since a scheduler may suspend a job, and nobody waits for it.
	foreignLapse = 7 * 24 * time.Hour
)

// A Temporary is a folder that only its owner can read. If its process is killed, [Sweep] removes it.
type Temporary struct {
	*Claim
	root string
}

// NewTemporary sweeps parent, and makes a folder there whose name begins with prefix.
func NewTemporary(parent, prefix string) (*Temporary, error) {
	parent, err := filepath.Abs(parent)
	if err != nil {
		return nil, err
	}
	Sweep(parent)
	for {
		root, err := os.MkdirTemp(parent, prefix+"*"+temporaryMark)
		if err != nil {
			return nil, err
		}
		// Until it is claimed, the folder looks abandoned to another process's Sweep.
		c, err := stake(root)
		if errors.Is(err, ErrHeld) || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, errors.Join(err, os.RemoveAll(root))
		}
		t := &Temporary{c, root}
		if err := os.Mkdir(t.Path(), 0o700); err != nil {
			return nil, errors.Join(err, t.Remove())
		}
		return t, nil
	}
}

// Path is absolute. The folder is empty at first.
func (t *Temporary) Path() string { return filepath.Join(t.root, contents) }

// Remove deletes the folder. It accepts a nil one, and may be called again.
func (t *Temporary) Remove() error {
	if t == nil {
		return nil
	}
	// The claim goes last, so that the next run can finish a removal that was cut short.
	if err := os.RemoveAll(t.Path()); err != nil {
		return err
	}
	return errors.Join(t.Release(), os.RemoveAll(t.root))
}

// Sweep removes the temporary folders that this user's killed processes have left in parent.
func Sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasSuffix(entry.Name(), temporaryMark) {
			continue
		}
		if info, err := entry.Info(); err == nil && isMine(info) {
			removeIfAbandoned(filepath.Join(parent, entry.Name()))
		}
	}
}

func removeIfAbandoned(root string) {
	defer os.Remove(root) // only if it is empty
	found, _ := owners(root)
	if len(found) != 1 {
		return
	}
	owner, path := found[0], filepath.Join(root, found[0].fileName())
	if !thisMachine().sharesLocks(owner) {
		patience := foreignLapse
		if owner.host == thisMachine().host {
			patience = 10 * lapse // it has been restarted
		}
		if renewed, err := renewedAt(path); err != nil || time.Since(renewed) < patience {
			return
		}
	}
	file, err := Lock(path, 0)
	if err != nil {
		return
	}
	if os.RemoveAll(filepath.Join(root, contents)) != nil {
		_ = file.Close() // the next sweep tries again
		return
	}
	_ = removeLocked(file)
}

// MakePrivate takes from a directory the permissions of all but its owner, where it may and the file system has any.
func MakePrivate(dir string) {
	if info, err := os.Stat(dir); err == nil && info.Mode().Perm()&0o077 != 0 && info.Mode()&fs.ModeSticky == 0 {
		_ = os.Chmod(dir, info.Mode()&^0o077)
	}
}
