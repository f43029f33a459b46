package numpy

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/python/stdlib"
)

func start(t testing.TB, config actors.Config) *actors.Runtime {
	t.Helper()
	rt, err := actors.Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { rt.Close() })
	return rt
}

// run returns what a script prints.
func run(t testing.TB, rt *actors.Runtime, source string) (string, error) {
	var out strings.Builder
	ctx, modules := Attach(t.Context(), rt, 0)
	err := python.Run(ctx, source, python.Options{Name: "job.py", Stdout: &out, Stderr: &out, Modules: slices.Concat(stdlib.Modules(), modules)})
	return out.String(), err
}

// readAll maps the names of the files that match a pattern to their text.
func readAll(t testing.TB, pattern string) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	texts := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[filepath.Base(path)] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	if len(texts) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	return texts
}

// TestCases compares with NumPy's answers, which testdata/record.py records.
func TestCases(t *testing.T) { checkCases(t, "*", actors.Config{}) }

// TestCasesInSmallTiles takes the functions that work in stages across many edges of tiles.
func TestCasesInSmallTiles(t *testing.T) {
	if testing.Short() {
		t.Skip("the same cases run in whole tiles")
	}
	for _, name := range []string{"functions", "views", "sorting", "linalg", "ndimage", "edges", "complex", "times", "signal"} {
		t.Run(name, func(t *testing.T) { checkCases(t, name, actors.Config{Tile: 56}) })
	}
	t.Run("splines", func(t *testing.T) { checkCases(t, "splines", actors.Config{Tile: 2048}) })
}

func checkCases(t *testing.T, pattern string, config actors.Config) {
	prelude, files := readAll(t, "testdata/prelude.py")["prelude.py"], readAll(t, "testdata/cases/"+pattern+".txt")
	t.Chdir(t.TempDir())
	rt := start(t, config)
	for name, text := range files {
		t.Run(name, func(t *testing.T) {
			for record := range strings.SplitSeq(strings.ReplaceAll(text, "\n\t", "\x00"), "\n") {
				line, want, ok := strings.Cut(record, "\x00")
				if !ok {
					continue
				}
				statements := strings.Split(line, " ; ")
				statements[len(statements)-1] = "show(" + statements[len(statements)-1] + ")"
				got, err := run(t, rt, prelude+strings.Join(statements, "\n"))
				if e, ok := errors.AsType[*python.Exception](err); ok {
					got = e.Type().Name[strings.LastIndex(e.Type().Name, ".")+1:]
				}
				if got, want := strings.TrimRight(got, "\n"), strings.ReplaceAll(want, "\x00", "\n"); got != want {
					t.Errorf("%s\n got: %s\nwant: %s\nerror: %v", line, got, want, err)
				}
			}
		})
	}
}

// TestJobs runs whole scripts of the kind that NumPy's users write.
func TestJobs(t *testing.T) {
	scripts, outputs := readAll(t, "testdata/jobs/*.py"), readAll(t, "testdata/jobs/*.out")
	t.Chdir(t.TempDir())
	rt := start(t, actors.Config{})
	for name, source := range scripts {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && name > "c" {
				t.Skip("the first jobs are enough for a short run")
			}
			got, err := run(t, rt, source)
			if diff := cmp.Diff(outputs[strings.TrimSuffix(name, ".py")+".out"], got); diff != "" || err != nil {
				t.Errorf("error %v; output (-python +troupe):\n%s", err, diff)
			}
		})
	}
}
