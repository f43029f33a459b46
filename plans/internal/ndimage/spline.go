package ndimage

import (
	"cmp"
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// A Spline is the options that SciPy's interpolations share.
type Spline struct {
	Order int
	// Mode is "constant" if it is empty.
	Mode string
	Fill float64
	// Unfiltered takes the array for the spline's coefficients, which smooths it if the order is above 1.
	Unfiltered bool
	DType      tiles.DType
}

// beyond says, for each mode, how the prefilter sees past an end, and how the coefficients go on there.
var beyond = map[string]struct{ filter, pad string }{
	"constant": {"mirror", "reflect"}, "mirror": {"mirror", "reflect"}, "wrap": {"mirror", "reflect"},
	"reflect": {"reflect", "symmetric"}, "grid-mirror": {"reflect", "symmetric"}, "nearest": {"reflect", "edge"},
	"grid-wrap": {"wrap", "wrap"}, "grid-constant": {"mirror", "constant"},
}

func (s Spline) checked(x *node) Spline {
	s.Mode, s.DType = cmp.Or(s.Mode, "constant"), cmp.Or(s.DType, x.DType)
	switch _, known := beyond[s.Mode]; {
	case s.Order < 0 || s.Order >= len(splinePoles):
		graph.Fail(tiles.ErrValue, "spline order not supported; use 0 to 5")
	case !known:
		graph.Fail(tiles.ErrValue, "boundary mode '%s' is not supported; use constant, grid-constant, nearest, mirror, reflect, wrap or grid-wrap", s.Mode)
	case x.Rank() == 0 || x.Size() == 0:
		graph.Fail(tiles.ErrValue, "an array to interpolate must have an axis, and must not be empty")
	}
	return s
}

// splinePoles are those of the filter that undoes sampling a B-spline of each order.
var splinePoles = [][]float64{
	2: {math.Sqrt(8) - 3},
	3: {math.Sqrt(3) - 2},
	4: {-0.361341225900220177092, -0.0137254292973391213603},
	5: {-0.430575347099973791851, -0.0430962882032646538227},
}

// prefilterWeights is that filter's response, as far as it is above rounding. So tiles need a halo, and not whole lines.
func prefilterWeights(order int) []float64 {
	radius := int(math.Log(0x1p-54) / math.Log(-splinePoles[order][0]))
	weights := make([]float64, 4*radius+1)
	weights[2*radius] = 1
	for _, pole := range splinePoles[order] {
		for range 2 {
			previous := 0.0
			for i, w := range weights {
				previous = (1-pole)*w + pole*previous
				weights[i] = previous
			}
			slices.Reverse(weights)
		}
	}
	weights = weights[radius : 3*radius+1]
	for i := range radius { // exact symmetry halves the products
		weights[2*radius-i] = weights[i]
	}
	return weights
}

// Coefficients is SciPy's spline_filter along some axes, or all if those are nil.
func (s Spline) Coefficients(x *node, axes []int) *node {
	s.Mode, s.DType = cmp.Or(s.Mode, "mirror"), cmp.Or(s.DType, doubles(x).DType)
	s, x = s.checked(x), doubles(x)
	for _, axis := range ops.Axes(axes, x.Rank()) {
		x = s.prefiltered(x, axis)
	}
	return convert(x, s.DType)
}

func doubles(x *node) *node { return ops.Cast(x, ops.Promote(x.DType, tiles.Float64)) }

func (s Spline) prefiltered(x *node, axis int) *node {
	if s.Order < 2 || x.Shape[axis] == 1 {
		return x
	}
	weights := prefilterWeights(s.Order)
	return Options{Axes: []int{axis}, Modes: []string{beyond[s.Mode].filter}}.window(x, []int{len(weights)}).apply(x, weightedLine, 0, weights)
}

func (s Spline) padded(x *node, axis, width int) *node {
	widths, mode := make([][2]int, x.Rank()), beyond[s.Mode].pad
	if widths[axis] = [2]int{width, width}; mode == "constant" {
		return ops.Pad(x, widths, mode, ops.Float(s.Fill))
	}
	return ops.Pad(x, widths, mode, nil)
}

// taps say how to interpolate along one axis: the index of the first coefficient, and the weight of each from there on.
type taps struct {
	first   *node
	weights []*node
	// inside is nil, unless the mode gives the fill for what lies outside.
	inside *node
}

// along has x's coefficients along an axis, extended far enough for any taps, and the taps for some coordinates.
func (s Spline) along(x *node, axis int, at *node) (*node, taps) {
	if !s.Unfiltered && s.Order > 1 {
		if settled := 12; s.Mode == "nearest" || s.Mode == "grid-constant" { // the prefilter has no such mode
			x, at = s.padded(x, axis, settled), ops.Add(at, ops.Int(settled))
		}
		x = s.prefiltered(x, axis)
	}
	var t taps
	length, margin := x.Shape[axis], s.Order+1
	if s.Mode == "constant" {
		t.inside = ops.Apply("logical_and", ops.Apply("greater_equal", at, ops.Int(0)), ops.Apply("less_equal", at, ops.Int(length-1)))
	}
	if at = s.folded(at, length); s.Order%2 == 0 {
		at = ops.Add(at, ops.Float(0.5))
	}
	whole := ops.Apply("floor", at)
	// These two take a NaN to an end.
	first := ops.Apply("fmin", ops.Apply("fmax", ops.Add(whole, ops.Int(margin-s.Order/2)), ops.Int(0)), ops.Int(length+margin))
	t.first, t.weights = ops.Cast(first, tiles.Int64), splineWeights(ops.Sub(at, whole), s.Order)
	return s.padded(x, axis, margin), t
}

// folded brings coordinates to within a point of an axis, in the modes that repeat it.
func (s Spline) folded(at *node, length int) *node {
	n := float64(length)
	within := func(at *node, period float64) *node {
		return ops.Sub(at, ops.Mul(ops.Float(period), ops.Apply("floor", ops.Div(at, ops.Float(period)))))
	}
	// An end's mirror image is at a distance beyond it. Within that, nothing is turned.
	bounced := func(distance float64) *node {
		period := 2 * (n - 1 + 2*distance)
		turned := ops.Where(ops.Apply("less", at, ops.Int(0)), ops.Sub(ops.Float(-2*distance), at), at)
		turned = ops.Where(ops.Apply("less", turned, ops.Float(period)), turned, within(turned, period))
		return ops.Where(ops.Apply("less", turned, ops.Float(n)), turned, ops.Sub(ops.Float(period-2*distance), turned))
	}
	switch {
	case s.Mode == "constant" || s.Mode == "nearest" || s.Mode == "grid-constant":
		return at
	case length == 1:
		return ops.Zeros(tiles.Float64, at.Shape)
	case s.Mode == "mirror":
		return bounced(0)
	case s.Mode == "grid-wrap":
		return within(at, n)
	case s.Mode == "wrap": // its two ends are one point, and what lies before it comes to the last
		wrapped := ops.Where(ops.Apply("less", at, ops.Int(0)), ops.Sub(ops.Float(n-1), within(ops.Apply("negative", at), n-1)), at)
		return ops.Where(ops.Apply("greater", at, ops.Float(n-1)), within(at, n-1), wrapped)
	}
	return bounced(0.5)
}

// splineWeights is de Boor's recurrence for knots that are 1 apart.
func splineWeights(share *node, order int) []*node {
	weights := []*node{ops.Float(1)}
	for degree := 1; degree <= order; degree++ {
		next, scale := make([]*node, degree+1), ops.Float(1/float64(degree))
		for j, w := range weights {
			w = ops.Mul(w, scale)
			next[j] = sumOf(next[j], ops.Mul(w, ops.Sub(ops.Int(j+1), share)))
			next[j+1] = ops.Mul(w, ops.Add(share, ops.Int(degree-j-1)))
		}
		weights = next
	}
	return weights
}

// sumOf takes nil for no terms.
func sumOf(sum, term *node) *node {
	if sum == nil {
		return term
	}
	return ops.Add(sum, term)
}

// finished puts in the fill, and rounds and clips to an integer dtype.
func (s Spline) finished(y *node, inside []*node) *node {
	for _, mask := range inside {
		y = ops.Where(mask, y, ops.Float(s.Fill))
	}
	if kind := s.DType.Kind(); kind == 'i' || kind == 'u' {
		least, end := 0.0, math.Ldexp(1, 8*s.DType.Size())
		if kind == 'i' {
			least, end = -end/2, end/2
		}
		y = ops.Clip(ops.Add(y, ops.Apply("copysign", ops.Float(0.5), y)), ops.Float(least), ops.Float(min(end-1, math.Nextafter(end, 0))))
	}
	return convert(y, s.DType)
}
