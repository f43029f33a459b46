package table

import (
	"bytes"
	"errors"
	"slices"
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
		if c.number == 1 && len(c.cells) <= 2 {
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
		switch {
		case !filled:
			if c.afterGap = true; c.all && len(c.cells) > 1 {
				return true
			}
		case string(c.cells[0]) == endOfFile:
		case c.all || !isComment(c.cells):
			return true
		default:
			c.comment = headingAt(c)
			if c.comment.cells[0] = trim(c.comment.cells[0][1:]); len(c.delimiter) == 0 && len(c.comment.cells[0]) == 0 {
				c.comment.cells = c.comment.cells[1:]
			}
		}
	}
}

func isComment(cells [][]byte) bool {
	return len(cells[0]) > 0 && cells[0][0] == '#' && !formulaError.Match(cells[0])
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
	spaced := false
	for _, separator := range separators {
		c, score, split := s.cursor(separator), 0.0, 0.0
		for cells := range c.sample {
			if s.picks != nil {
				cells = datesAsValues(cells)
			}
			if values, texts := tally(cells); values > 0 {
				worth := float64(values*values) / float64(values+texts)
				if texts > 0 && slices.ContainsFunc(cells, func(cell []byte) bool { return bytes.ContainsAny(cell, "\t;|") }) {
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

func isBare(cells [][]byte) bool { return !slices.ContainsFunc(cells, isFilled) }

// findExtent leaves out the columns at either side that have no value. It reports whether no cell has a decimal mark.
func (s *sheet) findExtent(c *cursor) (whole bool) {
	s.fields, s.first, whole = len(c.cells), len(c.cells), true
	for more, rows := true, 0; more && rows < mostRows; more, rows = c.advance(), rows+1 {
		whole = whole && !slices.ContainsFunc(c.cells, hasMark)
		s.include(c.cells)
	}
	return whole
}

func (s *sheet) include(cells [][]byte) {
	for i, cell := range cells[:min(len(cells), s.fields)] {
		if len(cell) > 0 {
			s.first, s.end = min(s.first, i), max(s.end, i+1)
		}
	}
}
