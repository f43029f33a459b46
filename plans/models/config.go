package models

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
)

// config is a JSON object of settings. Reading a bad one records an error, and gives the default.
type config struct {
	// name is the file's, and the keys that lead to the object.
	name   string
	fields map[string]json.RawMessage
	err    *error
}

// readConfig reads a file of the folder. If it is optional, one that is missing is empty.
func readConfig(dir, name string, optional bool) (config, error) {
	c := config{name: name + ": ", err: new(error)}
	text, err := os.ReadFile(filepath.Join(dir, name))
	switch {
	case optional && errors.Is(err, fs.ErrNotExist):
		return c, nil
	case err != nil:
		return c, fmt.Errorf("%w; a model is a folder with config.json and safetensors files", err)
	}
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &c.fields); err != nil {
		return c, fmt.Errorf("%s is not a JSON object: %w", name, err)
	}
	return c, nil
}

func (c config) fail(key, format string, args ...any) {
	if *c.err == nil {
		*c.err = fmt.Errorf("%s%s %w", c.name, key, fmt.Errorf(format, args...))
	}
}

// unsupported refuses a key's value.
func (c config) unsupported(key, instead string) {
	value, _ := json.Marshal(c.fields[key]) // It was valid JSON, and is now on one line.
	c.fail(key, "is %s, which is %w; %s", value, ErrUnsupported, instead)
}

func (c config) has(key string) bool { return c.fields[key] != nil && string(c.fields[key]) != "null" }

// setting is a key's value, or else the default.
func setting[T any](c config, key string, otherwise T) T {
	if !c.has(key) {
		return otherwise
	}
	var value T
	if json.Unmarshal(c.fields[key], &value) != nil {
		c.fail(key, "is %.40s, which is not of type %T", c.fields[key], value)
		return otherwise
	}
	return value
}

// positive is a setting above 0. A default of 0 makes it required.
func positive[T int | float64](c config, key string, otherwise T) T {
	const most = 1<<31 - 1
	value := setting(c, key, otherwise)
	if value > 0 && value <= most {
		return value
	}
	if c.has(key) {
		c.fail(key, "is %v, but must be above 0 and at most %d", value, most)
	} else {
		c.fail(key, "is missing")
	}
	return 1
}

// alias has a key stand for another, over which it has the last word.
func (c config) alias(key, of string) {
	if c.has(key) {
		c.fields[of] = c.fields[key]
	}
}

// object is the settings under a key, which are empty if it is absent.
func (c config) object(key string) config {
	return config{name: c.name + key + ".", fields: setting[map[string]json.RawMessage](c, key, nil), err: c.err}
}

// over is the settings of both, where c has the last word.
func (c config) over(other config) config {
	if len(c.fields) == 0 {
		return other
	}
	fields := map[string]json.RawMessage{}
	maps.Copy(fields, other.fields)
	maps.Copy(fields, c.fields)
	return config{name: c.name, fields: fields, err: c.err}
}

// withDefaults fills in the keys that are absent from a JSON object. Those that are null stay so.
func (c config) withDefaults(object string) config {
	defaults := config{name: c.name, err: c.err}
	if err := json.Unmarshal([]byte(object), &defaults.fields); err != nil {
		panic(err)
	}
	return c.over(defaults)
}

// list reads one value or several.
func list[T any](c config, key string) []T {
	if c.has(key) && c.fields[key][0] != '[' {
		return []T{setting(c, key, *new(T))}
	}
	return setting[[]T](c, key, nil)
}
