package syntax

import "slices"

// startsExpr reports whether an expression can start at the current token.
func (p *parser) startsExpr() bool {
	if p.token.kind == symbolToken {
		return slices.Contains(exprStarts, p.token.text)
	}
	return p.token.kind == nameToken || p.token.kind == numberToken || p.token.kind == quoteToken
}

var exprStarts = []string{"(", "[", "{", "-", "+", "~", "*", "...", "not", "lambda", "await", "None", "True", "False"}

// list reads one item, or a tuple of them without brackets.
func (p *parser) list(item func() Expr) Expr {
	pos := p.token.Pos
	first := item()
	if !p.at(",") {
		return first
	}
	items := []Expr{first}
	for p.accept(",") && (p.startsExpr() || p.at(":") && len(p.brackets) > 0 && p.brackets[len(p.brackets)-1].text == "[") {
		items = append(items, item())
	}
	return &Display{pos, Tuple, items}
}

func (p *parser) yieldOrList() Expr {
	if !p.at("yield") {
		return p.list(p.starred)
	}
	y := &Yield{Pos: p.advance().Pos}
	if y.From = p.accept("from"); y.From {
		y.X = p.expr()
	} else if p.startsExpr() {
		y.X = p.list(p.starred)
	}
	return y
}

func (p *parser) starredOr(plain func() Expr) Expr {
	if p.at("*") {
		return p.unpacking()
	}
	return plain()
}

// unpacking reads *x or **x.
func (p *parser) unpacking() Expr {
	defer p.nest()()
	t := p.advance()
	return &Starred{t.Pos, p.operand(), t.text == "**"}
}

func (p *parser) starred() Expr { return p.starredOr(p.expr) }

func (p *parser) element() Expr { return p.starredOr(p.namedExpr) }

// namedExpr reads an expression that may be name := value.
func (p *parser) namedExpr() Expr {
	x := p.expr()
	if name, ok := x.(*Name); ok && p.at(":=") {
		return &Walrus{p.advance().Pos, name, p.expr()}
	}
	return x
}

func (p *parser) expr() Expr {
	defer p.nest()()
	if p.at("lambda") {
		f := &Function{Pos: p.advance().Pos, Name: "<lambda>"}
		p.parameters(f, ":")
		f.Body = []Stmt{&Return{f.Pos, p.expr()}}
		return f
	}
	x := p.disjunction()
	if !p.at("if") {
		return x
	}
	c := &Conditional{Pos: p.advance().Pos, Then: x, Test: p.disjunction()}
	p.expect("else")
	c.Else = p.expr()
	return c
}

// The levels of precedence, from the loosest. Those of arithmetic follow.
const (
	orLevel = iota + 1
	andLevel
	notLevel
	operandLevel
)

var levels = map[string]int{
	"or": orLevel, "and": andLevel, "|": operandLevel, "^": 5, "&": 6, "<<": 7, ">>": 7,
	"+": 8, "-": 8, "*": 9, "/": 9, "//": 9, "%": 9, "@": 9,
}

func (p *parser) disjunction() Expr { return p.binary(orLevel) }

// operand reads what a comparison compares.
func (p *parser) operand() Expr { return p.binary(operandLevel) }

// binary reads operators of the given level or tighter.
func (p *parser) binary(least int) (x Expr) {
	if least <= notLevel {
		x = p.comparison()
	} else {
		x = p.factor()
	}
	for levels[p.token.text] >= least {
		t := p.advance()
		x = &Binary{t.Pos, t.text, x, p.binary(levels[t.text] + 1)}
	}
	return x
}

var comparisons = []string{"<", ">", "==", "!=", "<=", ">=", "in", "not", "is"}

func (p *parser) comparison() Expr {
	if p.at("not") {
		defer p.nest()()
		return &Unary{p.advance().Pos, "not", p.comparison()}
	}
	first := p.operand()
	var links []Link
	for slices.ContainsFunc(comparisons, p.at) {
		t := p.advance()
		if t.text == "not" {
			p.expect("in")
			t.text = "not in"
		} else if t.text == "is" && p.accept("not") {
			t.text = "is not"
		}
		links = append(links, Link{t.Pos, t.text, p.operand()})
	}
	if links == nil {
		return first
	}
	return &Compare{links[0].Pos, first, links}
}

func (p *parser) factor() Expr {
	if p.at("-") || p.at("+") || p.at("~") {
		defer p.nest()()
		t := p.advance()
		return &Unary{t.Pos, t.text, p.factor()}
	}
	x := p.primary()
	if !p.at("**") {
		return x
	}
	defer p.nest()()
	return &Binary{p.advance().Pos, "**", x, p.factor()}
}

func (p *parser) primary() Expr {
	for x := p.atom(); ; {
		switch pos := p.token.Pos; {
		case p.accept("."):
			name := p.name()
			x = &Attribute{name.Pos, x, name.Name}
		case p.accept("("):
			x = &Call{x.At(), x, p.arguments()}
		case p.accept("["):
			key := p.list(p.subscript)
			if _, ok := key.(*Starred); ok {
				key = &Display{pos, Tuple, []Expr{key}}
			}
			p.expect("]")
			x = &Subscript{pos, x, key}
		default:
			return x
		}
	}
}

func (p *parser) subscript() Expr {
	s := &Slice{Pos: p.token.Pos}
	if !p.at(":") {
		if s.Parts[0] = p.element(); !p.at(":") {
			return s.Parts[0]
		}
	}
	for i := 1; i < len(s.Parts) && p.accept(":"); i++ {
		if p.startsExpr() {
			s.Parts[i] = p.expr()
		}
	}
	return s
}

func (p *parser) atom() Expr {
	switch t := p.token; {
	case t.kind == numberToken:
		return p.number()
	case t.kind == quoteToken:
		return p.strings()
	case p.accept("None") || p.accept("True") || p.accept("False") || p.accept("..."):
		return &Keyword{t.Pos, t.text}
	case p.accept("("):
		return p.parenthesized(t.Pos)
	case p.accept("["):
		return p.display(t.Pos, List, "]", p.element)
	case p.accept("{"):
		return p.braces(t.Pos)
	case p.at("await") || p.at("async"):
		p.refuse(t.Pos, "async and await", "use plain functions; array work runs in parallel by itself")
	}
	return p.name()
}

func (p *parser) parenthesized(pos Pos) Expr {
	if p.at("yield") {
		y := p.yieldOrList()
		p.expect(")")
		return y
	}
	comma := false
	x := p.display(pos, Tuple, ")", func() Expr {
		item := p.element()
		comma = comma || p.at(",")
		return item
	})
	if d, ok := x.(*Display); ok && len(d.Items) == 1 && !comma {
		if _, ok := d.Items[0].(*Starred); ok {
			p.fail(pos, "cannot use starred expression here")
		}
		return d.Items[0]
	}
	return x
}

// display reads the items of a container, or a comprehension.
func (p *parser) display(pos Pos, kind Kind, closer string, item func() Expr) Expr {
	d := &Display{Pos: pos, Kind: kind}
	var result Expr = d
	p.separated(closer, func() {
		if d.Items = append(d.Items, item()); len(d.Items) == 1 && p.at("for") {
			if result = p.comprehension(pos, kind, d.Items[0]); !p.at(closer) {
				p.expect(closer)
			}
		}
	})
	return result
}

// braces reads a dict or a set: the first item tells which.
func (p *parser) braces(pos Pos) Expr {
	kind, first := Dict, true
	x := p.display(pos, Dict, "}", func() Expr {
		defer func() { first = false }()
		if kind == Dict && p.at("**") {
			return p.unpacking()
		}
		key := p.element()
		if first && !p.at(":") {
			kind = Set
		}
		if kind == Set {
			return key
		}
		p.expect(":")
		return &Pair{key.At(), key, p.expr()}
	})
	switch x := x.(type) {
	case *Display:
		x.Kind = kind
	case *Comprehension:
		x.Kind = kind
	}
	return x
}

func (p *parser) comprehension(pos Pos, kind Kind, item Expr) Expr {
	if _, ok := item.(*Starred); ok {
		p.fail(item.At(), "unpacking cannot be used in a comprehension")
	}
	c := &Comprehension{Pos: pos, Kind: kind, Item: item}
	for p.at("for") {
		defer p.nest()()
		clause := Clause{Pos: p.advance().Pos, Target: p.loopTarget(), Iterable: p.disjunction()}
		for p.accept("if") {
			clause.Tests = append(clause.Tests, p.disjunction())
		}
		c.Clauses = append(c.Clauses, clause)
	}
	return c
}
