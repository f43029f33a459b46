package table

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/troupe-array/troupe/tiles"
)

// Sheet describes a table that [ReadSheet] has converted.
type Sheet struct {
	Shape []int
	// Columns are the names in the header, if there is one.
	Columns []string
}

type sheet struct {
	Sheet
	open       func() (io.Reader, error)
	separator  string
	start      int  // the line of the first values
	first, end int  // the range of columns that are in use
	mark       byte // the decimal mark, or 0 until a cell needs one
	markLine   int  // the line that showed which it is
}

// ReadSheet writes the float64s of a table to w. It reads the start of the
// text several times, each from a call of open, to work out how it is written.
func ReadSheet(w io.Writer, open func() (io.Reader, error)) (Sheet, error) {
	s := &sheet{open: open}
	s.findSeparator()
	c := s.cursor(s.separator)
	header, err := s.findStart(c)
	if err == nil {
		err = s.findColumns(c, header)
	}
	if err == nil {
		err = s.convert(w)
	}
	if err != nil {
		return Sheet{}, fmt.Errorf("%w: %w", tiles.ErrValue, err)
	}
	return s.Sheet, nil
}

func (s *sheet) convert(w io.Writer) error {
	out := packer{w: w, size: tiles.Float64.Size()}
	c, rows := s.cursor(s.separator), 0
	for c.advance() {
		if c.number < s.start || len(c.cells) == 1 && len(c.cells[0]) == 0 && s.end > 1 {
			continue
		}
		if err := s.checkWidth(c); err != nil {
			return err
		}
		for column := s.first; column < s.end; column++ {
			value, err := s.value(c, column)
			if err != nil {
				return err
			}
			out.add(math.Float64bits(value))
		}
		rows++
		if err := out.flush(bufferSize); err != nil {
			return err
		}
	}
	if err := c.err(); err != nil {
		return err
	}
	s.Shape = []int{rows, s.end - s.first}
	return out.flush(0)
}

func (s *sheet) checkWidth(c *cursor) error {
	filled := func(cell []byte) bool { return len(cell) > 0 }
	if len(c.cells) >= s.end && !slices.ContainsFunc(c.cells[:s.first], filled) && !slices.ContainsFunc(c.cells[s.end:], filled) {
		return nil
	}
	return fmt.Errorf("line %d, which starts with %s, has %d cells, but the table from line %d has columns %d to %d; "+
		"correct or remove the line", c.number, repr(c.cells[0]), len(c.cells), s.start, s.first+1, s.end)
}

func (s *sheet) value(c *cursor, column int) (float64, error) {
	cell := c.cells[column]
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

func notNumber(cells [][]byte, column, line int) error {
	return fmt.Errorf("line %d, column %d: %s is not a number; correct or remove it, "+
		"or choose columns with np.loadtxt's usecols", line, column+1, repr(cells[column]))
}

// findMark looks for a cell that is a number with only one of the decimal marks.
func (s *sheet) findMark(at *cursor, column int) error {
	var withCommas []byte
	c := s.cursor(s.separator)
	for c.advance() {
		if c.number < at.number {
			continue
		}
		for _, cell := range c.cells {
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
		"save the table without thousands separators or with more decimals, or use np.loadtxt", at.number, column+1, repr(at.cells[column]))
}
