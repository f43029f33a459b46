package zarr

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/troupe-array/troupe/tiles/format/internal/disk"
)

// predecessor is an array that is saved over, of any dtype and codecs.
type predecessor struct {
	*document
	file   string
	labels Labels
}

// predecessorAt is nil if the folder has no array.
func predecessorAt(f Folder) (*predecessor, error) {
	n, err := nodeAt(f)
	if err != nil || !n.isArray() {
		return nil, err
	}
	if n.fault != nil {
		return nil, fmt.Errorf("%w; remove the array, or choose another name", n.fault)
	}
	attributes, err := n.attributes(f.Read)
	if n.Format == 2 {
		_ = n.upgrade() // all that is needed here is filled in, even if the dtype is refused
	}
	return &predecessor{n.document, n.file, labelsOf(n.document, attributes)}, err
}

// bequeath gives a finished draft the old array's permissions, and the files in its directory that are no part of it.
func (p *predecessor) bequeath(draft, file, dir string) error {
	if err := disk.InheritTree(draft, file, dir, p.file); err != nil {
		return err
	}
	var keys keying
	if err := keys.read(p.document); err != nil {
		return err
	}
	root := dir + string(filepath.Separator)
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, root)
		if err != nil || name == "" || IsMetadata(name) || name == attributesV2 || keys.isKey(filepath.ToSlash(name), entry.IsDir()) {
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

// directoryOutput is an array that is being written to a draft on disk.
type directoryOutput struct {
	placement
	writer *Writer
	draft  *disk.Draft
}

// Create checks a request, and starts its array in a directory.
func Create(path string, r Request) (*Output, error) {
	path, err := disk.Resolve(path)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, fmt.Errorf("cannot write in %s: %w", filepath.Dir(path), errors.Unwrap(err))
	}
	o := &directoryOutput{}
	if o.placement, err = r.locate(Directory(path)); err != nil {
		return nil, err
	}
	_, labels, err := r.succeed(o.placement)
	if err != nil {
		return nil, err
	}
	if o.draft, err = disk.NewDirDraft(o.final.String(), r.Key != ""); err != nil {
		return nil, err
	}
	if o.writer, err = r.start(o.draft.Name(), labels); err != nil {
		o.draft.Discard()
		return nil, err
	}
	return &Output{Writer: o.writer, Dir: o.draft.Name(), Publish: o.publish, Discard: o.draft.Discard}, nil
}

func (o *directoryOutput) publish() error {
	err := o.writer.Finish()
	if err == nil {
		err = makeGroups(o.groups, o.writer.Version)
	}
	if root := outermostGroup(o.final); err == nil && root != nil {
		err = disk.Exclusively(root.String(), o.swap)
	} else if err == nil {
		err = o.swap()
	}
	if err != nil {
		o.draft.Discard()
	}
	return err
}

// outermostGroup is the root of the hierarchy that a folder is in, or nil.
func outermostGroup(f Folder) (root Folder) {
	for f = f.Parent(); f != nil; root, f = f, f.Parent() {
		if isNode, _ := IsNode(f); !isNode {
			break
		}
	}
	return root
}

func (o *directoryOutput) swap() error {
	old, err := replaceable(o.final)
	if err == nil && old != nil {
		err = old.bequeath(o.draft.Name(), map[int]string{2: arrayV2, 3: nodeV3}[o.writer.Version], o.final.String())
	}
	if err != nil {
		return err
	}
	all, err := cataloguesAbove(o.final)
	if err != nil {
		return err
	}
	return errors.Join(o.draft.PublishAfter(all.withdraw), all.enter())
}
