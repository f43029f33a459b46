package python_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/python/stdlib"
)

func runProject(t *testing.T, folder string) (string, error) {
	var out strings.Builder
	name := strings.TrimPrefix(folder+"/main.py", "./")
	err := python.Run(t.Context(), read(t, name), python.Options{Name: name, Folder: folder, Stdout: &out, Modules: stdlib.Modules()})
	return out.String(), err
}

func TestProjectMatchesCPython(t *testing.T) {
	got, err := runProject(t, "testdata/project")
	if want := read(t, "testdata/project/main.out"); got != want || err != nil {
		t.Errorf("got error %v and\n%s\nwant\n%s", err, got, want)
	}
}

func TestErrorsNameTheProjectsFiles(t *testing.T) {
	for _, tc := range []struct{ name, main, helpers, out, want string }{
		{"while running", "import helpers\nhelpers.f(0)", "def f(x):\n    return 1 / x", "started\n", `Traceback (most recent call last):
  main.py:3:9, in <module>
    helpers.f(0)
            ^
  helpers.py:2:14, in f
    return 1 / x
             ^
helpers.py:2:14: ZeroDivisionError`},
		{"while loading", "import helpers", "x = 1\ny = z", "started\n", "import helpers\n           ^\n  helpers.py:2:5, in <module>"},
		{"syntax", "import helpers", "x = 1\ny = = 2", "", "    y = = 2\n        ^\nhelpers.py:2:5: SyntaxError"},
		{"syntax, though optional", "try: import helpers\nexcept ImportError: pass", "y = = 2", "", "helpers.py:1:5: SyntaxError"},
		{"refusal", "import helpers", "import pandas", "", "helpers.py:1:8: ModuleNotFoundError"},
		{"refusal in a function", "import helpers\nhelpers.f(0)\nprint('on')\ntry: helpers.f(1)\nexcept Exception: pass",
			"def f(x):\n    if x: import pandas", "started\non\n", "helpers.py:2:18: ModuleNotFoundError"},
		{"misspelt member", "from helpers import totl", "total = 1", "started\n", "name 'totl' from 'helpers'. Did you mean 'total'?"},
		{"not a package", "import helpers.inner", "", "", "main.py:2:8: ModuleNotFoundError: No module named 'helpers.inner'"},
		{"relative in the script", "from . import helpers", "", "", "main.py:2:15: ImportError: attempted relative import with no known"},
		{"not in the longer path", "import sys\nsys.path.append('x')\nimport other", "", "started\n", "main.py:4:8: ModuleNotFoundError"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			files := fstest.MapFS{"main.py": {Data: []byte("print('started')\n" + tc.main)}, "helpers.py": {Data: []byte(tc.helpers)}}
			if err := os.CopyFS(".", files); err != nil {
				t.Fatal(err)
			}
			out, err := runProject(t, ".")
			e, ok := errors.AsType[*python.Exception](err)
			if !ok {
				t.Fatalf("got %v, want an exception", err)
			}
			if got := e.Traceback() + e.Error(); out != tc.out || !strings.Contains(got, tc.want) {
				t.Errorf("printed %q and gave\n%s\nwant %q and\n%s", out, got, tc.out, tc.want)
			}
		})
	}
}
