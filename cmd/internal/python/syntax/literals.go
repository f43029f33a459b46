package syntax

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/troupe-array/troupe/cmd/internal/python/text"
)

const maxNumberLength = 4300 // as for CPython's integers

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// numberLength measures the number that starts s, with any letters stuck to it.
func numberLength(s string) int {
	based := len(s) > 1 && strings.ContainsRune("xXoObB", rune(s[1])) && s[0] == '0'
	dotted := based
	for i, r := range s {
		switch {
		case r == '.' && !dotted:
			dotted = true
		case (r == '+' || r == '-') && !based && s[i-1]|0x20 == 'e':
		case !IsNamePart(r) || !based && startsWithKeyword(s[i:]):
			return i
		}
	}
	return len(s)
}

// startsWithKeyword is for the likes of "1if x else 2".
func startsWithKeyword(s string) bool {
	for _, word := range [...]string{"and", "else", "for", "if", "in", "is", "not", "or"} {
		if strings.HasPrefix(s, word) {
			return true
		}
	}
	return false
}

func (p *parser) number() Expr {
	t := p.advance()
	if len(t.text) > maxNumberLength {
		p.fail(t.Pos, "a number may have at most %d digits", maxNumberLength)
	}
	if n, ok := text.ParseInt(t.text, 0); ok {
		return &Int{t.Pos, n}
	}
	f, ok := text.ParseFloat(strings.TrimRight(t.text, "jJ"))
	switch {
	case !ok || strings.IndexFunc(t.text, func(r rune) bool { return r >= utf8.RuneSelf }) >= 0:
		p.fail(t.Pos, "invalid number '%s'", t.text)
	case strings.ContainsAny(t.text, "jJ"):
		return &Imaginary{t.Pos, f}
	case !strings.ContainsAny(t.text, ".eE"):
		p.fail(t.Pos, "leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal integers")
	}
	return &Float{t.Pos, f}
}

var stringPrefixes = []string{"r", "u", "f", "b", "fr", "rf", "br", "rb"}

// A quoting is how a string literal began.
type quoting struct {
	Pos
	quote          string
	raw, formatted bool
}

// strings reads adjacent string literals as one.
func (p *parser) strings() Expr {
	whole := &FString{Pos: p.token.Pos}
	formatted := false
	for ; p.token.kind == quoteToken; p.advance() {
		t := p.token
		if strings.Contains(t.text, "b") {
			p.refuse(t.Pos, "bytes", "use a str, or an array of uint8")
		}
		q := quoting{t.Pos, strings.TrimLeft(t.text, "fru"), strings.Contains(t.text, "r"), strings.Contains(t.text, "f")}
		whole.Parts = append(whole.Parts, p.stringParts(q, false)...)
		formatted = formatted || q.formatted
	}
	if formatted {
		return whole
	}
	var b strings.Builder
	for _, part := range whole.Parts {
		b.WriteString(part.(*String).Value)
	}
	return &String{whole.Pos, b.String()}
}

// stringParts reads through the closing quote or, in a format spec, up to the closing brace.
func (p *parser) stringParts(q quoting, inSpec bool) (parts []Expr) {
	var b strings.Builder
	flush := func() {
		if b.Len() > 0 {
			parts = append(parts, &String{q.Pos, b.String()})
			b.Reset()
		}
	}
	for {
		switch c := p.peek(); {
		case c == 0 || c == '\n' && len(q.quote) == 1:
			p.fail(q.Pos, "unterminated string literal")
		case inSpec && strings.HasPrefix(p.rest(), q.quote):
			p.fail(p.pos, "f-string: expecting '}'")
		case inSpec && c == '}' || p.takePrefix(q.quote):
			flush()
			return parts
		case c == '\\':
			b.WriteString(p.escape(q))
		case !q.formatted || c != '{' && c != '}':
			b.WriteString(p.takeRune())
		case !inSpec && (p.takePrefix("{{") || p.takePrefix("}}")):
			b.WriteByte(c)
		case c == '}':
			p.fail(p.pos, "f-string: single '}' is not allowed")
		default:
			flush()
			parts = append(parts, p.field(q)...)
		}
	}
}

func (p *parser) takeRune() string {
	_, size := utf8.DecodeRuneInString(p.rest())
	return p.take(size)
}

// field reads {x=!r:spec}. It leaves the lexer just past the brace, with no token read ahead.
func (p *parser) field(q quoting) (parts []Expr) {
	defer p.nest()()
	p.advance()
	start := p.offset
	p.advance()
	f := &Field{Pos: p.token.Pos}
	f.X = p.yieldOrList()
	echoed := p.accept("=")
	if echoed {
		parts = append(parts, &String{f.Pos, p.source[start:p.token.offset]})
	}
	if p.accept("!") {
		if !p.atName("s") && !p.atName("r") && !p.atName("a") {
			p.fail(p.token.Pos, "f-string: invalid conversion character: expected 's', 'r', or 'a'")
		}
		f.Conversion = p.advance().text[0]
	}
	if p.at(":") || p.at(":=") {
		p.offset, p.pos = p.token.offset, p.token.Pos
		p.take(1)
		f.Spec = &FString{f.Pos, p.stringParts(q, true)}
		p.advance()
	}
	if !p.at("}") {
		p.fail(p.token.Pos, "f-string: expecting '}'")
	}
	if echoed && f.Spec == nil && f.Conversion == 0 {
		f.Conversion = 'r'
	}
	return append(parts, f)
}

var escapes = map[byte]string{
	'\n': "", '\\': `\`, '\'': "'", '"': `"`, 'a': "\a", 'b': "\b", 'f': "\f", 'n': "\n", 'r': "\r", 't': "\t", 'v': "\v",
}

// escape reads what starts with a backslash.
func (p *parser) escape(q quoting) string {
	pos := p.pos
	p.take(1)
	c := p.peek()
	if s, ok := escapes[c]; ok {
		if written := p.take(1); q.raw {
			return `\` + written
		}
		return s
	}
	switch {
	case q.raw:
	case c == 'N':
		p.refuse(pos, `\N{name}`, `write the character itself, or \u and its number`)
	case c == 'x' || c == 'u' || c == 'U':
		return p.hexEscape(pos, 2<<strings.Index("xuU", p.take(1)))
	case '0' <= c && c <= '7':
		var r rune
		for n := 0; n < 3 && '0' <= p.peek() && p.peek() <= '7'; n++ {
			r = 8*r + rune(p.take(1)[0]-'0')
		}
		return string(r)
	}
	return `\`
}

func (p *parser) hexEscape(pos Pos, digits int) string {
	n, err := strconv.ParseUint(p.take(min(digits, len(p.rest()))), 16, 31)
	if err != nil {
		p.fail(pos, `this escape needs %d hexadecimal digits; for a backslash, write \\ or use r"..."`, digits)
	}
	if !utf8.ValidRune(rune(n)) {
		p.fail(pos, "%U is not a character", n)
	}
	return string(rune(n))
}
