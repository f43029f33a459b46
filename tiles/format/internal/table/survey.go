package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// A survey looks at a number of rows between these, until it has seen sampleBytes.
const (
	fewestRows, mostRows = 16, 1000
	sampleBytes          = 64 << 10
)

// separators are in order of preference. The empty one is any run of white space.
var separators = []string{"\t", ";", "|", "", ","}

// cursor reads the rows of a sheet that are neither empty nor comments.
type cursor struct {
	splitter
	cells [][]byte
	hint  string // the separator that a first line of "sep=" gives
}

func (s *sheet) cursor(separator string) *cursor {
	r, err := s.open()
	c := &cursor{splitter: splitter{delimiter: []byte(separator), quote: []byte(`"`), sheet: true}}
	if c.end = err; err == nil {
		c.r = decodeMarked(r)
	}
	return c
}

func (c *cursor) advance() bool {
	const endOfFile = "\x1a" // from DOS
	for {
		var ok bool
		if c.cells, ok = c.row(); !ok || c.unclosed {
			return false
		}
		if c.number == 1 {
			hint, hinted := bytes.CutPrefix(bytes.Join(c.cells, c.delimiter), []byte("sep="))
			if hinted && len(hint) == 1 {
				c.hint = string(hint)
				continue
			}
		}
		// A lone pair of quotes is how a table of one column has an empty cell.
		filled := len(c.cells) == 1 && len(c.cells[0]) == 0
		for i, cell := range c.cells {
			c.cells[i] = trim(cell)
			filled = filled || len(c.cells[i]) > 0
		}
		if !filled || string(c.cells[0]) == endOfFile {
			continue
		}
		if first := c.cells[0]; len(first) == 0 || first[0] != '#' || formulaError.Match(first) {
			return true
		}
	}
}

// sample advances through the rows that a survey looks at.
func (c *cursor) sample(yield func([][]byte) bool) {
	for rows, limit := 0, c.offset+sampleBytes; rows < mostRows && (rows < fewestRows || c.offset < limit); rows++ {
		if !c.advance() || !yield(c.cells) {
			return
		}
	}
}

func (c *cursor) err() error {
	if err := c.lines.err(); err != nil || !c.unclosed {
		return err
	}
	return errors.New("a quote is never closed: the file is truncated, or has a stray quote")
}

// findSeparator chooses the one that yields the most values and the least text.
func (s *sheet) findSeparator() {
	var best, bestSplit float64
	s.separator = separators[0]
	for _, separator := range separators {
		c, score, split := s.cursor(separator), 0.0, 0.0
		for cells := range c.sample {
			if values, texts := tally(cells); values > 0 {
				score += float64(values*values) / float64(values+texts)
				split += float64(values - 1)
			}
		}
		if c.hint != "" {
			s.separator = c.hint
			return
		}
		// Where another separator divides the values, spaces only group their thousands.
		if score > best && (separator != "" || split > 4*bestSplit) {
			best, bestSplit, s.separator = score, split, separator
		}
	}
}

// heading is a row above the values.
type heading struct {
	cells  [][]byte
	line   int
	before int // the number of names in the row before it
}

// findStart finds the first row of values, and returns the row above it.
func (s *sheet) findStart(c *cursor) (above heading, err error) {
	var mixed error
	for rows := 0; rows < mostRows && c.advance(); rows++ {
		values, texts := tally(c.cells)
		if values > 0 && texts == 0 && (rows > 0 || !isNumbering(c.cells)) {
			s.start = c.number
			return above, above.check(len(c.cells))
		}
		_, names := tally(above.cells)
		above = heading{line: c.number, before: names}
		for _, cell := range c.cells {
			above.cells = append(above.cells, bytes.Clone(cell))
		}
		if values == 0 {
			mixed = nil
		} else if mixed == nil && texts > 0 {
			mixed = notNumber(c.cells, slices.IndexFunc(c.cells, isText), c.number)
		}
	}
	return above, cmp.Or(c.err(), mixed, errors.New("it has no row of numbers"))
}

func isText(cell []byte) bool { return !isValue(cell) }

// isNumbering reports whether a row is pandas' header for nameless columns: an empty cell, and 0, 1, 2 and so on.
func isNumbering(cells [][]byte) bool {
	for i, cell := range cells[1:] {
		if string(cell) != strconv.Itoa(i) {
			return false
		}
	}
	return len(cells) > 2 && len(cells[0]) == 0
}

// check refuses a heading that may be the first row of values, with a flaw.
func (h heading) check(width int) error {
	values, texts := tally(h.cells)
	if texts == 0 {
		return nil
	}
	isName := func(cell []byte) bool { return isText(cell) && !almostNumber.Match(cell) }
	afterHeader := h.before >= width
	suspect := values > 0 && (afterHeader || almostNumber.Match(h.cells[0]))
	if len(h.cells) == width {
		suspect = values > 0 || (width == 1 || afterHeader) && !slices.ContainsFunc(h.cells, isName) ||
			width == 1 && afterHeader && slices.ContainsFunc(bytes.Fields(h.cells[0]), almostNumber.Match)
	}
	if suspect {
		column := slices.IndexFunc(h.cells, isText)
		return fmt.Errorf("line %d could be a header or a row of values: column %d, %s, is not a number; "+
			"correct the cell, give every column a name that is not a number, or use np.loadtxt with skiprows",
			h.line, column+1, repr(h.cells[column]))
	}
	return nil
}

// findColumns leaves out the columns at either side that have neither a name nor a value.
func (s *sheet) findColumns(c *cursor, header heading) error {
	fields, whole := len(c.cells), true
	s.first = fields
	include := func(cells [][]byte) {
		for i, cell := range cells[:min(len(cells), fields)] {
			if len(cell) > 0 {
				s.first, s.end = min(s.first, i), max(s.end, i+1)
			}
		}
	}
	for more, rows := true, 0; more && rows < mostRows; more, rows = c.advance(), rows+1 {
		whole = whole && !slices.ContainsFunc(c.cells, hasMark)
		include(c.cells)
	}
	if s.separator == "," && whole && s.end == 2*len(header.cells) {
		return fmt.Errorf("line %d has half as many cells as line %d, so commas could be decimal marks or separators; "+
			"separate the columns with semicolons or tabs, or use np.loadtxt with delimiter and skiprows", header.line, s.start)
	}
	names := header.cells
	for len(names) > fields && len(names[len(names)-1]) == 0 {
		names = names[:len(names)-1]
	}
	if len(names) >= s.end && len(names) <= fields && len(names[s.end-1]) > 0 {
		include(names)
		for _, name := range names[s.first:s.end] {
			s.Columns = append(s.Columns, string(name))
		}
	}
	return nil
}
