package jinja

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var stringMethods map[string]function

func init() {
	stringMethods = map[string]function{
		"strip": stripper(strings.TrimFunc), "lstrip": stripper(strings.TrimLeftFunc), "rstrip": stripper(strings.TrimRightFunc),
		"lower": mapper(strings.ToLower), "upper": mapper(strings.ToUpper), "capitalize": mapper(capitalized), "title": mapper(titled),
		"startswith": affixTest(strings.HasPrefix), "endswith": affixTest(strings.HasSuffix),
		"split": split, "replace": replace, "format": format,
		"join":  func(c call) Value { return c.join(c.elements(c.arg(0, "", nil)), c.self()) },
		"count": func(c call) Value { return strings.Count(c.self(), as[string](c.arg(0, "", nil))) },
		"find": func(c call) Value {
			if before, _, found := strings.Cut(c.self(), as[string](c.arg(0, "", nil))); found {
				return utf8.RuneCountInString(before)
			}
			return -1
		},
	}
}

// self is the subject as text.
func (c call) self() string { return c.text(c.subject) }

func isSpace(char rune) bool { return unicode.IsSpace(char) || '\x1c' <= char && char <= '\x1f' }

func stripper(trim func(string, func(rune) bool) string) function {
	return func(c call) Value {
		chars := c.arg(0, "chars", nil)
		if chars == nil {
			return trim(c.self(), isSpace)
		}
		return trim(c.self(), func(char rune) bool {
			c.spend(1, shallowWeight(chars))
			return strings.ContainsRune(as[string](chars), char)
		})
	}
}

func mapper(change func(string) string) function {
	return func(c call) Value { return change(c.self()) }
}

func capitalized(text string) string {
	_, first := utf8.DecodeRuneInString(text)
	return strings.ToTitle(text[:first]) + strings.ToLower(text[first:])
}

func titled(text string) string {
	inWord := false
	return strings.Map(func(char rune) rune {
		begins := !inWord
		if inWord = unicode.IsLetter(char); begins {
			return unicode.ToTitle(char)
		}
		return unicode.ToLower(char)
	}, text)
}

func affixTest(has func(text, affix string) bool) function {
	return func(c call) Value {
		affixes, several := c.arg(0, "", nil).([]Value)
		if !several {
			affixes = []Value{c.arg(0, "", nil)}
		}
		return slices.ContainsFunc(affixes, func(affix Value) bool {
			c.spend(1, shallowWeight(affix))
			return has(c.self(), as[string](affix))
		})
	}
}

func split(c call) Value {
	text, separator, most := c.self(), c.arg(0, "sep", nil), as[int](c.arg(1, "maxsplit", -1))
	if separator != nil {
		count := strings.Count(text, as[string](separator))
		if c.spend(count, 2*elementCost); most < 0 || most > count {
			most = count
		}
		return values(strings.SplitN(text, as[string](separator), most+1))
	}
	var words []Value
	for text = strings.TrimLeftFunc(text, isSpace); text != ""; text = strings.TrimLeftFunc(text, isSpace) {
		end := strings.IndexFunc(text, isSpace)
		if c.spend(1, 2*elementCost); end < 0 || len(words) == most {
			end = len(text)
		}
		words, text = append(words, text[:end]), text[end:]
	}
	return words
}

func replace(c call) Value {
	text, old, by := c.self(), c.text(c.arg(0, "old", nil)), c.text(c.arg(1, "new", nil))
	c.spend(strings.Count(text, old), len(by))
	return strings.Replace(text, old, by, as[int](c.arg(2, "count", -1)))
}

// format fills each {} with the next argument.
func format(c call) Value {
	return c.capture(func() {
		i := -1
		for part := range strings.SplitSeq(c.self(), "{}") {
			if strings.ContainsAny(part, "{}") || i >= len(c.positional) {
				fail("troupe's format takes one argument for each {}, and has no other fields")
			}
			if i >= 0 {
				c.write(c.text(c.positional[i]))
			}
			c.write(part)
			i++
		}
	})
}

func (m *machine) join(elements []Value, between string) string {
	return m.capture(func() {
		for i, element := range elements {
			if i > 0 {
				m.write(between)
			}
			m.write(m.text(element))
		}
	})
}

func indent(c call) Value {
	margin, first, blank := c.indentation(c.arg(0, "width", 4)), truth(c.arg(1, "first", false)), truth(c.arg(2, "blank", false))
	return c.capture(func() {
		later := false
		for line := range strings.SplitSeq(c.self(), "\n") {
			if later {
				c.write("\n")
			}
			if later && (blank || line != "") || !later && first {
				c.write(margin)
			}
			c.write(line)
			later = true
		}
	})
}
