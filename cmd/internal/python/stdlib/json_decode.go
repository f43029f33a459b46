package stdlib

import (
	"encoding/json"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/troupe-array/troupe/cmd/internal/python"
)

// A jsonDecoder reads Python's JSON, which has NaN and Infinity, and keeps the order of keys.
type jsonDecoder struct {
	th          *thread
	whole, rest string
}

func decodeJSON(th *thread, source value) (value, error) {
	s, err := th.Text(source)
	if err != nil {
		return nil, err
	}
	d := &jsonDecoder{th, s, s}
	v, err := d.value()
	if d.skipSpace(); err == nil && d.rest != "" {
		err = d.fail("Extra data")
	}
	return v, err
}

func (d *jsonDecoder) fail(message string) error {
	read := d.whole[:len(d.whole)-len(d.rest)]
	return python.Errorf(python.JSONDecodeError, "%s: line %d column %d (char %d)", message, 1+strings.Count(read, "\n"),
		1+utf8.RuneCountInString(read[strings.LastIndexByte(read, '\n')+1:]), utf8.RuneCountInString(read))
}

func (d *jsonDecoder) skipSpace() {
	if d.rest != "" && d.rest[0] <= ' ' {
		d.rest = strings.TrimLeft(d.rest, " \t\r\n")
	}
}

func (d *jsonDecoder) accept(word string) (found bool) {
	d.skipSpace()
	d.rest, found = strings.CutPrefix(d.rest, word)
	return found
}

func (d *jsonDecoder) value() (value, error) {
	switch {
	case d.accept("null"):
		return python.None, nil
	case d.accept("true"):
		return python.Bool(true), nil
	case d.accept("false"):
		return python.Bool(false), nil
	case d.accept("NaN"):
		return python.Float(math.NaN()), nil
	case d.accept("Infinity"):
		return python.Float(math.Inf(1)), nil
	case d.accept("-Infinity"):
		return python.Float(math.Inf(-1)), nil
	case d.accept("["):
		list := python.NewList(nil)
		return list, d.items("]", func() error {
			v, err := d.value()
			list.Items = append(list.Items, v)
			return err
		})
	case d.accept("{"):
		dict := python.NewDict()
		return dict, d.items("}", func() error { return d.member(dict) })
	case strings.HasPrefix(d.rest, `"`):
		return d.text()
	}
	return d.number()
}

func (d *jsonDecoder) items(closer string, item func() error) error {
	if d.accept(closer) {
		return nil
	}
	for {
		switch err := d.th.Nested(item); {
		case err != nil || d.accept(closer):
			return err
		case !d.accept(","):
			return d.fail("Expecting ',' delimiter")
		}
	}
}

func (d *jsonDecoder) member(dict *python.Dict) error {
	if d.skipSpace(); !strings.HasPrefix(d.rest, `"`) {
		return d.fail("Expecting property name enclosed in double quotes")
	}
	key, err := d.text()
	if err != nil {
		return err
	}
	if !d.accept(":") {
		return d.fail("Expecting ':' delimiter")
	}
	v, err := d.value()
	if err != nil {
		return err
	}
	return dict.SetItem(d.th, key, v)
}

func (d *jsonDecoder) text() (value, error) {
	end := 1
	for ; end < len(d.rest) && d.rest[end] != '"'; end++ {
		if d.rest[end] == '\\' {
			end++
		}
	}
	if end >= len(d.rest) {
		return nil, d.fail("Unterminated string starting at")
	}
	if plain := d.rest[1:end]; !strings.ContainsFunc(plain, func(r rune) bool { return r < ' ' || r == '\\' }) {
		d.rest = d.rest[end+1:]
		return python.Str(strings.Clone(plain)), nil
	}
	var s string
	if json.Unmarshal([]byte(d.rest[:end+1]), &s) != nil {
		return nil, d.fail("Invalid escape or control character in string starting at")
	}
	d.rest = d.rest[end+1:]
	return python.Str(s), nil
}

func (d *jsonDecoder) number() (value, error) {
	rest := strings.TrimLeft(d.rest, "+-.0123456789eE")
	digits := d.rest[:len(d.rest)-len(rest)]
	if !json.Valid([]byte(digits)) {
		return nil, d.fail("Expecting value")
	}
	if d.rest = rest; strings.ContainsAny(digits, ".eE") {
		return d.th.Call(python.FloatType, python.Str(digits))
	}
	return d.th.Call(python.IntType, python.Str(digits))
}
