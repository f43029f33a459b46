package scriptfs

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/troupe-array/troupe/tiles/format"
)

// This file is a journal's stored form, which docs/checkpoints.md describes.
const (
	journalsDir = "runs"
	logName     = "log"
	logFormat   = 1
	logHeading  = "troupe run journal, format %d, script %s\n"
	logLine     = "%q %q %q %t %t %d\n"

	// clockSlack allows for file systems whose times are coarse, or come from another clock.
	clockSlack = 2 * time.Second
	// undoing is the start of a change that is being taken back.
	undoing = -1
)

// An alteration is a way to change a path.
type alteration int

const (
	// replacing gives the name to other contents or to none, and leaves the old contents as they were.
	replacing alteration = iota
	// rewriting writes into a file.
	rewriting
	// listing makes or removes a directory.
	listing
)

// A change is all that a run has done to one path.
type change struct {
	path string
	// was is what the first attempt found, and left what the latest alteration left.
	was, left version
	// needed is set if the script had read the original, and kept if the journal has that.
	needed, kept bool
	// since is the start of an alteration that has not ended, in Unix nanoseconds, or else 0.
	since int64
}

// A log keeps a run's changes in a folder, with the originals. It makes the folder at the first change.
type log struct {
	dir, heading string
	file         *os.File
	changes      map[string]*change
	// open counts the handles through which the script is writing each file.
	open map[*change]int
}

func hashed(text string) string { return fmt.Sprintf("%x", xxh3.HashString128(text).Bytes()) }

// openLog finds which of the changes of earlier attempts still stand.
func openLog(checkpoint, run, script string, warn func(string)) (*log, error) {
	l := &log{
		dir: filepath.Join(checkpoint, journalsDir, hashed(run)), heading: fmt.Sprintf(logHeading, logFormat, hashed(script)),
		changes: map[string]*change{}, open: map[*change]int{},
	}
	heading, ended, err := l.load()
	if err != nil {
		return nil, l.refuse(err)
	}
	for _, path := range slices.Sorted(maps.Keys(l.changes)) {
		c := l.changes[path]
		stands, err := l.review(c, ended, warn)
		if heading != l.heading {
			if c.needed && (stands || err != nil) {
				warn(fmt.Sprintf("an unfinished run of the script had changed %s; the edited script takes it as it is now", path))
			}
			stands, err = false, nil
		}
		if err != nil {
			return nil, l.refuse(err)
		}
		if !stands {
			delete(l.changes, path)
		}
	}
	return l, l.explain(l.compact())
}

// refuse flattens the error, which no script may catch.
func (l *log) refuse(err error) error {
	return fmt.Errorf("cannot resume the run: %v; to start again from the files as they are now, remove %s", err, l.dir)
}

func (l *log) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write the checkpoint: %v", err)
}

// load reads the log, and returns when it was last written.
func (l *log) load() (heading string, ended time.Time, err error) {
	path := filepath.Join(l.dir, logName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", ended, nil
	}
	info, statErr := os.Stat(path)
	if err = errors.Join(err, statErr); err != nil {
		return "", ended, err
	}
	for line := range strings.Lines(string(text)) {
		c, format := &change{}, 0
		switch {
		case !strings.HasSuffix(line, "\n"): // cut short, so what it announces had not begun
		case heading == "":
			if _, err = fmt.Sscanf(line, logHeading, &format, new(string)); format > logFormat {
				return "", ended, fmt.Errorf("its journal has format %d, and this troupe reads up to %d", format, logFormat)
			}
			heading = line
		default:
			_, err = fmt.Sscanf(line, logLine, &c.path, &c.was, &c.left, &c.needed, &c.kept, &c.since)
			l.changes[c.path] = c
		}
		if err != nil {
			return "", ended, errors.New("its journal is damaged")
		}
	}
	return heading, info.ModTime(), nil
}

// review reports whether a path is as an earlier attempt left it. It fails if the script needs an original that is lost.
func (l *log) review(c *change, ended time.Time, warn func(string)) (stands bool, _ error) {
	switch {
	case c.was == remote && c.needed:
		return false, fmt.Errorf("it had read %s and then saved over it, and must not do so twice", c.path)
	case c.was.isAt(c.path):
		return false, nil
	case c.left.isAt(c.path):
	case c.since == 0:
		if c.needed {
			warn(fmt.Sprintf("%s has changed since the unfinished run wrote it, and is taken as it is now", c.path))
		}
		return false, nil
	case c.since == undoing || !c.needed || wasWrittenBetween(c.path, time.Unix(0, c.since), ended):
		c.left = versionOf(c.path, c.since == undoing || c.was != absent)
	default:
		return false, fmt.Errorf("it was killed while it changed %s, which it had read, and that may be the old input, the run's output or neither", c.path)
	}
	if c.since = 0; c.needed && !(c.kept && c.was.isAt(l.original(c))) {
		return false, fmt.Errorf("it had read %s and then changed it, and the original could not be kept; put that back", c.path)
	}
	return true, nil
}

func wasWrittenBetween(path string, from, to time.Time) bool {
	info, err := os.Lstat(path)
	return err == nil && info.ModTime().After(from.Add(-clockSlack)) && info.ModTime().Before(to.Add(clockSlack))
}

// compact writes the log afresh, and removes the originals that it does not name.
func (l *log) compact() error {
	if len(l.changes) == 0 {
		return l.remove()
	}
	text, wanted := []byte(l.heading), map[string]bool{logName: true}
	for _, c := range l.changes {
		text, wanted[filepath.Base(l.original(c))] = c.appendLine(text), true
	}
	err := format.WriteFile(filepath.Join(l.dir, logName), text)
	names, _ := machine{}.List(l.dir)
	for _, name := range names {
		if err == nil && !wanted[name] {
			err = os.RemoveAll(filepath.Join(l.dir, name))
		}
	}
	return err
}

func (c *change) appendLine(text []byte) []byte {
	return fmt.Appendf(text, logLine, c.path, c.was, c.left, c.needed, c.kept, c.since)
}

func (l *log) original(c *change) string { return filepath.Join(l.dir, hashed(c.path)) }

func (l *log) create() (err error) {
	if l.file != nil {
		return nil
	}
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return err
	}
	if l.file, err = os.OpenFile(filepath.Join(l.dir, logName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return err
	}
	if info, err := l.file.Stat(); err != nil || info.Size() > 0 {
		return err
	}
	_, err = l.file.WriteString(l.heading)
	return err
}

func (l *log) write(c *change) error {
	err := l.create()
	if err == nil {
		_, err = l.file.Write(c.appendLine(nil))
	}
	if err == nil && c.needed && c.since != 0 {
		err = l.file.Sync()
	}
	return l.explain(err)
}

// touch notes that the run is still changing its open files.
func (l *log) touch() { _ = os.Chtimes(l.file.Name(), time.Time{}, time.Now()) }

// begin announces an alteration. Before the first, it keeps the original if the script has read that.
func (l *log) begin(path string, how alteration, read bool) (*change, error) {
	if err := l.create(); err != nil {
		return nil, l.explain(err)
	}
	// What has changed inside can no longer be taken back as a whole.
	for _, dir := range upwards(path)[1:] {
		if above := l.changes[dir]; above != nil && above.left.isTree() {
			above.left = directory
			if err := l.write(above); err != nil {
				return nil, err
			}
		}
	}
	c := l.changes[path]
	if c == nil {
		c = &change{path: path, was: versionOf(path, how != listing)}
		c.left, c.needed = c.was, read && c.was != absent && c.was != directory
		if c.needed && c.was.isTree() && l.hasChangedBelow(path) {
			c.was = pastTree
		} else if c.needed {
			if c.kept = clone(l.original(c), path, how == replacing) == nil; !c.kept {
				_ = os.RemoveAll(l.original(c)) // the run goes on, and only a resumed one stops
			}
		}
		l.changes[path] = c
	}
	c.since = time.Now().UnixNano()
	return c, l.write(c)
}

func (l *log) hasChangedBelow(dir string) bool {
	for path := range l.changes {
		if isBelow(path, dir) {
			return true
		}
	}
	return false
}

// end notes what an alteration has left, and forgets a change that has come to nothing. It accepts nil.
func (l *log) end(c *change, how alteration) error {
	if c == nil {
		return nil
	}
	if l.open[c] > 0 {
		return nil
	}
	delete(l.open, c)
	c.left, c.since = versionOf(c.path, how != listing), 0
	if err := l.write(c); err != nil || c.was == remote || !c.was.isAt(c.path) {
		return err
	}
	delete(l.changes, c.path)
	return l.explain(os.RemoveAll(l.original(c)))
}

// undo makes a path what it was, as far as the script could tell.
func (l *log) undo(c *change) error {
	c.since = undoing
	if err := l.write(c); err != nil {
		return err
	}
	if err := l.restore(c); err != nil {
		return l.refuse(fmt.Errorf("%s cannot be made as it was: %w", c.path, err))
	}
	return l.end(c, listing)
}

func (l *log) restore(c *change) error {
	draft := filepath.Join(filepath.Dir(c.path), ".troupe-original-"+hashed(c.path))
	if c.kept {
		defer os.RemoveAll(draft)
		if err := errors.Join(os.RemoveAll(draft), clone(draft, l.original(c), true)); err != nil {
			return err
		}
	}
	var err error
	switch {
	case c.left == directory:
		err = os.Remove(c.path) // it may hold files that are not the run's
	case !c.kept || c.left.isTree() || c.was.isTree():
		err = os.RemoveAll(c.path)
	}
	switch {
	case err != nil:
		return err
	case c.kept:
		return os.Rename(draft, c.path)
	case c.was == directory:
		return os.Mkdir(c.path, 0o777)
	}
	return nil
}

func (l *log) close(finished bool) (err error) {
	for c := range l.open {
		l.open[c] = 0
		err = errors.Join(err, l.end(c, rewriting))
	}
	if l.file != nil {
		err = errors.Join(err, l.explain(l.file.Close()))
	}
	if finished {
		return l.explain(l.remove())
	}
	return err
}

// remove takes the log first, which ends the run at one stroke.
func (l *log) remove() error {
	if err := os.RemoveAll(filepath.Join(l.dir, logName)); err != nil {
		return err
	}
	defer os.Remove(filepath.Dir(l.dir)) // only if it is empty
	return os.RemoveAll(l.dir)
}

// ForgetRuns removes from a checkpoint the journals of the unfinished runs that last changed a file before a time.
func ForgetRuns(checkpoint string, before time.Time) error {
	names, _ := machine{}.List(filepath.Join(checkpoint, journalsDir))
	for _, name := range names {
		l := &log{dir: filepath.Join(checkpoint, journalsDir, name)}
		if info, err := os.Stat(filepath.Join(l.dir, logName)); err != nil || info.ModTime().Before(before) {
			if err := l.remove(); err != nil {
				return err
			}
		}
	}
	return nil
}
