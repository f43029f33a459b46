package syntax

import (
	"strings"
	"testing"
)

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		"x = (1,\ny = 2\n":         "1:5: SyntaxError: '(' was never closed",
		"x = [1, 2":                "1:5: SyntaxError: '[' was never closed",
		"x = (1]":                  "1:7: SyntaxError: closing parenthesis ']' does not match",
		"x = 1)":                   "1:6: SyntaxError: unmatched ')'",
		"x = 'abc\n'":              "1:5: SyntaxError: unterminated string",
		"x = 1 +":                  "1:8: SyntaxError: invalid syntax: the line ends too soon",
		"é = “a”":                  "1:5: SyntaxError: invalid character '“' (U+201C)",
		"x = 1 # caf\xe9":          "1:12: SyntaxError: the script is not UTF-8",
		"\xff\xfex\x00":            "1:1: SyntaxError: the script is not UTF-8",
		"x = 007":                  "1:5: SyntaxError: leading zeros",
		"x = 2x":                   "1:5: SyntaxError: invalid number",
		`x = "C:\Users"`:           "1:8: SyntaxError: this escape needs 8 hexadecimal digits",
		"f'{x'":                    "SyntaxError: f-string: expecting '}'",
		"f'}'":                     "1:3: SyntaxError: f-string: single '}'",
		"print 'a'":                "1:1: SyntaxError: Missing parentheses",
		"if x = 1: pass":           "1:6: SyntaxError: invalid syntax. Maybe you meant '=='",
		"for x in y\n  pass":       "1:11: SyntaxError: expected ':'",
		"def f(*, **k): pass":      "1:5: SyntaxError: named arguments must follow bare *",
		"f() = 1":                  "1:1: SyntaxError: cannot assign",
		"*a, *b = c":               "1:5: SyntaxError: multiple starred",
		"f(a=1, 2)":                "1:8: SyntaxError: positional argument follows",
		"f(a=1, a=2)":              "1:8: SyntaxError: keyword argument repeated",
		"f(x for x in y, 1)":       "1:3: SyntaxError: Generator expression must be parenthesized",
		"def f(a=1, b): pass":      "1:12: SyntaxError: parameter without a default",
		"try: pass\nx = 1":         "2:1: SyntaxError: expected 'except' or 'finally'",
		" x = 1":                   "1:2: IndentationError: unexpected indent",
		"if x:\n    a\n  b":        "3:3: IndentationError: unindent does not match",
		"if x:\n\ta\n        b":    "3:9: TabError",
		"x = b'a'":                 "1:5: SyntaxError: troupe does not support bytes",
		"match x:\n  case 1: pass": "1:1: SyntaxError: troupe does not support match",
		"async def f(): pass":      "1:1: SyntaxError: troupe does not support async",
		"class A(B, C): x = 1":     "1:12: SyntaxError: troupe does not support several bases",
	} {
		if _, err := Parse(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) gave %v, want %s", source, err, want)
		}
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, unit := range []string{"(", "[", "{", "-", "not ", "2**", "lambda:", "f(", "x[", "f'{", "(*", "{**", "1 if 1 else ", "[x for "} {
		if _, err := Parse(strings.Repeat(unit, 1000)); err == nil || !strings.Contains(err.Error(), "nested over 200 deep") {
			t.Errorf("many %q gave %v, want a refusal", unit, err)
		}
	}
}
