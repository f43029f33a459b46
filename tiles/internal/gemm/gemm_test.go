package gemm

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/nd/ndtest"
)

func whole(v nd.View) Matrix {
	return Matrix{Rows: v.Shape[0], Cols: v.Shape[1], Pieces: []Piece{{View: v}}}
}

func transposed(v nd.View) nd.View {
	v.Shape, v.Strides = []int{v.Shape[1], v.Shape[0]}, []int{v.Strides[1], v.Strides[0]}
	return v
}

func part(v nd.View, rows, cols span) nd.View {
	v.Offset += rows.lo*v.Strides[0] + cols.lo*v.Strides[1]
	v.Shape = []int{rows.len(), cols.len()}
	return v
}

// stored copies v to a plain layout, by rows or by columns.
func stored(v nd.View, byColumns bool) nd.View {
	if byColumns {
		return transposed(ndtest.Clone(transposed(v)))
	}
	return ndtest.Clone(v)
}

func cuts(rng *rand.Rand, n int) []span {
	var spans []span
	for lo := 0; lo < n; lo = spans[len(spans)-1].hi {
		spans = append(spans, spanOf(lo, 2+rng.IntN(2*n), n))
	}
	return spans
}

// scattered cuts v into shuffled pieces, each with strides and an alignment of its own.
func scattered(rng *rand.Rand, v nd.View, byColumns bool) Matrix {
	m := Matrix{Rows: v.Shape[0], Cols: v.Shape[1]}
	colCuts := cuts(rng, m.Cols)
	for _, rows := range cuts(rng, m.Rows) {
		for _, cols := range colCuts {
			view := ndtest.Scatter(rng, part(v, rows, cols))
			if byColumns {
				view = transposed(ndtest.Scatter(rng, transposed(view)))
			}
			m.Pieces = append(m.Pieces, Piece{rows.lo, cols.lo, view})
		}
	}
	rng.Shuffle(len(m.Pieces), func(i, j int) { m.Pieces[i], m.Pieces[j] = m.Pieces[j], m.Pieces[i] })
	return m
}

type multiplier func(c nd.View, a, b Matrix, accumulate bool, scratch []byte)

// run multiplies into a copy of c that lies among sentinels, and returns it packed.
func run(t *testing.T, multiply multiplier, c nd.View, a, b Matrix, accumulate bool, margin int) nd.View {
	t.Helper()
	m, n := a.Rows, b.Cols
	frame, frameIntact := ndtest.Guarded(m * (n + margin) * c.DType.Size())
	out := part(nd.Packed(c.DType, frame, m, n+margin), span{0, m}, span{margin, n + margin})
	nd.Copy(out, c)
	gap := part(nd.Packed(c.DType, frame, m, n+margin), span{0, m}, span{0, margin})
	before := ndtest.Clone(gap)
	scratch, scratchIntact := ndtest.Guarded(Scratch(c.DType, m, n, a.Cols))
	multiply(out, a, b, accumulate, scratch)
	if !frameIntact() || !scratchIntact() || !bytes.Equal(before.Data, ndtest.Clone(gap).Data) {
		t.Fatal("wrote outside the result and the scratch")
	}
	return ndtest.Clone(out)
}

func checkProduct(t *testing.T, got, c, a, b nd.View, accumulate bool) {
	t.Helper()
	m, n, k := a.Shape[0], b.Shape[1], a.Shape[1]
	x, y, start, result := ndtest.Values(a), ndtest.Values(b), ndtest.Values(c), ndtest.Values(got)
	for i := range m * n {
		sum := ndtest.Sum{DType: c.DType}
		if accumulate {
			sum.Add(start[i], 1)
		}
		for l := range k {
			sum.Add(x[i/n*k+l], y[l*n+i%n])
		}
		if !sum.Matches(result[i]) {
			t.Fatalf("element (%d, %d) = %v, want %v", i/n, i%n, result[i], sum.Value())
		}
	}
}

func shapes(rng *rand.Rand) [][3]int {
	all := [][3]int{
		{0, 3, 2}, {3, 0, 2}, {3, 4, 0}, {1, 1, 1}, {1, 1, 5000}, {130, 1, 64}, {1, 64, 700}, {200, 1, 40},
		{1, 300, 70}, {7, 150, 130}, {12, 13, 2100}, {9, 3, 2100}, {128, 64, 32}, {64, 32, 300},
		{13, 600, 260}, {110, 70, 20}, {140, 20, 260}, {2, 8300, 17}, {1, 128, 33}, {1, 131, 9}, {1, 397, 20}, {1, 100, 1000}, {37, 1, 900},
	}
	for range 40 {
		all = append(all, [3]int{1 + rng.IntN(30), 1 + rng.IntN(80), 1 + rng.IntN(40)})
		all = append(all, [3]int{1 + rng.IntN(9), 1 + rng.IntN(9), 1 + rng.IntN(200)})
	}
	if testing.Short() {
		return slices.DeleteFunc(all, func(s [3]int) bool { return s[0]*s[1]*s[2] > 20_000 })
	}
	return all
}

func TestProductIsRightAndIgnoresLayout(t *testing.T) {
	ndtest.EachKernel(t, func(t *testing.T, dtype nd.DType, rng *rand.Rand) {
		for _, shape := range shapes(rng) {
			m, n, k := shape[0], shape[1], shape[2]
			a, b, c := ndtest.Random(rng, dtype, m, k), ndtest.Random(rng, dtype, k, n), ndtest.Random(rng, dtype, m, n)
			for layout := range 4 {
				flipA, flipB, accumulate := layout&1 != 0, layout&2 != 0, rng.IntN(2) == 0
				t.Run(fmt.Sprint(shape, flipA, flipB, accumulate), func(t *testing.T) {
					want := run(t, Multiply, c, whole(stored(a, flipA)), whole(stored(b, flipB)), accumulate, 0)
					checkProduct(t, want, c, a, b, accumulate)
					got := run(t, Multiply, c, scattered(rng, a, flipA), scattered(rng, b, flipB), accumulate, rng.IntN(3))
					if !bytes.Equal(got.Data, want.Data) {
						t.Fatal("pieces and strides changed the bits")
					}
					warmA, warmB := whole(stored(a, flipA)), whole(stored(b, flipB))
					warmA.Warm, warmB.Warm = true, true
					if got := run(t, Multiply, c, warmA, warmB, accumulate, 0); !bytes.Equal(got.Data, want.Data) {
						t.Fatal("warm operands changed the bits")
					}
				})
			}
		}
	})
}

func TestBroadcastOperandsMatchTheirCopies(t *testing.T) {
	ndtest.EachKernel(t, func(t *testing.T, dtype nd.DType, rng *rand.Rand) {
		for _, shape := range shapes(rng)[3:30] {
			m, n, k := shape[0], shape[1], shape[2]
			a, b, c := ndtest.Random(rng, dtype, m, k), ndtest.Random(rng, dtype, k, n), ndtest.Random(rng, dtype, m, n)
			a.Strides[rng.IntN(2)], b.Strides[rng.IntN(2)] = 0, 0
			want := run(t, Multiply, c, whole(ndtest.Clone(a)), whole(ndtest.Clone(b)), false, 0)
			if got := run(t, Multiply, c, whole(a), whole(b), false, 0); !bytes.Equal(got.Data, want.Data) {
				t.Errorf("%v with strides %v and %v: the bits differ from those of packed copies", shape, a.Strides, b.Strides)
			}
		}
	})
}

func TestUniformProductIgnoresShape(t *testing.T) {
	ndtest.EachKernel(t, func(t *testing.T, dtype nd.DType, rng *rand.Rand) {
		const m, n, k = 20, 150, 300
		a, b, c := ndtest.Random(rng, dtype, m, k), ndtest.Random(rng, dtype, k, n), ndtest.Random(rng, dtype, m, n)
		all := run(t, MultiplyUniform, c, whole(a), whole(b), false, 0)
		checkProduct(t, all, c, a, b, false)
		for _, rows := range []span{{0, 1}, {3, 8}, {1, m}} {
			for _, cols := range []span{{5, 6}, {7, 10}, {1, n}} {
				x, y := scattered(rng, part(a, rows, span{0, k}), false), scattered(rng, part(b, span{0, k}, cols), true)
				got := run(t, MultiplyUniform, part(c, rows, cols), x, y, false, 1)
				if !bytes.Equal(got.Data, ndtest.Clone(part(all, rows, cols)).Data) {
					t.Errorf("rows %v and columns %v differ from those of the whole product", rows, cols)
				}
			}
		}
	})
}

func TestManyTrueProductsStayTrue(t *testing.T) {
	for _, shape := range [][3]int{{1, 1, 256}, {20, 20, 256}, {20, 20, 512}} {
		ones := func(rows, cols int) nd.View {
			return nd.Packed(nd.Bool, bytes.Repeat([]byte{1}, rows*cols), rows, cols)
		}
		m, n, k := shape[0], shape[1], shape[2]
		got := run(t, Multiply, ones(m, n), whole(ones(m, k)), whole(ones(k, n)), true, 0)
		if !bytes.Equal(got.Data, ones(m, n).Data) {
			t.Errorf("%v: got %v, want all true", shape, got.Data)
		}
	}
}

func TestLongDotProductIsAccurate(t *testing.T) {
	const k = 1 << 20
	x := nd.Packed(nd.Float32, nd.BytesOf(slices.Repeat([]float32{0.1}, k)), 1, k)
	want := k * float64(float32(0.1)) * float64(float32(0.1))
	for _, level := range isa.Levels() {
		restore := isa.Use(level)
		got := ndtest.Values(run(t, Multiply, part(x, span{0, 1}, span{0, 1}), whole(x), whole(transposed(x)), false, 0))[0]
		restore()
		if math.Abs(got-want) > 2e-5*want {
			t.Errorf("%v: got %v, want %v", level, got, want)
		}
	}
}

func TestMultiplyDoesNotAllocate(t *testing.T) {
	data, out := make([]byte, 4*40*40), make([]byte, 4*40*40)
	scratch, _ := ndtest.Guarded(Scratch(nd.Float32, 40, 40, 40))
	view := func(data []byte, shape, strides []int) nd.View {
		return nd.View{DType: nd.Float32, Data: data, Shape: shape, Strides: strides}
	}
	for _, n := range []int{1, 40} {
		a := Matrix{Rows: 40, Cols: 40, Pieces: []Piece{{View: view(data, []int{40, 40}, []int{40, 1})}}}
		b := Matrix{Rows: 40, Cols: n, Pieces: []Piece{{View: view(data, []int{40, n}, []int{1, 40})}}}
		c := view(out, []int{40, n}, []int{40, 1})
		if allocations := testing.AllocsPerRun(5, func() { Multiply(c, a, b, false, scratch) }); allocations != 0 {
			t.Errorf("%d columns: got %v allocations, want none", n, allocations)
		}
	}
}
