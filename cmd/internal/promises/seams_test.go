package promises

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// seams holds what is marked, as "package", "package.Name" or "package.Type.Member".
type seams map[string]bool

var (
	markPattern = regexp.MustCompile(`(?m)^Seam:`)
	namePattern = regexp.MustCompile(`\w+(\.\w+)*`)
)

// covers reports whether a name is marked, or whatever holds it.
func (s seams) covers(path ...string) bool {
	for i := range path {
		if s[strings.Join(path[:i+1], ".")] {
			return true
		}
	}
	return false
}

// readSource finds a package's marks and examples.
func (l *library) readSource(dir string) error {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return err
	}
	for _, path := range paths {
		if strings.HasPrefix(filepath.Base(path), "example") {
			l.examples = append(l.examples, path)
		}
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		l.seams.read(file)
	}
	return nil
}

func (s seams) read(file *ast.File) {
	pkg := file.Name.Name
	s.note(pkg, file.Doc)
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			owner := pkg
			if d.Recv != nil {
				owner += "." + namePattern.FindString(types.ExprString(d.Recv.List[0].Type))
			}
			s.note(owner+"."+d.Name.Name, d.Doc)
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				s.readSpec(pkg, spec, d.Doc)
			}
		}
	}
}

func (s seams) readSpec(pkg string, spec ast.Spec, group *ast.CommentGroup) {
	switch spec := spec.(type) {
	case *ast.ValueSpec:
		for _, name := range spec.Names {
			s.note(pkg+"."+name.Name, group, spec.Doc, spec.Comment)
		}
	case *ast.TypeSpec:
		owner := pkg + "." + spec.Name.Name
		s.note(owner, group, spec.Doc)
		if structure, ok := spec.Type.(*ast.StructType); ok {
			for _, field := range structure.Fields.List {
				for _, name := range field.Names {
					s.note(owner+"."+name.Name, field.Doc, field.Comment)
				}
			}
		}
	}
}

func (s seams) note(name string, comments ...*ast.CommentGroup) {
	if slices.ContainsFunc(comments, func(c *ast.CommentGroup) bool { return markPattern.MatchString(c.Text()) }) {
		s[name] = true
	}
}

// usedBy lists the seams in a piece of code. Since the code need not compile, it knows a member
// only by its type's name, or by the name that the manual gives to a runtime.
func (s seams) usedBy(code string) (used []string) {
	for _, name := range namePattern.FindAllString(code, -1) {
		path := strings.Split(name, ".")
		if len(path) < 2 || !token.IsExported(path[1]) {
			continue
		}
		if path[0] == "rt" {
			path[0] = "Runtime"
		}
		found := s.covers(path...)
		for seam := range s {
			found = found || strings.HasSuffix(seam, "."+path[0]+"."+path[1])
		}
		if found {
			used = append(used, name)
		}
	}
	return used
}

// shownToUsers has the code in each page of the manual that is not for contributors, and in each example.
func shownToUsers(t *testing.T, l *library) map[string]string {
	t.Helper()
	shown := map[string]string{}
	for _, p := range manual(t) {
		if slices.Contains([]string{"CONTRIBUTING.md", "CHANGELOG.md", "architecture.md"}, filepath.Base(p.path)) {
			continue
		}
		shown[p.path] = strings.Join(codePattern.FindAllString(strings.Join(p.prose, "\n"), -1), "\n")
		for _, b := range p.blocks {
			if b.language == "go" {
				shown[p.path] += "\n" + b.text
			}
		}
	}
	for _, path := range l.examples {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		shown[path] = string(text)
	}
	return shown
}

func TestUsersAreShownEveryPromisedPackageAndNoSeam(t *testing.T) {
	l, all := libraryFor(t), ""
	for path, code := range shownToUsers(t, l) {
		if used := l.seams.usedBy(code); used != nil {
			t.Errorf("%s shows these seams to users: %v", path, used)
		}
		all += code
	}
	for _, path := range l.public {
		name := filepath.Base(path)
		if !l.seams[name] && !regexp.MustCompile(`\b`+name+`\.[A-Z]|/`+name+"[`\"]").MatchString(all) {
			t.Errorf("the manual does not show %s; describe it, or mark it as a seam", path)
		}
	}
}

func TestSeamsAreKeptApart(t *testing.T) {
	const source = `package p
// Seam: for a neighbour.
type Inner struct{ A int }
type Runtime struct {
	Kept int
	Hidden int // Seam: for a neighbour.
}
// Settle settles.
//
// Seam: for a neighbour.
func (r *Runtime) Settle() {}
// Leak is no seam, though it needs one.
func Leak(Inner) {}
// Seam: for a neighbour.
const ( One = 1; Two = 2 )
`
	files, marked := token.NewFileSet(), seams{}
	file, err := parser.ParseFile(files, "", source, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := new(types.Config).Check("p", files, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	marked.read(file)
	a := apiOf(pkg, marked)
	if want := []string{"p: func Leak(Inner)", "p: type Runtime struct", "p: type Runtime field Kept int"}; !slices.Equal(a.lines, want) || !slices.Equal(a.leaks, want[:1]) {
		t.Errorf("promised %q, of which %q leak", a.lines, a.leaks)
	}
	used := marked.usedBy("p.Leak(p.Inner{}); rt.Settle(); rt.Kept; Runtime.Hidden; p.Two")
	if want := []string{"p.Inner", "rt.Settle", "Runtime.Hidden", "p.Two"}; !slices.Equal(used, want) {
		t.Errorf("found %q, want %q", used, want)
	}
}
