package rounded

import "math"

var (
	one    = single(1)
	ln2    = pair{math.Ln2, 2.3190468138462996e-17}
	ln10   = pair{math.Ln10, -2.1707562233822494e-16}
	halfPi = [3]float64{math.Pi / 2, 6.123233995736766e-17, -1.4973849048591698e-33}

	// Taylor coefficients: of exp in x, and of cos, sin/x and atanh/x in x*x.
	expTerms, cosTerms, sinTerms, atanhTerms = taylorTerms()
)

func taylorTerms() (exp, cos, sin, atanh []pair) {
	term := one
	for n := range 22 {
		exp = append(exp, term)
		signed := term.mul(single(float64(1 - n&2)))
		if n%2 == 0 {
			cos = append(cos, signed)
		} else {
			sin = append(sin, signed)
		}
		atanh = append(atanh, one.div(single(float64(2*n+1))))
		term = term.div(single(float64(n + 1)))
	}
	return exp[:18], cos, sin, atanh[:16]
}

func positive(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

func exp(x pair) float64 {
	if !(math.Abs(x.hi) < 800) {
		return math.Exp(x.hi)
	}
	k := math.RoundToEven(x.hi / math.Ln2)
	return math.Ldexp(series(x.sub(ln2.mul(single(k))), expTerms, 5).hi, int(k))
}

func log(x float64) pair {
	m, k := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, k = 2*m, k-1
	}
	s := single(m - 1).div(exactSum(m, 1))
	return series(s.mul(s), atanhTerms, 4).mul(pair{2 * s.hi, 2 * s.lo}).add(ln2.mul(single(float64(k))))
}

// Exp returns e**x.
func Exp(x float64) float64 { return exp(single(x)) }

// Log returns the natural logarithm of x.
func Log(x float64) float64 { return logarithm(x, one) }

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
	k, r := math.RoundToEven(x/halfPi[0]), single(x)
	for _, part := range halfPi {
		r = r.sub(single(part).mul(single(k)))
	}
	quarters += int64(k)
	var result pair
	if quarters&1 == 0 {
		result = series(r.mul(r), sinTerms, 4).mul(r)
	} else {
		result = series(r.mul(r), cosTerms, 4)
	}
	if quarters&2 != 0 {
		return result.neg()
	}
	return result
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
	if size := math.Hypot(x.hi, y.hi); y.hi == 0 || !(1e-150 < size && size < 1e150) || math.Abs(guess) < 1e-150 {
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
		rough = math.Hypot(rough, x)
	}
	if !positive(rough) {
		return rough
	}
	_, scale := math.Frexp(rough)
	var sum pair
	for _, x := range xs {
		scaled := single(math.Ldexp(x, -scale))
		sum = sum.add(scaled.mul(scaled))
	}
	return math.Ldexp(sqrt(sum).hi, scale)
}
