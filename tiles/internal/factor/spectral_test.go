package factor

import (
	"cmp"
	"fmt"
	"maps"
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

// filled gives complex elements random phases.
func filled[T Scalar](rows, cols int, e element) Matrix[T] {
	m, rng := packed(make([]T, rows*cols), rows, cols), rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	for i := range m.Data {
		if m.Data[i] = fromReal[T](e(rng, i/cols, i%cols, max(rows, cols))); isComplex[T]() {
			m.Data[i] *= fromParts[T](math.Sincos(7 * rng.Float64()))
		}
	}
	return m
}

// dirty is aligned memory that nothing may read before it is written.
func dirty[T Scalar](n int) []T {
	words := nd.As[T](nd.Aligned(16 * n))[:n:n]
	for i := range words {
		words[i] = fromParts[T](math.NaN(), math.NaN())
	}
	return words
}

// checkFactors checks that the rows of left and right are orthonormal, and give a back with the values.
func checkFactors[T Scalar](t *testing.T, a, left, right Matrix[T], values []T) {
	t.Helper()
	bound := 20 * epsilon * float64(max(a.Rows, a.Cols))
	for _, v := range []Matrix[T]{left, right} {
		worst := worstOf(v.Rows, v.Rows, func(i, j int) (sum T) {
			for k := range v.Cols {
				sum += v.at(i, k) * conj(v.at(j, k))
			}
			return sum - fromReal[T](on(i == j, 1))
		})
		if !(worst <= bound) {
			t.Errorf("the vectors are %g from orthonormal", worst)
		}
	}
	worst := worstOf(a.Rows, a.Cols, func(i, j int) (sum T) {
		for k, value := range values {
			sum += left.at(k, i) * value * right.at(k, j)
		}
		return sum - a.at(i, j)
	})
	if !(worst <= bound*largest(flat(values))) {
		t.Errorf("the factors are %g from the matrix, whose norm is %g", worst, largest(flat(values)))
	}
}

func worstOf[T Scalar](rows, cols int, off func(i, j int) T) (worst float64) {
	for i := range rows * cols {
		worst = max(worst, magnitude(off(i/cols, i%cols)))
	}
	return worst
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
	t.Run("real", testEigh[float64])
	t.Run("complex", testEigh[complex128])
}

func testEigh[T Scalar](t *testing.T) {
	for name, e := range hardMatrices {
		for _, n := range []int{1, 7, smallOrder + 1, 33, 64, 101} {
			t.Run(fmt.Sprint(name, n), func(t *testing.T) {
				a, out, alone := filled[T](n, n, e), dirty[T](n+n*n), dirty[T](n)
				if err := Eigh(out, a, true, Room[T]{free: dirty[T](EighRoom[T](n, true))}); err != nil || !slices.IsSortedFunc(out[:n], byRealPart) {
					t.Fatalf("values %v, error %v", out[:n], err)
				}
				hermitian := a.copyTo(dirty[T](n * n))
				for i := range n {
					hermitian.rows(i, i+1).columns(0, i).set(a.adjoint().rows(i, i+1).columns(0, i))
					hermitian.row(i)[i] = fromReal[T](realPart(a.at(i, i)))
				}
				vectors := packed(out[n:], n, n).transposed()
				checkFactors(t, hermitian, vectors, vectors.conjugated(), out[:n])
				if err := Eigh(alone, a.transposed(), false, Room[T]{free: dirty[T](EighRoom[T](n, false))}); err != nil {
					t.Fatal(err)
				}
				checkValues(t, flat(alone), flat(out[:n]))
			})
		}
	}
}

func TestSVDOfHardMatrices(t *testing.T) {
	t.Run("real", testSVD[float64])
	t.Run("complex", testSVD[complex128])
}

func testSVD[T Scalar](t *testing.T) {
	for name, e := range hardMatrices {
		for _, shape := range [][4]int{{5, 7, 5, 5}, {26, 26, 26, 26}, {50, 33, 50, 33}, {33, 50, 33, 50}, {64, 90, 64, 64}, {110, 101, 101, 101}} {
			t.Run(fmt.Sprint(name, shape), func(t *testing.T) {
				m, n, uCols, vRows := shape[0], shape[1], shape[2], shape[3]
				k := min(m, n)
				a, out, alone := filled[T](m, n, e), dirty[T](k+m*uCols+vRows*n), dirty[T](k)
				err := SVD(out, a, uCols, vRows, Room[T]{free: dirty[T](SVDRoom[T](m, n, uCols, vRows))})
				if descending := slices.IsSortedFunc(out[:k], func(x, y T) int { return byRealPart(y, x) }); err != nil || !descending {
					t.Fatalf("values %v, error %v", out[:k], err)
				}
				checkFactors(t, a, packed(out[k:], m, uCols).transposed(), packed(out[k+m*uCols:], vRows, n), out[:k])
				if err := SVD(alone, a, 0, 0, Room[T]{free: dirty[T](SVDRoom[T](m, n, 0, 0))}); err != nil {
					t.Fatal(err)
				}
				checkValues(t, flat(alone), flat(out[:k]))
			})
		}
	}
}

func byRealPart[T Scalar](x, y T) int { return cmp.Compare(realPart(x), realPart(y)) }

func TestEigOfHardMatrices(t *testing.T) {
	t.Run("real", testEig[float64])
	t.Run("complex", testEig[complex128])
}

func testEig[T Scalar](t *testing.T) {
	matrices := maps.Clone(hardMatrices)
	matrices["cycle"] = func(_ *rand.Rand, i, j, n int) float64 { return on(j == (i+1)%n, 1) }
	matrices["companion"] = func(rng *rand.Rand, i, j, _ int) float64 { return on(i == 0, rng.NormFloat64()) + on(i == j+1, 1) }
	matrices["repeated pairs"] = func(_ *rand.Rand, i, j, _ int) float64 { return on(i^1 == j, float64(i-j)) + on(j == i+2, 1) }
	matrices["two blocks"] = func(rng *rand.Rand, i, j, n int) float64 { return on(i < n/2 || j >= n/2, rng.NormFloat64()) }
	delete(matrices, "graded") // balancing spoils its residuals, in LAPACK too
	for name, e := range matrices {
		for _, n := range []int{1, 2, 3, 7, 33, singlyShifted + 1, 141} {
			a, out := filled[T](n, n, e), dirty[complex128](n+n*n)
			if err := Eig(out, a, Room[T]{free: dirty[T](EigRoom[T](n))}); err != nil {
				t.Fatalf("%s %d: %v", name, n, err)
			}
			vectors := packed(out[n:], n, n)
			residual := worstOf(n, n, func(i, j int) (sum complex128) {
				for k := range n {
					sum += complex(parts(a.at(i, k))) * vectors.at(k, j)
				}
				return sum - out[j]*vectors.at(i, j)
			})
			if size := largest(flat(a.Data)); !(residual <= 100*epsilon*float64(n)*size) || math.Abs(norm(flat(vectors.Data))-math.Sqrt(float64(n))) > 1e-10 {
				t.Errorf("%s %d: the residual is %g for elements up to %g, and the vectors' norm %g", name, n, residual, size, norm(flat(vectors.Data)))
			}
			alone := dirty[complex128](n)
			if err := Eig(alone, a, Room[T]{free: dirty[T](EigRoom[T](n))}); err != nil {
				t.Fatalf("%s %d: %v", name, n, err)
			}
			// The values of these are well conditioned.
			for i := 0; i < n && (name == "random" || name == "cycle"); i++ {
				if !slices.ContainsFunc(alone, func(v complex128) bool { return magnitude(v-out[i]) < 1e-10 }) {
					t.Fatalf("%s %d: %v is a value only with its vector", name, n, out[i])
				}
			}
		}
	}
}

func BenchmarkSpectral(b *testing.B) {
	type T = float64
	const n = 1024
	a, out, room := filled[T](n, n, hardMatrices["random"]), dirty[T](n+2*n*n), Room[T]{free: dirty[T](SVDRoom[T](n, n, n, n))}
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
