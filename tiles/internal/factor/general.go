package factor

import (
	"fmt"

	"gonum.org/v1/gonum/lapack"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// singlyShifted is the order up to which NumPy's LAPACK takes one pair of shifts at a time. The same steps give its order and signs.
const singlyShifted = 75

// EigRoom is the room that [Eig] needs.
func EigRoom[T Scalar](n int) int {
	if n <= singlyShifted && !isComplex[T]() {
		return 2*padded(n*n) + 2*padded(n) + 3*workFor(n)
	}
	return 5*padded((n+1)*pitch(n+1)) + stepRoom[T](n) + 3*workFor(n)
}

// Eig gives any square matrix's eigenvalues. If out has room, a matrix follows with the eigenvectors
// as columns. Each has unit length, and if it is not real, its largest element is.
func Eig[T Scalar](out []complex128, a Matrix[T], room Room[T]) error {
	a = room.copyOf(a)
	exponent, finite := normalise(flat(a.Data))
	if !finite {
		return fmt.Errorf("%w: Array must not contain infs or NaNs", nd.ErrLinAlg)
	}
	var converged bool
	if n := a.Rows; n <= singlyShifted && !isComplex[T]() {
		converged = smallEig(out, packed(flat(a.Data), n, n), roomOf[float64](room))
	} else {
		converged = largeEig(out, a, room)
	}
	if !converged {
		return fmt.Errorf("%w: Eigenvalues did not converge", nd.ErrLinAlg)
	}
	scaleByPower(flat(out[:a.Rows]), exponent)
	return nil
}

func smallEig(out []complex128, a reals, room Room[float64]) bool {
	n, job := a.Rows, lapack.RightEVNone
	if len(out) > n {
		job = lapack.RightEVCompute
	}
	re, im, columns := room.take(n), room.take(n), room.matrix(n, n)
	if routines.Dgeev(lapack.LeftEVNone, job, n, a.Data, n, re, im, nil, 1, columns.Data, n, room.free, 3*workFor(n)) > 0 {
		return false
	}
	for j := range n {
		out[j] = complex(re[j], im[j])
	}
	// Two conjugate vectors are stored as the parts of the first.
	for at := range out[n:] {
		switch v := columns.Data; {
		case im[at%n] > 0:
			out[n+at] = complex(v[at], v[at+1])
		case im[at%n] < 0:
			out[n+at] = complex(v[at-1], -v[at])
		default:
			out[n+at] = complex(v[at], 0)
		}
	}
	return true
}

func largeEig[T Scalar](out []complex128, a Matrix[T], room Room[T]) bool {
	n := a.Rows
	t := room.bordered(n)
	origins, scales := balance(a, flat(room.free))
	for i, from := range origins {
		for j := range n {
			t.row(i)[j] = a.at(from, origins[j]) * fromReal[T](scales[j]/scales[i])
		}
	}
	z := hessenberg(t, &room)
	if len(out) == n {
		z.Cols = 0
	}
	if s := (multishift[T]{t, z, room}); !s.iterate() {
		return false
	}
	if diagonalValues(out[:n], t); len(out) == n {
		return true
	}
	triangleVectors(a, t, out[:n], room)
	room.multiply(t, a.transposed(), z, false)
	vectors := packed(reinterpret[complex128](room.free), n, n)
	for j, value := range out[:n] {
		vector, isPair := vectors.row(j), !isComplex[T]() && imag(value) != 0
		if isPair && imag(value) < 0 {
			vectors.rows(j, j+1).set(vectors.rows(j-1, j).conjugated())
			continue
		}
		for i, x := range t.row(j) {
			re, im := parts(x)
			if isPair {
				im = realPart(t.row(j + 1)[i])
			}
			vector[origins[i]] = complex(re*scales[i], im*scales[i])
		}
		standardise(vector)
	}
	vectors.transposed().copyTo(out[n:])
	return true
}

// balance finds the order and the scales that give a's rows the sizes of its columns, which keeps rounding small.
func balance[T Scalar](a Matrix[T], spare []float64) (origins []int, scales []float64) {
	n := a.Rows
	for i, x := range a.Data {
		spare[i] = roughSize(x)
	}
	origins, scales = make([]int, n), make([]float64, n)
	lo, hi := routines.Dgebal(lapack.PermuteScale, n, spare, n, scales)
	for i := range n {
		spare[i] = float64(i)
	}
	routines.Dgebak(lapack.Permute, lapack.EVRight, n, lo, hi, scales, 1, spare, 1)
	for i := range n {
		if origins[int(spare[i])] = i; i < lo || i > hi || lo == hi {
			scales[i] = 1
		}
	}
	return origins, scales
}

// standardise gives a vector unit length, and turns its largest element onto the positive axis.
func standardise(vector []complex128) {
	divide(flat(vector), largest(flat(vector)))
	top, most := 0, 0.0
	for i, x := range vector {
		if size := real(x)*real(x) + imag(x)*imag(x); size > most {
			top, most = i, size
		}
	}
	divide(vector, vector[top])
	vector[top] = 1
	divide(flat(vector), norm(flat(vector)))
}
