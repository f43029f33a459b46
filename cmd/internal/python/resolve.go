package python

import (
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

// A resolver finds the variable that each name means.
type resolver struct {
	*faults
	scopes    map[syntax.Node]*scope // of functions, classes and comprehensions
	variables map[*syntax.Name]*variable
	assigned  map[*syntax.Name]syntax.Node // the statement or expression that assigns each target
	uses      []use
	namesPath bool // the code mentions sys.path
	open      bool // an import of * may assign any global
}

type use struct {
	name  *syntax.Name
	scope *scope
}

func resolve(faults *faults, top *scope, body []syntax.Stmt) *resolver {
	r := &resolver{
		faults:    faults,
		scopes:    map[syntax.Node]*scope{},
		variables: map[*syntax.Name]*variable{},
		assigned:  map[*syntax.Name]syntax.Node{},
	}
	r.walk(top, 1, body...)
	for _, u := range r.uses {
		v := u.scope.lookUp(u.name.Name)
		if global, declared := u.scope.declared[v.name]; declared && !global && v.owner == nil {
			r.fail(u.name, syntaxError, "no binding for nonlocal '%s' found", v.name)
		}
		if by := r.assigned[u.name]; by != nil {
			v.assignments++
			v.imported, _ = by.(*syntax.Import)
		}
		r.variables[u.name] = u.scope.owner.reach(v)
	}
	return r
}

func (r *resolver) walk(s *scope, depth int, nodes ...syntax.Node) {
	s.owner.height = max(s.owner.height, depth)
	for _, n := range nodes {
		if depth > maxHeight {
			r.fail(n, syntaxError, "the code is nested over %d deep: split it, or use a loop", maxHeight)
			return
		}
		switch n := n.(type) {
		case *syntax.Name:
			r.uses = append(r.uses, use{n, s})
		case *syntax.Function:
			r.definition(s, depth+1, n)
		case *syntax.Class:
			r.class(s, depth+1, n)
		case *syntax.Comprehension:
			r.clauses(s, depth+1, n)
		case *syntax.Declare:
			r.declare(s, n)
		default:
			r.note(s, n)
			r.walk(s, depth+1, syntax.Children(n)...)
		}
	}
}

// note records what n does to its scope.
func (r *resolver) note(s *scope, n syntax.Node) {
	switch n := n.(type) {
	case *syntax.Assign:
		r.assign(s, n, n.Targets...)
	case *syntax.Augmented:
		r.assign(s, n, n.Target)
	case *syntax.Delete:
		r.assign(s, n, n.Target)
	case *syntax.For:
		r.assign(s, n, n.Target)
	case *syntax.With:
		r.assign(s, n, n.Target)
	case *syntax.Import:
		r.assign(s, n, syntax.Children(n)...)
		r.open = r.open || n.Target == nil
		r.namesPath = r.namesPath || n.Module == "sys" && n.Member == "path"
	case *syntax.Attribute:
		name, ok := n.X.(*syntax.Name)
		r.namesPath = r.namesPath || ok && strings.TrimLeft(name.Name, "_") == "sys" && n.Name == "path"
	case *syntax.Try:
		for _, h := range n.Handlers {
			if h.Target != nil {
				r.assign(s, n, h.Target)
			}
		}
	case *syntax.Walrus:
		for ; s.clause; s = s.parent {
			if s.variables[n.Target.Name] != nil {
				r.fail(n, syntaxError, "assignment expression cannot rebind comprehension iteration variable '%s'", n.Target.Name)
			}
		}
		r.assign(s, n, n.Target)
	case *syntax.Call:
		if name, ok := n.Func.(*syntax.Name); ok && name.Name == superType.Name && n.Args == nil && s.owner.receiver != "" {
			n.Args = []syntax.Expr{&syntax.Name{Pos: n.Pos, Name: classCell}, &syntax.Name{Pos: n.Pos, Name: s.owner.receiver}}
		}
	case *syntax.Yield:
		if s.generator = true; s.clause || s.class || s.parent == nil {
			r.fail(n, syntaxError, "'yield' outside function")
		}
	}
}

func (r *resolver) assign(s *scope, by syntax.Node, targets ...syntax.Expr) {
	for _, target := range targets {
		switch target := target.(type) {
		case *syntax.Name:
			r.assigned[target] = by
			if _, declared := s.declared[target.Name]; !declared {
				s.define(target.Name)
			}
		case *syntax.Display, *syntax.Starred:
			r.assign(s, by, syntax.Children(target)...)
		}
	}
}

func (r *resolver) declare(s *scope, d *syntax.Declare) {
	for _, name := range d.Names {
		if s.variables[name.Name] != nil {
			r.fail(name, syntaxError, "name '%s' is assigned to before its global or nonlocal declaration", name.Name)
		}
		s.declared[name.Name] = d.Global
		r.uses = append(r.uses, use{name, s})
	}
}

func (r *resolver) definition(outer *scope, depth int, f *syntax.Function) {
	s := newScope(f.Name, outer)
	r.scopes[f] = s
	if outer.class && f.Positional > 0 {
		s.receiver = f.Params[0].Name
	}
	for _, param := range f.Params {
		s.define(param.Name).assignments++
		if param.Default != nil {
			r.walk(outer, depth, param.Default)
		}
	}
	r.walk(s, depth, f.Body...)
}

func (r *resolver) class(outer *scope, depth int, c *syntax.Class) {
	s := newScope(c.Name, outer)
	r.scopes[c], s.class = s, true
	s.define(classCell)
	if c.Base != nil {
		r.walk(outer, depth, c.Base)
	}
	r.walk(s, depth, c.Body...)
}

func (r *resolver) clauses(outer *scope, depth int, c *syntax.Comprehension) {
	s := newScope("<genexpr>", outer)
	if s.clause = true; c.Kind != syntax.Tuple {
		s.name, s.owner = outer.name, outer.owner
	}
	r.scopes[c] = s
	for _, clause := range c.Clauses {
		r.assign(s, c, clause.Target)
	}
	children := syntax.Children(c)
	r.walk(outer, depth, children[0]) // the first iterable
	r.walk(s, depth+len(c.Clauses), children[1:]...)
}
