package python

import (
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python/text"
)

// Format returns format(v, spec).
func (th *Thread) Format(v Value, spec string) (string, error) {
	if custom, ok := v.(HasFormat); ok {
		return custom.Format(th, spec)
	}
	if spec == "" {
		return th.Str(v)
	}
	s, isStr := v.(Str)
	if !isStr && !isNumber(v) {
		return "", Errorf(TypeError, "unsupported format string passed to %s.__format__", v.Type().Name)
	}
	parsed, err := text.ParseSpec(spec, v.Type().Name)
	switch {
	case err != nil:
		return "", err
	case isStr:
		return parsed.Str(string(s))
	case v.Type() == FloatType || strings.ContainsRune("eEfFgG%", parsed.Verb):
		f, err := toFloat(v)
		if err != nil {
			return "", err
		}
		return parsed.Float(f)
	}
	n, _ := th.asInteger(v) // cannot fail for a built-in number
	return th.formatInt(parsed, n)
}

func (th *Thread) formatInt(spec text.Spec, n Value) (string, error) {
	if b, ok := n.(*BigInt); ok && !strings.ContainsRune("boxX", spec.Verb) {
		if _, err := b.decimal(); err != nil {
			return "", err
		}
	}
	return spec.Int(bigIn(&th.operands[0], n))
}

// formatField formats one {value!conversion:spec}. A conversion of 0 is none.
func (th *Thread) formatField(v Value, conversion byte, spec string) (string, error) {
	if conversion != 0 {
		s, err := th.convert(v, conversion)
		if err != nil {
			return "", err
		}
		v = Str(s)
	}
	return th.Format(v, spec)
}

// A formatter does str.format.
type formatter struct {
	th         *Thread
	positional Tuple
	named      Value
	automatic  int  // how many {} have been numbered
	manual     bool // whether {0} or the like has been seen
}

// expand replaces the fields of a template. Those in a spec are at depth 1.
func (f *formatter) expand(template string, depth int) (string, error) {
	var b strings.Builder
	for {
		i := strings.IndexAny(template, "{}")
		if i < 0 {
			return b.String() + template, nil
		}
		b.WriteString(template[:i])
		brace, rest := template[i:i+1], template[i+1:]
		if after, doubled := strings.CutPrefix(rest, brace); doubled {
			b.WriteString(brace)
			template = after
			continue
		}
		end := closingBrace(rest)
		switch {
		case brace == "}" || rest == "":
			return "", Errorf(ValueError, "Single '%s' encountered in format string", brace)
		case end < 0:
			return "", Errorf(ValueError, "expected '}' before end of string")
		case depth > 1:
			return "", Errorf(ValueError, "Max string recursion exceeded")
		}
		s, err := f.field(rest[:end], depth)
		if err != nil {
			return "", err
		}
		b.WriteString(s)
		template = rest[end+1:]
	}
}

func closingBrace(s string) int {
	depth := 0
	for i, c := range []byte(s) {
		switch {
		case c == '{':
			depth++
		case c == '}' && depth == 0:
			return i
		case c == '}':
			depth--
		}
	}
	return -1
}

func (f *formatter) field(field string, depth int) (string, error) {
	head, spec, _ := strings.Cut(field, ":")
	path, conversion, converted := strings.Cut(head, "!")
	if converted && len(conversion) != 1 {
		return "", Errorf(ValueError, "expected ':' after conversion specifier")
	}
	v, err := f.lookUp(path)
	if err != nil {
		return "", err
	}
	if spec, err = f.expand(spec, depth+1); err != nil {
		return "", err
	}
	return f.th.formatField(v, (conversion + "\x00")[0], spec)
}

// lookUp follows a path such as 0.shape[1].
func (f *formatter) lookUp(path string) (Value, error) {
	name, path := cutBefore(path, ".[")
	v, err := f.argument(name)
	for path != "" && err == nil {
		if path[0] == '.' {
			name, path = cutBefore(path[1:], ".[")
			v, err = f.th.Attr(v, name)
			continue
		}
		key, rest, closed := strings.Cut(path[1:], "]")
		if !closed || path[0] != '[' {
			return nil, Errorf(ValueError, "Missing ']' in format string")
		}
		v, err = f.th.GetItem(v, fieldKey(key))
		path = rest
	}
	return v, err
}

func cutBefore(s, stops string) (before, rest string) {
	if i := strings.IndexAny(s, stops); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

func fieldKey(name string) Value {
	if name != "" && name[0] <= '9' { // a failure to parse is slow
		if n, err := strconv.ParseUint(name, 10, 62); err == nil {
			return Int(n)
		}
	}
	return Str(name)
}

func (f *formatter) argument(name string) (Value, error) {
	i, numbered := fieldKey(name).(Int)
	switch {
	case name == "":
		i = Int(f.automatic)
		f.automatic++
	case numbered:
		f.manual = true
	default:
		return f.th.GetItem(f.named, Str(name))
	}
	switch {
	case f.manual && f.automatic > 0 && numbered:
		return nil, Errorf(ValueError, "cannot switch from automatic field numbering to manual field specification")
	case f.manual && f.automatic > 0:
		return nil, Errorf(ValueError, "cannot switch from manual field specification to automatic field numbering")
	case int(i) >= len(f.positional):
		return nil, Errorf(IndexError, "Replacement index %d out of range for positional args tuple", i)
	}
	return f.positional[i], nil
}
