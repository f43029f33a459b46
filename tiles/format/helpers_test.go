package format_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// eachTile visits the tiles of a shape from several goroutines, giving each memory that is not zero.
func eachTile(dtype tiles.DType, shape, tile []int, visit func(tiles.Extent, *tiles.Dense) error) error {
	tile = slices.Clone(tile)
	for axis := range tile {
		tile[axis] = max(tile[axis], 1)
	}
	grid := tiles.NewGrid(shape, tile)
	failures := make([]error, 3)
	var group sync.WaitGroup
	for worker := range failures {
		group.Go(func() {
			for i := worker; i < grid.Len() && failures[worker] == nil; i += len(failures) {
				part := tiles.NewDense(dtype, grid.Extent(i).Shape()...)
				copy(part.Bytes(), bytes.Repeat([]byte{1}, len(part.Bytes())))
				failures[worker] = visit(grid.Extent(i), part)
			}
		})
	}
	group.Wait()
	return errors.Join(failures...)
}

func readTiles(t failer, s *format.Source, tile []int) *tiles.Dense {
	t.Helper()
	all := tiles.NewDense(s.DType(), s.Shape()...)
	err := eachTile(s.DType(), s.Shape(), tile, func(at tiles.Extent, part *tiles.Dense) error {
		err := s.ReadRegion(at, part)
		tiles.CopyOverlap(all, tiles.Whole(s.Shape()...), part, at)
		return err
	})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return all
}

func writeTiles(t failer, target *format.Target, d *tiles.Dense, tile []int) {
	t.Helper()
	err := eachTile(d.DType(), d.Shape(), tile, func(at tiles.Extent, part *tiles.Dense) error {
		tiles.CopyOverlap(part, at, d, tiles.Whole(d.Shape()...))
		return target.WriteRegion(at, part)
	})
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func save(t failer, path string, d *tiles.Dense, opts format.SaveOptions) string {
	t.Helper()
	target := must(format.Create(path, d.DType(), d.Shape(), opts))
	writeTiles(t, target, d, d.Shape())
	check(target.Commit())
	return path
}

// load reads all of an array, and reports a failure to open or to read.
func load(path string, opts format.Options) (*tiles.Dense, error) {
	s, err := format.Open(path, opts)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	return s.ReadAll()
}

// ramp counts up from a value.
func ramp(dtype tiles.DType, from int, shape ...int) *tiles.Dense {
	d := tiles.NewDense(dtype, shape...)
	for i := range d.Size() {
		d.SetInt64(i, int64(from+i))
	}
	return d
}

// writeFiles makes a folder from names and contents, and returns the path of the first file.
func writeFiles(t *testing.T, namesAndContents ...string) string {
	folder := t.TempDir()
	for pair := range slices.Chunk(namesAndContents, 2) {
		path := filepath.Join(folder, pair[0])
		check(os.MkdirAll(filepath.Dir(path), 0o777))
		check(os.WriteFile(path, []byte(pair[1]), 0o666))
	}
	return filepath.Join(folder, namesAndContents[0])
}

func wantSame(t failer, got, want *tiles.Dense) {
	t.Helper()
	if got.DType() != want.DType() || !slices.Equal(got.Shape(), want.Shape()) {
		t.Fatalf("got %v%v, want %v%v", got.DType(), got.Shape(), want.DType(), want.Shape())
	}
	size := want.DType().Size()
	for i := range want.Size() {
		if !bytes.Equal(got.Bytes()[i*size:][:size], want.Bytes()[i*size:][:size]) {
			t.Fatalf("element %d is %v, want %v", i, got.Float64(i), want.Float64(i))
		}
	}
}

func wantError(t failer, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v, want one that mentions %q", err, part)
		}
	}
}
