package promises

import (
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/cmd/internal/numpy"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/python/stdlib"
)

// specimens has a value of each type that no module names, or whose values have attributes.
const specimens = `(np.zeros(1), np.float64(0), np.dtype(int), np.add, np.random.default_rng(0), open("doc.go"))`

func TestRecordedScriptFunctions(t *testing.T) {
	rt, err := actors.Start(actors.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer rt.Close()
	ctx, modules := numpy.Attach(t.Context(), rt, 0)
	modules = append(modules, stdlib.Modules()...)
	var v vocabulary
	v.addMembers("builtins", python.Builtins())
	err = python.Eval(ctx, specimens, python.Options{
		Modules: modules,
		Start: func(th *python.Thread) error {
			for _, m := range modules {
				v.addMembers(m.Name, m.Load(th))
			}
			np, err := th.Import("numpy")
			th.SetGlobal("np", np)
			return err
		},
		Finish: func(_ *python.Thread, values python.Value) error {
			for _, value := range values.(python.Tuple) {
				v.addSpecimen(value)
			}
			return nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	checkRecord(t, "testdata/scripts.txt", v, acceptsEveryCall)
}

// A vocabulary is a line for each name that scripts can use, with its parameters if it is a function.
type vocabulary []string

func (v *vocabulary) addMembers(owner string, members python.Members) {
	for name, value := range members {
		v.add(owner+"."+name, value)
	}
}

func (v *vocabulary) add(name string, value python.Value) {
	switch value := value.(type) {
	case interface{ Signature() string }:
		_, parameters, _ := strings.Cut(value.Signature(), "(")
		*v = append(*v, name+"("+strings.Join(strings.Fields(parameters), " "))
	case *python.Type:
		if *v = append(*v, name); value.New != nil {
			v.add(name, value.New)
		}
		v.addMethods(name, value)
	default:
		*v = append(*v, name)
	}
}

func (v *vocabulary) addMethods(owner string, t *python.Type) {
	for name, method := range t.Methods {
		v.add(owner+"."+name, method)
	}
	v.addMembers(owner, t.Statics)
}

func (v *vocabulary) addSpecimen(value python.Value) {
	v.addMethods(value.Type().Name, value.Type())
	if named, ok := value.(interface{ AttrNames() []string }); ok {
		for _, name := range named.AttrNames() {
			*v = append(*v, value.Type().Name+"."+name)
		}
	}
}

// acceptsEveryCall reports whether a function differs from its old self only by what is optional.
func acceptsEveryCall(now, old string) bool {
	name, positional, keywords := parseFunction(now)
	oldName, oldPositional, oldKeywords := parseFunction(old)
	if name != oldName || len(positional) < len(oldPositional) {
		return false
	}
	for i, p := range oldPositional {
		if positional[i] != p && positional[i] != p+"?" {
			return false
		}
	}
	added := slices.Concat(positional[len(oldPositional):], keywords)
	for _, p := range oldKeywords {
		i := slices.IndexFunc(added, func(q string) bool { return q == p || q == p+"?" })
		if i < 0 {
			return false
		}
		added = slices.Delete(added, i, i+1)
	}
	return !slices.ContainsFunc(added, func(p string) bool { return !strings.ContainsAny(p, "?*") })
}

func parseFunction(line string) (name string, positional, keywords []string) {
	name, list, _ := strings.Cut(line, "(")
	words := strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(", )", r) })
	star := slices.IndexFunc(words, func(word string) bool { return word[0] == '*' })
	if star < 0 {
		return name, words, nil
	}
	return name, words[:star], slices.DeleteFunc(words[star:], func(word string) bool { return word == "*" })
}
