package format

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/remote"
	"github.com/troupe-array/troupe/tiles/format/internal/table"
)

// TextOptions are the arguments of NumPy's loadtxt and genfromtxt. The zero value has loadtxt's defaults.
type TextOptions struct {
	// DType is float64 by default.
	DType tiles.DType
	// Delimiter separates the fields. The default is any run of white space.
	Delimiter string
	// Comments start comments. Nil means "#"; for none, give an empty slice.
	Comments []string
	// Quote is loadtxt's quotechar.
	Quote string
	// Encoding matters if it is "utf-8-sig" or a form of "utf-16".
	Encoding string
	// SkipRows is loadtxt's skiprows, or genfromtxt's skip_header.
	SkipRows int
	// MaxRows, unless it is nil, limits the number of rows.
	MaxRows *int
	// Columns is usecols. Nil means all.
	Columns []int
	// MinDims is ndmin.
	MinDims int

	// Lenient reads as genfromtxt does: a field that is not a number becomes a filling value. That covers
	// genfromtxt's missing_values, which only affect masks. The fields below apply only if it is set.
	Lenient bool
	// SkipFooter is the number of rows to leave out at the end.
	SkipFooter int
	// SkipInvalid leaves out rows with the wrong number of fields, as invalid_raise=False does.
	SkipInvalid bool
	// Fill has one filling value for all columns, or one for each. The default is NaN, -1 or false.
	Fill []float64
}

// LoadText reads a table as NumPy's loadtxt or genfromtxt does, into a temporary file. It may be gzip or bzip2.
func LoadText(path string, opts TextOptions) (*Source, error) {
	if IsURL(path) {
		at, err := remote.Locate(path, nil)
		var in *input
		if err == nil {
			in, err = openObject(at, remote.Name(path), Options{})
		}
		if err != nil {
			return nil, failure("open", path, err)
		}
		return loadText(in, opts)
	}
	f, err := disk.Open(path, "")
	if err != nil {
		return nil, err
	}
	return loadText(newInput(f, path, Options{}), opts)
}

// DecodeText is [LoadText] of all that r holds. Errors mention the name.
func DecodeText(r io.Reader, name string, opts TextOptions) (*Source, error) {
	in, err := readInput(r, name, Options{})
	if err != nil {
		return nil, err
	}
	return loadText(in, opts)
}

func loadText(in *input, opts TextOptions) (*Source, error) {
	opts.DType = cmp.Or(opts.DType, tiles.Float64)
	if opts.Comments == nil {
		opts.Comments = []string{"#"}
	}
	return in.source(func() (array, error) {
		r, err := contentsOf(in.file).reader()
		if err != nil {
			return array{}, err
		}
		layout := raw.Layout{Stored: opts.DType}
		parsed, err := disk.Spool("", func(w io.Writer) (err error) {
			layout.Shape, err = table.Load(w, r, table.Options(opts))
			return err
		})
		if err != nil {
			return array{}, err
		}
		fill := opts.Fill
		opts.Fill = nil // JSON has no NaN
		settings, _ := json.Marshal(opts)
		return in.parsed("text", parsed, layout, fmt.Sprint(settings, fill))
	})
}

// parsed is an array that has been converted from the input's text, which it no longer needs.
func (in *input) parsed(format string, elements *disk.File, layout raw.Layout, settings string) (array, error) {
	in.held.other = append(in.held.other, elements)
	if err := in.file.Check(); err != nil {
		return array{}, err
	}
	a, err := in.packed(format, contents{stored: elements.From(0)}, layout)
	if err != nil {
		return a, err
	}
	version, err := in.file.Version()
	if err != nil {
		return a, err
	}
	a.identify = func(w io.Writer) error {
		_, err := io.WriteString(w, string(version)+settings)
		return err
	}
	in.held.files = nil
	return a, in.file.Close()
}

// TextStyle is the arguments of NumPy's savetxt. Start from [DefaultTextStyle].
type TextStyle struct {
	// Formats has one of Python's % formats for all columns, one for each, or one that covers a whole row.
	Formats                                      []string
	Delimiter, Newline, Header, Footer, Comments string
}

// DefaultTextStyle has savetxt's defaults.
func DefaultTextStyle() TextStyle {
	return TextStyle{Formats: []string{"%.18e"}, Delimiter: " ", Newline: "\n", Comments: "# "}
}

func (style TextStyle) plan(m Member) (plan, error) {
	if err := raw.NeedReal("a table", m.DType); err != nil {
		return plan{}, err
	}
	printer, err := table.NewPrinter(table.Style(style), m.DType, m.Shape)
	p := headed(nil, m, false)
	p.convert = func(w io.Writer, draft *io.SectionReader) error { return printer.Print(w, draft) }
	return p, err
}
