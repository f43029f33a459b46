package elementwise

import "math"

// power is exp(y * log |x|), carried in pairs of numbers so that it stays within
// an ulp. The error of [math.Pow] grows with y.
func power(x, y float64) float64 {
	size := math.Abs(x)
	if !(size > 0 && size <= math.MaxFloat64 && math.Abs(y) < 0x1p64) || x < 0 && y != math.Floor(y) {
		return math.Pow(x, y)
	}
	high, low := longLog(size)
	exponent := float64(y * high)
	result := longExp(exponent, math.FMA(y, low, math.FMA(y, high, -exponent)))
	if x < 0 && y/2 != math.Floor(y/2) {
		return -result
	}
	return result
}

// The product of ln2High and an exponent is exact.
const (
	ln2High = 0x1.62e42fefap-1
	ln2Low  = math.Ln2 - ln2High
)

// longSum adds two numbers, of which the first is zero or has the larger exponent.
func longSum(large, small float64) (high, low float64) {
	high = large + small
	return high, large - high + small
}

func longProduct(x, y float64) (high, low float64) {
	high = float64(x * y)
	return high, math.FMA(x, y, -high)
}

// horner evaluates a polynomial whose highest coefficient comes first.
func horner(x float64, coefficients []float64) (v float64) {
	for _, c := range coefficients {
		v = math.FMA(v, x, c)
	}
	return v
}

// Taylor series, without their first terms.
var (
	atanhTail = []float64{2. / 25, 2. / 23, 2. / 21, 2. / 19, 2. / 17, 2. / 15, 2. / 13, 2. / 11, 2. / 9, 2. / 7, 2. / 5}
	expTail   = []float64{
		1. / 87178291200, 1. / 6227020800, 1. / 479001600, 1. / 39916800, 1. / 3628800, 1. / 362880,
		1. / 40320, 1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2,
	}
)

// longLog sums log(1+f) = 2(s + s³/3 + s⁵/5 + …), where s = f/(2+f).
func longLog(x float64) (high, low float64) {
	const twoThirds = 0x1.5555555555555p-1
	fraction, e := nearOne(x)
	f := fraction - 1
	s := f / (2 + f)
	sLow := math.FMA(-s, f, f-(s+s)) / (2 + f)
	z, zLow := longProduct(s, s)
	cube, cubeLow := longProduct(z, s)
	term, termLow := longProduct(cube, twoThirds)
	low = 2*sLow/(1-z) + termLow + float64((cubeLow+float64(zLow*s))*twoThirds) + float64(cube*(2./3-twoThirds+float64(z*horner(z, atanhTail))))
	high, lost := longSum(s+s, term)
	high, alsoLost := longSum(float64(e*ln2High), high)
	return longSum(high, low+lost+alsoLost+float64(e*ln2Low))
}

func longExp(high, low float64) float64 {
	if math.Abs(high) > 750 {
		return math.Exp(high)
	}
	n := math.RoundToEven(high * math.Log2E)
	r, low := longSum(high-float64(n*ln2High), low-float64(n*ln2Low))
	tail := float64(r * r * horner(r, expTail))
	head, lost := longSum(1, r)
	return math.Ldexp(head+(tail+(float64(low*(head+tail))+lost)), int(n))
}
