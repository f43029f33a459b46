package rounded

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The slow series that make the tables are the reference.
func TestFunctionsRoundAsTheirSeriesDo(t *testing.T) {
	const trials = 5000
	for _, tc := range []struct {
		name      string
		low, high float64
		got       func(float64) float64
		want      func(float64) pair
	}{
		{"exp", -3, 3, Exp, func(x float64) pair { return taylor(single(x), 0, 1, 1) }},
		{"log", 0.3, 3, Log, func(x float64) pair { return twiceAtanh(exactSum(x, -1).div(exactSum(x, 1))) }},
		{"log near 1", 0.99, 1.01, Log, func(x float64) pair { return twiceAtanh(exactSum(x, -1).div(exactSum(x, 1))) }},
		{"sin", -7, 7, Sin, func(x float64) pair { return taylor(single(x), 1, 2, -1) }},
		{"cos", -7, 7, Cos, func(x float64) pair { return taylor(single(x), 0, 2, -1) }},
		{"pow", 0.1, 900, func(x float64) float64 { return Pow(x, 2.5) }, func(x float64) pair { return sqrt(single(x)).mul(single(x)).mul(single(x)) }},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		for range trials {
			x := tc.low + (tc.high-tc.low)*random.Float64()
			got, want := tc.got(x), tc.want(x)
			if ulp := math.Nextafter(math.Abs(got), math.Inf(1)) - math.Abs(got); math.Abs(want.sub(single(got)).hi) > 0.501*ulp {
				t.Fatalf("%s(%v) = %v, want %v", tc.name, x, got, want.hi)
			}
		}
	}
}

func TestModIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		y := math.Ldexp(random.NormFloat64(), random.IntN(2100)-1070)
		x := math.Nextafter(y*math.Round(math.Ldexp(random.NormFloat64(), random.IntN(60))), random.NormFloat64()*y*1e30)
		for _, x := range []float64{x, 3 * y, -y, y * random.Float64() * 9} {
			if got, want := Mod(x, y), math.Mod(x, y); math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("Mod(%v, %v) = %v, want %v", x, y, got, want)
			}
		}
	}
}
