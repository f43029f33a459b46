package factor

import "math"

const epsilon = 0x1p-53

// secular is the equation 1 + Σ z[i]²/(p[i] - x) = 0, whose roots are the eigenvalues of diag(p) + z·zᵀ.
// A root lies between each two poles, and one beyond the last. It is kept as an offset from the nearer pole,
// so that its distance from every pole is known to full precision.
type secular struct {
	poles, z []float64 // the poles ascend, and no z is zero
	// squared makes p the squares of the poles, and the roots those of singular values.
	squared bool
	origins []int
	offsets []float64
}

// gap is p[i] - p[j].
func (s *secular) gap(i, j int) float64 {
	if s.squared {
		return (s.poles[i] - s.poles[j]) * (s.poles[i] + s.poles[j])
	}
	return s.poles[i] - s.poles[j]
}

// distance is p[i] less root j.
func (s *secular) distance(i, j int) float64 { return s.gap(i, s.origins[j]) - s.offsets[j] }

// value is root j, on the scale of the poles.
func (s *secular) value(j int) float64 {
	pole := s.poles[s.origins[j]]
	if s.squared {
		return math.Sqrt(pole*pole + s.offsets[j])
	}
	return pole + s.offsets[j]
}

// solve finds the roots, and replaces z by the vector for which they are exact.
// That makes the eigenvectors orthogonal (Gu and Eisenstat, 1995).
func (s *secular) solve() {
	k := len(s.poles)
	s.origins, s.offsets = make([]int, k), make([]float64, k)
	gaps := make([]float64, k)
	for j := range k {
		s.findRoot(j, gaps)
	}
	for i := range k {
		square := s.distance(i, i)
		for j := range k {
			if j != i {
				square *= s.distance(i, j) / s.gap(i, j)
			}
		}
		s.z[i] = math.Copysign(math.Sqrt(math.Abs(square)), s.z[i])
	}
}

// findRoot fits two poles to the function's value and slopes, again and again, within a bracket that shrinks.
func (s *secular) findRoot(j int, gaps []float64) {
	const fittedSteps = 30 // beyond them only bisection is left, which ends within 64 more
	last := j == len(gaps)-1
	// The search is for x, the root's distance from its origin, in a direction.
	var width, low, high float64
	direction := 1.0
	s.moveOrigin(j, j, gaps)
	if last {
		length := norm(s.z)
		high = length * length * (1 + 8*epsilon)
	} else {
		width = gaps[j+1]
		high = width / 2
	}
	for step, x := 0, high; ; step++ {
		before, nearSlope := terms(s.z[:j+1], gaps[:j+1], direction*x)
		after, farSlope := terms(s.z[j+1:], gaps[j+1:], direction*x)
		f := 1 + before + after
		if step == 0 && f < 0 && !last {
			direction = -1
			s.moveOrigin(j, j+1, gaps)
		}
		s.offsets[j] = direction * x
		if math.Abs(f) <= epsilon*(2+4*(after-before)+x*(nearSlope+farSlope)) {
			return
		}
		if f *= direction; f < 0 {
			low = x
		} else {
			high = x
		}
		if direction < 0 {
			nearSlope, farSlope = farSlope, nearSlope
		}
		if x = fittedRoot(f, x, width, nearSlope, farSlope); step >= fittedSteps || !(low < x && x < high) {
			x = math.Float64frombits((math.Float64bits(low) + math.Float64bits(high)) / 2)
		}
		if x == low {
			return
		}
	}
}

func (s *secular) moveOrigin(root, origin int, gaps []float64) {
	s.origins[root] = origin
	for i := range gaps {
		gaps[i] = s.gap(i, origin)
	}
}

// terms sums some of the equation's terms at an offset, and their derivatives.
func terms(z, gaps []float64, offset float64) (sum, slope float64) {
	for i, gap := range gaps {
		ratio := z[i] / (gap - offset)
		sum += z[i] * ratio
		slope += ratio * ratio
	}
	return sum, slope
}

// fittedRoot is the root of c - near/t + far/(width - t), which has the value f and the two slopes at x.
// A width of zero stands for no second pole.
func fittedRoot(f, x, width, nearSlope, farSlope float64) float64 {
	rest := width - x
	near, far, c := x*x*nearSlope, rest*rest*farSlope, f+x*nearSlope-rest*farSlope
	if width == 0 {
		return near / c
	}
	b := c*width + near + far
	root := math.Sqrt(math.Abs(b*b - 4*c*near*width))
	if b > 0 {
		return 2 * near * width / (b + root)
	}
	return (b - root) / (2 * c)
}
