package format_test

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// textCase is a call of NumPy, and its result.
type textCase struct {
	Text, DType, Format, Hex, Error string
	Options                         format.TextOptions
	Shape                           []int
	Values                          []float64
}

func recordedText() (cases struct{ Loads, Saves []textCase }) {
	check(json.Unmarshal(must(os.ReadFile("testdata/text.json")), &cases))
	return cases
}

// failed reports whether either side failed, and checks that both did in the same way.
func (tc textCase) failed(t *testing.T, err error) bool {
	// Of two faults, genfromtxt reports a ragged row first, wherever it is.
	if (err != nil) != (tc.Error != "") || err != nil && !tc.Options.Lenient && !strings.Contains(err.Error(), tc.Error) {
		t.Errorf("%+v: got the error %v", tc, err)
	}
	return err != nil || tc.Error != ""
}

func TestLoadTextAsNumPy(t *testing.T) {
	for _, tc := range recordedText().Loads {
		tc.Options.DType = must(tiles.ParseDType(tc.DType))
		s, err := format.DecodeText(strings.NewReader(tc.Text), "a", tc.Options)
		if tc.failed(t, err) {
			continue
		}
		if got := hex.EncodeToString(must(s.ReadAll()).Bytes()); got != tc.Hex || !slices.Equal(s.Shape(), tc.Shape) {
			t.Errorf("%+v: got %v %s", tc, s.Shape(), got)
		}
	}
}

func TestSaveTextAsNumPy(t *testing.T) {
	for _, tc := range recordedText().Saves {
		d := converted(tiles.Wrap(tc.Values, 4), must(tiles.ParseDType(tc.DType)), 2, 2)
		style := format.DefaultTextStyle()
		style.Formats, style.Header = []string{tc.Format}, "a\nb"
		var text strings.Builder
		target, err := format.Encode(&text, "a", d.DType(), d.Shape(), format.SaveOptions{Text: &style})
		if err == nil {
			writeTiles(t, target, d, d.Shape())
			err = target.Commit()
		}
		if !tc.failed(t, err) && text.String() != tc.Text {
			t.Errorf("%s of %s: got %q, want %q", tc.Format, tc.DType, &text, tc.Text)
		}
	}
}
