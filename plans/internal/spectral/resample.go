package spectral

import (
	"cmp"
	"math/big"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/sorting"
	"github.com/troupe-array/troupe/tiles"
)

// Resampling changes a signal's rate by Up over Down.
type Resampling struct {
	Up, Down, Axis int
	// Window designs the filter, unless that is given. Its zero value is Kaiser's with a beta of 5.
	Window Window
	// Beyond says what lies past the ends, as SciPy's padtype does. If it is "constant" or empty, that is Fill.
	Beyond string
	Fill   float64
}

// lobes is how many zero crossings a filter for resampling has on each side.
const lobes = 10

// Resample is SciPy's resample_poly. The taps may be nil.
func (r Resampling) Resample(x, taps *node) *node {
	if r.Up < 1 || r.Down < 1 {
		graph.Fail(tiles.ErrValue, "up and down must be >= 1")
	}
	common := int(new(big.Int).GCD(nil, nil, big.NewInt(int64(r.Up)), big.NewInt(int64(r.Down))).Int64())
	r.Up, r.Down, r.Axis = r.Up/common, r.Down/common, ops.Axis(r.Axis, x.Rank())
	faster := max(r.Up, r.Down)
	if checkTable(faster, "the ratio's larger term"); faster == 1 {
		return x
	}
	if x = floats(x); taps == nil {
		if r.Window.Name == "" {
			r.Window = Window{"kaiser", []float64{5}}
		}
		taps = ops.Cast(FIR(2*lobes*faster+1, Band{Cutoffs: []float64{1 / float64(faster)}}, r.Window, false), x.DType.Part())
	} else if ops.NeedReal("a filter's coefficient", taps); taps.Rank() != 1 || taps.Size() == 0 {
		graph.Fail(tiles.ErrValue, "window must be 1-D")
	}
	taps, along := ops.Mul(floats(taps), ops.Int(r.Up)), ops.ReduceOptions{Axes: []int{r.Axis}, KeepDims: true}
	var level *node
	switch r.Beyond {
	case "mean", "minimum", "maximum":
		level = ops.Reduce(map[string]string{"mean": "mean", "minimum": "min", "maximum": "max"}[r.Beyond], x, along)
	case "median":
		level = sorting.Median(x, sorting.QuantileOptions{Axes: along.Axes, KeepDims: true})
	default:
		return r.filtered(x, taps, (taps.Size()-1)/2)
	}
	r.Beyond = ""
	return ops.Add(r.filtered(ops.Sub(x, level), taps, (taps.Size()-1)/2), level)
}

// filtered has, at index m, the sum over j of x[j] * taps[m*Down + delay - j*Up].
func (r Resampling) filtered(x, taps *node, delay int) *node {
	dtype, last, n := ops.ResultType(x, taps), x.Rank()-1, x.Shape[r.Axis]
	graph.CheckShape([]int{n, r.Up})
	shape := calls.With(x.Shape, r.Axis, calls.CeilDiv(n*r.Up, r.Down))
	if x.Size() == 0 {
		return ops.Zeros(dtype, shape)
	}
	// Each output takes one phase of the taps, which is a row here.
	reach := calls.CeilDiv(taps.Size(), r.Up)
	phases := graph.Reshape(resized(ops.Cast(taps, tiles.Float64), 0, reach*r.Up), []int{reach, r.Up})
	phases = ops.Flip(ops.Transpose(phases, nil), []int{1})
	count := shape[r.Axis]
	lines := r.extended(ops.MoveAxis(x, r.Axis, last), reach-1, max(((count-1)*r.Down+delay)/r.Up+1-n, 0))
	lines, delay = ops.Range(lines, last, delay/r.Up, lines.Shape[last]), delay%r.Up
	span := graph.Window(last, r.Down, delay, delay+(reach-1)*r.Up+1)
	span.Divisor = r.Up
	y := ops.Partwise(lines, func(part *node) *node {
		return graph.Call(calls.Builtin("polyphase", r.Down, delay), tiles.Float64, calls.With(part.Shape, last, count), graph.Hints{Cost: float64(10 + 2*reach)},
			calls.AlignedBut(ops.Cast(part, tiles.Float64), last, span), graph.Arg{Node: phases, Spans: graph.All(phases.Shape)})
	})
	return ops.Cast(ops.MoveAxis(y, last, r.Axis), dtype)
}

func (r Resampling) extended(x *node, before, after int) *node {
	last := x.Rank() - 1
	n, widths := x.Shape[last], append(make([][2]int, last), [2]int{before, after})
	at := func(i int) *node { return ops.Range(x, last, i, i+1) }
	straight := func(first, final *node) *node {
		ramp := func(from, to int) *node { return ops.ArangeInts(x.DType.Part(), int64(from), int64(to), 1) }
		return ops.Concatenate([]*node{ops.Add(at(0), ops.Mul(first, ramp(-before, 0))), x, ops.Add(at(n-1), ops.Mul(final, ramp(1, after+1)))}, last)
	}
	switch beyond := cmp.Or(r.Beyond, "constant"); beyond {
	case "constant":
		return ops.Pad(x, widths, beyond, ops.Float(r.Fill))
	case "edge", "wrap", "symmetric", "reflect":
		return ops.Pad(x, widths, beyond, nil)
	case "antireflect":
		return ops.Padding{Mode: "reflect", Odd: true}.Apply(x, widths)
	case "antisymmetric":
		both := ops.Concatenate([]*node{x, ops.Apply("negative", ops.Flip(x, []int{last}))}, last)
		return ops.Range(ops.Pad(both, widths, "wrap", nil), last, 0, before+n+after)
	case "line":
		slope := ops.Div(ops.Sub(at(n-1), at(0)), ops.Int(n-1))
		return straight(slope, slope)
	case "smooth":
		return straight(ops.Sub(at(min(1, n-1)), at(0)), ops.Sub(at(n-1), at(max(n-2, 0))))
	}
	graph.Fail(tiles.ErrValue, "padtype must be one of constant, edge, wrap, symmetric, reflect, antisymmetric, antireflect, line, smooth, mean, median, minimum and maximum")
	return nil
}

// Decimation keeps every Factor-th sample, after a filter against aliasing.
type Decimation struct {
	Factor, Axis int
	// FIR picks a Hamming window's filter over Chebyshev's. Order, unless 0, replaces 20 times the factor or 8.
	FIR   bool
	Order int
	// Delayed filters in one direction only.
	Delayed bool
}

// Decimate is SciPy's.
func (d Decimation) Decimate(x *node) *node {
	if checkTable(d.Factor, "the factor"); d.Factor == 0 {
		graph.Fail(tiles.ErrValue, "the factor must be positive")
	}
	x, d.Axis = floats(x), ops.Axis(d.Axis, x.Rank())
	if d.FIR {
		taps := FIR(cmp.Or(d.Order, 2*lobes*d.Factor)+1, Band{Cutoffs: []float64{1 / float64(d.Factor)}}, Window{Name: "hamming"}, false)
		delay := (taps.Size() - 1) / 2
		if d.Delayed {
			delay = 0
		}
		return Resampling{Up: 1, Down: d.Factor, Axis: d.Axis}.filtered(x, ops.Cast(taps, x.DType.Part()), delay)
	}
	design := IIR{Band{Cutoffs: []float64{0.8 / float64(d.Factor)}}, cmp.Or(d.Order, 8), 0.05}
	filter := Cascade(ops.Cast(design.Sections(), x.DType.Part()))
	if d.Delayed {
		x = filter.Apply(x, nil, d.Axis)[0]
	} else {
		x = filter.Twice(x, d.Axis, "odd", 3*(design.Order+1))
	}
	return graph.Slice(x, d.Axis, 0, d.Factor, calls.CeilDiv(x.Shape[d.Axis], d.Factor))
}
