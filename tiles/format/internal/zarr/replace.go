package zarr

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/tiles/format/internal/disk"
)

// predecessor is an array that is saved over, of any dtype and codecs.
type predecessor struct {
	*document
	dir, file string
	labels    Labels
}

// predecessorAt is nil if the directory has no array.
func predecessorAt(dir string) (*predecessor, error) {
	for _, file := range []string{nodeV3, arrayV2} {
		if !has(dir, file) {
			continue
		}
		d, err := documentAt(filepath.Join(dir, file))
		if err != nil || d.NodeType == "group" {
			return nil, err
		}
		attributes, err := d.attributes(func(name string) (*os.File, error) { return os.Open(filepath.Join(dir, name)) })
		if d.Format == 2 {
			_ = d.upgrade() // all that is needed here is filled in, even if the dtype is refused
		}
		return &predecessor{d, dir, file, labelsOf(d, attributes)}, err
	}
	return nil, nil
}

// bequeath gives a finished draft the old array's permissions, and the files in its directory that are no part of it.
func (p *predecessor) bequeath(draft, file string) error {
	if err := disk.InheritTree(draft, file, p.dir, p.file); err != nil {
		return err
	}
	var keys Metadata
	if err := keys.readKeyEncoding(p.KeyEncoding); err != nil {
		return err
	}
	root := p.dir + string(filepath.Separator)
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, root)
		if err != nil || name == "" || IsMetadata(name) || name == attributesV2 || keys.isKey(filepath.ToSlash(name), len(p.Shape), entry.IsDir()) {
			return err
		}
		to := filepath.Join(draft, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), disk.Carry(to, path)); err != nil {
			return fmt.Errorf("cannot keep %s, which is no part of the array: %w", path, err)
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

// isKey reports whether a name is that of a chunk, or of a directory on the way to some.
func (m *Metadata) isKey(name string, rank int, isDir bool) bool {
	indices := strings.Split(name, m.separator)
	if m.prefix == "" {
		rank = max(rank, 1)
	} else if indices[0] != m.prefix {
		return false
	} else {
		indices = indices[1:]
	}
	if slices.ContainsFunc(indices, func(index string) bool { return index == "" || strings.Trim(index, "0123456789") != "" }) {
		return false
	}
	if isDir {
		return m.separator == "/" && len(indices) < rank
	}
	return len(indices) == rank
}
