//go:build unix

package access

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// CheckSecret refuses a file that other users can read. Root may give a file of its own
// to a group, which is how a service is given its key.
func CheckSecret(path string) error {
	resolved, err := filepath.Abs(path)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return nil // whoever reads it says why that fails
	}
	info, err := os.Stat(resolved)
	if err != nil {
		return err
	}
	const groupReads, othersRead, anyoneEnters fs.FileMode = 0o040, 0o004, 0o011
	exposed := groupReads | othersRead
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Uid == 0 {
		exposed = othersRead
	}
	if info.Mode()&exposed == 0 {
		return nil
	}
	for dir := resolved; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if info, err := os.Stat(dir); err == nil && info.Mode()&anyoneEnters == 0 {
			return nil
		}
	}
	return fmt.Errorf("other users can read the secret in %s; run `chmod 600` on it", path)
}
