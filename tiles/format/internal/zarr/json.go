package zarr

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"regexp"
	"strconv"
	"strings"
)

const maxMetadata = 64 << 20

var errMalformed = errors.New("the metadata is truncated or malformed")

// object is a JSON object. Its numbers are [json.Number]s, so that they are written again as they were, but for NaN and the infinities.
type object = map[string]any

// Python writes NaN and Infinity without quotes, which package json cannot. They pass through it as strings that start with this.
const (
	bare        = "\x00"
	bareEscaped = `"\u0000`
)

var (
	stringOrNonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)
	disguised         = regexp.MustCompile(`"\\u0000(NaN|-?Infinity)"`)
)

// strictJSON makes what Python and some editors write acceptable to package json.
func strictJSON(text []byte) []byte {
	if text = bytes.TrimPrefix(text, []byte("\ufeff")); json.Valid(text) {
		return text
	}
	return stringOrNonFinite.ReplaceAllFunc(text, func(token []byte) []byte {
		if token[0] == '"' {
			return token
		}
		return []byte(bareEscaped + string(token) + `"`)
	})
}

func parseObject(text []byte) (o object, err error) {
	decoder := json.NewDecoder(bytes.NewReader(strictJSON(text)))
	decoder.UseNumber()
	if err := decoder.Decode(&o); err != nil {
		return nil, fmt.Errorf("%w: %w", errMalformed, err)
	}
	return rewritten(o, func(v any) any {
		if text, ok := v.(string); ok && strings.HasPrefix(text, bare) {
			if f, err := strconv.ParseFloat(text[len(bare):], 64); err == nil {
				return f
			}
		}
		return v
	}).(object), nil
}

// A reader gives the contents of a folder's small files.
type reader func(name string) ([]byte, error)

// object is nil if there is no such file.
func (read reader) object(name string) (object, error) {
	text, err := read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var o object
	if err == nil {
		o, err = parseObject(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return o, nil
}

// readSmall reads and closes a file that has just been opened.
func readSmall[File io.ReadCloser](f File, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxMetadata))
}

func encodeObject(o object) ([]byte, error) {
	text, err := json.MarshalIndent(rewritten(o, func(v any) any {
		switch f, ok := v.(float64); {
		case ok && (math.IsNaN(f) || math.IsInf(f, 0)):
			return bare + nonFiniteName(f)
		case ok && f == math.Trunc(f) && math.Abs(f) < 1e16:
			return json.Number(strconv.FormatFloat(f, 'f', 1, 64)) // Python would read 2 as an integer
		}
		return v
	}), "", "  ")
	return append(disguised.ReplaceAll(text, []byte("$1")), '\n'), err
}

func nonFiniteName(f float64) string {
	return strings.NewReplacer("+", "", "Inf", "Infinity").Replace(fmt.Sprint(f))
}

// rewritten copies a JSON value, with a change to each of its leaves.
func rewritten(value any, change func(any) any) any {
	switch value := value.(type) {
	case object:
		copied := make(object, len(value))
		for key, v := range value {
			copied[key] = rewritten(v, change)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, v := range value {
			copied[i] = rewritten(v, change)
		}
		return copied
	}
	return change(value)
}
