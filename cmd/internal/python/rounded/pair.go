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

// series returns the sum of c[i] * x**i. The terms from precise on are too small to need pairs.
func series(x pair, c []pair, precise int) pair {
	var sum pair
	for i := len(c) - 1; i >= precise; i-- {
		sum.hi = math.FMA(sum.hi, x.hi, c[i].hi)
	}
	for i := precise - 1; i >= 0; i-- {
		sum = sum.mul(x).add(c[i])
	}
	return sum
}
