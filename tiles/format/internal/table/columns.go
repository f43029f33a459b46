package table

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// Column picks a column by its Name or, if that is empty, by its Position from 0, or from -1 at the end.
type Column struct {
	Name     string
	Position int
}

func (s *sheet) picksByName() bool {
	return slices.ContainsFunc(s.picks, func(c Column) bool { return c.Name != "" })
}

// kind is what most cells of a column hold.
type kind int

const (
	numberKind kind = iota
	dateKind
	labelKind
)

// findKinds looks at the rows that have a number or a date.
func (s *sheet) findKinds() {
	var counts [][labelKind + 1]int
	for cells := range s.cursor(s.separator).sample {
		if values, _ := tally(datesAsValues(cells)); values == 0 {
			continue
		}
		for column, cell := range cells.all {
			if column == len(counts) {
				counts = append(counts, [labelKind + 1]int{})
			}
			switch value, isNumber := cellValue(cell, point); {
			case isNumber && math.IsNaN(value):
			case isValue(cell):
				counts[column][numberKind]++
			case isDate(cell):
				counts[column][dateKind]++
			default:
				counts[column][labelKind]++
			}
		}
	}
	s.kinds = make([]kind, len(counts))
	for column, count := range counts {
		s.kinds[column] = kind(slices.Index(count[:], slices.Max(count[:])))
	}
}

func (s *sheet) kindOf(column int) kind {
	if column < len(s.kinds) {
		return s.kinds[column]
	}
	return numberKind
}

func (s *sheet) isNumeric(column int) bool { return s.kindOf(column) == numberKind }

func (s *sheet) isDated(column int) bool { return s.kindOf(column) == dateKind }

// numeric is a row with its labels emptied, and its dates as numbers.
func (s *sheet) numeric(cells row) row {
	if s.kinds != nil {
		cells = datesAsValues(cells)
		for column := range cells.count {
			if s.kindOf(column) == labelKind {
				cells.list[column] = nil
			}
		}
	}
	return cells
}

// readable is a cell as UTF-8.
func readable(cell []byte) string {
	if !utf8.Valid(cell) {
		cell, _ = charmap.Windows1252.NewDecoder().Bytes(cell) // every byte has a meaning
	}
	return string(cell)
}

func sameName(a, b string) bool {
	plain := func(name string) string { return strings.Join(strings.Fields(norm.NFKC.String(name)), " ") }
	return strings.EqualFold(plain(a), plain(b))
}

// findNames takes the first row that has all the names for the header: one of those at the top, or the comment above the values.
func (s *sheet) findNames(top []heading, comment heading) error {
	if s.header != nil && !*s.header {
		return errors.New("with header=False the columns have no names; pick them by position")
	}
	hasAll := func(h heading) bool {
		return !slices.ContainsFunc(s.picks, func(c Column) bool {
			return c.Name != "" && !h.cells.has(func(cell []byte) bool { return sameName(readable(cell), c.Name) })
		})
	}
	above := top[:len(top)-1]
	titles := s.countTitles(above)
	for _, from := range []int{titles, 0} {
		if i := slices.IndexFunc(top[from:], hasAll); i >= 0 {
			return s.takeHeader(top[from+i:])
		}
	}
	if titles < len(above) {
		return s.takeHeader(top[titles:]) // whose names the error will list
	}
	if comment.cells.count == s.fields {
		return s.takeHeader([]heading{comment})
	}
	return nil
}

// pick finds the columns that were asked for.
func (s *sheet) pick() error {
	width := s.end - s.first
	if s.picks == nil {
		return nil
	}
	var names []string
	for _, c := range s.picks {
		position, err := s.positionOf(c, width)
		if err != nil {
			return err
		}
		if s.picked = append(s.picked, s.first+position); s.Columns != nil {
			names = append(names, s.Columns[position])
		}
	}
	s.Columns = names
	return nil
}

// width is the number of cells that are wanted of each row, and wanted the column of each.
func (s *sheet) width() int {
	if s.picks == nil {
		return s.end - s.first
	}
	return len(s.picked)
}

func (s *sheet) wanted(i int) int {
	if s.picks == nil {
		return s.first + i
	}
	return s.picked[i]
}

func (s *sheet) positionOf(c Column, width int) (int, error) {
	if c.Name == "" {
		if c.Position < -width || c.Position >= width {
			return 0, fmt.Errorf("it has no column %d, but only 0 to %d", c.Position, width-1)
		}
		return (c.Position + width) % width, nil
	}
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, sameName} {
		matches := func(name string) bool { return same(name, c.Name) }
		if i := slices.IndexFunc(s.Columns, matches); i >= 0 && slices.ContainsFunc(s.Columns[i+1:], matches) {
			return 0, fmt.Errorf("several columns are named %s; pick one by its position, such as %d", repr([]byte(c.Name)), i)
		} else if i >= 0 {
			return i, nil
		}
	}
	if s.Columns == nil {
		return 0, fmt.Errorf("it has no header that names a column %s; pick one by its position", repr([]byte(c.Name)))
	}
	return 0, fmt.Errorf("it has no column %s; its columns are %s", repr([]byte(c.Name)), s.list(func(int) bool { return true }))
}

// list writes some of the columns as a script would ask for them.
func (s *sheet) list(chosen func(column int) bool) string {
	const most = 24
	var items []string
	for column := s.first; column < s.end && len(items) <= most; column++ {
		switch i := column - s.first; {
		case !chosen(column):
		case len(items) == most:
			items = append(items, "...")
		case s.Columns != nil && s.Columns[i] != "":
			items = append(items, repr([]byte(s.Columns[i])))
		default:
			items = append(items, strconv.Itoa(i))
		}
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// advice says which columns could be read, if the others are labels.
func (s *sheet) advice() string {
	other := &sheet{open: s.open, separator: s.separator, header: s.header, picks: []Column{}}
	if other.findKinds(); !slices.ContainsFunc(other.kinds, func(k kind) bool { return k != numberKind }) || other.findStart() != nil {
		return ""
	}
	var choices []string
	for _, choice := range [][2]string{{other.list(other.isNumeric), "numbers"}, {other.list(other.isDated), "dates"}} {
		if choice[0] != "[]" {
			choices = append(choices, fmt.Sprintf("columns=%s for its %s", choice[0], choice[1]))
		}
	}
	if choices == nil {
		return ""
	}
	return ". Or give troupe.load " + strings.Join(choices, ", or ")
}

// isTotal reports whether a row is labelled as the sum of the others.
func (s *sheet) isTotal(cells row) bool {
	for column, cell := range cells.part(0, min(cells.count, len(s.kinds))).all {
		if !s.isNumeric(column) && len(cell) <= len("grand totals:") && totalLabel.Match(bytes.ToLower(cell)) {
			return true
		}
	}
	return false
}
