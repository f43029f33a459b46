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
	if size := math.Abs(x); size < 0x1p-1022 {
		return -log(size)
	}
	v, _ := math.Lgamma(x)
	return v
}
