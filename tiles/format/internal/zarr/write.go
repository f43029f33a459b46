package zarr

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/codec"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

const (
	// staging is a directory with the packed elements of each incomplete chunk that memory had no room for.
	staging = ".incomplete"
	// unnamed starts the name of a chunk's file until it is whole.
	unnamed = "~"
)

// Writer writes the chunks of an array that [Create] started. Several, in any processes, may share one.
type Writer struct {
	*Metadata
	// dir has the staging directory, and the chunks too unless they go to a bucket.
	dir    string
	bucket *uploader

	mutex   sync.Mutex
	waiting []*assembly // the oldest first
}

// Join returns another writer of an unfinished array in a directory.
func Join(dir string) (*Writer, error) {
	a, err := Directory(dir).describe()
	if err != nil {
		return nil, err
	}
	return &Writer{Metadata: a.Metadata, dir: dir}, nil
}

// Write stores data, which has the shape of a region that is not empty.
func (w *Writer) Write(region tiles.Extent, data *tiles.Dense) error {
	layout, each := &w.chunks.layout, eachChunk
	if w.bucket != nil {
		each = w.bucket.eachChunk(layout.Size())
	}
	return each(layout.Shape, part{region, raw.View(data)}, func(index []int, piece part) error {
		key := w.key(index)
		if piece.region.Size() == nd.Count(layout.Shape) && piece.view.IsPacked() {
			return w.store(key, piece.view.Bytes())
		}
		c := w.take(key)
		if c != nil && !c.accepts(piece.region) {
			if err := w.spill(c); err != nil {
				return err
			}
			c = nil
		}
		if c == nil {
			c = w.newAssembly(key, index)
		}
		nd.Copy(within(layout, c.buffer.Bytes, piece.region), piece.view)
		if c.add(piece.region); c.missing == 0 {
			defer c.buffer.Return()
			return w.store(key, c.buffer.Bytes)
		}
		return w.put(c)
	})
}

func (w *Writer) newAssembly(key string, index []int) *assembly {
	layout := &w.chunks.layout
	c := &assembly{key: key, buffer: raw.Borrow(int(layout.Size())), missing: 1}
	for axis, n := range layout.Shape {
		c.missing *= min(n, w.Shape[axis]-index[axis]*n)
	}
	if c.missing < nd.Count(layout.Shape) {
		clear(c.buffer.Bytes) // part of the chunk lies beyond the array
	}
	return c
}

// take gives the caller sole use of a waiting chunk, if there is one.
func (w *Writer) take(key string) *assembly {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for i, c := range slices.Backward(w.waiting) {
		if c.key == key {
			w.waiting = slices.Delete(w.waiting, i, i+1)
			return c
		}
	}
	return nil
}

// put makes a chunk wait for the rest of its elements, and spills the oldest if there are too many.
func (w *Writer) put(c *assembly) error {
	const mostWaiting = 4096 // keeps take's search short
	var oldest *assembly
	w.mutex.Lock()
	w.waiting = append(w.waiting, c)
	if n := len(w.waiting); n > mostWaiting || crowded(n, n*len(c.buffer.Bytes)) {
		oldest, w.waiting[0], w.waiting = w.waiting[0], nil, w.waiting[1:]
	}
	w.mutex.Unlock()
	if oldest == nil {
		return nil
	}
	return w.spill(oldest)
}

// spill adds what a chunk has so far to its file in the staging directory.
func (w *Writer) spill(c *assembly) error {
	defer c.buffer.Return()
	f, err := os.OpenFile(filepath.Join(w.dir, staging, strings.ReplaceAll(c.key, "/", "-")), os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	layout := &w.chunks.layout
	for _, region := range c.regions {
		if err == nil {
			err = layout.WriteView(f, region, within(layout, c.buffer.Bytes, region))
		}
	}
	return errors.Join(err, f.Close())
}

// store encodes a chunk. Its file appears whole, so one that exists is finished.
func (w *Writer) store(key string, elements []byte) error {
	if !w.chunks.plain() {
		encoded := codec.EncodeZstd(elements)
		defer encoded.Return()
		elements = encoded.Bytes
	}
	if w.bucket != nil {
		return w.bucket.put(key, elements)
	}
	from, to := filepath.Join(w.dir, staging, unnamed+rand.Text()), filepath.Join(w.dir, key)
	if err := os.WriteFile(from, elements, 0o666); err != nil {
		return err
	}
	if err := os.Rename(from, to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.Rename(from, to)
}

func (w *Writer) isStored(key string) bool {
	if w.bucket != nil {
		return w.bucket.has(key)
	}
	_, err := os.Stat(filepath.Join(w.dir, key))
	return err == nil
}

// Flush hands this writer's incomplete chunks to the one that will finish the array. No write may be in progress.
func (w *Writer) Flush() (err error) {
	for _, c := range w.waiting {
		if err == nil {
			err = w.spill(c)
		}
	}
	w.waiting = nil
	return err
}

// Finish encodes the chunks that were put together on disk, once every other writer has flushed.
func (w *Writer) Finish() error {
	if err := w.Flush(); err != nil {
		return err
	}
	dir := filepath.Join(w.dir, staging)
	staged, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	// Each encoder holds a chunk twice over.
	encoders := runtime.GOMAXPROCS(0)
	if w.bucket != nil {
		encoders = len(staged) // most of them wait for the store
	}
	failures := make([]error, min(encoders, max(spareBytes/int(w.chunks.layout.Size()), 1)))
	var group sync.WaitGroup
	for worker := range failures {
		group.Go(func() {
			for i := worker; i < len(staged) && failures[worker] == nil; i += len(failures) {
				failures[worker] = w.storeStaged(staged[i].Name())
			}
		})
	}
	group.Wait()
	if err := errors.Join(failures...); err != nil {
		return err
	}
	return os.RemoveAll(dir)
}

func (w *Writer) storeStaged(name string) error {
	key := strings.ReplaceAll(name, "-", "/")
	if strings.HasPrefix(name, unnamed) || w.isStored(key) {
		return nil
	}
	path := filepath.Join(w.dir, staging, name)
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	chunk := raw.Borrow(int(w.chunks.layout.Size()))
	defer chunk.Return()
	n, err := f.ReadAt(chunk.Bytes, 0)
	clear(chunk.Bytes[n:])
	if errors.Is(raw.Truncated(err), raw.ErrTruncated) {
		err = nil // the chunk's last elements were never written
	}
	if err := errors.Join(err, f.Close(), os.Remove(path)); err != nil {
		return err
	}
	return w.store(key, chunk.Bytes)
}
