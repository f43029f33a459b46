package zarr

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/tiles/format/internal/disk"
)

// groupVersion is that of the group in a directory, or 0 if there is none.
func groupVersion(dir string) (int, error) {
	d, err := documentAt(filepath.Join(dir, nodeV3))
	switch {
	case err == nil && d.NodeType == "group":
		return 3, d.checkFields()
	case has(dir, groupV2):
		return 2, nil
	}
	return 0, nil
}

// CheckGroups refuses a key that leads through a group which must not be read without an extension.
func CheckGroups(root, key string) error {
	for key != "" && key != "." {
		key = path.Dir(key)
		if _, err := groupVersion(filepath.Join(root, key)); err != nil {
			return fmt.Errorf("%s: %w", path.Join(key, nodeV3), err)
		}
	}
	return nil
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

// makeGroup makes a directory a group, if it is not one yet.
func makeGroup(dir string, version int) error {
	if err := os.MkdirAll(dir, 0o777); err != nil || IsNode(dir) {
		return err
	}
	if version == 2 {
		return writeObject(filepath.Join(dir, groupV2), object{"zarr_format": 2})
	}
	return writeObject(filepath.Join(dir, nodeV3), object{"zarr_format": 3, "node_type": "group", "attributes": object{}})
}

func writeObject(path string, o object) error {
	text, err := encodeObject(o)
	if err == nil {
		err = disk.WriteFile(path, text)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// A catalogue is a group's consolidated metadata: a copy of all that is below it, which readers trust over the members' own.
type catalogue struct {
	group, file string
	version     int
	whole       object
	entries     object // within whole
}

// cataloguesAbove reads those of the groups that hold a directory, which may not exist yet.
func cataloguesAbove(dir string) (found []catalogue, err error) {
	for group := filepath.Dir(dir); group != dir; dir, group = group, filepath.Dir(group) {
		c := catalogue{group: group, file: filepath.Join(group, consolidatedV2)}
		if c.version, err = groupVersion(group); err != nil || c.version == 0 {
			break
		}
		if c.version == 3 {
			c.file = filepath.Join(group, nodeV3)
		}
		if c.whole, err = readObject(c.file); errors.Is(err, fs.ErrNotExist) {
			err = nil
			continue
		}
		holder := c.whole
		if c.version == 3 {
			holder, _ = c.whole["consolidated_metadata"].(object)
		}
		if c.entries, _ = holder["metadata"].(object); c.entries != nil {
			if found, err = append(found, c), disk.CheckWritable(c.file); err != nil {
				err = fmt.Errorf("%s: %w", c.file, err)
			}
		}
		if err != nil {
			break
		}
	}
	return found, err
}

// entryFor is the name under which the catalogue has one of a directory's documents.
func (c catalogue) entryFor(dir, document string) string {
	key, _ := filepath.Rel(c.group, dir)
	if c.version == 3 {
		return filepath.ToSlash(key)
	}
	return path.Join(filepath.ToSlash(key), document)
}

// withdraw takes an array out, so that a kill before [catalogue.enter] cannot leave new chunks under old metadata.
func (c catalogue) withdraw(dir string) error {
	if c.entries[c.entryFor(dir, arrayV2)] == nil {
		return nil
	}
	delete(c.entries, c.entryFor(dir, arrayV2))
	delete(c.entries, c.entryFor(dir, attributesV2))
	return writeObject(c.file, c.whole)
}

// enter copies in the metadata of an array, and of the groups on the way to it that are new.
func (c catalogue) enter(array string) error {
	documents := map[int][]string{2: {arrayV2, groupV2, attributesV2}, 3: {nodeV3}}[c.version]
	for dir := array; dir != c.group; dir = filepath.Dir(dir) {
		for _, name := range documents {
			if entry := c.entryFor(dir, name); c.entries[entry] == nil && has(dir, name) {
				o, err := readObject(filepath.Join(dir, name))
				if err != nil {
					return err
				}
				c.entries[entry] = o
			}
		}
	}
	return writeObject(c.file, c.whole)
}

// isVacant reports whether a path has nothing, or a directory with nothing but drafts.
func isVacant(dir string) bool {
	f, err := os.Open(dir)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	defer f.Close()
	info, err := f.Stat()
	names, _ := f.Readdirnames(8)
	return err == nil && info.IsDir() && !slices.ContainsFunc(names, func(name string) bool { return !disk.IsDrafts(name) })
}

// dimensionsBeside gives the lengths that an array's neighbours have for their named axes. It looks at those that are
// the coordinates of some names, and at a bounded number of others, so that filling a large group stays linear.
func dimensionsBeside(array string, names []string) map[string]int {
	group, lengths := filepath.Dir(array), map[string]int{}
	neighbours := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return CheckKey(name) != nil })
	if f, err := os.Open(group); err == nil {
		listed, _ := f.Readdirnames(64)
		neighbours = append(neighbours, listed...)
		_ = f.Close() // it was only read
	}
	for _, name := range neighbours {
		if p, err := predecessorAt(filepath.Join(group, name)); err == nil && p != nil && name != filepath.Base(array) {
			for axis, dim := range p.labels.Dims {
				lengths[dim] = p.Shape[axis]
			}
		}
	}
	delete(lengths, "")
	return lengths
}
