package factor

import "math"

// Determinant gives a's determinant, its sign, and the logarithm of its magnitude.
//
// Like NumPy it goes through logarithms. Scripts print the last digit that this
// spoils, as in -2.0000000000000004, so they are rounded as well as the C library's.
func Determinant[T Scalar](a Matrix[T], room Room[T]) (value, sign, logarithm T) {
	f := lu[T]{room: room}
	if f.run(&a); f.singular {
		return 0, 0, fromReal[T](math.Inf(-1))
	}
	sign, log := fromReal[T](float64(1-f.swaps%2*2)), 0.0
	for i := range a.Rows {
		re, im := parts(f.a.at(i, i))
		size, direction := math.Abs(re), fromReal[T](1)
		if isComplex[T]() {
			size = math.Hypot(re, im)
			direction = fromParts[T](re/size, im/size)
		} else if re < 0 {
			direction = -1
		}
		sign, log = sign*direction, log+closeLog(size)
	}
	power, _ := closeExp(log)
	return sign * fromReal[T](power), sign, fromReal[T](log)
}

// closeLog improves the library's logarithm by a step of Newton's method.
func closeLog(x float64) float64 {
	y := math.Log(x)
	if !(math.Abs(y) < safeExponent) {
		return y
	}
	power, rest := closeExp(y)
	return y + (x-power-rest)/power
}

const safeExponent = 600

// closeExp gives e**x, and what its rounding has lost.
func closeExp(x float64) (power, rest float64) {
	const ln2High, ln2Low = 0x1.62e42feep-1, math.Ln2 - 0x1.62e42feep-1
	if !(math.Abs(x) < safeExponent) {
		return math.Exp(x), 0
	}
	k := math.RoundToEven(x * math.Log2E)
	r := x - k*ln2High // exact, since ln2High is short
	// The series is 1 + r + r²/2, summed exactly, and a small tail.
	square, odd, even := float64(r*r/2), 0.0, 0.0
	for n := len(tailTerms) - 2; n >= 0; n -= 2 { // in two chains, which overlap
		odd, even = odd*(r*r)+tailTerms[n], even*(r*r)+tailTerms[n+1]
	}
	tail := (odd + even*r) * r
	power, lost := exactSum(1, r)
	power, rest = exactSum(power, square)
	rest += lost + math.FMA(r, r/2, -square) + square*tail
	low, scale := -k*ln2Low, math.Float64frombits(uint64(1023+int64(k))<<52)
	power, rest = exactSum(power, rest+(power+rest)*(low+low*low/2))
	return power * scale, rest * scale
}

// tailTerms are 2/n!, from n = 3.
var tailTerms = func() (terms [14]float64) {
	factorial := 2.0
	for i := range terms {
		factorial *= float64(i + 3)
		terms[i] = 2 / factorial
	}
	return terms
}()

// exactSum needs |a| >= |b|.
func exactSum(a, b float64) (sum, lost float64) {
	sum = a + b
	return sum, a - sum + b
}
