package cluster

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

const (
	tileBytes = 4 << 10
	// hangsAfter is far beyond what a busy machine needs for anything here.
	hangsAfter = time.Minute
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError checks what an error wraps, if target is not nil, and what it says.
func wantError(t testing.TB, err, target error, words ...string) {
	t.Helper()
	if err == nil || target != nil && !errors.Is(err, target) {
		t.Fatalf("got error %v, want %v with %q", err, target, words)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not say %q", err, word)
		}
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Since(began) > hangsAfter {
			t.Fatalf("it never happens that %s", what)
		}
	}
}

// A journal collects a log.
type journal struct {
	mu   sync.Mutex
	text strings.Builder
}

type event struct{ Message, Address, Worker, Cause string }

func (j *journal) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(p)
}

func (j *journal) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.String()
}

// find returns the events whose lines have all the words.
func (j *journal) find(words ...string) (found []event) {
	for line := range strings.Lines(j.String()) {
		var e event
		matches := json.Unmarshal([]byte(line), &e) == nil
		for _, word := range words {
			matches = matches && strings.Contains(line, word)
		}
		if matches {
			found = append(found, e)
		}
	}
	return found
}

func (j *journal) await(t testing.TB, words ...string) event {
	t.Helper()
	eventually(t, "the log says "+strings.Join(words, " "), func() bool { return j.find(words...) != nil })
	return j.find(words...)[0]
}

// A driver is a runtime on a cluster, and its log.
type driver struct {
	*actors.Runtime
	log  *journal
	tile int64
}

func drive(t testing.TB, config Config, runtime actors.Config) *driver {
	t.Helper()
	d := &driver{log: &journal{}, tile: runtime.Tile}
	runtime.Logger = zerolog.New(d.log).Level(zerolog.InfoLevel)
	config.WaitFor = cmp.Or(config.WaitFor, len(config.Workers)) // on a busy machine, some would count as stragglers
	var err error
	d.Runtime, err = Start(t.Context(), config, runtime)
	check(t, err)
	t.Cleanup(func() {
		if check(t, d.Close()); t.Failed() {
			t.Logf("the driver logged:\n%s", d.log)
		}
	})
	return d
}

var smallTiles = actors.Config{Tile: tileBytes}

// slowness is 1, unless the process plays a slow worker.
var slowness = 1

// The two functions copy a tile, and one takes its time.
var (
	dawdle = expr.Register("cluster_test.dawdle", "1", func(task *expr.Task) error {
		time.Sleep(time.Duration(slowness) * 40 * time.Millisecond)
		return copyTile(task)
	})
	hurry = expr.Register("cluster_test.hurry", "1", copyTile)
)

func copyTile(task *expr.Task) error {
	copy(task.Out.Bytes(), task.Args[0].Bytes())
	return nil
}

func slowly(x expr.Array) expr.Array  { return expr.Map(dawdle, tiles.Float64, x) }
func quickly(x expr.Array) expr.Array { return expr.Map(hurry, tiles.Float64, x) }

func normal(shape ...int) expr.Array { return expr.NewRandom(1).Normal(tiles.Float64, shape...) }

// mixing is a job in which every worker needs every other's tiles. Slowly, it takes three workers some seconds.
func mixing(pace func(expr.Array) expr.Array) expr.Array {
	x := pace(normal(256, 256)).Exp()
	return x.Div(x.Sum(0)).T().Add(x)
}

// expect waits for a job, and compares its array with what the embedded runtime makes of another.
func (d *driver) expect(t testing.TB, job *actors.Job, embedded expr.Array) {
	t.Helper()
	got, err := job.Wait(t.Context())
	check(t, err)
	rt, err := actors.Start(actors.Config{Tile: d.tile, Threads: 1})
	check(t, err)
	defer rt.Close()
	want, err := rt.Glom(t.Context(), embedded)
	check(t, err)
	if !bytes.Equal(got[0].Bytes(), want.Bytes()) {
		t.Error("the bits differ from those of the embedded run")
	}
}

func (d *driver) run(t testing.TB, x expr.Array) {
	t.Helper()
	d.expect(t, d.Submit(t.Context(), x), x)
}
