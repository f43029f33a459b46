// Package workspace handles the files of a dispatch run: it checks, converts and
// processes them, cuts them into windows and stitches those, and publishes the outputs.
//
// Until [Workspace.Publish], it writes only to temporary folders, which Close removes.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/checkpoint/claim"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/dispatch"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// A Workspace has a method for each part of a run, in the order in which they are called.
type Workspace struct {
	planner *plans.Planner
	// store is the checkpoint, or nil.
	store env.Store
	// report takes the shares of the step and of its present operation that are done.
	report func(step, operation float64, text string)

	// In folder, dir is the model's.
	folder          *claim.Temporary
	dir             string
	inputs, outputs []*file
	window, halo    []int
	// windows is nil if the model takes whole files.
	windows *windows
	// memo names the outputs of the model's present inputs in the store, unless it is empty.
	memo string
}

// A file is an input or an output, on its way to or from the model.
type file struct {
	dispatch.File
	// at is where its contents are now.
	at string
	// source is set once at has been opened, and processed once steps have been applied to it.
	source    *format.Source
	processed *expr.Array
	geometry  *format.Geometry
	// stitched takes an output's windows, and draft is where it waits beside its final place.
	stitched *format.Target
	draft    *format.Staged
}

// New touches no file.
func New(planner *plans.Planner, store env.Store, report func(step, operation float64, text string)) *Workspace {
	return &Workspace{planner: planner, store: store, report: report}
}

// Open makes the model's folder.
func (w *Workspace) Open(plan *dispatch.Plan, window, halo []int) (dir string, err error) {
	if err := checkWindow(window, halo); err != nil {
		return "", err
	}
	w.window, w.halo = window, halo
	for _, f := range plan.Inputs {
		w.inputs = append(w.inputs, &file{File: f, at: f.Path})
	}
	for _, f := range plan.Outputs {
		w.outputs = append(w.outputs, &file{File: f})
	}
	if w.folder, err = claim.NewTemporary(format.TempDir(), "troupe-dispatch-"); err != nil {
		return "", fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	w.dir = filepath.Join(w.folder.Path(), "model")
	return w.dir, os.Mkdir(w.dir, 0o777)
}

func (w *Workspace) modelPath(f *file) string { return filepath.Join(w.dir, f.Name+f.Extension) }

// open reads the header of the file's present contents.
func (f *file) open() (err error) {
	if f.source == nil {
		if f.source, err = format.Open(f.at, format.Options{}); err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
		f.geometry = cmp.Or(f.geometry, f.source.Geometry())
	}
	return nil
}

func (f *file) close() {
	if f.source != nil {
		_ = f.source.Close() // it was only read
	}
	f.source, f.processed = nil, nil
}

// Preprocess leaves the user's inputs as they are, and goes on with processed copies.
func (w *Workspace) Preprocess(ctx context.Context) error {
	if err := w.process(ctx, w.inputs); err != nil {
		return err
	}
	for _, f := range w.inputs {
		if f.processed == nil {
			continue
		}
		copied := filepath.Join(w.folder.Path(), f.Name+f.Extension)
		if err := w.write(ctx, f, copied, false); err != nil {
			return err
		}
		f.close()
		f.at = copied
	}
	return nil
}

// Postprocess applies the outputs' steps, for [Workspace.Draft] to write.
func (w *Workspace) Postprocess(ctx context.Context) error { return w.process(ctx, w.outputs) }

func (w *Workspace) process(ctx context.Context, files []*file) error {
	evaluate := func(a expr.Array) (*tiles.Dense, error) {
		values, err := w.planner.Glom(ctx, a)
		if err != nil {
			return nil, err
		}
		return values[0], nil
	}
	for i, f := range files {
		steps := f.Processing()
		for step, name := range steps {
			done := float64(step) / float64(len(steps))
			w.report((float64(i)+done)/float64(len(files)), done, fmt.Sprintf("%s: %s", f.Name, name))
			volume, err := f.volume()
			if err == nil {
				volume, err = f.Process(step, volume, evaluate)
			}
			if err == nil && step+1 < len(steps) { // the next step needs its shape
				volume, err = w.planner.Resolve(ctx, volume)
			}
			if err != nil {
				return err
			}
			f.processed = &volume
		}
	}
	return nil
}

func (f *file) volume() (expr.Array, error) {
	if f.processed != nil {
		return *f.processed, nil
	}
	err := f.open()
	return expr.FromSource(f.source), err
}

// write copies a file's bytes if nothing about it has to change, which keeps all its metadata.
func (w *Workspace) write(ctx context.Context, f *file, to string, compress bool) error {
	if f.Opaque || f.processed == nil && f.stitched == nil && sameFormat(f.at, to) {
		return copyFile(ctx, to, f.at)
	}
	volume, err := f.volume()
	if err != nil {
		return err
	}
	// The first geometry has details, such as NIfTI's codes, that a stitched file has lost.
	geometry := f.geometry
	if own := volume.Geometry(); geometry == nil || own != nil && own.Affine() != geometry.Affine() {
		geometry = own
	}
	return w.planner.Save(ctx, to, volume, format.SaveOptions{Geometry: geometry, Compress: compress})
}

// Stage empties the model's folder, and gives it the inputs of a window. If the checkpoint knows
// what a model with that signature makes of them, Stage collects that and reports so.
func (w *Workspace) Stage(ctx context.Context, window int, signature string) (recalled bool, err error) {
	if err := errors.Join(os.RemoveAll(w.dir), os.Mkdir(w.dir, 0o777)); err != nil {
		return false, err
	}
	for _, f := range w.inputs {
		if w.windows == nil || f.Opaque {
			err = w.write(ctx, f, w.modelPath(f), false)
		} else {
			err = w.windows.extract(window, f, w.modelPath(f))
		}
		if err != nil {
			return false, err
		}
	}
	if w.memo, err = w.memoName(ctx, signature); err != nil || !w.recall() {
		return false, err
	}
	text := "the checkpoint has the model's outputs"
	if w.windows != nil {
		text += fmt.Sprintf(" for window %d of %d", window+1, w.Windows())
	}
	w.report(1, 1, text)
	w.memo = ""
	return true, w.Collect(window)
}

// Collect takes the outputs of a window from the model's folder.
func (w *Workspace) Collect(window int) error {
	for _, f := range w.outputs {
		made := &file{File: f.File, at: w.modelPath(f)}
		if info, err := os.Stat(made.at); err != nil || !info.Mode().IsRegular() {
			return fmt.Errorf("the model has not written its output %s", f.Name+f.Extension)
		}
		var err error
		if w.windows != nil {
			err = w.stitch(window, made, f)
		} else if f.at = made.at; !passesAsItIs(f.File) {
			err = f.open() // what cannot be read must not reach the checkpoint
		}
		if err != nil {
			return err
		}
	}
	return w.remember()
}

// Draft writes each output in private, beside its final place.
func (w *Workspace) Draft(ctx context.Context) (err error) {
	for _, f := range w.outputs {
		if f.draft, err = format.Stage(f.Path); err != nil {
			return err
		}
		if err := w.write(ctx, f, f.draft.Path(), extensionOf(f.Path) == ".nrrd" || extensionOf(f.Path) == ".npz"); err != nil {
			return err
		}
		if err := f.draft.Secure(); err != nil {
			return fmt.Errorf("cannot write %s: %w", f.Path, err)
		}
	}
	return nil
}

// Publish gives the drafts their final names.
func (w *Workspace) Publish() error {
	for _, f := range w.outputs {
		if err := f.draft.Publish(); err != nil {
			return fmt.Errorf("cannot write %s: %w", f.Path, err)
		}
	}
	return nil
}

// Close removes all that is not published. It may follow any other call, or none.
func (w *Workspace) Close() (err error) {
	for _, f := range slices.Concat(w.inputs, w.outputs) {
		if f.close(); f.stitched != nil {
			f.stitched.Abort()
		}
		if f.draft != nil {
			f.draft.Discard()
		}
	}
	return errors.Join(err, w.folder.Remove())
}
