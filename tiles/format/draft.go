package format

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/zarr"
)

const draftVersion = 1

// Draft describes an unfinished [Target] to another process that shares its file system.
//
// Seam: for a cluster's workers, which share files.
type Draft struct {
	// Path is the absolute path of the hidden file or directory that regions are written to.
	Path string
	// Layout is opaque.
	Layout []byte
}

type draftLayout struct {
	Version int
	Packed  *raw.Layout `json:",omitempty"`
	Zarr    bool        `json:",omitempty"`
}

func describeDraft(path string, layout draftLayout) Draft {
	layout.Version = draftVersion
	encoded, _ := json.Marshal(layout) // it holds only what JSON can
	return Draft{Path: path, Layout: encoded}
}

// Draft describes t for [OpenDraft].
//
// Seam: for a cluster's workers, which share files.
func (t *Target) Draft() Draft { return t.draft }

// OpenDraft joins in writing a target that another process created. Commit on
// the result flushes this process's regions, and Abort only lets go: the
// creator alone publishes or discards the output, after the others have committed.
//
// Seam: for a cluster's workers, which share files.
func OpenDraft(d Draft) (*Target, error) {
	t, err := openDraft(d)
	return t, failure("save", d.Path, err)
}

func openDraft(d Draft) (*Target, error) {
	var layout draftLayout
	if err := json.Unmarshal(d.Layout, &layout); err != nil {
		return nil, fmt.Errorf("the draft's description is malformed: %w", err)
	}
	if layout.Version != draftVersion {
		return nil, fmt.Errorf("the draft has version %d, and this build knows %d; run one release everywhere",
			layout.Version, draftVersion)
	}
	if !disk.IsDraft(d.Path) {
		return nil, errors.New("it is not the draft of an output")
	}
	if layout.Zarr {
		w, err := zarr.Join(d.Path)
		if err != nil {
			return nil, err
		}
		return zarrTarget(d.Path, d.Path, w, &ending{publish: w.Flush, discard: func() {}}), nil
	}
	if layout.Packed == nil || layout.Packed.Stored.Size() == 0 {
		return nil, errors.New("the draft's description has no array")
	}
	f, err := os.OpenFile(d.Path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err == nil {
		err = layout.Packed.Fits(info.Size())
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return packedTarget(d.Path, f, *layout.Packed, false, &ending{
		publish: func() error { return errors.Join(f.Sync(), f.Close()) },
		discard: func() { _ = f.Close() },
	}), nil
}

// Staged is a private place for a file that is written by its name, and that then replaces another as a [Target] does.
// Write to its Path, and then call Secure and Publish, or Discard.
//
// Seam: for package workspace, which publishes several files together.
type Staged = disk.Staged

// Stage checks that a path may be replaced, and makes a place for what will replace it.
//
// Seam: for package workspace.
func Stage(path string) (*Staged, error) {
	s, err := disk.Stage(path)
	return s, failure("save", path, err)
}

// WriteFile replaces a file as a [Target] does: whole or not at all.
//
// Seam: for the small files of package cmd.
func WriteFile(path string, contents []byte) error { return disk.WriteFile(path, contents) }
