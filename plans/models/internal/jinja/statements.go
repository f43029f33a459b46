package jinja

import (
	"slices"
	"strings"
)

// The parser makes a closure of each statement and expression.
type parser struct {
	rest        string
	tokens      []token
	line, depth int
}

type statement func(*machine) flow

// A flow says how a statement has ended.
type flow int

const (
	onward flow = iota
	broke
	continued
)

func (p *parser) next() token {
	t := p.tokens[0]
	if p.line = t.line; t.kind != endOfSource {
		p.tokens = p.tokens[1:]
	}
	return t
}

// at reports whether a keyword or a mark is next.
func (p *parser) at(texts ...string) bool {
	t := p.tokens[0]
	return (t.kind == name || t.kind == mark) && slices.Contains(texts, t.text)
}

func (p *parser) accept(text string) bool { return p.at(text) && p.next().text == text }

func (p *parser) expect(text string) {
	if !p.accept(text) {
		fail("expected %s, and found %.20q", text, p.next().text)
	}
}

func (p *parser) name() string {
	t := p.next()
	if t.kind != name {
		fail("expected a name, and found %.20q", t.text)
	}
	return t.text
}

func (p *parser) descend() (ascend func()) {
	if p.depth++; p.depth > maxDepth {
		fail("%w: it nests too deeply", ErrLimit)
	}
	return func() { p.depth-- }
}

// block reads statements up to one of some keywords, which it returns, or without any, to the end.
func (p *parser) block(ends ...string) (body statement, end string) {
	defer p.descend()()
	var all []statement
	var lines []int
	for end == "" {
		t := p.next()
		var s statement
		switch {
		case t.kind == endOfSource && len(ends) > 0:
			fail("%s is missing", ends[len(ends)-1])
		case t.kind == endOfSource:
			end = t.text
		case t.kind == data:
			s = output(constant(t.text))
		case t.text == "{{":
			s = output(p.tuple(p.expression))
			p.expect("}}")
		case p.at(ends...):
			end = p.name()
		default:
			s = p.statement()
			p.expect("%}")
		}
		if s != nil {
			all, lines = append(all, s), append(lines, t.line)
		}
	}
	return func(m *machine) flow {
		defer m.descend()()
		for i, s := range all {
			m.line = lines[i]
			m.spend(1, stepCost)
			if f := s(m); f != onward {
				return f
			}
		}
		return onward
	}, end
}

// body ends a tag, and reads the block after it.
func (p *parser) body(ends ...string) (body statement, end string) {
	p.expect("%}")
	return p.block(ends...)
}

func output(e expression) statement {
	return func(m *machine) flow {
		m.write(m.text(m.eval(e)))
		return onward
	}
}

func nothing(*machine) flow { return onward }

func (p *parser) statement() statement {
	switch keyword := p.name(); keyword {
	case "if":
		return p.conditional()
	case "for":
		return p.loop()
	case "set":
		return p.assignment()
	case "macro":
		return p.macro()
	case "break":
		return func(*machine) flow { return broke }
	case "continue":
		return func(*machine) flow { return continued }
	case "generation": // transformers' mark of what the model said
		body, _ := p.body("endgeneration")
		return func(m *machine) flow { return m.within(m.scope.child(), body) }
	default:
		fail("troupe's templates have no tag %q here", keyword)
		return nil
	}
}

func (p *parser) conditional() statement {
	defer p.descend()()
	condition, otherwise := p.expression(), statement(nothing)
	then, end := p.body("elif", "else", "endif")
	switch end {
	case "elif":
		otherwise = p.conditional()
	case "else":
		otherwise, _ = p.body("endif")
	}
	return func(m *machine) flow {
		if truth(m.eval(condition)) {
			return then(m)
		}
		return otherwise(m)
	}
}

// A target is a name, several that unpack a list, or an attribute of a namespace.
type target struct {
	names     []string
	attribute string
}

func (p *parser) target() (t target) {
	bracketed := p.accept("(")
	for t.names == nil || p.accept(",") {
		t.names = append(t.names, p.name())
	}
	if bracketed {
		p.expect(")")
	} else if len(t.names) == 1 && p.accept(".") {
		t.attribute = p.name()
	}
	return t
}

func (t target) assign(m *machine, in *scope, v Value) {
	values := []Value{v}
	if t.attribute != "" {
		m.put(as[namespace](m.lookup(t.names[0])).Dict, t.attribute, v)
		return
	}
	if len(t.names) > 1 {
		if values = m.elements(v); len(values) != len(t.names) {
			fail("%d values cannot be unpacked into %s", len(values), strings.Join(t.names, ", "))
		}
	}
	for i, name := range t.names {
		m.spend(1, stepCost+len(name))
		in.names[name] = values[i]
	}
}

func (p *parser) assignment() statement {
	to := p.target()
	var value expression
	if p.accept("=") {
		value = p.tuple(p.expression)
	} else {
		var body statement
		value = p.filtered(func(m *machine) Value { return m.capture(func() { m.within(m.scope.child(), body) }) })
		body, _ = p.body("endset")
	}
	return func(m *machine) flow {
		to.assign(m, m.scope, m.eval(value))
		return onward
	}
}

func (p *parser) loop() statement {
	to := p.target()
	p.expect("in")
	source, condition, otherwise := p.tuple(p.disjunction), constant(true), statement(nothing)
	if p.accept("if") {
		condition = p.expression()
	}
	body, end := p.body("else", "endfor")
	if end == "else" {
		otherwise, _ = p.body("endfor")
	}
	return func(m *machine) flow {
		with := func(element Value) *scope {
			s := m.scope.child()
			to.assign(m, s, element)
			return s
		}
		var elements []Value
		for _, element := range m.elements(m.eval(source)) {
			if truth(m.evalWithin(with(element), condition)) {
				elements = append(elements, element)
			}
		}
		for i, element := range elements {
			s := with(element)
			if s.names["loop"] = (turn{elements, i}); m.within(s, body) == broke {
				break
			}
		}
		if elements == nil {
			return otherwise(m)
		}
		return onward
	}
}

func (m *machine) evalWithin(s *scope, e expression) (v Value) {
	m.within(s, func(m *machine) flow {
		v = m.eval(e)
		return onward
	})
	return v
}

// A turn is the variable loop.
type turn struct {
	elements []Value
	index    int
}

func (t turn) attribute(name string) Value {
	left := len(t.elements) - t.index
	switch {
	case name == "index":
		return t.index + 1
	case name == "index0":
		return t.index
	case name == "revindex":
		return left
	case name == "revindex0":
		return left - 1
	case name == "first":
		return t.index == 0
	case name == "last":
		return left == 1
	case name == "length":
		return len(t.elements)
	case name == "previtem" && t.index > 0:
		return t.elements[t.index-1]
	case name == "nextitem" && left > 1:
		return t.elements[t.index+1]
	}
	return undefined{name}
}

func (p *parser) macro() statement {
	own := p.name()
	var parameters []string
	var defaults []expression
	p.expect("(")
	p.listed(")", func() {
		parameter := p.name()
		if parameters, defaults = append(parameters, parameter), append(defaults, constant(undefined{parameter})); p.accept("=") {
			defaults[len(defaults)-1] = p.expression()
		}
	})
	body, _ := p.body("endmacro")
	return func(m *machine) flow {
		home := m.scope
		home.names[own] = function(func(c call) Value {
			s := home.child()
			for i, parameter := range parameters {
				s.names[parameter] = c.arg(i, parameter, c.evalWithin(s, defaults[i]))
			}
			return c.capture(func() { c.within(s, body) })
		})
		return onward
	}
}
