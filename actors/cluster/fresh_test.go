package cluster

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func TestAWorkersStoredTilesComeFromThePresentContents(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	path := filepath.Join(data, "x.npy")
	config := Config{Workers: []string{spawnWorker(t, part{Worker: WorkerConfig{Checkpoint: t.TempDir(), DataRoot: data}}).address}}
	d := drive(t, config, smallTiles)
	check(t, d.Save(t.Context(), path, expr.Zeros(tiles.Uint8, 4*tileBytes), format.SaveOptions{}))
	saved, err := os.Stat(path)
	check(t, err)
	contents, err := os.ReadFile(path)
	check(t, err)
	for _, driversOwn := range []string{t.TempDir(), ""} {
		for run, last := range []byte{1, 1, 2} {
			contents[len(contents)-1] = last
			check(t, os.WriteFile(path, contents, 0o600))
			check(t, os.Chtimes(path, saved.ModTime(), saved.ModTime()))
			d := drive(t, config, actors.Config{Tile: tileBytes, Checkpoint: driversOwn})
			sum, err := d.Glom(t.Context(), expr.Load(path).Neg().Checkpoint().Neg().Sum())
			check(t, err)
			check(t, d.Close())
			if reused := d.Stats().TilesRestored > 0; sum.Float64(0) != float64(last) || reused != (run == 1 && driversOwn != "") {
				t.Errorf("run %d with checkpoint %q gives %v, want %d; reused: %t", run, driversOwn, sum, last, reused)
			}
		}
	}
}
