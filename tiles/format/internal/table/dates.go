package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/troupe-array/troupe/tiles"
)

var (
	// datePattern has three fields, of which one may be a month's name, and then perhaps a time of day.
	datePattern = regexp.MustCompile(`^(\d{1,4}|[A-Za-z]{3,9})[-/. ]+(\d{1,2}|[A-Za-z]{3,9})[-/., ]+(\d{1,4})` +
		`(?:[T, ]+(\d{1,2})(:\d\d(?::\d\d(?:\.\d+)?)?) ?([AaPp][Mm])? ?(Z|UTC|[-+]\d\d(?::?\d\d)?)?)?$`)
	plainDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?$`)
)

// date is a cell's fields. If it is open, its day and month may be the other way round.
type date struct {
	year, month, day int
	open             bool
	clock            string // as ISO 8601 has it after the day
}

func monthNamed(name string) int {
	for month := time.January; month <= time.December; month++ {
		if len(name) >= 3 && strings.HasPrefix(strings.ToLower(month.String()), strings.ToLower(name)) {
			return int(month)
		}
	}
	return 0
}

// parseDate takes only a year of four digits, since any field of 01/02/03 could be the year.
func parseDate(cell []byte) (d date, ok bool) {
	fields := datePattern.FindStringSubmatch(borrowed(cell))
	if fields == nil {
		return d, false
	}
	var numbers [3]int
	for i := range numbers {
		numbers[i], _ = strconv.Atoi(fields[i+1]) // a name counts as 0
	}
	switch first, second := monthNamed(fields[1]), monthNamed(fields[2]); {
	case len(fields[1]) == 4 && numbers[0] > 0:
		d = date{year: numbers[0], month: cmp.Or(second, numbers[1]), day: numbers[2]}
	case len(fields[3]) < 4:
		return d, false
	case first > 0:
		d = date{year: numbers[2], month: first, day: numbers[1]}
	default:
		d = date{year: numbers[2], month: cmp.Or(second, numbers[1]), day: numbers[0], open: second == 0}
	}
	if hour, err := strconv.Atoi(fields[4]); err == nil {
		if half := strings.ToLower(fields[6]); half != "" && hour <= 12 {
			hour = hour%12 + map[string]int{"pm": 12}[half]
		}
		d.clock = fmt.Sprintf("T%02d%s%s", hour, fields[5], strings.Replace(fields[7], "UTC", "Z", 1))
	}
	return d, d.month > 0 && d.day > 0
}

func isDate(cell []byte) bool {
	_, ok := parseDate(cell)
	return ok
}

// datesAsValues is a row in which each date counts as a number.
func datesAsValues(cells row) row {
	list := cells.cells()
	for column, cell := range list {
		if isDate(cell) {
			list[column] = []byte("1")
		}
	}
	return listed(list)
}

// calendar is how the picked columns write their dates.
type calendar struct {
	unit tiles.Unit
	// The first lines that show the day before the month, that show it after, and that could be either.
	dayFirst, monthFirst, open int
	example                    string
}

// findCalendar reads the whole table, since its last row may be the one that tells days from months.
func (s *sheet) findCalendar() (*calendar, error) {
	if !slices.ContainsFunc(s.picked, s.isDated) {
		return nil, nil
	}
	if slices.ContainsFunc(s.picked, func(column int) bool { return !s.isDated(column) }) {
		return nil, fmt.Errorf("one array cannot hold both dates and numbers; load the columns %s on their own", s.list(s.isDated))
	}
	k, c := &calendar{unit: tiles.Day}, s.cursor(s.separator)
	for c.advance() {
		for _, column := range s.picked {
			if c.number >= s.start && column < c.cells.count {
				k.note(c.cells.at(column), c.number)
			}
		}
	}
	switch {
	case k.dayFirst > 0 && k.monthFirst > 0:
		return nil, fmt.Errorf("line %d has the day before the month, and line %d after it; write dates as 2024-02-29", k.dayFirst, k.monthFirst)
	case k.open > 0 && k.dayFirst == 0 && k.monthFirst == 0:
		return nil, fmt.Errorf("line %d: the day and the month of %s could be swapped, and no other date shows which is which; "+
			"write dates as 2024-02-29", k.open, k.example)
	}
	return k, c.err()
}

func (k *calendar) note(cell []byte, line int) {
	if plainDate.Match(cell) {
		if len(cell) > len(time.DateOnly) {
			k.unit = max(k.unit, tiles.Second)
		}
		return
	}
	d, ok := parseDate(cell)
	if _, unit, err := tiles.ParseDatetime("2000-01-01"+d.clock, tiles.Generic); d.clock != "" && err == nil {
		k.unit = max(k.unit, unit, tiles.Second)
	}
	switch {
	case !ok || !d.open || d.day == d.month:
	case d.day > 12:
		k.dayFirst = cmp.Or(k.dayFirst, line)
	case d.month > 12:
		k.monthFirst = cmp.Or(k.monthFirst, line)
	case k.open == 0:
		k.open, k.example = line, repr(cell)
	}
}

// count is a cell as a datetime64 in the calendar's unit.
func (k *calendar) count(c *cursor, column int) (int64, error) {
	cell := c.cells.at(column)
	text := borrowed(cell)
	if !plainDate.Match(cell) {
		d, ok := parseDate(cell)
		if !ok && (math.IsNaN(words[strings.ToLower(text)]) || strings.EqualFold(text, "NaT") || strings.EqualFold(text, "NaN")) {
			return tiles.NaT, nil
		}
		if d.open && k.monthFirst > 0 {
			d.day, d.month = d.month, d.day
		}
		if text = "?"; ok {
			text = fmt.Sprintf("%04d-%02d-%02d%s", d.year, d.month, d.day, d.clock)
		}
	}
	count, _, err := tiles.ParseDatetime(text, k.unit)
	if err != nil {
		return 0, fmt.Errorf("line %d, column %d: %s is not a date that datetime64[%v] holds; write it as 2024-02-29 or 2024-02-29 12:30",
			c.number, column+1, repr(cell), k.unit)
	}
	return count, nil
}

var dateName = regexp.MustCompile(`(?i)(?:^|[^a-z])dates?(?:$|[^a-z])`)

// checkDayNumbers refuses a picked column that is named for dates, and has only the numbers by which spreadsheets count the days from 1954 to 2099.
func (s *sheet) checkDayNumbers() error {
	const first, last = 20_000, 73_050
	for i, column := range s.picked {
		if s.header != nil || s.Columns == nil || !s.isNumeric(column) || !dateName.MatchString(s.Columns[i]) {
			continue
		}
		c, days, others := s.cursor(s.separator), 0, 0
		for cells := range c.sample {
			if c.number < s.start || column >= cells.count {
				continue
			}
			if value, _ := cellValue(cells.at(column), point); value >= first && value <= last {
				days++
			} else if !math.IsNaN(value) {
				others++
			}
		}
		if days > 0 && others == 0 {
			return fmt.Errorf("the column %s could hold numbers, or dates as a spreadsheet counts them; "+
				"write dates as 2024-02-29, or give header=True to read the numbers", repr([]byte(s.Columns[i])))
		}
	}
	return nil
}
