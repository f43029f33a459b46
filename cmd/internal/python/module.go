package python

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Members are the names in a module.
type Members = map[string]Value

// A Module is something that a script can import. A module named "a.b" is also
// the attribute b of a, which exists even if nobody defines it.
type Module struct {
	Name  string
	Load  func(th *Thread) Members // called once, on first use; may be nil
	Hints map[string]string        // what to say about a missing member, by name
}

// Funcs returns the functions by name.
func Funcs(funcs ...*Builtin) Members {
	members := make(Members, len(funcs))
	for _, f := range funcs {
		members[f.Name()] = f
	}
	return members
}

// A module is a Module within one thread.
type module struct {
	Module
	members Members
	*source // nil for one of troupe's
}

var moduleType = &Type{Name: "module"}

func (*module) Type() *Type { return moduleType }

func (m *module) Repr(*Thread) (string, error) { return "<module '" + m.Name + "'>", nil }

func (m *module) load(th *Thread) Members {
	if m.source != nil {
		return m.variables()
	}
	if m.members == nil && m.Load != nil {
		m.members = m.Load(th)
	}
	return m.members
}

// attr returns a member or a submodule. Since the real module may well have a
// name that one of troupe's lacks, no script can catch the error.
func (m *module) attr(th *Thread, name string) (Value, error) {
	if m.source != nil {
		if global := m.globals[name]; global != nil && global.value != nil {
			return global.value, nil
		}
		e := newException(AttributeError, fmt.Sprintf("module '%s' has no attribute '%s'", m.Name, name))
		e.suggest = func() string { return didYouMean(name, slices.Collect(maps.Keys(m.variables()))) }
		e.fatal = name == "__dict__" || m.globals["__getattr__"] != nil
		return nil, e
	}
	if v := m.load(th)[name]; v != nil {
		return v, nil
	}
	if sub := th.modules[m.Name+"."+name]; sub != nil {
		return sub, nil
	}
	if name == "__name__" {
		return Str(m.Name), nil
	}
	e := fatalf(AttributeError, "module '%s' has no attribute '%s' in troupe", m.Name, name)
	if e.hint = m.Hints[name]; e.hint == "" {
		names := slices.Collect(maps.Keys(m.members))
		for other := range th.modules {
			if sub, ok := strings.CutPrefix(other, m.Name+"."); ok {
				names = append(names, sub)
			}
		}
		e.hint = didYouMean(name, names)
	}
	return nil, e
}

// SetAttr implements [HasSetAttr].
func (m *module) SetAttr(th *Thread, name string, v Value) error {
	if m.source == nil {
		return fatalf(AttributeError, "cannot set the attribute '%s' of troupe's module '%s'", name, m.Name)
	}
	m.global(th, name).value = hold(v)
	return nil
}

func (th *Thread) register(m Module) {
	th.modules[m.Name] = &module{Module: m}
	if dot := strings.LastIndexByte(m.Name, '.'); dot >= 0 && th.modules[m.Name[:dot]] == nil {
		th.register(Module{Name: m.Name[:dot]})
	}
}

// Import returns the module with a dotted name.
func (th *Thread) Import(name string) (Value, error) { return orError(th.importModule(name)) }

// findModule returns the module that a name means, or nil.
func (th *Thread) findModule(name string) (*module, error) {
	if m := th.resolved[name]; m != nil && m.source != nil {
		return m, m.fault
	} else if m != nil {
		return m, nil
	}
	if m, err := th.findSource(name); m != nil || err != nil {
		return m, err
	}
	if root, _, _ := strings.Cut(name, "."); root == name || th.resolved[root] == th.modules[root] {
		th.resolved[name] = th.modules[name]
	}
	return th.resolved[name], nil
}

// module is findModule for one that must exist.
func (th *Thread) module(name string) (*module, error) {
	if m, err := th.findModule(name); m != nil || err != nil {
		return m, err
	}
	root, _, _ := strings.Cut(name, ".")
	if th.resolved[root] != th.modules[root] {
		return nil, fatalf(moduleNotFoundError, "No module named '%s'", name)
	}
	e := fatalf(moduleNotFoundError, "troupe has no module named '%s'", name)
	names := slices.Sorted(maps.Keys(th.modules))
	if alternative := moduleAlternatives[root]; alternative != "" {
		e.hint = "Use " + alternative + " instead"
	} else if e.hint = didYouMean(name, names); e.hint == "" {
		names = slices.DeleteFunc(names, func(other string) bool {
			parent, _, nested := strings.Cut(other, ".")
			return other[0] == '_' || nested != (th.modules[root] != nil) || nested && parent != root
		})
		e.hint = fmt.Sprintf("It has %s", strings.Join(names, ", "))
		if th.modules[root] == nil {
			e.hint += ", and finds a project's own files beside the script and in sys.path"
		}
	}
	return nil, e
}

var moduleAlternatives = map[string]string{
	"argparse":    "sys.argv",
	"click":       "sys.argv",
	"csv":         "np.loadtxt, np.savetxt or str.split",
	"dask":        "numpy, whose arrays troupe tiles by itself,",
	"datetime":    "the time module",
	"getopt":      "sys.argv",
	"logging":     "print(..., file=sys.stderr)",
	"matplotlib":  "np.save, and a second script under python for the plot,",
	"nibabel":     "troupe.load and troupe.save",
	"nrrd":        "troupe.load and troupe.save",
	"numba":       "array expressions, which troupe fuses by itself,",
	"optparse":    "sys.argv",
	"pandas":      "np.loadtxt or np.genfromtxt",
	"pickle":      "np.save or np.savez",
	"re":          "the methods of str",
	"safetensors": "troupe.load and troupe.save",
	"SimpleITK":   "troupe.load and troupe.save",
	"statistics":  "np.mean, np.median and np.std",
	"timeit":      "time.perf_counter",
	"tqdm":        "print",
	"zarr":        "troupe.load and troupe.save",
}
