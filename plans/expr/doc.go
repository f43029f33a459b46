// Package expr builds lazy arrays, with NumPy 2's values, dtypes, shapes and errors.
//
// An [Array] is an immutable expression. Building one computes nothing and reads
// no more than a file's header; a runtime of package actors evaluates it, tile by
// tile. Arrays are safe for concurrent use.
//
//	x := expr.Load("points.npy")
//	z := x.Sub(x.Mean(0)).Div(x.Std(0))
//	cov, err := rt.Glom(ctx, z.T().Dot(z))
//
// # Errors
//
// No function returns an error or panics on bad input. The error sticks to the
// array, and to every array made from it, until [Array.Err] or an evaluation returns
// it. It is a [*tiles.PlacedError] with the line of the call that failed, and wraps
// NumPy's class, such as [tiles.ErrValue].
//
// # Scalars
//
// [Int] and [Float] are weak, like Python's numbers: they take the dtype of the
// array they meet. [Scalar] has a dtype of its own, like NumPy's scalars.
//
// # Shapes that depend on data
//
// The shape of x.Index(mask) is known only once the mask is counted. Such an array
// stays lazy, and so does all that is built on it, but [Array.Shape] returns
// [ErrNotShapeable] and mistakes in later calls appear at evaluation.
//
// # Your own functions
//
// [Register] names a Go function, which [Map], [Array.ReduceTiles], [Shuffle],
// [OuterProduct], [Loop] and [Primitive] run on tiles. [Rewrite] changes a graph,
// and makes an optimizer pass of a rule.
//
// # Conventions
//
// A negative axis counts from the last. Where axes are variadic, none means all.
// Where an Array is optional, the zero Array leaves it out.
package expr
