package fourier

import "math"

// largestRadix is about where a butterfly, whose cost is the square of its radix, loses to a convolution.
const largestRadix = 127

// IsSmooth reports whether a length needs no convolution.
func IsSmooth(n int) bool {
	for p := 2; p <= largestRadix && n > largestRadix; p++ {
		for n%p == 0 {
			n /= p
		}
	}
	return n <= largestRadix
}

// NextProduct is the least product of powers of some primes that is n or more. The first of them is 2.
func NextProduct(n int, primes ...int) int {
	if n <= 1 {
		return 1
	}
	last := primes[len(primes)-1]
	best := math.MaxInt
	for power := 1; power < best; power *= last {
		switch {
		case power >= n:
			return power
		case len(primes) > 1:
			best = min(best, power*NextProduct((n+power-1)/power, primes[:len(primes)-1]...))
		}
	}
	return best
}

// PaddedLength is a length of n or more that is quick to transform. From a few hundred up, it fills whole vectors when folded.
func PaddedLength(n int) int {
	unit := 1
	for unit < 256 && 8*unit < n {
		unit *= 2
	}
	return unit * NextProduct((n+unit-1)/unit, 2, 3, 5)
}

// Fold is the factor of n, up to its root, that best folds a line into a matrix whose sides go in groups of a width.
func Fold(n, width int) (rows int) {
	const cached = 256 // points of a panel
	cost := func(length, count int) float64 {
		points := float64(length)
		return float64(groups(count, width)) * (points*(math.Log2(points)+4+math.Sqrt(points/cached)) + 64)
	}
	best := math.Inf(1)
	for d := 1; d*d <= n; d++ {
		if n%d != 0 {
			continue
		}
		if total := cost(d, n/d) + cost(n/d, d); total < best {
			rows, best = d, total
		}
	}
	return rows
}

func groups(count, width int) int { return (count + width - 1) / width }
