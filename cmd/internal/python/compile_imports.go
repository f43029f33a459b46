package python

import (
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

// imported returns what an import assigns; for "*", that is the module.
func (th *Thread) imported(n *syntax.Import) (Value, error) {
	m, err := th.module(n.Module)
	switch {
	case err != nil:
		return nil, err
	case n.Root:
		return th.Import(n.Target.Name)
	case n.Member == "" || n.Member == "*":
		return m, nil
	}
	v, err := m.attr(th, n.Member)
	if err != nil {
		e := asException(err)
		e.class, e.message = importError, "cannot import name '"+n.Member+"' from '"+n.Module+"' in troupe"
	}
	return v, err
}

// importing refuses a missing module at once, unless the script is ready to do without it.
func (c *compiler) importing(n *syntax.Import) statement {
	v, err := c.th.imported(n)
	switch at := c.site(n); {
	case err != nil && c.optional:
		return func(f *frame) (flow, error) {
			e := *asException(err)
			f.at, e.fatal = at, false
			return onward, &e
		}
	case err != nil:
		c.reject(n, err)
		return nil
	case n.Target != nil:
		store := c.store(n.Target)
		return func(f *frame) (flow, error) { return onward, store(f, v) }
	case c.scope.parent != nil:
		c.fail(n, syntaxError, "import * only allowed at module level")
	}
	return func(f *frame) (flow, error) {
		for name, member := range v.(*module).load(f.th) {
			if !strings.HasPrefix(name, "_") {
				f.th.SetGlobal(name, member)
			}
		}
		return onward, nil
	}
}

// static returns the value of a name that only an import assigns, or of a
// module's member reached through one. Otherwise it returns nil. It refuses a
// member that is missing.
func (c *compiler) static(n syntax.Expr) (v Value) {
	switch n := n.(type) {
	case *syntax.Name:
		if variable := c.variables[n]; variable.imported != nil && variable.assignments == 1 && !c.open {
			v, _ = c.th.imported(variable.imported) // the import itself reports an error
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
