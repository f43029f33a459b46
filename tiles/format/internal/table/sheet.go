package table

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/troupe-array/troupe/tiles"
)

// Sheet describes a table that [ReadSheet] has converted.
type Sheet struct {
	DType tiles.DType
	Shape []int
	// Columns are the names in the header, if there is one.
	Columns []string
}

type sheet struct {
	Sheet
	open   func() (io.Reader, error)
	header *bool
	picks  []Column

	separator  string
	kinds      []kind    // nil unless columns are picked
	calendar   *calendar // nil unless they are dates
	start      int       // the first line that may have data
	fields     int       // the number of cells in the first row of values
	first, end int       // the range of columns that are in use
	picked     []int
	mark       byte // the decimal mark, or 0 until a cell needs one
	markLine   int  // the line that showed which it is
}

// ReadSheet writes the numbers or dates of a table to w: those of all its columns, if none are picked. Header, unless it is nil,
// says whether it has one. It reads the start of the text several times, each from a call of open, to work out how it is written.
func ReadSheet(w io.Writer, open func() (io.Reader, error), header *bool, picks []Column) (Sheet, error) {
	s := &sheet{open: open, header: header, picks: picks}
	if s.findSeparator(); picks != nil {
		s.findKinds()
	}
	err := s.findStart()
	if err == nil {
		err = s.pick()
	}
	if err == nil {
		s.calendar, err = s.findCalendar()
	}
	if s.DType = tiles.Float64; s.calendar != nil {
		s.DType = tiles.Datetime64(s.calendar.unit)
	}
	if err == nil {
		err = s.checkDayNumbers()
	}
	if err == nil {
		err = s.convert(w)
	}
	if err != nil && picks == nil {
		err = fmt.Errorf("%w%s", err, s.advice())
	}
	if err != nil {
		return Sheet{}, fmt.Errorf("%w: %w", tiles.ErrValue, err)
	}
	return s.Sheet, nil
}

// doubts are the rows that may or may not be data, which only the whole table can show.
type doubts struct {
	bare, gap, total int // the first row of bare separators, the first other with an empty cell, and the last with a total's label
	totals, last     int
}

func (s *sheet) convert(w io.Writer) error {
	out := packer{w: w, size: tiles.Float64.Size()}
	c, rows := s.cursor(s.separator), 0
	var d doubts
	for c.all = true; c.advance(); {
		if c.number < s.start || !s.isData(c, &d) {
			continue
		}
		if err := s.checkWidth(c); err != nil {
			return err
		}
		if d.last = c.number; d.gap == 0 && c.cells.part(s.first, s.end).has(isEmpty) {
			d.gap = c.number
		}
		if s.isTotal(c.cells) {
			d.total, d.totals = c.number, d.totals+1
		}
		for i := range s.width() {
			bits, err := s.bits(c, s.wanted(i))
			if err != nil {
				return err
			}
			out.add(bits)
		}
		rows++
		if err := out.flush(bufferSize); err != nil {
			return err
		}
	}
	if err := cmp.Or(c.err(), s.settle(d)); err != nil {
		return err
	}
	s.Shape = []int{rows, s.width()}
	return out.flush(0)
}

func (s *sheet) isData(c *cursor, d *doubts) bool {
	first := c.cells.at(0)
	switch {
	case len(first) == 0 && isBare(c.cells):
		if c.cells.count < s.end || c.cells.count == 1 {
			return c.cells.count == s.end
		}
		d.bare = cmp.Or(d.bare, c.number)
		return s.header != nil
	case isComment(c.cells):
		// A label may start with the mark, and a spreadsheet fills a narrow cell with it. A row that is commented out starts with a value.
		values, texts := tally(s.numeric(c.cells).from(1))
		return s.separator != "" && c.cells.count == s.fields && values > 0 && texts == 0 && !bytes.HasPrefix(first, []byte("# ")) &&
			(s.kindOf(0) == labelKind || len(bytes.Trim(first, "#")) == 0)
	}
	return true
}

func (s *sheet) settle(d doubts) error {
	advice := "remove the line, or give header=True to read it as data"
	if s.Columns == nil {
		advice = strings.Replace(advice, "True", "False", 1)
	}
	switch {
	case s.header != nil:
	case d.bare > 0 && d.gap > 0:
		return fmt.Errorf("line %d could be an empty row or a row of missing values, since line %d has an empty cell too; %s", d.bare, d.gap, advice)
	case d.totals == 1 && d.total == d.last:
		return fmt.Errorf("line %d could be a row of totals or of values; %s", d.total, advice)
	}
	return nil
}

func (s *sheet) checkWidth(c *cursor) error {
	if c.cells.count >= s.end && isBare(c.cells.part(0, s.first)) && isBare(c.cells.from(s.end)) {
		return nil
	}
	return fmt.Errorf("line %d, which starts with %s, has %d cells, but the table from line %d has columns %d to %d; "+
		"correct or remove the line", c.number, repr(c.cells.at(0)), c.cells.count, s.start, s.first+1, s.end)
}

func (s *sheet) bits(c *cursor, column int) (uint64, error) {
	if s.calendar != nil {
		count, err := s.calendar.count(c, column)
		return uint64(count), err
	}
	value, err := s.value(c, column)
	return math.Float64bits(value), err
}

func (s *sheet) value(c *cursor, column int) (float64, error) {
	cell := c.cells.at(column)
	if s.mark == 0 && hasMark(cell) && isValue(cell) {
		if err := s.findMark(c, column); err != nil {
			return 0, err
		}
	}
	mark := s.mark
	if mark == 0 {
		mark = point
	}
	if value, ok := cellValue(cell, mark); ok {
		return value, nil
	}
	if isValue(cell) {
		return 0, fmt.Errorf("line %d, column %d: %s does not have the decimal mark %q of line %d; use one mark throughout",
			c.number, column+1, repr(cell), mark, s.markLine)
	}
	return 0, notNumber(c.cells, column, c.number)
}

func notNumber(cells row, column, line int) error {
	if placeholder.Match(cells.at(column)) {
		return fmt.Errorf("line %d, column %d: %s is not a number, and could mark a missing value or a line that is no data; "+
			"empty the cell, or remove the line", line, column+1, repr(cells.at(column)))
	}
	return fmt.Errorf("line %d, column %d: %s is not a number; correct or remove it", line, column+1, repr(cells.at(column)))
}

// findMark looks for a cell that is a number with only one of the decimal marks.
func (s *sheet) findMark(at *cursor, column int) error {
	var withCommas []byte
	c := s.cursor(s.separator)
	for c.advance() {
		if c.number < at.number {
			continue
		}
		for _, cell := range s.numeric(c.cells).all {
			if !hasMark(cell) {
				continue
			}
			withPoint, withComma := marksOf(cell)
			if s.markLine = c.number; withPoint != withComma {
				if s.mark = point; withComma {
					s.mark = comma
				}
				return nil
			}
			if withCommas == nil && bytes.IndexByte(cell, comma) >= 0 {
				withCommas = bytes.Clone(cell)
			}
		}
	}
	// Every such cell is like 1.234 or 1,234. Semicolons are the custom where points group thousands.
	if s.mark, s.markLine = point, at.number; withCommas == nil && s.separator != ";" {
		return nil
	}
	return fmt.Errorf("line %d, column %d: the mark in %s could start decimals or group thousands, and no other cell shows which; "+
		"save the table without thousands separators or with more decimals, or use np.loadtxt", at.number, column+1, repr(at.cells.at(column)))
}
