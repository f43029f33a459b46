package format_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

const clean = "[2 2] [1234.5 -2 0.25 4]"

var sheets = []struct{ name, text, want string }{
	{"bare", "1234.5,-2\n0.25,4", clean},
	{"Excel", "\ufeffa,b\r\n1234.5,-2\r\n0.25,4\r\n,\r\n", clean},
	{"old Mac", "a,b\r1234.5,-2\r0.25,4\r", clean},
	{"UTF-16", "\xff\xfe1\x00\t\x002\x00", "[1 2] [1 2]"},
	{"decimal commas", "a;b\n1.234,5;-2\n0,25;4\n", clean},
	{"quoted decimal commas", "a,b\n\"1234,5\",-2\n\"0,25\",4\n", clean},
	{"quoted thousands", "\"a\n1\",\"b \"\"x\"\"\"\n\"1,234.5\", \"-2\"\n0.25,4\n", clean},
	{"typography", "1\u00a0234,5\t\u22122\n0,25\t4\n", clean},
	{"spaced thousands", "1 234,5\t2 000\n", "[1 2] [1234.5 2000]"},
	{"one column of thousands", "1\u00a0234\n2\u00a0000\n", "[2 1] [1234 2000]"},
	{"title", "Sales, 2024;\nPrinted on;5\n\na;b\n1234.5;-2\n;\n0.25;4\n", clean},
	{"offset table", ",Sales,,\n,a,b,\n,1234.5,-2,\n,0.25,4,\n", clean},
	{"hint", "sep=:\n1234.5:-2\n0.25:4\n", clean},
	{"spaces and comments", "# a b\n 1.2345e3  -2\n# note\n.25 4\n", clean},
	{"bars", "a|b\n1234.5|-2\n0.25|4\n\x1a", clean},
	{"missing", "a,b,c\n1,,NA\n#N/A,TRUE,\n", "[2 3] [1 NaN NaN NaN 1 NaN]"},
	{"named empty column", "a,b\n1,\n2,\n", "[2 2] [1 NaN 2 NaN]"},
	{"one column", "a\n1.5\n\"\"\n\n2\n", "[3 1] [1.5 NaN 2]"},
	{"pandas", ",0,1\n0,5,6\n", "[1 3] [0 5 6]"},
	{"late evidence", "1.234;1\n2,5;1\n", "[2 2] [1234 1 2.5 1]"},
	{"three decimals", "1.234,2.345\n", "[1 2] [1.234 2.345]"},
	{"units", "a,b\nmm,[kg]\n1234.5,-2\n0.25,4\n", clean},
	{"groups", "left,,right\na,b,c\n1,2,3\n", "[1 3] [1 2 3]"},
	{"title of one column", "Oslo report\n\"\"\na\n1\n", "[1 1] [1]"},
	{"title without a header", "Report,\n,\n1234.5,-2\n0.25,4\n", clean},
	{"title between spaces", "Sales in the north\na b\n1234.5 -2\n0.25 4\n", clean},
	{"counting", "0,1,2\n3,4,5\n", "[2 3] [0 1 2 3 4 5]"},
	{"first cell missing", "a\n\"\"\n2\n", "[2 1] [NaN 2]"},
	{"commented out", "1234.5,-2\n#5,6\n0.25,4\n", clean},

	{"rows of text", "kind,site,length,mass\ntern,north,31.5,120\ntern,south,33.0,125\ngull,north,,\n,,40.5,300\n", "line 2, column 1: 'tern'"},
	{"rows of dashes", "a,b\n" + strings.Repeat("-,-\n", 500) + "3,4\n", "line 2, column 1: '-' is not a number"},
	{"dashes and a gap", "a,b,c\nx,y,z\n\nx,y,z\n1,2,3\n", "line 2, column 1: 'x'"},
	{"dashes for a header", "-,-\n3,4\n", "line 1 could be a header"},
	{"words in one column", "a\nabsent\nabsent\n4\n", "line 2, column 1: 'absent'"},
	{"lone word", "absent,\n3,4\n", "line 1 could be a header"},
	{"numbered", "0,1,2\n0.1,0.2,0.7\n", "line 1 could be a header or a row of values: it counts up from 0"},
	{"years", "2020,2021\n5,6\n", "it counts up from 2020"},
	{"bare among gaps", "a,b\n1.0,\n,\n3.0,0.4\n", "line 3 could be an empty row or a row of missing values"},
	{"bare at the top", "a,b\n,\n3.0,\n", "line 2 could be an empty row"},
	{"narrow cell", "1,2\n###,4\n", "line 2, column 1: '###'"},
	{"advice", "day,site,mass\n2024-01-05,north,3.5\n", "columns=['mass']"},
	{"thousands or decimals", "a;b\n1;1.234\n", "line 2, column 2: the mark in '1.234'"},
	{"both marks", "1.5;1\n2,5;1\n", "line 2, column 1: '2,5' does not have the decimal mark"},
	{"commas twice over", "weight\n1,5\n2,5\n", "commas could be decimal marks or separators"},
	{"flawed first row", "1,x2\n3,4\n", "line 1 could be a header"},
	{"flawed first cell", "a\nabout 5\n6\n", "line 2, column 1: 'about 5' is not a number"},
	{"percentages", "a,b\n5%,6%\n0,0\n", "line 2, column 1: '5%' is not a number"},
	{"text column", "a,b\n1,x\n2,y\n", "line 2, column 2: 'x' is not a number"},
	{"formula error", "1,2\n#DIV/0!,4\n", "line 2, column 1: '#DIV/0!' is not a number"},
	{"short row", "1,2,3\n4,5\n", "line 2, which starts with '4', has 2 cells"},
	{"open quote", "1,2\n3,\"4\n", "a quote is never closed"},
	{"header only", "a,b\n", "no row of numbers"},
}

// outcome is an array's shape and values, or the error.
func outcome(s *format.Source, err error) string {
	if err != nil {
		return err.Error()
	}
	defer s.Close()
	d, err := s.ReadAll()
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(d.Shape(), tiles.Values[float64](converted(d, tiles.Float64, d.Size())))
}

func TestCSV(t *testing.T) {
	for _, tc := range sheets {
		if got := outcome(format.Decode(strings.NewReader(tc.text), "a.CSV", format.Options{})); !strings.Contains(got, tc.want) {
			t.Errorf("%s: got %s, want %s", tc.name, got, tc.want)
		}
	}
}

func TestHeaderSettlesRows(t *testing.T) {
	for _, tc := range []struct {
		text   string
		header bool
		want   string
	}{
		{"0,1\n0.5,2\n", true, "[1 2] [0.5 2]"},
		{"0,1\n0.5,2\n", false, "[2 2] [0 1 0.5 2]"},
		{"Title,\n,\n7,8\n1,2\n", true, "[1 2] [1 2]"},
		{"a,2\n3,4\n", true, "[1 2] [3 4]"},
		{"a,b\n3,4\n", false, "line 1, column 1: 'a' is not a number"},
		{"a,b\n1,\n,\n3,4\n", true, "[3 2] [1 NaN NaN NaN 3 4]"},
		{",\n1,2\n", false, "[2 2] [NaN NaN 1 2]"},
	} {
		if got := outcome(format.Decode(strings.NewReader(tc.text), "a.csv", format.Options{Header: &tc.header})); !strings.Contains(got, tc.want) {
			t.Errorf("%q with header=%t: got %s, want %s", tc.text, tc.header, got, tc.want)
		}
	}
}

func TestPickedColumns(t *testing.T) {
	const birds = "day,Site,Mass,wing\n2024-01-05,\"north, cliff\",3.5,-\n2024-01-06,south,,7\n2024-01-07,south,4,8\n"
	mass, last := []format.Column{{Name: "mass"}}, []format.Column{{Position: -1}}
	for _, tc := range []struct {
		text    string
		columns []format.Column
		want    string
	}{
		{birds, mass, "[3 1] [3.5 NaN 4]"},
		{birds, []format.Column{{Position: 2}, {Name: "MASS"}}, "[3 2] [3.5 3.5 NaN NaN 4 4]"},
		{birds, last, "line 2, column 4: '-' is not a number"},
		{birds, []format.Column{{Name: "beak"}}, "its columns are ['day', 'Site', 'Mass', 'wing']"},
		{birds, []format.Column{{Position: 0}, {Position: 2}}, "load the columns ['day'] on their own"},
		{birds, []format.Column{{Position: 4}}, "no column 4"},
		{birds + "Total,,7.5,15\n", mass, "line 5 could be a row of totals"},
		{"Start date,mass\n45413,1\n45426,2\n", []format.Column{{Position: 0}}, "could hold numbers, or dates"},
		{"date,mass\n20240501,1\n", []format.Column{{Position: 0}}, "[1 1] [2.0240501e+07]"},
		{"site,mass\n,-\nnorth,2\n", mass, "could mark a missing value"},
		{"tern;a;b;1,5\ngull;a;b;2,5\n", last, "[2 1] [1.5 2.5]"},
		{"tern 1.5\ngull 2\n", last, "[2 1] [1.5 2]"},
		{"tern,-\ngull,2\n", last, "line 1 could be a header"},
		{"colour,mass\n#ff0000,1\nred,2\n# a note\n", mass, "[2 1] [1 2]"},
		{"# size mass\n1 2\n", mass, "[1 1] [2]"},
		{"kind,mass\ntern,1,5\ngull,2,5\n", mass, "the header on line 1 has 2 cells"},
		{"mass,Mass,MASS\n1,2,3\n", []format.Column{{Name: "mAss"}}, "several columns"},
		{"Gr\xf6\xdfe,b\n1,x\n", []format.Column{{Name: "größe"}}, "[1 1] [1]"},
		{"land,2020,2021\nPeru,5,6\n", []format.Column{{Name: "2021"}}, "[1 1] [6]"},
		{"land,2020,2021\nPeru,5,6\n", last, "line 1 could be a header"},
	} {
		if got := outcome(format.Decode(strings.NewReader(tc.text), "a.csv", format.Options{Columns: tc.columns})); !strings.Contains(got, tc.want) {
			t.Errorf("%v of %q: got %s, want %s", tc.columns, tc.text, got, tc.want)
		}
	}
}

func TestDateColumns(t *testing.T) {
	for _, tc := range []struct{ cells, want string }{
		{"2024-02-29;;2024/3/1", "[2024-02-29 NaT 2024-03-01]"},
		{"01/02/2024;13.02.2024", "[2024-02-01 2024-02-13]"},
		{"01/02/2024;2/13/2024 1:05 PM", "[2024-01-02T00:00:00 2024-02-13T13:05:00]"},
		{"5 Jan 2024;\"March 7, 2024\";NA;08-Sep-2024", "[2024-01-05 2024-03-07 NaT 2024-09-08]"},
		{"2024-01-05T10:00:00.25+01:00", "[2024-01-05T09:00:00.250]"},
		{"03/03/2024;01/02/2024", "line 3: the day and the month of '01/02/2024' could be swapped"},
		{"13/02/2024;02/13/2024", "line 2 has the day before the month, and line 3 after it"},
		{"2024-01-05;2023-02-29", "line 3, column 2: '2023-02-29' is not a date"},
		{"2024-01-05;1/2/24", "'1/2/24' is not a date"},
	} {
		text := "site,day\nnorth," + strings.ReplaceAll(tc.cells, ";", "\nsouth,")
		s, err := format.Decode(strings.NewReader(text), "a.csv", format.Options{Columns: []format.Column{{Position: 1}}})
		got := fmt.Sprint(err)
		if err == nil {
			var dates []string
			for d, i := must(s.ReadAll()), 0; i < d.Size(); i++ {
				dates = append(dates, tiles.FormatTime(d.Int64(i), d.DType()))
			}
			got = fmt.Sprint(dates)
		}
		if !strings.Contains(got, tc.want) {
			t.Errorf("%s: got %s, want %s", tc.cells, got, tc.want)
		}
	}
}

func TestDescribe(t *testing.T) {
	for path, want := range map[string]string{
		writeFiles(t, "a.csv", "Title\nx;y\n1;2\n"):   "format:   CSV\nshape:    (1, 2)\ndtype:    float64\nsize:     16 B\ncolumns:  x, y\n",
		"testdata/reference/v3.zarr/shards/zarr.json": "chunks:   (2, 2, 2)\nshards:   (6, 4, 4)\ncodecs:   zstd\n",
		"testdata/reference/v2.zarr":                  "  blosc/far      uint8 (40000,) in chunks of (40000,), blosc\n",
		"testdata/reference/big.nrrd":                 "geometry: spacing (1.5, 2, 3), origin (10, -20, 30) in RAS, axes ALI\n",
	} {
		if got := must(format.Describe(path, format.Options{})); !strings.Contains(got, want) {
			t.Errorf("%s is described as\n%swant\n%s", path, got, want)
		}
	}
}

func TestLongLinesAreReadAsShortOnesAre(t *testing.T) {
	const width = 50_000
	cells, values := make([]string, width), make([]float64, width)
	for i := range cells {
		values[i] = float64(i*7919%10007) + 0.5
		cells[i] = fmt.Sprint(values[i])
	}
	whole := fmt.Sprint([]int{2, width}, append(values[:width:width], values...))
	picked := fmt.Sprint([]int{2, 2}, []float64{values[width-1], values[3], values[width-1], values[3]})
	for _, separator := range []string{",", " ; ", " \t ", "→"} {
		line, delimiter := strings.Join(cells, separator), strings.TrimSpace(separator)
		text := func(rows string, opts format.TextOptions) string {
			opts.Delimiter = delimiter
			return outcome(format.DecodeText(strings.NewReader(rows), "a", opts))
		}
		both, ragged := line+"\n"+line, line+"\n"+line+separator+"1"
		got := [][2]string{
			{text(both, format.TextOptions{}), whole},
			{text(both, format.TextOptions{Lenient: true, Columns: []int{-1, 3}}), picked},
			{text(ragged, format.TextOptions{}), "changed from 50000 to 50001"},
		}
		if separator != "→" {
			got = append(got,
				[2]string{outcome(format.Decode(strings.NewReader(line+separator+"\n"+line), "a.csv", format.Options{})), whole},
				[2]string{outcome(format.Decode(strings.NewReader(ragged), "a.csv", format.Options{})), "has 50001 cells"})
		}
		for i, pair := range got {
			if !strings.Contains(pair[0], pair[1]) {
				t.Errorf("%q, case %d: got %.200s, want %.200s", separator, i, pair[0], pair[1])
			}
		}
	}
}
