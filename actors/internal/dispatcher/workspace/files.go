package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/plans/dispatch"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// Check finds what is wrong with the user's files now, and not after the model has run.
func Check(plan *dispatch.Plan, windowed bool) error {
	for _, input := range plan.Inputs {
		if err := checkInput(input, windowed); err != nil {
			return fmt.Errorf("inputs.%s: %w", input.Name, err)
		}
	}
	for i, output := range plan.Outputs {
		if err := checkOutput(output, slices.Concat(plan.Inputs, plan.Outputs[:i]), windowed); err != nil {
			return fmt.Errorf("outputs.%s: %w", output.Name, err)
		}
	}
	return nil
}

func checkInput(f dispatch.File, windowed bool) error {
	if f.Opaque || !windowed && passesAsItIs(f) {
		info, err := os.Stat(f.Path)
		if err == nil && !info.Mode().IsRegular() {
			err = fmt.Errorf("%s is not a regular file", f.Path)
		}
		return err
	}
	source, err := format.Open(f.Path, format.Options{})
	if err != nil {
		return err
	}
	return source.Close()
}

func checkOutput(f dispatch.File, others []dispatch.File, windowed bool) error {
	info, err := os.Stat(f.Path)
	if err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s exists and is not a regular file; choose another name", f.Path)
	}
	for _, other := range others {
		if known, _ := os.Stat(other.Path); os.SameFile(info, known) || destination(f.Path) == destination(other.Path) {
			return fmt.Errorf("%s is the same file as %s; give each output a file of its own", f.Path, other.Path)
		}
	}
	if f.Opaque && windowed {
		return errors.New("it is not a volume, so its windows cannot be stitched; run the model without windows")
	}
	draft, err := format.Stage(f.Path)
	if err != nil {
		return err
	}
	defer draft.Discard()
	folder := filepath.Dir(draft.Path())
	if !windowed && passesAsItIs(f) {
		return nil
	}
	for _, name := range []string{f.Name + f.Extension, filepath.Base(f.Path)} {
		target, err := format.Create(filepath.Join(folder, name), tiles.Uint8, []int{1, 1}, format.SaveOptions{})
		if err != nil {
			return fmt.Errorf("troupe cannot convert or process %s: %s", name, strings.ReplaceAll(err.Error(), folder+string(filepath.Separator), ""))
		}
		target.Abort()
	}
	return nil
}

// passesAsItIs reports whether the user and the model have the same bytes, unless there are windows.
func passesAsItIs(f dispatch.File) bool {
	return f.Opaque || f.Processing() == nil && sameFormat(f.Path, f.Name+f.Extension)
}

// sameFormat compares extensions. A name without one says nothing against the other.
func sameFormat(a, b string) bool {
	return extensionOf(a) == extensionOf(b) || extensionOf(a) == "" || extensionOf(b) == ""
}

func extensionOf(path string) string {
	name := strings.ToLower(filepath.Base(path))
	if stem, gzipped := strings.CutSuffix(name, ".gz"); gzipped {
		return filepath.Ext(stem) + ".gz"
	}
	return filepath.Ext(name)
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// destination follows symbolic links, so that an output is written through one and not over it.
func destination(path string) string {
	if physical, err := filepath.EvalSymlinks(path); err == nil {
		return absolute(physical)
	}
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		path = filepath.Join(folder, filepath.Base(path))
	}
	return absolute(path)
}

func copyFile(ctx context.Context, to, from string) error {
	file, err := os.Create(to)
	if err != nil {
		return err
	}
	return errors.Join(readInto(ctx, file, from), file.Close())
}

// readInto copies a file to w, in pieces between which ctx can stop it.
func readInto(ctx context.Context, w io.Writer, path string) error {
	const piece = 32 << 20
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for err == nil {
		if err = context.Cause(ctx); err == nil {
			_, err = io.CopyN(w, file, piece)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
