package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/format"
)

// sourceLife is how long a source is remembered after a job last asked for it. The
// jobs of a script mostly read the same files, and some take long to open.
const sourceLife = 30 * time.Second

// A dataRoot is the directory and the URLs under which a worker opens files.
// Its methods accept nil, under
// which nothing lies. They never say why a file cannot be had, which would tell of what is outside.
type dataRoot struct {
	root *os.Root // may be nil
	urls []string

	mu sync.Mutex
	// sources is keyed by path and identity. One that has left it closes itself once no job has it.
	sources map[[2]string]*knownSource
}

type knownSource struct {
	*format.Source
	expiry *time.Timer
}

func openDataRoot(dir string, urls []string) (*dataRoot, error) {
	for _, url := range urls {
		if !format.IsURL(url) || format.Redact(url) != url {
			return nil, fmt.Errorf("the data URL %q must be like s3://BUCKET/PREFIX, with no user and no query", format.Redact(url))
		}
	}
	d := &dataRoot{urls: urls, sources: map[[2]string]*knownSource{}}
	if dir == "" {
		return d, nil
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err == nil {
		d.root, err = os.OpenRoot(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the data root: %w", err)
	}
	return d, nil
}

func (d *dataRoot) close() error {
	if d == nil || d.root == nil {
		return nil
	}
	return d.root.Close()
}

// locate spells a driver's path as the root is spelt, and reports whether its directory is under it.
func (d *dataRoot) locate(path string) (resolved string, ok bool) {
	if d == nil || d.root == nil || !filepath.IsAbs(path) {
		return "", false
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		return "", false
	}
	resolved = filepath.Join(dir, filepath.Base(path))
	name, err := filepath.Rel(d.root.Name(), resolved)
	return resolved, err == nil && filepath.IsLocal(name)
}

// source returns nil unless the very file that the driver has open is under the root.
func (d *dataRoot) source(ctx context.Context, file *messages.SourceFile) *format.Source {
	if d == nil || file.Recipe == nil {
		return nil
	}
	key := [2]string{string(file.Recipe), string(file.Identity)}
	if s := d.recall(key); s != nil {
		return s
	}
	s, err := format.OpenRecipe(ctx, file.Recipe, format.Reach{Root: d.root, Locate: d.locate, URLs: d.urls})
	if err != nil {
		return nil
	}
	if !bytes.Equal(s.Stamp(), file.Identity) {
		_ = s.Close() // it was only read
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sources[key] = &knownSource{s, time.AfterFunc(sourceLife, func() { d.forget(key) })}
	return s
}

func (d *dataRoot) recall(key [2]string) *format.Source {
	d.mu.Lock()
	defer d.mu.Unlock()
	known := d.sources[key]
	if known == nil {
		return nil
	}
	known.expiry.Reset(sourceLife)
	return known.Source
}

func (d *dataRoot) forget(key [2]string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.sources, key)
}

// target returns nil unless the driver's draft is under the root, and neither is nor holds a link.
func (d *dataRoot) target(file *messages.TargetFile) *format.Target {
	path, ok := d.locate(file.Path)
	if !ok || filepath.WalkDir(path, refuseLinks) != nil {
		return nil
	}
	t, err := format.OpenDraft(format.Draft{Path: path, Layout: file.Layout})
	if err != nil {
		return nil
	}
	return t
}

// refuseLinks lets pass what another worker has just renamed.
func refuseLinks(_ string, entry fs.DirEntry, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err == nil && !entry.IsDir() && !entry.Type().IsRegular():
		return fs.ErrPermission
	}
	return err
}
