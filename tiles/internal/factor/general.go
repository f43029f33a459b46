package factor

import (
	"fmt"
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/lapack"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// EigRoom is the room that [Eig] needs.
func EigRoom[T Scalar](n int) int {
	if isComplex[T]() {
		return 3*padded(n*n) + 2*padded(n) + productRoom[T](n, n, n)
	}
	return 2*padded(n*n) + 2*padded(n) + 3*workFor(n)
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
	if n := a.Rows; isComplex[T]() {
		converged = complexEig(out, packed(reinterpret[complex128](a.Data), n, n), roomOf[complex128](room))
	} else {
		converged = realEig(out, packed(flat(a.Data), n, n), roomOf[float64](room))
	}
	if !converged {
		return fmt.Errorf("%w: Eigenvalues did not converge", nd.ErrLinAlg)
	}
	scaleByPower(flat(out[:a.Rows]), exponent)
	return nil
}

func realEig(out []complex128, a reals, room Room[float64]) bool {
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

func complexEig(out []complex128, a Matrix[complex128], room Room[complex128]) bool {
	n := a.Rows
	s := schur{t: room.matrix(n, n), z: room.identity(n, n), spare: [2][]complex128{room.take(n), room.take(n)}}
	origins, scales := balance(a, flat(s.t.Data))
	for i, from := range origins {
		for j := range n {
			s.t.row(i)[j] = a.at(from, origins[j]) * complex(scales[j]/scales[i], 0)
		}
	}
	if len(out) == n {
		s.z.Cols = 0
	}
	if s.reduce(); !s.iterate() {
		return false
	}
	for i := range n {
		out[i] = s.t.at(i, i)
	}
	if len(out) == n {
		return true
	}
	s.triangleVectors(a)
	room.multiply(s.t, a, s.z, false)
	for j := range n {
		vector := a.row(j)
		for i, x := range s.t.row(j) {
			vector[origins[i]] = x * complex(scales[i], 0)
		}
		standardise(vector)
	}
	a.transposed().copyTo(out[n:])
	return true
}

// balance finds the order and the scales that give a's rows the sizes of its columns, which keeps rounding small.
func balance(a Matrix[complex128], spare []float64) (origins []int, scales []float64) {
	n := a.Rows
	for i, x := range a.Data {
		spare[i] = cmplx.Abs(x)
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
	top := 0
	for i, x := range vector {
		if cmplx.Abs(x) > cmplx.Abs(vector[top]) {
			top = i
		}
	}
	divide(vector, vector[top])
	vector[top] = 1
	divide(flat(vector), norm(flat(vector)))
}

// schur turns a matrix t into an upper triangle by unitary similarities, which it gathers
// in the rows of z. If z has no columns, only the triangle's diagonal is right.
type schur struct {
	t, z  Matrix[complex128]
	spare [2][]complex128
}

// reduce clears all that lies more than one place below the diagonal.
func (s *schur) reduce() {
	n := s.t.Rows
	for j := range n - 1 {
		column := s.t.rows(j+1, n).columns(j, j+1)
		v := column.copyTo(s.spare[0]).Data
		top, tau := reflection(v)
		for i := range v {
			column.row(i)[0] = 0
		}
		column.row(0)[0] = fromReal[complex128](top)
		s.reflectRows(s.t.square(j+1, n), v, conj(tau))
		for i := range n {
			row := s.t.row(i)[j+1:]
			conjugate(row)
			addScaled(row, -conj(tau)*inner(v, row), v)
			conjugate(row)
		}
		conjugate(v)
		s.reflectRows(s.z.rows(j+1, n), v, tau)
	}
}

// reflectRows multiplies m by I - tau·v·vᴴ from the left.
func (s *schur) reflectRows(m Matrix[complex128], v []complex128, tau complex128) {
	sum := s.spare[1][:m.Cols]
	clear(sum)
	for i, x := range v {
		addScaled(sum, conj(x), m.row(i))
	}
	for i, x := range v {
		addScaled(m.row(i), -tau*x, sum)
	}
}

// iterate is the QR algorithm, with one shift at a time.
func (s *schur) iterate() bool {
	const patience = 300
	for last, tries := s.t.Rows-1, 0; last > 0; {
		first := last
		for first > 0 && !s.splitsAt(first) {
			first--
		}
		switch tries++; {
		case first == last:
			last, tries = last-1, 0
		case tries > patience:
			return false
		case tries%10 == 0: // the usual shift can cycle, as it does for a permutation
			s.sweep(first, last, s.t.at(last, last)+complex(0.75*roughSize(s.t.at(last, last-1)), 0))
		default:
			s.sweep(first, last, s.shift(last))
		}
	}
	return true
}

// splitsAt clears the element before the diagonal in row i, if it is negligible.
func (s *schur) splitsAt(i int) bool {
	near := roughSize(s.t.at(i-1, i-1)) + roughSize(s.t.at(i, i))
	if near == 0 && i > 1 {
		near = roughSize(s.t.at(i-1, i-2))
	}
	if roughSize(s.t.at(i, i-1)) > max(epsilon*near, subnormalRisk) {
		return false
	}
	s.t.row(i)[i-1] = 0
	return true
}

// shift is the eigenvalue of the last 2 × 2 block that is nearer to its last element.
func (s *schur) shift(last int) complex128 {
	corner := s.t.at(last, last)
	half, link := (s.t.at(last-1, last-1)-corner)/2, cmplx.Sqrt(s.t.at(last-1, last))*cmplx.Sqrt(s.t.at(last, last-1))
	if link == 0 {
		return corner
	}
	size := complex(max(roughSize(half), roughSize(link)), 0)
	root := size * cmplx.Sqrt(half/size*(half/size)+link/size*(link/size))
	if real(half)*real(root)+imag(half)*imag(root) < 0 {
		root = -root
	}
	return corner - link*(link/(half+root))
}

// sweep is one step on the block from first to last: the QR factors of the shifted block, multiplied in the other order.
func (s *schur) sweep(first, last int, shift complex128) {
	top, end := 0, s.t.Cols
	if s.z.Cols == 0 {
		top, end = first, last+1
	}
	s.t.row(first)[first] -= shift
	cosines, sines := flat(s.spare[0]), s.spare[1]
	for i := first; i < last; i++ {
		upper, lower := s.t.row(i)[i:end], s.t.row(i + 1)[i:end]
		lower[1] -= shift
		cosines[i], sines[i] = rotation(upper[0], lower[0])
		rotateRows(upper, lower, cosines[i], sines[i])
		rotateRows(s.z.row(i), s.z.row(i+1), cosines[i], conj(sines[i]))
		lower[0] = 0
	}
	// Each rotation of a row waits for the one before, so a band of rows goes through them together.
	const band = 8
	for lo := top; lo <= last; lo += band {
		for j := max(lo-1, first); j < last; j++ {
			rotateColumns(s.t.rows(lo, min(lo+band, j+2)), j, cosines[j], conj(sines[j]))
		}
	}
	for i := first; i <= last; i++ {
		s.t.row(i)[i] += shift
	}
}

// rotation finds the unitary [c s; -s̄ c] that takes (x, y) to a multiple of (1, 0).
func rotation(x, y complex128) (c float64, s complex128) {
	size := cmplx.Abs(x)
	if size < subnormalRisk {
		return 0, 1
	}
	length := math.Hypot(size, cmplx.Abs(y))
	return size / length, complex(real(x)/size, imag(x)/size) * complex(real(y)/length, -imag(y)/length)
}

func rotated(x, y complex128, c float64, s complex128) (complex128, complex128) {
	return complex(c*real(x), c*imag(x)) + s*y, complex(c*real(y), c*imag(y)) - complex(real(s), -imag(s))*x
}

func rotateRows(x, y []complex128, c float64, s complex128) {
	y = y[:len(x)]
	for i := range x {
		x[i], y[i] = rotated(x[i], y[i], c, s)
	}
}

// rotateColumns turns column j with the next.
func rotateColumns(m Matrix[complex128], j int, c float64, s complex128) {
	for i, at := 0, m.Offset+j; i < m.Rows; i, at = i+1, at+m.Down {
		pair := (*[2]complex128)(m.Data[at:])
		pair[0], pair[1] = rotated(pair[0], pair[1], c, s)
	}
}

// triangleVectors puts the triangle's eigenvectors in the rows of a matrix.
func (s *schur) triangleVectors(vectors Matrix[complex128]) {
	const tooLarge = 0x1p400
	clear(vectors.Data)
	for j := range s.t.Rows {
		conjugate(s.t.row(j)[j+1:])
	}
	for j := range s.t.Rows {
		x, value := vectors.row(j)[:j+1], s.t.at(j, j)
		x[j] = 1
		for i := j - 1; i >= 0; i-- {
			gap := value - s.t.at(i, i)
			if least := max(epsilon*roughSize(value), 1/tooLarge); roughSize(gap) < least {
				gap = complex(-least, 0) // a repeated value
			}
			if x[i] = inner(s.t.row(i)[i+1:j+1], x[i+1:]) / gap; roughSize(x[i]) > tooLarge {
				divide(flat(x), roughSize(x[i]))
			}
		}
	}
}
