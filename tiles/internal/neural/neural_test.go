package neural

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

var dtypes = []nd.DType{nd.Float32, nd.Float16, BFloat16, nd.Int8}

// normal numbers have eight bits, which every encoding but int8 keeps.
func normal(r *rand.Rand, count int) []float32 {
	values := make([]float32, count)
	for i := range values {
		values[i] = float32(math.Round(min(max(r.NormFloat64(), -3), 3)*64) / 64)
	}
	return values
}

func packed(dtype nd.DType, weights []float32, rows, depth int) Panels {
	w := Panels{DType: dtype, Count: ceilDiv(rows, PanelRows), Pitch: PanelLength(dtype, depth) * dtype.Size(), Depth: depth}
	w.Data = nd.Aligned(w.Count * w.Pitch)
	for p := range w.Count {
		count := min(rows-p*PanelRows, PanelRows)
		part := weights[p*PanelRows*depth:][:count*depth]
		from := nd.BytesOf(part)
		if dtype == nd.Float16 {
			halves := make([]nd.Half, len(part))
			for i, weight := range part {
				halves[i] = nd.HalfOf(float64(weight))
			}
			from = nd.BytesOf(halves)
		}
		Pack(dtype, w.Data[p*w.Pitch:][:w.Pitch], from, count, depth)
	}
	return w
}

func eachLevel(t *testing.T, test func(t *testing.T, r *rand.Rand)) {
	for _, level := range isa.Levels() {
		t.Run(level.String(), func(t *testing.T) {
			defer isa.Use(level)()
			test(t, rand.New(rand.NewPCG(1, 2)))
		})
	}
}

func TestMultiply(t *testing.T) {
	const sentinel = 12345
	eachLevel(t, func(t *testing.T, r *rand.Rand) {
		for turn := range 240 {
			dtype, count := dtypes[turn%4], []int{1, 2, 3, 4, 5, 6, 7, 8, 13, 31}[turn/4%10]
			columns, depth := 1+r.IntN(90), []int{1, 3, 64, 67, 130, 300}[turn/40]
			weights, x := normal(r, columns*depth), Rows{normal(r, count*(depth+1)+1)[1:], count, depth + 1}
			w, out := packed(dtype, weights, columns, depth), Rows{slices.Repeat([]float32{sentinel}, count*(columns+3)), count, columns + 3}
			given := x
			if dtype == nd.Int8 {
				given = quantizedRows(x, depth)
				x = rounded(t, x, given, depth)
			}
			Multiply(out, given, w, columns)
			row, alone := make([]float32, depth), make([]float32, columns)
			Multiply(Rows{alone, 1, columns}, given.First(1), w, columns)
			if !slices.Equal(alone, out.Data[:columns]) {
				t.Fatalf("%v, %d by %d by %d: a row's bits depend on the others", dtype, count, depth, columns)
			}
			for j := range columns + 3 {
				if j < columns {
					Unpack(dtype, row, w.Slice(j/PanelRows, w.Count).Data, j%PanelRows)
					for k, got := range row {
						if want := weights[j*depth+k]; got != want && (dtype != nd.Int8 || math.Abs(float64(got-want)) > 1.501/127) {
							t.Fatalf("%v holds %v as %v", dtype, want, got)
						}
					}
				}
				for i := range count {
					want := float64(sentinel)
					if j < columns {
						want = dot(row, x.row(i))
					}
					if got := out.row(i)[j]; !(math.Abs(float64(got)-want) < 1e-4) {
						t.Fatalf("%v, %d by %d by %d: (%d, %d) is %v, want %v", dtype, count, depth, columns, i, j, got, want)
					}
				}
			}
		}
	})
}

func quantizedRows(x Rows, depth int) Rows {
	to := Rows{make([]float32, x.Count*QuantizedLength(depth)), x.Count, QuantizedLength(depth)}
	Quantize(to, x, depth)
	return to
}

// rounded is the values that quantized rows stand for, which must be near those of x.
func rounded(t *testing.T, x, given Rows, depth int) Rows {
	near := Rows{make([]float32, x.Count*depth), x.Count, depth}
	for i := range near.Data {
		row, k := i/depth, i%depth
		block := blocksOf(given.row(row))[k/blockDepth]
		if near.Data[i] = float32(block.values[k%blockDepth]) * block.scale; math.Abs(float64(near.Data[i]-x.row(row)[k])) > 1.501/127 {
			t.Fatalf("%v is rounded to %v", x.row(row)[k], near.Data[i])
		}
	}
	return near
}

func dot(a, b []float32) (sum float64) {
	for k := range a {
		sum += float64(a[k]) * float64(b[k])
	}
	return sum
}

func TestQuantizingKeepsZerosAndShowsInfinities(t *testing.T) {
	eachLevel(t, checkZerosAndInfinities)
}

func checkZerosAndInfinities(t *testing.T, _ *rand.Rand) {
	got := make([]float32, 2)
	for _, w := range []float32{0, float32(math.Inf(1)), float32(math.NaN())} {
		Unpack(nd.Int8, got, packed(nd.Int8, []float32{w, 0}, 1, 2).Data, 0)
		if finite := got[0]-got[0] == 0; finite != (w == 0) || finite && got[0] != 0 {
			t.Errorf("%v is held as %v", w, got[0])
		}
	}
}

func TestRotate(t *testing.T) {
	eachLevel(t, func(t *testing.T, r *rand.Rand) {
		for _, pairs := range []int{0, 3, 8, 21} {
			x, turn, got := normal(r, 2*pairs+1), normal(r, 2*pairs), make([]float32, 2*pairs+2)
			rotate(got, x, turn, 2)
			want := append(make([]float32, 2*pairs), 2*x[2*pairs], 0)
			for i := range pairs {
				turned := 2 * complex(x[i], x[pairs+i]) * complex(turn[i], turn[pairs+i])
				want[i], want[pairs+i] = real(turned), imag(turned)
			}
			if !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		}
	})
}

func TestNormalize(t *testing.T) {
	eachLevel(t, func(t *testing.T, r *rand.Rand) {
		for _, length := range []int{1, 3, 16, 37, 64, 599} {
			x, weights, got := normal(r, length), normal(r, length), make([]float32, length+1)
			Normalize(got, x, weights, 0.25)
			for i, value := range x {
				if want := float64(value*weights[i]) / math.Sqrt(dot(x, x)/float64(length)+0.25); !(math.Abs(float64(got[i])-want) <= 3e-7*math.Abs(want)) {
					t.Fatalf("element %d of %d is %v, want %v", i, length, got[i], want)
				}
			}
			if got[length] != 0 {
				t.Errorf("it writes beyond %d elements", length)
			}
		}
	})
}

func TestAttend(t *testing.T) {
	eachLevel(t, func(t *testing.T, r *rand.Rand) {
		for _, tc := range []struct{ dim, slots, queries, window int }{{2, 1, 1, 1}, {6, 70, 3, 70}, {16, 600, 7, 600}, {40, 1100, 50, 530}, {64, 130, 20, 5}} {
			dim, length := tc.dim, PageLength(tc.dim)
			keys, values, cache := normal(r, tc.slots*dim), normal(r, tc.slots*dim), make([]float32, ceilDiv(tc.slots, PageSlots)*length)
			page := func(number int) []float32 { return cache[number*length:][:length] }
			for slot := range tc.slots {
				Store(page(slot/PageSlots), slot%PageSlots, keys[slot*dim:][:dim], values[slot*dim:][:dim], nil, make([]float32, dim))
			}
			a, alone := NewAttention(), NewAttention()
			for i := range tc.queries {
				end := tc.slots - i
				a.Queries = append(a.Queries, Query{Vector: normal(r, dim), Out: make([]float32, dim), First: max(end-tc.window, 0), End: end})
			}
			a.Attend(page, 0.5)
			for _, q := range a.Queries {
				want, total := make([]float64, dim), 0.0
				for slot := q.First; slot < q.End; slot++ {
					weight := math.Exp(dot(q.Vector, keys[slot*dim:]) / 2)
					for j := range want {
						want[j] += weight * float64(values[slot*dim+j])
					}
					total += weight
				}
				for j, got := range q.Out {
					if !(math.Abs(float64(got)-want[j]/total) < 1e-5) {
						t.Fatalf("%+v: got %v, want %v", tc, got, want[j]/total)
					}
				}
				together := slices.Clone(q.Out)
				alone.Queries = []Query{q}
				if alone.Attend(page, 0.5); !slices.Equal(q.Out, together) {
					t.Fatalf("%+v: a query's bits depend on the others", tc)
				}
			}
			a.Queries[0].Vector[0] = float32(math.NaN())
			if a.Attend(page, 0.5); a.Queries[0].Out[0] == a.Queries[0].Out[0] {
				t.Errorf("%+v: a NaN was lost", tc)
			}
		}
	})
}

// BenchmarkMultiply takes its weights from more memory than any cache holds.
func BenchmarkMultiply(b *testing.B) {
	const bytes = 128 << 20
	r := rand.New(rand.NewPCG(1, 2))
	for _, dtype := range dtypes {
		for _, shape := range [][3]int{{1, 576, 768}, {8, 576, 768}, {RowBlock, 576, 768}, {RowBlock, 1536, 256}} {
			b.Run(fmt.Sprint(dtype, shape), func(b *testing.B) {
				count, depth, columns := shape[0], shape[1], shape[2]
				w := packed(dtype, normal(r, columns*depth), columns, depth)
				size, turn := len(w.Data), 0
				all := slices.Repeat(w.Data, bytes/size)
				x, out := Rows{normal(r, count*depth), count, depth}, Rows{make([]float32, count*columns), count, columns}
				if dtype == nd.Int8 {
					x = quantizedRows(x, depth)
				}
				for b.SetBytes(int64(size)); b.Loop(); turn++ {
					w.Data = all[turn%(bytes/size)*size:]
					Multiply(out, x, w, columns)
				}
				b.ReportMetric(float64(2*count*depth*columns*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
			})
		}
	}
}
