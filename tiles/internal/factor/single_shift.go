package factor

import (
	"math"
	"math/cmplx"
)

// singleShift is the QR algorithm for a small complex matrix. Its t and z are as in [multishift].
type singleShift struct {
	t, z  Matrix[complex128]
	spare [2][]complex128
}

func (s *singleShift) iterate() bool {
	const patience = 300
	for last, tries := s.t.Rows-1, 0; last > 0; {
		first := blockStart(&s.t, last)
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

// shift is the eigenvalue of the last 2 × 2 block that is nearer to its last element.
func (s *singleShift) shift(last int) complex128 {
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
func (s *singleShift) sweep(first, last int, shift complex128) {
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
