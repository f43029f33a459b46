// Package rounded has elementary functions whose results are correctly rounded
// in all but very rare cases.
//
// Those of Go's math package are often off in the last place, where the C
// library behind CPython's seldom is, and a script prints that place. Each
// function here works in pairs of floats, and leaves special cases to math.
package rounded

import "math"

// A pair is the unevaluated sum hi + lo, which has about 106 bits.
type pair struct{ hi, lo float64 }

func single(x float64) pair { return pair{x, 0} }

// exactSum returns a + b.
func exactSum(a, b float64) pair {
	sum := a + b
	part := sum - a
	return pair{sum, (a - (sum - part)) + (b - part)}
}

// normalized returns hi + lo, given that |hi| >= |lo|.
func normalized(hi, lo float64) pair {
	sum := hi + lo
	return pair{sum, lo - (sum - hi)}
}

func (p pair) neg() pair { return pair{-p.hi, -p.lo} }

func (p pair) add(q pair) pair {
	sum := exactSum(p.hi, q.hi)
	return exactSum(sum.hi, sum.lo+(p.lo+q.lo))
}

func (p pair) sub(q pair) pair { return p.add(q.neg()) }

func (p pair) mul(q pair) pair {
	hi := float64(p.hi * q.hi) // the conversion forbids fusing
	return normalized(hi, math.FMA(p.hi, q.lo, math.FMA(p.lo, q.hi, math.FMA(p.hi, q.hi, -hi))))
}

func (p pair) div(q pair) pair {
	hi := p.hi / q.hi
	return normalized(hi, p.sub(q.mul(single(hi))).hi/q.hi)
}

// advanced returns p + slope*step + rest, where rest is too small to need a pair.
func (p pair) advanced(slope, step pair, rest float64) pair {
	rise := float64(slope.hi * step.hi)
	sum := exactSum(p.hi, rise)
	return normalized(sum.hi, sum.lo+(p.lo+math.FMA(slope.hi, step.hi, -rise)+(slope.lo*step.hi+slope.hi*step.lo)+rest))
}
