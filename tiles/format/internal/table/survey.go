package table

import (
	"bytes"
	"errors"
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
	cells row
	hint  string // the separator that a first line of "sep=" gives
	// all has it stop at comments too, and at rows of bare separators.
	all bool
	// afterGap means that an empty row came before this one, and comment is the last one so far.
	afterGap bool
	comment  heading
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
	for c.afterGap = false; ; {
		var ok bool
		if c.cells, ok = c.row(); !ok || c.unclosed {
			return false
		}
		if c.number == 1 && c.cells.count <= 2 && c.cells.long == nil {
			hint, hinted := bytes.CutPrefix(bytes.Join(c.cells.list, c.delimiter), []byte("sep="))
			if hinted && len(hint) == 1 {
				c.hint = string(hint)
				continue
			}
		}
		// A lone pair of quotes is how a table of one column has an empty cell.
		quotes := c.cells.count == 1 && len(c.cells.at(0)) == 0
		c.cells.trim()
		switch {
		case !quotes && isBare(c.cells):
			if c.afterGap = true; c.all && c.cells.count > 1 {
				return true
			}
		case string(c.cells.at(0)) == endOfFile:
		case c.all || !isComment(c.cells):
			return true
		default:
			names := c.cells.detached().cells()
			if names[0] = trim(names[0][1:]); len(c.delimiter) == 0 && len(names[0]) == 0 {
				names = names[1:]
			}
			c.comment = heading{cells: listed(names), line: c.number}
		}
	}
}

func isComment(cells row) bool {
	return len(cells.at(0)) > 0 && cells.at(0)[0] == '#' && !formulaError.Match(cells.at(0))
}

// sample advances through the rows that a survey looks at.
func (c *cursor) sample(yield func(row) bool) {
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
	spaced := false
	for _, separator := range separators {
		c, score, split := s.cursor(separator), 0.0, 0.0
		for cells := range c.sample {
			if s.picks != nil {
				cells = datesAsValues(cells)
			}
			if values, texts := tally(cells); values > 0 {
				worth := float64(values*values) / float64(values+texts)
				if texts > 0 && cells.has(func(cell []byte) bool { return bytes.ContainsAny(cell, "\t;|") }) {
					worth /= 1000 // it may have cut labels and numbers at a decimal comma
				}
				score += worth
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
		spaced = spaced || separator == "" && score > 0
	}
	if best == 0 && spaced && s.picks != nil { // one column of values, beside labels
		s.separator = ""
	}
}

func isText(cell []byte) bool { return !isValue(cell) }

func isEmpty(cell []byte) bool { return len(cell) == 0 }

func isFilled(cell []byte) bool { return len(cell) > 0 }

func isBare(cells row) bool { return !cells.has(isFilled) }

// findExtent leaves out the columns at either side that have no value. It reports whether no cell has a decimal mark.
func (s *sheet) findExtent(c *cursor) (whole bool) {
	s.fields, s.first, whole = c.cells.count, c.cells.count, true
	for more, rows := true, 0; more && rows < mostRows; more, rows = c.advance(), rows+1 {
		whole = whole && !c.cells.has(hasMark)
		s.include(c.cells)
	}
	return whole
}

func (s *sheet) include(cells row) {
	for i, cell := range cells.part(0, min(cells.count, s.fields)).all {
		if len(cell) > 0 {
			s.first, s.end = min(s.first, i), max(s.end, i+1)
		}
	}
}
