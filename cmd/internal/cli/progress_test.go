package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/python/stdlib"
)

// watched returns what a console gets while jobs of 1,000 tasks follow each other.
func watched(t *testing.T, c *console, jobLength time.Duration, script func(stdout io.Writer)) string {
	return watchedScript(t, c, jobLength, nil, script)
}

func watchedScript(t *testing.T, c *console, jobLength time.Duration, loop func() python.LoopProgress, script func(stdout io.Writer)) (got string) {
	synctest.Test(t, func(t *testing.T) {
		file, err := os.Create(filepath.Join(t.TempDir(), "console"))
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		c.out = file
		out, started := &consoleStream{file, c}, time.Now()
		stop := showProgress(out,
			func() actors.Progress {
				return actors.Progress{Done: int64(time.Since(started) % jobLength * 1000 / jobLength), Total: 1000}
			},
			func() actors.Stats { return actors.Stats{Jobs: 1 + int64(time.Since(started)/jobLength)} }, loop)
		script(out)
		stop()
		data, err := os.ReadFile(file.Name())
		if err != nil {
			t.Fatal(err)
		}
		got = string(data)
	})
	return got
}

func terminalOf(columns int) *console { return &console{columns: func() int { return columns }} }

func lasting(d time.Duration) func(io.Writer) { return func(io.Writer) { time.Sleep(d) } }

func TestProgressNeverMixesWithOutput(t *testing.T) {
	got := watched(t, terminalOf(61), 2500*time.Millisecond, func(stdout io.Writer) {
		for _, text := range []string{"half ", "a line\n"} {
			time.Sleep(1300 * time.Millisecond)
			if _, err := io.WriteString(stdout, text); err != nil {
				t.Error(err)
			}
		}
	})
	const bar = "[====>     ] job 1: 50% of 1,000 tasks, 2s left"
	if want := "\r" + bar + "\r\r" + strings.Repeat(" ", len(bar)) + "\rhalf a line\n"; got != want {
		t.Errorf("the terminal got %q, want %q", got, want)
	}
}

func TestShortJobsShowNoProgress(t *testing.T) {
	if got := watched(t, terminalOf(80), 900*time.Millisecond, lasting(time.Minute)); got != "" {
		t.Errorf("the terminal got %q", got)
	}
	if got := watched(t, &console{}, 9*time.Second, lasting(time.Minute)); got != "" {
		t.Errorf("the log got %q", got)
	}
}

func TestProgressInALog(t *testing.T) {
	const want = `troupe: job 1: 4% of 1,000 tasks, 4m00s left
troupe: job 1: 8% of 1,000 tasks, 3m50s left
troupe: job 1: 16% of 1,000 tasks, 3m30s left
troupe: job 1: 32% of 1,000 tasks, 2m50s left
troupe: job 1: 64% of 1,000 tasks, 1m30s left
`
	if got := watched(t, &console{}, 250*time.Second, lasting(249*time.Second)); got != want {
		t.Errorf("the log got\n%s\nwant\n%s", got, want)
	}
}

func TestProgressOfManyShortJobs(t *testing.T) {
	for source, want := range map[string]string{
		"for i in range(200):\n  for j in range(2): time.sleep(0.07)":            "job.py:2: 36% of 200 turns, 18s left",
		"for i, x in enumerate([0] * 200): time.sleep(0.14)":                     "job.py:2: 36% of 200 turns, 18s left",
		"[time.sleep(0.14) for a, b in zip(range(200), range(900))]":             "job.py:2: 36% of 200 turns, 18s left",
		"for x in (i for i in range(200)): time.sleep(0.14)":                     "job.py:2: 72 turns, 10s so far",
		"while time.monotonic() < start + 28:\n  for i in [1]: time.sleep(0.14)": "the script: 103 jobs, 11s so far",
	} {
		progress := &python.Progress{}
		got := watchedScript(t, &console{}, 100*time.Millisecond, progress.Loop, func(io.Writer) {
			options := python.Options{Name: "job.py", Modules: stdlib.Modules(), Progress: progress}
			if err := python.Run(context.Background(), "import time; start = time.monotonic()\n"+source, options); err != nil {
				t.Error(err)
			}
		})
		if lines := strings.Split(got, "\n"); len(lines) != 3 || lines[0] != "troupe: "+want {
			t.Errorf("%s\ngives\n%s\nwant two lines, from %s", source, got, want)
		}
	}
}

func TestBarFitsTheTerminal(t *testing.T) {
	job := course{name: "job 12", unit: "task", total: 1 << 40, latest: sighting{time.Time{}.Add(time.Second), 3}}
	for columns := range 120 {
		line, width := job.bar(columns, false)
		if len(line) != width || width > columns {
			t.Errorf("in %d columns: %q, said to be %d wide", columns, line, width)
		}
	}
}

func TestNoColor(t *testing.T) {
	t.Setenv("WT_SESSION", "1")
	for setting, want := range map[string]bool{"": true, "1": false} {
		t.Setenv("NO_COLOR", setting)
		c := terminalOf(80)
		c.colour = wantsColour()
		if got := watched(t, c, 4*time.Second, lasting(3*time.Second)); strings.Contains(got, "\x1b") != want {
			t.Errorf("with NO_COLOR=%s the terminal got %q", setting, got)
		}
	}
}
