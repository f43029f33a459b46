package variates

import "math"

// whole rounds down. What an int64 cannot hold becomes the least one, on any processor.
func whole(x float64) int64 {
	if math.Abs(x) < 0x1p63 {
		return int64(math.Floor(x))
	}
	return math.MinInt64
}

func (s *Source) poisson(mean float64) int64 {
	var one [1]int64
	s.poissons(one[:], mean)
	return one[0]
}

// poissons multiplies uniforms for a small mean, and otherwise uses Hörmann's transformed rejection.
func (s *Source) poissons(out []int64, mean float64) {
	switch {
	case mean == 0:
		clear(out)
		return
	case !(mean >= 10):
		s.smallPoissons(out, exp(-mean))
		return
	}
	b := 0.931 + float64(2.53*math.Sqrt(mean))
	a := -0.059 + float64(0.02483*b)
	squeeze, logMean, logScale := 0.9277-3.6224/(b-2), 0.0, 0.0
	for i := 0; i < len(out); {
		u, v := s.Float64()-0.5, s.Float64()
		margin := 0.5 - math.Abs(u)
		k := whole(float64((2*a/margin+b)*u) + mean + 0.43)
		if margin < 0.07 || v > squeeze {
			if k < 0 || margin < 0.013 && v > margin {
				continue
			}
			if logMean == 0 {
				logMean, logScale = log(mean), log(1.1239+1.1328/(b-3.4))
			}
			if !(log(v)+logScale-log(a/(margin*margin)+b) <= -mean+float64(float64(k)*logMean)-logFactorial(k)) {
				continue
			}
		}
		out[i] = k
		i++
	}
}

// smallPoissons counts the uniforms whose product stays above a floor.
func (s *Source) smallPoissons(out []int64, floor float64) {
	const few = 8
	i, count, product := 0, int64(0), 1.0
	if len(out) > few {
		// Each count takes a uniform at least, so a batch draws none too many.
		var room [batch]float64
		for len(out)-i > few {
			uniforms := room[:min(len(out)-i, batch)]
			s.uniforms(uniforms)
			for _, u := range uniforms {
				if product *= u; product > floor {
					count++
				} else {
					out[i] = count
					i, count, product = i+1, 0, 1
				}
			}
		}
	}
	for ; i < len(out); i++ {
		for product *= s.Float64(); product > floor; product *= s.Float64() {
			count++
		}
		out[i], count, product = count, 0, 1
	}
}

// geometrics searches the distribution function for a large p, and otherwise inverts it.
func (s *Source) geometrics(out []int64, p float64) {
	switch {
	case p >= 1.0/3:
		for i := range out {
			u, trials := s.Float64(), int64(1)
			for sum, term := p, p; u > sum && term > 0; trials++ {
				term = float64(term * (1 - p))
				sum += term
			}
			out[i] = trials
		}
	case s.legacy:
		rate := log(1 - p)
		for i := range out {
			out[i] = whole(math.Ceil(math.Log1p(-s.Float64()) / rate))
		}
	default:
		rate := -math.Log1p(-p)
		for i := range out {
			if out[i] = whole(math.Ceil(s.exponential() / rate)); out[i] < 0 {
				out[i] = math.MaxInt64
			}
		}
	}
}

// zipfs is Devroye's rejection method.
func (s *Source) zipfs(out []int64, a float64) {
	b, least := pow(2, a-1), pow(math.MaxInt64, 1-a)
	if s.legacy {
		least = 0
	}
	for i := 0; i < len(out); {
		if a >= 1025 { // b has overflowed
			out[i] = 1
			i++
			continue
		}
		u, v := s.Float64(), s.Float64()
		x := math.Floor(pow(float64(u*least)+(1-u), -1/(a-1)))
		if t := pow(1+1/x, a-1); x >= 1 && x <= math.MaxInt64 && v*x*(t-1)/(b-1) <= t/b {
			out[i] = whole(x)
			i++
		}
	}
}

// logSeries is Kemp's method.
func (s *Source) logSeries(p float64) int64 {
	for {
		v := s.Float64()
		if v >= p {
			return 1
		}
		var q float64
		if u := s.Float64(); s.legacy {
			q = 1 - exp(log(1-p)*u)
		} else {
			q = -math.Expm1(math.Log1p(-p) * u)
		}
		if v > q*q {
			return 1 + int64(bit(v < q))
		}
		if k := whole(1 + log(v)/log(q)); k >= 1 && v != 0 {
			return k
		}
	}
}
