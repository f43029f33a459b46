package format

import (
	"errors"
	"fmt"
	"io"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/table"
)

// Column picks a table's column by its Name in the header, in any letter case.
// If that is empty, it is the one at a Position from 0, or from -1 at the end.
type Column struct {
	Name     string
	Position int
}

func openCSV(in *input) (array, error) {
	var picks []table.Column
	for _, c := range in.Columns {
		picks = append(picks, table.Column(c))
	}
	if in.Columns != nil && picks == nil {
		return array{}, fmt.Errorf("%w: the list of columns is empty", tiles.ErrValue)
	}
	var sheet table.Sheet
	parsed, err := disk.Spool(in.TempDir, func(w io.Writer) (err error) {
		sheet, err = table.ReadSheet(w, contentsOf(in.file).reader, in.Header, picks)
		return err
	})
	if err != nil {
		return array{}, err
	}
	if in.Vector && sheet.Shape[1] != 1 {
		return array{}, errors.Join(fmt.Errorf("%w: a vector needs one column, not %d", tiles.ErrValue, sheet.Shape[1]), parsed.Close())
	} else if in.Vector {
		sheet.Shape = sheet.Shape[:1]
	}
	// With the shape, the picks tell one reading of a file from any other.
	a, err := in.parsed(tableFormat, parsed, raw.Layout{Stored: sheet.DType, Shape: sheet.Shape}, fmt.Sprintf("%#v %t", picks, in.Header != nil && *in.Header))
	a.info.Columns = sheet.Columns
	return a, err
}

// planCSV writes each value with the fewest digits that identify it.
func planCSV(out output) (plan, error) {
	style := TextStyle{Formats: []string{"%s"}, Delimiter: "\t", Newline: "\n"}
	if out.extension == "csv" {
		style.Delimiter = ","
	}
	m := out.members[0]
	if m.DType == tiles.Bool {
		style.Formats[0] = "%d"
	}
	if len(m.Shape) > 0 {
		return style.plan(m)
	}
	p, err := style.plan(Member{DType: m.DType, Shape: []int{1}})
	p.layouts[0].Shape = nil
	return p, err
}
