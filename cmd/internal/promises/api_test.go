package promises

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"
	"testing"
)

func TestRecordedGoAPI(t *testing.T) {
	l := libraryFor(t)
	var lines []string
	for _, path := range l.public {
		pkg, err := l.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		a := apiOf(pkg, l.seams)
		for _, line := range a.leaks {
			t.Errorf("this needs a seam, so mark it as one too: %s", line)
		}
		lines = append(lines, a.lines...)
	}
	checkRecord(t, "testdata/go.txt", lines, nil)
}

// An api is a line for each thing that a program can use of a package, without the names of parameters.
type api struct {
	pkg   *types.Package
	seams seams
	// aliases has the package's own name for each internal type that it has one for.
	aliases map[string]string
	lines   []string
	// leaks are the lines that mention a seam.
	leaks []string
}

func apiOf(pkg *types.Package, marked seams) *api {
	a := &api{pkg: pkg, seams: marked, aliases: map[string]string{}}
	for _, name := range pkg.Scope().Names() {
		if alias, ok := pkg.Scope().Lookup(name).(*types.TypeName); ok && alias.Exported() && isInternalAlias(alias) {
			a.aliases[a.text(types.Unalias(alias.Type()))] = name
		}
	}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() || marked.covers(pkg.Name(), name) {
			continue
		}
		switch object := object.(type) {
		case *types.Const:
			a.add("const %s %s = %s", name, a.text(object.Type()), object.Val().ExactString())
		case *types.Var:
			a.add("var %s %s", name, a.text(object.Type()))
		case *types.Func:
			a.add("func %s%s%s", name, a.typeParameters(object.Signature().TypeParams()), a.signature(object.Signature()))
		case *types.TypeName:
			a.addType(object)
		}
	}
	return a
}

func isInternalAlias(object *types.TypeName) bool {
	return object.IsAlias() && strings.Contains(types.Unalias(object.Type()).String(), "/internal/")
}

func (a *api) add(format string, args ...any) {
	line := strings.TrimPrefix(a.pkg.Path(), module+"/") + ": " + fmt.Sprintf(format, args...)
	a.lines = append(a.lines, line)
	// The last argument is the type or signature, in which the package's own names are bare.
	for _, name := range namePattern.FindAllString(fmt.Sprint(args[len(args)-1]), -1) {
		if a.seams.covers(strings.Split(name, ".")...) && strings.Contains(name, ".") || a.seams.covers(a.pkg.Name(), name) {
			a.leaks = append(a.leaks, line)
		}
	}
}

func (a *api) addType(object *types.TypeName) {
	name, declared := object.Name(), object.Name()
	if generic, ok := object.Type().(interface{ TypeParams() *types.TypeParamList }); ok {
		declared += a.typeParameters(generic.TypeParams())
	}
	// Users cannot name an internal type, so an alias of one promises only its members.
	if target := types.Unalias(object.Type()); object.IsAlias() && !isInternalAlias(object) {
		a.add("type %s = %s", declared, a.text(target))
		return
	}
	switch under := object.Type().Underlying().(type) {
	case *types.Struct:
		a.add("type %s struct", declared)
		for field := range under.Fields() {
			if field.Exported() && !a.seams.covers(a.pkg.Name(), name, field.Name()) {
				a.add("type %s field %s %s", name, field.Name(), a.text(field.Type()))
			}
		}
	case *types.Interface:
		a.add("type %s interface { %s }", declared, strings.Join(a.obligations(under), "; "))
	default:
		a.add("type %s %s", declared, a.text(under))
	}
	for _, receiver := range []types.Type{object.Type(), types.NewPointer(object.Type())} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if f := method.Obj(); !f.Exported() || a.seams.covers(a.pkg.Name(), name, f.Name()) {
				continue
			} else if receiver == object.Type() {
				a.add("type %s method %s%s", name, f.Name(), a.signature(method.Type().(*types.Signature)))
			} else if types.NewMethodSet(object.Type()).Lookup(f.Pkg(), f.Name()) == nil {
				a.add("type %s pointer method %s%s", name, f.Name(), a.signature(method.Type().(*types.Signature)))
			}
		}
	}
}

// obligations is what a user's type needs to implement an interface. A new method would break that type.
func (a *api) obligations(t *types.Interface) []string {
	var needs []string
	for method := range t.Methods() {
		if !method.Exported() {
			return []string{"sealed"}
		}
		needs = append(needs, method.Name())
	}
	for embedded := range t.EmbeddedTypes() {
		if !t.IsMethodSet() {
			needs = append(needs, a.text(embedded))
		}
	}
	return slices.Sorted(slices.Values(needs))
}

func (a *api) typeParameters(list *types.TypeParamList) string {
	var words []string
	for p := range list.TypeParams() {
		words = append(words, p.Obj().Name()+" "+a.text(p.Constraint()))
	}
	if words == nil {
		return ""
	}
	return "[" + strings.Join(words, ", ") + "]"
}

func (a *api) signature(s *types.Signature) string {
	list := func(tuple *types.Tuple) (words []string) {
		for v := range tuple.Variables() {
			words = append(words, a.text(v.Type()))
		}
		return words
	}
	params, results := list(s.Params()), strings.Join(list(s.Results()), ", ")
	if last := len(params) - 1; s.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	if s.Results().Len() > 1 {
		results = "(" + results + ")"
	}
	return strings.TrimSpace("(" + strings.Join(params, ", ") + ") " + results)
}

func (a *api) text(t types.Type) string {
	if s, ok := t.(*types.Signature); ok {
		return "func" + a.signature(s)
	}
	text := types.TypeString(t, func(p *types.Package) string {
		if p == a.pkg {
			return ""
		}
		return p.Name()
	})
	return namePattern.ReplaceAllStringFunc(text, func(name string) string { return cmp.Or(a.aliases[name], name) })
}
