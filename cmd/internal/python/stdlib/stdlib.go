// Package stdlib has the parts of Python's standard library that scripts may
// import. What is here behaves as in CPython 3.12; what is not is refused.
package stdlib

import (
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
)

type (
	thread = python.Thread
	value  = python.Value
)

// Modules returns the standard modules. Each is built when a script first uses it.
func Modules() []python.Module {
	return []python.Module{
		{Name: "__future__", Load: loadFuture},
		{Name: "bisect", Load: loadBisect},
		{Name: "collections", Load: loadCollections},
		{Name: "collections.abc", Load: annotations("Callable Generator Iterable Iterator Mapping Sequence")},
		{Name: "copy", Load: python.Copy},
		{Name: "dataclasses", Load: python.Dataclasses},
		{Name: "functools", Load: loadFunctools},
		{Name: "glob", Load: loadGlob},
		{Name: "heapq", Load: loadHeapq},
		{Name: "itertools", Load: loadItertools},
		{Name: "json", Load: loadJSON},
		{Name: "math", Load: loadMath},
		{Name: "numpy.typing", Load: annotations("ArrayLike DTypeLike NDArray")},
		{Name: "operator", Load: loadOperator},
		{Name: "os", Load: loadOS},
		{Name: "os.path", Load: loadOSPath},
		{Name: "pathlib", Load: loadPathlib},
		{Name: "random", Load: loadRandom},
		{Name: "sys", Load: loadSys},
		{Name: "time", Load: loadTime},
		{Name: "types", Load: loadTypes},
		{Name: "typing", Load: loadTyping},
		{Name: "warnings", Load: loadWarnings},
	}
}

// loadFuture has the features that are always on, or that change nothing here.
func loadFuture(*thread) python.Members {
	members := python.Members{}
	for _, name := range []string{
		"absolute_import", "annotations", "division", "print_function", "unicode_literals", "with_statement",
	} {
		members[name] = python.None
	}
	return members
}

func loadTyping(th *thread) python.Members {
	members := annotations(`Any Callable Dict Final Generator Iterable Iterator List Literal Mapping
		Optional Sequence Set Tuple Type TypeAlias Union`)(th)
	members["TYPE_CHECKING"] = python.Bool(false)
	return members
}

// annotations returns the loader of a module whose names serve only as annotations.
func annotations(names string) func(*thread) python.Members {
	return func(*thread) python.Members {
		members := python.Members{}
		for name := range strings.FieldsSeq(names) {
			members[name] = python.Annotation
		}
		return members
	}
}

// addTypes adds types to a module, and gives their names its prefix.
func addTypes(members python.Members, module string, types ...*python.Type) python.Members {
	for _, t := range types {
		members[t.Name] = t
		t.Name = module + "." + t.Name
	}
	return members
}

// keywords returns the arguments that **kwargs collected.
func keywords(kwargs value) (list []python.Keyword) {
	for name, v := range python.AsDict(kwargs).All() {
		list = append(list, python.Keyword{Name: string(name.(python.Str)), Value: v})
	}
	return list
}

// reprCall returns name(repr(v)).
func reprCall(th *thread, name string, v value) (string, error) {
	s, err := th.Repr(v)
	return name + "(" + s + ")", err
}

// constant returns a function with no parameters.
func constant(name string, get func() value) *python.Builtin {
	return python.Func(name+"()", func(*thread, []value) (value, error) { return get(), nil })
}

// orDefault returns an optional argument, or otherwise if it is omitted.
func orDefault(v, otherwise value) value {
	if v == nil {
		return otherwise
	}
	return v
}
