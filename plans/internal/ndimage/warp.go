package ndimage

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// lying shapes a vector to lie along one axis of so many.
func lying(vector *node, axis, rank int) *node {
	if vector.Rank() == 0 {
		return vector
	}
	return graph.Reshape(vector, calls.With(calls.Ones(rank), axis, vector.Size()))
}

// onGrid interpolates one axis at a time, at a vector of coordinates for each. Nil leaves an axis as it is.
func (s Spline) onGrid(x *node, coordinates []*node) *node {
	var inside []*node
	x = doubles(x)
	for axis, at := range coordinates {
		if at == nil && s.Unfiltered && s.Order > 1 {
			at = positions(x.Shape[axis])
		} else if at == nil {
			continue
		}
		coefficients, t := s.along(x, axis, at)
		x = nil
		for j, weight := range t.weights {
			x = sumOf(x, ops.Mul(ops.TakeWithin(coefficients, ops.Add(t.first, ops.Int(j)), axis), lying(weight, axis, len(coordinates))))
		}
		if t.inside != nil {
			inside = append(inside, lying(t.inside, axis, len(coordinates)))
		}
	}
	return s.finished(x, inside)
}

func positions(n int) *node {
	graph.CheckShape([]int{n})
	return ops.Cast(graph.Iota(n), tiles.Float64)
}

// atPoints interpolates x's first axes, at coordinates of one shape for each. That shape takes their place.
func (s Spline) atPoints(x *node, coordinates []*node) *node {
	const mostTaps = 6 * 6 * 6 * 6
	count, rest := len(coordinates), x.Shape[len(coordinates):]
	if math.Pow(float64(s.Order+1), float64(count)) > mostTaps {
		graph.Fail(tiles.ErrValue, "a spline of order %d over %d axes takes more than the limit of %d points; lower the order", s.Order, count, mostTaps)
	}
	spread := func(a *node) *node { return graph.Reshape(a, slices.Concat(a.Shape, calls.Ones(len(rest)))) }
	all := make([]taps, count)
	var inside []*node
	var first *node
	x = doubles(x)
	for axis, at := range coordinates {
		if x, all[axis] = s.along(x, axis, ops.Ravel(at)); all[axis].inside != nil {
			inside = append(inside, spread(all[axis].inside))
		}
		if first != nil {
			first = ops.Mul(first, ops.Int(x.Shape[axis]))
		}
		first = sumOf(first, all[axis].first)
	}
	flat := graph.Reshape(x, slices.Concat([]int{graph.Count(x.Shape[:count])}, rest))
	var blend func(axis, offset int) *node
	blend = func(axis, offset int) (sum *node) {
		if axis == count {
			return ops.TakeWithin(flat, ops.Add(first, ops.Int(offset)), 0)
		}
		for j, weight := range all[axis].weights {
			sum = sumOf(sum, ops.Mul(blend(axis+1, offset*x.Shape[axis]+j), spread(weight)))
		}
		return sum
	}
	return graph.Reshape(s.finished(blend(0, 0), inside), slices.Concat(coordinates[0].Shape, rest))
}

// MapCoordinates interpolates x at some points. The first axis of the coordinates runs over x's axes.
func (s Spline) MapCoordinates(x, coordinates *node) *node {
	ops.NeedReal("a coordinate", coordinates)
	if s = s.checked(x); coordinates.Rank() < 2 || coordinates.Shape[0] != x.Rank() {
		graph.Fail(tiles.ErrValue, "invalid shape for coordinate array: its first axis must have length %d, and another must follow", x.Rank())
	}
	each := make([]*node, x.Rank())
	for axis := range each {
		each[axis] = item(doubles(coordinates), axis)
	}
	return s.atPoints(x, each)
}

// item is x at some indices along its first axes.
func item(x *node, indices ...int) *node {
	for _, i := range indices {
		x = graph.Reshape(ops.Range(x, 0, i, i+1), x.Shape[1:])
	}
	return x
}

// Zoom scales each axis by a factor. The first and last points stay where they are or, with edges, their outer edges do.
func (s Spline) Zoom(x *node, factors []float64, edges bool) *node {
	s = s.checked(x)
	coordinates := make([]*node, x.Rank())
	for axis, factor := range perAxis(factors, x.Rank(), "zoom") {
		from := float64(x.Shape[axis])
		switch to := math.RoundToEven(from * factor); {
		case !(to >= 0 && to < 0x1p62):
			graph.Fail(tiles.ErrValue, "an axis of %g points cannot be zoomed by %g", from, factor)
		case to == from:
		case edges:
			coordinates[axis] = ops.Sub(ops.Mul(ops.Add(positions(int(to)), ops.Float(0.5)), ops.Float(from/to)), ops.Float(0.5))
		default:
			coordinates[axis] = ops.Mul(positions(int(to)), ops.Float((from-1)/max(to-1, 1)))
		}
	}
	return s.onGrid(x, coordinates)
}

// Shift moves x along each axis by a distance.
func (s Spline) Shift(x *node, distances []float64) *node {
	s = s.checked(x)
	coordinates := make([]*node, x.Rank())
	for axis, distance := range perAxis(distances, x.Rank(), "shift") {
		if distance != 0 {
			coordinates[axis] = ops.Sub(positions(x.Shape[axis]), ops.Float(distance))
		}
	}
	return s.onGrid(x, coordinates)
}

// Affine interpolates x at matrix @ index + offset, for each index of a shape, or of x's if that is nil.
// A vector is a diagonal matrix. One with another column has the offset there.
func (s Spline) Affine(x, matrix, offset *node, shape []int) *node {
	ops.NeedReal("an affine map", matrix, offset)
	s, matrix = s.checked(x), doubles(matrix)
	rank := x.Rank()
	if shape == nil {
		shape = x.Shape
	}
	if matrix.Rank() == 2 && matrix.Shape[1] == len(shape)+1 && (matrix.Shape[0] == rank || matrix.Shape[0] == rank+1) {
		if matrix.Shape[0] > rank {
			last := ops.Apply("equal", item(matrix, rank), item(ops.Eye(tiles.Float64, 1, len(shape)+1, len(shape)), 0))
			matrix = ops.Require(matrix, last, "the last row of a homogeneous matrix must be zeros and a final 1")
		}
		matrix = ops.Range(matrix, 0, 0, rank)
		matrix, offset = ops.Range(matrix, 1, 0, len(shape)), ops.Ravel(ops.Range(matrix, 1, len(shape), len(shape)+1))
	}
	offset = ops.BroadcastTo(doubles(offset), []int{rank})
	switch {
	case slices.Equal(matrix.Shape, []int{rank, len(shape)}) && len(shape) > 0:
		return s.atPoints(x, mapped(shape, rank, func(i, j int) *node { return item(matrix, i, j) }, func(i int) *node { return item(offset, i) }))
	case !slices.Equal(matrix.Shape, []int{rank}) || len(shape) != rank:
		graph.Fail(tiles.ErrValue, "a matrix of shape %s does not map %d axes to %d", graph.ShapeString(matrix.Shape), len(shape), rank)
	}
	coordinates := make([]*node, rank)
	for axis, n := range shape {
		coordinates[axis] = ops.Mul(ops.Add(positions(n), ops.Div(item(offset, axis), item(matrix, axis))), item(matrix, axis))
	}
	return s.onGrid(x, coordinates)
}

// mapped has so many coordinates for each index of a shape.
func mapped(shape []int, count int, matrix func(i, j int) *node, offset func(i int) *node) []*node {
	coordinates := make([]*node, count)
	for i := range coordinates {
		coordinates[i] = offset(i)
		for j, n := range shape {
			coordinates[i] = ops.Add(coordinates[i], ops.Mul(lying(positions(n), j, len(shape)), matrix(i, j)))
		}
	}
	return coordinates
}

// Rotate turns x about its centre in the plane of two axes. Unless it is cropped, the result holds all of x.
func (s Spline) Rotate(x *node, degrees float64, axes [2]int, cropped bool) *node {
	s = s.checked(x)
	plane := ops.Axes(axes[:], x.Rank())
	if slices.Sort(plane); math.IsInf(degrees, 0) || degrees != degrees {
		graph.Fail(tiles.ErrValue, "the angle must be finite")
	}
	quarters := math.Round(degrees / 90)
	sin, cos := math.Sincos((degrees - 90*quarters) * (math.Pi / 180))
	for range int(math.Mod(quarters, 4)+4) % 4 { // right angles are exact
		sin, cos = cos, -sin
	}
	turn, from := [2][2]float64{{cos, sin}, {-sin, cos}}, ops.Lengths(x, plane)
	to := slices.Clone(from)
	for i := 0; i < 2 && !cropped; i++ {
		to[i] = int(math.Abs(turn[i][0])*float64(from[0]) + math.Abs(turn[i][1])*float64(from[1]) + 0.5)
	}
	centre := func(n int) float64 { return float64(n-1) / 2 }
	coordinates := mapped(to, 2, func(i, j int) *node { return ops.Float(turn[i][j]) }, func(i int) *node {
		return ops.Float(centre(from[i]) - (turn[i][0]*centre(to[0]) + turn[i][1]*centre(to[1])))
	})
	return ops.MoveAxes(s.atPoints(ops.MoveAxes(x, plane, []int{0, 1}), coordinates), []int{0, 1}, plane)
}
