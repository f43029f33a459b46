package promises

import (
	"go/ast"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// Checking types from source finds what a build would, in a tenth of the time.
func TestSourceIsSoundOnOtherSystems(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads the source of every dependency")
	}
	for _, target := range []string{"darwin/arm64", "linux/arm64", "windows/amd64"} {
		t.Run(target, func(t *testing.T) {
			system, architecture, _ := strings.Cut(target, "/")
			own, err := packages.Load(&packages.Config{
				Mode: packages.LoadSyntax&^packages.NeedTypesInfo | packages.NeedDeps,
				Env:  append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture),
			}, module+"/...")
			if err != nil || len(own) == 0 {
				t.Fatalf("loaded %d packages: %v", len(own), err)
			}
			for p := range packages.Postorder(own) {
				for _, err := range p.Errors {
					t.Error(err)
				}
			}
			for _, p := range own {
				checkBodies(t, p)
			}
		})
	}
}

// The type checker takes a function without a body to be written in assembly.
func checkBodies(t *testing.T, p *packages.Package) {
	t.Helper()
	if slices.ContainsFunc(p.OtherFiles, func(name string) bool { return filepath.Ext(name) == ".s" }) {
		return
	}
	for _, file := range p.Syntax {
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Body == nil {
				t.Errorf("%s: %s has no body, and its package no assembly", p.Fset.Position(f.Pos()), f.Name)
			}
		}
	}
}
