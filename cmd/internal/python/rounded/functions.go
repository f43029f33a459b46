package rounded

import "math"

var (
	one    = single(1)
	ln2    = pair{math.Ln2, 2.3190468138462996e-17}
	ln10   = pair{math.Ln10, -2.1707562233822494e-16}
	halfPi = [3]float64{math.Pi / 2, 6.123233995736766e-17, -1.4973849048591698e-33}
)

func positive(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

func exp(x pair) float64 {
	if !(math.Abs(x.hi) < 800) {
		return math.Exp(x.hi)
	}
	k := math.RoundToEven(x.hi * (expSteps / math.Ln2))
	r := exactSum(math.FMA(-k, ln2.hi/expSteps, x.hi), x.lo-k*(ln2.lo/expSteps))
	h, square := r.hi, r.hi*r.hi
	tail := square * (1.0/2 + h*(1.0/6) + square*(1.0/24+h*(1.0/120)+square*(1.0/720+h*(1.0/5040))))
	power := known().powers[int(k)&(expSteps-1)]
	return scaled(power.advanced(power, r, power.hi*tail).hi, int(math.Floor(k/expSteps)))
}

// scaled is math.Ldexp.
func scaled(x float64, exponent int) float64 {
	if exponent < -1022 || exponent > 1023 {
		return math.Ldexp(x, exponent)
	}
	return x * math.Float64frombits(uint64(exponent+1023)<<52)
}

func log(x float64) pair {
	m, k := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, k = 2*m, k-1
	}
	point := &known().logs[int(m*logSteps+0.5)]
	near := float64(m * point.inverse)
	r := normalized(near-1, math.FMA(m, point.inverse, -near))
	h, square := r.hi, r.hi*r.hi
	tail := h * square * (1.0/3 - h*(1.0/4) + square*(1.0/5-h*(1.0/6)+square*(1.0/7-h*(1.0/8)+square*(1.0/9-h*(1.0/10)))))
	return point.log.advanced(ln2, single(float64(k)), 0).add(r.advanced(pair{-r.hi / 2, -r.lo / 2}, r, tail))
}

// Exp returns e**x.
func Exp(x float64) float64 { return exp(single(x)) }

// Log returns the natural logarithm of x.
func Log(x float64) float64 {
	if !positive(x) {
		return math.Log(x)
	}
	return log(x).hi
}

// Log2 returns the binary logarithm of x.
func Log2(x float64) float64 { return logarithm(x, ln2) }

// Log10 returns the decimal logarithm of x.
func Log10(x float64) float64 { return logarithm(x, ln10) }

func logarithm(x float64, unit pair) float64 {
	if !positive(x) {
		return math.Log(x)
	}
	return log(x).div(unit).hi
}

// Pow returns x**y.
func Pow(x, y float64) float64 {
	switch {
	case y == 0.5 || !positive(math.Abs(x)) || !(math.Abs(y) < 1<<53) || x < 0 && y != math.Trunc(y):
		return math.Pow(x, y)
	case x < 0 && int64(y)%2 != 0:
		return -Pow(-x, y)
	case 1 <= y && y <= 32 && y == math.Trunc(y) && 1e-8 < math.Abs(x) && math.Abs(x) < 1e8:
		power := one
		for range int(y) {
			power = power.mul(single(x))
		}
		return power.hi
	}
	return exp(log(math.Abs(x)).mul(single(y)))
}

// reducible reports whether sine is accurate for x.
func reducible(x float64) bool { return x != 0 && math.Abs(x) < 1e14 }

// sine returns sin(x + quarters * pi/2).
func sine(x float64, quarters int64) pair {
	k := math.RoundToEven(x * (2 * quarterTurn / math.Pi))
	turns := -k / quarterTurn
	r := single(math.FMA(turns, halfPi[0], x)).advanced(single(turns), pair{halfPi[1], halfPi[2]}, 0)
	sines, i := &known().sines, uint64(int64(k)+quarters*quarterTurn)
	sin, cos := sines[i%(4*quarterTurn)], sines[(i+quarterTurn)%(4*quarterTurn)]
	square := r.hi * r.hi
	sinTail := r.hi * square * (-1.0/6 + square*(1.0/120+square*(-1.0/5040+square*(1.0/362880))))
	cosTail := square * (-1.0/2 + square*(1.0/24+square*(-1.0/720+square*(1.0/40320))))
	return sin.advanced(cos, r, sin.hi*cosTail+cos.hi*sinTail)
}

// Sin returns the sine of x.
func Sin(x float64) float64 {
	if !reducible(x) {
		return math.Sin(x)
	}
	return sine(x, 0).hi
}

// Cos returns the cosine of x.
func Cos(x float64) float64 {
	if !reducible(x) {
		return math.Cos(x)
	}
	return sine(x, 1).hi
}

// Tan returns the tangent of x.
func Tan(x float64) float64 {
	if !reducible(x) {
		return math.Tan(x)
	}
	return sine(x, 0).div(sine(x, 1)).hi
}

// angle improves the direction of (x, y) by one step of Newton's method.
func angle(y, x pair) float64 {
	guess := math.Atan2(y.hi, x.hi)
	if size := math.Abs(x.hi) + math.Abs(y.hi); y.hi == 0 || !(1e-150 < size && size < 1e150) || math.Abs(guess) < 1e-150 {
		return guess
	}
	sin, cos := sine(guess, 0), sine(guess, 1)
	return guess + y.mul(cos).sub(x.mul(sin)).hi/x.mul(cos).add(y.mul(sin)).hi
}

func sqrt(x pair) pair {
	root := single(math.Sqrt(x.hi))
	if root.hi == 0 {
		return root
	}
	return normalized(root.hi, x.sub(root.mul(root)).hi/(2*root.hi))
}

// otherSide returns sqrt(1 - x*x).
func otherSide(x float64) pair { return sqrt(exactSum(1, x).mul(exactSum(1, -x))) }

// Atan2 returns the direction of (x, y).
func Atan2(y, x float64) float64 { return angle(single(y), single(x)) }

// Atan returns the arctangent of x.
func Atan(x float64) float64 { return angle(single(x), one) }

// Asin returns the arcsine of x.
func Asin(x float64) float64 { return angle(single(x), otherSide(x)) }

// Acos returns the arccosine of x.
func Acos(x float64) float64 { return angle(otherSide(x), single(x)) }

// Hypot returns the length of a vector.
func Hypot(xs ...float64) float64 {
	var rough float64
	for _, x := range xs {
		if math.IsInf(x, 0) {
			return math.Inf(1)
		}
		rough = max(rough, math.Abs(x))
	}
	if !positive(rough) {
		return rough
	}
	_, scale := math.Frexp(rough)
	var sum pair
	for _, x := range xs {
		part := single(scaled(x, -scale))
		sum = sum.add(part.mul(part))
	}
	return scaled(sqrt(sum).hi, scale)
}

// Mod is math.Mod, which is slow.
func Mod(x, y float64) float64 {
	size, unit := math.Abs(x), math.Abs(y)
	times := math.Floor(size / unit)
	if !(times < 1<<52) || !positive(unit) {
		return math.Mod(x, y)
	}
	rest := math.FMA(-times, unit, size)
	if rest < 0 { // the quotient was rounded up
		rest += unit
	}
	return math.Copysign(rest, x)
}
