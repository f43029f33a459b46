package spectral

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// A Band is the frequencies that a filter passes.
type Band struct {
	// Kind is "lowpass", "highpass", "bandpass" or "bandstop".
	Kind    string
	Cutoffs []float64
	// Rate is that of the samples, in the cutoffs' unit. At 0 it is 2.
	Rate float64
}

// edges are the cutoffs as shares of half of the rate.
func (b Band) edges() []float64 {
	edges := make([]float64, len(b.Cutoffs))
	for i, cutoff := range b.Cutoffs {
		if edges[i] = 2 * cutoff / cmp.Or(b.Rate, 2); !(edges[i] > 0 && edges[i] < 1) || b.Rate < 0 {
			graph.Fail(tiles.ErrValue, "a cutoff must lie between 0 and half of the rate, %g, and %g does not", cmp.Or(b.Rate, 2)/2, cutoff)
		}
		if i > 0 && edges[i] <= edges[i-1] {
			graph.Fail(tiles.ErrValue, "the cutoffs must be strictly increasing")
		}
	}
	return edges
}

// passesZero reports whether the filter keeps a constant. It has up to so many cutoffs if it is of a band.
func (b Band) passesZero(most int) bool {
	switch kind, count := cmp.Or(b.Kind, "lowpass"), len(b.Cutoffs); {
	case !slices.Contains([]string{"lowpass", "highpass", "bandpass", "bandstop"}, kind):
		graph.Fail(tiles.ErrValue, "a filter is lowpass, highpass, bandpass or bandstop, not '%s'", kind)
	case kind[0] == 'b' && (count < 2 || count > most), kind[0] != 'b' && count != 1:
		graph.Fail(tiles.ErrValue, "a %s filter cannot have %d cutoffs", kind, count)
	}
	return b.Kind != "highpass" && b.Kind != "bandpass"
}

// FIR is SciPy's firwin: the ideal response, cut to so many taps by a window. Unless unscaled, it has a gain of 1 in its first band.
func FIR(taps int, b Band, w Window, unscaled bool) *node {
	edges := b.edges()
	if b.passesZero(math.MaxInt) {
		edges = slices.Insert(edges, 0, 0)
	}
	if len(edges)%2 != 0 {
		if edges = append(edges, 1); taps%2 == 0 {
			graph.Fail(tiles.ErrValue, "A filter with an even number of coefficients must have zero response at the Nyquist frequency.")
		}
	}
	centre := (edges[0] + edges[1]) / 2
	if edges[0] == 0 {
		centre = 0
	} else if edges[1] == 1 {
		centre = 1
	}
	window := w.Array(taps, false)
	ideal, wave := make([]float64, taps), make([]float64, taps)
	for i := range (taps + 1) / 2 {
		angle := math.Pi * (float64(i) - float64(taps-1)/2)
		for band := range slices.Chunk(edges, 2) {
			if angle == 0 {
				ideal[i] += band[1] - band[0]
			} else {
				ideal[i] += (math.Sin(band[1]*angle) - math.Sin(band[0]*angle)) / angle
			}
		}
		wave[i] = math.Cos(angle * centre)
		ideal[taps-1-i], wave[taps-1-i] = ideal[i], wave[i]
	}
	weights := ops.Mul(window, vector(ideal))
	if unscaled {
		return weights
	}
	return ops.Div(weights, ops.Sum(ops.Mul(weights, vector(wave)), 0))
}

// IIR is a Butterworth filter or, with a Ripple in decibels, Chebyshev's of the first kind.
type IIR struct {
	Band
	Order  int
	Ripple float64
}

// A rational is a gain times the product of some z - zero, over that of some z - pole.
type rational struct {
	zeros, poles []complex128
	gain         float64
}

// prototype is the analog lowpass filter whose cutoff is 1.
func (f IIR) prototype() rational {
	const highest = 500
	if f.Order < 0 || f.Order > highest || !(f.Ripple >= 0) {
		graph.Fail(tiles.ErrValue, "a filter's order must be from 0 to %d, and its ripple must not be negative", highest)
	}
	r, excess := rational{gain: 1}, math.Pow(10, f.Ripple/10)-1
	for m := 1 - f.Order; m < f.Order; m += 2 {
		angle := math.Pi * float64(m) / float64(2*f.Order)
		pole := -cmplx.Rect(1, angle)
		if f.Ripple > 0 {
			pole = -cmplx.Sinh(complex(math.Asinh(1/math.Sqrt(excess))/float64(f.Order), angle))
		}
		r.poles = append(r.poles, pole)
	}
	if f.Ripple > 0 {
		if r.gain = real(productAt(0, r.poles)); f.Order%2 == 0 {
			r.gain /= math.Sqrt(1 + excess)
		}
	}
	return r
}

func productAt(z complex128, roots []complex128) complex128 {
	product := 1 + 0i
	for _, root := range roots {
		product *= z - root
	}
	return product
}

func (f IIR) digital() rational {
	const twiceRate = 4
	r, edges, passesZero := f.prototype(), f.edges(), f.passesZero(2)
	for i, edge := range edges {
		edges[i] = twiceRate * math.Tan(math.Pi*edge/2)
	}
	width, isBand := edges[0], len(edges) == 2
	if isBand {
		width = edges[1] - edges[0]
	}
	inverted := passesZero == isBand
	if inverted {
		r.zeros, r.gain = make([]complex128, f.Order), r.gain/real(productAt(0, r.poles))
	} else {
		r.gain *= math.Pow(width, float64(f.Order))
	}
	for i, pole := range r.poles {
		if r.poles[i] = pole * complex(width, 0); inverted {
			r.poles[i] = complex(width, 0) / pole
		}
	}
	if isBand {
		if r.zeros, r.poles = split(r.zeros, edges), split(r.poles, edges); !inverted {
			r.zeros = make([]complex128, f.Order)
		}
	}
	// This is the bilinear transform. It takes the zeros at infinity to -1.
	r.gain *= real(productAt(twiceRate, r.zeros) / productAt(twiceRate, r.poles))
	for _, roots := range [][]complex128{r.zeros, r.poles} {
		for i, s := range roots {
			roots[i] = (twiceRate + s) / (twiceRate - s)
		}
	}
	r.zeros = append(r.zeros, slices.Repeat([]complex128{-1}, len(r.poles)-len(r.zeros))...)
	return r
}

// split moves each root to both sides of a band's centre.
func split(roots []complex128, edges []float64) []complex128 {
	both := make([]complex128, 2*len(roots))
	for i, root := range roots {
		offset := cmplx.Sqrt(root*root/4 - complex(edges[0]*edges[1], 0))
		both[i], both[len(roots)+i] = root/2+offset, root/2-offset
	}
	return both
}

// polynomial has the real parts of the coefficients, highest first, times a gain.
func polynomial(gain float64, roots ...complex128) []float64 {
	terms := make([]complex128, len(roots)+1)
	terms[0] = 1
	for i, root := range roots {
		for j := i + 1; j > 0; j-- {
			terms[j] -= root * terms[j-1]
		}
	}
	reals := make([]float64, len(terms))
	for i, term := range terms {
		reals[i] = gain * real(term)
	}
	return reals
}

// Factors are the zeros, the poles and the gain.
func (f IIR) Factors() []*node {
	r := f.digital()
	zeros := graph.FromDense(tiles.Wrap(r.zeros, len(r.zeros)))
	if len(f.Cutoffs) == 1 {
		zeros = ops.Real(zeros)
	}
	return []*node{zeros, graph.FromDense(tiles.Wrap(r.poles, len(r.poles))), ops.Float(r.gain)}
}

// Coefficients are the numerator and the denominator.
func (f IIR) Coefficients() []*node {
	r := f.digital()
	return []*node{vector(polynomial(r.gain, r.zeros...)), vector(polynomial(1, r.poles...))}
}

// Sections has a row for each pair of poles, with the zeros nearest to them. Those closest to the unit circle come last.
func (f IIR) Sections() *node {
	r := f.digital()
	for len(r.poles)%2 != 0 || len(r.poles) == 0 {
		r.zeros, r.poles = append(r.zeros, 0), append(r.poles, 0)
	}
	zeros, poles := upperRoots(r.zeros), upperRoots(r.poles)
	var rows []float64
	for len(poles) > 0 {
		below, gain := takePair(&poles, func(p complex128) float64 { return math.Abs(1 - cmplx.Abs(p)) }), 1.0
		above := takePair(&zeros, func(z complex128) float64 { return cmplx.Abs(z - below[0]) })
		if len(poles) == 0 {
			gain = r.gain
		}
		rows = slices.Concat(polynomial(gain, above...), polynomial(1, below...), rows)
	}
	return graph.Reshape(vector(rows), []int{len(rows) / sectionLength, sectionLength})
}

// upperRoots has one of each conjugate pair, and then the real roots, both in order.
func upperRoots(roots []complex128) []complex128 {
	var pairs, reals []complex128
	for _, z := range slices.SortedFunc(slices.Values(roots), func(x, y complex128) int { return cmp.Compare(real(x), real(y)) }) {
		if math.Abs(imag(z)) <= 100*0x1p-52*cmplx.Abs(z) {
			reals = append(reals, complex(real(z), 0))
		} else if imag(z) > 0 {
			pairs = append(pairs, z)
		}
	}
	return append(pairs, reals...)
}

// takePair removes the nearest root. It goes with its conjugate or, if it is real, with the next nearest that is.
func takePair(roots *[]complex128, distance func(complex128) float64) []complex128 {
	take := func(among []complex128) complex128 {
		if len(among) == 0 {
			graph.Fail(tiles.ErrValue, "the filter's order is too high for its band")
		}
		best := slices.MinFunc(among, func(x, y complex128) int { return cmp.Compare(distance(x), distance(y)) })
		at := max(slices.Index(*roots, best), 0)
		*roots = slices.Delete(*roots, at, at+1)
		return best
	}
	first := take(*roots)
	if imag(first) != 0 {
		return []complex128{first, cmplx.Conj(first)}
	}
	return []complex128{first, take(slices.DeleteFunc(slices.Clone(*roots), func(z complex128) bool { return imag(z) != 0 }))}
}
