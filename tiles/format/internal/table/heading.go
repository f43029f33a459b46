package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"unicode"
)

// mostDetached is the most rows as wide as a narrow table that may stand above it, such as its settings.
const mostDetached = 32

var (
	// placeholder matches what people put in a cell that has no value.
	placeholder = regexp.MustCompile(`(?i)^(?:[-–—.?*/]+|missing|n\.?[ad]\.?|nil)$`)
	unit        = regexp.MustCompile(`^(?:[(\[].*[)\]]|%|°[CF]?|[kMGcmnµμu]?(?:m|g|s|l|L|Hz|Pa|V|A|W|Wh|J|N|K|mol)[23²³]?(?:/\w{1,3}[23²³]?)?|min|h|deg|rad|hPa|ppm|dB)$`)
)

// heading is a row at the top of a table.
type heading struct {
	cells    row
	line     int
	detached bool // an empty row follows it
}

func headingAt(c *cursor) heading {
	return heading{cells: c.cells.detached(), line: c.number}
}

func (h heading) filled() int {
	values, texts := tally(h.cells)
	return values + texts
}

// findStart decides which rows are titles, which is the header, and where the data start.
func (s *sheet) findStart() error {
	c := s.cursor(s.separator)
	above, err := s.rowsAbove(c)
	if err != nil {
		return err
	}
	first := headingAt(c)
	comment := c.comment
	whole := s.findExtent(c)
	if n := len(above); n > 0 && s.separator == "," && whole && s.end == 2*above[n-1].cells.count && s.picks == nil {
		return fmt.Errorf("line %d has half as many cells as line %d, so commas could be decimal marks or separators; "+
			"separate the columns with semicolons or tabs, or use np.loadtxt with delimiter and skiprows", above[n-1].line, first.line)
	}
	if s.picksByName() {
		return s.findNames(append(above, first), comment)
	}
	rows := above[s.countTitles(above):]
	switch {
	case s.header != nil && !*s.header && len(rows) > 0:
		s.start = rows[0].line
	case len(rows) > 0:
		return s.takeHeader(rows)
	case s.header != nil && *s.header:
		return s.takeHeader([]heading{first})
	case s.header == nil && isNumbering(s.numeric(first.cells)):
		return s.judgeNumbering(first)
	case len(above) > 0:
		s.start = first.line
	}
	return nil
}

// rowsAbove advances to the first row that is nothing but values, in the columns that count.
func (s *sheet) rowsAbove(c *cursor) (above []heading, _ error) {
	var mixed error
	for len(above) < mostRows && c.advance() {
		if n := len(above); n > 0 && (c.afterGap || isBare(c.cells)) {
			above[n-1].detached = true
		}
		values, texts := tally(s.numeric(c.cells))
		if values > 0 && texts == 0 {
			return above, nil
		}
		if !isBare(c.cells) {
			above = append(above, headingAt(c))
		}
		if values == 0 {
			mixed = nil
		} else if mixed == nil {
			mixed = notNumber(c.cells, c.cells.index(isText), c.number)
		}
	}
	return nil, cmp.Or(c.err(), mixed, errors.New("it has no row of numbers"))
}

// spans reports whether a row has the form of one of the table's.
func (s *sheet) spans(h heading) bool {
	return h.cells.count >= s.end && isBare(h.cells.from(min(s.fields, h.cells.count))) && h.filled() >= min(2, s.end-s.first)
}

// countTitles counts the first rows that can be neither the header nor data.
func (s *sheet) countTitles(above []heading) int {
	width, titles := s.end-s.first, 0
	// What an empty row parts from a header is no part of the table, unless it looks like a table's top.
	for i, h := range above {
		if s.spans(h) && h.filled() >= width && (width > 2 || i >= mostDetached || width == 1 && !bytes.Contains(h.cells.at(s.first), []byte(" "))) {
			break
		}
		if h.detached && i+1 < len(above) && s.spans(above[i+1]) && s.flaw(above[i+1]) < 0 {
			titles = i + 1
		}
	}
	for titles < len(above) && (!s.spans(above[titles]) || titles+1 < len(above) && s.groups(above[titles], above[titles+1])) {
		titles++
	}
	if last := len(above) - 1; titles > last && last >= 0 && !above[last].detached {
		// A row that touches the values may be the first of them, with cells missing or spoilt, or a header that lacks names.
		h := above[last]
		if values, _ := tally(h.cells); h.cells.count == s.fields || s.header != nil && *s.header || values > 0 && almostNumber.Match(h.cells.at(0)) {
			return last
		}
	}
	return titles
}

// groups reports whether a row names groups of the columns that the next one names.
func (s *sheet) groups(h, next heading) bool {
	return s.spans(next) && next.filled() == s.end-s.first && s.flaw(next) < 0 && h.cells.part(s.first+1, s.end).has(isEmpty)
}

// flaw is a column whose cell makes a row look like data, or -1 if the row is a header.
func (s *sheet) flaw(h heading) int {
	counted, firstText, named := s.numeric(h.cells), -1, false
	for column, cell := range counted.all {
		if len(cell) > 0 && isText(cell) && firstText < 0 {
			firstText = column
		}
		named = named || isText(cell) && !almostNumber.Match(cell) && bytes.ContainsFunc(cell, unicode.IsLetter)
	}
	if values, _ := tally(counted); values > 0 || !named || counted.has(placeholder.Match) || !s.spans(h) {
		return max(firstText, 0)
	}
	return -1
}

// takeHeader has the data start below the first of some rows, and below a row of units.
func (s *sheet) takeHeader(rows []heading) error {
	h := rows[0]
	if column := s.flaw(h); column >= 0 && s.header == nil && !s.picksByName() {
		return fmt.Errorf("line %d could be a header or a row of values: column %d, %s, is not a number; "+
			"correct the cell, or give header=True if the line names the columns", h.line, column+1, repr(h.cells.at(column)))
	}
	if s.start = h.line + 1; len(rows) > 1 && rows[1].cells.has(unit.Match) &&
		!rows[1].cells.has(func(cell []byte) bool { return len(cell) > 0 && string(cell) != "-" && !unit.Match(cell) }) {
		s.start = rows[1].line + 1
	}
	return s.name(h)
}

// name takes the names of the columns from a header, which may add some that have no values.
func (s *sheet) name(h heading) error {
	names := h.cells.cells()
	for len(names) > s.fields && len(names[len(names)-1]) == 0 {
		names = names[:len(names)-1]
	}
	if len(names) < s.end || len(names) > s.fields {
		if s.picks == nil {
			return nil
		}
		return fmt.Errorf("the header on line %d has %d cells, and the rows have %d; put quotes round each cell that has a separator in it",
			h.line, len(names), s.fields)
	}
	s.include(listed(names))
	for _, name := range names[s.first:s.end] {
		s.Columns = append(s.Columns, readable(name))
	}
	return nil
}

// isNumbering reports whether a row is how pandas heads nameless columns, or has successive years.
func isNumbering(cells row) bool {
	cells = cells.from(cells.index(isFilled))
	first, _ := strconv.Atoi(string(cells.at(0)))
	for i, cell := range cells.all {
		if len(cell) > 0 && string(cell) != strconv.Itoa(first+i) {
			return false
		}
	}
	return first == 0 || isYear(float64(first)) && cells.count > 1 && len(cells.at(1)) > 0
}

func isYear(v float64) bool { return v >= 1800 && v <= 2200 }

// judgeNumbering takes a first row that counts for a header only above pandas' index, and for data only above its like.
func (s *sheet) judgeNumbering(first heading) error {
	column := s.numeric(first.cells).index(isFilled)
	years, indexed, alike := string(first.cells.at(column)) != "0", len(first.cells.at(0)) == 0 && column == 1, true
	c, rows := s.cursor(s.separator), 0
	for cells := range c.sample {
		if c.number <= first.line {
			continue
		}
		indexed, rows = indexed && string(cells.at(0)) == strconv.Itoa(rows), rows+1
		alike = alike && (len(cells.at(0)) == 0 || len(first.cells.at(0)) > 0 || s.first > 0)
		for _, cell := range s.numeric(cells).all {
			v, _ := cellValue(cell, point)
			alike = alike && !(hasMark(cell) && isValue(cell)) && (!years || isYear(v) || math.IsNaN(v))
		}
	}
	switch {
	case indexed && rows > 0:
		s.start = first.line + 1
		return s.name(first)
	case alike:
		s.start = first.line
		return nil
	}
	return fmt.Errorf("line %d could be a header or a row of values: it counts up from %s, unlike the rows below; "+
		"give header=True if it names the columns, or header=False if it is data", first.line, first.cells.at(column))
}
