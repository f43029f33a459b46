package jinja

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
	"time"
)

func render(source string, messages ...Value) (string, error) {
	template, err := Parse(source)
	if err != nil {
		return "", err
	}
	return template.Render(map[string]Value{"messages": messages, "tools": nil}, time.Date(2025, time.March, 4, 0, 0, 0, 0, time.UTC))
}

func recorded(tb testing.TB) (messages []Value, cases [][2]string) {
	var file struct {
		Messages []struct{ Role, Content string }
		Cases    [][2]string
	}
	text, err := os.ReadFile("testdata/cases.json")
	if err = errors.Join(err, json.Unmarshal(text, &file)); err != nil {
		tb.Fatal(err)
	}
	for _, m := range file.Messages {
		messages = append(messages, &Dict{[]Value{"role", "content"}, []Value{m.Role, m.Content}})
	}
	return messages, file.Cases
}

func TestRendersAsTransformersDoes(t *testing.T) {
	messages, cases := recorded(t)
	for _, c := range append(cases, [2]string{"{{ strftime_now('%d %b %Y, %-d %B 1') }}", "04 Mar 2025, 4 March 1"}) {
		if got, err := render(c[0], messages...); got != c[1] || err != nil {
			t.Errorf("%s\n got %q, %v\nwant %q", c[0], got, err, c[1])
		}
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	for source, want := range map[string]string{
		"{% include 'notes.txt' %}":           `no tag "include"`,
		"{% import 'a' as b %}":               `no tag "import"`,
		"a\n{{ 1 | wordwrap }}":               `line 2: troupe's templates have no filter "wordwrap"`,
		"{{ raise_exception('no system') }}":  `it refuses the messages: "no system"`,
		"{{ x.y }}":                           "x is undefined",
		"{{ 'a' + none }}":                    "expected a string, and found none",
		"{{ messages.append(1) }}":            "append, which is undefined",
		"{% set messages.a = 1 %}":            "expected a namespace",
		"{% if 1 %}":                          "endif is missing",
		"{{ 1 ":                               "expected }}",
		"{{ 1 // 0 }}":                        "division by zero",
		"{% for a, b in [[1]] %}{% endfor %}": "cannot be unpacked",
	} {
		if _, err := render(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	doubled := func(first, next, use string) string {
		return "{% set n = namespace(x=" + first + ") %}{% for i in range(99) %}{% set n.x = " + next + " %}{% endfor %}{{ " + use + " }}"
	}
	for _, source := range []string{
		"{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}",
		"{% for i in range(99999) %}some thirty bytes of output{% endfor %}",
		"{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
		"{{ range(0, 1, 0) }}",
		"{{ 'a' * 10 ** 12 }}",
		"{{ ('a' * 99999).replace('a', 'b' * 99999) }}",
		"{{ [1] | tojson(indent=10 ** 12) }}",
		"{{ 9 ** 99 }}",
		doubled("'a'", "n.x + n.x", "1"),
		doubled("1", "[n.x, n.x]", "n.x"),
		doubled("1", "[n.x, n.x]", "n.x == n.x"),
		"{{ " + strings.Repeat("(", 9999) + " }}",
		"{{ 1" + strings.Repeat(" + 1", 9999) + " }}",
		strings.Repeat("a", maxSource+1),
	} {
		if _, err := render(source); !errors.Is(err, ErrLimit) {
			t.Errorf("%.80s: %v", source, err)
		}
	}
}

func FuzzRender(f *testing.F) {
	messages, cases := recorded(f)
	for _, c := range cases {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, source string) {
		if text, err := render(source, messages...); err != nil && text != "" {
			t.Errorf("%q comes with %v", text, err)
		}
	})
}
