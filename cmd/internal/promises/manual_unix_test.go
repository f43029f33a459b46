//go:build unix

package promises

import (
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestManualsExamples(t *testing.T) {
	l, inputs := libraryFor(t), t.TempDir()
	shell(t, inputs, "inputs.sh", `source "$REPO/cmd/internal/promises/testdata/inputs.sh"`)
	for _, p := range manual(t) {
		t.Run(filepath.Base(p.path), func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(inputs)); err != nil {
				t.Fatal(err)
			}
			for _, b := range p.blocks {
				b.try(t, dir, l)
			}
		})
	}
}

func (b block) try(t *testing.T, dir string, l *library) {
	save := func(name string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(b.text), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	if setup := b.notes["setup"]; setup != "" {
		shell(t, dir, b.place, setup)
	}
	switch {
	case b.notes["not run"] != "":
	case b.notes["file"] != "":
		save(strings.TrimSpace(b.notes["file"]))
	case b.language == "sh":
		shell(t, dir, b.place, b.text)
	case b.language == "python":
		b.text = "import numpy as np, troupe\n" + b.text
		save("block.py")
		shell(t, dir, b.place, "troupe run block.py")
	case b.language == "go" && strings.HasPrefix(b.text, "package main\n"):
		save("main.go")
		shell(t, dir, b.place, `go build -C "$REPO" -o "$PWD/main" "$PWD/main.go"; ./main`)
	case b.language == "go":
		if err := l.check(b.text, b.notes["given"]); err != nil {
			t.Errorf("%s: %v", b.place, err)
		}
	}
}

var (
	localPattern  = regexp.MustCompile(`(\w+://)?(127\.0\.0\.\d+|localhost)\b(:\d+)?|unix://`)
	remotePattern = regexp.MustCompile(`://|@latest|\w:\d{4,5}\b`)
)

// shell runs commands, and then stops any servers that they have started.
func shell(t *testing.T, dir, place, commands string) {
	t.Helper()
	if remotePattern.MatchString(localPattern.ReplaceAllString(commands, "")) {
		t.Errorf("%s names another host; use 127.0.0.1, or put <!-- not run: REASON --> before it", place)
		return
	}
	repo, err := filepath.Abs(checkout)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	const stopServers = `trap 'kill $(jobs -p) 2>/dev/null && wait || true' EXIT` + "\n"
	cmd := exec.CommandContext(ctx, "bash", "-e", "-c", stopServers+commands)
	cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Setpgid: true}
	cmd.Env = append(cmd.Environ(), "REPO="+repo)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 5 * time.Second
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%s: %v\n%s\n%s", place, err, commands, out)
	}
}

// check type-checks a piece of Go, as declarations or else as a function's body. It may leave things unused.
func (l *library) check(piece, given string) error {
	const common = "var (ctx context.Context; rt *actors.Runtime; x expr.Array)\n"
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", "package p\n"+piece+given+common, 0)
	if err != nil {
		file, err = parser.ParseFile(files, "", "package p; func _() error {\n"+piece+"return nil }\n"+given+common, 0)
	}
	if err != nil {
		return err
	}
	imports, seen := &ast.GenDecl{Tok: token.IMPORT}, map[string]bool{}
	for _, name := range file.Unresolved { //nolint:staticcheck // The parser's guess is enough to find the names of packages.
		if path := l.byName[name.Name]; path != "" && !seen[path] && len(file.Imports) == 0 {
			seen[path] = true
			imports.Specs = append(imports.Specs, &ast.ImportSpec{Path: &ast.BasicLit{Kind: token.STRING, Value: `"` + path + `"`}})
		}
	}
	file.Decls = append([]ast.Decl{imports}, file.Decls...)
	var faults []error
	config := types.Config{Importer: l, Error: func(err error) {
		if !strings.Contains(err.Error(), "and not used") {
			faults = append(faults, err)
		}
	}}
	_, _ = config.Check("p", files, []*ast.File{file}, nil) // its error is the first of the faults
	return errors.Join(faults...)
}

func TestWrongGoIsCaught(t *testing.T) {
	l := libraryFor(t)
	for piece, ok := range map[string]bool{
		"y := x.Sum()\n": true,
		"func f() expr.Array { return x.Sum() }\n": true,
		"y := x.Total()\n":                         false,
		"rt.Glom(x)\n":                             false,
		"y := (\n":                                 false,
	} {
		if err := l.check(piece, ""); (err == nil) != ok {
			t.Errorf("%q: got %v", piece, err)
		}
	}
}
