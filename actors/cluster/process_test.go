package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
)

// The test binary plays a part if this variable holds one, as JSON.
const partVariable = "TROUPE_TEST_PART"

// A part is a worker, or else a driver that keeps an array and never ends its job.
type part struct {
	Worker WorkerConfig
	// Extra is a function that only this process and the test's own register.
	Extra    bool
	Slowness int
	// Drives has the workers of a driver.
	Drives []string
	Env    []string
}

var extra = sync.OnceValue(func() expr.Func { return expr.Register("extra", "2", copyTile) })

func TestMain(m *testing.M) {
	if encoded := os.Getenv(partVariable); encoded != "" {
		if err := play(encoded); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	_ = flag.Set("test.parallel", "8") // the tests mostly wait for heartbeats
	extra()
	m.Run()
}

func play(encoded string) error {
	var p part
	if err := json.Unmarshal([]byte(encoded), &p); err != nil {
		return err
	}
	go func() { // so that it never outlives the tests
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	if p.Drives != nil {
		return driveForEver(ctx, p.Drives)
	}
	if slowness = max(p.Slowness, 1); p.Extra {
		extra()
	}
	p.Worker.OwnsProcess = true
	p.Worker.Logger = zerolog.New(os.Stderr).Level(zerolog.InfoLevel)
	w, err := StartWorker(p.Worker)
	if err != nil {
		return err
	}
	<-ctx.Done()
	return w.Shutdown(context.Background())
}

func driveForEver(ctx context.Context, workers []string) error {
	rt, err := Start(ctx, Config{Workers: workers}, actors.Config{Tile: tileBytes})
	if err != nil {
		return err
	}
	kept, err := rt.Force(ctx, normal(64, 64))
	if err == nil {
		_, err = rt.Glom(ctx, slowly(normal(1<<20, 64)).Sum(0).Add(kept))
	}
	return err
}

// A process is another run of the test binary.
type process struct {
	*exec.Cmd
	part             part
	log              *journal
	address, metrics string
}

func spawn(t testing.TB, p part) *process {
	t.Helper()
	encoded, err := json.Marshal(p)
	check(t, err)
	self, err := os.Executable()
	check(t, err)
	proc := &process{Cmd: exec.Command(self), part: p, log: &journal{}}
	proc.Env, proc.Stderr = append(append(os.Environ(), partVariable+"="+string(encoded), "TMPDIR="+t.TempDir()), p.Env...), proc.log
	_, err = proc.StdinPipe()
	check(t, err)
	check(t, proc.Start())
	t.Cleanup(func() {
		proc.kill()
		if text := proc.log.String(); strings.Contains(text, "panic") || strings.Contains(text, "DATA RACE") || t.Failed() {
			t.Errorf("%s logged:\n%s", proc.address, text)
		}
	})
	return proc
}

func (p *process) kill() {
	_, _ = p.Process.Kill(), p.Wait() // it may have ended
}

func spawnWorker(t testing.TB, p part) *process {
	t.Helper()
	if p.Worker.Listen == "" {
		p.Worker.Listen = reserveAddress(t)
	}
	p.Worker.Metrics, p.Worker.Threads = "127.0.0.1:0", cmp.Or(p.Worker.Threads, 1)
	w := spawn(t, p)
	w.metrics, w.address = w.log.await(t, "serving metrics").Address, w.log.await(t, "listening").Address
	return w
}

// restart starts a worker that has ended, at its old address.
func (p *process) restart(t testing.TB) *process {
	t.Helper()
	return spawnWorker(t, p.part)
}

func spawnWorkers(t testing.TB, count int, config WorkerConfig) (workers []*process, addresses []string) {
	t.Helper()
	for range count {
		w := spawnWorker(t, part{Worker: config})
		workers, addresses = append(workers, w), append(addresses, w.address)
	}
	return workers, addresses
}

func (p *process) get(t testing.TB, path string) (status int, body string) {
	t.Helper()
	response, err := http.Get("http://" + p.metrics + path)
	check(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(t, err)
	return response.StatusCode, string(text)
}

func (p *process) metric(t testing.TB, name string) int64 {
	t.Helper()
	var status int
	var body string
	eventually(t, "the worker has time to answer", func() bool {
		status, body = p.get(t, "/metrics")
		return status == http.StatusOK
	})
	_, rest, _ := strings.Cut(body, "\ntroupe_worker_"+name+" ")
	digits, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseInt(digits, 10, 64)
	check(t, err)
	return value
}

// awaitTasks returns once the worker has run a few.
func (p *process) awaitTasks(t testing.TB) {
	t.Helper()
	eventually(t, "the worker runs tasks", func() bool { return p.metric(t, "tiles_computed_total") >= 3 })
}
