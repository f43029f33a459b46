package dispatch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// An object is a JSON object that keeps the order of its keys. Its values are
// objects, and otherwise what a decoder that uses [json.Number] gives.
type object struct {
	keys   []string
	values map[string]any
}

// newObject takes keys and values in turn.
func newObject(pairs ...any) *object {
	o := &object{values: map[string]any{}}
	for i := 0; i < len(pairs); i += 2 {
		o.set(pairs[i].(string), pairs[i+1])
	}
	return o
}

// has is false for a key whose value is null.
func (o *object) has(key string) bool { return o.values[key] != nil }

func (o *object) set(key string, value any) {
	if _, present := o.values[key]; !present {
		o.keys = append(o.keys, key)
	}
	o.values[key] = value
}

func (o *object) setDefault(key string, value any) {
	if !o.has(key) {
		o.set(key, value)
	}
}

func (o *object) remove(key string) {
	o.keys = slices.DeleteFunc(o.keys, func(k string) bool { return k == key })
	delete(o.values, key)
}

func (o *object) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for i, key := range o.keys {
		value, err := json.Marshal(o.values[key])
		if err != nil {
			return nil, err
		}
		if i > 0 {
			text = append(text, ',')
		}
		name, _ := json.Marshal(key) // every string has a JSON form
		text = fmt.Appendf(text, "%s:%s", name, value)
	}
	return append(text, '}'), nil
}

// parseObject reads a JSON text that must be an object.
func parseObject(text []byte) (*object, error) {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	// Unlike the decoder's tokens, this bounds the depth and places a mistake.
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("line %d: %w", 1+bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n")), err)
		}
		return nil, fmt.Errorf("it is not JSON: %w", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	value, err := parseValue(decoder)
	if err != nil {
		return nil, err
	}
	o, ok := value.(*object)
	if !ok {
		return nil, fmt.Errorf("it is %s; give a JSON object", describe(value))
	}
	return o, nil
}

func parseValue(decoder *json.Decoder) (any, error) {
	token, err := decoder.Token()
	opening, nested := token.(json.Delim)
	if !nested {
		return token, err
	}
	items := []any{}
	for decoder.More() {
		item, err := parseValue(decoder)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if _, err := decoder.Token(); err != nil || opening == '[' {
		return items, err
	}
	o := newObject()
	for pair := range slices.Chunk(items, 2) {
		key := pair[0].(string)
		if o.has(key) {
			return nil, fmt.Errorf("an object has the key %q twice; remove one", key)
		}
		o.set(key, pair[1])
	}
	return o, nil
}

// describe names a value for an error.
func describe(value any) string {
	switch value := value.(type) {
	case nil:
		return "missing"
	case *object:
		return "an object"
	case []any:
		return "a list"
	case string:
		return fmt.Sprintf("%.80q", value)
	}
	return fmt.Sprintf("%.80s", fmt.Sprint(value))
}
