package python

import (
	"strings"
	"unicode/utf8"
)

// An indexedStr is a str made ready for indexing by code point.
type indexedStr struct {
	text  Str
	runes []rune // nil if the text is ASCII
}

// index prepares s. The last two long strs are remembered, so that a loop over
// the indices of one takes linear time.
func (th *Thread) index(s Str) indexedStr {
	for _, known := range th.indexed {
		if known.text == s {
			return known
		}
	}
	x := indexedStr{text: s}
	if !isASCII(string(s)) {
		x.runes = []rune(s)
	}
	if len(s) > 32 {
		th.indexed = [2]indexedStr{x, th.indexed[0]}
	}
	return x
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func (x indexedStr) count() int {
	if x.runes != nil {
		return len(x.runes)
	}
	return len(x.text)
}

func (x indexedStr) between(start, stop int) Str {
	if x.runes != nil {
		return Str(x.runes[start:stop])
	}
	return x.text[start:stop]
}

// Len implements [HasLen].
func (s Str) Len(th *Thread) (int, error) { return th.index(s).count(), nil }

// GetItem implements [HasGetItem].
func (s Str) GetItem(th *Thread, key Value) (Value, error) {
	x := th.index(s)
	slice, ok := key.(Slice)
	if !ok {
		i, err := th.position("string", key, x.count())
		if err != nil {
			return nil, err
		}
		return x.between(i, i+1), nil
	}
	start, step, count, err := slice.Indices(th, x.count())
	if err != nil {
		return nil, err
	}
	if step == 1 {
		return x.between(start, start+count), nil
	}
	var b strings.Builder
	for i := range count {
		b.WriteString(string(x.between(start+i*step, start+i*step+1)))
	}
	return Str(b.String()), nil
}

// Iter implements [Iterable].
func (s Str) Iter(*Thread) (Iterator, error) {
	return func() (Value, error) {
		if s == "" {
			return nil, nil
		}
		_, size := utf8.DecodeRuneInString(string(s))
		char := s[:size]
		s = s[size:]
		return char, nil
	}, nil
}

// Contains implements [Container].
func (s Str) Contains(_ *Thread, item Value) (bool, error) {
	part, ok := item.(Str)
	if !ok {
		return false, Errorf(TypeError, "'in <string>' requires string as left operand, not %s", item.Type().Name)
	}
	return strings.Contains(string(s), string(part)), nil
}
