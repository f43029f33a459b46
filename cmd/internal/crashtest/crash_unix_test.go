//go:build unix

package crashtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/cmd/internal/cli"
)

var (
	kills = flag.Int("kills", 6, "how many runs to kill")
	rows  = flag.Int("rows", 1024, "the size of the job")
	steps = flag.Int("steps", 12, "the length of the job")
)

// asTroupe makes the test binary the troupe binary.
const asTroupe = "CRASHTEST_AS_TROUPE"

func TestMain(m *testing.M) {
	if os.Getenv(asTroupe) != "" {
		os.Exit(cli.Main())
	}
	os.Exit(m.Run())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A folder has a job's output, figures and checkpoint.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) command(t *testing.T, flags ...string) *exec.Cmd {
	args := append([]string{"run", "--tile", "256KiB", "--checkpoint", f.path("state"), "--stats", f.path("stats.json")}, flags...)
	args = append(args, "testdata/job.py", f.path("out.npy"), strconv.Itoa(*rows), strconv.Itoa(*steps))
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), asTroupe+"=1", "TMPDIR="+string(f)), t.Output()
	return cmd
}

// An outcome is what a whole run gave.
type outcome struct {
	printed, saved []byte
	stats          actors.Stats
	took           time.Duration
}

func (f folder) finish(t *testing.T, flags ...string) (o outcome) {
	t.Helper()
	began := time.Now()
	var err error
	o.printed, err = f.command(t, flags...).Output()
	check(t, err)
	o.took = time.Since(began)
	o.saved, err = os.ReadFile(f.path("out.npy"))
	check(t, err)
	text, err := os.ReadFile(f.path("stats.json"))
	check(t, err)
	check(t, json.Unmarshal(text, &o.stats))
	return o
}

// resume finishes a stopped run on other workers, and checks it against one that was never stopped.
func (f folder) resume(t *testing.T, want outcome) outcome {
	t.Helper()
	if saved, err := os.ReadFile(f.path("out.npy")); !errors.Is(err, fs.ErrNotExist) && !bytes.Equal(saved, want.saved) {
		t.Fatalf("the stopped run left %d wrong bytes under the output's name; error %v", len(saved), err)
	}
	got := f.finish(t, "--workers", "2")
	if !bytes.Equal(got.printed, want.printed) || !bytes.Equal(got.saved, want.saved) {
		t.Fatalf("the resumed run differs; it printed\n%s\nin place of\n%s", got.printed, want.printed)
	}
	entries, err := os.ReadDir(string(f))
	check(t, err)
	for _, entry := range entries {
		if strings.Contains(entry.Name(), "out.npy") && entry.Name() != "out.npy" {
			t.Errorf("%s is left over", entry.Name())
		}
	}
	return got
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("starts many processes")
	}
}

func TestAKilledRunResumesToTheSameBits(t *testing.T) {
	skipIfShort(t)
	want, random := folder(t.TempDir()).finish(t), rand.New(rand.NewPCG(1, 1))
	for range *kills {
		f, share := folder(t.TempDir()), random.Float64()
		cmd := f.command(t)
		check(t, cmd.Start())
		time.Sleep(time.Duration(share * float64(want.took)))
		_ = cmd.Process.Kill() // it may have ended already
		_ = cmd.Wait()
		got := f.resume(t, want)
		t.Logf("killed at %.0f%% of %v, it computed %d of %d tiles again",
			100*share, want.took.Round(time.Millisecond), got.stats.TilesComputed, want.stats.TilesComputed)
	}
}

func TestAnInterruptedRunSavesItsWork(t *testing.T) {
	skipIfShort(t)
	want, f := folder(t.TempDir()).finish(t), folder(t.TempDir())
	cmd := f.command(t)
	printed, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	for lines, next := 0, make([]byte, 1); lines < *steps/2; lines += bytes.Count(next, []byte("\n")) {
		_, err = printed.Read(next)
		check(t, err)
	}
	check(t, cmd.Process.Signal(syscall.SIGINT))
	if err := cmd.Wait(); err == nil {
		t.Skip("the run ended before the signal came")
	} else if cmd.ProcessState.ExitCode() != 130 {
		t.Fatalf("got %v, want status 130", err)
	}
	if got := f.resume(t, want); got.stats.TilesComputed > want.stats.TilesComputed*7/8 {
		t.Errorf("it computed %d of %d tiles again", got.stats.TilesComputed, want.stats.TilesComputed)
	}
}
