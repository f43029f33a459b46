package table

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/troupe-array/troupe/tiles"
)

// Options are the arguments of NumPy's loadtxt and genfromtxt. Package format documents them.
type Options struct {
	DType     tiles.DType
	Delimiter string
	Comments  []string
	Quote     string
	Encoding  string
	SkipRows  int
	MaxRows   *int
	Columns   []int
	MinDims   int

	Lenient     bool
	SkipFooter  int
	SkipInvalid bool
	Fill        []float64
}

// Load writes the elements of a table to w, and returns their shape.
func Load(w io.Writer, r io.Reader, opts Options) ([]int, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	l := loader{Options: opts, out: packer{w: w, size: opts.DType.Size()}, width: len(opts.Columns)}
	l.in = splitter{lines: lines{r: decode(r, opts.Encoding)}, delimiter: []byte(opts.Delimiter), quote: []byte(opts.Quote)}
	for _, mark := range opts.Comments {
		l.in.comments = append(l.in.comments, []byte(mark))
	}
	for range opts.SkipRows {
		if _, ok := l.in.next(); !ok {
			break
		}
	}
	load := l.strict
	if opts.Lenient {
		load = l.lenient
	}
	err := load()
	if broken := l.in.err(); broken != nil {
		return nil, broken
	}
	if err != nil {
		return nil, err
	}
	return l.shape(), l.out.flush(0)
}

func (o Options) check() error {
	switch {
	case o.DType.IsComplex():
		return fmt.Errorf("%w: a table is not read as %v; read the real and imaginary parts from columns of their own", tiles.ErrType, o.DType)
	case o.DType.IsTime() && o.DType.Unit() == tiles.Generic:
		return fmt.Errorf("%w: give the dtype %v a unit, as in %[2]v[s]", tiles.ErrType, o.DType)
	case o.DType.Size() == 0:
		return fmt.Errorf("%w: %d is no dtype", tiles.ErrType, o.DType)
	case o.MinDims < 0 || o.MinDims > 2:
		return fmt.Errorf("%w: Illegal value of ndmin keyword: %d", tiles.ErrValue, o.MinDims)
	case slices.Contains(o.Comments, ""):
		return fmt.Errorf("%w: comments cannot be an empty string. Use comments=None to disable comments", tiles.ErrValue)
	case o.Lenient:
		return o.checkLenient()
	case o.SkipRows < 0 || o.MaxRows != nil && *o.MaxRows < 0:
		return fmt.Errorf("%w: skiprows and max_rows must be nonnegative", tiles.ErrValue)
	}
	return o.checkControls()
}

func (o Options) checkControls() error {
	controls := []string{o.Delimiter, o.Quote}
	if len(o.Comments) == 1 && utf8.RuneCountInString(o.Comments[0]) == 1 {
		controls = append(controls, o.Comments[0])
	} else if len(o.Comments) > 0 && o.Quote != "" {
		return fmt.Errorf("%w: when multiple comments or a multi-character comment is given, quotes are not supported",
			tiles.ErrValue)
	}
	for i, c := range controls {
		switch {
		case utf8.RuneCountInString(c) > 1:
			return fmt.Errorf("%w: Text reading control character must be a single unicode character or None; but got: %s",
				tiles.ErrType, repr([]byte(c)))
		case c == "\n" || c == "\r":
			return fmt.Errorf("%w: a control character cannot be a newline", tiles.ErrType)
		case c != "" && (slices.Contains(controls[:i], c) || o.Delimiter == "" && spaceAt([]byte(c)) > 0):
			return fmt.Errorf("%w: the delimiter, quote and comment characters are incompatible: %s is used twice",
				tiles.ErrType, repr([]byte(c)))
		}
	}
	return nil
}

type loader struct {
	Options
	in          splitter
	out         packer
	rows, width int
}

func (l *loader) full() bool { return l.MaxRows != nil && l.rows >= *l.MaxRows }

// column is the index among n fields of an output column, and whether there is such a field.
func (l *loader) column(i, n int) (int, bool) {
	if l.Columns == nil {
		return i, true
	}
	column := l.Columns[i]
	if column < 0 {
		column += n
	}
	return column, column >= 0 && column < n
}

func (l *loader) strict() error {
	for !l.full() {
		fields, ok := l.in.row()
		if !ok {
			break
		}
		if fields.count == 0 {
			continue
		}
		if err := l.strictRow(fields); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) strictRow(fields row) error {
	if l.Columns == nil && l.rows == 0 {
		l.width = fields.count
	}
	if l.Columns == nil && fields.count != l.width {
		return fmt.Errorf("%w: the number of columns changed from %d to %d at row %d; "+
			"use `usecols` to select a subset and avoid this error (line %d)",
			tiles.ErrValue, l.width, fields.count, l.rows+1, l.in.number)
	}
	isFloat := l.DType.Kind() == 'f'
	for i := range l.width {
		column, ok := l.column(i, fields.count)
		if !ok {
			return fmt.Errorf("%w: invalid column index %d at row %d with %d columns (line %d)",
				tiles.ErrValue, l.Columns[i], l.rows+1, fields.count, l.in.number)
		}
		if text := trim(fields.at(column)); isFloat {
			var value float64
			value, ok = parseFloat(text)
			l.out.add(floatBits(value, l.DType))
		} else {
			bits, err := parseInteger(text, l.DType)
			l.out.add(bits)
			ok = err == nil
		}
		if !ok {
			return fmt.Errorf("%w: could not convert string %s to %v at row %d, column %d. (line %d%s)", tiles.ErrValue,
				repr(fields.at(column)), l.DType, l.rows, column+1, l.in.number, l.advice(fields.at(column)))
		}
	}
	l.rows++
	return l.out.flush(bufferSize)
}

// advice names the likely reason why a field is no number.
func (l *loader) advice(field []byte) string {
	_, isNumber := parseFloat(trim(field))
	switch {
	case isNumber:
		return ""
	case bytes.HasPrefix(field, []byte(byteOrderMark)):
		return "; the file starts with a byte-order mark: pass encoding='utf-8-sig'"
	case bytes.IndexByte(field, 0) >= 0:
		return "; if the file is UTF-16, pass encoding='utf-16'"
	case len(trim(field)) == 0:
		return "; genfromtxt reads empty cells"
	case bytes.ContainsAny(trim(field), ",;|\t\""):
		return "; check delimiter and quotechar, or use troupe.load, which works them out"
	case l.rows == 0:
		return "; if this is a header, pass over it with skiprows"
	}
	return ""
}

// shape drops the axes of length 1, as far as MinDims allows.
func (l *loader) shape() []int {
	shape := []int{l.rows, l.width}
	if l.rows == 0 && (l.Columns == nil || l.Lenient) {
		shape[1] = 1
	}
	if l.MinDims == 2 {
		return shape
	}
	if shape = slices.DeleteFunc(shape, func(n int) bool { return n == 1 }); len(shape) < l.MinDims {
		return []int{1}
	}
	return shape
}

// repr quotes the start of some text as Python would.
func repr(text []byte) string {
	quoted := fmt.Sprintf("%.100q", text)
	if bytes.ContainsRune(text, '\'') && !bytes.ContainsRune(text, '"') {
		return quoted
	}
	return "'" + strings.NewReplacer(`\"`, `"`, `\\`, `\\`, `'`, `\'`).Replace(quoted[1:len(quoted)-1]) + "'"
}
