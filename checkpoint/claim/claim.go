// Package claim tells a directory that is in use from one that a killed process has left.
//
// On one machine a lock does that. On a shared file system a lock may be local to each
// machine, so the holder also keeps a file that names its machine, and renews it as it runs.
// Times are compared only as the file system gives them, so clocks need not agree.
//
// Seam: for stores and temporary folders.
package claim

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

var (
	// ErrHeld means that another process has the directory.
	ErrHeld = errors.New("in use")
	// ErrLost means that the holder was silent for so long that another machine took the directory.
	ErrLost = errors.New("another machine has taken it over, since this run had stalled")
)

const (
	// A claim's file is named ownerPrefix, the boot's id, a dot and the host.
	ownerPrefix = "TROUPE-OWNER."
	renewEvery  = 2 * time.Second
	// lapse is the silence after which another machine may take a claim over.
	lapse = 30 * time.Second
)

// A machine is a running kernel. Its boot is empty where the system has no id for it.
type machine struct{ boot, host string }

var thisMachine = sync.OnceValue(func() machine {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	host, _ := os.Hostname()
	return machine{strings.TrimSpace(string(boot)), url.QueryEscape(host)}
})

func (m machine) fileName() string { return ownerPrefix + m.boot + "." + m.host }

// sharesLocks is true of containers too, which have one kernel and many names.
func (m machine) sharesLocks(other machine) bool {
	return m == other || m.boot != "" && m.boot == other.boot
}

// owners lists the machines that have a claim's file in dir.
func owners(dir string) (found []machine, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name, ok := strings.CutPrefix(entry.Name(), ownerPrefix); ok {
			boot, host, _ := strings.Cut(name, ".")
			found = append(found, machine{boot, host})
		}
	}
	return found, err
}

// A Claim is one process's hold on a directory. It is safe for concurrent use.
type Claim struct {
	file *os.File

	mu      sync.Mutex
	renewed time.Time
	timer   *time.Timer // nil once released
	lost    bool
}

// Take claims a directory, or fails with [ErrHeld]. If another machine has claimed
// it, Take waits until that claim is renewed or lapses, and first tells waiting so.
func Take(dir string, waiting func(host string)) (*Claim, error) {
	c, err := stake(dir)
	if err != nil {
		return nil, err
	}
	// Of two machines that come at once, at least one sees the other.
	others, err := owners(dir)
	for _, other := range others {
		if err == nil && other != thisMachine() {
			err = c.outlast(filepath.Join(dir, other.fileName()), other, waiting)
		}
	}
	if err != nil {
		return nil, errors.Join(err, c.Release())
	}
	return c, nil
}

// stake makes this machine's claim, whatever others there are.
func stake(dir string) (*Claim, error) {
	file, err := Lock(filepath.Join(dir, thisMachine().fileName()), os.O_CREATE)
	if err != nil {
		return nil, err
	}
	c := &Claim{file: file}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.renew(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	c.timer = time.AfterFunc(renewEvery, c.tick)
	return c, nil
}

// Lock opens and locks a private file, or fails with [ErrHeld]. The lock ends with the file or the process.
func Lock(path string, flag int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|flag, 0o600)
	if err != nil {
		return nil, err
	}
	if err = tryLock(file); errors.Is(err, errLockHeld) || err == nil && !isAt(file, path) {
		err = fmt.Errorf("%w by another run", ErrHeld)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func isAt(file *os.File, path string) bool {
	open, openErr := file.Stat()
	named, err := os.Stat(path)
	return openErr == nil && err == nil && os.SameFile(open, named)
}

// outlast removes another's claim, once it is sure to be dead.
func (c *Claim) outlast(path string, other machine, waiting func(host string)) error {
	if thisMachine().sharesLocks(other) {
		file, err := Lock(path, 0)
		if err != nil {
			return ignoreMissing(err)
		}
		return errors.Join(file.Close(), ignoreMissing(os.Remove(path)))
	}
	now, nowErr := renewedAt(c.file.Name())
	first, err := renewedAt(path)
	if err = errors.Join(nowErr, err); err != nil {
		return ignoreMissing(err)
	}
	left := min(lapse-now.Sub(first), lapse)
	if left > 0 {
		waiting(other.host)
	}
	for ; left > 0; left -= renewEvery / 4 {
		time.Sleep(renewEvery / 4)
		if latest, err := renewedAt(path); err != nil {
			return ignoreMissing(err)
		} else if !latest.Equal(first) {
			return fmt.Errorf("%w by another run, on %s", ErrHeld, other.host)
		}
	}
	return ignoreMissing(os.Remove(path))
}

// renewedAt opens the file, since only that makes a network file system ask its server.
func renewedAt(path string) (time.Time, error) {
	file, err := os.Open(path)
	if err != nil {
		return time.Time{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// renew moves the file's time by truncating it, which takes the server's clock and no space.
func (c *Claim) renew() error {
	began := time.Now().Round(0) // the monotonic clock stops while a machine sleeps
	file, err := os.OpenFile(c.file.Name(), os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		c.lost = errors.Is(err, fs.ErrNotExist)
		return err
	}
	c.renewed = began
	return file.Close()
}

func (c *Claim) tick() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer != nil && !c.lost {
		_ = c.renew() // Check reports a failure that lasts
		c.timer.Reset(renewEvery)
	}
}

// Check fails unless the claim is sure to hold for some seconds more. Call it before a write.
func (c *Claim) Check() (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.lost && time.Since(c.renewed) > lapse/3 {
		err = c.renew()
	}
	if c.lost {
		return ErrLost
	}
	return err
}

// Release ends the claim. Releasing again does nothing.
func (c *Claim) Release() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer == nil {
		return nil
	}
	c.timer.Stop()
	c.timer = nil
	return removeLocked(c.file)
}
