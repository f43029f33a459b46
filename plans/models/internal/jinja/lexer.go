package jinja

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

type kind int

const (
	endOfSource kind = iota
	data
	name
	number
	quoted
	// A mark is an operator, a bracket, or one end of a tag.
	mark
)

type token struct {
	kind kind
	text string
	line int
}

var (
	tagStart = regexp.MustCompile(`\{[{%#]`)
	// word has a group for each kind, from name on.
	word   = regexp.MustCompile(`^(?s:([\pL_][\pL\pN_]*)|(\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)|("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|(//|\*\*|[=!<>]=|[-+*/%~<>=.,:|()\[\]{}]))`)
	tagEnd = map[string]string{"{{": "}}", "{%": "%}", "{#": "#}"}
)

func (p *parser) lex(source string) {
	p.rest = strings.TrimSuffix(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source), "\n")
	for beginsLine := true; p.rest != ""; {
		at := tagStart.FindStringIndex(p.rest)
		if at == nil {
			p.emit(data, p.take(len(p.rest)))
			break
		}
		text, open := p.take(at[0]), p.take(2)
		lineStart := strings.LastIndexByte(text, '\n') + 1
		switch {
		case p.skip("-"):
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		case p.skip("+"), open == "{{":
		case (lineStart > 0 || beginsLine) && strings.TrimSpace(text[lineStart:]) == "":
			text = text[:lineStart]
		}
		p.emit(data, text)
		sign := p.lexTag(open)
		if beginsLine = sign == "" && open != "{{" && p.skip("\n"); sign == "-" {
			p.skipSpace()
		}
	}
	p.emit(endOfSource, "the end")
}

// lexTag reads the rest of a tag, and returns the sign before its end, if any.
func (p *parser) lexTag(open string) string {
	end := tagEnd[open]
	if open == "{#" {
		length := strings.Index(p.rest, end)
		if length < 0 {
			fail("a comment has no end")
		}
		comment := p.take(length + len(end))
		return comment[max(len(strings.TrimRight(comment[:length], "-+")), length-1):length]
	}
	p.emit(mark, open)
	for braces := 0; ; {
		p.skipSpace()
		for _, sign := range []string{"", "-", "+"} {
			if braces == 0 && p.skip(sign+end) {
				p.emit(mark, end)
				return sign
			}
		}
		groups := word.FindStringSubmatch(p.rest)
		if groups == nil {
			fail("expected %s, and found %.10q", end, p.rest)
		}
		for i, text := range groups[1:] {
			if text != "" {
				p.emit(name+kind(i), p.take(len(text)))
			}
		}
		switch groups[0] {
		case "{":
			braces++
		case "}":
			braces--
		}
	}
}

func (p *parser) emit(k kind, text string) { p.tokens = append(p.tokens, token{k, text, p.line}) }

func (p *parser) take(length int) (text string) {
	text, p.rest = p.rest[:length], p.rest[length:]
	p.line += strings.Count(text, "\n")
	return text
}

func (p *parser) skip(prefix string) bool {
	return strings.HasPrefix(p.rest, prefix) && p.take(len(prefix)) != ""
}

func (p *parser) skipSpace() {
	p.take(len(p.rest) - len(strings.TrimLeftFunc(p.rest, unicode.IsSpace)))
}

// unquote reads Python's escapes. An unknown one stays as it is.
func unquote(literal string) string {
	var text []rune
	for rest := literal[1 : len(literal)-1]; rest != ""; {
		switch char, _, tail, err := strconv.UnquoteChar(rest, 0); {
		case err == nil:
			text, rest = append(text, char), tail
		case rest[1] == '\'' || rest[1] == '"':
			text, rest = append(text, rune(rest[1])), rest[2:]
		case rest[1] == '\n':
			rest = rest[2:]
		default:
			text, rest = append(text, '\\'), rest[1:]
		}
	}
	return string(text)
}
