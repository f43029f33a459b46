package format

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"syscall"
	"time"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/remote"
	"github.com/troupe-array/troupe/tiles/format/internal/zarr"
)

// IsURL reports whether a name is a URL, of any scheme, and not a path.
//
// Seam: for packages scriptfs and cluster.
func IsURL(name string) bool { return remote.IsURL(name) }

// Redact takes the user, the password and the query out of every URL in a text.
//
// Seam: for whatever shows or stores a script's text.
func Redact(text string) string { return remote.Redact(text) }

func orBackground(ctx context.Context) context.Context { return cmp.Or(ctx, context.Background()) }

// openURL takes the URL for a file's or a folder's, whichever its name suggests, and then for the other.
func openURL(address string, opts Options) (*input, error) {
	at, err := remote.Locate(address, opts.scope)
	if err != nil {
		return nil, err
	}
	if zarr.IsMetadata(at.Name()) {
		at, _ = at.Parent()
	}
	extension, _ := extensionOf(at.Name(), "")
	asFolder := func() (*input, error) {
		folder := zarr.NewPrefix(orBackground(opts.Context), at)
		isNode, err := zarr.IsNode(folder)
		if err == nil && !isNode && (!isZarr(extension) || !folder.HasMembers()) {
			err = errNothingThere
		}
		return &input{Options: opts, name: remote.Name(address), path: at.String(), url: &at, folder: folder, held: &holdings{}}, err
	}
	asFile := func() (*input, error) { return openObject(at, remote.Name(address), opts) }
	first, second := asFolder, asFile
	if formatByExtension(extension) != nil || extension == "zip" {
		first, second = second, first
	}
	in, err := first()
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		if at.Name() == "" || isZarr(extension) {
			return nil, err
		}
		if other, failed := second(); failed == nil {
			return other, nil
		}
	}
	return in, err
}

var errNothingThere = notFound("there is no such array, group or file")

type notFound string

func (n notFound) Error() string { return string(n) }
func (notFound) Unwrap() error   { return syscall.ENOENT }

func openObject(at remote.Location, name string, opts Options) (*input, error) {
	in := &input{Options: opts, name: name, path: at.String(), url: &at, held: &holdings{}}
	var err error
	in.file, err = in.holdObject(at)
	return in, err
}

// holdObject opens an object for as long as the source lives.
func (in *input) holdObject(at remote.Location) (*disk.File, error) {
	ctx := orBackground(in.Context)
	f, err := at.Open(ctx, in.TempDir)
	if err != nil {
		return nil, err
	}
	in.held.files = append(in.held.files, f)
	if far, _ := remote.Behind(f); far != nil {
		stop := far.Heed(ctx)
		in.opening = append(in.opening, func() {
			stop()
			far.Rest()
		})
	}
	return f, nil
}

// opened lets the input outlive its context.
func (in *input) opened() {
	for _, end := range in.opening {
		end()
	}
	in.opening, in.Context = nil, nil
}

// objectBeside is [input.companion] in a store, where only the header's own folder is within reach.
func (in *input) objectBeside(names []string) (f *disk.File, err error) {
	folder, _ := in.url.Parent()
	for _, name := range names {
		if !filepath.IsLocal(name) {
			return nil, errors.New("a header in a store may only name files beside it or below it")
		}
		if f, err = in.holdObject(folder.Child(filepath.ToSlash(name))); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return f, err
}

// fetchPacked reads the elements of a file that is in a store. It is nil for any other.
func fetchPacked(stored *io.SectionReader, layout raw.Layout) fetcher {
	far, offset := remote.Behind(stored)
	if far == nil {
		return nil
	}
	layout.Offset += offset
	return func(ctx context.Context, region tiles.Extent, into *tiles.Dense) error {
		return far.ReadPacked(ctx, &layout, region, raw.View(into))
	}
}

// isFar reports whether any of the input's files is in a store.
func (in *input) isFar() bool {
	for _, f := range in.held.files {
		if far, _ := remote.Behind(f); far != nil {
			return true
		}
	}
	return false
}

// upload sends what emit writes to a bucket. A draft that is the whole file is sent as it is.
func (out output) upload(p plan, draft *io.SectionReader) error {
	if p.convert != nil {
		converted, err := disk.Spool("", func(w io.Writer) error { return p.emit(w, draft) })
		if err != nil {
			return err
		}
		defer converted.Close()
		draft = converted.From(0)
	}
	return out.url.Upload(orBackground(out.Context), draft)
}

// IsRemote reports whether a read may wait for a store.
//
// Seam: for the planner and the actors, which keep such reads off the threads that compute.
func (s *Source) IsRemote() bool { return s.fetch != nil }

// IsRemote reports whether a write may wait for a store.
//
// Seam: for the planner.
func (t *Target) IsRemote() bool { return t.remote }

// Fetch is [Source.ReadRegion] that ends with its context. Beside the region, a store's replies take
// at most about room bytes, or one chunk.
//
// Seam: for the actors.
func (s *Source) Fetch(ctx context.Context, region tiles.Extent, into *tiles.Dense, room int64) error {
	if s.IsRemote() {
		ctx = remote.WithRoom(ctx, max(room, 1))
	}
	return s.readRegion(ctx, region, into)
}

// Retry makes a store's request as often, and with such pauses, as any is made. Try reports whether its failure may pass.
//
// Seam: for package sim.
func Retry(try func() (passing bool, err error), pause func(time.Duration)) error {
	return remote.Retry(func() error {
		passing, err := try()
		if passing {
			return &remote.Transient{Err: err}
		}
		return err
	}, func(d time.Duration) error {
		pause(d)
		return nil
	})
}
