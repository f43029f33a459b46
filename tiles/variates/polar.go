package variates

import "math"

// RandomState draws normal values by Marsaglia's polar method, two from each point that falls in the unit disc.

func polarPair(x, y float64) (first, second float64) {
	square := float64(x*x) + float64(y*y)
	factor := math.Sqrt(-2 * log(square) / square)
	return factor * y, factor * x
}

// inDisc is 1 for a point in the disc that is not its centre, and otherwise 0. A branch on it would often be mispredicted.
func inDisc(x, y float64) int {
	const one = 0x3ff << 52
	return int(bit(math.Float64bits(float64(x*x)+float64(y*y))-1 < one-1))
}

func (s *Source) polarNormal() (value float64) {
	if s.hasGauss = !s.hasGauss; !s.hasGauss {
		value, s.gauss = s.gauss, 0
		return value
	}
	for {
		if x, y := 2*s.Float64()-1, 2*s.Float64()-1; inDisc(x, y) != 0 {
			value, s.gauss = polarPair(x, y)
			return value
		}
	}
}

// pointsInDisc tries as many points as out can hold, and moves those that count to its front.
func (s *Source) pointsInDisc(out []float64) []float64 {
	out = out[:min(len(out), batch)&^1]
	s.uniforms(out)
	kept := 0
	for i := 1; i < len(out); i += 2 {
		x, y := 2*out[i-1]-1, 2*out[i]-1
		out[kept], out[kept+1] = x, y
		kept += 2 * inDisc(x, y)
	}
	return out[:kept]
}

func (s *Source) polarNormals(out []float64) {
	for len(out) > 0 {
		if s.hasGauss || len(out) == 1 {
			out[0], out = s.polarNormal(), out[1:]
			continue
		}
		points := s.pointsInDisc(out)
		for i := 1; i < len(points); i += 2 {
			points[i-1], points[i] = polarPair(points[i-1], points[i])
		}
		out = out[len(points):]
	}
}

func (s *Source) skipNormals(n int) {
	if !s.legacy {
		s.discard(n, reals((*Source).normals))
		return
	}
	var room [batch]float64
	for n > 0 {
		if s.hasGauss || n == 1 {
			s.polarNormal()
			n--
		} else {
			n -= len(s.pointsInDisc(room[:min(n, batch)]))
		}
	}
}
