package format

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/remote"
	"github.com/troupe-array/troupe/tiles/format/internal/zarr"
)

// Create starts an output that will replace the file at a path, unless that is read-only, or will be written to the
// pipe or device there, or to an s3:// URL if package stores is imported.
// It removes the leftovers of killed attempts. The caller must end with Commit or Abort.
func Create(path string, dtype tiles.DType, shape []int, opts SaveOptions) (*Target, error) {
	return newOutput(path, nil, opts, Member{opts.Key, dtype, shape}).target()
}

// Encode starts an output of a single-file format, which Commit writes to w. The name gives the extension.
func Encode(w io.Writer, name string, dtype tiles.DType, shape []int, opts SaveOptions) (*Target, error) {
	if w == nil {
		return nil, failure("save", name, fmt.Errorf("%w: the writer is nil", tiles.ErrValue))
	}
	return newOutput(name, w, opts, Member{opts.Key, dtype, shape}).target()
}

// Member is one array of an [Archive].
type Member struct {
	// Key is the array's name. The default is "arr_0" for the first member, and so on.
	Key   string
	DType tiles.DType
	Shape []int
}

// Archive is a .npz or safetensors file of several arrays that is being written.
type Archive struct {
	name    string
	targets []*Target
	ending  *ending
}

// CreateArchive is [Create] for several arrays in one .npz or safetensors file.
func CreateArchive(path string, members []Member, opts SaveOptions) (*Archive, error) {
	out := newOutput(path, nil, opts, members...)
	if f := formatByExtension(out.extension); f == nil || f.index == nil || opts.Text != nil {
		return nil, failure("save", path, errors.New("only .npz and .safetensors files hold several arrays"))
	}
	a, err := out.archive()
	if err != nil {
		return nil, failure("save", path, err)
	}
	for _, t := range a.targets {
		t.member = true
	}
	return a, nil
}

// Targets has a target for each member, in order.
func (a *Archive) Targets() []*Target { return slices.Clone(a.targets) }

// Commit is [Target.Commit] for all the members.
func (a *Archive) Commit() error { return failure("save", a.name, a.ending.commit()) }

// Abort is [Target.Abort] for all the members.
func (a *Archive) Abort() { a.ending.abort() }

// output is a file that is asked for.
type output struct {
	SaveOptions
	name      string
	extension string
	gzipped   bool
	stream    bool      // name is a pipe or a device
	writer    io.Writer // nil if name is a path
	url       *remote.Location
	members   []Member
}

func newOutput(name string, w io.Writer, opts SaveOptions, members ...Member) output {
	out := output{SaveOptions: opts, name: name, writer: w}
	out.extension, out.gzipped = extensionOf(name, opts.Format)
	for i, m := range members {
		if m.Key == "" {
			m.Key = fmt.Sprintf("arr_%d", i)
		}
		m.Shape = slices.Clone(m.Shape)
		out.members = append(out.members, m)
	}
	return out
}

func (out output) check() error {
	keys := map[string]bool{}
	for _, m := range out.members {
		if m.DType.Size() == 0 {
			return fmt.Errorf("%w: array %q has no dtype", tiles.ErrType, m.Key)
		}
		if err := raw.CheckShape(m.Shape); err != nil {
			return err
		}
		if keys[m.Key] {
			return fmt.Errorf("%w: two arrays are named %q", tiles.ErrValue, m.Key)
		}
		keys[m.Key] = true
	}
	return nil
}

func (out output) target() (*Target, error) {
	a, err := out.archive()
	if err != nil {
		return nil, failure("save", out.name, err)
	}
	return a.targets[0], nil
}

// locate finds what kind of place the name is.
func (out *output) locate() error {
	if out.writer != nil {
		return nil
	}
	var folder zarr.Folder = zarr.Directory(out.name)
	if IsURL(out.name) {
		at, err := remote.Locate(out.name, nil)
		if err == nil {
			err = at.CheckWritable()
		}
		if err != nil {
			return err
		}
		out.url, folder = &at, zarr.NewPrefix(orBackground(out.Context), at)
	} else {
		out.stream = disk.IsStream(out.name)
	}
	if out.Format == "" && formatByExtension(out.extension) == nil && !isZarr(out.extension) && !out.gzipped && out.Text == nil && isNode(folder) {
		out.extension = "zarr" // as it is read, whatever its name
	}
	return nil
}

func (out output) archive() (*Archive, error) {
	if err := out.check(); err != nil {
		return nil, err
	}
	if err := out.locate(); err != nil {
		return nil, err
	}
	if err := out.checkOptions(); err != nil {
		return nil, err
	}
	if isZarr(out.extension) && out.Text == nil {
		return createZarr(out)
	}
	p, err := out.plan()
	if err != nil {
		return nil, err
	}
	if out.gzipped {
		p = p.gzipped(0)
	}
	return out.start(p)
}

func (out output) plan() (plan, error) {
	if out.Text != nil {
		return out.Text.plan(out.members[0])
	}
	f := formatByExtension(out.extension)
	if f == nil || f.plan == nil {
		return plan{}, unknownFormat(out.extension, func(f fileFormat) bool { return f.plan != nil })
	}
	return f.plan(out)
}
