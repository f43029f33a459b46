package stdlib

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/troupe-array/troupe/cmd/internal/python"
)

func loadJSON(*thread) python.Members {
	const options = "*, indent?, separators?, sort_keys?, ensure_ascii?, default?)"
	members := python.Funcs(
		python.Func("dumps(obj, "+options, func(th *thread, a []value) (value, error) { return encodeJSON(th, a[0], a[1:]) }),
		python.Func("dump(obj, fp, "+options, func(th *thread, a []value) (value, error) {
			s, err := encodeJSON(th, a[0], a[2:])
			if err == nil {
				_, err = callMethod(th, a[1], "write", s)
			}
			return nil, err
		}),
		python.Func("loads(s)", func(th *thread, a []value) (value, error) { return decodeJSON(th, a[0]) }),
		python.Func("load(fp)", func(th *thread, a []value) (value, error) {
			s, err := callMethod(th, a[0], "read")
			if err != nil {
				return nil, err
			}
			return decodeJSON(th, s)
		}),
	)
	members["JSONDecodeError"] = python.JSONDecodeError
	return members
}

func callMethod(th *thread, receiver value, name string, args ...value) (value, error) {
	method, err := th.Attr(receiver, name)
	if err != nil {
		return nil, err
	}
	return th.Call(method, args...)
}

type jsonEncoder struct {
	strings.Builder
	th              *thread
	indented        bool
	indent          string
	comma, colon    string
	sorted, unicode bool
	fallback        value
}

func encodeJSON(th *thread, v value, options []value) (value, error) {
	e := &jsonEncoder{th: th, comma: ", ", colon: ": ", fallback: options[4]}
	if err := e.configure(options[0], options[1], options[2], options[3]); err != nil {
		return nil, err
	}
	err := e.encode(v, "\n")
	return python.Str(e.String()), err
}

func (e *jsonEncoder) configure(indent, separators, sorted, ascii value) (err error) {
	if e.indented = python.Given(indent); e.indented {
		if _, isText := indent.(python.Str); !isText {
			if indent, err = e.th.Binary(python.Mul, python.Str(" "), indent); err != nil {
				return err
			}
		}
		if e.indent, err = e.th.Text(indent); err != nil {
			return err
		}
		e.comma = ","
	}
	if python.Given(separators) {
		items, _ := e.th.Items(separators)
		texts, _ := e.th.Texts(items...)
		if len(texts) != 2 {
			return python.Errorf(python.ValueError, "separators must be two strings")
		}
		e.comma, e.colon = texts[0], texts[1]
	}
	if e.sorted, err = e.th.Flag(sorted); err != nil {
		return err
	}
	onlyASCII, err := e.th.Truth(orDefault(ascii, python.Bool(true)))
	e.unicode = !onlyASCII
	return err
}

var jsonWords = map[string]string{
	"None": "null", "True": "true", "False": "false", "nan": "NaN", "inf": "Infinity", "-inf": "-Infinity",
}

// scalar returns the text for None, a bool or a number, and otherwise "".
func (e *jsonEncoder) scalar(v value) (s string, err error) {
	if v != python.None {
		if !v.Type().Is(python.IntType) && !v.Type().Is(python.FloatType) {
			return "", nil
		}
		if v, err = e.th.Number(v); err != nil {
			return "", err
		}
	}
	if s, err = e.th.Repr(v); jsonWords[s] != "" {
		s = jsonWords[s]
	}
	return s, err
}

// encode writes v, whose lines after the first start with newline.
func (e *jsonEncoder) encode(v value, newline string) error {
	if s, ok := v.(python.Str); ok {
		e.quote(string(s))
		return nil
	}
	if s, err := e.scalar(v); s != "" || err != nil {
		e.WriteString(s)
		return err
	}
	return e.th.Nested(func() error {
		switch class := v.Type(); {
		case class.Is(python.DictType):
			return e.container("{}", v, newline)
		case class.Is(python.ListType) || class.Is(python.TupleType):
			return e.container("[]", v, newline)
		case !python.Given(e.fallback):
			return python.Errorf(python.TypeError, "Object of type %s is not JSON serializable", class.ShortName())
		}
		plain, err := e.th.Call(e.fallback, v)
		if err != nil {
			return err
		}
		return e.encode(plain, newline)
	})
}

func (e *jsonEncoder) container(brackets string, v value, newline string) error {
	items, err := e.th.Items(v)
	dict := python.AsDict(v)
	if dict != nil && e.sorted && err == nil {
		err = e.th.Sort(items, nil, false)
	}
	e.WriteByte(brackets[0])
	for i := 0; i < len(items) && err == nil; i++ {
		if i > 0 {
			e.WriteString(e.comma)
		}
		if e.indented {
			e.WriteString(newline + e.indent)
		}
		item := items[i]
		if dict != nil {
			if item, err = e.member(dict, item); err != nil {
				return err
			}
		}
		err = e.encode(item, newline+e.indent)
	}
	if e.indented && len(items) > 0 {
		e.WriteString(newline)
	}
	e.WriteByte(brackets[1])
	return err
}

// member writes a key, and returns its value.
func (e *jsonEncoder) member(dict *python.Dict, key value) (value, error) {
	name, err := e.scalar(key)
	if s, ok := key.(python.Str); ok {
		name = string(s)
	} else if name == "" && err == nil {
		err = python.Errorf(python.TypeError, "keys must be str, int, float, bool or None, not %s", key.Type().Name)
	}
	if err != nil {
		return nil, err
	}
	e.quote(name)
	e.WriteString(e.colon)
	return dict.GetItem(e.th, key)
}

func (e *jsonEncoder) quote(s string) {
	e.WriteByte('"')
	for _, r := range s {
		if '#' <= r && r <= '~' && r != '\\' {
			e.WriteByte(byte(r))
			continue
		}
		switch i := strings.IndexRune("\"\\\n\r\t\b\f", r); {
		case i >= 0:
			e.WriteString(`\` + `"\nrtbf`[i:i+1])
		case r < ' ' || r > '~' && !e.unicode:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(e, `\u%04x`, unit)
			}
		default:
			e.WriteRune(r)
		}
	}
	e.WriteByte('"')
}
