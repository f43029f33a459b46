package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// maxNesting bounds the depth of brackets, blocks and prefix operators.
const maxNesting = 200

// An Error is a fault in the source, or a part of Python that scripts may not use.
type Error struct {
	Pos
	Class   string // SyntaxError, IndentationError or TabError
	Message string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%d:%d: %s: %s", e.Line, e.Column, e.Class, e.Message)
}

// Normalize drops a byte order mark, and ends every line, the last too, with "\n".
func Normalize(source string) string {
	source = strings.TrimPrefix(source, "\ufeff")
	source = strings.ReplaceAll(strings.ReplaceAll(source, "\r\n", "\n"), "\r", "\n")
	if !strings.HasSuffix(source, "\n") {
		source += "\n"
	}
	return source
}

// Parse parses a script. Its error is an *[Error].
func Parse(source string) ([]Stmt, error) {
	return parse(source, func(p *parser) (body []Stmt) {
		for p.token.kind != endToken {
			body = append(body, p.statement()...)
		}
		return body
	})
}

// ParseExpr parses one expression. Its error is an *[Error].
func ParseExpr(source string) (Expr, error) {
	return parse(source, func(p *parser) Expr {
		p.acceptKind(indentToken)
		x := p.list(p.starred)
		if p.at("=") || p.at(";") {
			p.fail(p.token.Pos, "expected one expression; put statements in a script")
		}
		p.endLine()
		p.acceptKind(dedentToken)
		if p.token.kind != endToken {
			p.unexpected()
		}
		return x
	})
}

// A parser is a recursive descent. It gives up by panicking with an *Error.
type parser struct {
	lexer
	depth     int
	within    string   // the name of the innermost class
	annotated []string // the names annotated so far in the innermost def or class
}

func parse[T any](source string, rule func(*parser) T) (tree T, err error) {
	p := &parser{lexer: lexer{source: Normalize(source), pos: Pos{1, 1}, indents: []indent{{}}}}
	p.token.kind = newlineToken
	if e := attempt(func() {
		p.checkEncoding()
		p.advance()
		tree = rule(p)
	}); e != nil {
		return tree, e
	}
	return tree, nil
}

func attempt(rule func()) (err *Error) {
	defer func() {
		r := recover()
		if err, _ = r.(*Error); err == nil && r != nil {
			panic(r)
		}
	}()
	rule()
	return nil
}

func (p *parser) checkEncoding() {
	for i, r := range p.source {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(p.source[i:], "\ufffd") {
			p.take(i)
			p.fail(p.pos, "the script is not UTF-8 text (byte 0x%02x): save it as UTF-8", p.source[i])
		}
	}
}

// nest counts one more level, and returns the function that leaves it.
func (p *parser) nest() func() {
	if p.depth++; p.depth > maxNesting {
		p.fail(p.token.Pos, "the code is nested over %d deep: name some of its parts", maxNesting)
	}
	return func() { p.depth-- }
}

func (p *parser) at(symbol string) bool { return p.token.kind == symbolToken && p.token.text == symbol }

func (p *parser) atName(name string) bool { return p.token.kind == nameToken && p.token.text == name }

func (p *parser) accept(symbol string) bool { return p.at(symbol) && p.acceptKind(symbolToken) }

func (p *parser) acceptKind(kind tokenKind) bool {
	found := p.token.kind == kind
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(symbol string) {
	if p.accept(symbol) {
		return
	}
	if len(p.brackets) > 0 && closers[p.brackets[0].text] == symbol && p.token.Line > p.brackets[0].Line {
		p.checkClosed() // a bracket that is never closed is the likelier cause
	}
	p.fail(p.token.Pos, "expected '%s'", symbol)
}

// checkClosed fails if the outermost open bracket has no partner.
func (p *parser) checkClosed() {
	open := p.brackets[0]
	if rest := p.source[open.offset:]; strings.Count(rest, open.text) > strings.Count(rest, closers[open.text]) {
		p.fail(open.Pos, "'%s' was never closed", open.text)
	}
}

func (p *parser) unexpected() {
	switch t := p.token; t.kind {
	case indentToken:
		p.failIndent(t.Pos, "unexpected indent")
	case newlineToken, dedentToken, endToken:
		p.fail(t.Pos, "invalid syntax: the line ends too soon")
	default:
		p.fail(t.Pos, "invalid syntax: unexpected '%s'", t.text)
	}
}

func (p *parser) endLine() {
	if !p.acceptKind(newlineToken) {
		p.unexpected()
	}
}

func (p *parser) name() *Name {
	if p.token.kind != nameToken {
		p.unexpected()
	}
	t := p.advance()
	return &Name{t.Pos, Mangle(p.within, t.text)}
}

// Mangle returns what a name means inside a class: __private there is _Class__private.
func Mangle(class, name string) string {
	class = strings.TrimLeft(class, "_")
	if class == "" || !strings.HasPrefix(name, "__") || strings.HasSuffix(name, "__") {
		return name
	}
	return "_" + class + name
}

// separated reads items with commas between them, and perhaps after them, up to a closing symbol.
func (p *parser) separated(closer string, item func()) {
	for !p.at(closer) {
		if item(); !p.accept(",") {
			break
		}
	}
	p.expect(closer)
}
