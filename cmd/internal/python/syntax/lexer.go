package syntax

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	newlineToken
	indentToken
	dedentToken
	nameToken
	numberToken
	symbolToken // an operator, a delimiter or a keyword
	quoteToken  // a string's prefix and opening quote; the parser reads the rest
)

type token struct {
	Pos
	kind   tokenKind
	text   string
	offset int
}

// An indent is measured with tabs of 8 columns and of 1. The two must agree on every comparison.
type indent struct{ wide, narrow int }

// A lexer reads one token at a time. A copy is a place to go back to.
type lexer struct {
	source   string
	offset   int
	pos      Pos
	token    token
	brackets []token
	indents  []indent
	dedents  int // still to be returned
}

func (l *lexer) fail(pos Pos, format string, a ...any) {
	panic(&Error{Pos: pos, Class: "SyntaxError", Message: fmt.Sprintf(format, a...)})
}

func (l *lexer) failIndent(pos Pos, message string) {
	panic(&Error{Pos: pos, Class: "IndentationError", Message: message})
}

// refuse rejects valid Python that scripts may not use.
func (l *lexer) refuse(pos Pos, what, instead string) {
	l.fail(pos, "troupe does not support %s: %s", what, instead)
}

func (l *lexer) rest() string { return l.source[l.offset:] }

// peek returns the next byte, or 0 at the end.
func (l *lexer) peek() byte {
	if l.offset == len(l.source) {
		return 0
	}
	return l.source[l.offset]
}

// take consumes n bytes.
func (l *lexer) take(n int) string {
	s := l.rest()[:n]
	l.offset += n
	for _, r := range s {
		if l.pos.Column++; r == '\n' {
			l.pos = Pos{l.pos.Line + 1, 1}
		}
	}
	return s
}

func (l *lexer) takePrefix(prefix string) bool {
	found := strings.HasPrefix(l.rest(), prefix)
	if found {
		l.take(len(prefix))
	}
	return found
}

func (l *lexer) takeWhile(test func(rune) bool) string {
	return l.take(len(l.rest()) - len(strings.TrimLeftFunc(l.rest(), test)))
}

// advance moves to the next token, and returns the one that it leaves.
func (l *lexer) advance() token {
	left := l.token
	if left.kind == newlineToken && l.startLine() {
		l.token = token{Pos: l.pos, kind: indentToken}
		return left
	}
	if l.dedents > 0 {
		l.dedents--
		l.token = token{Pos: l.pos, kind: dedentToken}
		return left
	}
	l.skipSpace()
	t := token{Pos: l.pos, offset: l.offset}
	t.kind, t.text = l.scan()
	l.token = t
	l.matchBrackets()
	return left
}

// startLine skips blank lines, and reports whether the next is indented further.
func (l *lexer) startLine() bool {
	var here indent
	for blank := true; blank; blank = l.takePrefix("\n") {
		here = measure(l.takeWhile(isBlank))
		l.skipComment()
	}
	if l.peek() == 0 {
		here = indent{}
	}
	for here.wide < l.indents[len(l.indents)-1].wide {
		l.indents = l.indents[:len(l.indents)-1]
		l.dedents++
	}
	top := l.indents[len(l.indents)-1]
	switch {
	case here == top:
		return false
	case here.wide > top.wide && l.dedents > 0:
		l.failIndent(l.pos, "unindent does not match any outer indentation level")
	case here.wide == top.wide || here.narrow <= top.narrow:
		panic(&Error{l.pos, "TabError", "inconsistent use of tabs and spaces in indentation"})
	}
	l.indents = append(l.indents, here)
	return true
}

func measure(space string) (n indent) {
	for _, r := range space {
		switch r {
		case ' ':
			n = indent{n.wide + 1, n.narrow + 1}
		case '\t':
			n = indent{n.wide/8*8 + 8, n.narrow + 1}
		default:
			n = indent{}
		}
	}
	return n
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' || r == '\f' }

func (l *lexer) skipComment() {
	if l.peek() == '#' {
		l.take(strings.IndexByte(l.rest(), '\n'))
	}
}

func (l *lexer) skipSpace() {
	for more := true; more; more = l.takePrefix("\\\n") || len(l.brackets) > 0 && l.takePrefix("\n") {
		l.takeWhile(isBlank)
		l.skipComment()
	}
}

// symbols are in an order that puts each before its prefixes.
var symbols = strings.Fields(`( ) [ ] { } , ... . **= //= >>= <<= ** // >> << <= >= == != -> := += -= *= /= %= @= &= |= ^=
	= : + - * / % @ & | ^ ~ < > ; !`)

var keywords = strings.Fields(`False None True and as assert async await break class continue def del elif else except
	finally for from global if import in is lambda nonlocal not or pass raise return try while with yield`)

func (l *lexer) scan() (tokenKind, string) {
	rest := l.rest()
	r, _ := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "":
		return endToken, ""
	case r == '\n':
		return newlineToken, l.take(1)
	case isDigit(r) || r == '.' && isDigit(rune(rest[1])):
		return numberToken, l.take(numberLength(rest))
	case r == '"' || r == '\'':
		return quoteToken, l.takeQuote()
	case r == '_' || unicode.In(r, unicode.L, unicode.Nl):
		return l.scanWord()
	case r == '\\':
		l.fail(l.pos, "unexpected character after line continuation character")
	}
	for _, s := range symbols {
		if l.takePrefix(s) {
			return symbolToken, s
		}
	}
	l.fail(l.pos, "invalid character %q (%U)", r, r)
	return endToken, ""
}

func (l *lexer) scanWord() (tokenKind, string) {
	word := l.takeWhile(IsNamePart)
	if c := l.peek(); (c == '"' || c == '\'') && slices.Contains(stringPrefixes, strings.ToLower(word)) {
		return quoteToken, strings.ToLower(word) + l.takeQuote()
	}
	if slices.Contains(keywords, word) {
		return symbolToken, word
	}
	return nameToken, norm.NFKC.String(word)
}

// IsNamePart reports whether r may follow the first character of a name.
func IsNamePart(r rune) bool {
	return r == '_' || unicode.In(r, unicode.L, unicode.Nd, unicode.Nl, unicode.Mn, unicode.Mc, unicode.Pc)
}

func (l *lexer) takeQuote() string {
	if triple := strings.Repeat(l.rest()[:1], 3); l.takePrefix(triple) {
		return triple
	}
	return l.take(1)
}

func (l *lexer) matchBrackets() {
	t, last := l.token, len(l.brackets)-1
	if t.kind == endToken && last >= 0 {
		l.fail(l.brackets[last].Pos, "'%s' was never closed", l.brackets[last].text)
	}
	switch t.text {
	case "(", "[", "{":
		l.brackets = append(l.brackets, t)
	case ")", "]", "}":
		if last < 0 {
			l.fail(t.Pos, "unmatched '%s'", t.text)
		}
		if open := l.brackets[last].text; closers[open] != t.text {
			l.fail(t.Pos, "closing parenthesis '%s' does not match opening parenthesis '%s'", t.text, open)
		}
		l.brackets = l.brackets[:last]
	}
}

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}
