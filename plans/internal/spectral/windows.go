package spectral

import (
	"math"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// longestTable bounds a window, and so a designed filter, which is made while the graph is built.
const longestTable = 1 << 26

// A Window is one of SciPy's, by its name and its parameter if it has one.
type Window struct {
	Name   string
	Params []float64
}

var cosineTerms = map[string][]float64{
	"boxcar": {1}, "hann": {0.5, 0.5}, "hamming": {0.54, 0.46}, "blackman": {0.42, 0.5, 0.08},
	"blackmanharris": {0.35875, 0.48829, 0.14128, 0.01168}, "nuttall": {0.3635819, 0.4891775, 0.1365995, 0.0106411},
	"flattop": {0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368},
}

// Array is the window's values. A periodic one is the symmetric one that is a point longer, without its last.
func (w Window) Array(n int, periodic bool) *node {
	checkTable(n, "a window")
	if name, ok := strings.CutSuffix(w.Name, "_periodic"); ok {
		w.Name, periodic = name, true
	} else if name, ok := strings.CutSuffix(w.Name, "_symmetric"); ok {
		w.Name, periodic = name, false
	}
	points := max(n, 2)
	if periodic {
		points++
	}
	values := w.symmetric(points)
	if n < 2 {
		return ops.Full(ops.Float(1), []int{n})
	}
	return ops.Range(values, 0, 0, n)
}

func vector(values []float64) *node { return graph.FromDense(tiles.Wrap(values, len(values))) }

func checkTable(n int, what string) {
	if n < 0 || n > longestTable {
		graph.Fail(tiles.ErrValue, "%s must have from 0 to %d points, not %d", what, longestTable, n)
	}
}

// symmetric has two points or more.
func (w Window) symmetric(points int) *node {
	parameter := w.parameter()
	if terms := cosineTerms[w.Name]; terms != nil {
		return ops.CosineWindow(points, terms)
	}
	span, one := float64(points-1), ops.Float(1)
	offsets := ops.Apply("absolute", ops.ArangeInts(tiles.Float64, int64(1-points), int64(points), 2))
	// across is the distance from the middle, as a share of half a width.
	across := func(width float64) *node { return ops.Div(offsets, ops.Float(width)) }
	switch w.Name {
	case "bartlett":
		return ops.Sub(one, across(span))
	case "triang":
		return ops.Sub(one, across(span+2-math.Mod(span, 2)))
	case "cosine":
		return ops.Apply("cos", across(2*(span+1)/math.Pi))
	case "gaussian":
		return ops.Apply("exp", ops.Mul(ops.Apply("square", across(2*parameter)), ops.Float(-0.5)))
	case "kaiser":
		return kaiser(ops.Sub(one, ops.Apply("square", across(span))), parameter)
	case "tukey":
		if !(parameter > 0) {
			return ops.Full(one, []int{points})
		}
		tapered := min(parameter, 1)
		angle := ops.Mul(ops.Apply("maximum", ops.Sub(across(span), ops.Float(1-tapered)), ops.Float(0)), ops.Float(math.Pi/tapered))
		return ops.Mul(ops.Add(one, ops.Apply("cos", angle)), ops.Float(0.5))
	}
	graph.Fail(tiles.ErrValue, "there is no window '%s'; use bartlett, blackman, blackmanharris, boxcar, cosine, "+
		"flattop, gaussian, hamming, hann, kaiser, nuttall, triang or tukey", w.Name)
	return nil
}

// parameter is 0 for a window that has none.
func (w Window) parameter() float64 {
	wanted := 0
	if w.Name == "tukey" || w.Name == "kaiser" || w.Name == "gaussian" {
		wanted = 1
	}
	switch {
	case w.Name == "tukey" && len(w.Params) == 0:
		return 0.5
	case len(w.Params) != wanted:
		graph.Fail(tiles.ErrValue, "the window '%s' takes %d parameters, not %d", w.Name, wanted, len(w.Params))
	case wanted == 1:
		return w.Params[0]
	}
	return 0
}

// kaiser is I₀(β√t) / I₀(β). Bessel's function is a series in t, whose terms are all positive.
func kaiser(t *node, beta float64) *node {
	terms, peak := []float64{1}, 1.0
	for k, term := 1.0, 1.0; term > 0x1p-55*peak; k++ {
		term *= beta * beta / (4 * k * k)
		terms, peak = append(terms, term), peak+term
	}
	sum := ops.Float(0)
	for _, term := range slices.Backward(terms) {
		sum = ops.Add(ops.Mul(sum, t), ops.Float(term))
	}
	return ops.Div(sum, ops.Float(peak))
}
