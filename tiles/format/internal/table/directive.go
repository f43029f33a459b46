package table

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// directive is one conversion of Python's % operator, and the text that follows it.
type directive struct {
	left, zeros, alternate bool
	sign                   string // written before a number that is not negative
	width, precision       int    // precision is -1 if it is not given
	verb                   byte
	after                  string
}

var directivePattern = regexp.MustCompile(`^([-+ #0]*)(\d{0,4})(\.\d{0,4})?[hlL]?([diuxXoeEfFgGs])`)

// parseFormat returns the text before the first directive, and the directives.
func parseFormat(format string) (string, []directive, error) {
	found := []directive{{}}
	for rest := format; ; {
		literal, tail, more := strings.Cut(rest, "%")
		found[len(found)-1].after += literal
		if !more {
			return found[0].after, found[1:], nil
		}
		if strings.HasPrefix(tail, "%") {
			found[len(found)-1].after += "%"
			rest = tail[1:]
			continue
		}
		match := directivePattern.FindStringSubmatch(tail)
		if match == nil {
			return "", nil, fmt.Errorf("%w: unsupported format %s; use %%d, %%e, %%f, %%g, %%o, %%s or %%x",
				tiles.ErrValue, repr([]byte(format)))
		}
		found, rest = append(found, newDirective(match[1], match[2], match[3], match[4][0])), tail[len(match[0]):]
	}
}

func newDirective(flags, width, precision string, verb byte) directive {
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	d := directive{left: has("-"), zeros: has("0") && verb != 's', alternate: has("#"), precision: -1, verb: verb}
	if has("+") {
		d.sign = "+"
	} else if has(" ") {
		d.sign = " "
	}
	d.width, _ = strconv.Atoi(width) // no digits mean 0
	if precision != "" {
		d.precision, _ = strconv.Atoi(precision[1:])
	}
	return d
}

// append formats element i of a block.
func (d *directive) append(text []byte, block *tiles.Dense, i int) ([]byte, error) {
	start := len(text)
	var digits int // where zeros pad
	switch d.verb {
	case 's':
		if text = appendShortest(text, block, i); d.precision >= 0 {
			text = text[:min(len(text), start+d.precision)]
		}
	case 'e', 'E', 'f', 'F', 'g', 'G':
		value := block.Float64(i)
		text = d.appendSign(text, math.Signbit(value) && !math.IsNaN(value))
		digits = len(text)
		text = d.appendFloat(text, math.Abs(value))
	default:
		var err error
		if text, digits, err = d.appendInteger(text, block, i); err != nil {
			return text, err
		}
	}
	if d.verb < 'a' {
		copy(text[start:], bytes.ToUpper(text[start:]))
	}
	switch missing := d.width - (len(text) - start); {
	case d.left:
		return pad(text, len(text), ' ', missing), nil
	case d.zeros:
		return pad(text, digits, '0', missing), nil
	default:
		return pad(text, start, ' ', missing), nil
	}
}

func pad(text []byte, at int, with byte, n int) []byte {
	if n <= 0 {
		return text
	}
	text = slices.Grow(text, n)[:len(text)+n]
	copy(text[at+n:], text[at:])
	for i := range n {
		text[at+i] = with
	}
	return text
}

func (d *directive) appendSign(text []byte, negative bool) []byte {
	if negative {
		return append(text, '-')
	}
	return append(text, d.sign...)
}

func (d *directive) appendFloat(text []byte, size float64) []byte {
	verb, precision := d.verb|0x20, d.precision
	if precision < 0 {
		precision = 6
	}
	switch {
	case math.IsNaN(size):
		return append(text, "nan"...)
	case math.IsInf(size, 0):
		return append(text, "inf"...)
	case d.alternate:
		return fmt.Appendf(text, "%#.*"+string(verb), max(precision, int(oneIf(verb == 'g'))), size)
	}
	return strconv.AppendFloat(text, size, verb, precision, 64)
}

// appendInteger also returns where the digits start.
func (d *directive) appendInteger(text []byte, block *tiles.Dense, i int) ([]byte, int, error) {
	value := math.Trunc(block.Float64(i))
	if math.IsNaN(value) {
		return text, 0, fmt.Errorf("%w: cannot convert float NaN to integer", tiles.ErrValue)
	}
	if math.IsInf(value, 0) {
		return text, 0, fmt.Errorf("%w: cannot convert float infinity to integer", tiles.ErrOverflow)
	}
	text = d.appendSign(text, value < 0)
	base := 10
	switch d.verb {
	case 'x', 'X':
		base = 16
	case 'o':
		base = 8
	}
	if d.alternate && base != 10 {
		text = append(text, '0', d.verb)
	}
	digits := len(text)
	switch {
	case block.DType().Kind() == 'f':
		text = strconv.AppendFloat(text, math.Abs(value), 'f', 0, 64)
	case value < 0:
		text = strconv.AppendUint(text, -uint64(block.Int64(i)), base)
	default:
		text = strconv.AppendUint(text, uint64(block.Int64(i)), base)
	}
	return pad(text, digits, '0', d.precision-(len(text)-digits)), digits, nil
}

// appendShortest writes an element as NumPy's str does.
func appendShortest(text []byte, block *tiles.Dense, i int) []byte {
	switch block.DType().Kind() {
	case 'b':
		return append(text, [...]string{"False", "True"}[block.Int64(i)&1]...)
	case 'i':
		return strconv.AppendInt(text, block.Int64(i), 10)
	case 'u':
		return strconv.AppendUint(text, uint64(block.Int64(i)), 10)
	}
	value := block.Float64(i)
	size, bits, largest := math.Abs(value), 64, 1e16
	switch {
	case math.IsNaN(value) || math.IsInf(value, 0):
		return append(text, strings.ToLower(strings.TrimPrefix(fmt.Sprint(value), "+"))...)
	case block.DType() == tiles.Float32:
		bits, largest = 32, 1e6
	case block.DType() == tiles.Float16:
		value, largest = shortestHalf(value), 1e3
	}
	if size != 0 && (size < 1e-4 || size >= largest) {
		return strconv.AppendFloat(text, value, 'e', -1, bits)
	}
	if text = strconv.AppendFloat(text, value, 'f', -1, bits); value == math.Trunc(value) {
		text = append(text, ".0"...)
	}
	return text
}

// shortestHalf is the decimal with the fewest digits that rounds to the same float16.
func shortestHalf(value float64) float64 {
	for digits := 0; ; digits++ {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits, 64), 64)
		if nd.HalfOf(short) == nd.HalfOf(value) {
			return short
		}
	}
}
