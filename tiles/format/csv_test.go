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

	{"thousands or decimals", "a;b\n1;1.234\n", "line 2, column 2: the mark in '1.234'"},
	{"both marks", "1.5;1\n2,5;1\n", "line 2, column 1: '2,5' does not have the decimal mark"},
	{"commas twice over", "weight\n1,5\n2,5\n", "commas could be decimal marks or separators"},
	{"flawed first row", "1,x2\n3,4\n", "line 1 could be a header"},
	{"flawed first cell", "a\nabout 5\n6\n", "line 2 could be a header"},
	{"percentages", "a,b\n5%,6%\n0,0\n", "line 2 could be a header"},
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
