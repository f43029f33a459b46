package elementwise

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// randomCode mixes dtypes and shares subexpressions. Its operations are exact,
// so every level must give the same answer.
func randomCode(rng *rand.Rand, args []nd.DType) code {
	var c code
	for i, t := range args {
		c.arg(t, i)
	}
	pick := func(t nd.DType) int32 {
		if t != nd.Bool && rng.IntN(6) == 0 {
			return c.number(t, float64(rng.IntN(5)))
		}
		return c.op("cast", t, int32(len(c)-1-rng.IntN(min(len(c), 2+rng.IntN(12)))))
	}
	for range rng.IntN(12) {
		t := dtypes()[1+rng.IntN(len(dtypes())-1)]
		switch x, y := pick(t), pick(t); rng.IntN(4) {
		case 0:
			c.op("where", t, c.op("less", nd.Bool, pick(t), pick(t)), x, y)
		case 1:
			c.op("where", t, pick(nd.Bool), c.op("negative", t, x), y)
		default:
			ops := []string{"add", "subtract", "multiply", "floor_divide"}
			if t.IsComplex() {
				ops[3] = "divide"
			}
			c.op(ops[rng.IntN(4)], t, x, y)
		}
	}
	return c
}

// randomView has random values, among which it lies at any offset and strides.
func randomView(rng *rand.Rand, t nd.DType, shape []int, broadcast bool) nd.View {
	v := nd.View{DType: t, Shape: shape, Strides: make([]int, len(shape)), Offset: rng.IntN(9)}
	order, plain, stride := rng.Perm(len(shape)), rng.IntN(3) > 0, 1
	if plain {
		slices.Sort(order)
	}
	for _, axis := range slices.Backward(order) {
		switch kind := rng.IntN(5); {
		case kind == 0 && broadcast:
			continue
		case kind == 1 && !plain:
			v.Strides[axis], v.Offset = -stride, v.Offset+(shape[axis]-1)*stride
		case kind == 2 && (!plain || stride > 1):
			stride++
			fallthrough
		default:
			v.Strides[axis] = stride
		}
		stride *= shape[axis]
	}
	v.Data = sample(rng, t, stride+8+rng.IntN(2)*70).Data
	return v
}

func packed(v nd.View) nd.View {
	flat := zeros(v.DType, v.Shape...)
	nd.Copy(flat, v)
	return nd.Packed(v.DType, flat.Data, v.Len())
}

func TestAnyProgramOnAnyLayout(t *testing.T) {
	shapes := [][]int{
		{}, {1}, {5}, {31}, {33}, {64}, {65}, {200}, {2060}, {4500}, {3, 64}, {5, 100}, {700, 3}, {70, 70},
		{2, 1100}, {4, 1, 130}, {3, 4, 65}, {50, 7, 9}, {2, 3, 2, 5}, {19, 300}, {2, 5, 129},
	}
	seeds := uint64(600)
	if testing.Short() {
		seeds = 100
	}
	for seed := range seeds {
		rng := rand.New(rand.NewPCG(seed, 0))
		shape := shapes[rng.IntN(len(shapes))]
		var in []nd.DType
		var args, flat []nd.View
		for i := range 1 + rng.IntN(3) {
			in = append(in, dtypes()[rng.IntN(len(dtypes()))])
			args = append(args, randomView(rng, in[i], shape, true))
			flat = append(flat, packed(args[i]))
		}
		c := randomCode(rng, in)
		want := c.eval(t, isa.Go, flat...)
		for _, level := range isa.Levels() {
			out := randomView(rng, want.DType, shape, false)
			whole := out // out's memory as it should become, with its surroundings unchanged
			whole.Data = bytes.Clone(out.Data)
			nd.Copy(whole, nd.Packed(want.DType, want.Data, shape...))
			if err := c.runner(t, level).Run(out, args, seed%2 == 0); err != nil {
				t.Fatal(err)
			}
			out.DType, whole.DType = out.DType.Part(), out.DType.Part()
			for i := range len(out.Data) / out.DType.Size() {
				if distance(out.DType, get(out, i), get(whole, i)) != 0 {
					t.Fatalf("seed %d, %v, shape %v: word %d is %#x, want %#x", seed, level, shape, i, get(out, i), get(whole, i))
				}
			}
		}
	}
}

func TestRaggedRowsStreamInBoxes(t *testing.T) {
	eachLevel(t, func(t *testing.T, level isa.Level) {
		rng := rand.New(rand.NewPCG(5, 6))
		for _, dtype := range []nd.DType{nd.Int8, nd.Float32, nd.Float64} {
			c := single("subtract", dtype, dtype, dtype)
			for _, columns := range []int{7, 47, 100, 255} {
				shape := []int{2, 4*boxLength/columns + 1 + rng.IntN(50), columns}
				x := nd.Packed(dtype, sample(rng, dtype, nd.Count(shape)).Data, shape...)
				rows := nd.View{DType: dtype, Data: sample(rng, dtype, 2*columns).Data, Shape: shape, Strides: []int{columns, 0, 1}}
				want, out, r := c.eval(t, isa.Go, packed(x), packed(rows)), zeros(dtype, shape...), c.runner(t, level)
				if err := r.Run(out, []nd.View{x, rows}, true); err != nil || len(r.box) == 0 {
					t.Fatalf("%v%v: error %v, box %v", dtype, shape, err, r.box)
				}
				for i := range want.Len() {
					if distance(dtype, get(out, i), get(want, i)) != 0 {
						t.Fatalf("%v%v: element %d is %#x, want %#x", dtype, shape, i, get(out, i), get(want, i))
					}
				}
			}
		}
	})
}

func TestInPlace(t *testing.T) {
	c := single("add", nd.Int32, nd.Int32, nd.Int32)
	eachLevel(t, func(t *testing.T, level isa.Level) {
		rng, r := rand.New(rand.NewPCG(3, 4)), c.runner(t, level)
		for _, n := range []int{1, 63, 64, 100, 128, 5000} {
			x, y := sample(rng, nd.Int32, n), sample(rng, nd.Int32, n)
			want := c.eval(t, isa.Go, x, y)
			if err := r.Run(x, []nd.View{x, y}, true); err != nil || !bytes.Equal(x.Data, want.Data) {
				t.Errorf("%d elements: wrong sum, or error %v", n, err)
			}
		}
	})
}

func TestRunRefusesMisfits(t *testing.T) {
	r, out := single("negative", nd.Int32, nd.Int32).runner(t, isa.Current()), zeros(nd.Int32, 100)
	for name, args := range map[string][]nd.View{
		"missing": nil,
		"dtype":   {zeros(nd.Int8, 100)},
		"shape":   {zeros(nd.Int32, 99)},
		"memory":  {nd.Packed(nd.Int32, make([]byte, 399), 100)},
	} {
		if err := r.Run(out, args, false); !errors.Is(err, nd.ErrValue) {
			t.Errorf("%s: got %v, want a ValueError", name, err)
		}
	}
}

func TestRunDoesNotAllocate(t *testing.T) {
	eachLevel(t, func(t *testing.T, level isa.Level) {
		r := single("arctan2", nd.Float32, nd.Float32, nd.Float32).runner(t, level)
		for _, columns := range []int{3, 100} {
			out := zeros(nd.Float32, 50, columns)
			args := []nd.View{zeros(nd.Float32, 50, columns), zeros(nd.Float32, 50, columns)}
			args[1].Strides[0] = 0
			var err error
			if n := testing.AllocsPerRun(3, func() { err = r.Run(out, args, false) }); n != 0 || err != nil {
				t.Errorf("%d columns: %v allocations, error %v", columns, n, err)
			}
		}
	})
}
