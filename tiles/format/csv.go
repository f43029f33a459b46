package format

import (
	"io"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/format/internal/table"
)

func openCSV(in *input) (array, error) {
	var sheet table.Sheet
	parsed, err := disk.Spool(in.TempDir, func(w io.Writer) (err error) {
		sheet, err = table.ReadSheet(w, contentsOf(in.file).reader)
		return err
	})
	if err != nil {
		return array{}, err
	}
	a, err := in.parsed("CSV", parsed, raw.Layout{Stored: tiles.Float64, Shape: sheet.Shape}, "")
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
