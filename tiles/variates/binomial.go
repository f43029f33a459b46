package variates

import "math"

func (s *Source) binomial(trials int64, p float64) int64 {
	var one [1]int64
	s.binomials(one[:], trials, p)
	return one[0]
}

// binomials counts the rarer of success and failure.
func (s *Source) binomials(out []int64, trials int64, p float64) {
	switch rare := min(p, 1-p); {
	case !s.legacy && (trials == 0 || p == 0):
		clear(out)
	case rare*float64(trials) > 30:
		s.largeBinomials(out, trials, rare)
	default:
		s.smallBinomials(out, trials, rare)
	}
	if p > 0.5 {
		for i, k := range out {
			out[i] = trials - k
		}
	}
}

// smallBinomials inverts the distribution function, and starts again far out in its tail.
func (s *Source) smallBinomials(out []int64, trials int64, p float64) {
	n, q := float64(trials), 1-p
	var none float64
	if s.legacy {
		none = exp(n * log(q))
	} else {
		none = exp(n * math.Log1p(-p))
	}
	// The mean is at most 30, so the bound is below 86. Each chance is worked out once.
	bound := whole(min(n, float64(n*p)+float64(10*math.Sqrt(float64(n*p*q)+1))))
	var chances [88]float64
	chances[0] = none
	known := int64(0)
	for i := range out {
		u, k := s.Float64(), int64(0)
		for u > chances[k] {
			if u, k = u-chances[k], k+1; k > bound {
				u, k = s.Float64(), 0
			} else if k > known {
				chances[k], known = float64(trials-k+1)*p*chances[k-1]/(float64(k)*q), k
			}
		}
		out[i] = k
	}
}

// largeBinomials is Kachitvichyanukul and Schmeiser's BTPE. Its envelope is a triangle
// about the mode, a parallelogram on each side of that, and two exponential tails.
func (s *Source) largeBinomials(out []int64, trials int64, p float64) {
	n, q := float64(trials), 1-p
	peak := float64(n*p) + p
	mode := whole(peak)
	middle := float64(mode) + 0.5
	triangle := math.Floor(float64(2.195*math.Sqrt(n*p*q))-float64(4.6*q)) + 0.5
	left, right := middle-triangle, middle+triangle
	height := 0.134 + 20.5/(15.3+float64(mode))
	rate := func(a float64) float64 { return a * (1 + float64(a/2)) }
	leftRate, rightRate := rate((peak-left)/(peak-float64(left*p))), rate((right-peak)/(right*q))
	// These are the areas so far.
	body := float64(triangle * (1 + 2*height))
	withLeft := body + height/leftRate
	total := withLeft + height/rightRate

	// Near the mode each chance is worked out once.
	var ratios [2*nearMode + 1]float64
	for i := 0; i < len(out); {
		u, v := float64(s.Float64()*total), s.Float64()
		var k int64
		var possible bool
		switch {
		case u <= triangle:
			out[i] = whole(middle - float64(triangle*v) + u)
			i++
			continue
		case u <= body:
			x := left + (u-triangle)/height
			k, v = whole(x), float64(v*height)+1-math.Abs(float64(mode)-x+0.5)/triangle
			possible = v <= 1
		case u <= withLeft:
			k = whole(left + log(v)/leftRate)
			possible, v = k >= 0 && v != 0, v*(u-body)*leftRate
		default:
			k = whole(right - log(v)/rightRate)
			possible, v = k <= trials && v != 0, v*(u-withLeft)*rightRate
		}
		switch near := uint64(k - mode + nearMode); {
		case !possible:
		case near < uint64(len(ratios)):
			if ratios[near] == 0 {
				ratios[near] = binomialRatio(k, mode, trials, p)
			}
			possible = !(v > ratios[near])
		default:
			possible = s.isUnderBinomial(v, k, mode, trials, p)
		}
		if possible {
			out[i] = k
			i++
		}
	}
}

// Within nearMode of the mode, BTPE never estimates a chance.
const nearMode = 20

// binomialRatio is the chance of k, over that of the mode.
func binomialRatio(k, mode, trials int64, p float64) float64 {
	odds, ratio := p/(1-p), 1.0
	scaled := odds * (float64(trials) + 1)
	for i := mode + 1; i <= k; i++ {
		ratio *= scaled/float64(i) - odds
	}
	for i := k + 1; i <= mode; i++ {
		ratio /= scaled/float64(i) - odds
	}
	return ratio
}

// isUnderBinomial compares v with that ratio, for a k that is not near the mode.
func (s *Source) isUnderBinomial(v float64, k, mode, trials int64, p float64) bool {
	n, q := float64(trials), 1-p
	variance, distance := float64(n*p*q), float64(max(k-mode, mode-k))
	if distance >= float64(variance/2)-1 {
		return !(v > binomialRatio(k, mode, trials, p))
	}
	slack := float64(distance / variance * ((float64(distance*(distance/3+0.625))+1.0/6)/variance + 0.5))
	normal, logV := float64(-(k-mode)*(k-mode))/(2*variance), log(v)
	if logV < normal-slack || logV > normal+slack {
		return logV < normal
	}
	// RandomState keeps the paper's slips in Stirling's correction: a constant, and a sign.
	first, sign := 13860.0, -1.0
	if s.legacy {
		first, sign = 13680, 1
	}
	correction := func(x float64) float64 {
		square := x * x
		return (first - (462-(132-(99-140/square)/square)/square)/square) / x / 166320
	}
	hits, usualHits, misses, usualMisses := float64(k)+1, float64(mode)+1, n-float64(k)+1, n+1-float64(mode)
	return !(logV > float64((float64(mode)+0.5)*log(usualHits/hits))+float64((float64(trials-mode)+0.5)*log(usualMisses/misses))+
		float64(float64(k-mode)*log(misses*p/(hits*q)))+
		correction(usualHits)+correction(usualMisses)+float64(sign*correction(hits))+float64(sign*correction(misses)))
}

// multinomials fills rows of counts, each as binomials of what is left.
func (s *Source) multinomials(out []int64, trials int64, chances []float64) {
	clear(out)
	for last := len(chances) - 1; len(out) > 0; out = out[last+1:] {
		left, rest := trials, 1.0
		for j, p := range chances[:last] {
			out[j] = s.binomial(left, p/rest)
			if left, rest = left-out[j], rest-p; left <= 0 {
				break
			}
		}
		out[last] = max(left, 0)
	}
}
