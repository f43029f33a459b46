package table

import (
	"bytes"
	"regexp"
	"strings"
)

// The decimal marks. Whichever a number does not use may group its thousands.
const (
	point = '.'
	comma = ','
)

// words are the cells that are values without being numerals.
var words = map[string]float64{
	"": nan, "na": nan, "n/a": nan, "#n/a": nan, "<na>": nan, "null": nan, "none": nan, "true": 1, "false": 0,
}

var (
	// typography is how spreadsheets set minus signs and the gaps between thousands, in UTF-8 and Windows-1252.
	typography = strings.NewReplacer("\u2212", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u2019", " ", "'", " ", "\xa0", " ")

	numerals = map[byte]*regexp.Regexp{
		point: regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:(?:,\d{3})+|(?: \d{3})+)(?:\.\d+)?$`),
		comma: regexp.MustCompile(`^[-+]?(?:[1-9]\d{0,2}(?:(?:\.\d{3})+|(?: \d{3})+)(?:,\d+)?|\d+,\d+(?:[eE][-+]?\d+)?)$`),
	}
	ungroup = map[byte]*strings.Replacer{
		point: strings.NewReplacer(",", "", " ", ""),
		comma: strings.NewReplacer(".", "", " ", "", ",", "."),
	}

	// formulaError matches cells such as #DIV/0!, which do not start comments.
	formulaError = regexp.MustCompile(`^#(?:N/A|[A-Z/0]+[!?])$`)
	totalLabel   = regexp.MustCompile(`^(?:(?:grand |sub)?totals?|sum|summe|gesamt):?$`)
	// almostNumber matches what is more likely a value, such as 12% or a date, than a column's name.
	almostNumber = regexp.MustCompile(`^(?:[-+(<>$€£ ]*\.?\pN|#[A-Z/0]+[!?])`)
)

// cellValue reads a cell, without surrounding space, whose decimal mark is known.
func cellValue(cell []byte, mark byte) (float64, bool) {
	if len(cell) == 0 || cell[0] != comma && cell[len(cell)-1] != comma {
		if value, ok := parseShort(cell, mark); ok {
			return value, true
		}
	}
	if mark == point || bytes.IndexByte(cell, point) < 0 {
		if value, ok := parseFloat(cell); ok {
			return value, true
		}
	}
	if len(cell) > pieceBytes { // a whole line, under another separator, which is not worth copying
		return 0, false
	}
	if value, ok := words[strings.ToLower(string(cell))]; ok {
		return value, true
	}
	text := typography.Replace(string(cell))
	if numerals[mark].MatchString(text) {
		text = ungroup[mark].Replace(text)
	} else if mark == comma && strings.Contains(text, ".") {
		return 0, false
	}
	return parseFloat([]byte(text))
}

// marksOf reports the decimal marks with which a cell is a value.
func marksOf(cell []byte) (withPoint, withComma bool) {
	_, withPoint = cellValue(cell, point)
	if !hasMark(cell) {
		return withPoint, withPoint
	}
	_, withComma = cellValue(cell, comma)
	return withPoint, withComma
}

func hasMark(cell []byte) bool {
	for _, c := range cell {
		if c == point || c == comma {
			return true
		}
	}
	return false
}

func isValue(cell []byte) bool {
	if _, ok := cellValue(cell, point); ok {
		return true
	}
	_, ok := cellValue(cell, comma)
	return ok
}

// tally counts the cells of a row that are values, and those that are text. Empty ones are neither.
func tally(cells row) (values, texts int) {
	for _, cell := range cells.all {
		switch {
		case len(cell) == 0:
		case isValue(cell):
			values++
		default:
			texts++
		}
	}
	return values, texts
}
