package factor

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// element makes one of a matrix of order n.
type element func(rng *rand.Rand, i, j, n int) float64

func on(condition bool, x float64) float64 {
	if condition {
		return x
	}
	return 0
}

// hardMatrices have repeated, clustered, graded and vanishing values.
var hardMatrices = map[string]element{
	"random":    func(rng *rand.Rand, _, _, _ int) float64 { return rng.NormFloat64() },
	"huge":      func(rng *rand.Rand, _, _, _ int) float64 { return rng.NormFloat64() * 1e300 },
	"tiny":      func(rng *rand.Rand, _, _, _ int) float64 { return rng.NormFloat64() * 1e-300 },
	"large":     func(rng *rand.Rand, _, _, _ int) float64 { return rng.NormFloat64() * 1e59 },
	"small":     func(rng *rand.Rand, _, _, _ int) float64 { return rng.NormFloat64() * 1e-59 },
	"zero":      func(*rand.Rand, int, int, int) float64 { return 0 },
	"ones":      func(*rand.Rand, int, int, int) float64 { return 1 },
	"identity":  func(_ *rand.Rand, i, j, _ int) float64 { return on(i == j, 1) },
	"diagonal":  func(rng *rand.Rand, i, j, _ int) float64 { return on(i == j, float64(rng.IntN(5)-2)) },
	"shift":     func(_ *rand.Rand, i, j, _ int) float64 { return on(j == i+1, 1) },
	"sparse":    func(rng *rand.Rand, _, _, n int) float64 { return on(rng.IntN(n) == 0, 1) },
	"hilbert":   func(_ *rand.Rand, i, j, _ int) float64 { return 1 / float64(i+j+1) },
	"rank two":  func(_ *rand.Rand, i, j, _ int) float64 { return float64(i + j) },
	"laplacian": func(_ *rand.Rand, i, j, _ int) float64 { return on(i == j, 2) - on(j == i+1, 1) },
	"wilkinson": func(_ *rand.Rand, i, j, n int) float64 { return on(i == j, math.Abs(float64(i-n/2))) + on(j == i+1, 1) },
	"glued": func(_ *rand.Rand, i, j, _ int) float64 {
		return on(i == j, math.Abs(float64(i%21-10))) + on(j == i+1, on(j%21 != 0, 1)+1e-8)
	},
	"clustered": func(rng *rand.Rand, i, j, _ int) float64 { return on(i == j, 1) + 1e-14*rng.NormFloat64() },
	"graded": func(rng *rand.Rand, i, j, n int) float64 {
		return rng.NormFloat64() * math.Pow(1e-165, float64(i+j)/float64(n))
	},
	"wild band": func(rng *rand.Rand, i, j, _ int) float64 {
		return on(i == j || j == i+1, rng.NormFloat64()*math.Pow(1e-20, rng.Float64()))
	},
}

func filled(rows, cols int, e element) Matrix {
	m, rng := packed(make([]float64, rows*cols), rows, cols), rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	for i := range m.Data {
		m.Data[i] = e(rng, i/cols, i%cols, max(rows, cols))
	}
	return m
}

// dirty is aligned memory that nothing may read before it is written.
func dirty(n int) []float64 {
	words := nd.As[float64](nd.Aligned(8 * n))[:n:n]
	for i := range words {
		words[i] = math.NaN()
	}
	return words
}

// checkFactors checks that the rows of left and right are orthonormal, and give a back with the values.
func checkFactors(t *testing.T, a, left, right Matrix, values []float64) {
	t.Helper()
	bound := 20 * epsilon * float64(max(a.Rows, a.Cols))
	for _, v := range []Matrix{left, right} {
		off := filled(v.Rows, v.Rows, func(_ *rand.Rand, i, j, _ int) (sum float64) {
			for k := range v.Cols {
				sum += v.at(i, k) * v.at(j, k)
			}
			return sum - on(i == j, 1)
		})
		if worst := largest(off.Data); !(worst <= bound) {
			t.Errorf("the vectors are %g from orthonormal", worst)
		}
	}
	off := filled(a.Rows, a.Cols, func(_ *rand.Rand, i, j, _ int) (sum float64) {
		for k, value := range values {
			sum += left.at(k, i) * value * right.at(k, j)
		}
		return sum - a.at(i, j)
	})
	if worst := largest(off.Data); !(worst <= bound*largest(values)) {
		t.Errorf("the factors are %g from the matrix, whose norm is %g", worst, largest(values))
	}
}

func checkValues(t *testing.T, alone, withVectors []float64) {
	t.Helper()
	for i, want := range withVectors {
		if !(math.Abs(alone[i]-want) <= 20*epsilon*float64(len(alone))*largest(withVectors)) {
			t.Fatalf("value %d is %g alone, and %g with its vector", i, alone[i], want)
		}
	}
}

func TestEighOfHardMatrices(t *testing.T) {
	for name, e := range hardMatrices {
		for _, n := range []int{1, 7, smallOrder + 1, 33, 64, 131} {
			t.Run(fmt.Sprint(name, n), func(t *testing.T) {
				a, out, alone := filled(n, n, e), dirty(n+n*n), dirty(n)
				if err := Eigh(out, a, true, dirty(EighRoom(n, true))); err != nil || !slices.IsSorted(out[:n]) {
					t.Fatalf("values %v, error %v", out[:n], err)
				}
				symmetric := filled(n, n, func(_ *rand.Rand, i, j, _ int) float64 { return a.at(min(i, j), max(i, j)) })
				vectors := packed(out[n:], n, n).transposed()
				checkFactors(t, symmetric, vectors, vectors, out[:n])
				if err := Eigh(alone, a.transposed(), false, dirty(EighRoom(n, false))); err != nil {
					t.Fatal(err)
				}
				checkValues(t, alone, out[:n])
			})
		}
	}
}

func TestSVDOfHardMatrices(t *testing.T) {
	for name, e := range hardMatrices {
		for _, shape := range [][4]int{{5, 7, 5, 5}, {26, 26, 26, 26}, {50, 33, 50, 33}, {33, 50, 33, 50}, {64, 90, 64, 64}, {140, 131, 131, 131}} {
			t.Run(fmt.Sprint(name, shape), func(t *testing.T) {
				m, n, uCols, vRows := shape[0], shape[1], shape[2], shape[3]
				k := min(m, n)
				a, out, alone := filled(m, n, e), dirty(k+m*uCols+vRows*n), dirty(k)
				err := SVD(out, a, uCols, vRows, dirty(SVDRoom(m, n, uCols, vRows)))
				if descending := slices.IsSortedFunc(out[:k], func(x, y float64) int { return int(on(x < y, 1) - on(x > y, 1)) }); err != nil || !descending {
					t.Fatalf("values %v, error %v", out[:k], err)
				}
				checkFactors(t, a, packed(out[k:], m, uCols).transposed(), packed(out[k+m*uCols:], vRows, n), out[:k])
				if err := SVD(alone, a, 0, 0, dirty(SVDRoom(m, n, 0, 0))); err != nil {
					t.Fatal(err)
				}
				checkValues(t, alone, out[:k])
			})
		}
	}
}

func BenchmarkSpectral(b *testing.B) {
	const n = 1024
	a, out, room := filled(n, n, hardMatrices["random"]), dirty(n+2*n*n), dirty(SVDRoom(n, n, n, n))
	for name, decompose := range map[string]func() error{
		"eigh":     func() error { return Eigh(out[:n+n*n], a, true, room) },
		"eigvalsh": func() error { return Eigh(out[:n], a, true, room) },
		"svd":      func() error { return SVD(out, a, n, n, room) },
		"svdvals":  func() error { return SVD(out[:n], a, 0, 0, room) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := decompose(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
