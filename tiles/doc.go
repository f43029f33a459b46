// Package tiles holds one tile's data, and the maths on it.
//
// A [Grid] divides an array's index space into rectangles, each an [Extent],
// that cover every element exactly once. A [Dense] holds the elements of one
// rectangle in row-major order. A [Kernel] computes the tiles of one node of a
// planned program.
//
// Grids and kernels are immutable and safe for concurrent use. They choose no
// workers and keep no tiles: packages plans and actors do that.
package tiles
