// Package fourier computes discrete Fourier transforms of any length, in O(n log n).
//
// All the arithmetic is done in panels. A panel holds as many transforms as a vector has lanes, with a vector of
// real parts and one of imaginary parts for each point, so a butterfly needs no shuffle. The lines of a batch go
// through panels side by side. A lone or long line is folded into a matrix, whose columns do, and then its rows.
// A length with a large prime factor becomes a convolution, by Bluestein's method.
//
// An inverse is the same transform with the two parts swapped. No line affects the bits of another.
//
// Seam: for the kernels and the planner. Programs use the transforms of package expr.
package fourier

//go:generate go run -C ../internal/asmgen ./fourier
