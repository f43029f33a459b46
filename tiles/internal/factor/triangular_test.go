package factor

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/isa"
)

func onManyThreads(items, _ int, run func(lo, hi int)) {
	var threads sync.WaitGroup
	for i := range items {
		threads.Go(func() { run(i, i+1) })
	}
	threads.Wait()
}

// aloneAndShared gives what a function of an n×n matrix writes, which threads must not change.
func aloneAndShared[T Scalar](t *testing.T, size, n, sides, need int, run func(out []T, room Room[T]) error) []T {
	t.Helper()
	alone, shared, need := dirty[T](size), dirty[T](size), need+TeamRoom[T](n, n, sides)
	if err := run(alone, NewRoom(dirty[T](need), n, n, sides, nil)); err != nil {
		t.Fatal(err)
	}
	if err := run(shared, NewRoom(dirty[T](need), n, n, sides, onManyThreads)); err != nil || !slices.Equal(alone, shared) {
		t.Fatalf("threads change the result; error %v", err)
	}
	return alone
}

func checkProduct[T Scalar](t *testing.T, a, b, want Matrix[T]) {
	t.Helper()
	worst := worstOf(want.Rows, want.Cols, func(i, j int) (sum T) {
		for k := range a.Cols {
			sum += a.at(i, k) * b.at(k, j)
		}
		return sum - want.at(i, j)
	})
	if bound := 50 * epsilon * float64(a.Cols) * largest(flat(a.Data)) * largest(flat(b.Data)); !(worst <= bound) {
		t.Errorf("the product is off by %g, and may be by %g", worst, bound)
	}
}

func TestFactorsAtEveryLevel(t *testing.T) {
	for _, level := range isa.Levels() {
		for _, n := range []int{1, 3, 8, 9, 16, 17, 41, 100} {
			t.Run(fmt.Sprint(level, "/", n), func(t *testing.T) {
				defer isa.Use(level)()
				testFactors[float64](t, n)
				testFactors[complex128](t, n)
			})
		}
	}
}

func testFactors[T Scalar](t *testing.T, n int) {
	a := filled[T](n, n, hardMatrices["random"])
	for _, sides := range []int{1, 5, 70} {
		b := filled[T](n, sides, hardMatrices["random"])
		x := aloneAndShared(t, n*sides, n, sides, TriangularRoom[T](n, sides), func(out []T, room Room[T]) error { return Solve(out, a, b, room) })
		checkProduct(t, a, packed(x, n, sides), b)
	}

	r := packed(aloneAndShared(t, n*n, n, n, QRRoom[T](n, n, 0), func(out []T, room Room[T]) error { R(out, a, room); return nil }), n, n)
	q := packed(aloneAndShared(t, n*n, n, n, QRRoom[T](n, n, n), func(out []T, room Room[T]) error { Q(out, a, n, room); return nil }), n, n)
	checkProduct(t, q, r, a)

	gram := packed(dirty[T](n*n), n, n)
	Room[T]{free: dirty[T](productRoom[T](n, n, n))}.multiply(gram, a.adjoint(), a, false)
	u := packed(aloneAndShared(t, n*n, n, n, TriangularRoom[T](n, n), func(out []T, room Room[T]) error { return Cholesky(out, gram, room) }), n, n)
	checkProduct(t, u.adjoint(), u, gram)

	eigen := aloneAndShared(t, n+n*n, n, n, EighRoom[T](n, true), func(out []T, room Room[T]) error { return Eigh(out, gram, true, room) })
	vectors := packed(eigen[n:], n, n).transposed()
	checkFactors(t, gram, vectors, vectors.conjugated(), eigen[:n])
}

func TestCholeskyHasNoNegativeZero(t *testing.T) {
	const n = 20
	out := dirty[float64](n * n)
	err := Cholesky(out, filled[float64](n, n, hardMatrices["identity"]), Room[float64]{free: dirty[float64](TriangularRoom[float64](n, n))})
	if err != nil || slices.ContainsFunc(out, math.Signbit) {
		t.Errorf("the identity gives %v, error %v", out, err)
	}
}

func TestSolveFindsSingularMatrices(t *testing.T) {
	for _, n := range []int{2, 8, 16, 17, 70} {
		for _, name := range []string{"zero", "ones", "shift"} {
			a := filled[float64](n, n, hardMatrices[name])
			if Solve(dirty[float64](n*n), a, a, Room[float64]{free: dirty[float64](TriangularRoom[float64](n, n))}) == nil {
				t.Errorf("%s of order %d is solved", name, n)
			}
		}
	}
}

func BenchmarkSmallFactors(b *testing.B) {
	for _, n := range []int{3, 32, 100} {
		a, out := filled[float64](n, n, hardMatrices["random"]), dirty[float64](n+n*n)
		room := Room[float64]{free: dirty[float64](QRRoom[float64](n, n, n) + stepRoom[float64](n) + 2*padded(n*n))}
		for name, run := range map[string]func() error{
			"solve": func() error { return Solve(out, a, a.columns(0, 1), room) },
			"qr":    func() error { R(out, a, room); return nil },
			"eigh":  func() error { return Eigh(out, a, true, room) },
		} {
			b.Run(fmt.Sprint(name, n), func(b *testing.B) {
				for b.Loop() {
					if err := run(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
