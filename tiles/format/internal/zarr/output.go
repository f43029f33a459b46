package zarr

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Request is an array that is to be saved.
type Request struct {
	// Key, unless it is empty, names a member of the group at Path.
	Path, Key string
	DType     tiles.DType
	// Nil Chunks choose a shape, and a length of -1 takes the whole axis.
	Shape, Chunks []int
	// Version 0 is that of the group or of the array that is there, or else 3.
	Version      int
	Uncompressed bool
	// Given labels are the user's, and Inherited ones those of the array's source.
	Given, Inherited Labels
	// Stored means that the values come from ones that were read without unpacking.
	Stored bool
}

// Output is an array that is being written in private, and that then takes its place in its group.
type Output struct {
	*Writer
	draft  *disk.Draft
	final  string
	groups []string // those that the key leads through, from the outermost
}

// Create checks a request, and starts its array.
func Create(r Request) (*Output, error) {
	o := &Output{}
	version, err := o.locate(r.Path, r.Key)
	if err != nil {
		return nil, err
	}
	if version != 0 && r.Version != 0 && version != r.Version {
		return nil, fmt.Errorf("%w: its group has Zarr version %d, and could not read a member of version %d", tiles.ErrValue, version, r.Version)
	}
	r.Version = cmp.Or(r.Version, version)
	old, err := o.predecessor()
	if err != nil {
		return nil, err
	}
	for _, dir := range append([]string{o.final}, o.groups...) {
		if _, err := cataloguesAbove(dir); err != nil {
			return nil, err
		}
	}
	labels, err := r.labels(old, o.final, version != 0 || r.Key != "")
	if err != nil {
		return nil, err
	}
	if old != nil {
		r.resemble(old)
	}
	if o.draft, err = disk.NewDirDraft(o.final, r.Key != ""); err != nil {
		return nil, err
	}
	if o.Writer, err = r.start(o.draft.Name(), labels); err != nil {
		o.draft.Discard()
		return nil, err
	}
	return o, nil
}

// locate finds the array's directory, and gives the version of the group that it will be in, or 0.
func (o *Output) locate(path, key string) (version int, err error) {
	if o.final, err = disk.Resolve(path); err != nil {
		return 0, err
	}
	if _, err := os.Stat(filepath.Dir(o.final)); err != nil {
		return 0, fmt.Errorf("cannot write in %s: %w", filepath.Dir(o.final), errors.Unwrap(err))
	}
	if version, err = groupVersion(filepath.Dir(o.final)); err != nil || key == "" {
		return version, err
	}
	if err := CheckKey(key); err != nil {
		return 0, fmt.Errorf("%w: %w", tiles.ErrValue, err)
	}
	for name := range strings.SplitSeq(key, "/") {
		own, err := groupVersion(o.final)
		if err == nil && own == 0 && !isVacant(o.final) {
			err = fmt.Errorf("%s is not a Zarr group, so it cannot have the member %q; leave out the key, or choose another name", o.final, name)
		}
		if err != nil {
			return 0, err
		}
		version, o.groups = cmp.Or(own, version), append(o.groups, o.final)
		o.final = filepath.Join(o.final, name)
	}
	return version, nil
}

// predecessor is the array that will be replaced, if there is one. It refuses anything else but an empty directory.
func (o *Output) predecessor() (*predecessor, error) {
	old, err := predecessorAt(o.final)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w; remove the array, or choose another name", err)
	case old != nil:
		return old, disk.CheckWritable(filepath.Join(old.dir, old.file))
	case IsNode(o.final):
		return nil, errors.New("it is not a Zarr array but a group; name a member with a key")
	case !isVacant(o.final):
		return nil, errors.New("it exists and is not a Zarr array; remove it, or choose another name")
	}
	return nil, nil
}

// resemble takes from the old array what the request leaves open.
func (r *Request) resemble(old *predecessor) {
	r.Version = cmp.Or(r.Version, old.Format)
	chunks := old.Grid.Configuration.ChunkShape
	if r.Chunks == nil && slices.Equal(old.Shape, r.Shape) && len(chunks) == len(r.Shape) &&
		!slices.ContainsFunc(chunks, func(n int) bool { return n < 1 || n > spareBytes }) && nd.Count(chunks)*r.DType.Size() <= spareBytes {
		r.Chunks = chunks
	}
}

// labels lays the request's over those of the old array. That one's packing stays only with values that are still packed.
func (r *Request) labels(old *predecessor, dir string, inGroup bool) (Labels, error) {
	l, source := Labels{Attrs: object{}, Packing: object{}}, r.Inherited
	if old != nil {
		maps.Copy(l.Attrs, old.labels.Attrs)
		if r.Stored && len(source.Packing) == 0 && old.DataType.Name == r.DType.String() {
			maps.Copy(l.Packing, old.labels.Packing)
		}
	}
	if r.Given.Attrs != nil {
		source.Attrs = r.Given.Attrs
	}
	maps.Copy(l.Attrs, source.Attrs)
	maps.Copy(l.Packing, source.Packing)
	maps.Copy(l.Packing, r.Given.Packing)
	var err error
	l.Dims, err = r.dims(old, dir, inGroup)
	return l, err
}

// dims names the axes so that xarray can open the group: every axis of every member has a name, and each name one length.
func (r *Request) dims(old *predecessor, dir string, inGroup bool) ([]string, error) {
	dims, had := make([]string, len(r.Shape)), []string(nil)
	if old != nil {
		had = old.labels.Dims
	}
	named := false
	for _, names := range [][]string{had, r.Inherited.Dims, r.Given.Dims} {
		if named = named || names != nil; len(names) == len(dims) && slices.ContainsFunc(names, func(name string) bool { return name != "" }) {
			copy(dims, names)
		}
	}
	lengths := map[string]int{}
	if inGroup {
		lengths = dimensionsBeside(dir, dims)
	}
	if !named && len(lengths) == 0 {
		return nil, nil
	}
	for axis, name := range dims {
		if name == "" {
			dims[axis] = fmt.Sprint("dim_", axis)
		}
		// A name that the old array had stays, since the members of a group can only grow one by one.
		if length, taken := lengths[dims[axis]]; taken && length != r.Shape[axis] && !slices.Contains(had, name) {
			if r.Given.Dims != nil {
				return nil, fmt.Errorf("%w: the group's dimension %q has length %d, and axis %d has %d; give it another name",
					tiles.ErrValue, name, length, axis, r.Shape[axis])
			}
			dims[axis] += fmt.Sprint("_", r.Shape[axis])
		}
	}
	return dims, nil
}

// Dir is where the array is being written.
func (o *Output) Dir() string { return o.draft.Name() }

// Discard removes the array.
func (o *Output) Discard() { o.draft.Discard() }

// Publish finishes the array, puts it in its place, and brings its groups up to date. On failure it is discarded.
func (o *Output) Publish() error {
	err := o.Finish()
	for _, group := range o.groups {
		if err == nil {
			err = makeGroup(group, o.Version)
		}
	}
	if err == nil && IsNode(filepath.Dir(o.final)) {
		err = disk.Exclusively(outermostGroup(o.final), o.swap)
	} else if err == nil {
		err = o.swap()
	}
	if err != nil {
		o.Discard()
	}
	return err
}

// outermostGroup is the root of the hierarchy that a directory is in.
func outermostGroup(dir string) string {
	for dir = filepath.Dir(dir); dir != filepath.Dir(dir) && IsNode(filepath.Dir(dir)); {
		dir = filepath.Dir(dir)
	}
	return dir
}

func (o *Output) swap() error {
	old, err := o.predecessor()
	if err == nil && old != nil {
		err = old.bequeath(o.Dir(), map[int]string{2: arrayV2, 3: nodeV3}[o.Version])
	}
	if err != nil {
		return err
	}
	catalogues, err := cataloguesAbove(o.final)
	if err != nil {
		return err
	}
	err = o.draft.PublishAfter(func() (err error) {
		for _, c := range catalogues {
			err = errors.Join(err, c.withdraw(o.final))
		}
		return err
	})
	for _, c := range catalogues {
		err = errors.Join(err, c.enter(o.final))
	}
	return err
}
