package table

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/troupe-array/troupe/tiles"
)

func (o Options) checkLenient() error {
	switch {
	case o.MaxRows != nil && o.SkipFooter > 0:
		return fmt.Errorf("%w: The keywords 'skip_footer' and 'max_rows' can not be specified at the same time", tiles.ErrValue)
	case o.MaxRows != nil && *o.MaxRows < 1:
		return fmt.Errorf("%w: 'max_rows' must be at least 1", tiles.ErrValue)
	case o.Quote != "":
		return fmt.Errorf("%w: genfromtxt takes no quote character", tiles.ErrType)
	}
	return nil
}

// lenient reads as genfromtxt does. Lines wait in a queue until they are known not to be the footer.
func (l *loader) lenient() error {
	type waiting struct {
		text   []byte
		number int
	}
	var queue []waiting
	for !l.full() {
		line, ok := l.in.next()
		if !ok {
			break
		}
		if line = bytes.Trim(l.in.uncommented(line), " "); len(line) == 0 || l.Delimiter == "" && len(trim(line)) == 0 {
			continue
		}
		next := waiting{line, l.in.number}
		if l.SkipFooter > 0 {
			if queue = append(queue, waiting{bytes.Clone(line), l.in.number}); len(queue) <= l.SkipFooter {
				continue
			}
			next, queue = queue[0], queue[1:]
		}
		if err := l.lenientRow(l.in.split(next.text), next.number); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) lenientRow(fields row, line int) error {
	if l.Columns == nil && l.rows == 0 {
		l.width = fields.count
	}
	valid := l.Columns != nil || fields.count == l.width
	for i := range l.Columns {
		_, ok := l.column(i, fields.count)
		valid = valid && ok
	}
	if !valid && l.SkipInvalid {
		return nil
	}
	if !valid {
		return fmt.Errorf("%w: Some errors were detected ! Line #%d (got %d columns instead of %d)",
			tiles.ErrValue, line, fields.count, l.width)
	}
	for i := range l.width {
		column, _ := l.column(i, fields.count)
		bits, err := l.lenientBits(fields.at(column), i)
		if err != nil {
			return fmt.Errorf("%w (line %d)", err, line)
		}
		l.out.add(bits)
	}
	l.rows++
	return l.out.flush(bufferSize)
}

// lenientBits converts a field or, if it cannot be converted, the column's filling value.
func (l *loader) lenientBits(field []byte, column int) (uint64, error) {
	text := withoutUnderscores(trim(field))
	switch {
	case l.DType == tiles.Bool:
		if isTrue := bytes.EqualFold(field, []byte("true")); isTrue || bytes.EqualFold(field, []byte("false")) {
			return oneIf(isTrue), nil
		}
	case l.DType.IsTime():
		if bits, err := parseInteger(text, l.DType); err == nil {
			return bits, nil
		}
		return -tiles.NaT, nil // its bits
	case l.DType == tiles.Int64 || l.DType == tiles.Uint64:
		bits, err := parseInteger(text, l.DType)
		if err == nil {
			return bits, nil
		}
		if _, signed := parseInteger(text, tiles.Int64); signed == nil || errors.Is(err, strconv.ErrRange) {
			return 0, fmt.Errorf("%w: Python integer %.40s out of bounds for %v", tiles.ErrOverflow, text, l.DType)
		}
	default:
		if value, ok := parseFloat(text); ok && (l.DType.Kind() == 'f' || !math.IsNaN(value)) {
			return valueBits(value, l.DType)
		}
	}
	return valueBits(l.filling(column), l.DType)
}

func (l *loader) filling(column int) float64 {
	switch {
	case len(l.Fill) == 1:
		return l.Fill[0]
	case column < len(l.Fill):
		return l.Fill[column]
	case l.DType.Kind() == 'f':
		return nan
	case l.DType == tiles.Bool:
		return 0
	}
	return -1
}

// valueBits converts a float as NumPy converts Python's.
func valueBits(value float64, dtype tiles.DType) (uint64, error) {
	switch dtype.Kind() {
	case 'f':
		return floatBits(value, dtype), nil
	case 'b':
		return oneIf(value != 0), nil
	}
	if math.IsNaN(value) {
		return 0, fmt.Errorf("%w: cannot convert float NaN to integer", tiles.ErrValue)
	}
	text := strconv.AppendFloat(nil, math.Trunc(value)+0, 'f', 0, 64) // adding zero drops the sign of -0
	bits, err := parseInteger(text, dtype)
	if err != nil {
		return 0, fmt.Errorf("%w: Python integer %.40s out of bounds for %v", tiles.ErrOverflow, text, dtype)
	}
	return bits, nil
}

func oneIf(condition bool) uint64 {
	if condition {
		return 1
	}
	return 0
}

// withoutUnderscores removes the underscores that Python allows between digits.
func withoutUnderscores(text []byte) []byte {
	if bytes.IndexByte(text, '_') < 0 {
		return text
	}
	var kept []byte
	for i, c := range text {
		if c != '_' || i == 0 || i == len(text)-1 || text[i-1]-'0' > 9 || text[i+1]-'0' > 9 {
			kept = append(kept, c)
		}
	}
	return kept
}
