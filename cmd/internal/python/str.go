package python

import (
	"strings"
	"unicode/utf8"
)

// Len implements [HasLen].
func (s Str) Len(th *Thread) (int, error) { return th.texts.index(s).count(), nil }

// GetItem implements [HasGetItem].
func (s Str) GetItem(th *Thread, key Value) (Value, error) {
	x := th.texts.index(s)
	slice, ok := key.(Slice)
	if !ok {
		i, err := th.position("string", key, x.count())
		if err != nil {
			return nil, err
		}
		return x.between(i, i+1).value(), nil
	}
	start, step, count, err := slice.Indices(th, x.count())
	if err != nil {
		return nil, err
	}
	if step == 1 {
		return x.between(start, start+count), nil
	}
	if x.offsets == nil {
		picked := make([]byte, count)
		for i := range picked {
			picked[i] = s[start+i*step]
		}
		return Str(picked), nil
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
		return char.value(), nil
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
