package python

import (
	"slices"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python/text"
)

// FloatRepr returns repr(f).
func FloatRepr(f float64) string { return text.FloatRepr(f) }

// Repr returns repr(v).
func (th *Thread) Repr(v Value) (string, error) {
	switch v := v.(type) {
	case Int:
		return strconv.FormatInt(int64(v), 10), nil
	case Float:
		return text.FloatRepr(float64(v)), nil
	case Str:
		return text.Quote(string(v)), nil
	case Bool:
		return [...]string{"False", "True"}[v.asInt()], nil
	case *BigInt:
		return v.decimal()
	case *singleton:
		return v.repr, nil
	case HasRepr:
		return v.Repr(th)
	}
	return "<" + v.Type().Name + " object>", nil
}

// Str returns str(v).
func (th *Thread) Str(v Value) (string, error) {
	switch v := v.(type) {
	case Str:
		return string(v), nil
	case HasStr:
		return v.Str(th)
	}
	return th.Repr(v)
}

func (b *BigInt) decimal() (string, error) {
	if b.Big().BitLen() <= 4*maxDigits {
		if s := b.Big().String(); len(strings.TrimPrefix(s, "-")) <= maxDigits {
			return s, nil
		}
	}
	return "", Errorf(ValueError, "Exceeds the limit (%d digits) for integer string conversion", maxDigits)
}

func (th *Thread) reprItems(before string, items []Value, after string) (string, error) {
	s, err := th.reprJoin(", ", items...)
	return before + s + after, err
}

func (th *Thread) reprJoin(separator string, items ...Value) (string, error) {
	if err := th.descend(); err != nil {
		return "", err
	}
	defer th.ascend()
	var b strings.Builder
	for i, item := range items {
		s, err := th.Repr(item)
		if err == nil {
			err = checkText(b.Len() + len(s))
		}
		if err != nil {
			return "", err
		}
		if i > 0 {
			b.WriteString(separator)
		}
		b.WriteString(s)
	}
	return b.String(), nil
}

// reprOnce returns repr(), or again for a container that is found inside itself.
func (th *Thread) reprOnce(container Value, again string, repr func() (string, error)) (string, error) {
	if slices.Contains(th.printing, container) {
		return again, nil
	}
	th.printing = append(th.printing, container)
	defer func() { th.printing = th.printing[:len(th.printing)-1] }()
	return repr()
}

// convert applies the conversion !s, !r or !a.
func (th *Thread) convert(v Value, conversion byte) (string, error) {
	switch conversion {
	case 's':
		return th.Str(v)
	case 'r':
		return th.Repr(v)
	case 'a':
		s, err := th.Repr(v)
		return text.ASCII(s), err
	}
	return "", Errorf(ValueError, "Unknown conversion specifier %c", conversion)
}
