package zarr

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/tiles/format/internal/remote"
)

// A Folder may hold a node. It is a [Directory], a [Prefix] in a store, or a part of a zip file.
type Folder interface {
	fmt.Stringer
	// Name is the last part of its path.
	Name() string
	// Child follows a slash-separated path, and Parent is nil at the top.
	Child(name string) Folder
	Parent() Folder
	// Read gives a small file. Only one that is known to be absent is fs.ErrNotExist.
	Read(name string) ([]byte, error)
	// folders lists the names of those that it holds: all, or if most is positive, about so many.
	folders(most int) ([]string, error)
}

// A node is an array or a group, or with no file, neither.
type node struct {
	file string
	*document
	// fault is set in place of the document if that is malformed, and the node then passes for an array.
	fault error
}

func nodeAt(f Folder) (node, error) {
	for _, file := range []string{nodeV3, arrayV2, groupV2} {
		text, err := f.Read(file)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return node{}, fmt.Errorf("cannot read %s: %w", file, err)
		case file == groupV2:
			return node{file: file, document: &document{Format: 2, NodeType: "group"}}, nil
		}
		d, fault := parseDocument(text)
		return node{file, d, fault}, nil
	}
	return node{}, nil
}

func (n node) isGroup() bool { return n.file != "" && n.fault == nil && n.NodeType == "group" }
func (n node) isArray() bool { return n.file != "" && !n.isGroup() }

// IsArray reports whether a folder holds an array, even one that cannot be read.
func IsArray(f Folder) (bool, error) {
	n, err := nodeAt(f)
	return n.isArray(), err
}

// IsNode reports whether a folder holds an array or a group.
func IsNode(f Folder) (bool, error) {
	n, err := nodeAt(f)
	return n.file != "", err
}

// IsMetadata reports whether a file's name is that of an array's or a group's metadata.
func IsMetadata(name string) bool { return name == nodeV3 || name == arrayV2 || name == groupV2 }

// Keys lists the arrays below a group, in order, as slash-separated paths.
func Keys(group Folder) ([]string, error) {
	if _, far := group.(Prefix); far { // a store is slow to walk, and a web server cannot be
		if keys, err := consolidatedKeys(group); err != nil || len(keys) > 0 {
			return keys, err
		}
	}
	keys, err := appendKeys([]string{}, group, "")
	if !errors.Is(err, remote.ErrNoListing) {
		return keys, err
	}
	if image, failed := ImageAt(group); image != nil || failed != nil {
		return image.keys(), failed
	}
	return nil, fmt.Errorf("%w, and the group has no consolidated metadata; name an array with a key", err)
}

func appendKeys(keys []string, group Folder, at string) ([]string, error) {
	names, err := group.folders(0)
	if err != nil {
		return nil, err
	}
	Expect(group, names)
	for _, name := range slices.Sorted(slices.Values(names)) {
		isArray, err := IsArray(group.Child(name))
		if key := path.Join(at, name); isArray {
			keys = append(keys, key)
		} else if err == nil && !isLink(group.Child(name)) {
			keys, err = appendKeys(keys, group.Child(name), key)
		}
		if err != nil {
			return nil, err
		}
	}
	return keys, nil
}

func consolidatedKeys(group Folder) (keys []string, _ error) {
	c, err := catalogueOf(group)
	if c == nil {
		return nil, ignoringDenial(err)
	}
	for _, name := range slices.Sorted(maps.Keys(c.entries)) {
		entry, _ := c.entries[name].(object)
		if key, isArray := strings.CutSuffix(name, "/"+arrayV2); (isArray || entry["node_type"] == "array") && CheckKey(key) == nil {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// ignoringDenial is for what is only looked for. A user's rights may end at the array.
func ignoringDenial(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}
