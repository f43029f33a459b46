package jinja

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// text is Python's str.
func (m *machine) text(v Value) string {
	switch v := v.(type) {
	case string:
		return v
	case undefined:
		return ""
	}
	return m.capture(func() { printer{machine: m, comma: ", ", colon: ": "}.show(v, "") })
}

// A printer writes values as Python's repr does, or as its json.dumps.
type printer struct {
	*machine
	json, ascii, sorted, indented bool
	indent, comma, colon          string
}

func toJSON(c call) Value {
	p := printer{machine: c.machine, json: true, comma: ", ", colon: ": ", ascii: truth(c.arg(0, "ensure_ascii", false)), sorted: truth(c.arg(3, "sort_keys", false))}
	if indent := c.arg(1, "indent", nil); indent != nil {
		p.indented, p.indent, p.comma = true, c.indentation(indent), ","
	}
	if separators := c.arg(2, "separators", nil); separators != nil {
		p.comma, p.colon = as[string](c.item(separators, 0)), as[string](c.item(separators, 1))
	}
	return c.capture(func() { p.show(c.subject, "") })
}

func (m *machine) indentation(v Value) string {
	if is[int](v) {
		v = m.operate("*", " ", v)
	}
	return as[string](v)
}

func (p printer) show(v Value, margin string) {
	defer p.descend()()
	either := func(python, json string) {
		if p.json {
			python = json
		}
		p.write(python)
	}
	switch v := v.(type) {
	case nil:
		either("None", "null")
	case bool:
		either(capitalized(strconv.FormatBool(v)), strconv.FormatBool(v))
	case int:
		p.write(strconv.Itoa(v))
	case float64:
		p.write(floatText(v))
	case string:
		p.write(p.quote(v))
	case []Value:
		p.sequence("[", "]", len(v), margin, func(i int, margin string) { p.show(v[i], margin) })
	case *Dict:
		keys := v.Keys
		if p.sorted {
			keys = p.sortedBy(keys, func(key Value) Value { return key })
		}
		p.sequence("{", "}", len(keys), margin, func(i int, margin string) {
			if p.json {
				p.show(p.text(keys[i]), margin)
			} else {
				p.show(keys[i], margin)
			}
			p.write(p.colon)
			p.show(p.get(v, keys[i], nil), margin)
		})
	default:
		fail("troupe's templates cannot print %s", typeName(v))
	}
}

func (p printer) sequence(open, end string, count int, margin string, element func(i int, margin string)) {
	p.write(open)
	for i := range count {
		if i > 0 {
			p.write(p.comma)
		}
		if p.indented {
			p.write("\n" + margin + p.indent)
		}
		element(i, margin+p.indent)
	}
	if p.indented && count > 0 {
		p.write("\n" + margin)
	}
	p.write(end)
}

func floatText(x float64) string {
	if size := math.Abs(x); x != 0 && !(1e-4 <= size && size < 1e16) {
		return strconv.FormatFloat(x, 'e', -1, 64)
	}
	if x == math.Trunc(x) {
		return strconv.FormatFloat(x, 'f', 1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

func (p printer) quote(text string) string {
	p.spend(len(text), 6)
	mark := '\''
	if p.json || strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		mark = '"'
	}
	var b strings.Builder
	b.WriteRune(mark)
	for _, char := range text {
		switch short := strings.IndexRune("\n\r\t\b\f", char); {
		case char == mark || char == '\\':
			b.WriteString(`\` + string(char))
		case short >= 0 && (p.json || short < 3):
			b.WriteString(`\` + "nrtbf"[short:short+1])
		case p.json && (char < ' ' || p.ascii && char > '~'):
			for _, unit := range utf16.AppendRune(nil, char) {
				fmt.Fprintf(&b, `\u%04x`, unit)
			}
		case p.json || unicode.IsPrint(char):
			b.WriteRune(char)
		case char <= unicode.MaxLatin1:
			fmt.Fprintf(&b, `\x%02x`, char)
		default:
			b.WriteString(strings.Trim(strconv.QuoteRune(char), "'"))
		}
	}
	b.WriteRune(mark)
	return b.String()
}

// dateLayouts are Go's for strftime's codes.
var dateLayouts = map[string]string{
	"Y": "2006", "y": "06", "m": "01", "-m": "1", "d": "02", "-d": "2", "B": "January", "b": "Jan", "A": "Monday", "a": "Mon",
	"H": "15", "I": "03", "M": "04", "S": "05", "p": "PM", "F": "2006-01-02", "T": "15:04:05", "%": "%",
}

func strftimeNow(c call) Value {
	return c.capture(func() {
		for rest := as[string](c.arg(0, "format", nil)); rest != ""; {
			before, after, found := strings.Cut(rest, "%")
			if c.write(before); !found {
				return
			}
			length := min(len(after)-len(strings.TrimPrefix(after, "-"))+1, len(after))
			if dateLayouts[after[:length]] == "" {
				fail("troupe's strftime_now has no %%%s", after[:length])
			}
			c.spend(1, stepCost)
			c.write(c.now.Format(dateLayouts[after[:length]]))
			rest = after[length:]
		}
	})
}
