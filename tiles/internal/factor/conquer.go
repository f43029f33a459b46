package factor

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
)

// conqueror decomposes a band by divide and conquer. It solves two halves, which leaves a diagonal
// matrix and an update of rank one, and merges them by a [secular] equation and matrix products.
// The diagonal turns into the values, in no order, and each vector is the row beside its value.
type conqueror struct {
	band
	spare []float64 // as large as a matrix of vectors
	room  Room[float64]
}

// mixedRows is how many vectors one product makes.
const mixedRows = 96

// conquerRoom is the room that a conqueror takes, besides that of its products.
func conquerRoom(n int) int { return 2 * mixedRows * n }

// eigen solves the tridiagonal matrix from lo up to hi. The vectors start as the identity.
func (c *conqueror) eigen(vectors reals, lo, hi int) {
	if hi-lo == 1 {
		return
	}
	middle := (lo + hi) / 2
	link := c.beside[middle-1]
	c.diagonal[middle-1] -= math.Abs(link)
	c.diagonal[middle] -= math.Abs(link)
	c.eigen(vectors, lo, middle)
	c.eigen(vectors, middle, hi)

	m, v := newMerge(c.diagonal[lo:hi], math.Abs(link)), vectors.square(lo, hi)
	length := math.Sqrt(math.Ldexp(math.Abs(link), -m.exponent))
	for i := range m.z {
		m.z[i] = length*v.at(i, middle-lo-1) + math.Copysign(length, link)*v.at(i, middle-lo)
	}
	s := m.equation(m.deflate(-1, v), false)
	c.mix(v, m.kept, middle-lo, func(i, j int) float64 { return s.z[i] / s.distance(i, j) })
	m.finish(s)
}

// singular solves the bidiagonal matrix in the rows from lo up to hi. Unless those are the last, it has one more
// column, and v one more row, which the matrix takes to zero. Both kinds of vector start as the identity.
func (c *conqueror) singular(left, right reals, lo, hi int) {
	if hi == lo {
		return
	}
	middle := (lo + hi) / 2
	c.singular(left, right, lo, middle)
	c.singular(left, right, middle+1, hi)

	u, v, joint := left.square(lo, hi), right.square(lo, min(hi+1, right.Rows)), middle-lo
	on, beside := c.diagonal[middle], 0.0
	if middle < len(c.beside) {
		beside = c.beside[middle]
	}
	c.diagonal[middle] = 0
	m := newMerge(c.diagonal[lo:hi], math.Hypot(on, beside))
	on, beside = math.Ldexp(on, -m.exponent), math.Ldexp(beside, -m.exponent)
	weight := func(i int) float64 { return on*v.at(i, joint) + beside*v.at(i, min(joint+1, v.Cols-1)) }
	for i := range m.z {
		m.z[i] = weight(i)
	}
	if v.Rows > u.Rows {
		m.z[joint] = rotate(v.Rows-1, joint, weight(v.Rows-1), m.z[joint], v)
	}
	if m.empty {
		return
	}

	// The joint's row is the update. Its pole is zero, and it cannot be deflated, so it is kept apart from the next.
	kept := m.deflate(joint, u, v)
	m.z[joint] = math.Copysign(max(math.Abs(m.z[joint]), negligible), m.z[joint])
	if len(kept) > 0 {
		m.values[kept[0]] = max(m.values[kept[0]], negligible/2)
	}
	s := m.equation(slices.Insert(kept, 0, joint), true)
	defer m.finish(s)
	if len(kept) == 0 { // the vectors get LAPACK's signs, so that a diagonal matrix's are the identity's
		floats.Scale(math.Copysign(1, m.z[joint]), u.row(joint))
		return
	}
	c.mix(v, m.kept, joint+1, func(i, j int) float64 { return s.z[i] / s.distance(i, j) })
	c.mix(u, m.kept, joint, func(i, j int) float64 {
		if i == 0 {
			return -1
		}
		return s.poles[i] * s.z[i] / s.distance(i, j)
	})
}

// merge is a diagonal matrix with an update z, divided by a power of two that brings it near 1.
type merge struct {
	values, z []float64
	exponent  int
	empty     bool  // all is zero
	kept      []int // the rows that are in the equation
}

// negligible is as much as a merge may change its matrix.
const negligible = 8 * epsilon

func newMerge(values []float64, update float64) merge {
	size := max(largest(values), update)
	_, exponent := math.Frexp(size)
	scaleByPower(values, -exponent)
	return merge{values: values, z: make([]float64, len(values)), exponent: exponent, empty: size == 0}
}

// deflate sets aside the rows that the update leaves alone, or can be made to by a rotation
// of two whose values are close. It returns the others but one, by ascending value.
func (m *merge) deflate(except int, vectors ...reals) (kept []int) {
	for _, i := range ascending(m.values) {
		if i == except || math.Abs(m.z[i]) <= negligible {
			continue
		}
		if len(kept) > 0 {
			before := kept[len(kept)-1]
			length, gap := math.Hypot(m.z[before], m.z[i]), m.values[i]-m.values[before]
			if sin, cos := m.z[before]/length, m.z[i]/length; math.Abs(gap*sin*cos) <= negligible {
				m.z[i] = rotate(before, i, m.z[before], m.z[i], vectors...)
				m.values[before] += gap * sin * sin
				m.values[i] -= gap * sin * sin
				kept = kept[:len(kept)-1]
			}
		}
		kept = append(kept, i)
	}
	return kept
}

// rotate turns rows i and j so that the weights x and y on them become one on j, which it returns.
func rotate(i, j int, x, y float64, vectors ...reals) float64 {
	cos, sin, length, _ := blas64.Rotg(y, x)
	for _, v := range vectors {
		blas64.Implementation().Drot(v.Cols, v.row(j), 1, v.row(i), 1, cos, sin)
	}
	return length
}

func ascending(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	return order
}

// equation solves for some rows.
func (m *merge) equation(kept []int, squared bool) *secular {
	s := &secular{squared: squared}
	for _, i := range kept {
		s.poles, s.z = append(s.poles, m.values[i]), append(s.z, m.z[i])
	}
	m.kept = kept
	s.solve()
	return s
}

func (m *merge) finish(s *secular) {
	for j, row := range m.kept {
		m.values[row] = s.value(j)
	}
	scaleByPower(m.values, m.exponent)
}

// mix replaces the jth kept vector by the sum of each ith times a share, brought to unit length.
// It takes the columns on either side of a split apart, since most vectors are zero on one.
func (c *conqueror) mix(vectors reals, kept []int, split int, share func(i, j int) float64) {
	scales, shares := make([]float64, len(kept)), make([]float64, len(kept))
	for j := range kept {
		for i := range kept {
			shares[i] = share(i, j)
		}
		scales[j] = 1 / norm(shares)
	}
	for _, side := range []reals{vectors.columns(0, split), vectors.columns(split, vectors.Cols)} {
		var sources []int
		old := packed(c.spare, len(kept), side.Cols)
		for i, row := range kept {
			if slices.ContainsFunc(side.row(row), func(x float64) bool { return x != 0 }) {
				copy(old.row(len(sources)), side.row(row))
				sources = append(sources, i)
			}
		}
		for first := 0; first < len(kept); first += mixedRows {
			room, count := c.room, min(mixedRows, len(kept)-first)
			weights, mixed := room.matrix(count, len(sources)), room.matrix(count, side.Cols)
			for j := range count {
				for at, i := range sources {
					weights.row(j)[at] = share(i, first+j) * scales[first+j]
				}
			}
			room.multiply(mixed, weights, old.rows(0, len(sources)), false)
			for j := range count {
				copy(side.row(kept[first+j]), mixed.row(j))
			}
		}
	}
}
