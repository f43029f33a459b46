package numpy

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles/variates"
)

// TestGoHasEveryFunction finds the Go counterpart of each row, and wants an example of package expr to use it.
func TestGoHasEveryFunction(t *testing.T) {
	listed, shown, byLetters := listedCounterparts(t), namesInExamples(t), map[string]string{}
	for name := range shown {
		byLetters[strings.ToLower(name)] = name
	}
	unused := map[string]bool{}
	for _, entry := range listed {
		unused[entry.text] = true
	}
	for _, tab := range allTables() {
		for _, r := range tab.rows {
			entry, isListed := listed[tab.name+"."+r.name()]
			delete(unused, entry.text)
			_, notSampler := variates.Find(r.name(), false, 0)
			switch {
			case isListed:
			case r.isUfunc && expr.Ufuncs()[r.name()] > 0:
				entry.goNames = []string{"Apply"}
			case strings.HasPrefix(tab.name, "numpy.random") && notSampler == nil:
				entry.goNames = []string{"Draw"}
			case byLetters[strings.ReplaceAll(r.name(), "_", "")] == "":
				t.Errorf("%s.%s has no Go counterpart with an example; add one to plans/expr, or a line to testdata/counterparts.txt", tab.name, r.name())
			}
			for _, name := range entry.goNames {
				if !shown[name] {
					t.Errorf("%s.%s is %s in Go, which no example of plans/expr uses", tab.name, r.name(), name)
				}
			}
		}
	}
	for _, text := range slices.Sorted(maps.Keys(unused)) {
		t.Errorf("testdata/counterparts.txt lists a function that scripts lack: %s", text)
	}
}

// A counterpart has no Go names if a reason stands in their place.
type counterpart struct {
	goNames []string
	text    string
}

func listedCounterparts(t *testing.T) map[string]counterpart {
	listed := map[string]counterpart{}
	var section string
	for line := range strings.SplitSeq(readAll(t, "testdata/counterparts.txt")["counterparts.txt"], "\n") {
		if strings.HasPrefix(line, "[") {
			section = line
		}
		goNames, functions, isEntry := strings.Cut(line, ": ")
		if !isEntry || line[0] == '#' {
			continue
		} else if line[0] == '(' {
			goNames = ""
		}
		for module := range strings.FieldsSeq(strings.Trim(section, "[]")) {
			for function := range strings.FieldsSeq(functions) {
				listed[module+"."+function] = counterpart{strings.Fields(goNames), section + " " + function}
			}
		}
	}
	return listed
}

// namesInExamples has what the examples of package expr call or construct. They are compiled and run there.
func namesInExamples(t *testing.T) map[string]bool {
	names := map[string]bool{}
	note := func(n ast.Node) bool {
		var used ast.Expr
		switch n := n.(type) {
		case *ast.CallExpr:
			used = n.Fun
		case *ast.CompositeLit:
			used = n.Type
		}
		if selector, ok := used.(*ast.SelectorExpr); ok {
			names[selector.Sel.Name] = true
		}
		return true
	}
	for name, text := range readAll(t, "../../../plans/expr/*_test.go") {
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && strings.HasPrefix(f.Name.Name, "Example") {
				ast.Inspect(f, note)
			}
		}
	}
	return names
}
