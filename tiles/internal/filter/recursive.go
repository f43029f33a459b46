package filter

// Recursive filters a line in place by a cascade, in the transposed second direct form. Rows has each filter's numerator
// and then its denominator, whose first coefficient is 1. The state has one number fewer than either, for each filter.
//
// Each sample waits for the one before, so the usual orders keep their whole state in registers.
// The conversions keep products from fusing with sums, which would change SciPy's bits.
func Recursive(line, state, rows []float64, order int) {
	const together = 4
	width := 2 * (order + 1)
	for len(state) > 0 {
		count := 1
		switch {
		case order == 2:
			count = min(together, len(state)/2)
			sections(line, state[:2*count], rows)
		case order <= 8:
			lowOrder(line, state[:order], rows[:width/2], rows[width/2:width])
		default:
			anyOrder(line, state[:order], rows[:width/2], rows[width/2:width])
		}
		state, rows = state[count*order:], rows[count*width:]
	}
}

type section struct{ b0, b1, b2, a1, a2 float64 }

func (s *section) step(x, first, second float64) (y, nextFirst, nextSecond float64) {
	y = float64(s.b0*x) + first
	return y, float64(s.b1*x) - float64(s.a1*y) + second, float64(s.b2*x) - float64(s.a2*y)
}

// sections takes up to four of the second order.
func sections(line, state, rows []float64) {
	var s [4]section
	var z [8]float64
	count := copy(z[:], state) / 2
	for i := range count {
		r := rows[6*i:]
		s[i] = section{r[0], r[1], r[2], r[4], r[5]}
	}
	z0, z1, z2, z3, z4, z5, z6, z7 := z[0], z[1], z[2], z[3], z[4], z[5], z[6], z[7]
	for i, x := range line {
		if x, z0, z1 = s[0].step(x, z0, z1); count > 1 {
			x, z2, z3 = s[1].step(x, z2, z3)
		}
		if count > 2 {
			x, z4, z5 = s[2].step(x, z4, z5)
		}
		if count > 3 {
			x, z6, z7 = s[3].step(x, z6, z7)
		}
		line[i] = x
	}
	copy(state, []float64{z0, z1, z2, z3, z4, z5, z6, z7})
}

// lowOrder pads an order below 8 with zeros.
func lowOrder(line, state, numerator, denominator []float64) {
	var b, a, z [9]float64
	copy(b[:], numerator)
	copy(a[:], denominator)
	copy(z[:], state)
	z0, z1, z2, z3, z4, z5, z6, z7 := z[0], z[1], z[2], z[3], z[4], z[5], z[6], z[7]
	for i, x := range line {
		y := z0 + float64(b[0]*x)
		z0 = z1 + float64(x*b[1]) - float64(y*a[1])
		z1 = z2 + float64(x*b[2]) - float64(y*a[2])
		z2 = z3 + float64(x*b[3]) - float64(y*a[3])
		z3 = z4 + float64(x*b[4]) - float64(y*a[4])
		if len(state) > 4 {
			z4 = z5 + float64(x*b[5]) - float64(y*a[5])
			z5 = z6 + float64(x*b[6]) - float64(y*a[6])
			z6 = z7 + float64(x*b[7]) - float64(y*a[7])
			z7 = float64(x*b[8]) - float64(y*a[8])
		}
		line[i] = y
	}
	copy(state, []float64{z0, z1, z2, z3, z4, z5, z6, z7})
}

func anyOrder(line, z, b, a []float64) {
	last := len(z) - 1
	for i, x := range line {
		y := z[0] + float64(b[0]*x)
		for k, later := range z[1:] {
			z[k] = later + float64(x*b[k+1]) - float64(y*a[k+1])
		}
		z[last], line[i] = float64(x*b[last+1])-float64(y*a[last+1]), y
	}
}
