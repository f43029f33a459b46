package syntax

import "strings"

// statement reads a compound statement, or a line of simple ones.
func (p *parser) statement() []Stmt {
	p.refuseUnsupported()
	switch {
	case p.at("if"):
		return []Stmt{p.ifStatement()}
	case p.at("while"):
		return []Stmt{&While{p.advance().Pos, p.test(), p.block(), p.clause("else")}}
	case p.at("for"):
		return []Stmt{&For{p.advance().Pos, p.loopTarget(), p.list(p.starred), p.block(), p.clause("else")}}
	case p.at("try"):
		return []Stmt{p.try()}
	case p.at("with"):
		return p.with()
	case p.at("def") || p.at("class") || p.at("@"):
		return []Stmt{p.definition()}
	}
	return p.simpleLine()
}

func (p *parser) refuseUnsupported() {
	switch {
	case p.at("async"):
		p.atom()
	case p.atName("match"):
		if line, _, _ := strings.Cut(p.rest(), "\n"); strings.HasSuffix(strings.TrimSpace(strings.Split(line, "#")[0]), ":") {
			p.refuse(p.token.Pos, "match statements", "use if and elif")
		}
	}
}

func (p *parser) block() (body []Stmt) {
	defer p.nest()()
	p.expect(":")
	if !p.acceptKind(newlineToken) {
		return p.simpleLine()
	}
	if !p.acceptKind(indentToken) {
		p.failIndent(p.token.Pos, "expected an indented block")
	}
	for !p.acceptKind(dedentToken) {
		body = append(body, p.statement()...)
	}
	return body
}

// clause reads an optional else or finally.
func (p *parser) clause(word string) []Stmt {
	if !p.accept(word) {
		return nil
	}
	return p.block()
}

func (p *parser) test() Expr {
	x := p.namedExpr()
	if p.at("=") {
		p.fail(p.token.Pos, "invalid syntax. Maybe you meant '==' or ':=' instead of '='?")
	}
	return x
}

func (p *parser) ifStatement() Stmt {
	branch := func() *If { return &If{Pos: p.advance().Pos, Test: p.test(), Body: p.block()} }
	first := branch()
	last := first
	for p.at("elif") {
		next := branch()
		last.Else, last = []Stmt{next}, next
	}
	last.Else = p.clause("else")
	return first
}

func (p *parser) try() Stmt {
	t := &Try{Pos: p.advance().Pos, Body: p.block()}
	for p.at("except") {
		if n := len(t.Handlers); n > 0 && t.Handlers[n-1].Class == nil {
			p.fail(t.Handlers[n-1].Pos, "default 'except:' must be last")
		}
		h := Handler{Pos: p.advance().Pos}
		if p.at("*") {
			p.refuse(h.Pos, "except*", "use except")
		}
		if !p.at(":") {
			if h.Class = p.expr(); p.accept("as") {
				h.Target = p.name()
			}
		}
		h.Body = p.block()
		t.Handlers = append(t.Handlers, h)
	}
	if t.Handlers != nil {
		t.Else = p.clause("else")
	}
	if t.Finally = p.clause("finally"); t.Finally == nil && t.Handlers == nil {
		p.fail(p.token.Pos, "expected 'except' or 'finally' block")
	}
	return t
}

// with reads a statement with several items as nested statements.
func (p *parser) with() []Stmt {
	p.advance()
	var items []*With
	item := func() {
		w := &With{Pos: p.token.Pos}
		if w.X = p.expr(); p.accept("as") {
			w.Target = p.target(p.operand())
		}
		items = append(items, w)
	}
	// A bracket opens either the list of items or the first expression.
	start := *p
	start.brackets = append([]token(nil), p.brackets...)
	if !p.accept("(") || attempt(func() { p.separated(")", item) }) != nil || !p.at(":") || items == nil {
		*p, items = start, nil
		for item(); p.accept(","); {
			item()
		}
	}
	body := p.block()
	for i := len(items) - 1; i >= 0; i-- {
		items[i].Body, body = body, []Stmt{items[i]}
	}
	return body
}

func (p *parser) simpleLine() []Stmt {
	body := p.simple()
	for p.accept(";") && p.token.kind != newlineToken {
		body = append(body, p.simple()...)
	}
	if name, ok := body[0].(*Name); ok && p.startsExpr() {
		switch name.Name {
		case "print":
			p.fail(name.Pos, "Missing parentheses in call to 'print'. Did you mean print(...)?")
		case "type":
			p.refuse(name.Pos, "type statements", "use a plain assignment")
		}
	}
	p.endLine()
	return body
}

func (p *parser) simple() []Stmt {
	switch t := p.token; {
	case p.accept("import"):
		return p.imports()
	case p.accept("from"):
		return p.fromImports()
	case p.accept("pass") || p.accept("break") || p.accept("continue"):
		return []Stmt{&Jump{t.Pos, t.text}}
	case p.accept("return"):
		r := &Return{Pos: t.Pos}
		if p.startsExpr() {
			r.X = p.list(p.starred)
		}
		return []Stmt{r}
	case p.accept("raise"):
		r := &Raise{Pos: t.Pos}
		if p.startsExpr() {
			r.X, r.Cause = p.expr(), p.exprAfter("from")
		}
		return []Stmt{r}
	case p.accept("assert"):
		return []Stmt{&Assert{t.Pos, p.expr(), p.exprAfter(",")}}
	case p.accept("del"):
		return []Stmt{&Delete{t.Pos, p.target(p.list(p.operand))}}
	case p.accept("global") || p.accept("nonlocal"):
		d := &Declare{t.Pos, t.text == "global", []*Name{p.name()}}
		for p.accept(",") {
			d.Names = append(d.Names, p.name())
		}
		return []Stmt{d}
	}
	return []Stmt{p.assignment()}
}

func (p *parser) exprAfter(symbol string) Expr {
	if !p.accept(symbol) {
		return nil
	}
	return p.expr()
}

// assignment reads any kind of assignment, or an expression alone.
func (p *parser) assignment() Stmt {
	x := p.yieldOrList()
	t := p.token
	if op, ok := strings.CutSuffix(t.text, "="); ok && (levels[op] > 0 || op == "**") {
		p.advance()
		return &Augmented{t.Pos, op, p.singleTarget(x), p.yieldOrList()}
	}
	if p.accept(":") {
		if name, ok := p.singleTarget(x).(*Name); ok {
			p.annotated = append(p.annotated, name.Name)
		}
		if p.expr(); !p.at("=") {
			return &Jump{t.Pos, "pass"}
		}
	}
	var targets []Expr
	for p.accept("=") {
		targets, x = append(targets, p.target(x)), p.yieldOrList()
	}
	if targets == nil {
		return x
	}
	return &Assign{t.Pos, targets, x}
}

// loopTarget reads what stands between for and in, and the in.
func (p *parser) loopTarget() Expr {
	defer p.nest()()
	x := p.target(p.list(func() Expr { return p.starredOr(p.operand) }))
	p.expect("in")
	return x
}

// target checks that x can be assigned to.
func (p *parser) target(x Expr) Expr {
	d, ok := x.(*Display)
	if !ok || d.Kind > List {
		return p.singleTarget(x)
	}
	starred := false
	for _, item := range d.Items {
		if s, ok := item.(*Starred); ok {
			if starred {
				p.fail(s.Pos, "multiple starred expressions in assignment")
			}
			item, starred = s.X, true
		}
		p.target(item)
	}
	return x
}

func (p *parser) singleTarget(x Expr) Expr {
	switch x.(type) {
	case *Name, *Attribute, *Subscript:
	default:
		p.fail(x.At(), "cannot assign to this expression")
	}
	return x
}
