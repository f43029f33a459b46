package variates

import (
	"math"
	"sync"
)

// The C library behind NumPy rounds log, exp and pow correctly nearly always, and package math
// does not. These do, and are quicker, so that a printed draw has NumPy's last digit.

const (
	ln2High = 0x1.62e42feep-1 // short enough to multiply an exponent exactly
	ln2Low  = math.Ln2 - ln2High
)

// A logarithm is high + low, that of 1/factor.
type logarithm struct{ factor, high, low float64 }

// A power is high * (1 + excess), a power of two.
type power struct{ high, excess float64 }

// isOrdinary reports whether x is positive, finite and not subnormal.
func isOrdinary(x float64) bool { return math.Float64bits(x)-1<<52 < 0x7fe<<52 }

// preciseLog is the logarithm of an ordinary number, as a sum with some 60 good bits.
func preciseLog(x float64) (high, low float64) {
	const first = 0x3fe6 << 48 // the bits of 11/16
	bits := math.Float64bits(x) - first
	entry, exponent := &logarithms[bits>>45&127], float64(int64(bits)>>52)
	r := math.FMA(math.Float64frombits(bits&(1<<52-1)+first), entry.factor, -1)
	coarse := float64(exponent*ln2High) + entry.high
	high = coarse + r
	r2 := r * r
	series := float64(r*(1.0/9)) - 0.125
	series = (float64(r*(1.0/7)) - 1.0/6) + float64(r2*series)
	series = (float64(r*0.2) - 0.25) + float64(r2*series)
	series = (float64(r*(1.0/3)) - 0.5) + float64(r2*series)
	return high, (coarse - high + r) + (float64(exponent*ln2Low) + entry.low) + float64(r2*series)
}

func log(x float64) float64 {
	if !isOrdinary(x) {
		return math.Log(x)
	}
	high, low := preciseLog(x)
	return high + low
}

// preciseExp is e to the power of a sum, which is within ±700.
func preciseExp(high, low float64) float64 {
	const rounder = 0x1.8p52
	shifted := float64(high*(128/math.Ln2)) + rounder
	steps, whole := shifted-rounder, math.Float64bits(shifted)
	r := high - float64(steps*(ln2High/128)) - float64(steps*(ln2Low/128)) + low
	entry, r2 := &powersOfTwo[whole&127], r*r
	scale := math.Float64frombits(math.Float64bits(entry.high) + whole>>7<<52)
	series := 1.0/24 + float64(r*(1.0/120)) + float64(r2*(1.0/720))
	series = (0.5 + float64(r*(1.0/6))) + float64(r2*series)
	return scale + float64(scale*(r+(entry.excess+float64(r2*series))))
}

func exp(x float64) float64 {
	if math.Abs(x) < 700 {
		return preciseExp(x, 0)
	}
	return math.Exp(x)
}

func pow(x, y float64) float64 {
	if isOrdinary(x) {
		high, low := preciseLog(x)
		sum := high + low
		if product := float64(y * sum); math.Abs(product) < 700 {
			return preciseExp(product, math.FMA(y, sum, -product)+float64(y*(high-sum+low)))
		}
	}
	return math.Pow(x, y)
}

var smallLogFactorials = sync.OnceValue(func() *[1024]float64 {
	table := new([1024]float64)
	for k := range table {
		table[k] = logGamma(float64(k) + 1)
	}
	return table
})

func logFactorial(k int64) float64 {
	if table := smallLogFactorials(); uint64(k) < uint64(len(table)) {
		return table[k]
	}
	return logGamma(float64(k) + 1)
}

// logGamma is Stirling's series, summed as NumPy's samplers sum it. Its argument is a positive integer.
func logGamma(x float64) float64 {
	if x == 1 || x == 2 {
		return 0
	}
	shifted := max(x, 7)
	square, sum := (1/shifted)*(1/shifted), 0.0
	for _, c := range [...]float64{
		-1.39243221690590, 43867.0 / 244188, -3617.0 / 122400, 1.0 / 156, -691.0 / 360360,
		1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12,
	} {
		sum = float64(sum*square) + c
	}
	sum = sum/shifted + halfLogTau + float64((shifted-0.5)*log(shifted)) - shifted
	for ; shifted > x; shifted-- {
		sum -= log(shifted - 1)
	}
	return sum
}

// halfLogTau is half the logarithm of 2π.
const halfLogTau = 0.9189385332046727418
