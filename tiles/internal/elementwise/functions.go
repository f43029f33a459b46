package elementwise

import "math"

// These stand in for functions of package math that lose many digits somewhere.

// exp avoids the early overflow of math.Exp on amd64.
func exp(x float64) float64 {
	if x > 709 {
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

// log scales subnormals, which math.Log misreads on amd64.
func log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

// nearOne writes x as fraction * 2**exponent, with the fraction close to 1.
func nearOne(x float64) (fraction, exponent float64) {
	fraction, e := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		return 2 * fraction, float64(e - 1)
	}
	return fraction, float64(e)
}

func log2(x float64) float64 {
	fraction, exponent := nearOne(x)
	return math.FMA(math.Log(fraction), math.Log2E, exponent)
}

// log10 is exact for powers of ten.
func log10(x float64) float64 {
	const (
		log10Of2 = math.Ln2 / math.Ln10
		high     = 0x1.344135p-2
	)
	fraction, exponent := nearOne(x)
	return math.FMA(exponent, high, math.FMA(math.Log(fraction), math.Log10E, exponent*(log10Of2-high)))
}

func arcsin(x float64) float64 { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) }

func arccos(x float64) float64 { return 2 * math.Atan2(math.Sqrt(1-x), math.Sqrt(1+x)) }

// arctan2 keeps the sign of y, which math.Atan2 loses when y/x underflows.
func arctan2(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }

func sinh(x float64) float64 {
	if size := math.Abs(x); size > 700 {
		return math.Copysign(cosh(x), x)
	}
	return math.Sinh(x)
}

func cosh(x float64) float64 {
	if size := math.Abs(x); size > 700 {
		root := math.Exp(size / 2)
		return root / 2 * root
	}
	return math.Cosh(x)
}

func gammaln(x float64) float64 {
	if math.IsInf(1/x, 0) { // as in SciPy, which overflows here
		return math.Inf(1)
	}
	v, _ := math.Lgamma(x)
	return v
}

// quadrant reduces x by π/2 with more digits than package math does. It leaves
// huge angles to that package, which changes its method for them.
func quadrant(x float64) (r float64, turns int) {
	if size := math.Abs(x); size < math.Pi/4 || !(size < 0x1p40) {
		return x, 0
	}
	const (
		first  = 0x1.921fb54442d18p0
		second = 0x1.1a62633145c07p-54
		third  = math.Pi/2 - first - second
	)
	n := math.RoundToEven(x * (2 / math.Pi))
	return math.FMA(-n, third, math.FMA(-n, second, math.FMA(-n, first, x))), int(int64(n) & 3)
}

// turned is the sine of r plus so many quarter turns.
func turned(r float64, turns int) float64 {
	sign := float64(1 - turns&2)
	if turns&1 == 0 {
		return sign * math.Sin(r)
	}
	return sign * math.Cos(r)
}

func sin(x float64) float64 { return turned(quadrant(x)) }

func cos(x float64) float64 {
	r, turns := quadrant(x)
	return turned(r, turns+1)
}

func tan(x float64) float64 {
	r, turns := quadrant(x)
	return turned(r, turns) / turned(r, turns+1)
}
