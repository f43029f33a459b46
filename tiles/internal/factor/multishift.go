package factor

import (
	"math"

	"gonum.org/v1/gonum/lapack"
)

// multishift is the QR algorithm of Braman, Byers and Mathias, which chases many small bulges together and deflates early.
// It turns a Hessenberg matrix t into an upper triangle, which if it is real has a 2 × 2 block for each pair of complex values.
// Each step is found in a window on the diagonal, and then applied to the rest as a product.
type multishift[T Scalar] struct {
	// t is [Room.bordered]. z gathers the steps in its rows. If it has no columns, only t's diagonal blocks come out right.
	t, z Matrix[T]
	room Room[T]
}

func (s *multishift[T]) iterate() bool {
	const whole, patience = 24, 8
	window := 4 + int(0.75*math.Sqrt(float64(s.t.Rows)))
	shifts := make([]complex128, window)
	for end, stalls := s.t.Rows, 0; end > 1; {
		first := blockStart(&s.t, end-1)
		// These shifts can cycle, as they do for a permutation.
		if end-first <= max(whole, window) || stalls > patience {
			if !s.finish(first, end) {
				return false
			}
			end, stalls = first, 0
			continue
		}
		kept := s.deflate(first, end, shifts)
		if end, stalls = end-(window-kept), stalls+1; kept < window {
			stalls = 0
		}
		if kept > window*3/4 {
			s.sweep(first, end, paired[T](shifts[window/4:kept]))
		}
	}
	return true
}

// blockStart is the first row of the block that ends with some row. It clears the negligible element before that block.
func blockStart[T Scalar](t *Matrix[T], last int) int {
	for i := last; i > 0; i-- {
		near := roughSize(t.at(i-1, i-1)) + roughSize(t.at(i, i))
		if near == 0 && i > 1 {
			near = roughSize(t.at(i-1, i-2))
		}
		if roughSize(t.at(i, i-1)) <= max(epsilon*near, subnormalRisk) {
			t.row(i)[i-1] = 0
			return i
		}
	}
	return 0
}

// triangularise does all the work on a block, and gathers it in u, which starts as an identity or has no columns.
func triangularise[T Scalar](t, u Matrix[T], room Room[T]) bool {
	n := t.Rows
	if isComplex[T]() {
		own := roomOf[complex128](room)
		s := singleShift{asMatrixOf[complex128](t), asMatrixOf[complex128](u), [2][]complex128{own.take(n), own.take(n)}}
		return s.iterate()
	}
	own, job := roomOf[float64](room), lapack.SchurOrig
	re, im := own.take(n), own.take(n)
	if u.Cols == 0 {
		job = lapack.SchurNone
	}
	left := routines.Dhseqr(lapack.EigenvaluesAndSchur, job, n, 0, n-1, flat(t.Data[t.Offset:]), t.Down, re, im, flat(u.Data), n, own.free, workFor(n))
	for i := range u.Cols {
		for j := range i {
			u.row(i)[j], u.row(j)[i] = u.at(j, i), u.at(i, j)
		}
	}
	return left == 0
}

// finish triangularises a block that has split from the rest.
func (s *multishift[T]) finish(first, end int) bool {
	if end-first == 1 {
		return true
	}
	room := s.room
	u := room.identity(end-first, min(end-first, s.z.Cols))
	converged := triangularise(s.t.square(first, end), u, room)
	s.transform(first, end, first, u, room)
	return converged
}

// transform applies to all beyond a window the step u, which has been taken within it. The window starts at lo, in the block from first up to end.
func (s *multishift[T]) transform(first, end, lo int, u Matrix[T], room Room[T]) {
	hi := lo + u.Rows
	if s.z.Cols > 0 {
		first, end = 0, s.t.Cols
	}
	right, above, gathered := s.t.rows(lo, hi).columns(hi, end), s.t.rows(first, lo).columns(lo, hi), s.z.rows(lo, hi)
	spare := room.take(u.Rows * s.t.Rows)
	room.multiply(right, u.conjugated(), right.copyTo(spare), false)
	room.multiply(above, above.copyTo(spare), u.transposed(), false)
	room.multiply(gathered, u, gathered.copyTo(spare), false)
}

// deflate triangularises a window at a block's end, which spreads the element before it over a column. Where that is
// negligible, values have converged. It gives the values of the window, and how many of them have not.
func (s *multishift[T]) deflate(first, end int, values []complex128) (kept int) {
	room, kept := s.room, len(values)
	top := end - kept
	t, u, spike := room.copyOf(s.t.square(top, end)), room.identity(kept, kept), s.t.at(top, top-1)
	converged := triangularise(t, u, room)
	for diagonalValues(values, t); converged && kept > 0; {
		size := 1
		if kept > 1 && t.at(kept-1, kept-2) != 0 {
			size = 2
		}
		if roughSize(spike)*max(roughSize(u.at(kept-1, 0)), roughSize(u.at(kept-size, 0))) > max(epsilon*roughSize(values[kept-1]), subnormalRisk) {
			break
		}
		kept -= size
	}
	if kept == len(values) {
		return kept
	}
	s.t.square(top, end).set(t)
	s.transform(first, end, top, u, room)
	s.t.row(top)[top-1] = 0
	for i := range kept {
		s.t.row(top + i)[top-1] = spike * conj(u.at(i, 0))
	}
	u = hessenberg(s.t.square(top-1, top+kept), &room)
	s.transform(first, end, top-1, u, room)
	return kept
}

// diagonalValues are the eigenvalues of a triangle. As in LAPACK, each 2 × 2 block has equal diagonal elements.
func diagonalValues[T Scalar](values []complex128, t Matrix[T]) {
	for i := range values {
		if values[i] = complex(parts(t.at(i, i))); i > 0 && t.at(i, i-1) != 0 {
			im := math.Sqrt(roughSize(t.at(i, i-1))) * math.Sqrt(roughSize(t.at(i-1, i)))
			values[i-1], values[i] = complex(real(values[i]), im), complex(real(values[i]), -im)
		}
	}
}

// paired takes shifts two at a time, from the last. For a real matrix, both are real or they are conjugates.
func paired[T Scalar](shifts []complex128) (pairs [][2]complex128) {
	waiting := -1
	for i := len(shifts) - 1; i >= 0; i-- {
		switch shift := shifts[i]; {
		case !isComplex[T]() && imag(shift) != 0:
			pairs, i = append(pairs, [2]complex128{shift, conj(shift)}), i-1
		case waiting < 0:
			waiting = i
		default:
			pairs, waiting = append(pairs, [2]complex128{shifts[waiting], shift}), -1
		}
	}
	return pairs
}

// sweep chases a bulge for each pair of shifts down a block, three rows apart.
func (s *multishift[T]) sweep(first, end int, pairs [][2]complex128) {
	train, stride := 3*(len(pairs)-1), max(2*len(pairs), 12)
	for front := first; front-train < end-1; front += stride {
		room, lo, hi := s.room, max(front-train, first), min(front+stride+2, end)
		u := room.identity(hi-lo+1, hi-lo+1).square(0, hi-lo)
		for b, pair := range pairs {
			from := max(front-3*b, first)
			for k := from; k < min(front+stride-3*b, end-1); k++ {
				r := s.bulge(k, k == first, pair)
				r.conjugated().mixRows(&s.t, k, k, hi)
				r.mixColumns(&s.t, k, lo, min(k+4, end))
				r.mixRows(&u, k-lo, from-lo, min(k+3+2*b, hi)-lo)
			}
		}
		s.transform(first, end, lo, u, room)
	}
}

// bulge is the reflection that moves a bulge on from row k, or else brings a new one in there.
func (s *multishift[T]) bulge(k int, isNew bool, shifts [2]complex128) shortReflection[T] {
	t, x := &s.t, (*[3]T)(s.room.free[len(s.room.free)-3:])
	if isNew {
		// This is the first column of the product of the two shifted matrices, scaled so that it does not overflow.
		at := func(i, j int) complex128 { return complex(parts(t.at(k+i, k+j))) }
		size := complex(roughSize(at(0, 0)-shifts[1])+roughSize(at(1, 0))+subnormalRisk, 0)
		below := at(1, 0) / size
		for i, z := range [...]complex128{
			(at(0, 0)-shifts[0])*((at(0, 0)-shifts[1])/size) + at(0, 1)*below, (at(0, 0) + at(1, 1) - shifts[0] - shifts[1]) * below, at(2, 1) * below,
		} {
			x[i] = fromParts[T](parts(z))
		}
	} else {
		*x = [3]T{t.at(k, k-1), t.at(k+1, k-1), t.at(k+2, k-1)}
	}
	top, tau := reflection(x[:])
	if !isNew {
		t.row(k)[k-1], t.row(k + 1)[k-1], t.row(k + 2)[k-1] = fromReal[T](top), 0, 0
	}
	return shortReflection[T]{tau, x[1], x[2]}
}

// A shortReflection is I - tau·v·vᴴ, where v is (1, second, third).
type shortReflection[T Scalar] struct{ tau, second, third T }

func (r shortReflection[T]) conjugated() shortReflection[T] {
	return shortReflection[T]{conj(r.tau), conj(r.second), conj(r.third)}
}

// mixRows multiplies three rows from k on by its transpose, in some columns.
func (r shortReflection[T]) mixRows(m *Matrix[T], k, lo, hi int) {
	tau, second, third, toSecond, toThird := r.tau, r.second, r.third, r.tau*conj(r.second), r.tau*conj(r.third)
	x := m.row(k)[lo:hi]
	y, z := m.row(k + 1)[lo:][:len(x)], m.row(k + 2)[lo:][:len(x)]
	for i, first := range x {
		sum := first + second*y[i] + third*z[i]
		x[i], y[i], z[i] = first-sum*tau, y[i]-sum*toSecond, z[i]-sum*toThird
	}
}

// mixColumns multiplies three columns from k on by it, in some rows.
func (r shortReflection[T]) mixColumns(m *Matrix[T], k, lo, hi int) {
	tau, second, third, toSecond, toThird := r.tau, r.second, r.third, r.tau*conj(r.second), r.tau*conj(r.third)
	for i, at, data, down := lo, m.Offset+lo*m.Down+k, m.Data, m.Down; i < hi; i, at = i+1, at+down {
		x := (*[3]T)(data[at : at+3])
		sum := x[0] + second*x[1] + third*x[2]
		x[0], x[1], x[2] = x[0]-sum*tau, x[1]-sum*toSecond, x[2]-sum*toThird
	}
}
