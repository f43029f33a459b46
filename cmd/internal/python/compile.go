package python

import (
	"errors"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

// faults keeps the earliest reason to refuse a script.
type faults struct {
	script *script
	first  *Exception
	pos    syntax.Pos // where in the script first arises, which may be an import of its file
}

func (f *faults) fail(n syntax.Node, class *Type, format string, a ...any) {
	f.reject(n, fatalf(class, format, a...))
}

func (f *faults) reject(n syntax.Node, err error) {
	pos := n.At()
	if f.first != nil && (f.pos.Line < pos.Line || f.pos.Line == pos.Line && f.pos.Column <= pos.Column) {
		return
	}
	if f.first, f.pos = asException(err), pos; !f.first.early {
		f.first.trace, f.first.early = []*site{{script: f.script, pos: pos}}, true
	}
}

// A compiler turns a tree into closures. Before anything that may fail, a
// closure stores its site in the frame, where a traceback finds it.
type compiler struct {
	*resolver
	th       *Thread
	module   *module
	consumed syntax.Expr // what the for loop or the call of next that is being compiled reads
	unpacked syntax.Expr // what the assignment that is being compiled takes apart
	formulas map[syntax.Expr]*formula
	surroundings
}

// surroundings are what the code being compiled is inside of.
type surroundings struct {
	scope    *scope
	inLoop   bool
	guarded  bool // a with or a try statement that acts when a generator is closed
	lenient  bool // code that the script may well never run, whose refusals can wait until it does
	optional bool // a try statement that catches ImportError
}

// compile returns a module's file as a function. If the last statement is a Return, it has a result.
func (th *Thread) compile(m *module, file *script, parse func(string) ([]syntax.Stmt, error)) (*function, error) {
	found := &faults{script: file}
	body, err := parse(file.source)
	if e, ok := errors.AsType[*syntax.Error](err); ok {
		found.fail(e, classes[e.Class], "%s", e.Message)
		return nil, found.first
	}
	top := newScope("<module>", nil)
	c := &compiler{resolver: resolve(found, top, body), th: th, module: m, formulas: map[syntax.Expr]*formula{}}
	th.pathChanges = th.pathChanges || c.namesPath
	if c.first != nil {
		return nil, c.first
	}
	c.scope = top
	c.global("__doc__").value = docString(body)
	code := c.code(top, syntax.Pos{Line: 1, Column: 1})
	if code.body = c.block(body); c.first != nil {
		return nil, c.first
	}
	return &function{code: code}, nil
}

func (c *compiler) site(n syntax.Node) *site {
	return &site{script: c.script, function: c.scope.name, pos: n.At()}
}

// within changes the surroundings, and returns the function that changes them back.
func (c *compiler) within(inner surroundings) func() {
	outer := c.surroundings
	c.surroundings = inner
	return func() { c.surroundings = outer }
}

// code returns the layout of a scope's frame, with no body yet.
func (c *compiler) code(s *scope, n syntax.Node) *code {
	code := &code{entry: c.site(n), slots: s.slots, cells: s.cells(), height: s.height, generator: s.generator}
	for _, v := range s.free {
		code.freeSlots = append(code.freeSlots, v.slot)
	}
	return code
}

// closeOver returns the cells in f that an inner scope uses.
func (s *scope) closeOver(f *frame) []Value {
	cells := make([]Value, len(s.free))
	for i, v := range s.free {
		cells[i] = f.locals[v.outer.slot]
	}
	return cells
}

func docString(body []syntax.Stmt) Value {
	if len(body) > 0 {
		if s, ok := body[0].(*syntax.String); ok {
			return Str(s.Value)
		}
	}
	return None
}

func (c *compiler) function(n *syntax.Function) expression {
	sig := signature{name: n.Name, positionalOnly: n.PositionalOnly, positional: n.Positional, rest: -1, named: -1}
	var defaults []expression
	for i, p := range n.Params {
		sig.params = append(sig.params, param{"**"[:p.Stars] + p.Name, p.Default != nil || p.Stars > 0})
		switch {
		case p.Stars == 1:
			sig.rest = i
		case p.Stars == 2:
			sig.named = i
		case p.Default != nil:
			if defaults == nil {
				defaults = make([]expression, len(n.Params))
			}
			defaults[i] = c.expr(p.Default)
		}
	}
	sig.count()
	s := c.scopes[n]
	defer c.within(surroundings{scope: s, lenient: c.module != c.th.main})()
	code := c.code(s, n)
	code.signature, code.doc, code.body = sig, docString(n.Body), c.block(n.Body)
	code.makesTuple = !s.sharesResult && !s.generator
	return func(f *frame) (_ Value, err error) {
		fn := &function{code: code, defaults: make([]Value, len(defaults)), free: s.closeOver(f)}
		for i, x := range defaults {
			if x == nil {
				continue
			}
			if fn.defaults[i], err = x(f); err != nil {
				return nil, err
			}
		}
		return fn, nil
	}
}
