// Package text reads and writes numbers and strings as Python does: repr, the
// format mini-language, and the arguments of int and float.
//
// The text of an error starts with the class of exception that Python raises.
package text

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// FloatRepr returns the shortest text that reads back as f.
func FloatRepr(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', -1, 64) + ".0"
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// Quote returns the repr of a string.
func Quote(s string) string {
	quote := '\''
	if strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		quote = '"'
	}
	var b strings.Builder
	b.WriteRune(quote)
	for _, r := range s {
		switch i := strings.IndexRune("\t\n\r\\", r); {
		case i >= 0:
			b.WriteString(`\` + `tnr\`[i:i+1])
		case r == quote:
			b.WriteString(`\` + string(r))
		case unicode.IsPrint(r):
			b.WriteRune(r)
		default:
			b.WriteString(escape(r))
		}
	}
	b.WriteRune(quote)
	return b.String()
}

// ASCII escapes every character that is not ASCII.
func ASCII(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r < utf8.RuneSelf {
			b.WriteRune(r)
		} else {
			b.WriteString(escape(r))
		}
	}
	return b.String()
}

func escape(r rune) string {
	switch {
	case r <= 0xff:
		return fmt.Sprintf(`\x%02x`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}

// Capitalize makes the first letter a capital, and leaves the rest.
func Capitalize(s string) string {
	if s == "" {
		return s
	}
	r, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToTitle(r)) + s[size:]
}

// IsSpace is str.isspace for one character.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f }

// ParseFloat returns float(s).
func ParseFloat(s string) (f float64, ok bool) {
	if s = strings.TrimSpace(s); isPlainNumber(s) {
		if f, err := strconv.ParseFloat(s, 64); err == nil {
			return f, true
		}
	}
	s, negative := cutSign(strings.ToLower(strings.TrimFunc(s, IsSpace)))
	switch {
	case s == "nan":
		return math.NaN(), true
	case s == "inf" || s == "infinity":
		f = math.Inf(1)
	case s == "" || s[0] == '+' || s[0] == '-' || strings.Trim(s, "0123456789_.e+-") != "":
		return 0, false
	default:
		digits, ok := dropUnderscores(s, "0123456789")
		var err error
		if f, err = strconv.ParseFloat(digits, 64); !ok || err != nil && !math.IsInf(f, 0) {
			return 0, false
		}
	}
	if negative {
		f = -f
	}
	return f, true
}

// isPlainNumber reports whether s has nothing that Go and Python read differently.
func isPlainNumber(s string) bool {
	for _, c := range []byte(s) {
		if c > '9' && c != 'e' && c != 'E' {
			return false
		}
	}
	return true
}

// ParseInt returns int(s, base). A base of 0 reads a literal, with its prefix.
func ParseInt(s string, base int) (n *big.Int, ok bool) {
	s, negative := cutSign(strings.ToLower(strings.TrimFunc(s, IsSpace)))
	if prefixed := prefixBases[s[:min(len(s), 2)]]; prefixed != 0 && (base == 0 || base == prefixed) {
		s, base = strings.TrimPrefix(s[2:], "_"), prefixed
	}
	if base == 0 {
		if strings.HasPrefix(s, "0") && strings.Trim(s, "0_") != "" {
			return nil, false
		}
		base = 10
	}
	alphabet := "0123456789abcdefghijklmnopqrstuvwxyz"[:base]
	if s, ok = dropUnderscores(s, alphabet); !ok || strings.Trim(s, alphabet) != "" {
		return nil, false
	}
	if n, ok = new(big.Int).SetString(s, base); ok && negative {
		n.Neg(n)
	}
	return n, ok
}

var prefixBases = map[string]int{"0b": 2, "0o": 8, "0x": 16}

func cutSign(s string) (rest string, negative bool) {
	if rest, negative = strings.CutPrefix(s, "-"); !negative {
		rest = strings.TrimPrefix(s, "+")
	}
	return rest, negative
}

// dropUnderscores removes them, provided that each stands between two digits.
func dropUnderscores(s, digits string) (string, bool) {
	for i := range len(s) {
		if s[i] == '_' && (i == 0 || i == len(s)-1 ||
			strings.IndexByte(digits, s[i-1]) < 0 || strings.IndexByte(digits, s[i+1]) < 0) {
			return "", false
		}
	}
	return strings.ReplaceAll(s, "_", ""), true
}

// IsASCII is str.isascii.
func IsASCII(s string) bool {
	const highBits = 0x8080808080808080
	for ; len(s) >= 8; s = s[8:] {
		word := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		if word&highBits != 0 {
			return false
		}
	}
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
