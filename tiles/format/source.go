package format

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zeebo/blake3"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/remote"
	"github.com/troupe-array/troupe/tiles/format/internal/zarr"
)

// ErrChanged is wrapped by the error of a read whose file was modified in place after it was opened.
var ErrChanged = disk.ErrChanged

// identityVersion changes when the same file and options may come to give other values.
const identityVersion = 2

const memoryFormat, tableFormat = "memory", "CSV"

// Source is an array that can be read region by region. It is safe for concurrent use.
type Source struct {
	*description
	shape      []int
	read       func(region tiles.Extent, into *tiles.Dense) error
	fetch      fetcher
	identify   func(w io.Writer) error
	name, path string
	// secret is set if the path is a URL that has lost its user or its query.
	secret        bool
	held          *holdings
	hash, encoded once[[]byte]
	// A source is made of others if it has a joint, or is the turned form of one.
	joint    *joint
	unturned *Source
	turned   once[*Source]
}

// array is what a format makes of a file.
type array struct {
	info     Info
	read     func(region tiles.Extent, into *tiles.Dense) error
	fetch    fetcher // in place of read, if that may wait for a store
	zarr     *zarr.Array
	chunk    []int
	labels   Labels
	identify func(w io.Writer) error // writes what identifies the array beyond its files
	options  *Options                // nil unless it was opened from a file
}

type fetcher = func(ctx context.Context, region tiles.Extent, into *tiles.Dense) error

// once is a value that is made when it is first needed. Until then it takes one word, since sources may be very many.
type once[T any] struct{ value atomic.Pointer[func() T] }

func (o *once[T]) get(make func() T) T {
	if o.value.Load() == nil {
		o.value.CompareAndSwap(nil, new(sync.OnceValue(make)))
	}
	return (*o.value.Load())()
}

func newSource(a array, name string, held *holdings) *Source {
	d := description{info: a.info, zarr: a.zarr, chunk: a.chunk, labels: a.labels, opened: a.options != nil}
	if d.info.Shape = nil; d.opened {
		d.options = *a.options
		d.options.Context = nil
	}
	s := &Source{description: d.shared(), shape: a.info.Shape, read: a.read, fetch: a.fetch, identify: a.identify, name: name, held: held}
	held.register()
	runtime.AddCleanup(s, (*holdings).release, held)
	return s
}

func (s *Source) identity() []byte { return s.hash.get(s.digest) }

func (s *Source) digest() []byte {
	hash := hashers.Get().(*blake3.Hasher)
	defer hashers.Put(hash)
	hash.Reset()
	_, err := fmt.Fprintln(hash, identityVersion, s.info.Format, s.info.DType, s.shape)
	for _, f := range s.held.files {
		version, failed := f.Version()
		_, _ = hash.Write(version) // a hash never fails
		err = errors.Join(err, failed)
	}
	if s.opened {
		_, _ = fmt.Fprintf(hash, "%q %t %t", s.info.Key, s.options.Strict, s.options.Raw)
	}
	if s.identify != nil {
		err = errors.Join(err, s.identify(hash))
	}
	if err != nil {
		return unmatchable()
	}
	return hash.Sum(nil)
}

var hashers = sync.Pool{New: func() any { return blake3.New() }}

// InMemory reads an array that is already in memory. It is not copied, and must not change afterwards.
func InMemory(d *tiles.Dense) *Source {
	whole := tiles.Whole(d.Shape()...)
	return newSource(array{
		info: Info{Format: memoryFormat, DType: d.DType(), Shape: d.Shape()},
		read: func(region tiles.Extent, into *tiles.Dense) error {
			tiles.CopyOverlap(into, region, d, whole)
			return nil
		},
		identify: func(w io.Writer) error {
			_, err := w.Write(d.Bytes())
			return err
		},
	}, "array", &holdings{})
}

// DType is the type of the elements as they are read.
func (s *Source) DType() tiles.DType { return s.info.DType }

// Shape is the array's length along each axis.
func (s *Source) Shape() []int { return slices.Clone(s.shape) }

// Path is the absolute path, or the URL without its user and query, that [Open] opened.
// With [Source.Options] another
// process can open the same array. It is empty for every other kind of source.
func (s *Source) Path() string { return s.path }

// IsInMemory reports whether [InMemory] made the source.
//
// Seam: for checkpoints, which check what is read from any other.
func (s *Source) IsInMemory() bool { return s.info.Format == memoryFormat }

// Options are those that the source was opened with, less their Context.
func (s *Source) Options() Options { return s.options }

// Geometry places a volume in the world. It is nil for other arrays.
func (s *Source) Geometry() *Geometry { return s.info.Geometry }

// Chunk is the shape of the pieces that are decoded whole, so that regions made
// of whole chunks waste no work. It is nil if any region can be read directly.
func (s *Source) Chunk() []int { return slices.Clone(s.chunk) }

// ColumnMajor reports whether the first axis varies fastest in the file.
// Regions then read best if they are cut along the last axes.
func (s *Source) ColumnMajor() bool { return s.info.ColumnMajor }

// Identity is a hash that changes when a file's size, time or inode does, and is the same
// in every process. The first call may be slow: it lists a Zarr array's chunks,
// and reads all of a source that has no file.
//
// Seam: for checkpoints.
func (s *Source) Identity() []byte {
	defer runtime.KeepAlive(s)
	return slices.Clone(s.identity())
}

// parts are the sources that s is made of.
func (s *Source) parts() (parts []*Source) {
	if s.unturned != nil {
		return []*Source{s.unturned}
	}
	if s.joint != nil {
		for _, p := range s.joint.pieces {
			parts = append(parts, p.Source)
		}
	}
	return parts
}

// IsVersioned reports whether the source is in a store that vouches for all of its [Source.Identity].
//
// Seam: for checkpoints, which check what is read from any other file.
func (s *Source) IsVersioned() bool {
	if parts := s.parts(); parts != nil {
		return !slices.ContainsFunc(parts, func(part *Source) bool { return !part.IsVersioned() })
	}
	if !s.IsRemote() || len(s.held.files) == 0 {
		return s.IsRemote() && s.zarr.IsListed()
	}
	return !slices.ContainsFunc(s.held.files, func(f *disk.File) bool {
		far, _ := remote.Behind(f)
		return far == nil || far.ETag == ""
	})
}

// Stamp is as good as [Source.Identity] between a source and one that its [Source.Recipe] opens, and lists no large array in a store.
//
// Seam: for a cluster's workers, which share files.
func (s *Source) Stamp() []byte {
	switch parts := s.parts(); {
	case !s.IsRemote():
	case parts != nil:
		hash := blake3.New()
		for _, part := range parts {
			_, _ = hash.Write(part.Stamp()) // a hash never fails
		}
		return hash.Sum(nil)
	case len(s.held.files) == 0:
		_, stamp := s.zarr.Opening()
		return stamp
	}
	return s.Identity()
}

// ReadRegion fills into, which has the source's dtype and the region's number of elements.
func (s *Source) ReadRegion(region tiles.Extent, into *tiles.Dense) error {
	return s.readRegion(context.Background(), region, into)
}

func (s *Source) readRegion(ctx context.Context, region tiles.Extent, into *tiles.Dense) error {
	defer runtime.KeepAlive(s)
	into, err := fitRegion(s.info.DType, s.shape, region, into)
	if err == nil && region.Size() > 0 {
		err = s.held.while(func() error {
			if s.fetch != nil {
				return s.fetch(ctx, region, into)
			}
			return s.read(region, into)
		})
	}
	return failure("read", s.name, err)
}

// ReadAll reads the whole array into new memory. It refuses one of more than 1 TiB.
func (s *Source) ReadAll() (*tiles.Dense, error) {
	const limit = 1 << 40
	if tiles.Whole(s.shape...).Size() > limit/max(s.info.DType.Size(), 1) {
		return nil, failure("read", s.name, fmt.Errorf("%w: %v%s is too large for memory; read it by regions",
			tiles.ErrValue, s.info.DType, raw.Tuple(s.shape)))
	}
	all := tiles.NewDense(s.info.DType, s.shape...)
	if err := s.ReadRegion(tiles.Whole(s.shape...), all); err != nil {
		return nil, err
	}
	return all, nil
}

// Close releases the source's files, once the reads in progress have ended.
// A source that becomes unreachable is closed in time without it.
func (s *Source) Close() error { return s.held.close() }

// fitRegion checks a region and its data against an array, and gives the data the region's shape.
func fitRegion(dtype tiles.DType, shape []int, region tiles.Extent, data *tiles.Dense) (*tiles.Dense, error) {
	if len(region.Lo) != len(shape) || len(region.Hi) != len(shape) {
		return nil, fmt.Errorf("%w: a region with %d axes does not suit shape %s",
			tiles.ErrIndex, len(region.Lo), raw.Tuple(shape))
	}
	for axis, n := range shape {
		if region.Lo[axis] < 0 || region.Lo[axis] > region.Hi[axis] || region.Hi[axis] > n {
			return nil, fmt.Errorf("%w: region %v is outside shape %s", tiles.ErrIndex, region, raw.Tuple(shape))
		}
	}
	if data == nil {
		return nil, fmt.Errorf("%w: the array for region %v is nil", tiles.ErrValue, region)
	}
	if data.DType() != dtype || data.Size() != region.Size() {
		return nil, fmt.Errorf("%w: region %v of a %v array does not match %v%s",
			tiles.ErrValue, region, dtype, data.DType(), raw.Tuple(data.Shape()))
	}
	return tiles.WrapBytes(dtype, data.Bytes(), region.Shape()...), nil
}

// failure names the file in an error, once. It is nil if err is.
func failure(op, name string, err error) error {
	if err == nil || name == "" { // a source that is made of others has their errors
		return err
	}
	name = remote.Name(name)
	if inner, ok := errors.AsType[*fs.PathError](err); ok && inner.Path == name {
		return inner
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}
