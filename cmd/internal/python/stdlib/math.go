package stdlib

import (
	"cmp"
	"maps"
	"math"
	"math/big"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/python/rounded"
)

func loadMath(*thread) python.Members {
	members := python.Funcs(
		wholeFunc("floor", math.Floor), wholeFunc("ceil", math.Ceil), wholeFunc("trunc", math.Trunc),
		testFunc("isnan", math.IsNaN), testFunc("isfinite", isFinite),
		testFunc("isinf", func(x float64) bool { return math.IsInf(x, 0) }),
		logFunc("log2", rounded.Log2), logFunc("log10", rounded.Log10),
		binaryFunc("atan2", rounded.Atan2), binaryFunc("copysign", math.Copysign), binaryFunc("fmod", rounded.Mod),
		binaryFunc("remainder", math.Remainder), binaryFunc("nextafter", math.Nextafter), binaryFunc("pow", rounded.Pow),
		python.QuickFunc("log(x, base?, /)", log).OnReals(rounded.Log),
		python.QuickFunc("hypot(*coordinates)", func(th *thread, a []value) (value, error) {
			xs, err := appendFloats(th, make([]float64, 0, 4), a[0])
			return python.Float(rounded.Hypot(xs...)), err
		}),
		python.QuickFunc("dist(p, q, /)", dist),
		python.QuickFunc("fsum(iterable, /)", fsum),
		python.QuickFunc("prod(iterable, /, *, start?)", prod),
		python.QuickFunc("isclose(a, b, *, rel_tol?, abs_tol?)", isClose),
		python.QuickFunc("ldexp(x, i, /)", ldexp),
		floatFunc("frexp", func(x float64) (value, error) {
			fraction, exponent := math.Frexp(x)
			return python.Tuple{python.Float(fraction), python.Int(exponent)}, nil
		}),
		floatFunc("modf", func(x float64) (value, error) {
			whole, fraction := math.Modf(x)
			if math.IsInf(x, 0) {
				fraction = math.Copysign(0, x)
			}
			return python.Tuple{python.Float(fraction), python.Float(whole)}, nil
		}),
	)
	for name, f := range realFuncs() {
		members[name] = realFunc(name, f)
	}
	maps.Copy(members, integerFuncs())
	for name, x := range map[string]float64{"pi": math.Pi, "e": math.E, "tau": 2 * math.Pi, "inf": math.Inf(1), "nan": math.NaN()} {
		members[name] = python.Float(x)
	}
	return members
}

func realFunc(name string, f func(float64) float64) *python.Builtin {
	return python.QuickFunc(name+"(x, /)", func(th *thread, a []value) (value, error) {
		x, err := th.Float(a[0])
		if err != nil {
			return nil, err
		}
		y := f(x)
		if isFinite(y) {
			return th.NewFloat(python.Float(y)), nil
		}
		return checked(y, name == "log1p" || name == "atanh" || x <= 0 && (name == "gamma" || name == "lgamma"), x)
	}).OnReals(f)
}

func realFuncs() map[string]func(float64) float64 {
	pi := math.Pi // a variable, so that the ratios are rounded as C rounds them
	return map[string]func(float64) float64{
		"sqrt": math.Sqrt, "cbrt": math.Cbrt, "fabs": math.Abs, "exp": rounded.Exp, "expm1": math.Expm1, "log1p": math.Log1p,
		"sin": rounded.Sin, "cos": rounded.Cos, "tan": rounded.Tan,
		"asin": rounded.Asin, "acos": rounded.Acos, "atan": rounded.Atan,
		"sinh": rounded.Sinh, "cosh": rounded.Cosh, "tanh": rounded.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"erf": math.Erf, "erfc": math.Erfc, "gamma": math.Gamma,
		"lgamma": func(x float64) float64 {
			y, _ := math.Lgamma(x)
			return y
		},
		"exp2":    func(x float64) float64 { return rounded.Pow(2, x) },
		"degrees": func(x float64) float64 { return x * (180 / pi) },
		"radians": func(x float64) float64 { return x * (pi / 180) },
	}
}

func isFinite(x float64) bool { return x-x == 0 }

func domainError() error { return python.Errorf(python.ValueError, "math domain error") }

// checked turns a NaN or an infinity that the arguments do not explain into an
// error. At a pole, an infinity is outside the domain rather than too large.
func checked(y float64, pole bool, args ...float64) (value, error) {
	switch {
	case isFinite(y) || slices.ContainsFunc(args, math.IsNaN):
	case math.IsNaN(y):
		return nil, domainError()
	case slices.ContainsFunc(args, func(x float64) bool { return !isFinite(x) }):
	case pole:
		return nil, domainError()
	default:
		return nil, python.Errorf(python.OverflowError, "math range error")
	}
	return python.Float(y), nil
}

func floats(th *thread, iterable value) ([]float64, error) { return appendFloats(th, nil, iterable) }

func appendFloats(th *thread, xs []float64, iterable value) (_ []float64, err error) {
	err = th.Each(iterable, func(v value) error {
		x, err := th.Float(v)
		if xs = append(xs, x); err != nil {
			return err
		}
		return python.CheckLength(len(xs))
	})
	return xs, err
}

func floatFunc(name string, f func(float64) (value, error)) *python.Builtin {
	return python.QuickFunc(name+"(x, /)", func(th *thread, a []value) (value, error) {
		x, err := th.Float(a[0])
		if err != nil {
			return nil, err
		}
		return f(x)
	})
}

func testFunc(name string, test func(float64) bool) *python.Builtin {
	return floatFunc(name, func(x float64) (value, error) { return python.Bool(test(x)), nil })
}

func binaryFunc(name string, f func(x, y float64) float64) *python.Builtin {
	return python.QuickFunc(name+"(x, y, /)", func(th *thread, a []value) (value, error) {
		x, xErr := th.Float(a[0])
		y, yErr := th.Float(a[1])
		if err := cmp.Or(xErr, yErr); err != nil {
			return nil, err
		}
		return checked(f(x, y), x == 0, x, y)
	})
}

func wholeFunc(name string, round func(float64) float64) *python.Builtin {
	return python.QuickFunc(name+"(x, /)", func(th *thread, a []value) (value, error) {
		n, err := th.Number(a[0])
		if err != nil {
			return nil, err
		}
		if x, ok := n.(python.Float); ok {
			return python.Truncate(round(float64(x)))
		}
		return th.Integer(n)
	})
}

// logarithm takes even an integer that is too large for a float.
func logarithm(th *thread, v value, f func(float64) float64) (float64, error) {
	x, err := th.Float(v)
	if n, ok := v.(*python.BigInt); ok && err != nil {
		var fraction big.Float
		exponent := new(big.Float).SetInt(n.Big()).MantExp(&fraction)
		if x, _ = fraction.Float64(); x > 0 {
			return f(x) + float64(f(2)*float64(exponent)), nil
		}
		err = nil
	}
	if err == nil && x <= 0 {
		err = domainError()
	}
	return f(x), err
}

func logFunc(name string, f func(float64) float64) *python.Builtin {
	return python.QuickFunc(name+"(x, /)", func(th *thread, a []value) (value, error) {
		y, err := logarithm(th, a[0], f)
		return th.NewFloat(python.Float(y)), err
	}).OnReals(f)
}

func log(th *thread, a []value) (value, error) {
	y, err := logarithm(th, a[0], rounded.Log)
	if a[1] == nil || err != nil {
		return th.NewFloat(python.Float(y)), err
	}
	unit, err := logarithm(th, a[1], rounded.Log)
	if err != nil {
		return nil, err
	}
	return th.Binary(python.Div, python.Float(y), python.Float(unit))
}

func dist(th *thread, a []value) (value, error) {
	p, err := floats(th, a[0])
	if err != nil {
		return nil, err
	}
	q, err := floats(th, a[1])
	if err != nil {
		return nil, err
	}
	if len(p) != len(q) {
		return nil, python.Errorf(python.ValueError, "both points must have the same number of dimensions")
	}
	for i := range p {
		p[i] -= q[i]
	}
	return python.Float(rounded.Hypot(p...)), nil
}

// fsum keeps the exact sum as floats whose digits do not overlap, which is Shewchuk's method.
func fsum(th *thread, a []value) (value, error) {
	xs, err := floats(th, a[0])
	if err != nil {
		return nil, err
	}
	var parts []float64
	var special float64
	for _, x := range xs {
		if !isFinite(x) {
			special += x
			continue
		}
		kept := parts[:0]
		for _, y := range parts {
			sum := x + y
			if lost := (x - (sum - (sum - x))) + (y - (sum - x)); lost != 0 {
				kept = append(kept, lost)
			}
			x = sum
		}
		if parts = append(kept, x); !isFinite(x) {
			return nil, python.Errorf(python.OverflowError, "intermediate overflow in fsum")
		}
	}
	const everyBit = 2200 // from the least subnormal to past the greatest float
	exact := new(big.Float).SetPrec(everyBit)
	for _, x := range parts {
		exact.Add(exact, big.NewFloat(x))
	}
	total, _ := exact.Float64()
	return checked(total+special, false, xs...)
}

func prod(th *thread, a []value) (product value, err error) {
	if product = a[1]; product == nil {
		product = python.Int(1)
	}
	err = th.Each(a[0], func(v value) (err error) {
		product, err = th.Binary(python.Mul, product, v)
		return err
	})
	return product, err
}

func isClose(th *thread, a []value) (value, error) {
	args := python.Tuple{a[0], a[1], orDefault(a[2], python.Float(1e-9)), orDefault(a[3], python.Float(0))}
	xs, err := floats(th, args)
	if err != nil {
		return nil, err
	}
	x, y, relative, absolute := xs[0], xs[1], xs[2], xs[3]
	if relative < 0 || absolute < 0 {
		return nil, python.Errorf(python.ValueError, "tolerances must be non-negative")
	}
	near := math.Abs(x-y) <= max(relative*max(math.Abs(x), math.Abs(y)), absolute)
	return python.Bool(x == y || near && isFinite(x) && isFinite(y)), nil
}

func ldexp(th *thread, a []value) (value, error) {
	x, err := th.Float(a[0])
	if err != nil {
		return nil, err
	}
	exponent, err := th.Index(a[1])
	if err != nil {
		return nil, err
	}
	return checked(math.Ldexp(x, min(max(exponent, math.MinInt16), math.MaxInt16)), false, x)
}
