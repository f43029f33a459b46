package actors_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

func TestColdTilesSpillToAStoreThatIsRemoved(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	const budget, side = 1 << 20, 512
	rt := start(t, actors.Config{Memory: budget})
	x := force(t, rt, expr.Arange(tiles.Int64, 0, side*side, 1).Reshape(side, side).Mul(expr.Int(3)))
	for i, got := range tiles.Values[int64](glom(t, rt, x.T().Add(x))) {
		if want := int64(3 * (i + i%side*side + i/side)); got != want {
			t.Fatalf("element %d is %d, want %d", i, got, want)
		}
	}
	if s := rt.Stats(); s.PeakBytes > budget || s.BytesSpilled == 0 {
		t.Errorf("stats are %+v", s)
	}
	check(t, rt.Close())
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("the runtime left %v", left)
	}
}

func TestALongerStreamNeedsNoMoreMemory(t *testing.T) {
	skipIfShort(t)
	var peaks []int64
	for _, rows := range []int{1 << 11, 10 << 11} {
		rt := start(t, actors.Config{Threads: 2, Tile: 8 << 10, Without: []string{"all"}})
		x := normal(1, rows, 16)
		glom(t, rt, x.Exp().Add(x.Roll(1, 1)).Sum(0))
		peaks = append(peaks, rt.Stats().PeakBytes)
	}
	if whole := int64(10<<11) * 16 * 8; peaks[1] > max(2*peaks[0], whole/2) {
		t.Errorf("the peak grew from %d to %d bytes", peaks[0], peaks[1])
	}
}

func TestWhatCannotFitIsRefused(t *testing.T) {
	rt := start(t, actors.Config{Memory: 1 << 20})
	_, err := rt.Force(t.Context(), normal(1, 1024, 1024).Retile(1024, 1024))
	wantError(t, err, plans.ErrMemoryLimit)
	_, err = rt.Glom(t.Context(), normal(1, 1<<22, 1<<22))
	wantError(t, err, plans.ErrMemoryLimit)
	if s := rt.Stats(); s.TilesComputed > 0 {
		t.Errorf("%d tiles were computed first", s.TilesComputed)
	}
}

func TestAFailedSpillFailsOnlyItsJob(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, nil, 0o600))
	t.Setenv("TMPDIR", file)
	rt := start(t, actors.Config{Memory: 1 << 20})
	if _, err := rt.Force(t.Context(), normal(1, 1024, 1024).Exp()); err == nil {
		t.Fatal("8 MiB were kept in 1 MiB without a store")
	}
	glom(t, rt, normal(1, 1024, 64).Sum())
}

// A count of readers that is too low costs no bits, only work, so nothing else would show it.
func TestNoTaskRunsTwiceWithoutAFault(t *testing.T) {
	skipIfShort(t)
	x := normal(1, 48, 40).CumSum(0)
	for _, config := range []actors.Config{{Workers: 1}, {Workers: 3}} {
		ran := map[[2]int]bool{}
		config.Tile, config.Without, config.OnTask = 128, []string{"all"}, func(task actors.Task) {
			if ran[[2]int{task.Node, task.Tile}] {
				t.Errorf("on %d workers, tile %d of %q is computed again", config.Workers, task.Tile, task.Label)
			}
			ran[[2]int{task.Node, task.Tile}] = true
		}
		glom(t, start(t, config), standardized(x).Add(x.Roll(5, 0)).Add(x.Flip(1)).T().Sum(0))
	}
}
