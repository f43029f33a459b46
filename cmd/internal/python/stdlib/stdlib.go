// Package stdlib has the parts of Python's standard library that scripts may
// import. What is here behaves as in CPython 3.12; what is not is refused.
package stdlib

import "github.com/troupe-array/troupe/cmd/internal/python"

type (
	thread = python.Thread
	value  = python.Value
)

// Modules returns the standard modules. Each is built when a script first uses it.
func Modules() []python.Module {
	return []python.Module{
		{Name: "__future__", Load: loadFuture},
		{Name: "math", Load: loadMath},
		{Name: "os", Load: loadOS},
		{Name: "os.path", Load: loadOSPath},
		{Name: "sys", Load: loadSys},
		{Name: "time", Load: loadTime},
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
