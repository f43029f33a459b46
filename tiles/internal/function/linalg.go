package function

import (
	"github.com/troupe-array/troupe/tiles/internal/factor"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// factoring is a function of one float64 matrix of a batch, or of two.
type factoring func(out []float64, m [2]factor.Matrix, room factor.Room) error

// bindMatrices applies a function along the last two axes of some arguments. It needs
// room for a number of words, given the shapes of their matrices.
func bindMatrices(spec Spec, args, ints int, words func(a, b []int) int, run factoring) (Func, error) {
	if err := spec.check(args, ints); err != nil {
		return Func{}, err
	}
	axes := len(spec.Args[0].Shape) - 2
	scratch := 8 * words(spec.Args[0].Shape[axes:], spec.Args[args-1].Shape[axes:])
	return Func{Scratch: func(*Block) int { return scratch }, Run: func(b *Block) (err error) {
		var m [2]factor.Matrix
		for j, v := range b.Args {
			m[j] = factor.Matrix{
				Data: nd.As[float64](v.Data), Rows: v.Shape[axes], Cols: v.Shape[axes+1],
				Down: v.Strides[axes], Across: v.Strides[axes+1],
			}
		}
		eachItem(b, axes, func(out []byte, at place) {
			if m[0].Offset, m[1].Offset = at[0], at[1]; err == nil {
				err = run(nd.As[float64](out), m, nd.As[float64](b.Scratch))
			}
		})
		return err
	}}, nil
}

func triangularRoom(a, b []int) int { return factor.TriangularRoom(a[0], b[1]) }

func bindSolve(spec Spec) (Func, error) {
	return bindMatrices(spec, 2, 0, triangularRoom, func(out []float64, m [2]factor.Matrix, room factor.Room) error {
		return factor.Solve(out, m[0], m[1], room)
	})
}

// bindDeterminant gives the value, its sign and its logarithm.
func bindDeterminant(spec Spec) (Func, error) {
	return bindMatrices(spec, 1, 0, triangularRoom, func(out []float64, m [2]factor.Matrix, room factor.Room) error {
		out[0], out[1], out[2] = factor.Determinant(m[0], room)
		return nil
	})
}

func bindCholesky(spec Spec) (Func, error) {
	return bindMatrices(spec, 1, 0, triangularRoom, func(out []float64, m [2]factor.Matrix, room factor.Room) error {
		return factor.Cholesky(out, m[0], room)
	})
}

func bindR(spec Spec) (Func, error) {
	words := func(a, _ []int) int { return factor.QRRoom(a[0], a[1], 0) }
	return bindMatrices(spec, 1, 0, words, func(out []float64, m [2]factor.Matrix, room factor.Room) error {
		factor.R(out, m[0], room)
		return nil
	})
}

// bindQ gives Ints[0] columns.
func bindQ(spec Spec) (Func, error) {
	words := func(a, _ []int) int { return factor.QRRoom(a[0], a[1], spec.param(0)) }
	return bindMatrices(spec, 1, 1, words, func(out []float64, m [2]factor.Matrix, room factor.Room) error {
		factor.Q(out, m[0], spec.param(0), room)
		return nil
	})
}

// bindEigh reads the upper triangle if Ints[0] is set. Its results lie end to end.
func bindEigh(spec Spec) (Func, error) {
	words := func(a, _ []int) int { return factor.EighRoom(a[0], spec.Out.Shape[len(spec.Out.Shape)-1] > a[0]) }
	return bindMatrices(spec, 1, 1, words, func(out []float64, m [2]factor.Matrix, room factor.Room) error {
		return factor.Eigh(out, m[0], spec.param(0) != 0, room)
	})
}

// bindSVD gives the values, Ints[0] columns of u and Ints[1] rows of vᵀ, end to end.
func bindSVD(spec Spec) (Func, error) {
	words := func(a, _ []int) int { return factor.SVDRoom(a[0], a[1], spec.param(0), spec.param(1)) }
	return bindMatrices(spec, 1, 2, words, func(out []float64, m [2]factor.Matrix, room factor.Room) error {
		return factor.SVD(out, m[0], spec.param(0), spec.param(1), room)
	})
}
