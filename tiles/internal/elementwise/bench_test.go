package elementwise

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

func positive(t nd.DType, shape ...int) nd.View {
	return nd.Packed(t, filled(t, nd.Count(shape), func(int) float64 { return 0.5 + 3*rand.Float64() }).Data, shape...)
}

func strided(v nd.View, strides ...int) nd.View {
	v.Strides = strides
	return v
}

// measure reports the time for an element at each level.
func measure(b *testing.B, name string, c code, args ...nd.View) {
	out := zeros(nd.DType(c[len(c)-1].GetDtype()), args[0].Shape...)
	for _, level := range isa.Levels() {
		b.Run(name+"/"+level.String(), func(b *testing.B) {
			r := c.runner(b, level)
			for b.Loop() {
				if err := r.Run(out, args, false); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*out.Len()), "ns/element")
		})
	}
}

// threeInputs is 2*a + 3*b*c - a/(b+1).
func threeInputs(t nd.DType) code {
	var k code
	a, b, c := k.arg(t, 0), k.arg(t, 1), k.arg(t, 2)
	products := k.op("add", t, k.op("multiply", t, k.number(t, 2), a), k.op("multiply", t, k.op("multiply", t, k.number(t, 3), b), c))
	k.op("subtract", t, products, k.op("divide", t, a, k.op("add", t, b, k.number(t, 1))))
	return k
}

func BenchmarkCompile(b *testing.B) {
	c := threeInputs(nd.Float64)
	for b.Loop() {
		c.runner(b, isa.Current())
	}
}

func BenchmarkBlock(b *testing.B) {
	const f, d = nd.Float32, nd.Float64
	measure(b, "one", threeInputs(d), positive(d, 1), positive(d, 1), positive(d, 1))
	measure(b, "strip", threeInputs(d), positive(d, 64), positive(d, 64), positive(d, 64))
	measure(b, "map", threeInputs(d), positive(d, 8192), positive(d, 8192), positive(d, 8192))
	for _, columns := range []int{3, 10, 64, 100} {
		x := positive(f, 16384/columns, columns)
		measure(b, fmt.Sprint("row", columns), single("subtract", f, f, f), strided(x, 0, 1), x)
		measure(b, fmt.Sprint("column", columns), single("subtract", f, f, f), strided(x, 1, 0), x)
	}
	square := positive(d, 128, 128)
	measure(b, "transposed", single("add", d, d, d), square, strided(square, 1, 128))
	measure(b, "transposedWide", single("add", d, d, d), positive(d, 16, 2048), nd.View{
		DType: d, Data: positive(d, 2048, 512).Data, Shape: []int{16, 2048}, Strides: []int{1, 512},
	})

	member, labels := single("equal", nd.Bool, nd.Int64, nd.Int64), positive(nd.Int64, 256, 64)
	member.op("cast", f, 2)
	measure(b, "member", member, strided(labels, 1, 0), strided(labels, 0, 1))
}

func BenchmarkStencil(b *testing.B) {
	const rows, width = 16, 2048
	for _, t := range floatTypes {
		var c code
		var args []nd.View
		u, sum := positive(t, rows+2, width), c.arg(t, 0)
		for i, shift := range []int{0, -width, width, -1, 1} {
			args = append(args, nd.View{DType: t, Data: u.Data, Offset: width + 1 + shift, Shape: []int{rows, width - 2}, Strides: u.Strides})
			if i > 0 {
				sum = c.op("add", t, sum, c.arg(t, i))
			}
		}
		c.op("multiply", t, c.number(t, 0.2), sum)
		measure(b, t.String(), c, args...)
	}
}

func BenchmarkFunction(b *testing.B) {
	for _, t := range floatTypes {
		x := positive(t, 2048)
		for _, op := range []string{"sqrt", "exp", "log", "erf", "tanh", "sin", "tan", "arctan"} {
			measure(b, op+"/"+t.String(), single(op, t, t), x)
		}
		for _, op := range []string{"power", "arctan2", "remainder"} {
			measure(b, op+"/"+t.String(), single(op, t, t, t), x, x)
		}
	}
	n := filled(nd.Int64, 2048, func(i int) float64 { return float64(i + 1) })
	measure(b, "remainder/int64", single("remainder", nd.Int64, nd.Int64, nd.Int64), n, n)
}

// BenchmarkStream maps arrays that are far larger than the caches, block by block.
func BenchmarkStream(b *testing.B) {
	const t, n, block = nd.Float64, 1 << 24, 8192
	views := []nd.View{positive(t, n), positive(t, n), positive(t, n), positive(t, n)}
	r := threeInputs(t).runner(b, isa.Current())
	b.SetBytes(4 * 8 * n)
	for b.Loop() {
		for first := 0; first < n; first += block {
			for i := range views {
				views[i].Offset, views[i].Shape[0] = first, block
			}
			if err := r.Run(views[3], views[:3], true); err != nil {
				b.Fatal(err)
			}
		}
	}
}
