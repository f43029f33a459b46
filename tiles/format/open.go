package format

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/remote"
	"github.com/troupe-array/troupe/tiles/format/internal/zarr"
)

// Options say how to read a file. The zero value suits most.
type Options struct {
	// Key chooses an array of a .npz file, a safetensors file or a Zarr group. It may be empty if there is only one.
	Key string
	// Strict makes a missing Zarr chunk an error. Otherwise it reads as the array's fill value.
	Strict bool
	// Raw leaves a packed Zarr variable, or a scaled NIfTI volume, as it is stored.
	Raw bool
	// Header, unless it is nil, says whether a table's first row names its columns. No row is then taken for an empty one.
	Header *bool
	// Columns picks those of a table, in their order. The others may hold anything.
	Columns []Column
	// Vector reads a table of one column as an array of one axis.
	Vector bool
	// Format is an extension, such as "csv", that takes the place of the name's.
	Format string
	// TempDir is where compressed and text files are decoded. The default is $TMPDIR, or else /var/tmp.
	TempDir string
	// Root, if set, confines reading to regular files under it, wherever the path, a link or a
	// header leads. The path must begin with the root's name, and the root must stay open.
	Root *os.Root
	// Context, if set, can cancel the opening of a URL. It has no effect once that has returned.
	Context context.Context

	// A worker reads only within a scope, and only what has not changed since the driver opened it.
	scope remote.Scope
	since time.Time
}

// Open opens the array at a path, or at a URL if package stores is imported. Of a binary file it reads only the header, unless the file is small.
func Open(path string, opts Options) (*Source, error) {
	in, err := openInput(path, opts)
	if err != nil {
		return nil, failure("open", path, err)
	}
	s, err := in.source(in.array)
	if err != nil {
		return nil, err
	}
	if err = in.locate(s); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// locate tells a source where another process would find it. What was copied from a store is nowhere.
func (in *input) locate(s *Source) (err error) {
	if in.url == nil {
		if s.path, err = filepath.Abs(in.path); in.file != nil && in.file.Path() == s.path {
			s.path = in.file.Path() // one copy will do
		}
	} else if s.IsRemote() {
		s.path, s.secret = in.name, in.url.Secret() != ""
	}
	return err
}

// Decode reads an array of a single-file format from all that r holds. The name gives the extension.
func Decode(r io.Reader, name string, opts Options) (*Source, error) {
	in, err := readInput(r, name, opts)
	if err != nil {
		return nil, err
	}
	return in.source(in.array)
}

// input is a file that is being opened.
type input struct {
	Options
	name string
	path string // empty if it came from a reader
	url  *remote.Location
	file *disk.File // nil for a directory
	// folder is set for a Zarr store, and for one in a zip file once the format is known.
	folder zarr.Folder
	zip    *zip.Reader
	images map[string]*zarr.Image
	// opening has what is to be done once the input is open.
	opening []func()
	// describing is set if no element will be read.
	describing bool
	held       *holdings
	// index is the table of contents of a file with several arrays, once it has been read.
	index *index
}

func openInput(path string, opts Options) (*input, error) {
	if IsURL(path) {
		return openURL(path, opts)
	}
	if opts.Root != nil {
		if _, err := disk.Find(opts.Root, path); err != nil {
			return nil, err
		}
	}
	if info, err := os.Stat(path); err == nil && (info.IsDir() || zarr.IsMetadata(info.Name())) {
		if !info.IsDir() {
			path = filepath.Dir(path)
		}
		return &input{Options: opts, name: path, path: path, folder: zarr.Directory(path), held: &holdings{}}, nil
	}
	f, err := opts.open(path)
	if err != nil {
		return nil, err
	}
	in := newInput(f, path, opts)
	in.path = path
	return in, nil
}

func (o Options) open(path string) (*disk.File, error) {
	if o.Root != nil {
		return disk.OpenIn(o.Root, path)
	}
	return disk.Open(path, o.TempDir)
}

func (o Options) openDir(path string) (*disk.Dir, error) {
	if o.Root != nil {
		return disk.OpenDirIn(o.Root, path)
	}
	return disk.OpenDir(path)
}

func readInput(r io.Reader, name string, opts Options) (*input, error) {
	if r == nil {
		return nil, failure("read", name, fmt.Errorf("%w: the reader is nil", tiles.ErrValue))
	}
	f, err := disk.SpoolFrom(opts.TempDir, r)
	if err != nil {
		return nil, failure("read", name, err)
	}
	return newInput(f, name, opts), nil
}

func newInput(f *disk.File, name string, opts Options) *input {
	return &input{Options: opts, name: name, file: f, held: &holdings{files: []*disk.File{f}}}
}

// hold opens a file for as long as the source lives.
func (in *input) hold(path string) (*disk.File, error) {
	f, err := in.open(path)
	if err == nil {
		in.held.files = append(in.held.files, f)
	}
	return f, err
}

// source makes a source of the array that open finds, or releases the input.
func (in *input) source(open func() (array, error)) (*Source, error) {
	a, err := open()
	in.opened()
	if err != nil {
		in.held.release()
		return nil, failure("open", in.name, err)
	}
	a.options = &in.Options
	return newSource(a, in.name, in.held), nil
}

// format believes a file's first bytes over its name.
func (in *input) format() (*fileFormat, error) {
	if in.folder != nil {
		return &fileFormat{open: openZarr}, nil
	}
	if in.file.Size() == 0 {
		return nil, errors.New("the file is empty")
	}
	extension, _ := extensionOf(in.name, in.Format)
	f := formatByMagic(contentsOf(in.file).start())
	if f == nil {
		f = formatByExtension(extension)
	}
	if f == nil || !f.readable() {
		return nil, unknownFormat(extension, fileFormat.readable)
	}
	if in.index == nil && slices.Contains(f.extensions, "npz") {
		if err := in.readZip(); err != nil {
			return nil, err
		}
		if top, isZarr := zarr.InZip(in.file, in.zip); isZarr {
			in.folder = top
			return in.format()
		}
	}
	return f, nil
}

func (in *input) array() (array, error) {
	f, err := in.format()
	if err != nil {
		return array{}, err
	}
	if f.index == nil && in.folder == nil && in.Key != "" {
		return array{}, needlessKey(in.Key)
	}
	if !slices.Contains(f.extensions, "csv") && (in.Header != nil || in.Columns != nil || in.Vector) {
		return array{}, fmt.Errorf("%w: it is not a table, so it has neither a header nor columns to pick", tiles.ErrValue)
	}
	if f.index != nil {
		return in.member(f)
	}
	return f.open(in)
}
