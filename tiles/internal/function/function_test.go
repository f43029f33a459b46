package function

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

func packedOf[T nd.Element](t nd.DType, values ...T) nd.View {
	return nd.Packed(t, nd.BytesOf(values), len(values))
}

// backwards holds the same vector in reverse order.
func backwards(v nd.View) nd.View {
	out := nd.View{DType: v.DType, Data: nd.Aligned(byteLen(v)), Offset: v.Len() - 1, Shape: v.Shape, Strides: []int{-1}}
	nd.Copy(out, v)
	return out
}

func row(v nd.View) nd.View {
	v.Shape, v.Strides = []int{1, v.Len()}, []int{0, v.Strides[0]}
	return v
}

func call(name, data string, ints ...int64) *messages.Call {
	return &messages.Call{Name: name, Data: []byte(data), Ints: ints}
}

// prepare binds a call for the region of an int64 array that has a given origin and shape.
func prepare(tb testing.TB, def *messages.Call, at, shape []int, args ...nd.View) (Func, *Block) {
	tb.Helper()
	spec := Spec{Call: def, Out: Array{nd.Int64, shape}}
	b := &Block{Out: nd.Packed(nd.Int64, nd.Aligned(8*nd.Count(shape)), shape...), At: at, Args: args}
	for _, arg := range args {
		spec.Args, b.ArgsAt = append(spec.Args, Array{arg.DType, arg.Shape}), append(b.ArgsAt, make([]int, len(arg.Shape)))
	}
	fn, err := Bind(spec)
	if err != nil {
		tb.Fatal(err)
	}
	if fn.Scratch != nil {
		b.Scratch = nd.Aligned(fn.Scratch(b))
	}
	return fn, b
}

func TestRegionsOfStridedArguments(t *testing.T) {
	ints := func(values ...int64) nd.View { return backwards(packedOf(nd.Int64, values...)) }
	bools := func(values ...uint8) nd.View { return backwards(packedOf(nd.Bool, values...)) }
	floats := func(values ...float64) nd.View { return backwards(packedOf(nd.Float64, values...)) }
	for _, tc := range []struct {
		call *messages.Call
		at   int
		args []nd.View
		want []int64
		err  error
	}{
		{call("gather", "", 0), 0, []nd.View{ints(5, 6, 7), ints(2, 2, 0)}, []int64{7, 7, 5}, nil},
		{call("gather", "", 0), 0, []nd.View{ints(5, 6, 7), ints(3)}, []int64{0}, nd.ErrIndex},
		{call("compress", "", 0, 5, 0, 3), 1, []nd.View{ints(5, 6, 7, 8, 9), bools(1, 0, 1, 0, 1)}, []int64{7, 9}, nil},
		{call("compress", "", 0, 2, 0, 2), 0, []nd.View{ints(5, 6), bools(1, 0)}, []int64{0, 0}, nd.ErrValue},
		{call("expand", "", 0), 0, []nd.View{ints(5, 6, 7), ints(1, 2), bools(1, 0, 1)}, []int64{1, 6, 2}, nil},
		{call("expand", "", 0), 0, []nd.View{ints(5, 6), ints(1), bools(1, 1)}, []int64{0, 0}, nd.ErrValue},
		{call("check_index", "", 0, 4), 0, []nd.View{ints(-4, 3, -1)}, []int64{0, 3, 3}, nil},
		{call("check_index", "", 0, 4), 0, []nd.View{ints(math.MinInt64)}, []int64{0}, nd.ErrIndex},
		{call("require", "no"), 0, []nd.View{ints(1, 2), bools(1, 0)}, []int64{0, 0}, nd.ErrValue},
		{call("scan", "sum", 0, 2), 0, []nd.View{ints(1, 2, 3, 4, 5), ints(0, 30, 500)}, []int64{1, 3, 33, 37, 505}, nil},
		{call("put", ""), 2, []nd.View{row(ints(3, 0, 3, 4)), row(ints(7, 8, 9, 6)), ints(1, 1)}, []int64{1, 9}, nil},
		{call("bin", ""), 0, []nd.View{floats(0, 9, 1, math.NaN(), 9.5, 0.5), floats(0, 1, 1, 2, 9)}, []int64{0, 3, 2, -1, -1, 0}, nil},
		{call("bin", ""), 0, []nd.View{floats(-1, math.Inf(1)), floats(math.Inf(-1), 0, math.Inf(1))}, []int64{0, 1}, nil},
	} {
		fn, b := prepare(t, tc.call, []int{tc.at}, []int{len(tc.want)}, tc.args...)
		err := fn.Run(b)
		if got := nd.As[int64](b.Out.Bytes()); !errors.Is(err, tc.err) || (err == nil && !slices.Equal(got, tc.want)) {
			t.Errorf("%v gives %v, %v; want %v, %v", tc.call, got, err, tc.want, tc.err)
		}
	}
}

func TestMalformedCallsAreRefused(t *testing.T) {
	for _, name := range []string{"bin", "check_index", "compress", "expand", "gather", "integers", "normal", "put", "scan", "scatter", "unknown"} {
		if _, err := Bind(Spec{Call: call(name, "")}); err == nil {
			t.Errorf("%s binds without arguments", name)
		}
	}
}

func BenchmarkFunctions(b *testing.B) {
	const n = 1 << 14
	positions, mask, values := make([]int64, n), make([]uint8, 4*n), make([]float64, n)
	for i := range n {
		positions[i], values[i], mask[4*i+rand.IntN(4)] = rand.Int64N(n), rand.Float64(), 1
	}
	x := packedOf(nd.Int64, positions...)
	for _, tc := range []struct {
		call  *messages.Call
		shape []int
		args  []nd.View
	}{
		{call("gather", "", 0), []int{n}, []nd.View{x, x}},
		{call("compress", "", 0, 4*n, 0, n), []int{n}, []nd.View{packedOf(nd.Int64, make([]int64, 4*n)...), packedOf(nd.Bool, mask...)}},
		{call("scan", "sum", 0, n), []int{n}, []nd.View{x}},
		{call("scatter", "sum", n, 0), []int{1, n}, []nd.View{row(x), row(x)}},
		{call("bin", ""), []int{n}, []nd.View{packedOf(nd.Float64, values...), packedOf(nd.Float64, 0, 0.25, 0.5, 0.75, 1)}},
		{call("integers", "", 1, 2, 1000), []int{n}, nil},
	} {
		b.Run(tc.call.GetName(), func(b *testing.B) {
			fn, block := prepare(b, tc.call, make([]int, len(tc.shape)), tc.shape, tc.args...)
			b.SetBytes(8 * n)
			for b.Loop() {
				if err := fn.Run(block); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
