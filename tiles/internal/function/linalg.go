package function

import (
	"github.com/troupe-array/troupe/tiles/internal/factor"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// factoring is a function of one matrix of a batch, or of two.
type factoring[T factor.Scalar] struct {
	args, ints int
	// room is how many elements of scratch it needs, given the shapes of the matrices.
	room func(a, b []int) int
	run  func(out []T, m [2]factor.Matrix[T], room factor.Room[T]) error
}

// bindFactoring applies a function along the last two axes of float64 or complex128 arguments.
func bindFactoring(spec Spec) (Func, error) {
	if len(spec.Args) > 0 && spec.Args[0].DType == nd.Complex128 {
		return factoringFor[complex128](spec).bind(spec)
	}
	return factoringFor[float64](spec).bind(spec)
}

func (f factoring[T]) bind(spec Spec) (Func, error) {
	if err := spec.check(f.args, f.ints); err != nil {
		return Func{}, err
	}
	axes := len(spec.Args[0].Shape) - 2
	first, last := spec.Args[0].Shape[axes:], spec.Args[f.args-1].Shape[axes:]
	scratch := spec.Args[0].DType.Size() * (f.room(first, last) + factor.TeamRoom[T](first[0], first[1], last[1]))
	return Func{Scratch: func(*Block) int { return scratch }, Run: func(b *Block) (err error) {
		var m [2]factor.Matrix[T]
		for j, v := range b.Args {
			m[j] = factor.Matrix[T]{
				Data: nd.As[T](v.Data), Rows: v.Shape[axes], Cols: v.Shape[axes+1],
				Down: v.Strides[axes], Across: v.Strides[axes+1],
			}
		}
		room := factor.NewRoom(nd.As[T](b.Scratch), first[0], first[1], last[1], b.Divide)
		eachItem(b, axes, func(out []byte, at place) {
			if m[0].Offset, m[1].Offset = at[0], at[1]; err == nil {
				err = f.run(nd.As[T](out), m, room)
			}
		})
		return err
	}}, nil
}

// factoringFor is the function that spec names. Several results lie end to end.
func factoringFor[T factor.Scalar](spec Spec) factoring[T] {
	type (
		matrices = [2]factor.Matrix[T]
		room     = factor.Room[T]
	)
	f := factoring[T]{args: 1, room: func(a, b []int) int { return factor.TriangularRoom[T](a[0], b[1]) }}
	switch spec.Call.GetName() {
	case "solve":
		f.args, f.run = 2, func(out []T, m matrices, r room) error { return factor.Solve(out, m[0], m[1], r) }
	case "det": // the value, its sign and its logarithm
		f.run = func(out []T, m matrices, r room) error {
			out[0], out[1], out[2] = factor.Determinant(m[0], r)
			return nil
		}
	case "cholesky":
		f.run = func(out []T, m matrices, r room) error { return factor.Cholesky(out, m[0], r) }
	case "qr_r":
		f.room = func(a, _ []int) int { return factor.QRRoom[T](a[0], a[1], 0) }
		f.run = func(out []T, m matrices, r room) error {
			factor.R(out, m[0], r)
			return nil
		}
	case "qr_q": // Ints[0] columns
		f.ints, f.room = 1, func(a, _ []int) int { return factor.QRRoom[T](a[0], a[1], spec.param(0)) }
		f.run = func(out []T, m matrices, r room) error {
			factor.Q(out, m[0], spec.param(0), r)
			return nil
		}
	case "eigh": // of the upper triangle if Ints[0] is set
		f.ints, f.room = 1, func(a, _ []int) int { return factor.EighRoom[T](a[0], spec.Out.Shape[len(spec.Out.Shape)-1] > a[0]) }
		f.run = func(out []T, m matrices, r room) error { return factor.Eigh(out, m[0], spec.param(0) != 0, r) }
	case "eig": // whose results are complex for a real matrix too
		f.room = func(a, _ []int) int { return factor.EigRoom[T](a[0]) }
		f.run = func(out []T, m matrices, r room) error {
			return factor.Eig(nd.As[complex128](nd.BytesOf(out)), m[0], r)
		}
	case "svd": // the values, Ints[0] columns of u and Ints[1] rows of vᴴ
		f.ints, f.room = 2, func(a, _ []int) int { return factor.SVDRoom[T](a[0], a[1], spec.param(0), spec.param(1)) }
		f.run = func(out []T, m matrices, r room) error { return factor.SVD(out, m[0], spec.param(0), spec.param(1), r) }
	}
	return f
}
