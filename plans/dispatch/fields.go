package dispatch

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// fields reads one object of a document. The document keeps its first mistake,
// and a field that is wrong reads as empty.
type fields struct {
	*object
	// path leads to the object, and ends in a dot unless it is empty.
	path    string
	mistake *error
}

func parseFields(text []byte) (fields, error) {
	o, err := parseObject(text)
	return fields{object: o, mistake: new(error)}, err
}

func (f fields) fail(key, format string, a ...any) {
	if *f.mistake == nil {
		*f.mistake = fmt.Errorf("%s%s %s", f.path, key, fmt.Sprintf(format, a...))
	}
}

// refuse says what a field should have been.
func (f fields) refuse(key, wanted string) {
	f.fail(key, "is %s; give %s", describe(f.values[key]), wanted)
}

func field[T any](f fields, key, wanted string) T {
	value, ok := f.values[key].(T)
	if !ok {
		f.refuse(key, wanted)
	}
	return value
}

func (f fields) text(key string) string { return field[string](f, key, "a string") }

func (f fields) flag(key string) bool { return field[bool](f, key, "true or false") }

// textOr is an optional string.
func (f fields) textOr(key, otherwise string) string {
	if !f.has(key) {
		return otherwise
	}
	return f.text(key)
}

// word is a string, or a number as it was written.
func (f fields) word(key string) string {
	if number, ok := f.values[key].(json.Number); ok {
		return string(number)
	}
	return f.text(key)
}

func (f fields) oneOf(key string, words ...string) string {
	word, _ := f.values[key].(string)
	if !slices.Contains(words, word) {
		f.refuse(key, choices(words))
	}
	return word
}

func (f fields) child(key string) fields {
	o := field[*object](f, key, "an object")
	if o == nil {
		o = newObject()
	}
	return fields{o, f.path + key + ".", f.mistake}
}

// filled is child, for an object that is added if it is missing.
func (f fields) filled(key string) fields {
	f.setDefault(key, newObject())
	return f.child(key)
}

// list shows a list as an object whose keys are "[0]", "[1]" and so on. A missing list is empty.
func (f fields) list(key string) fields {
	items := fields{newObject(), f.path + key, f.mistake}
	if f.has(key) {
		for i, item := range field[[]any](f, key, "a list") {
			items.set("["+strconv.Itoa(i)+"]", item)
		}
	}
	return items
}

// each reads every field in order.
func each[T any](f fields, read func(f fields, key string) T) []T {
	var values []T
	for _, key := range f.keys {
		values = append(values, read(f, key))
	}
	return values
}

// choices words what is allowed.
func choices(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = strconv.Quote(word)
	}
	switch len(quoted) {
	case 0:
		return "nothing"
	case 1:
		return quoted[0]
	}
	return "one of " + strings.Join(quoted, ", ")
}

const identifierRule = "letters, digits and underscores, and no digit first"

func isIdentifier(name string) bool {
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.In(r, unicode.Nd, unicode.Mn, unicode.Mc)) {
			return false
		}
	}
	return name != ""
}
