package expr

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/sorting"
)

// Pad extends each axis before and after, by its pair of widths or by the only pair. The mode is one of
// NumPy's. "constant" and "linear_ramp" take optional values, which broadcast to a pair for each axis.
func (a Array) Pad(widths [][2]int, mode string, values Array) Array {
	return op("pad", widths, mode).pair(a, optional(values), padding(widths, mode, PadOptions{}))
}

// PadOptions are the parameters of some of NumPy's modes of padding.
type PadOptions struct {
	// Values are those of [Array.Pad].
	Values Array
	// Odd turns "reflect" or "symmetric" over about the value at the edge.
	Odd bool
	// Lengths are how many elements at each end "maximum", "minimum", "mean" and "median" read. The default is all.
	Lengths [][2]int
}

// PadWith is [Array.Pad] with all of NumPy's parameters.
func (a Array) PadWith(widths [][2]int, mode string, opts PadOptions) Array {
	return op("pad", widths, mode, opts.Odd, opts.Lengths).pair(a, optional(opts.Values), padding(widths, mode, opts))
}

func padding(widths [][2]int, mode string, opts PadOptions) func(x, values *node) *node {
	widths = slices.Clone(widths)
	p := ops.Padding{Mode: mode, Odd: opts.Odd, Lengths: slices.Clone(opts.Lengths)}
	if name := map[string]string{"maximum": "max", "minimum": "min", "mean": "mean"}[mode]; name != "" {
		p.Statistic = func(x *node, axis int) *node {
			return ops.Reduce(name, x, ops.ReduceOptions{Axes: []int{axis}, KeepDims: true})
		}
	} else if mode == "median" {
		p.Statistic = func(x *node, axis int) *node {
			return sorting.Median(x, QuantileOptions{Axes: []int{axis}, KeepDims: true}.cloned())
		}
	}
	return func(x, values *node) *node {
		p := p
		p.Values = values
		return p.Apply(x, widths)
	}
}
