// Package gemm multiplies matrices on one thread.
package gemm

import "github.com/troupe-array/troupe/tiles/internal/nd"

// Piece is a 2-D strided view placed at (Row, Col) of a [Matrix].
type Piece struct {
	Row, Col int
	View     nd.View
}

// Matrix is an operand. Its pieces form a grid that covers it, in any order.
type Matrix struct {
	Rows, Cols int
	Pieces     []Piece
}

// Scratch is the number of bytes that [Multiply] needs for an (m×k)·(k×n) product, or any smaller one.
func Scratch(dtype nd.DType, m, n, k int) int { return 0 }

// Multiply sets c to a·b, or adds a·b to it. All three have one dtype, which is not float16.
// The columns of c are adjacent, and scratch is aligned to 64 bytes.
func Multiply(c nd.View, a, b Matrix, accumulate bool, scratch []byte) {
	switch c.DType {
	case nd.Float32:
		multiply[float32](c, a, b, accumulate)
	case nd.Float64:
		multiply[float64](c, a, b, accumulate)
	case nd.Int8, nd.Uint8, nd.Bool:
		multiply[uint8](c, a, b, accumulate)
	case nd.Int16, nd.Uint16:
		multiply[uint16](c, a, b, accumulate)
	case nd.Int32, nd.Uint32:
		multiply[uint32](c, a, b, accumulate)
	default:
		multiply[uint64](c, a, b, accumulate)
	}
}

func multiply[T uint8 | uint16 | uint32 | uint64 | float32 | float64](c nd.View, a, b Matrix, accumulate bool) {
	if a.Rows == 0 || b.Cols == 0 {
		return
	}
	for i := range a.Rows {
		row := nd.As[T](c.Data)[c.Offset+i*c.Strides[0]:][:b.Cols]
		if !accumulate {
			clear(row)
		}
		for k := range a.Cols {
			var x T
			for _, p := range a.Pieces {
				if v := p.View; i >= p.Row && i < p.Row+v.Shape[0] && k >= p.Col && k < p.Col+v.Shape[1] {
					x = nd.As[T](v.Data)[v.Offset+(i-p.Row)*v.Strides[0]+(k-p.Col)*v.Strides[1]]
				}
			}
			for _, p := range b.Pieces {
				if v := p.View; k >= p.Row && k < p.Row+v.Shape[0] {
					data, at := nd.As[T](v.Data), v.Offset+(k-p.Row)*v.Strides[0]
					for j := range v.Shape[1] {
						row[p.Col+j] += x * data[at+j*v.Strides[1]]
						if c.DType == nd.Bool {
							row[p.Col+j] = min(row[p.Col+j], 1)
						}
					}
				}
			}
		}
	}
}
