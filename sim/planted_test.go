package sim_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/sim"
)

// plantedVariable names the bug that is switched on, in a build that has them all.
const plantedVariable = "TROUPE_PLANTED_BUG"

// A plantedBug is code that goes before a line of the actors' source, where
// "planted" is true while the bug is on.
type plantedBug struct {
	name, file, line, code string
	scene                  string
	faults                 []sim.Kind
	caughtAs               error
}

var plantedBugs = []plantedBug{
	{
		name: "a lost retry", file: "link/link.go", line: "for _, e := range l.unacknowledged[:min(",
		code:  "if planted { l.stalled = 0; return }",
		scene: "covariance", faults: []sim.Kind{sim.Loss}, caughtAs: sim.ErrHang,
	},
	{
		name: "a duplicate counted twice", file: "link/link.go", line: "l.owesAck = true",
		code:  "if planted && e.Sequence <= l.received && e.Frame == nil && e.Notes == nil { l.Refund(e.Credit) }",
		scene: "covariance", faults: []sim.Kind{sim.Duplicate}, caughtAs: sim.ErrLeak,
	},
	{
		name: "a tile released early", file: "memory/pool.go", line: "b.pins++",
		code:  "if planted && b.data != nil { p.unback(b); p.back(b) }",
		scene: "transpose", caughtAs: sim.ErrBits,
	},
	{
		name: "partial results combined in arrival order", file: "dataflow/tile.go", line: "t.inputs[m.input] = m.entry",
		code:  "if planted && len(t.node.Inputs) == 1 && t.node.Tasks == 1 { m.input = slices.Index(t.inputs, nil) }",
		scene: "reduction", faults: []sim.Kind{sim.Delay}, caughtAs: sim.ErrBits,
	},
	{
		name: "a task admitted without room", file: "memory/pool.go", line: "return p.used+need <= p.room",
		code:  "if planted { return true }",
		scene: "spill", caughtAs: sim.ErrBudget,
	},
	{
		name: "a failed spill taken for a success", file: "memory/spill.go", line: "p.spilling -= bytes",
		code:  "if planted { err = nil }",
		scene: "spill", faults: []sim.Kind{sim.FullDisk}, caughtAs: sim.ErrLost,
	},
	{
		name: "a failed write that is not tried again", file: "failure.go", line: "for range storeTries {",
		code:  "if planted { _ = write(); return nil }",
		scene: "spill", faults: []sim.Kind{sim.FailedWrite}, caughtAs: sim.ErrLost,
	},
	{
		name: "a node actor that is never stopped", file: "dataflow/attempt.go", line: "a.worker.Actors.Stop(n.pid)",
		code:  "if planted { continue }",
		scene: "covariance", caughtAs: sim.ErrLeak,
	},
}

// plant returns an overlay for go build, with every bug in the actors' source.
func plant(t *testing.T) (overlay string) {
	t.Helper()
	dir, replace := t.TempDir(), map[string]string{}
	for _, bug := range plantedBugs {
		original, _ := filepath.Abs(filepath.Join("../actors/internal/troupe", bug.file))
		source, err := os.ReadFile(cmp.Or(replace[original], original))
		if err != nil || bytes.Count(source, []byte(bug.line)) != 1 {
			t.Fatalf("%s: %s should have one %q; error %v", bug.name, bug.file, bug.line, err)
		}
		if replace[original] == "" {
			source = bytes.Replace(source, []byte("import (\n"), []byte("import (\n\"os\"\n"), 1)
		}
		code := fmt.Sprintf("if planted := os.Getenv(%q) == %q; true { %s }\n", plantedVariable, bug.name, bug.code)
		replace[original] = filepath.Join(dir, strings.ReplaceAll(bug.file, "/", "_"))
		write(t, replace[original], bytes.Replace(source, []byte(bug.line), []byte(code+bug.line), 1))
	}
	text, _ := json.Marshal(map[string]map[string]string{"Replace": replace})
	write(t, filepath.Join(dir, "overlay.json"), text)
	return filepath.Join(dir, "overlay.json")
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

// The test builds itself again with the bugs planted, and has that build hunt them.
func TestCheckersCatchPlantedBugs(t *testing.T) {
	if _, inside := os.LookupEnv(plantedVariable); !inside {
		if testing.Short() {
			t.Skip("builds the actors again")
		}
		hunt := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-count=1", "-v", "-overlay", plant(t), "-run", "^"+t.Name()+"$", ".")
		hunt.Env = append(os.Environ(), plantedVariable+"=")
		out, err := hunt.CombinedOutput()
		if t.Logf("%s", out); err != nil || strings.Count(string(out), "    --- PASS") != len(plantedBugs) {
			t.Errorf("not every bug was caught: %v", err)
		}
		return
	}
	all := scenes(t)
	for _, bug := range plantedBugs {
		t.Run(bug.name, func(t *testing.T) {
			s := all[slices.IndexFunc(all, func(s scene) bool { return s.name == bug.scene })]
			// The first run is the reference, which is spared.
			runs := 0
			_, err := sim.Run(t.Context(), sim.Config{Runtime: s.runtime, Seeds: 20, Faults: bug.faults},
				func(ctx context.Context, rt *actors.Runtime) error {
					if runs++; runs == 2 {
						t.Setenv(plantedVariable, bug.name)
					}
					return s.job(ctx, rt)
				})
			if t.Log(err); !errors.Is(err, bug.caughtAs) {
				t.Errorf("want %v", bug.caughtAs)
			}
		})
	}
}
