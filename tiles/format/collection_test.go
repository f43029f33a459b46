package format_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func TestCollectionOutlivesItsName(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows replaces nothing that is open")
	}
	for _, name := range []string{"a.npz", "a.safetensors"} {
		path, opts := filepath.Join(t.TempDir(), name), format.SaveOptions{Key: "w"}
		old := must(format.OpenCollection(save(t, path, ramp(tiles.Int8, 0, 3), opts), format.Options{}))
		save(t, path, ramp(tiles.Int8, 9, 3), opts)
		member := must(old.Open("w"))
		_, err := old.Open("v")
		wantError(t, err, name, "its keys are w")
		check(old.Close())
		wantSame(t, must(member.ReadAll()), ramp(tiles.Int8, 0, 3))
		check(member.Close())
	}
}

func TestDamageFarFromWhatIsRead(t *testing.T) {
	for _, compress := range []bool{false, true} {
		path := save(t, filepath.Join(t.TempDir(), "a.npz"), ramp(tiles.Int64, 0, 100_000), format.SaveOptions{Compress: compress})
		file := must(os.ReadFile(path))
		file[len(file)/2] ^= 0x40
		s := must(format.Open(writeFiles(t, "a.npz", string(file)), format.Options{}))
		wantError(t, s.ReadRegion(tiles.Whole(1), tiles.NewDense(tiles.Int64, 1)), "a.npz")
		check(s.Close())
	}
}
