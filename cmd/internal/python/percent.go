package python

import (
	"strings"
	"unicode/utf8"

	"github.com/troupe-array/troupe/cmd/internal/python/text"
)

// Percent returns format % args.
func (th *Thread) Percent(format string, args Value) (string, error) {
	p := percenter{th: th, format: format, rest: format, pending: Tuple{args}}
	if tuple, ok := args.(tupleLike); ok {
		p.pending = tuple.tuple()
	} else if _, ok := args.(HasGetItem); ok && args.Type() != StrType {
		p.named = args
	}
	var b strings.Builder
	for {
		before, after, found := strings.Cut(p.rest, "%")
		b.WriteString(before)
		if !found {
			break
		}
		p.rest = after
		s, err := p.directive()
		if err != nil {
			return "", err
		}
		b.WriteString(s)
	}
	if len(p.pending) > 0 && p.named == nil {
		return "", Errorf(TypeError, "not all arguments converted during string formatting")
	}
	return b.String(), nil
}

// A percenter works through the directives of a % format.
type percenter struct {
	th           *Thread
	format, rest string
	pending      Tuple
	named        Value
}

func (p *percenter) accept(chars string) (c byte, ok bool) {
	if p.rest == "" || strings.IndexByte(chars, p.rest[0]) < 0 {
		return 0, false
	}
	c, p.rest = p.rest[0], p.rest[1:]
	return c, true
}

func (p *percenter) argument() (Value, error) {
	if len(p.pending) == 0 {
		return nil, Errorf(TypeError, "not enough arguments for format string")
	}
	v := p.pending[0]
	p.pending = p.pending[1:]
	return v, nil
}

// directive formats what follows a %.
func (p *percenter) directive() (string, error) {
	if _, ok := p.accept("%"); ok {
		return "%", nil
	}
	if err := p.key(); err != nil {
		return "", err
	}
	spec, err := p.spec()
	if err != nil {
		return "", err
	}
	v, err := p.argument()
	if err != nil {
		return "", err
	}
	switch spec.Verb {
	case 's', 'r', 'a', 'c':
		return p.text(spec, v)
	case 'd', 'i', 'u', 'o', 'x', 'X':
		return p.integer(spec, v)
	case 'e', 'E', 'f', 'F', 'g', 'G':
		f, err := p.th.Float(v)
		if err != nil {
			return "", err
		}
		return spec.Float(f)
	}
	index := utf8.RuneCountInString(p.format[:len(p.format)-len(p.rest)]) - 1
	return "", Errorf(ValueError, "unsupported format character '%c' (%#x) at index %d", spec.Verb, spec.Verb, index)
}

// key makes the value of a "(name)" the next argument.
func (p *percenter) key() error {
	if _, ok := p.accept("("); !ok {
		return nil
	}
	name, rest, closed := strings.Cut(p.rest, ")")
	switch {
	case p.named == nil:
		return Errorf(TypeError, "format requires a mapping")
	case !closed:
		return Errorf(ValueError, "incomplete format key")
	}
	v, err := p.th.GetItem(p.named, Str(name))
	p.rest, p.pending = rest, Tuple{v}
	return err
}

func (p *percenter) spec() (spec text.Spec, err error) {
	flags := p.rest[:len(p.rest)-len(strings.TrimLeft(p.rest, "-+ #0"))]
	p.rest = p.rest[len(flags):]
	spec = text.Spec{Fill: ' ', Align: '>', Precision: -1, Alternate: strings.Contains(flags, "#")}
	if spec.Width, err = p.number(); err != nil {
		return spec, err
	}
	if _, ok := p.accept("."); ok {
		if spec.Precision, err = p.number(); err != nil {
			return spec, err
		}
		spec.Precision = max(spec.Precision, 0)
	}
	if strings.Contains(flags, "-") || spec.Width < 0 {
		spec.Align, spec.Width = '<', max(spec.Width, -spec.Width)
	} else if strings.Contains(flags, "0") {
		spec.Align, spec.Fill = '=', '0'
	}
	for _, sign := range " +" {
		if strings.ContainsRune(flags, sign) {
			spec.Sign = sign
		}
	}
	p.accept("hlL")
	if p.rest == "" {
		return spec, Errorf(ValueError, "incomplete format")
	}
	verb, size := utf8.DecodeRuneInString(p.rest)
	spec.Verb, p.rest = verb, p.rest[size:]
	return spec, nil
}

// number reads a width or a precision.
func (p *percenter) number() (n int, err error) {
	if _, ok := p.accept("*"); !ok {
		n, p.rest, err = text.CutWidth(p.rest)
		return n, err
	}
	v, err := p.argument()
	if err != nil {
		return 0, err
	}
	if n, err = p.th.Index(v); err == nil && magnitude(Int(n)) > text.MaxWidth {
		err = text.ErrWidth
	}
	return n, err
}

func (p *percenter) text(spec text.Spec, v Value) (s string, err error) {
	switch char, isStr := v.(Str); {
	case spec.Verb != 'c':
		s, err = p.th.convert(v, byte(spec.Verb))
	case isStr && utf8.RuneCountInString(string(char)) == 1:
		s = string(char)
	default:
		s, err = p.th.character(v)
	}
	if err != nil {
		return "", err
	}
	plain := text.Spec{Fill: ' ', Align: '>', Width: spec.Width, Precision: spec.Precision}
	if spec.Align == '<' {
		plain.Align = '<'
	}
	return plain.Str(s)
}

func (p *percenter) integer(spec text.Spec, v Value) (string, error) {
	n, err := p.th.asInteger(v)
	_, foreign := v.(HasNumber)
	switch decimal := strings.ContainsRune("diu", spec.Verb); {
	case n != nil || err != nil:
	case !decimal:
		err = Errorf(TypeError, "%%%c format: an integer is required, not %s", spec.Verb, v.Type().Name)
	case !foreign && !isNumber(v):
		err = Errorf(TypeError, "%%%c format: a real number is required, not %s", spec.Verb, v.Type().Name)
	default:
		n, err = p.th.toInt(v)
	}
	if err != nil {
		return "", err
	}
	if spec.Verb == 'i' || spec.Verb == 'u' {
		spec.Verb = 'd'
	}
	spec.MinDigits, spec.Precision = spec.Precision, -1
	return p.th.formatInt(spec, n)
}

// character returns chr(v).
func (th *Thread) character(v Value) (string, error) {
	n, err := th.Index(v)
	switch {
	case err != nil:
		return "", err
	case n < 0 || n > utf8.MaxRune:
		return "", Errorf(ValueError, "chr() arg not in range(0x110000)")
	case !utf8.ValidRune(rune(n)):
		return "", Refusef("a string cannot hold the surrogate U+%X", n)
	}
	return string(rune(n)), nil
}
