package stdlib

import (
	"math/big"

	"github.com/troupe-array/troupe/cmd/internal/python"
)

func integerFuncs() python.Members {
	return python.Funcs(
		divisorFunc("gcd", 0, gcd, func(z, n *big.Int) { z.GCD(nil, nil, z, n) }),
		divisorFunc("lcm", 1, func(x, y python.Int) python.Int { return x / max(gcd(x, y), 1) * y }, func(z, n *big.Int) {
			if common := new(big.Int).GCD(nil, nil, z, n); common.Sign() != 0 {
				z.Abs(z.Mul(z.Quo(z, common), n))
			}
		}),
		naturalFunc("isqrt(n, /)", func(n, _ *big.Int) (*big.Int, error) { return new(big.Int).Sqrt(n), nil }),
		naturalFunc("factorial(n, /)", falling),
		naturalFunc("perm(n, k?, /)", falling),
		naturalFunc("comb(n, k, /)", choose),
	)
}

func gcd(x, y python.Int) python.Int {
	for y != 0 {
		x, y = y, x%y
	}
	return x
}

// smallPair reports whether there are just two integers, whose product fits an Int and is not negative.
func smallPair(items python.Tuple) (x, y python.Int, ok bool) {
	if len(items) != 2 {
		return 0, 0, false
	}
	x, xOK := items[0].(python.Int)
	y, yOK := items[1].(python.Int)
	return x, y, xOK && yOK && (x|y)>>31 == 0
}

func divisorFunc(name string, start int64, small func(x, y python.Int) python.Int, step func(z, n *big.Int)) *python.Builtin {
	return python.QuickFunc(name+"(*integers)", func(th *thread, a []value) (value, error) {
		if x, y, ok := smallPair(a[0].(python.Tuple)); ok {
			return th.NewInt(small(x, y)), nil
		}
		numbers, err := th.Bigs(a[0].(python.Tuple)...)
		z := big.NewInt(start)
		for _, n := range numbers {
			step(z, n)
		}
		return python.FromBig(z), err
	})
}

// naturalFunc is a function of one or two integers that are not negative. If k is omitted, it is n.
func naturalFunc(signature string, f func(n, k *big.Int) (*big.Int, error)) *python.Builtin {
	return python.QuickFunc(signature, func(th *thread, a []value) (value, error) {
		k := a[len(a)-1]
		if !python.Given(k) {
			k = a[0]
		}
		numbers, err := th.Bigs(a[0], k)
		if err != nil {
			return nil, err
		}
		if numbers[0].Sign() < 0 || numbers[1].Sign() < 0 {
			return nil, python.Errorf(python.ValueError, "the arguments must be non-negative integers")
		}
		z, err := f(numbers[0], numbers[1])
		if err != nil {
			return nil, err
		}
		return python.FromBig(z), nil
	})
}

// falling returns n(n-1)..., with k factors.
func falling(n, k *big.Int) (*big.Int, error) {
	if k.Cmp(n) > 0 {
		return new(big.Int), nil
	}
	count, _ := k.Float64()
	if err := python.CheckBits(count * float64(n.BitLen())); err != nil {
		return nil, err
	}
	return fallingProduct(n, k.Int64()), nil
}

// fallingProduct halves the range, so that the factors of each product are of like size.
func fallingProduct(n *big.Int, k int64) *big.Int {
	switch {
	case k == 1:
		return n
	case int64(n.BitLen())*k < 64:
		product := int64(1)
		for i := range k {
			product *= n.Int64() - i
		}
		return big.NewInt(product)
	}
	lower := new(big.Int).Sub(n, big.NewInt(k/2))
	return new(big.Int).Mul(fallingProduct(n, k/2), fallingProduct(lower, k-k/2))
}

func choose(n, k *big.Int) (*big.Int, error) {
	if rest := new(big.Int).Sub(n, k); rest.Sign() < 0 {
		return new(big.Int), nil
	} else if rest.Cmp(k) < 0 {
		k = rest
	}
	ordered, err := falling(n, k)
	if err != nil {
		return nil, err
	}
	return new(big.Int).Quo(ordered, fallingProduct(k, k.Int64())), nil
}
