package python_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/python/stdlib"
)

// The answers in testdata are CPython's; testdata/record.py writes them.

func run(t testing.TB, source string) (string, error) {
	var out strings.Builder
	err := python.Run(t.Context(), source, python.Options{Name: "job.py", Stdout: &out, Stderr: &out, Modules: stdlib.Modules()})
	return out.String(), err
}

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func importAll(th *python.Thread) error {
	for _, m := range stdlib.Modules() {
		module, err := th.Import(m.Name)
		if err != nil {
			return err
		}
		th.SetGlobal(m.Name, module)
	}
	return nil
}

func TestExpressionsMatchCPython(t *testing.T) {
	for line := range strings.Lines(read(t, "testdata/expressions.txt")) {
		source, want, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "  =>  ")
		var got string
		err := python.Eval(t.Context(), source, python.Options{
			Modules: stdlib.Modules(),
			Start:   importAll,
			Finish: func(th *python.Thread, result python.Value) (err error) {
				got, err = th.Repr(result)
				return err
			},
		})
		if e, ok := errors.AsType[*python.Exception](err); ok {
			message, _ := e.Str(nil)
			got = e.Type().ShortName() + ": " + message
		}
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestScriptsMatchCPythonHoweverSaved(t *testing.T) {
	scripts, _ := filepath.Glob("testdata/scripts/*.py")
	if len(scripts) == 0 {
		t.Fatal("found no scripts")
	}
	for _, script := range scripts {
		source, want := read(t, script), read(t, strings.TrimSuffix(script, ".py")+".out")
		for form, saved := range map[string]string{
			"plain":            source,
			"windows":          "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n"),
			"tabs":             strings.ReplaceAll(source, "    ", "\t"),
			"no final newline": strings.TrimSpace(source),
			"stray spaces":     strings.ReplaceAll(source, "\n\n", "  \n \t\n") + "  ",
		} {
			t.Run(filepath.Base(script)+"/"+form, func(t *testing.T) {
				t.Chdir(t.TempDir())
				if got, err := run(t, saved); got != want || err != nil {
					t.Errorf("got error %v and\n%s\nwant\n%s", err, got, want)
				}
			})
		}
	}
}
