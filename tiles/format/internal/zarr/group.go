package zarr

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// A site is a [Folder] that can be written, as are its children and its parents.
type site interface {
	Folder
	// isVacant reports whether it holds nothing but drafts.
	isVacant() (bool, error)
	checkWritable(name string) error
	// update replaces a file of JSON, unless change returns nil. Change is given nil if there is none, and may be called again.
	update(name string, change func(object) object) error
}

// groupVersion is that of the group in a folder, or 0 if there is none.
func groupVersion(f Folder) (int, error) {
	if f == nil {
		return 0, nil
	}
	n, err := nodeAt(f)
	if !n.isGroup() {
		return 0, ignoringDenial(err)
	}
	return n.Format, n.checkFields()
}

// CheckKey refuses a name that no member of a group can have.
func CheckKey(key string) error {
	for name := range strings.SplitSeq(key, "/") {
		if !filepath.IsLocal(name) || name == nodeV3 || strings.HasPrefix(name, ".") || strings.Contains(name, `\`) {
			return fmt.Errorf("%q cannot name a member of a Zarr group", key)
		}
	}
	return nil
}

// makeGroups makes each folder a group, if it is not one yet.
func makeGroups(folders []site, version int) error {
	name, metadata := nodeV3, object{"zarr_format": 3, "node_type": "group", "attributes": object{}}
	if version == 2 {
		name, metadata = groupV2, object{"zarr_format": 2}
	}
	for _, f := range folders {
		exists, err := IsNode(f)
		if err == nil && !exists {
			err = f.update(name, func(old object) object {
				if old != nil {
					return nil
				}
				return metadata
			})
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f, err)
		}
	}
	return nil
}

// dimensionsBeside gives the lengths that an array's neighbours have for their named axes. It looks at those that are
// the coordinates of some names, and at a bounded number of others, so that filling a large group stays linear.
func dimensionsBeside(array Folder, names []string) map[string]int {
	group, lengths := array.Parent(), map[string]int{}
	listed, _ := group.folders(64)
	neighbours := slices.DeleteFunc(slices.Concat(names, listed), func(name string) bool { return CheckKey(name) != nil || name == array.Name() })
	Expect(group, neighbours)
	for _, name := range neighbours {
		if p, err := predecessorAt(group.Child(name)); err == nil && p != nil {
			for axis, dim := range p.labels.Dims {
				lengths[dim] = p.Shape[axis]
			}
		}
	}
	delete(lengths, "")
	return lengths
}
