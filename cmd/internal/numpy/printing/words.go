package printing

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/tiles"
)

// words writes every element of d, all to one width.
func (o Options) words(d *tiles.Dense) []string {
	switch d.DType().Kind() {
	case 'f':
		return o.floatWords(d)
	case 'c':
		return o.complexWords(d)
	case 'M', 'm':
		return timeWords(d)
	}
	words := make([]string, d.Size())
	longest, negative := 0, false
	for i := range words {
		words[i] = Scalar(d, i)
		if words[i][0] == '-' {
			negative = true
		} else if o.Sign == "+" && d.DType() != tiles.Bool {
			words[i] = "+" + words[i]
		}
		longest = max(longest, len(words[i]))
	}
	switch {
	case d.DType() == tiles.Bool && len(d.Shape()) > 0:
		longest = len("False")
	case d.DType() != tiles.Bool && o.Sign == " " && !negative:
		longest++
	}
	for i, word := range words {
		words[i] = padLeft(word, longest)
	}
	return words
}

// digits is a finite number, written out and cut at its point.
type digits struct {
	whole, fraction string
	exponent        string // with its sign; empty in positional notation
}

func cut(text string) (d digits) {
	text, d.exponent, _ = strings.Cut(text, "e")
	d.whole, d.fraction, _ = strings.Cut(text, ".")
	return d
}

// A column is what the floats of one array share, so that their points line up.
type column struct {
	Options
	dtype                     tiles.DType
	notation                  byte // 'e' or 'f'
	whole, fraction, exponent int  // the width of each part
}

func (o Options) floatWords(d *tiles.Dense) []string {
	values := make([]float64, d.Size())
	for i := range values {
		values[i] = d.Float64(i)
	}
	c := o.fit(values, d.DType())
	words := make([]string, len(values))
	for i, f := range values {
		words[i] = c.word(f)
	}
	return words
}

func (o Options) fit(values []float64, dtype tiles.DType) column {
	finite := slices.DeleteFunc(slices.Clone(values), func(f float64) bool { return !isFinite(f) })
	c := column{Options: o, dtype: dtype, notation: o.notation(finite, dtype)}
	for _, f := range finite {
		d := c.needed(f)
		c.whole = max(c.whole, len(d.whole))
		c.fraction = max(c.fraction, len(d.fraction))
		c.exponent = max(c.exponent, len(d.exponent))
	}
	if o.Sign == " " && !slices.ContainsFunc(finite, math.Signbit) {
		c.whole++
	}
	if len(finite) < len(values) {
		inf := width(o.Inf)
		if o.Sign != "-" || slices.Contains(values, math.Inf(-1)) {
			inf++
		}
		c.whole += max(0, width(o.NaN)-c.width(), inf-c.width())
	}
	return c
}

// notation is 'e' if the values are large, small or far apart. NumPy decides that in their own precision.
func (o Options) notation(finite []float64, dtype tiles.DType) byte {
	least, most := math.Inf(1), 0.0
	for _, f := range finite {
		if f != 0 {
			least, most = min(least, math.Abs(f)), max(most, math.Abs(f))
		}
	}
	if most >= min(1e8, positionalLimit(dtype)) ||
		!o.Suppress && (least < rounded(1e-4, dtype) || rounded(most/least, dtype) > 1000) {
		return 'e'
	}
	return 'f'
}

func (c column) width() int {
	if c.notation == 'e' {
		return c.whole + 1 + c.fraction + 1 + c.exponent
	}
	return c.whole + 1 + c.fraction
}

// needed has the digits that f would be given on its own.
func (c column) needed(f float64) digits {
	d := c.signed(shortest(f, c.notation, c.dtype))
	switch {
	case c.FloatMode == Fixed:
		return c.exactly(f, c.Precision)
	case c.FloatMode != Unique && len(d.fraction) > c.Precision:
		d = c.exactly(f, c.Precision)
		d.fraction = strings.TrimRight(d.fraction, "0")
	}
	return d
}

func (c column) exactly(f float64, places int) digits {
	return c.signed(strconv.FormatFloat(f, c.notation, places, 64))
}

func (c column) signed(text string) digits {
	if c.Sign == "+" && text[0] != '-' {
		text = "+" + text
	}
	return cut(text)
}

func (c column) word(f float64) string {
	if !isFinite(f) {
		return padLeft(c.nonFinite(f), c.width())
	}
	d := c.needed(f)
	if len(d.fraction) < c.fraction && (c.notation == 'e' || c.FloatMode == MaxPrecisionEqual) {
		d = c.exactly(f, c.fraction)
	}
	word := padLeft(d.whole, c.whole) + "." + padRight(d.fraction, c.fraction)
	if c.notation == 'e' {
		word += "e" + d.exponent[:1] + strings.Repeat("0", max(c.exponent-len(d.exponent), 0)) + d.exponent[1:]
	}
	return word
}

func (c column) nonFinite(f float64) string {
	word := c.Inf
	if math.IsNaN(f) {
		word = c.NaN
	}
	switch {
	case f < 0:
		return "-" + word
	case c.Sign == "+":
		return "+" + word
	}
	return word
}
