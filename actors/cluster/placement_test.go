package cluster

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

const passed = "passing over a worker"

func (d *driver) wantOneWarning(t *testing.T, words ...string) {
	t.Helper()
	if warnings := d.log.find(append(words, passed)...); len(warnings) != 1 {
		t.Errorf("there are %d warnings with %q", len(warnings), words)
	}
}

func TestAJobRunsWhereItsFunctionIs(t *testing.T) {
	t.Parallel()
	plain, rich := spawnWorker(t, part{}), spawnWorker(t, part{Extra: true})
	d := drive(t, Config{Workers: []string{plain.address, rich.address}}, smallTiles)
	x := normal(64, 64)
	kept, err := d.Force(t.Context(), x)
	check(t, err)
	before := plain.metric(t, "tiles_computed_total")
	for range 2 {
		d.expect(t, d.Submit(t.Context(), expr.Map(extra(), tiles.Float64, kept)), x)
	}
	if after := plain.metric(t, "tiles_computed_total"); before == 0 || after != before || d.Stats().Jobs != 3 {
		t.Errorf("the worker without it has run %d tasks and then %d, in %d jobs", before, after-before, d.Stats().Jobs)
	}
	d.wantOneWarning(t, plain.address, "extra@2")
	_, err = drive(t, Config{Workers: []string{plain.address}}, smallTiles).Glom(t.Context(), expr.Map(extra(), tiles.Float64, x))
	wantError(t, err, ErrRefused, plain.address, "extra@2")
}

func TestAWorkerThatIsTooSmallIsPassedOver(t *testing.T) {
	t.Parallel()
	small, large := spawnWorker(t, part{Worker: WorkerConfig{Memory: 64 << 10}}), spawnWorker(t, part{})
	d := drive(t, Config{Workers: []string{small.address, large.address}}, actors.Config{Tile: 128 << 10})
	d.run(t, quickly(normal(512, 512)))
	d.run(t, quickly(normal(512, 511)))
	d.wantOneWarning(t, small.address, "budget")
}

func TestAWorkerThatCannotSpillIsUnwellUntilItCan(t *testing.T) {
	t.Parallel()
	disk := filepath.Join(t.TempDir(), "disk")
	full, sound := spawnWorker(t, part{Worker: WorkerConfig{Memory: 256 << 10}, Env: []string{"TMPDIR=" + disk}}), spawnWorker(t, part{})
	check(t, os.WriteFile(disk, nil, 0o600))
	d := drive(t, Config{Workers: []string{full.address, sound.address}}, smallTiles)
	x := normal(512, 256).Exp()
	kept, err := d.Force(t.Context(), x)
	check(t, err)
	d.expect(t, d.Submit(t.Context(), kept), x)
	if status, body := full.get(t, "/healthz"); status != http.StatusServiceUnavailable || !strings.Contains(body, "cannot spill") {
		t.Errorf("its health is %d %s", status, body)
	}
	d.wantOneWarning(t, full.address, "cannot spill")
	check(t, os.Remove(disk))
	check(t, os.Mkdir(disk, 0o700))
	eventually(t, "it is well", func() bool { return full.metric(t, "healthy") == 1 })
}

func TestSharesFollowThreads(t *testing.T) {
	t.Parallel()
	narrow := spawnWorker(t, part{})
	wide := spawnWorker(t, part{Worker: WorkerConfig{Threads: 3}})
	drive(t, Config{Workers: []string{narrow.address, wide.address}}, smallTiles).run(t, normal(32*64, 8).Retile(64, 8))
	if few, many := narrow.metric(t, "tiles_computed_total"), wide.metric(t, "tiles_computed_total"); few == 0 || many != 3*few {
		t.Errorf("one thread has run %d tasks, and three %d", few, many)
	}
}

func TestOthersTakeOverFromASlowWorkerWhoseShareThenShrinks(t *testing.T) {
	t.Parallel()
	slow, fast := spawnWorker(t, part{Slowness: 8}), spawnWorker(t, part{})
	d := drive(t, Config{Workers: []string{slow.address, fast.address}}, smallTiles)
	const tasks = 64
	for range 2 {
		before := slow.metric(t, "tiles_computed_total")
		d.expect(t, d.Submit(t.Context(), slowly(normal(tasks*512))), normal(tasks*512))
		if ran := slow.metric(t, "tiles_computed_total") - before; ran > tasks*3/8 {
			t.Errorf("the slow worker has run %d of %d tasks", ran, tasks)
		}
	}
	d.log.await(t, "take over", slow.address)
}

func TestAStoreStaysWithinItsCap(t *testing.T) {
	if t.Parallel(); testing.Short() {
		t.Skip("slow under the race detector")
	}
	const limit = 32 << 20
	w := spawnWorker(t, part{Worker: WorkerConfig{Checkpoint: t.TempDir(), CheckpointSize: limit}})
	d := drive(t, Config{Workers: []string{w.address}}, actors.Config{})
	var most int64
	for job := range 12 {
		d.run(t, normal(1<<20+job).Checkpoint().Max())
		most = max(most, w.metric(t, "checkpoint_bytes"))
	}
	if most < limit/4 || most > limit || w.metric(t, "healthy") != 1 {
		t.Errorf("the store has taken %d bytes of %d", most, limit)
	}
}
