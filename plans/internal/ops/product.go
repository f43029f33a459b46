package ops

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// MatMul is a @ b.
func MatMul(a, b *Node) *Node {
	for i, x := range []*Node{a, b} {
		if x.Rank() == 0 {
			graph.Fail(tiles.ErrValue, "matmul: Input operand %d does not have enough dimensions (has 0, requires 1)", i)
		}
	}
	left, right := AtLeast(a, 2), b
	if b.Rank() == 1 {
		right = ExpandDims(b, 1)
	}
	if k, other := left.Shape[left.Rank()-1], right.Shape[right.Rank()-2]; k != other {
		graph.Fail(tiles.ErrValue, "matmul: Input operand 1 has a mismatch in its core dimension 0, "+
			"with shapes %s and %s (size %d is different from %d)", graph.ShapeString(a.Shape), graph.ShapeString(b.Shape), other, k)
	}
	if a.Rank() == 1 && b.Rank() == 1 && a.Size() > 1 {
		return sumOfProducts(a, b)
	}
	vectors := []int{}
	if a.Rank() == 1 {
		vectors = append(vectors, -2)
	}
	if b.Rank() == 1 {
		vectors = append(vectors, -1)
	}
	return Squeeze(contract(left, right), vectors)
}

// sumOfProducts multiplies two arrays of one shape element by element, and gives a scalar.
func sumOfProducts(a, b *Node) *Node {
	if x, y := a.OrderedBehind(), b.OrderedBehind(); slices.Equal(x.Shape, y.Shape) {
		a, b = x, y // flattening them would cost a copy
	}
	// With no view in between, the maps that make the operands join the sum's loop.
	a, b, t := factors(a, b)
	all := Axes(nil, a.Rank())
	return Squeeze(Cast(graph.Reduce("sum", Mul(a, b), all), t), all)
}

// factors converts a product's operands to the dtype that it sums in, and gives the result's.
func factors(a, b *Node) (left, right *Node, result tiles.DType) {
	if result = ResultType(a, b); result.IsTime() {
		failTypes("matmul", result)
	}
	work := Widened(result)
	if result == tiles.Bool {
		// A sum of ones and zeros cannot round or wrap to zero.
		work = tiles.Float32
	}
	return Cast(a, work), Cast(b, work), result
}

// contract multiplies stacks of matrices of any dtype and size.
func contract(a, b *Node) *Node {
	symmetric := isLargeSymmetric(a, b)
	a, b, t := factors(a, b)
	rows, inner, columns := a.Shape[a.Rank()-2], a.Shape[a.Rank()-1], b.Shape[b.Rank()-1]
	switch {
	case a.Size() == 0 || b.Size() == 0:
		batch := graph.BroadcastShape(&Node{Shape: a.Shape[:a.Rank()-2]}, &Node{Shape: b.Shape[:b.Rank()-2]})
		return Zeros(t, append(batch, rows, columns))
	case symmetric:
		return Cast(timesOwnTranspose(a), t)
	case inner == 1:
		return Cast(Mul(a, b), t)
	case rows == 1 && columns == 1:
		products := Mul(a, SwapAxes(b, -1, -2))
		return Cast(graph.Reduce("sum", products, []int{products.Rank() - 1}), t)
	}
	return Cast(graph.Contract(a, b), t)
}

// Dot sums over the last axis of a, and the last but one of b, or its only one.
func Dot(a, b *Node) *Node {
	if a.Rank() == 0 || b.Rank() == 0 {
		return Mul(Strong(a), Strong(b))
	}
	i, j := a.Rank()-1, max(b.Rank()-2, 0)
	if a.Shape[i] != b.Shape[j] {
		graph.Fail(tiles.ErrValue, "shapes %s and %s not aligned: %d (dim %d) != %d (dim %d)",
			graph.ShapeString(a.Shape), graph.ShapeString(b.Shape), a.Shape[i], i, b.Shape[j], j)
	}
	if b.Rank() <= 2 {
		return MatMul(a, b)
	}
	return TensorDot(a, b, []int{i}, []int{j})
}

// Outer multiplies each element of a by each of b.
func Outer(a, b *Node) *Node { return Mul(ExpandDims(Ravel(a), 1), Ravel(b)) }

// TensorDot sums products over pairs of axes. The other axes of a, then those of b, remain.
func TensorDot(a, b *Node, axesA, axesB []int) *Node {
	axesA, axesB = Axes(append([]int{}, axesA...), a.Rank()), Axes(append([]int{}, axesB...), b.Rank())
	if !slices.Equal(Lengths(a, axesA), Lengths(b, axesB)) {
		graph.Fail(tiles.ErrValue, "shape-mismatch for sum: axes of lengths %s and %s",
			graph.ShapeString(Lengths(a, axesA)), graph.ShapeString(Lengths(b, axesB)))
	}
	restA, restB := OtherAxes(axesA, a.Rank()), OtherAxes(axesB, b.Rank())
	if len(restA)+len(restB) == 0 && a.Size() > 1 {
		return sumOfProducts(graph.Permute(Strong(a), axesA), graph.Permute(Strong(b), axesB))
	}
	product := contract(matrices(Strong(a), nil, restA, axesA), matrices(Strong(b), nil, axesB, restB))
	return graph.Reshape(product, slices.Concat(Lengths(a, restA), Lengths(b, restB)))
}

// matrices arranges x as a stack of matrices, whose rows and columns each merge some of its axes.
func matrices(x *Node, batch, rows, columns []int) *Node {
	shape := append(Lengths(x, batch), graph.Count(Lengths(x, rows)), graph.Count(Lengths(x, columns)))
	if len(rows) > 0 && len(columns) > 0 && columns[0] < rows[0] {
		// Merging axes in the order in which they lie moves no data, and a product takes either order.
		return SwapAxes(matrices(x, batch, columns, rows), -1, -2)
	}
	return graph.Reshape(graph.Permute(x, slices.Concat(batch, rows, columns)), shape)
}

// Inner sums the products over the last axis of each. With a scalar it only multiplies.
func Inner(a, b *Node) *Node {
	if a.Rank() == 0 || b.Rank() == 0 {
		return Mul(Strong(a), Strong(b))
	}
	return TensorDot(a, b, []int{-1}, []int{-1})
}

// VecDot is the dot products of the vectors along an axis, with those of a conjugated.
func VecDot(a, b *Node, axis int) *Node {
	a, b = MoveAxis(Conj(a), axis, -1), MoveAxis(b, axis, -1)
	// Einsum would stretch a vector of one element.
	if left, right := a.Shape[a.Rank()-1], b.Shape[b.Rank()-1]; left != right {
		graph.Fail(tiles.ErrValue, "vecdot: the vectors have lengths %d and %d, which must be equal", left, right)
	}
	return Einsum("...i,...i->...", []*Node{a, b})
}
