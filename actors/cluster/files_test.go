package cluster

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
	"github.com/troupe-array/troupe/tiles/format/stores/storetest"
)

func TestFilesAreOpenedUnderTheRootAndElseStreamed(t *testing.T) {
	t.Parallel()
	root, outside := t.TempDir(), t.TempDir()
	seeing, blind := spawnWorker(t, part{Worker: WorkerConfig{DataRoot: root}}), spawnWorker(t, part{})
	d := drive(t, Config{Workers: []string{seeing.address, blind.address}}, actors.Config{Tile: 3 << 19})
	x := normal(700, 601)
	for _, name := range []string{"x.npy", "x.zarr", "x.nii.gz"} {
		for _, dir := range []string{root, outside} {
			path, before := filepath.Join(dir, name), seeing.metric(t, "read_bytes_total")
			chunks := map[string][]int{"x.zarr": {300, 250}}[name]
			check(t, d.Save(t.Context(), path, x, format.SaveOptions{Chunks: chunks}))
			d.expect(t, d.Submit(t.Context(), expr.Load(path)), x)
			if read := seeing.metric(t, "read_bytes_total") - before; (read > 0) != (dir == root) {
				t.Errorf("of %s the worker has read %d bytes itself", path, read)
			}
		}
	}
	var frames, planes []expr.Array
	for i := range 8 {
		path := filepath.Join(root, fmt.Sprint(i, ".npy"))
		check(t, d.Save(t.Context(), path, x, format.SaveOptions{}))
		frames, planes = append(frames, expr.Load(path)), append(planes, x)
	}
	before := seeing.metric(t, "read_bytes_total")
	if d.expect(t, d.Submit(t.Context(), expr.Stack(-1, frames...)), expr.Stack(-1, planes...)); seeing.metric(t, "read_bytes_total") == before {
		t.Error("the worker has read nothing of a stack of files itself")
	}
	if read := blind.metric(t, "read_bytes_total"); read > 0 || d.Stats().BytesRead < 6*700*601*8 {
		t.Errorf("the worker without a root has read %d bytes, and the job %d", read, d.Stats().BytesRead)
	}
}

func TestArraysInTheDriversMemoryReachTheWorkers(t *testing.T) {
	t.Parallel()
	_, addresses := spawnWorkers(t, 2, WorkerConfig{})
	d := drive(t, Config{Workers: addresses}, actors.Config{})
	for _, length := range []int{0, 1000, 500_000} {
		values := make([]float64, length)
		for i := range values {
			values[i] = float64(i)
		}
		d.run(t, expr.FromSource(format.InMemory(tiles.Wrap(values, length))).Sqrt())
	}
}

func TestAReplacedFileIsReadAsTheDriverOpenedIt(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	_, addresses := spawnWorkers(t, 1, WorkerConfig{DataRoot: root})
	d, path, x := drive(t, Config{Workers: addresses}, smallTiles), filepath.Join(root, "x.npy"), normal(300, 300)
	check(t, d.Save(t.Context(), path, x, format.SaveOptions{}))
	old := expr.Load(path)
	check(t, d.Save(t.Context(), path, old.Neg(), format.SaveOptions{}))
	d.expect(t, d.Submit(t.Context(), old), x)
	d.expect(t, d.Submit(t.Context(), expr.Load(path)), x.Neg())

	changed := expr.Load(path)
	check(t, os.Truncate(path, 1000))
	_, err := d.Glom(t.Context(), changed.Sum())
	wantError(t, err, nil, "x.npy", format.ErrChanged.Error())
}

func TestNothingLeadsOutOfTheRoot(t *testing.T) {
	inside, outside := t.TempDir(), t.TempDir()
	in := func(name string) string { return filepath.Join(inside, name) }
	out := func(name string) string { return filepath.Join(outside, name) }
	ones := tiles.Wrap(bytes.Repeat([]byte{1}, 4), 4)
	for _, path := range []string{in("x.npy"), in("x.zarr"), in("linked.zarr"), out("x.npy"), out("x.zarr")} {
		target, err := format.Create(path, tiles.Uint8, []int{4}, format.SaveOptions{})
		check(t, err)
		check(t, target.WriteRegion(tiles.Whole(4), ones))
		check(t, target.Commit())
	}
	check(t, os.Remove(in("linked.zarr/c/0")))
	for link, to := range map[string]string{
		"near.npy": "x.npy", "link.npy": out("x.npy"), "dir": outside, "link.zarr": out("x.zarr"), "linked.zarr/c/0": out("x.zarr/c/0"),
	} {
		if err := os.Symlink(to, in(link)); err != nil {
			t.Skip("there are no links here:", err)
		}
	}
	header := "NRRD0004\ntype: uint8\ndimension: 1\nsizes: 4\nencoding: raw\ndata file: " + out("x.npy") + "\n"
	check(t, os.WriteFile(in("x.nhdr"), []byte(header), 0o600))
	root, err := openDataRoot(inside, nil)
	check(t, err)
	defer root.close()

	for path, want := range map[string]bool{
		in("x.npy"): true, in("x.zarr"): true, in("near.npy"): true,
		out("x.npy"): false, inside + "/../" + filepath.Base(outside) + "/x.npy": false, in("link.npy"): false,
		in("dir/x.npy"): false, in("link.zarr"): false, in("linked.zarr"): false, in("x.nhdr"): false,
	} {
		source, err := format.Open(path, format.Options{})
		check(t, err)
		if opened := root.source(t.Context(), &messages.SourceFile{Recipe: source.Recipe(), Identity: source.Identity()}) != nil; opened != want {
			t.Errorf("opening %s: got %t, want %t", path, opened, want)
		}
		check(t, source.Close())
	}

	opens := func(draft format.Draft) bool {
		target := root.target(&messages.TargetFile{Path: draft.Path, Layout: draft.Layout})
		if target != nil {
			target.Abort()
		}
		return target != nil
	}
	for _, name := range []string{"y.npy", "y.zarr"} {
		near, err := format.Create(in(name), tiles.Uint8, []int{4}, format.SaveOptions{})
		check(t, err)
		defer near.Abort()
		far, err := format.Create(in("dir/"+name), tiles.Uint8, []int{4}, format.SaveOptions{})
		check(t, err)
		defer far.Abort()
		linked := format.Draft{Path: in(filepath.Base(far.Draft().Path)), Layout: far.Draft().Layout}
		check(t, os.Symlink(far.Draft().Path, linked.Path))
		if !opens(near.Draft()) || opens(far.Draft()) || opens(linked) {
			t.Errorf("%s: it opens the draft inside: %t, outside: %t, linked: %t", name, opens(near.Draft()), opens(far.Draft()), opens(linked))
		}
	}
}

func TestStoresAreReadUnderTheAllowedURLsAndElseStreamed(t *testing.T) {
	b := storetest.New(t)
	seeing, blind := spawnWorker(t, part{Worker: WorkerConfig{DataURLs: []string{b.URL("open")}}}), spawnWorker(t, part{})
	d, x := drive(t, Config{Workers: []string{seeing.address, blind.address}}, actors.Config{Tile: 3 << 19}), normal(700, 601)
	for _, name := range []string{"open/x.npy", "open/x.zarr", "opened/x.zarr"} {
		before := seeing.metric(t, "read_bytes_total")
		chunks := map[string][]int{".zarr": {300, 250}}[filepath.Ext(name)]
		check(t, d.Save(t.Context(), b.URL(name), x, format.SaveOptions{Chunks: chunks}))
		d.expect(t, d.Submit(t.Context(), expr.Load(b.URL(name))), x)
		if read := seeing.metric(t, "read_bytes_total") - before; (read > 0) != strings.HasPrefix(name, "open/") {
			t.Errorf("of %s the worker has read %d bytes itself", name, read)
		}
	}
	changed := expr.Load(b.URL("open/x.zarr"))
	b.Remove("open/x.zarr/c/0/0")
	_, err := d.Glom(t.Context(), changed.Sum())
	wantError(t, err, format.ErrChanged, "x.zarr")
}
