package python

import (
	"cmp"
	"maps"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

func (c *compiler) load(n *syntax.Name) expression {
	v := c.variables[n]
	slot, unbound := v.slot, c.unbound(n)
	switch {
	case v.owner == nil:
		global, builtin := c.global(n.Name), builtins[n.Name]
		if instead, absent := absentBuiltins[n.Name]; absent && v.assignments == 0 && !c.open {
			c.fail(n, nameError, "troupe does not support %s: %s", n.Name, instead)
		}
		return func(f *frame) (Value, error) {
			if global.value != nil {
				return hold(global.value), nil
			}
			if builtin != nil {
				return builtin, nil
			}
			return nil, unbound(f)
		}
	case v.shared:
		return func(f *frame) (Value, error) {
			if value := f.locals[slot].(*cell).value; value != nil {
				return hold(value), nil
			}
			return nil, unbound(f)
		}
	}
	if v.owner.class { // a class's body may read the global that it then hides
		global := c.global(n.Name)
		return func(f *frame) (Value, error) {
			if value := cmp.Or(f.locals[slot], global.value, builtins[n.Name]); value != nil {
				return hold(value), nil
			}
			return nil, unbound(f)
		}
	}
	return func(f *frame) (Value, error) {
		if value := f.locals[slot]; value != nil {
			return hold(value), nil
		}
		return nil, unbound(f)
	}
}

func (c *compiler) global(name string) *cell { return c.module.global(c.th, name) }

// localSlot returns the slot that holds the value of n, if n is a variable that has one, and otherwise -1.
func (c *compiler) localSlot(n syntax.Expr) int {
	if name, ok := n.(*syntax.Name); ok && c.variables[name].owner != nil && !c.variables[name].shared {
		return c.variables[name].slot
	}
	return -1
}

// unbound returns the maker of the error for a variable that has no value.
func (c *compiler) unbound(n *syntax.Name) func(*frame) error {
	v, at, s, m := c.variables[n], c.site(n), c.scope, c.module
	return func(f *frame) error {
		f.at = at
		switch {
		case v.outer != nil:
			return Errorf(nameError,
				"cannot access free variable '%s' where it is not associated with a value in enclosing scope", v.name)
		case v.owner != nil:
			return Errorf(unboundLocalError, "cannot access local variable '%s' where it is not associated with a value", v.name)
		}
		e := newException(nameError, "name '"+v.name+"' is not defined")
		e.hint = f.th.suggestName(v.name, m, s)
		return e
	}
}

func (th *Thread) suggestName(wrong string, m *module, s *scope) string {
	if wrong == "np" || th.modules[wrong] != nil {
		return "Did you forget to import it?"
	}
	names := slices.Collect(maps.Keys(builtins))
	for name, global := range m.globals {
		if global.value != nil {
			names = append(names, name)
		}
	}
	for ; s.parent != nil; s = s.parent {
		names = slices.AppendSeq(names, maps.Keys(s.variables))
	}
	return didYouMean(wrong, names)
}

// store returns an assignment that cannot fail. Assigning nil unbinds the variable.
func (c *compiler) store(n *syntax.Name) assignment {
	v := c.variables[n]
	slot := v.slot
	switch {
	case v.owner == nil:
		global := c.global(n.Name)
		return func(_ *frame, value Value) error {
			rebind(&global.value, hold(value))
			return nil
		}
	case v.shared:
		return func(f *frame, value Value) error {
			rebind(&f.locals[slot].(*cell).value, hold(value))
			return nil
		}
	}
	return func(f *frame, value Value) error {
		rebind(&f.locals[slot], hold(value))
		return nil
	}
}

// absentBuiltins are those of CPython that a script cannot use, each with what to do instead.
var absentBuiltins = map[string]string{
	"bytearray":  "use an array of uint8",
	"bytes":      "use a str, or an array of uint8",
	"breakpoint": "use print",
	"compile":    "use a function",
	"delattr":    "use a dict",
	"dir":        "the manual lists what each module has",
	"eval":       "use int, float or json.loads",
	"exec":       "use a function",
	"globals":    "use a dict",
	"help":       "the manual lists what each module has",
	"id":         "use the operator is",
	"input":      "use sys.argv",
	"locals":     "use a dict",
	"memoryview": "use an array",
	"vars":       "use a dict",
	"__import__": "use an import statement",
}
