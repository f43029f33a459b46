package actors_test

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/checkpoint"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// setLastUnseen changes a file's last float64 as a memory map may: its size, time and inode stay.
func setLastUnseen(t *testing.T, path string, value float64) {
	t.Helper()
	info, err := os.Stat(path)
	check(t, err)
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	check(t, err)
	_, err = file.WriteAt(binary.LittleEndian.AppendUint64(nil, math.Float64bits(value)), info.Size()-8)
	check(t, err)
	check(t, file.Close())
	check(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
}

func TestAStoredTileComesFromThePresentContents(t *testing.T) {
	const length = 256
	for name, total := range map[string]func(*actors.Runtime, expr.Array) expr.Array{
		"a small result": func(_ *actors.Runtime, x expr.Array) expr.Array { return x.Sum() },
		"stored tiles":   func(_ *actors.Runtime, x expr.Array) expr.Array { return x.Checkpoint().Sum() },
		"a kept array":   func(rt *actors.Runtime, x expr.Array) expr.Array { return force(t, rt, x).Roll(3, 0).Sum() },
		"a saved file": func(rt *actors.Runtime, x expr.Array) expr.Array {
			path := filepath.Join(t.TempDir(), "y.npy")
			check(t, rt.Save(t.Context(), path, x, format.SaveOptions{}))
			return expr.Load(path).Sum()
		},
	} {
		t.Run(name, func(t *testing.T) {
			path, config := filepath.Join(t.TempDir(), "x.npy"), actors.Config{Tile: 256, Workers: 2, Checkpoint: t.TempDir()}
			check(t, start(t, actors.Config{}).Save(t.Context(), path, expr.Zeros(tiles.Float64, length), format.SaveOptions{}))
			var calls atomic.Int64
			hook := lastHook.Add(1)
			hooks.Store(hook, func() error { calls.Add(1); return nil })
			expect := func(rt *actors.Runtime, last float64) (computed bool) {
				setLastUnseen(t, path, last)
				before := calls.Load()
				if got := glom(t, rt, total(rt, expr.Map(hookFunc(hook), tiles.Float64, expr.Load(path)))).Float64(0); got != last {
					t.Errorf("the sum is %v, want %v", got, last)
				}
				return calls.Load() > before
			}
			for i, last := range []float64{1, 2, 2, 1} {
				resumed(t, config, func(rt *actors.Runtime) {
					if computed := expect(rt, last); computed != (i != 2) {
						t.Errorf("run %d has computed tiles: %t", i, computed)
					}
				})
			}
			resumed(t, config, func(rt *actors.Runtime) { expect(rt, 3); expect(rt, 4) })
		})
	}
}

func TestOnlyWhatWasReadMustBeUnchanged(t *testing.T) {
	path, config := filepath.Join(t.TempDir(), "x.npy"), actors.Config{Tile: 256, Checkpoint: t.TempDir()}
	check(t, start(t, actors.Config{}).Save(t.Context(), path, normal(1, 256), format.SaveOptions{}))
	run := func() actors.Stats {
		return resumed(t, config, func(rt *actors.Runtime) { glom(t, rt, expr.Load(path).Index(expr.Range(0, 128)).Sum()) })
	}
	if first := run(); first.BytesRead != 128*8 {
		t.Errorf("the first run has read %d bytes", first.BytesRead)
	}
	setLastUnseen(t, path, 7)
	if again := run(); again.TilesComputed != 0 {
		t.Errorf("%d tiles were computed again", again.TilesComputed)
	}

	// Without its digests, nothing vouches for a result.
	store, err := checkpoint.Open(config.Checkpoint, checkpoint.Options{})
	check(t, err)
	records, err := store.List()
	check(t, err)
	for _, r := range records {
		check(t, store.Delete(checkpoint.Key{Fingerprint: r.Fingerprint, Tile: 2}))
	}
	check(t, store.Close())
	if again := run(); again.TilesComputed == 0 {
		t.Error("a result was reused although its digests are lost")
	}
}
