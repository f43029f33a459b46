package variates

import "math"

// hypergeometrics counts the good among a sample, which it draws one by one if it is small.
func (s *Source) hypergeometrics(out []int64, good, bad, sample int64) {
	if s.legacy && sample > 10 || !s.legacy && sample >= 10 && sample <= good+bad-10 {
		s.largeHypergeometrics(out, good, bad, sample)
		return
	}
	for i := range out {
		if s.legacy {
			out[i] = s.urnByFloats(good, bad, sample)
		} else {
			out[i] = s.urnByIntegers(good, bad, sample)
		}
	}
}

func (s *Source) urnByFloats(good, bad, sample int64) int64 {
	left := min(good, bad)
	for k := sample; k > 0 && left > 0; k-- {
		left -= whole(s.Float64() + float64(left)/float64(good+bad-sample+k))
	}
	if good > bad {
		return sample - (bad - left)
	}
	return good - left
}

// urnByIntegers draws the sample or the rest, whichever is smaller.
func (s *Source) urnByIntegers(good, bad, sample int64) int64 {
	total, left, draws := good+bad, good, min(sample, good+bad-sample)
	for ; draws > 0 && left > 0 && total > left; draws-- {
		if total--; int64(s.upTo(uint64(total), true)) < left {
			left--
		}
	}
	if total == left {
		left -= draws
	}
	if sample > (good+bad)/2 {
		return left
	}
	return good - left
}

// largeHypergeometrics is Stadlober's ratio of uniforms.
func (s *Source) largeHypergeometrics(out []int64, good, bad, sample int64) {
	const slope, intercept = 1.7155277699214135, 0.8989161620588988 // 2√(2/e), and 3 - 2√(3/e)
	total, few, many := good+bad, min(good, bad), max(good, bad)
	drawn := min(sample, total-sample)
	p, q, taken := float64(few)/float64(total), float64(many)/float64(total), drawn
	if s.legacy {
		q, taken = 1-p, sample
	}
	centre := float64(float64(drawn)*p) + 0.5
	deviation := math.Sqrt(float64(total-drawn)*float64(taken)*p*q/float64(total-1) + 0.5)
	width := float64(slope*deviation) + intercept
	bound := min(float64(min(drawn, few)+1), math.Floor(centre+float64(16*deviation)))
	logFactorials := func(k int64) float64 {
		return logFactorial(k) + logFactorial(few-k) + logFactorial(drawn-k) + logFactorial(many-drawn+k)
	}
	atMode := logFactorials(whole(float64(drawn+1) * float64(few+1) / float64(total+2)))

	for i := 0; i < len(out); {
		u, v := s.Float64(), s.Float64()
		x := centre + width*(v-0.5)/u
		if !(x >= 0 && x < bound) {
			continue
		}
		k := whole(x)
		if t := atMode - logFactorials(k); float64(u*(4-u))-3 > t && (u*(u-t) >= 1 || 2*log(u) > t) {
			continue
		}
		if good > bad {
			k = drawn - k
		}
		if drawn < sample {
			k = good - k
		}
		out[i] = k
		i++
	}
}
