package zarr

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zeebo/blake3"

	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/remote"
)

// A store cannot hold an array still, so a reader must notice that it has changed. A listing fixes the version of every
// chunk. Without one, a chunk must be older than the opening. A save takes the metadata away before it touches a chunk,
// so where a chunk is absent, or too young for whole seconds to tell, the metadata is looked at again.
const (
	// Arrays of so many files are listed as they are opened, or beside their first reads. Larger ones wait for a checkpoint to ask.
	listedAtOnce, listedSoon = 1000, 16_000
	// mostKnown bounds the versions that are remembered without a listing.
	mostKnown = 100_000
	// clockSlack covers the time between a store's reading the metadata and dating its reply.
	clockSlack = 2 * time.Second
)

// objectFiles are the chunks of an array in a store.
type objectFiles struct {
	at       remote.Location
	metadata remote.Object
	// since is the store's time when the array was opened.
	since time.Time
	// described is a hash of what was read to open it, and of the listing if that came at once.
	described []byte
	count     int

	// life ends when the array is closed.
	life  context.Context
	end   context.CancelFunc
	start sync.Once
	// listing is closed once listed and failure are set. The first is a hash, or nil if the store will not list.
	listing chan struct{}
	listed  []byte
	failure error

	mutex    sync.Mutex
	known    map[string]version
	complete bool
	doubted  atomic.Bool
	indices  shardIndices
}

type version struct {
	etag           string
	size, modified int64
}

func versionOf(info remote.Info) version {
	if info.ETag != "" {
		return version{etag: info.ETag, size: info.Size}
	}
	return version{size: info.Size, modified: info.Modified.Unix()}
}

func (v version) info() remote.Info {
	return remote.Info{ETag: v.etag, Size: v.size, Modified: time.Unix(v.modified, 0).UTC()}
}

// Describe reads the metadata of the prefix's array, which must not be read.
func (p Prefix) Describe() (*Array, error) { return reader(p.Read).describe() }

// Open opens the prefix's array. Since, unless it is zero, is the [Array.Since] of an earlier opening that it must be the same as.
func (p Prefix) Open(since time.Time) (*Array, error) {
	p, described := p.settled(), blake3.New()
	a, err := reader(func(name string) ([]byte, error) {
		text, err := p.Read(name)
		_, _ = fmt.Fprintf(described, "%q%q", name, text) // a hash never fails
		return text, err
	}).describe()
	if err != nil {
		return nil, err
	}
	f := &objectFiles{at: p.at, metadata: p.small(a.document).Object, count: 1, listing: make(chan struct{}), known: map[string]version{}}
	if f.since = since; since.IsZero() {
		f.since = f.metadata.Now
	}
	for axis, n := range a.chunks.shape {
		f.count *= (a.Shape[axis] + n - 1) / n
	}
	f.life, f.end = context.WithCancel(context.Background())
	if a.files = f; f.count <= listedAtOnce {
		if err := f.awaitListing(p.visit.ctx, a); err != nil {
			f.end()
			return nil, err
		}
	}
	_, _ = fmt.Fprintf(described, "%q%q%q%q%x", f.at, f.at.Secret(), f.metadata.Version(), f.metadata.Save, f.listed)
	f.described = described.Sum(nil)
	return a, nil
}

// Opening is when an array in a store was opened, by the store's clock, and a hash that is the same for any opening of that version.
// Other arrays have neither.
func (a *Array) Opening() (since time.Time, stamp []byte) {
	if f, ok := a.files.(*objectFiles); ok {
		return f.since, f.described
	}
	return time.Time{}, nil
}

// IsListed reports whether the version of every chunk of an array in a store is known. It may list them.
func (a *Array) IsListed() bool {
	f, ok := a.files.(*objectFiles)
	return ok && f.awaitListing(f.life, a) == nil && f.listed != nil
}

func (f *objectFiles) identify(w io.Writer, a *Array) error {
	if err := f.awaitListing(f.life, a); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "%x%x", f.described, f.listed)
	return err
}

func (f *objectFiles) Close() error {
	f.end()
	return nil
}

func (f *objectFiles) startListing(a *Array) {
	f.start.Do(func() {
		go func() {
			defer close(f.listing)
			f.failure = f.list(a.keying, a.document)
		}()
	})
}

func (f *objectFiles) awaitListing(ctx context.Context, a *Array) error {
	f.startListing(a)
	select {
	case <-f.listing:
		return f.failure
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// list fails only if the array has changed. If the store will not list, chunks are checked one by one.
func (f *objectFiles) list(keys keying, document string) error {
	found, hash := map[string]version{}, blake3.New()
	var changed error
	agrees := false
	err := f.at.List(f.life, true, func(e remote.Entry) bool {
		if e.Key == document { // some gateways list other tags than they serve
			agrees = e.ETag != "" && e.ETag == f.metadata.ETag
		} else if keys.isKey(e.Key, false) {
			found[e.Key] = versionOf(e.Info)
			_, _ = fmt.Fprintf(hash, "%q%q%d", e.Key, e.ETag, e.Size)
			_, changed = f.checkAge(e.Info)
		}
		return changed == nil
	})
	if err != nil {
		return nil //nolint:nilerr // see above
	}
	if err = cmp.Or(changed, f.checkMetadata(f.life)); errors.Is(err, disk.ErrChanged) {
		return err
	} else if err != nil || !agrees {
		return nil //nolint:nilerr // likewise
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for key, v := range f.known {
		if found[key] != v {
			return disk.ErrChanged
		}
	}
	f.known, f.complete, f.listed = found, true, hash.Sum(nil)
	return nil
}

// checkAge refuses a chunk that was written after the opening. One that is recent may have been.
func (f *objectFiles) checkAge(info remote.Info) (recent bool, _ error) {
	if f.since.IsZero() || info.Modified.IsZero() {
		return true, nil
	}
	if info.Modified.After(f.since) && (info.Now.IsZero() || !info.Modified.After(info.Now)) {
		return false, disk.ErrChanged
	}
	return !info.Modified.Before(f.since.Add(-clockSlack)), nil
}

func (f *objectFiles) checkMetadata(ctx context.Context) error {
	now, err := f.metadata.At.Stat(ctx)
	if errors.Is(err, fs.ErrNotExist) || err == nil && (now.Version() != f.metadata.Version() || now.Save != f.metadata.Save ||
		!now.Modified.Equal(f.metadata.Modified)) {
		return disk.ErrChanged
	}
	return err
}

// lookUp gives a chunk's version if that is known, and says whether it is known to be absent.
func (f *objectFiles) lookUp(key string) (v version, known, absent bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	v, known = f.known[key]
	return v, known, !known && f.complete
}

func (f *objectFiles) remember(key string, info remote.Info) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	v, known := f.known[key]
	if known && v != versionOf(info) || !known && f.complete {
		return disk.ErrChanged
	}
	if !known && len(f.known) < mostKnown {
		f.known[key] = versionOf(info)
	}
	return nil
}

func (f *objectFiles) read(ctx context.Context, a *Array, whole part) error {
	if f.count <= listedSoon {
		f.startListing(a)
	}
	var doubt atomic.Bool
	err := a.eachFileAtOnce(ctx, whole, func(ctx context.Context, key string, piece part) error {
		return f.readFile(ctx, a, key, piece, &doubt)
	})
	select {
	case <-f.listing:
		err = cmp.Or(f.failure, err)
	default:
	}
	// A chunk that makes no sense may be one of a new array.
	if doubt.Load() && ctx.Err() == nil {
		if changed := f.checkMetadata(ctx); err == nil || errors.Is(changed, disk.ErrChanged) {
			return changed
		}
	}
	return err
}

func (f *objectFiles) readFile(ctx context.Context, a *Array, key string, piece part, doubt *atomic.Bool) error {
	p, at := a.chunks, place{array: a, key: key}
	object := remote.Object{At: f.at.Child(key)}
	v, known, absent := f.lookUp(key)
	if absent {
		return a.readMissing(piece)
	}
	if known {
		if object.Info = v.info(); f.mayDoubt() {
			doubt.Store(true)
		}
		return a.fetchChunk(ctx, storedIn(object, 0, object.Size), &f.indices, at, piece)
	}
	// The first request finds the version too. It asks for all that is sure to be needed.
	first, whole := remote.Range{Length: 1}, !p.plain() || p.shard == nil && p.layout.Size() <= remote.MergedBytes
	limit := int64(p.bound(len(p.codecs)))
	switch {
	case whole:
		first = remote.Range{}
	case p.shard != nil && p.shard.indexFirst:
		first, limit = remote.Range{Length: p.shard.indexBytes}, p.shard.indexBytes
	case p.shard != nil:
		first, limit = remote.Range{Offset: -p.shard.indexBytes}, p.shard.indexBytes
	}
	err := remote.InRoom(ctx, p.transit(piece, whole), func() error {
		data, info, err := object.At.Read(ctx, first, limit)
		if err != nil {
			return err
		}
		defer data.Return()
		recent, err := f.checkAge(info)
		if object.Info = info; recent {
			doubt.Store(true)
			f.doubted.Store(true)
		}
		if err = cmp.Or(err, f.remember(key, info)); err != nil {
			return err
		}
		if whole {
			return a.readChunk(p, sectionOf(data.Bytes), at, piece)
		}
		if p.shard != nil {
			_, err = f.indices.get(key, func() ([]byte, error) { return bytes.Clone(data.Bytes), nil })
		}
		return err
	})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		doubt.Store(true)
		return cmp.Or(f.checkMissing(ctx, a, key), a.readMissing(piece))
	case err != nil || whole:
		return err
	}
	return a.fetchChunk(ctx, storedIn(object, 0, object.Size), &f.indices, at, piece)
}

// mayDoubt reports whether a version that is known may be that of a recent chunk, which no listing has vouched for.
func (f *objectFiles) mayDoubt() bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return !f.complete && f.doubted.Load()
}

// checkMissing refuses a chunk that the listing has.
func (f *objectFiles) checkMissing(ctx context.Context, a *Array, key string) error {
	if f.count <= listedSoon {
		if err := f.awaitListing(ctx, a); err != nil {
			return err
		}
	}
	if _, known, _ := f.lookUp(key); known {
		return disk.ErrChanged
	}
	return nil
}
