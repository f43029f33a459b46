package variates

import "math/bits"

// A wide is an integer modulo 2¹²⁸. PCG64's position is one, and moves by a linear congruence.
type wide struct{ high, low uint64 }

const multiplierHigh, multiplierLow = 2549297995355413924, 4865540595714422341

func (x wide) plus(y wide) wide {
	low, carry := bits.Add64(x.low, y.low, 0)
	return wide{x.high + y.high + carry, low}
}

func (x wide) times(y wide) wide {
	high, low := bits.Mul64(x.low, y.low)
	return wide{high + x.high*y.low + x.low*y.high, low}
}

// step is the next position. It is spelled out so that it is inlined.
func (x wide) step(increment wide) wide {
	high, low := bits.Mul64(x.low, multiplierLow)
	low, carry := bits.Add64(low, increment.low, 0)
	high, _ = bits.Add64(high, increment.high+x.low*multiplierHigh, carry)
	return wide{high + x.high*multiplierLow, low}
}

// output is the word that a position gives.
func (x wide) output() uint64 { return bits.RotateLeft64(x.high^x.low, -int(x.high>>58)) }

// after is the position some steps on, in time that grows with their logarithm.
func (x wide) after(steps, increment wide) wide {
	for factor := (wide{multiplierHigh, multiplierLow}); steps != (wide{}); factor = factor.times(factor) {
		if steps.low&1 != 0 {
			x = x.times(factor).plus(increment)
		}
		increment = increment.times(factor).plus(increment)
		steps = wide{steps.high >> 1, steps.high<<63 | steps.low>>1}
	}
	return x
}
