package envrules

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

type listedPackage struct {
	ImportPath, Dir, Export string
	GoFiles                 []string
	DepOnly                 bool
}

// breachesIn checks the packages that match the patterns.
func breachesIn(t *testing.T, patterns ...string) (breaches []string) {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", append([]string{"list", "-deps", "-export", "-json=ImportPath,Dir,Export,GoFiles,DepOnly"}, patterns...)...)
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list %s found nothing: %v", patterns, err)
	}
	exports := make(map[string]string)
	fset := token.NewFileSet()
	config := types.Config{Importer: importer.ForCompiler(fset, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[path])
	})}
	// A package is listed after those that it imports.
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var pkg listedPackage
		if err := decoder.Decode(&pkg); err != nil {
			t.Fatal(err)
		}
		if exports[pkg.ImportPath] = pkg.Export; !pkg.DepOnly {
			breaches = append(breaches, checkPackage(t, fset, config, pkg)...)
		}
	}
	return breaches
}

func checkPackage(t *testing.T, fset *token.FileSet, config types.Config, pkg listedPackage) []string {
	t.Helper()
	// Reading the directory tells go test's cache that a new file matters.
	if _, err := os.ReadDir(pkg.Dir); err != nil {
		t.Fatal(err)
	}
	files := make([]*ast.File, len(pkg.GoFiles))
	for i, name := range pkg.GoFiles {
		var err error
		if files[i], err = parser.ParseFile(fset, filepath.Join(pkg.Dir, name), nil, parser.SkipObjectResolution); err != nil {
			t.Fatal(err)
		}
	}
	c := checker{fset: fset, info: &types.Info{
		Types: make(map[ast.Expr]types.TypeAndValue), Uses: make(map[*ast.Ident]types.Object),
	}}
	if _, err := config.Check(pkg.ImportPath, fset, files, c.info); err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		ast.Inspect(file, c.visit)
	}
	return c.breaches
}

func TestActorsReachTheWorldOnlyThroughEnv(t *testing.T) {
	for _, breach := range breachesIn(t, "../troupe/...", "../dispatcher/lifecycle") {
		t.Errorf("%s, which a seed cannot replay; go through Env, or sort the keys", breach)
	}
}

// Each line of the sample that breaks a rule says how, and no other line does.
func TestRulesCatchEveryBreach(t *testing.T) {
	source, err := os.ReadFile("testdata/sample/sample.go")
	if err != nil {
		t.Fatal(err)
	}
	breaches := breachesIn(t, "./testdata/sample")
	if want := strings.Count(string(source), "// want "); len(breaches) != want {
		t.Fatalf("got %d breaches, want %d:\n%s", len(breaches), want, strings.Join(breaches, "\n"))
	}
	for line := range strings.Lines(string(source)) {
		if _, want, ok := strings.Cut(strings.TrimSpace(line), "// want "); ok {
			if !strings.HasSuffix(breaches[0], want) {
				t.Errorf("got %q, want %q", breaches[0], want)
			}
			breaches = breaches[1:]
		}
	}
}
