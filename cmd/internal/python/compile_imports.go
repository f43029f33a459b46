package python

import (
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

// imported returns what an import of the named module assigns; for "*", that is the module.
func (th *Thread) imported(n *syntax.Import, name string) (Value, error) {
	m, err := th.importModule(name)
	switch {
	case err != nil:
		return nil, err
	case n.Root:
		root, _, _ := strings.Cut(name, ".")
		return th.Import(root)
	case n.Member == "" || n.Member == "*":
		return m, nil
	}
	return th.importMember(m, n.Member)
}

// moduleName returns the full name of the module that an import means.
func (c *compiler) moduleName(n *syntax.Import) (string, error) {
	if n.Dots == 0 {
		return n.Module, nil
	}
	home := c.module.home()
	if home == "" {
		return "", fatalf(importError, "attempted relative import with no known parent package: import the module by its name")
	}
	for range n.Dots - 1 {
		if home, _ = splitName(home); home == "" {
			return "", fatalf(importError, "attempted relative import beyond top-level package")
		}
	}
	return strings.TrimSuffix(home+"."+n.Module, "."), nil
}

// foresee returns the error that an import is sure to meet, and the value if it is one of troupe's own.
// It compiles the project's files that the import names, and runs none.
func (c *compiler) foresee(n *syntax.Import) (Value, error) {
	name, err := c.moduleName(n)
	if err != nil {
		return nil, err
	}
	root, _, _ := strings.Cut(name, ".")
	if c.th.pathChanges && !c.th.surveying && n.Dots == 0 && c.th.modules[root] == nil && moduleAlternatives[root] == "" {
		return nil, nil
	}
	switch m, err := c.th.module(name); {
	case err != nil:
		return nil, err
	case m.source == nil:
		return c.th.imported(n, name)
	case n.Member != "" && m.globals[n.Member] == nil:
		_, err := c.th.findModule(name + "." + n.Member)
		return nil, err
	}
	return nil, nil
}

// importing refuses a missing module at once, unless the script is ready to do without it.
func (c *compiler) importing(n *syntax.Import) statement {
	name, nameErr := c.moduleName(n)
	at, into, optional := c.site(n), c.module, c.optional
	if _, err := c.foresee(n); err != nil && (!optional || !asException(err).class.Is(importError)) {
		c.reject(n, err)
	}
	store := func(f *frame, m Value) error { return f.th.importAll(m.(*module), into) }
	if n.Target != nil {
		store = c.store(n.Target)
	} else if c.scope.parent != nil {
		c.fail(n, syntaxError, "import * only allowed at module level")
	}
	return func(f *frame) (flow, error) {
		f.at = at
		v, err := Value(nil), nameErr
		if err == nil {
			v, err = f.th.imported(n, name)
		}
		if err == nil {
			return onward, store(f, v)
		}
		if e := *asException(err); optional && e.class.Is(importError) {
			e.fatal = false
			return onward, &e
		}
		return onward, err
	}
}

// static returns the value of a name that only an import of one of troupe's modules assigns, or of a
// module's member reached through one. Otherwise it returns nil. It refuses a member that is missing.
func (c *compiler) static(n syntax.Expr) (v Value) {
	switch n := n.(type) {
	case *syntax.Name:
		if variable := c.variables[n]; variable.imported != nil && variable.assignments == 1 && !c.open {
			v, _ = c.foresee(variable.imported) // the import itself reports an error
		}
	case *syntax.Attribute:
		if m, ok := c.static(n.X).(*module); ok {
			var err error
			if v, err = m.attr(c.th, n.Name); err != nil {
				c.reject(n, err)
			}
		}
	}
	return v
}
