package text

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Spec is a parsed format specification. A zero rune is a part left out.
type Spec struct {
	Fill, Align, Sign rune
	NoNegativeZero    bool // z
	Alternate         bool // #
	ZeroPad           bool // a 0 before the width
	Width             int
	Group             rune // , or _
	Precision         int  // -1 if left out
	MinDigits         int  // the precision of %d
	Verb              rune
}

// MaxWidth bounds a width or a precision.
const MaxWidth = 1 << 24

// ErrWidth reports a width or a precision above [MaxWidth].
var ErrWidth = fmt.Errorf("ValueError: a width or a precision must be at most %d", MaxWidth)

// CutWidth reads the number at the start of s, which is 0 if there is none.
func CutWidth(s string) (n int, rest string, err error) {
	for ; s != "" && '0' <= s[0] && s[0] <= '9'; s = s[1:] {
		if n = n*10 + int(s[0]-'0'); n > MaxWidth {
			return 0, "", ErrWidth
		}
	}
	return n, s, nil
}

// ParseSpec parses [[fill]align][sign][z][#][0][width][group][.precision][verb].
func ParseSpec(text, typeName string) (s Spec, err error) {
	rest := text
	accept := func(chars string) (c rune) {
		if rest != "" && strings.IndexByte(chars, rest[0]) >= 0 {
			c, rest = rune(rest[0]), rest[1:]
		}
		return c
	}
	if fill, size := utf8.DecodeRuneInString(rest); size < len(rest) && strings.IndexByte("<>=^", rest[size]) >= 0 {
		s.Fill, rest = fill, rest[size:]
	}
	s.Align, s.Sign = accept("<>=^"), accept("+- ")
	s.NoNegativeZero, s.Alternate, s.ZeroPad = accept("z") != 0, accept("#") != 0, accept("0") != 0
	if s.Width, rest, err = CutWidth(rest); err != nil {
		return s, err
	}
	s.Group, s.Precision = accept(",_"), -1
	if accept(".") != 0 {
		before := rest
		if s.Precision, rest, err = CutWidth(rest); err != nil || rest == before {
			return s, cmp.Or(err, errors.New("ValueError: Format specifier missing precision"))
		}
	}
	if utf8.RuneCountInString(rest) > 1 {
		return s, fmt.Errorf("ValueError: Invalid format specifier '%s' for object of type '%s'", text, typeName)
	}
	if rest != "" {
		s.Verb, _ = utf8.DecodeRuneInString(rest)
	}
	if s.Group != 0 && (strings.ContainsRune("cns", s.Verb) || s.Group == ',' && strings.ContainsRune("boxX", s.Verb)) {
		return s, fmt.Errorf("ValueError: Cannot specify '%c' with '%c'.", s.Group, s.Verb) //nolint:staticcheck // Python's words
	}
	return s, nil
}

func (s Spec) checkVerb(verbs, typeName string) error {
	if s.Verb != 0 && !strings.ContainsRune(verbs, s.Verb) {
		return fmt.Errorf("ValueError: Unknown format code '%c' for object of type '%s'", s.Verb, typeName)
	}
	return nil
}

// Str formats a string.
func (s Spec) Str(text string) (string, error) {
	switch err := s.checkVerb("s", "str"); {
	case err != nil:
		return "", err
	case s.Sign != 0:
		return "", errors.New("ValueError: Sign not allowed in string format specifier")
	case s.Align == '=':
		return "", errors.New("ValueError: '=' alignment not allowed in string format specifier")
	case s.Alternate || s.NoNegativeZero || s.Group != 0:
		return "", errors.New("ValueError: '#', 'z' and grouping are not allowed in string format specifier")
	}
	if s.Precision >= 0 && s.Precision < utf8.RuneCountInString(text) {
		text = string([]rune(text)[:s.Precision])
	}
	s.Align = cmp.Or(s.Align, '<')
	return s.pad("", text), nil
}

// Int formats an integer.
func (s Spec) Int(n *big.Int) (string, error) {
	switch err := s.checkVerb("bcdnoxX", "int"); {
	case err != nil:
		return "", err
	case s.Precision >= 0:
		return "", errors.New("ValueError: Precision not allowed in integer format specifier")
	case s.NoNegativeZero:
		return "", errors.New("ValueError: Negative zero coercion (z) not allowed in integer format specifier")
	case s.Verb == 'c' && (n.BitLen() > 30 || !utf8.ValidRune(rune(n.Int64()))):
		return "", errors.New("OverflowError: %c arg not in range(0x110000)")
	case s.Verb == 'c':
		return s.number(false, "", "", string(rune(n.Int64())), 3), nil
	}
	prefix, base, group := "", 10, 3
	if i := strings.IndexRune("boxX", s.Verb); i >= 0 {
		base, group = [...]int{2, 8, 16, 16}[i], 4
		if s.Alternate {
			prefix = "0" + string(s.Verb)
		}
	}
	var digits string
	if n.IsInt64() {
		digits = strconv.FormatInt(n.Int64(), base)
	} else {
		digits = n.Text(base)
	}
	digits = strings.TrimPrefix(digits, "-")
	if s.Verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	digits = strings.Repeat("0", max(s.MinDigits-len(digits), 0)) + digits
	return s.number(n.Sign() < 0, prefix, digits, "", group), nil
}

// Float formats a float.
func (s Spec) Float(f float64) (string, error) {
	if err := s.checkVerb("eEfFgGn%", "float"); err != nil {
		return "", err
	}
	suffix := ""
	if s.Verb == '%' {
		f, suffix = f*100, "%"
	}
	body, negative := s.unsigned(math.Abs(f)), math.Signbit(f) && !math.IsNaN(f)
	if s.NoNegativeZero {
		mantissa, _, _ := strings.Cut(body, "e")
		negative = negative && strings.Trim(mantissa, "0.") != ""
	}
	if unicode.IsUpper(s.Verb) {
		body = strings.ToUpper(body)
	}
	if s.Group == 0 {
		return s.number(negative, "", body, suffix, 0), nil
	}
	rest := strings.TrimLeft(body, "0123456789")
	return s.number(negative, "", body[:len(body)-len(rest)], rest+suffix, 3), nil
}

// unsigned writes the digits of f, which is not negative.
func (s Spec) unsigned(f float64) (body string) {
	precision := s.Precision
	if precision < 0 {
		precision = 6
	}
	switch verb := unicode.ToLower(s.Verb); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return FloatRepr(f)
	case verb == 0 && s.Precision < 0:
		body = FloatRepr(f)
	case verb == 'e':
		body = strconv.FormatFloat(f, 'e', precision, 64)
	case verb == 'f' || verb == '%':
		body = strconv.FormatFloat(f, 'f', precision, 64)
	default:
		body = s.general(f, max(precision, 1))
	}
	if s.Alternate && !strings.Contains(body, ".") {
		end := strings.IndexByte(body+"e", 'e')
		body = body[:end] + "." + body[end:]
	}
	return body
}

// general is the verb g, or no verb, with that many significant digits.
func (s Spec) general(f float64, digits int) string {
	body, power, _ := strings.Cut(strconv.FormatFloat(f, 'e', digits-1, 64), "e")
	exponent, _ := strconv.Atoi(power) // FormatFloat wrote it
	limit, suffix := digits, "e"+power
	if s.Verb == 0 { // leaves room for ".0"
		limit--
	}
	if -4 <= exponent && exponent < limit {
		body, suffix = strconv.FormatFloat(f, 'f', digits-1-exponent, 64), ""
	}
	if !s.Alternate && strings.Contains(body, ".") {
		body = strings.TrimSuffix(strings.TrimRight(body, "0"), ".")
	}
	if s.Verb == 0 && suffix == "" && !strings.Contains(body, ".") {
		suffix = ".0"
	}
	return body + suffix
}

// number signs, groups and pads a number whose whole part is digits.
func (s Spec) number(negative bool, prefix, digits, rest string, group int) string {
	if negative {
		prefix = "-" + prefix
	} else if s.Sign == '+' || s.Sign == ' ' {
		prefix = string(s.Sign) + prefix
	}
	if s.Align == 0 && s.ZeroPad {
		s.Align = '='
	}
	if s.Group != 0 && digits != "" {
		if room := s.Width - len(prefix) - len(rest); s.Align == '=' && s.fill() == '0' {
			digits = strings.Repeat("0", max(room-(room-1)/(group+1)-len(digits), 0)) + digits
		}
		digits = grouped(digits, group, s.Group)
	}
	return s.pad(prefix, digits+rest)
}

func grouped(digits string, size int, separator rune) string {
	var b strings.Builder
	for i := range len(digits) {
		if i > 0 && (len(digits)-i)%size == 0 {
			b.WriteRune(separator)
		}
		b.WriteByte(digits[i])
	}
	return b.String()
}

func (s Spec) fill() rune {
	if s.ZeroPad {
		return cmp.Or(s.Fill, '0')
	}
	return cmp.Or(s.Fill, ' ')
}

func (s Spec) pad(prefix, body string) string {
	gap := s.Width - len(prefix) - utf8.RuneCountInString(body)
	if gap <= 0 {
		return prefix + body
	}
	fill := func(n int) string { return strings.Repeat(string(s.fill()), n) }
	switch s.Align {
	case '<':
		return prefix + body + fill(gap)
	case '^':
		return fill(gap/2) + prefix + body + fill(gap-gap/2)
	case '=':
		return prefix + fill(gap) + body
	}
	return fill(gap) + prefix + body
}
