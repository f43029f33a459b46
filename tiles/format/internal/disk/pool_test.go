//go:build linux || darwin

package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// crowd opens far more files than a small pool holds. Each has its own name in it.
func crowd(t *testing.T) (paths []string, files []*File) {
	usual := poolSize
	poolSize = func() int { return 8 }
	folder := t.TempDir()
	t.Cleanup(func() {
		for _, f := range files {
			check(t, f.Close())
		}
		if poolSize = usual; pool.open != 0 || pool.pinned != 0 || len(pool.byInode) > 0 || len(segments.filling) > 0 {
			t.Errorf("%d descriptors and %d segments are left", pool.open, len(segments.filling))
		}
	})
	for i := range 40 {
		path := filepath.Join(folder, fmt.Sprintf("%02d", i))
		check(t, os.WriteFile(path, []byte(path), 0o666))
		f, err := Open(path, "")
		check(t, err)
		paths, files = append(paths, path), append(files, f)
	}
	return paths, files
}

func wantContents(t *testing.T, paths []string, files []*File) {
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			for i, f := range files {
				if got, err := io.ReadAll(f.From(0)); string(got) != paths[i] || errors.Join(err, f.Check()) != nil {
					t.Errorf("file %d has %q, with the error %v", i, got, errors.Join(err, f.Check()))
				}
			}
		})
	}
	if readers.Wait(); pool.open > poolSize() {
		t.Errorf("%d descriptors are open", pool.open)
	}
}

func TestFilesOutliveTheirNames(t *testing.T) {
	for name, change := range map[string]func(path string) error{
		"unchanged": func(string) error { return nil },
		"removed":   func(path string) error { return errors.Join(Retain(path), os.Remove(path)) },
		"replaced":  func(path string) error { return WriteFile(path, nil) },
	} {
		t.Run(name, func(t *testing.T) {
			paths, files := crowd(t)
			for _, path := range paths {
				check(t, change(path))
			}
			wantContents(t, paths, files)
		})
	}
	paths, files := crowd(t)
	folder := filepath.Dir(paths[0])
	check(t, errors.Join(Retain(folder), os.Rename(folder, folder+"-moved")))
	wantContents(t, paths, files)
}

func TestAnotherProgramGivesNoOtherData(t *testing.T) {
	paths, files := crowd(t)
	info, err := os.Stat(paths[1])
	check(t, err)
	other := bytes.ToUpper([]byte(paths[1]))
	check(t, errors.Join(os.Remove(paths[0]), os.WriteFile(paths[2], nil, 0o666), os.WriteFile(paths[1]+"x", other, 0o666),
		os.Rename(paths[1]+"x", paths[1]), os.Chtimes(paths[1], info.ModTime(), info.ModTime())))
	for i, f := range files[:3] {
		if got, err := io.ReadAll(f.From(0)); !errors.Is(err, ErrChanged) {
			t.Errorf("file %d has %q, with the error %v", i, got, err)
		}
	}
}

func TestManySpoolsAreBounded(t *testing.T) {
	crowd(t)
	var spools []*File
	for i := range 100 {
		f, err := SpoolFrom("", bytes.NewReader(bytes.Repeat([]byte{byte(i)}, smallFile+i/80)))
		check(t, err)
		defer f.Close()
		spools = append(spools, f)
	}
	for i, f := range spools {
		if got, err := io.ReadAll(f.From(0)); err != nil || bytes.Count(got, []byte{byte(i)}) != smallFile+i/80 {
			t.Errorf("spool %d has other bytes, with the error %v", i, err)
		}
	}
	if inMemory.Load() > smallFiles || pool.open > poolSize() {
		t.Errorf("they take %d bytes and %d descriptors", inMemory.Load(), pool.open)
	}
}
