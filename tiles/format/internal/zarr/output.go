package zarr

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Request is an array that is to be saved.
type Request struct {
	// Key, unless it is empty, names a member of the group that is saved to.
	Key   string
	DType tiles.DType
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
	// Dir is where other processes may [Join] in, or empty.
	Dir string
	// Publish finishes the array, puts it in its place, and brings its groups up to date. On failure it is discarded.
	Publish func() error
	Discard func()
}

// placement is where an array goes.
type placement struct {
	final   site
	groups  []site // those that the key leads through, from the outermost
	inGroup bool
}

// locate finds the array's folder, and gives the request the version of the group that it will be in.
func (r *Request) locate(root site) (placement, error) {
	p := placement{final: root}
	version, err := groupVersion(root.Parent())
	if err != nil {
		return p, err
	}
	if err := CheckKey(r.Key); err != nil && r.Key != "" {
		return p, fmt.Errorf("%w: %w", tiles.ErrValue, err)
	}
	for name := range strings.FieldsFuncSeq(r.Key, func(r rune) bool { return r == '/' }) {
		own, err := versionToJoin(p.final, name)
		if err != nil {
			return p, err
		}
		version, p.groups, p.final = cmp.Or(own, version), append(p.groups, p.final), p.final.Child(name).(site)
	}
	if version != 0 && r.Version != 0 && version != r.Version {
		return p, fmt.Errorf("%w: its group has Zarr version %d, and could not read a member of version %d", tiles.ErrValue, version, r.Version)
	}
	r.Version, p.inGroup = cmp.Or(r.Version, version), version != 0 || r.Key != ""
	return p, nil
}

// versionToJoin is that of the group in a folder, or 0 if the folder is empty.
func versionToJoin(f site, member string) (int, error) {
	if version, err := groupVersion(f); err != nil || version != 0 {
		return version, err
	}
	if vacant, err := f.isVacant(); err != nil || vacant {
		return 0, err
	}
	if version, err := groupVersion(f); err != nil || version != 0 { // another save has just made it
		return version, err
	}
	return 0, fmt.Errorf("%s is not a Zarr group, so it cannot have the member %q; leave out the key, or choose another name", f, member)
}

// succeed checks what the array will replace, which may be nothing, and takes from that what the request leaves open.
func (r *Request) succeed(p placement) (old *predecessor, labels Labels, err error) {
	if old, err = replaceable(p.final); err != nil {
		return nil, labels, err
	}
	for _, f := range append([]site{p.final}, p.groups...) {
		if _, err := cataloguesAbove(f); err != nil {
			return nil, labels, err
		}
	}
	if labels, err = r.labels(old, p.final, p.inGroup); old != nil {
		r.resemble(old)
	}
	return old, labels, err
}

// replaceable is the array in a folder, if there is one. It refuses anything else but an empty folder.
func replaceable(f site) (*predecessor, error) {
	old, err := predecessorAt(f)
	if err != nil {
		return nil, err
	}
	if old != nil {
		return old, f.checkWritable(old.file)
	}
	if isGroup, _ := IsNode(f); isGroup {
		return nil, errors.New("it is not a Zarr array but a group; name a member with a key")
	}
	if vacant, err := f.isVacant(); err != nil || vacant {
		return nil, err
	}
	return nil, errors.New("it exists and is not a Zarr array; remove it, or choose another name")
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
func (r *Request) labels(old *predecessor, dir Folder, inGroup bool) (Labels, error) {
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
func (r *Request) dims(old *predecessor, dir Folder, inGroup bool) ([]string, error) {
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
