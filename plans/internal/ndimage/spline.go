package ndimage

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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

// beyond has, for each mode, the modes of pad by which the prefilter sees past an end, and by which the coefficients go on there.
var beyond = map[string]struct{ filter, pad string }{
	"constant": {"reflect", "reflect"}, "mirror": {"reflect", "reflect"}, "wrap": {"reflect", "reflect"},
	"reflect": {"symmetric", "symmetric"}, "grid-mirror": {"symmetric", "symmetric"}, "nearest": {"symmetric", "edge"},
	"grid-wrap": {"wrap", "wrap"}, "grid-constant": {"reflect", "constant"},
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

// prefiltered does without a recursion, which would need whole lines: 1/(1 - q) is (1 + q)(1 + q²)(1 + q⁴)…,
// so each pole is a few stencils of three points, which lie ever further apart and count ever less.
func (s Spline) prefiltered(x *node, axis int) *node {
	if s.Order < 2 || x.Shape[axis] == 1 {
		return x
	}
	var distances []int
	var weights []float64
	reach := 0
	for _, pole := range splinePoles[s.Order] {
		for distance, q := 1, pole; math.Abs(q) > 0x1p-54; distance, q = 2*distance, q*q {
			distances, weights, reach = append(distances, distance), append(weights, q/((1+q)*(1+q))), reach+distance
		}
	}
	x = s.padded(x, axis, reach, beyond[s.Mode].filter)
	for i, distance := range slices.Backward(distances) {
		part := func(k int) *node { return ops.Range(x, axis, k*distance, x.Shape[axis]-(2-k)*distance) }
		x = ops.Add(ops.Mul(part(1), ops.Float(1-2*weights[i])), ops.Mul(ops.Add(part(0), part(2)), ops.Float(weights[i])))
	}
	return x
}

func (s Spline) padded(x *node, axis, width int, mode string) *node {
	widths := make([][2]int, x.Rank())
	if widths[axis] = [2]int{width, width}; mode == "constant" {
		return ops.Pad(x, widths, mode, ops.Float(s.Fill))
	}
	return ops.Pad(x, widths, mode, nil)
}

// places are coordinates along one axis, moved so that each one's whole part is the index of the first coefficient
// that it reads. That index goes no further than from 0 to the limit.
type places struct {
	at    *node
	limit int
	// inside is nil, unless the mode gives the fill for what lies outside.
	inside *node
}

// along has x's coefficients along an axis, and the places of some coordinates once those are [Spline.extended].
func (s Spline) along(x *node, axis int, at *node) (*node, places) {
	if !s.Unfiltered && s.Order > 1 {
		if settled := 12; s.Mode == "nearest" || s.Mode == "grid-constant" { // the prefilter has no such mode
			x, at = s.padded(x, axis, settled, beyond[s.Mode].pad), ops.Add(at, ops.Int(settled))
		}
		x = s.prefiltered(x, axis)
	}
	length, margin := x.Shape[axis], s.Order+1
	p := places{limit: length + margin}
	if s.Mode == "constant" {
		p.inside = ops.Apply("logical_and", ops.Apply("greater_equal", at, ops.Int(0)), ops.Apply("less_equal", at, ops.Int(length-1)))
	}
	p.at = ops.Add(s.folded(at, length), ops.Float(float64(margin)-float64(s.Order-1)/2))
	return x, p
}

// extended goes on far enough for any point.
func (s Spline) extended(x *node, axis int) *node {
	return s.padded(x, axis, s.Order+1, beyond[s.Mode].pad)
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

// splinePieces has each coefficient's weight as a polynomial, highest power first, in the fraction
// of a place. It is de Boor's recurrence for knots that are 1 apart.
func splinePieces(order int) [][]float64 {
	pieces := [][]float64{{1}}
	for degree := 1; degree <= order; degree++ {
		next := make([][]float64, degree+1)
		for j := range next {
			next[j] = make([]float64, degree+1)
		}
		for j, piece := range pieces {
			for i, c := range piece { // these multiply by j+1 - x, and by x + degree-j-1
				next[j][i], next[j][i+1] = next[j][i]-c, next[j][i+1]+c*float64(j+1)
				next[j+1][i], next[j+1][i+1] = next[j+1][i]+c, next[j+1][i+1]+c*float64(degree-j-1)
			}
		}
		pieces = next
	}
	for _, piece := range pieces {
		floats.Scale(1/math.Gamma(float64(order+1)), piece)
	}
	return pieces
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
