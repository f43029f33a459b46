package printing

import (
	"strings"
	"unicode/utf8"
)

// Style is the arguments of NumPy's array2string that concern the layout. The
// prefix and suffix are not written: they only take up room.
type Style struct {
	Separator, Prefix, Suffix string
}

// Brackets is NumPy's array2string.
func (o Options) Brackets(s Sample, style Style) string {
	if s.Values.Size() == 0 {
		return "[]"
	}
	words := s.Words
	if words == nil {
		words = o.words(s.Values)
	}
	if len(s.Shape) == 0 {
		return words[0]
	}
	p := page{Options: o, Style: style, whole: s.Shape, shown: s.Values.Shape()}
	p.block(0, words)
	return string(p.text)
}

// A page lays out the words of a sample in nested brackets.
type page struct {
	Options
	Style
	whole, shown []int
	text         []byte
}

// items cuts words into the parts along an axis. A nil part stands for those left out.
func (p *page) items(axis int, words []string) [][]string {
	n := p.shown[axis]
	each := len(words) / n
	parts := make([][]string, 0, n+1)
	for i := range n {
		parts = append(parts, words[i*each:(i+1)*each])
	}
	if !p.summarises(p.whole) || p.whole[axis] <= 2*p.EdgeItems {
		return parts
	}
	return append(append(parts[:p.EdgeItems:p.EdgeItems], nil), parts[n-p.Edge():]...)
}

func (p *page) block(axis int, words []string) {
	indent := spaces(width(p.Prefix) + axis + 1)
	p.write("[")
	if inner := len(p.shown) - axis - 1; inner == 0 {
		p.row(p.items(axis, words), indent)
	} else {
		p.rows(axis, p.items(axis, words), trimRight(p.Separator)+strings.Repeat("\n", inner)+indent)
	}
	p.write("]")
}

func (p *page) rows(axis int, parts [][]string, gap string) {
	for i, part := range parts {
		if i > 0 {
			p.write(gap)
		}
		if part == nil {
			p.write("...")
		} else {
			p.block(axis+1, part)
		}
	}
}

// row writes the last axis, and keeps room on each line for the closing brackets.
func (p *page) row(parts [][]string, indent string) {
	limit := p.LineWidth - width(p.Suffix) - (len(p.shown) - 1) - max(width(trimRight(p.Separator)), 1)
	column := len(indent)
	for i, part := range parts {
		word := "..."
		if part != nil {
			word = part[0]
		}
		if i > 0 {
			p.write(p.Separator)
			column += width(p.Separator)
		}
		if column+width(word) > limit && column > len(indent) {
			p.breakLine(indent)
			column = len(indent)
		}
		p.write(word)
		column += width(word)
	}
}

func (p *page) breakLine(indent string) {
	for p.text[len(p.text)-1] == ' ' || p.text[len(p.text)-1] == '\t' {
		p.text = p.text[:len(p.text)-1]
	}
	p.write("\n" + indent)
}

func (p *page) write(s string) { p.text = append(p.text, s...) }

func width(s string) int        { return utf8.RuneCountInString(s) }
func spaces(n int) string       { return strings.Repeat(" ", max(n, 0)) }
func trimRight(s string) string { return strings.TrimRight(s, " \t\n") }

func padLeft(s string, n int) string  { return spaces(n-width(s)) + s }
func padRight(s string, n int) string { return s + spaces(n-width(s)) }
