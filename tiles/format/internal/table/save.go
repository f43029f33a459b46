package table

import (
	"fmt"
	"io"
	"strings"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

// Style is the arguments of NumPy's savetxt.
type Style struct {
	Formats                                      []string
	Delimiter, Newline, Header, Footer, Comments string
}

// Printer writes tables of one dtype and shape.
type Printer struct {
	style         Style
	dtype         tiles.DType
	rows, columns int
	// A row is before, then each column's directive. If there is only one, it repeats with the delimiter between.
	before     string
	directives []directive
}

// NewPrinter checks a style against an array.
func NewPrinter(style Style, dtype tiles.DType, shape []int) (*Printer, error) {
	if len(shape) != 1 && len(shape) != 2 {
		return nil, fmt.Errorf("%w: Expected 1D or 2D array, got %dD array instead", tiles.ErrValue, len(shape))
	}
	p := &Printer{style: style, dtype: dtype, rows: shape[0], columns: 1}
	if len(shape) == 2 {
		p.columns = shape[1]
	}
	format := strings.Join(style.Formats, style.Delimiter)
	var err error
	if p.before, p.directives, err = parseFormat(format); err != nil {
		return nil, err
	}
	repeats := len(style.Formats) == 1 && len(p.directives) == 1
	if !repeats && len(p.directives) != p.columns {
		return nil, fmt.Errorf("%w: fmt has wrong number of %% formats: %s has %d, for %d columns",
			tiles.ErrValue, repr([]byte(format)), len(p.directives), p.columns)
	}
	for _, d := range p.directives {
		if (dtype.Kind() == 'f' || dtype == tiles.Bool) && strings.ContainsRune("xXo", rune(d.verb)) {
			return nil, fmt.Errorf("%w: Mismatch between array dtype ('%v') and format specifier (%s)",
				tiles.ErrType, dtype, repr([]byte(format)))
		}
	}
	return p, nil
}

// Print writes the table whose packed elements r holds.
func (p *Printer) Print(w io.Writer, r io.Reader) error {
	block := tiles.NewDense(p.dtype, 8192)
	left, next, loaded := p.rows*p.columns, 0, 0
	text := p.appendComment(nil, p.style.Header)
	for range p.rows {
		for column := range p.columns {
			if next == loaded {
				next, loaded = 0, min(left, block.Size())
				left -= loaded
				if _, err := io.ReadFull(r, block.Bytes()[:loaded*p.dtype.Size()]); err != nil {
					return raw.Truncated(err)
				}
				if _, err := w.Write(text); err != nil {
					return err
				}
				text = text[:0]
			}
			var err error
			if text, err = p.appendCell(text, column, block, next); err != nil {
				return err
			}
			next++
		}
		text = append(text, p.style.Newline...)
	}
	_, err := w.Write(p.appendComment(text, p.style.Footer))
	return err
}

func (p *Printer) appendCell(text []byte, column int, block *tiles.Dense, i int) ([]byte, error) {
	if column == 0 {
		text = append(text, p.before...)
	} else if len(p.directives) == 1 {
		text = append(append(text, p.style.Delimiter...), p.before...)
	}
	d := &p.directives[min(column, len(p.directives)-1)]
	text, err := d.append(text, block, i)
	return append(text, d.after...), err
}

func (p *Printer) appendComment(text []byte, comment string) []byte {
	if comment == "" {
		return text
	}
	mark := p.style.Comments
	return append(text, mark+strings.ReplaceAll(comment, "\n", "\n"+mark)+p.style.Newline...)
}
