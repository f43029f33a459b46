package python

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

// A source is the part of a module that is one of the project's own files, or the script itself.
type source struct {
	globals map[string]*cell
	folders []string  // where a package's modules are; nil for a plain module
	body    *function // nil for a folder with no __init__.py
	fault   error     // why it cannot be compiled
	started bool
}

// reserved are the modules that no file of a project hides: CPython has them built in, or troupe stands in for them.
var reserved = strings.Fields("__future__ itertools math numpy os scipy sys time troupe")

// SearchPath returns sys.path, the folders in which an import looks for the project's own modules.
func (th *Thread) SearchPath() *List { return th.searchPath }

func (th *Thread) newSourceModule(name string, folders []string) *module {
	m := &module{Module: Module{Name: name}, source: &source{globals: map[string]*cell{}, folders: folders}}
	m.global(th, "__name__").value = Str(name)
	m.global(th, "__package__").value = Str(m.home())
	th.resolved[name] = m
	return m
}

func (m *source) global(th *Thread, name string) *cell {
	if m.globals[name] == nil {
		m.globals[name] = &cell{}
		th.globals = append(th.globals, m.globals[name])
	}
	return m.globals[name]
}

// variables returns the globals that have values.
func (m *source) variables() Members {
	members := Members{}
	for name, global := range m.globals {
		if global.value != nil {
			members[name] = global.value
		}
	}
	return members
}

// home is the package in which the module's relative imports start.
func (m *module) home() string {
	if m.folders != nil {
		return m.Name
	}
	parent, _ := splitName(m.Name)
	return parent
}

func splitName(name string) (parent, leaf string) {
	dot := strings.LastIndexByte(name, '.')
	return name[:max(dot, 0)], name[dot+1:]
}

// findSource finds one of the project's modules, and compiles it. It returns nil if there is none.
func (th *Thread) findSource(name string) (*module, error) {
	var within []string
	parent, leaf := splitName(name)
	if parent != "" {
		p, err := th.findModule(parent)
		if p == nil || p.source == nil || err != nil {
			return nil, err
		}
		within = p.folders
	} else if !slices.Contains(reserved, name) {
		for _, entry := range th.searchPath.Items {
			if folder, ok := entry.(Str); ok { // as in CPython, anything else is passed over
				within = append(within, string(folder))
			}
		}
	}
	file, folders := locateSource(within, leaf)
	known := th.modules[name] != nil || moduleAlternatives[name] != ""
	if file == "" && (folders == nil || known) || known && Same(th.main.globals["__file__"].value, Str(file)) {
		return nil, nil
	}
	m := th.newSourceModule(name, folders)
	if folders != nil {
		m.global(th, "__path__").value = StrList(folders)
	}
	if file != "" {
		m.global(th, "__file__").value = Str(file)
		m.fault = th.compileFile(m, file)
	}
	return m, m.fault
}

// locateSource returns the file of a module, and its folders if it is a package. A package may have no file.
func locateSource(within []string, leaf string) (file string, folders []string) {
	for _, parent := range within {
		folder := absolute(filepath.Join(parent, leaf))
		isPackage := exists(folder, true)
		if init := filepath.Join(folder, "__init__.py"); isPackage && exists(init, false) {
			return init, []string{folder}
		}
		if exists(folder+".py", false) {
			return folder + ".py", nil
		}
		if isPackage {
			folders = append(folders, folder)
		}
	}
	return "", folders
}

// exists heeds the case of the name, even where the file system does not.
func exists(path string, folder bool) bool {
	if info, err := os.Stat(path); err != nil || info.IsDir() != folder {
		return false
	}
	entries, err := os.ReadDir(filepath.Dir(path))
	return err != nil || slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == filepath.Base(path) })
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

func (th *Thread) compileFile(m *module, file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return fatalf(OSError, "cannot read the module '%s': %v", m.Name, err)
	}
	if short, err := filepath.Rel(absolute("."), file); err == nil && filepath.IsLocal(short) {
		file = short
	}
	m.body, err = th.compile(m, th.newScript(file, m.Name, string(text)), syntax.Parse)
	return err
}

// importModule returns a module, once it and the packages around it have started to run.
func (th *Thread) importModule(name string) (*module, error) {
	m, err := th.module(name)
	if err != nil || m.source == nil || m.started {
		return m, err
	}
	var parent *module
	outer, leaf := splitName(name)
	if outer != "" {
		if parent, err = th.importModule(outer); err != nil || m.started {
			return m, err
		}
	}
	if m.started = true; m.body != nil {
		if _, err := m.body.run(th.newFrame(m.body.slots)); err != nil {
			m.started = false
			return nil, err
		}
	}
	if parent != nil {
		parent.global(th, leaf).value = m
	}
	return m, nil
}

// importMember is "from m import name", which may import a module of the package.
func (th *Thread) importMember(m *module, name string) (Value, error) {
	v, err := m.attr(th, name)
	if err == nil {
		return v, nil
	}
	e := asException(err)
	e.class, e.message = importError, "cannot import name '"+name+"' from '"+m.Name+"'"
	if m.source == nil {
		e.message += " in troupe"
		return nil, e
	}
	if inner, err := th.findModule(m.Name + "." + name); inner == nil && err == nil {
		return nil, e
	}
	return orError(th.importModule(m.Name + "." + name))
}

// importAll is "from m import *".
func (th *Thread) importAll(m, into *module) error {
	members := m.load(th)
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(members)), func(name string) bool { return strings.HasPrefix(name, "_") })
	all := members["__all__"]
	if all == nil {
		all = StrList(names)
	}
	return th.Each(all, func(item Value) error {
		name, err := th.Text(item)
		if err != nil {
			return err
		}
		v, err := th.importMember(m, name)
		if err == nil {
			into.global(th, name).value = hold(v)
		}
		return err
	})
}
