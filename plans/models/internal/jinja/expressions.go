package jinja

import (
	"strconv"
	"strings"
)

type expression func(*machine) Value

func constant(v Value) expression { return func(*machine) Value { return v } }

// listed reads items with commas between them, up to a bracket.
func (p *parser) listed(end string, item func()) {
	for !p.accept(end) {
		if item(); !p.at(end) {
			p.expect(",")
		}
	}
}

func listOf(items []expression) expression {
	return func(m *machine) Value { return m.evalAll(items) }
}

func (m *machine) evalAll(items []expression) []Value {
	values := make([]Value, len(items))
	for i, item := range items {
		values[i] = m.eval(item)
	}
	return values
}

// tuple reads an item, or a list of several with commas and no brackets.
func (p *parser) tuple(item func() expression) expression {
	items := []expression{item()}
	if !p.at(",") {
		return items[0]
	}
	for p.accept(",") && !p.at(")", "%}", "}}") {
		items = append(items, item())
	}
	return listOf(items)
}

func (p *parser) expression() expression {
	defer p.descend()()
	e := p.disjunction()
	for p.accept("if") {
		then, condition, otherwise := e, p.disjunction(), constant(undefined{"else"})
		if p.accept("else") {
			otherwise = p.expression()
		}
		e = func(m *machine) Value {
			if truth(m.eval(condition)) {
				return m.eval(then)
			}
			return m.eval(otherwise)
		}
	}
	return e
}

func (p *parser) disjunction() expression {
	return p.logical("or", true, func() expression { return p.logical("and", false, p.negation) })
}

// logical gives the first operand whose truth is decisive, or the last.
func (p *parser) logical(keyword string, decisive bool, operand func() expression) expression {
	e := operand()
	for p.accept(keyword) {
		left, right := e, operand()
		e = func(m *machine) Value {
			if v := m.eval(left); truth(v) == decisive {
				return v
			}
			return m.eval(right)
		}
	}
	return e
}

func (p *parser) negation() expression {
	if !p.accept("not") {
		return p.comparison()
	}
	defer p.descend()()
	e := p.negation()
	return func(m *machine) Value { return !truth(m.eval(e)) }
}

func (p *parser) comparison() expression {
	first := p.arithmetic(0)
	var operators []string
	var operands []expression
	for p.at("==", "!=", "<", "<=", ">", ">=", "in", "not") {
		operator := p.next().text
		if operator == "not" {
			p.expect("in")
		}
		operators, operands = append(operators, operator), append(operands, p.arithmetic(0))
	}
	if operators == nil {
		return first
	}
	return func(m *machine) Value {
		left := m.eval(first)
		for i, operator := range operators {
			right := m.eval(operands[i])
			if !m.holds(operator, left, right) {
				return false
			}
			left = right
		}
		return true
	}
}

// precedence has the loosest operators first.
var precedence = [][]string{{"+", "-"}, {"~"}, {"*", "/", "//", "%"}, {"**"}}

func (p *parser) arithmetic(level int) expression {
	if level == len(precedence) {
		return p.filtered(p.signed())
	}
	e := p.arithmetic(level + 1)
	for p.at(precedence[level]...) {
		left, operator, right := e, p.next().text, p.arithmetic(level+1)
		e = func(m *machine) Value { return m.operate(operator, m.eval(left), m.eval(right)) }
	}
	return e
}

func (p *parser) signed() expression {
	if !p.at("-", "+") {
		return p.postfix(p.primary())
	}
	defer p.descend()()
	sign, e := p.next().text, p.signed()
	return func(m *machine) Value { return m.operate(sign, 0, m.eval(e)) }
}

var literals = map[string]Value{"true": true, "True": true, "false": false, "False": false, "none": nil, "None": nil}

func (p *parser) primary() expression {
	var items []expression
	switch t := p.next(); {
	case t.kind == name:
		if v, ok := literals[t.text]; ok {
			return constant(v)
		}
		return func(m *machine) Value { return m.lookup(t.text) }
	case t.kind == quoted:
		parts := []string{unquote(t.text)}
		for p.tokens[0].kind == quoted {
			parts = append(parts, unquote(p.next().text))
		}
		return constant(strings.Join(parts, ""))
	case t.kind == number:
		if n, err := strconv.Atoi(t.text); err == nil {
			return constant(n)
		}
		x, _ := strconv.ParseFloat(t.text, 64) // Beyond the range it is infinite, as in Python.
		return constant(x)
	case t.text == "(":
		e := listOf(nil)
		if !p.at(")") {
			e = p.tuple(p.expression)
		}
		p.expect(")")
		return e
	case t.text == "[":
		p.listed("]", func() { items = append(items, p.expression()) })
		return listOf(items)
	case t.text == "{":
		p.listed("}", func() {
			items = append(items, p.expression())
			p.expect(":")
			items = append(items, p.expression())
		})
		return func(m *machine) Value { return m.dict(m.evalAll(items)) }
	default:
		fail("expected a value, and found %.20q", t.text)
		return nil
	}
}

func (p *parser) postfix(e expression) expression {
	for {
		switch of := e; {
		case p.at(".") && p.tokens[1].kind == number:
			p.next()
			index := p.primary()
			e = func(m *machine) Value { return m.item(m.eval(of), m.eval(index)) }
		case p.accept("."):
			name := p.name()
			e = func(m *machine) Value { return m.attribute(m.eval(of), name) }
		case p.accept("["):
			e = p.subscript(of)
		case p.at("("):
			arguments := p.arguments()
			e = func(m *machine) Value { return as[function](m.eval(of))(arguments(m, nil)) }
		default:
			return e
		}
	}
}

func (p *parser) subscript(of expression) expression {
	bounds, count := []expression{constant(nil), constant(nil), constant(nil)}, 0
	for ; count == 0 || count < len(bounds) && p.accept(":"); count++ {
		if !p.at(":", "]") {
			bounds[count] = p.expression()
		}
	}
	if p.expect("]"); count == 1 {
		return func(m *machine) Value { return m.item(m.eval(of), m.eval(bounds[0])) }
	}
	return func(m *machine) Value { return m.slice(m.eval(of), m.evalAll(bounds)) }
}

// arguments reads those of a call, if it has any.
func (p *parser) arguments() func(m *machine, subject Value) call {
	var positional, named []expression
	if p.accept("(") {
		p.listed(")", func() {
			if t := p.tokens; t[0].kind != name || t[1].kind != mark || t[1].text != "=" {
				positional = append(positional, p.expression())
				return
			}
			key := p.name()
			p.next()
			named = append(named, constant(key), p.expression())
		})
	}
	return func(m *machine, subject Value) call {
		return call{m, subject, m.evalAll(positional), m.dict(m.evalAll(named))}
	}
}

// filtered reads any filters and tests that follow an expression.
func (p *parser) filtered(e expression) expression {
	for {
		switch of := e; {
		case p.accept("|"):
			name, arguments := p.name(), p.arguments()
			e = func(m *machine) Value { return filter(name)(arguments(m, m.eval(of))) }
		case p.accept("is"):
			e = p.test(of)
		default:
			return e
		}
	}
}

func (p *parser) test(of expression) expression {
	negated, which, argument := p.accept("not"), p.name(), constant(nil)
	if next := p.tokens[0].kind; p.at("(", "[", "{") || next != mark && !p.at("and", "or", "else", "if", "is") {
		argument = p.postfix(p.primary())
	}
	return func(m *machine) Value { return m.is(which, m.eval(of), m.eval(argument)) != negated }
}
