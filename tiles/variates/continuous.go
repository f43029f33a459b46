package variates

import "math"

func standardNormal[T float](s *Source) T {
	if isSingle[T]() {
		return T(s.normal32())
	}
	return T(s.normal())
}

func standardExponential[T float](s *Source) T {
	if isSingle[T]() {
		return T(s.exponential32())
	}
	return T(s.exponential())
}

func logOf[T float](x T) T { return T(log(float64(x))) }

// gammas uses Marsaglia and Tsang's method for a shape above 1.
func gammas[T float](s *Source, out []T, shape T) {
	if shape <= 1 {
		for i := range out {
			out[i] = smallGamma(s, shape)
		}
		return
	}
	d := shape - T(1)/3
	c := 1 / T(math.Sqrt(float64(9*d)))
	for i := 0; i < len(out); {
		x := standardNormal[T](s)
		v := 1 + T(c*x)
		if v <= 0 {
			continue
		}
		v = T(v * v * v)
		// The squeeze does not see the shape, so it lets a NaN out.
		if u := uniform[T](s); u < 1-T(0.0331*(x*x)*(x*x)) || logOf(u) < T(0.5*x*x)+T(d*(1-v+logOf(v))) {
			out[i] = d * v
			i++
		}
	}
}

// smallGamma is for a shape from 0 to 1.
func smallGamma[T float](s *Source, shape T) T {
	switch shape {
	case 0:
		return 0
	case 1:
		return standardExponential[T](s)
	}
	for {
		u, limit := uniform[T](s), standardExponential[T](s)
		if u > 1-shape {
			y := -logOf((1 - u) / shape)
			u, limit = 1-shape+T(shape*y), limit+y
		}
		if x := T(pow(float64(u), float64(1/shape))); x <= limit {
			return x
		}
	}
}

func (s *Source) gamma(shape float64) float64 {
	var one [1]float64
	gammas(s, one[:], shape)
	return one[0]
}

func (s *Source) chiSquare(degrees float64) float64 { return 2 * s.gamma(degrees/2) }

func (s *Source) noncentralChiSquare(degrees, shift float64) float64 {
	switch {
	case shift != shift && !s.legacy:
		return shift
	case shift == 0:
		return s.chiSquare(degrees)
	case degrees > 1:
		rest := s.chiSquare(degrees - 1)
		z := s.normal() + math.Sqrt(shift)
		return rest + float64(z*z)
	}
	x := s.chiSquare(degrees + 2*float64(s.poisson(shift/2)))
	if shift != shift {
		return shift
	}
	return x
}

func (s *Source) fisher(above, below, shift float64) float64 {
	x := s.noncentralChiSquare(above, shift) * below
	return x / (s.chiSquare(below) * above)
}

func (s *Source) student(degrees float64) float64 {
	z := s.normal()
	return math.Sqrt(degrees/2) * z / math.Sqrt(s.gamma(degrees/2))
}

// beta is a ratio of gammas, or Jöhnk's method if neither shape is above 1.
func (s *Source) beta(a, b float64) float64 {
	const tiny = 3e-103
	switch {
	case !(a <= 1 && b <= 1):
		x := s.gamma(a)
		return x / (x + s.gamma(b))
	case a < tiny && b < tiny && !s.legacy:
		return float64(bit((a+b)*s.Float64() < a))
	}
	for {
		u, v := s.Float64(), s.Float64()
		x, y := pow(u, 1/a), pow(v, 1/b)
		switch {
		case x+y > 1 || u+v == 0 && !s.legacy:
			continue
		case x > 0 && y > 0 || s.legacy && x+y > 0:
			return x / (x + y)
		}
		// A power has underflowed, so the ratio comes from logarithms.
		difference := log(u)/a - log(v)/b
		return exp(min(difference, 0) - math.Log1p(exp(-math.Abs(difference))))
	}
}

// wald is the method of Michael, Schucany and Haas.
func (s *Source) wald(mean, scale float64) float64 {
	z := s.normal()
	y := float64(mean * z * z)
	x := mean * (1 - 2/(1+math.Sqrt(1+4*scale/y)))
	if s.legacy {
		x = mean + float64(mean/(2*scale)*(y-math.Sqrt(float64(4*scale*y)+float64(y*y))))
	}
	if s.Float64() <= mean/(mean+x) {
		return x
	}
	return mean * mean / x
}

// vonMises is Best and Fisher's method, between the uniform and the normal that it tends to.
func (s *Source) vonMises(mode, kappa float64) float64 {
	switch {
	case kappa != kappa:
		return kappa
	case kappa < 1e-8:
		return math.Pi * (2*s.Float64() - 1)
	case kappa > 1e6 && !s.legacy:
		x := mode + float64(math.Sqrt(1/kappa)*s.normal())
		if math.Abs(x) > math.Pi {
			x -= math.Copysign(2*math.Pi, x)
		}
		return x
	}
	envelope := 1/kappa + kappa
	if kappa >= 1e-5 {
		r := 1 + math.Sqrt(1+float64(4*kappa*kappa))
		rho := (r - math.Sqrt(2*r)) / (2 * kappa)
		envelope = (1 + float64(rho*rho)) / (2 * rho)
	}
	for {
		z := math.Cos(math.Pi * s.Float64())
		w := (1 + float64(envelope*z)) / (envelope + z)
		y, v := float64(kappa*(envelope-w)), s.Float64()
		// Where NumPy would reject a NaN for ever, it is let out.
		if float64(y*(2-y))-v < 0 && log(y/v)+1-y < 0 {
			continue
		}
		x := mode + math.Copysign(math.Acos(w), s.Float64()-0.5)
		wrapped := math.Mod(math.Abs(x)+math.Pi, 2*math.Pi) - math.Pi
		if x < 0 {
			return -wrapped
		}
		return wrapped
	}
}

// openUniforms leaves out 0.
func (s *Source) openUniforms(out []float64) {
	for len(out) > 0 {
		s.uniforms(out)
		kept := 0
		for _, u := range out {
			if out[kept] = u; u > 0 {
				kept++
			}
		}
		out = out[kept:]
	}
}

func laplace(u float64) float64 {
	return math.Copysign(log(min(u+u, 2-u-u)), u-0.5)
}

func triangular(u, left, mode, right float64) float64 {
	if base := right - left; u <= (mode-left)/base {
		return left + math.Sqrt(u*((mode-left)*base))
	}
	return right - math.Sqrt((1-u)*((right-mode)*(right-left)))
}
