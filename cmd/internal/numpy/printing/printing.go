// Package printing writes arrays and scalars exactly as NumPy 2 does.
//
// It works on a [Sample], which holds only the elements that are shown, so
// printing a huge array needs just its corners. NumPy's legacy modes are absent.
package printing

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/tiles"
)

// A FloatMode says how [Options.Precision] applies.
type FloatMode string

// The modes, as in NumPy's floatmode.
const (
	MaxPrecision      FloatMode = "maxprec"
	MaxPrecisionEqual FloatMode = "maxprec_equal"
	Fixed             FloatMode = "fixed"
	Unique            FloatMode = "unique"
)

// Options are the arguments of NumPy's set_printoptions.
type Options struct {
	Precision, Threshold, EdgeItems, LineWidth int
	Suppress                                   bool
	NaN, Inf                                   string
	Sign                                       string // "-", "+" or " "
	FloatMode                                  FloatMode
}

// Defaults are the options that NumPy starts with.
func Defaults() Options {
	return Options{
		Precision: 8, Threshold: 1000, EdgeItems: 3, LineWidth: 75,
		NaN: "nan", Inf: "inf", Sign: "-", FloatMode: MaxPrecision,
	}
}

// A Sample is the part of an array that is printed.
type Sample struct {
	// Shape is the whole array's.
	Shape []int
	// Values has only the first and last [Options.Edge] items along each axis that is [Options.Elided].
	Values *tiles.Dense
	// Words, if set, has the text of each of Values.
	Words []string
	// DType, if set, is what a repr shows in place of the dtype of Values.
	DType string
}

// Edge is the number of items that a sample holds at each end of an elided axis.
func (o Options) Edge() int { return max(o.EdgeItems, 1) }

// Elided reports whether the middle of an axis is left out.
func (o Options) Elided(shape []int, axis int) bool {
	return o.summarises(shape) && shape[axis] > 2*o.Edge()
}

func (o Options) summarises(shape []int) bool { return tiles.Whole(shape...).Size() > o.Threshold }

// Str is str(array).
func (o Options) Str(s Sample) string {
	if len(s.Shape) == 0 {
		return Scalar(s.Values, 0)
	}
	return o.Brackets(s, Style{Separator: " "})
}

// Repr is repr(array).
func (o Options) Repr(s Sample) string {
	const opening = "array("
	text := opening + o.Brackets(s, Style{Separator: ", ", Prefix: opening, Suffix: ")"})
	dtype, empty := s.Values.DType(), s.Values.Size() == 0
	var notes []string
	if o.summarises(s.Shape) || empty && len(s.Shape) != 1 {
		notes = append(notes, "shape="+Shape(s.Shape))
	}
	if s.DType != "" || empty || !slices.Contains([]tiles.DType{tiles.Bool, tiles.Int64, tiles.Float64, tiles.Complex128}, dtype) {
		notes = append(notes, "dtype="+cmp.Or(s.DType, dtypeName(dtype)))
	}
	if notes == nil {
		return text + ")"
	}
	tail, gap := strings.Join(notes, ", ")+")", ", "
	if lastLine := text[strings.LastIndexByte(text, '\n')+1:]; width(lastLine+gap+tail) > o.LineWidth {
		gap = ",\n" + spaces(len(opening))
	}
	return text + gap + tail
}

func dtypeName(dtype tiles.DType) string {
	if dtype.Unit() != tiles.Generic {
		return "'" + dtype.String() + "'"
	}
	return dtype.String()
}

// Shape writes a shape as a tuple.
func Shape(shape []int) string {
	if len(shape) == 1 {
		return fmt.Sprintf("(%d,)", shape[0])
	}
	lengths := make([]string, len(shape))
	for axis, n := range shape {
		lengths[axis] = strconv.Itoa(n)
	}
	return "(" + strings.Join(lengths, ", ") + ")"
}
