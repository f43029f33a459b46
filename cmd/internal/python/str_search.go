package python

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/troupe-array/troupe/cmd/internal/python/text"
)

// searchMethods returns the methods of str that find parts, or cut at them.
func searchMethods() []*Builtin {
	return []*Builtin{
		findMethod("find", strings.Index, false), findMethod("rfind", strings.LastIndex, false),
		findMethod("index", strings.Index, true), findMethod("rindex", strings.LastIndex, true),
		affixMethod("startswith", strings.HasPrefix), affixMethod("endswith", strings.HasSuffix),
		partitionMethod("partition", false), partitionMethod("rpartition", true),
		splitMethod("split", false), splitMethod("rsplit", true),
		strMethod("splitlines(self, keepends?)", splitLines),
		strMethod("count(self, sub, start?, end?, /)", func(th *Thread, s string, a []Value) (Value, error) {
			sub, err := th.Text(a[0])
			if err != nil {
				return nil, err
			}
			part, offset, err := th.window(s, a[1], a[2])
			if offset < 0 {
				return intResult(0, err)
			}
			return intResult(strings.Count(part, sub), err)
		}),
	}
}

// window returns s[start:end] and where it starts, which is -1 if not even "" is found there.
func (th *Thread) window(s string, start, end Value) (part string, offset int, err error) {
	if start == nil {
		return s, 0, nil
	}
	x := th.texts.index(Str(s))
	r, err := Slice{start, end, None}.within(th, x.count())
	if written, _ := th.sliceBound(start, 0); err != nil || written > x.count() || r.start > r.stop {
		return "", -1, err
	}
	return string(x.between(r.start, r.stop)), r.start, nil
}

func findMethod(name string, search func(s, sub string) int, must bool) *Builtin {
	return strMethod(name+"(self, sub, start?, end?, /)", func(th *Thread, s string, a []Value) (Value, error) {
		sub, err := th.Text(a[0])
		if err != nil {
			return nil, err
		}
		part, offset, err := th.window(s, a[1], a[2])
		if i := search(part, sub); i >= 0 && offset >= 0 {
			if !text.IsASCII(part[:i]) {
				i = utf8.RuneCountInString(part[:i])
			}
			return Int(offset + i), nil
		}
		if must && err == nil {
			err = Errorf(ValueError, "substring not found")
		}
		return intResult(-1, err)
	})
}

func affixMethod(name string, has func(s, affix string) bool) *Builtin {
	return strMethod(name+"(self, affix, start?, end?, /)", func(th *Thread, s string, a []Value) (Value, error) {
		choices, ok := a[0].(Tuple)
		if !ok {
			choices = a[:1]
		}
		part, offset, err := th.window(s, a[1], a[2])
		for _, choice := range choices {
			affix, ok := choice.(Str)
			if !ok {
				return nil, Errorf(TypeError, "%s first arg must be str or a tuple of str, not %s", name, a[0].Type().Name)
			}
			if offset >= 0 && has(part, string(affix)) {
				return Bool(true), nil
			}
		}
		return boolResult(false, err)
	})
}

func partitionMethod(name string, fromRight bool) *Builtin {
	return textMethod(name, func(s, separator string) (Value, error) {
		i := strings.Index(s, separator)
		switch {
		case separator == "":
			return nil, Errorf(ValueError, "empty separator")
		case i < 0 && fromRight:
			return Tuple{Str(""), Str(""), Str(s)}, nil
		case i < 0:
			return Tuple{Str(s), Str(""), Str("")}, nil
		case fromRight:
			i = strings.LastIndex(s, separator)
		}
		return Tuple{Str(s[:i]), Str(separator), Str(s[i+len(separator):])}, nil
	})
}

func splitMethod(name string, fromRight bool) *Builtin {
	return strMethod(name+"(self, /, sep?, maxsplit?)", func(th *Thread, s string, a []Value) (Value, error) {
		separator, err := th.TextOr(a[0], "")
		if err == nil && Given(a[0]) && separator == "" {
			err = Errorf(ValueError, "empty separator")
		}
		if err != nil {
			return nil, err
		}
		cuts, err := th.IndexOr(a[1], -1)
		if cuts < 0 || cuts > len(s) {
			cuts = len(s)
		}
		if !fromRight {
			return orError(StrList(split(s, separator, cuts)), err)
		}
		parts := split(backwards(s), backwards(separator), cuts)
		slices.Reverse(parts)
		for i, part := range parts {
			parts[i] = backwards(part)
		}
		return orError(StrList(parts), err)
	})
}

func backwards(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}

// split cuts s at a separator or, if that is empty, at runs of space.
func split(s, separator string, cuts int) (parts []string) {
	if separator != "" {
		return strings.SplitN(s, separator, min(cuts, strings.Count(s, separator))+1)
	}
	for {
		if s = strings.TrimLeftFunc(s, text.IsSpace); s == "" {
			return parts
		}
		end := strings.IndexFunc(s, text.IsSpace)
		if end < 0 || len(parts) == cuts {
			return append(parts, s)
		}
		parts, s = append(parts, s[:end]), s[end:]
	}
}

func splitLines(th *Thread, s string, a []Value) (Value, error) {
	keepEnds, err := th.Flag(a[0])
	var lines []string
	for s != "" {
		line, rest := cutBefore(s, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		_, ending := utf8.DecodeRuneInString(rest)
		if strings.HasPrefix(rest, "\r\n") {
			ending = 2
		}
		if keepEnds {
			line += rest[:ending]
		}
		lines, s = append(lines, line), rest[ending:]
	}
	return orError(StrList(lines), err)
}
