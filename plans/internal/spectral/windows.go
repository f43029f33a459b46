package spectral

import (
	"math"
	"strings"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// longestTable bounds a window or a designed filter, which is made while the graph is built.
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
func (w Window) Array(n int, periodic bool) *node { return vector(w.values(n, periodic)) }

func vector(values []float64) *node { return graph.FromDense(tiles.Wrap(values, len(values))) }

func checkTable(n int, what string) {
	if n < 0 || n > longestTable {
		graph.Fail(tiles.ErrValue, "%s must have from 0 to %d points, not %d", what, longestTable, n)
	}
}

func (w Window) values(n int, periodic bool) []float64 {
	checkTable(n, "a window")
	if name, ok := strings.CutSuffix(w.Name, "_periodic"); ok {
		w.Name, periodic = name, true
	} else if name, ok := strings.CutSuffix(w.Name, "_symmetric"); ok {
		w.Name, periodic = name, false
	}
	span := float64(n - 1)
	if periodic {
		span++
	}
	values, shape := make([]float64, n), w.shape(span)
	for i := range values {
		switch mirror := int(span) - i; {
		case n == 1:
			values[i] = 1
		case mirror < i:
			values[i] = values[mirror]
		default:
			values[i] = shape(float64(mirror-i) / span)
		}
	}
	return values
}

// shape takes the distance from the middle, which is 1 at the ends. They are a span of points apart.
func (w Window) shape(span float64) func(x float64) float64 {
	if w.Name == "tukey" && len(w.Params) == 0 {
		w.Params = []float64{0.5}
	}
	wanted := 0
	if w.Name == "tukey" || w.Name == "kaiser" || w.Name == "gaussian" {
		wanted = 1
	}
	if len(w.Params) != wanted {
		graph.Fail(tiles.ErrValue, "the window '%s' takes %d parameters, not %d", w.Name, wanted, len(w.Params))
	}
	switch w.Name {
	case "bartlett":
		return func(x float64) float64 { return 1 - x }
	case "triang":
		base := span + 2 - math.Mod(span, 2)
		return func(x float64) float64 { return 1 - x*span/base }
	case "cosine":
		return func(x float64) float64 { return math.Cos(math.Pi / 2 * x * span / (span + 1)) }
	case "gaussian":
		return func(x float64) float64 {
			z := x * span / 2 / w.Params[0]
			return math.Exp(-z * z / 2)
		}
	case "kaiser":
		peak := besselI0(w.Params[0])
		return func(x float64) float64 { return besselI0(w.Params[0]*math.Sqrt(1-x*x)) / peak }
	case "tukey":
		return func(x float64) float64 {
			if tapered := min(w.Params[0], 1); x > 1-tapered {
				return (1 + math.Cos(math.Pi*(x-1+tapered)/tapered)) / 2
			}
			return 1
		}
	}
	terms := cosineTerms[w.Name]
	if terms == nil {
		graph.Fail(tiles.ErrValue, "there is no window '%s'; use bartlett, blackman, blackmanharris, boxcar, cosine, "+
			"flattop, gaussian, hamming, hann, kaiser, nuttall, triang or tukey", w.Name)
	}
	return func(x float64) float64 {
		sum := terms[0]
		for i, weight := range terms[1:] {
			sum += weight * math.Cos(float64(i+1)*math.Pi*x)
		}
		return sum
	}
}

// besselI0 sums a series whose terms are all positive.
func besselI0(x float64) float64 {
	sum := 1.0
	for k, term := 1.0, 1.0; term > 0x1p-55*sum; k++ {
		term *= x * x / (4 * k * k)
		sum += term
	}
	return sum
}
