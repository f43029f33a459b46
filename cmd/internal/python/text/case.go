package text

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// Lower is str.lower.
func Lower(s string) string {
	if IsASCII(s) {
		return strings.ToLower(s)
	}
	return cases.Lower(language.Und).String(s)
}

// Upper is str.upper.
func Upper(s string) string {
	if IsASCII(s) {
		return strings.ToUpper(s)
	}
	return cases.Upper(language.Und).String(s)
}

// Fold is str.casefold.
func Fold(s string) string { return cases.Fold().String(s) }

// Title is str.title.
func Title(s string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		change := unicode.ToTitle
		if inWord {
			change = unicode.ToLower
		}
		inWord = unicode.In(r, unicode.Lu, unicode.Ll, unicode.Lt)
		return change(r)
	}, s)
}

// SwapCase is str.swapcase.
func SwapCase(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsUpper(r) {
			return unicode.ToLower(r)
		}
		return unicode.ToUpper(r)
	}, s)
}

// IsDigit is str.isdigit for one character.
func IsDigit(r rune) bool {
	return unicode.IsDigit(r) || strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", r)
}
