package printing

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/troupe-array/troupe/tiles"
)

// A recording is one line of the output of testdata/record.py.
type recording struct {
	DType            string
	Shape            []int
	Data             []byte
	Options          Options
	Str, Repr, First string
}

func TestPrintsAsNumPy(t *testing.T) {
	file, err := os.ReadFile("testdata/cases.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(file) {
		want := recording{Options: Defaults()}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		dtype, err := tiles.ParseDType(want.DType)
		if err != nil {
			t.Fatal(err)
		}
		whole := tiles.NewDense(dtype, want.Shape...)
		copy(whole.Bytes(), want.Data)
		o, first := want.Options, ""
		if whole.Size() > 0 {
			first = ScalarRepr(whole, 0)
		}
		sample := Sample{Shape: want.Shape, Values: corners(o, whole)}
		for got, want := range map[string]string{o.Str(sample): want.Str, o.Repr(sample): want.Repr, first: want.First} {
			if got != want {
				t.Errorf("with %+v, got\n%s\nwant\n%s", o, got, want)
			}
		}
	}
}

func corners(o Options, whole *tiles.Dense) *tiles.Dense {
	shape, shown := whole.Shape(), whole.Shape()
	for axis := range shape {
		if o.Elided(shape, axis) {
			shown[axis] = 2 * o.Edge()
		}
	}
	var kept []byte
	for i, element := range slices.Collect(slices.Chunk(whole.Bytes(), whole.DType().Size())) {
		inside := false
		for axis, n := range slices.Backward(shape) {
			inside = inside || shown[axis] < n && i%n >= o.Edge() && i%n < n-o.Edge()
			i /= n
		}
		if !inside {
			kept = append(kept, element...)
		}
	}
	sample := tiles.NewDense(whole.DType(), shown...)
	copy(sample.Bytes(), kept)
	return sample
}

func TestEveryHalfReadsBack(t *testing.T) {
	for bits := range 0x7c00 {
		half := tiles.WrapBytes(tiles.Float16, tiles.Wrap([]uint16{uint16(bits)}).Bytes())
		text := Scalar(half, 0)
		if f, err := strconv.ParseFloat(text, 64); err != nil || rounded(f, tiles.Float16) != half.Float64(0) {
			t.Fatalf("float16 %#x is written as %s", bits, text)
		}
	}
}
