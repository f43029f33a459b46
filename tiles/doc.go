// Package tiles holds one tile's data, and the maths on it.
//
// A [Grid] divides an array's index space into rectangles, each an [Extent],
// that cover every element exactly once. A [Dense] holds the elements of one
// rectangle in row-major order. A [Kernel] computes the tiles of one node of a
// planned program.
//
// Grids and kernels are immutable and safe for concurrent use. They choose no
// workers and keep no tiles: packages plans and actors do that.
//
// # Mistakes in a call
//
// A Dense is a Go slice with a shape, and treats its caller as a slice does: a negative
// length, an index out of range or the wrong element type panics. Packages expr, format
// and actors check what comes from users and files, and return errors.
//
// # Seams
//
// Programs that use troupe need [DType], [Dense], [Extent], [Grid] and the errors. The rest
// are seams, through which packages plans and actors reach the kernels. Any release may change them.
package tiles
