package rounded

import (
	"math"
	"sync"
)

const (
	expSteps    = 64  // in each power of two
	logSteps    = 128 // in each unit
	quarterTurn = 64  // steps
)

// tables hold the functions at evenly spaced points, so that only a short series is left for the rest of the way.
type tables struct {
	powers [expSteps]pair // 2**(i/expSteps)
	logs   [3 * logSteps / 2]logPoint
	sines  [4 * quarterTurn]pair
}

// A logPoint has the float nearest to logSteps/i, and the logarithm of its inverse.
type logPoint struct {
	inverse float64
	log     pair
}

var known = sync.OnceValue(func() *tables {
	t := &tables{}
	for i := range t.powers {
		t.powers[i] = taylor(ln2.mul(single(float64(i)/expSteps)), 0, 1, 1)
	}
	for i := logSteps / 2; i < len(t.logs); i++ {
		inverse := logSteps / float64(i)
		t.logs[i] = logPoint{inverse, twiceAtanh(exactSum(1, -inverse).div(exactSum(1, inverse)))}
	}
	for i := range quarterTurn + 1 {
		sin := taylor(pair{halfPi[0], halfPi[1]}.mul(single(float64(i)/quarterTurn)), 1, 2, -1)
		if i == quarterTurn {
			sin = one
		}
		t.sines[i], t.sines[2*quarterTurn-i] = sin, sin
	}
	for i := range 2 * quarterTurn {
		t.sines[2*quarterTurn+i] = t.sines[i].neg()
	}
	return t
})

// negligible is the size of a term that no longer changes a pair near 1.
const negligible = 0x1p-110

// taylor sums x**n / n! for n from first by step, and multiplies by sign at each step.
func taylor(x pair, first, step int, sign float64) (sum pair) {
	term := one
	for n := 0; math.Abs(term.hi) > negligible; n++ {
		if n >= first && (n-first)%step == 0 {
			sum, term = sum.add(term), term.mul(single(sign))
		}
		term = term.mul(x).div(single(float64(n + 1)))
	}
	return sum
}

// twiceAtanh returns log((1 + s) / (1 - s)).
func twiceAtanh(s pair) (sum pair) {
	for n, power := 1.0, s; math.Abs(power.hi) > negligible; n, power = n+2, power.mul(s).mul(s) {
		sum = sum.add(power.div(single(n / 2)))
	}
	return sum
}
