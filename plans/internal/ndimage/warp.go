package ndimage

import (
	"fmt"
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
		coefficients, p := s.along(x, axis, at)
		whole := ops.Apply("floor", p.at)
		// These two take a NaN to an end.
		first := ops.Cast(ops.Apply("fmin", ops.Apply("fmax", whole, ops.Int(0)), ops.Int(p.limit)), tiles.Int64)
		x = nil
		for j, piece := range splinePieces(s.Order) {
			term, weight := s.taken(coefficients, ops.Add(first, ops.Int(j)), axis), ops.Float(piece[0])
			for _, c := range piece[1:] {
				weight = ops.Add(ops.Mul(weight, ops.Sub(p.at, whole)), ops.Float(c))
			}
			if s.Order > 0 {
				term = ops.Mul(term, lying(weight, axis, len(coordinates)))
			}
			x = sumOf(x, term)
		}
		if p.inside != nil {
			inside = append(inside, lying(p.inside, axis, len(coordinates)))
		}
	}
	return s.finished(x, inside)
}

// taken picks from the extended coefficients. Where it can, it extends their indices instead, which copies nothing.
func (s Spline) taken(coefficients, indices *node, axis int) *node {
	if beyond[s.Mode].pad == "constant" || coefficients.Rank() == 1 {
		return ops.TakeWithin(s.extended(coefficients, axis), indices, axis)
	}
	return ops.TakeWithin(coefficients, ops.TakeWithin(s.extended(graph.Iota(coefficients.Shape[axis]), 0), indices, 0), axis)
}

func positions(n int) *node {
	graph.CheckShape([]int{n})
	return ops.Cast(graph.Iota(n), tiles.Float64)
}

// atPoints interpolates x's first axes, at coordinates of one shape for each. That shape takes their place.
func (s Spline) atPoints(x *node, coordinates []*node) *node {
	const mostTaps = 1 << 20
	count, points, rest := len(coordinates), coordinates[0].Shape, x.Shape[len(coordinates):]
	if math.Pow(float64(s.Order+1), float64(count)) > mostTaps {
		graph.Fail(tiles.ErrValue, "a spline of order %d over %d axes reads more than the limit of %d points; lower the order", s.Order, count, mostTaps)
	}
	var inside, args []*node
	var limits []int
	x = doubles(x)
	for axis, at := range coordinates {
		var p places
		if x, p = s.along(x, axis, at); p.inside != nil {
			inside = append(inside, graph.Reshape(p.inside, slices.Concat(points, calls.Ones(len(rest)))))
		}
		x, args, limits = s.extended(x, axis), append(args, p.at), append(limits, p.limit)
	}
	x = graph.Reshape(x, append(slices.Clone(x.Shape[:count]), graph.Count(rest)))
	y := ops.Partwise(x, func(part *node) *node {
		shape := append(slices.Clone(points), graph.Count(rest))
		if graph.Count(shape) == 0 {
			return ops.Zeros(tiles.Float64, shape)
		}
		return graph.Composite("spline", fmt.Sprint(s.Order, limits), tiles.Float64, shape, append([]*node{part}, args...), func(e graph.Expander, args []*node) *node {
			return s.bySlabs(args[0], args[1:], limits, e.TaskBytes()/2)
		})
	})
	return s.finished(graph.Reshape(y, slices.Concat(points, rest)), inside)
}

// bySlabs cuts the coefficients into overlapping slabs of some bytes, and adds up their answers.
func (s Spline) bySlabs(x *node, places []*node, limits []int, bytes int) *node {
	starts, rank := limits[0]+1, places[0].Rank()
	count := calls.CeilDiv(starts, max(bytes/(x.Bytes()/x.Shape[0])-s.Order, 1))
	hop := calls.CeilDiv(starts, count)
	x = ops.Pad(x, calls.With(make([][2]int, x.Rank()), 0, [2]int{0, count*hop - starts}), "constant", nil)
	slabs := ops.MoveAxis(graph.Slice(ops.Windows(x, hop+s.Order, 0), 0, 0, hop, count), -1, 1)
	slabs = graph.Hinted("slabs", slabs, graph.Hints{Tile: calls.With(slabs.Shape, 0, 1)})

	spans := calls.With(graph.All(slabs.Shape), 0, graph.Along(0))
	reads := []graph.Arg{{Node: slabs, Spans: calls.With(spans, len(spans)-1, graph.Along(rank+1))}}
	for _, at := range places {
		reads = append(reads, graph.Arg{Node: at, Spans: graph.Same(rank + 1)[1:]})
	}
	call := calls.Builtin("spline", append([]int{s.Order + 1, hop}, limits...)...)
	call.Floats = slices.Concat(splinePieces(s.Order)...)
	shape := slices.Concat([]int{count}, places[0].Shape, x.Shape[len(places):])
	cost := 20 + (40+4*math.Pow(float64(s.Order+1), float64(len(places))))/float64(count)
	return ops.Sum(graph.Call(call, tiles.Float64, shape, graph.Hints{Cost: cost}, reads...), 0)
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
