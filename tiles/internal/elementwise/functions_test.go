package elementwise

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

var floatTypes = []nd.DType{nd.Float32, nd.Float64}

func filled(t nd.DType, n int, f func(i int) float64) nd.View {
	v := zeros(t, n)
	for i := range n {
		set(v, i, bitsOf(t, f(i)))
	}
	return v
}

// testPoint favours the places where approximations change their course.
func testPoint(rng *rand.Rand) float64 {
	jitter := math.Ldexp(rng.NormFloat64(), -rng.IntN(50))
	switch rng.IntN(6) {
	case 0:
		return math.Ldexp(rng.NormFloat64(), rng.IntN(90)-45)
	case 1:
		return 1600*rng.Float64() - 800
	case 2:
		return float64(rng.Int64N(1<<rng.IntN(42)))*math.Pi/2 + jitter
	case 3:
		return float64(rng.IntN(3)-1) + jitter
	}
	return 2 * rng.NormFloat64()
}

// A float32 is compared with the rounded float64 result, which is all but exact.
// Two float64 results may each be wrong by a little.
func TestFunctionAccuracy(t *testing.T) {
	n := 40000
	if testing.Short() {
		n = 2000
	}
	rng := rand.New(rand.NewPCG(5, 6))
	for _, dtype := range floatTypes {
		args := []nd.View{
			filled(dtype, n, func(int) float64 { return testPoint(rng) }),
			filled(dtype, n, func(int) float64 { return testPoint(rng) }),
		}
		for op, bound := range map[string]uint64{
			"exp": 2, "exp2": 2, "expm1": 3, "log": 2, "log2": 3, "log10": 3, "log1p": 2,
			"tanh": 4, "erf": 2, "sin": 2, "cos": 2, "tan": 4, "power": 1,
			"arctan": 3, "arctan2": 3, "arcsin": 4, "arccos": 4, "hypot": 2, "sinh": 4, "cosh": 3,
			"arcsinh": 3, "arccosh": 3, "arctanh": 3, "cbrt": 1, "erfc": 6,
			"fmod": 0, "remainder": 0, "floor_divide": 0,
		} {
			c := single(op, dtype, dtype)
			if kernels[dtype]()[op].arity == 2 {
				c = single(op, dtype, dtype, dtype)
			}
			want := c.eval(t, isa.Go, args...)
			for _, level := range isa.Levels()[1:] {
				got := c.eval(t, level, args...)
				for i := range n {
					if ulps := distance(dtype, get(got, i), get(want, i)); ulps > bound {
						t.Errorf("%v %v %s(%s) is %d ulps from %s", level, dtype, op,
							show(dtype, get(args[0], i)), ulps, show(dtype, get(want, i)))
						break
					}
				}
			}
		}
	}
}

func TestFloat16RoundsOnce(t *testing.T) {
	const finite = 0x7c00
	// Each point is a tie between two float16s, or the next float64 on either side.
	x := filled(nd.Float64, 3*finite, func(i int) float64 {
		tie := (float64(nd.Half(i/3).Float32()) + min(float64(nd.Half(i/3+1).Float32()), 65536)) / 2
		return math.Nextafter(tie, tie*float64(i%3))
	})
	eachLevel(t, func(t *testing.T, level isa.Level) {
		got := nd.As[nd.Half](single("cast", nd.Float16, nd.Float64).eval(t, level, x).Data)
		for i, v := range nd.As[float64](x.Data) {
			if want := nd.HalfOf(v); got[i] != want {
				t.Fatalf("float16(%v) has bits %x, want %x", v, got[i], want)
			}
		}
	})
}

func TestIntegerDivision(t *testing.T) {
	const n = 1 << 14
	rng := rand.New(rand.NewPCG(7, 8))
	x, y := zeros(nd.Int64, n), zeros(nd.Int64, n)
	xs, ys := nd.As[int64](x.Data), nd.As[int64](y.Data)
	for i := range n {
		shift := i * 64 / n // Whole strips lie on each side of the limit of the vector code.
		xs[i], ys[i] = int64(rng.Uint64())>>shift, int64(rng.Uint64())>>(shift+rng.IntN(64-shift))|int64(i/512%2)
	}
	eachLevel(t, func(t *testing.T, level isa.Level) {
		quotients := nd.As[int64](single("floor_divide", nd.Int64, nd.Int64, nd.Int64).eval(t, level, x, y).Data)
		rests := nd.As[int64](single("remainder", nd.Int64, nd.Int64, nd.Int64).eval(t, level, x, y).Data)
		for i := range n {
			if quotient, rest := floored(xs[i], ys[i]); quotients[i] != quotient || rests[i] != rest {
				t.Fatalf("divmod(%d, %d) = %d, %d, want %d, %d", xs[i], ys[i], quotients[i], rests[i], quotient, rest)
			}
		}
	})
}

func TestExactValues(t *testing.T) {
	tens := math.Pow10
	twos := func(i int) float64 { return math.Ldexp(1, i-60) }
	from := func(first float64) func(int) float64 { return func(i int) float64 { return first + float64(i) } }
	always := func(v float64) func(int) float64 { return func(int) float64 { return v } }
	eachLevel(t, func(t *testing.T, level isa.Level) {
		for _, dtype := range floatTypes {
			exactTens := map[nd.DType]int{nd.Float32: 11, nd.Float64: 23}[dtype]
			for _, tc := range []struct {
				op         string
				n          int
				x, y, want func(int) float64
			}{
				{"log10", exactTens, tens, nil, from(0)},
				{"log2", 120, twos, nil, from(-60)},
				{"exp2", 120, from(-60), nil, twos},
				{"exp", 1, always(0), nil, always(1)},
				{"cos", 1, always(0), nil, always(1)},
				{"sin", 1, always(math.Pi / 2), nil, always(1)},
				{"erf", 999, func(i int) float64 { return 6 + float64(i)/500 }, nil, always(1)},
				{"erfc", 1, always(0), nil, always(1)},
				{"cbrt", 500, func(i int) float64 { return float64((i - 250) * (i - 250) * (i - 250)) }, nil, from(-250)},
				{"tanh", 99, from(20), nil, always(1)},
				{"power", exactTens, always(10), from(0), tens},
				{"power", 120, always(2), from(-60), twos},
				{"power", 500, from(-250), always(3), func(i int) float64 { return float64((i - 250) * (i - 250) * (i - 250)) }},
				{"power", 999, func(i int) float64 { return float64(i * i) }, always(0.5), from(0)},
			} {
				c, args := single(tc.op, dtype, dtype), []nd.View{filled(dtype, tc.n, tc.x)}
				if tc.y != nil {
					c, args = single(tc.op, dtype, dtype, dtype), append(args, filled(dtype, tc.n, tc.y))
				}
				got := c.eval(t, level, args...)
				for i := range tc.n {
					if v := floatOf(dtype, get(got, i)); v != tc.want(i) {
						t.Errorf("%v %s(%v) = %v, want %v", dtype, tc.op, tc.x(i), v, tc.want(i))
					}
				}
			}
		}
	})
}
