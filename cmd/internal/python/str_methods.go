package python

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
	"github.com/troupe-array/troupe/cmd/internal/python/text"
)

func strMethod(signature string, body func(th *Thread, s string, a []Value) (Value, error)) *Builtin {
	return QuickFunc(signature, func(th *Thread, a []Value) (Value, error) { return body(th, string(a[0].(Str)), a[1:]) })
}

// textMethod is a method whose one argument is a str.
func textMethod(name string, body func(s, argument string) (Value, error)) *Builtin {
	return strMethod(name+"(self, text, /)", func(th *Thread, s string, a []Value) (Value, error) {
		argument, err := th.Text(a[0])
		if err != nil {
			return nil, err
		}
		return body(s, argument)
	})
}

func caseMethod(name string, change func(string) string) *Builtin {
	return strMethod(name+"(self)", func(_ *Thread, s string, _ []Value) (Value, error) { return Str(change(s)).value(), nil })
}

func testMethod(name string, test func(string) bool) *Builtin {
	return strMethod(name+"(self)", func(_ *Thread, s string, _ []Value) (Value, error) { return Bool(test(s)), nil })
}

// every tests that a string has characters, and that all of them pass.
func every(test func(rune) bool) func(string) bool {
	return func(s string) bool { return s != "" && strings.TrimLeftFunc(s, test) == "" }
}

// IsIdentifier is str.isidentifier.
func IsIdentifier(s string) bool {
	return every(syntax.IsNamePart)(s) && strings.IndexFunc(s, unicode.IsDigit) != 0
}

func stripMethod(name string, trim func(string, func(rune) bool) string) *Builtin {
	return strMethod(name+"(self, chars?, /)", func(th *Thread, s string, a []Value) (Value, error) {
		if !Given(a[0]) {
			return Str(trim(s, text.IsSpace)), nil
		}
		chars, err := th.Text(a[0])
		return strResult(trim(s, func(r rune) bool { return strings.ContainsRune(chars, r) }), err)
	})
}

// padMethod pads to a width; before says how much of the margin goes on the left.
func padMethod(name string, before func(margin, width int) int) *Builtin {
	return strMethod(name+"(self, width, fillchar?, /)", func(th *Thread, s string, a []Value) (Value, error) {
		fill, err := th.TextOr(a[1], " ")
		if err != nil || utf8.RuneCountInString(fill) != 1 {
			return nil, Errorf(TypeError, "The fill character must be exactly one character long")
		}
		margin, width, err := th.margin(s, a[0])
		if err != nil {
			return nil, err
		}
		left := before(margin, width)
		return Str(strings.Repeat(fill, left) + s + strings.Repeat(fill, margin-left)), nil
	})
}

func (th *Thread) margin(s string, widthArg Value) (margin, width int, err error) {
	if width, err = th.Index(widthArg); err == nil {
		err = checkText(width)
	}
	return max(max(width, 0)-utf8.RuneCountInString(s), 0), width, err
}

func zfill(th *Thread, s string, a []Value) (Value, error) {
	margin, _, err := th.margin(s, a[0])
	if err != nil {
		return nil, err
	}
	sign := 0
	if strings.IndexAny(s, "+-") == 0 {
		sign = 1
	}
	return Str(s[:sign] + strings.Repeat("0", margin) + s[sign:]), nil
}

func join(th *Thread, separator string, a []Value) (Value, error) {
	items, err := th.borrowItems(a[0])
	if err != nil {
		return nil, err
	}
	return joinTexts(separator, items)
}

func joinTexts(separator string, items []Value) (Value, error) {
	size := len(separator) * max(len(items)-1, 0)
	for i, item := range items {
		s, ok := item.(Str)
		if !ok {
			return nil, Errorf(TypeError, "sequence item %d: expected str instance, %s found", i, item.Type().Name)
		}
		size += len(s)
	}
	if err := checkText(size); err != nil {
		return nil, err
	}
	var b strings.Builder
	b.Grow(size)
	for i, item := range items {
		if i > 0 {
			b.WriteString(separator)
		}
		b.WriteString(string(item.(Str)))
	}
	return Str(b.String()), nil
}

func replace(th *Thread, s string, a []Value) (Value, error) {
	texts, err := th.Texts(a[:2]...)
	if err != nil {
		return nil, err
	}
	count, err := th.IndexOr(a[2], -1)
	if err != nil {
		return nil, err
	}
	if found := strings.Count(s, texts[0]); count < 0 || count > found {
		count = found
	}
	if err := checkText(len(s) + count*(len(texts[1])-len(texts[0]))); err != nil {
		return nil, err
	}
	return Str(strings.Replace(s, texts[0], texts[1], count)), nil
}

func init() {
	StrType.New = QuickFunc("str(object?)", func(th *Thread, a []Value) (Value, error) {
		if a[0] == nil {
			return Str(""), nil
		}
		return strResult(th.Str(a[0]))
	})
	isAlphanumeric := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
	StrType.Methods = Methods(append(searchMethods(),
		strMethod("join(self, iterable, /)", join),
		strMethod("replace(self, old, new, count?, /)", replace),
		strMethod("zfill(self, width, /)", zfill),
		strMethod("format(self, /, *args, **kwargs)", func(th *Thread, s string, a []Value) (Value, error) {
			return strResult((&formatter{th: th, positional: a[0].(Tuple), named: a[1]}).expand(s, 0))
		}),
		strMethod("format_map(self, mapping, /)", func(th *Thread, s string, a []Value) (Value, error) {
			return strResult((&formatter{th: th, named: a[0]}).expand(s, 0))
		}),
		textMethod("removeprefix", func(s, prefix string) (Value, error) { return Str(strings.TrimPrefix(s, prefix)), nil }),
		textMethod("removesuffix", func(s, suffix string) (Value, error) { return Str(strings.TrimSuffix(s, suffix)), nil }),
		stripMethod("strip", strings.TrimFunc),
		stripMethod("lstrip", strings.TrimLeftFunc),
		stripMethod("rstrip", strings.TrimRightFunc),
		padMethod("ljust", func(int, int) int { return 0 }),
		padMethod("rjust", func(margin, _ int) int { return margin }),
		padMethod("center", func(margin, width int) int { return margin/2 + margin&width&1 }),
		caseMethod("lower", text.Lower), caseMethod("upper", text.Upper), caseMethod("casefold", text.Fold),
		caseMethod("title", text.Title), caseMethod("swapcase", text.SwapCase),
		caseMethod("capitalize", func(s string) string { return text.Capitalize(text.Lower(s)) }),
		testMethod("isalpha", every(unicode.IsLetter)), testMethod("isalnum", every(isAlphanumeric)),
		testMethod("isdecimal", every(unicode.IsDigit)), testMethod("isdigit", every(text.IsDigit)),
		testMethod("isnumeric", every(unicode.IsNumber)), testMethod("isspace", every(text.IsSpace)),
		testMethod("isascii", text.IsASCII),
		testMethod("islower", func(s string) bool { return text.Lower(s) == s && text.Upper(s) != s }),
		testMethod("isupper", func(s string) bool { return text.Upper(s) == s && text.Lower(s) != s }),
		testMethod("istitle", func(s string) bool { return text.Title(s) == s && text.Lower(s) != s }),
		testMethod("isidentifier", IsIdentifier),
	)...)
}
