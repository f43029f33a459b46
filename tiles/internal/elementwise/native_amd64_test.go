//go:build !noasm && unix

package elementwise

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// randomArithmetic has only operations that can be translated.
func randomArithmetic(rng *rand.Rand, t nd.DType, args int) code {
	var c code
	for i := range args {
		c.arg(t, i)
	}
	pick := func() int32 {
		if rng.IntN(6) == 0 {
			return c.number(t, rng.NormFloat64())
		}
		return int32(len(c) - 1 - rng.IntN(min(len(c), 2+rng.IntN(30))))
	}
	unary, binary := []string{"negative", "absolute", "sqrt", "reciprocal"}, []string{"add", "subtract", "multiply", "divide", "copysign"}
	if t.Kind() != 'f' {
		unary, binary = []string{"negative", "absolute", "invert"}, []string{"add", "subtract", "minimum", "maximum", "bitwise_xor"}
		if t.Size() > 1 {
			binary = append(binary, "multiply")
		}
	}
	for range rng.IntN(40) {
		if x := pick(); rng.IntN(4) == 0 {
			c.op(unary[rng.IntN(len(unary))], t, x)
		} else {
			c.op(binary[rng.IntN(len(binary))], t, x, pick())
		}
	}
	return c
}

// awkwardRows has NaNs with many payloads, at any alignment. Some of its kind repeat a row or a column.
func awkwardRows(rng *rand.Rand, t nd.DType, rows, columns int) nd.View {
	v := sample(rng, t, rows*(columns+8)+16)
	for range v.Len() / 8 {
		set(v, rng.IntN(v.Len()), rng.Uint64()|0x7FF8_0000_7FC0_0000)
	}
	v.Shape, v.Offset = []int{rows, columns}, rng.IntN(16)
	v.Strides = [][]int{{columns, 1}, {columns + rng.IntN(8), 1}, {0, 1}, {1, 0}}[rng.IntN(4)]
	return v
}

func TestLoopsGiveTheMachinesBits(t *testing.T) {
	for _, level := range isa.Levels()[1:] {
		translated := 0
		const seeds = 600
		for seed := range uint64(seeds) {
			rng := rand.New(rand.NewPCG(seed, 1))
			dtype := []nd.DType{nd.Float32, nd.Float64}[rng.IntN(2)]
			if seed%3 == 0 {
				dtype = []nd.DType{nd.Int8, nd.Uint8, nd.Int16, nd.Uint16, nd.Int32, nd.Uint32, nd.Int64, nd.Uint64}[rng.IntN(8)]
			}
			rows, columns := 1+rng.IntN(4), []int{64, 128, 16 + rng.IntN(48), 65 + rng.IntN(300), 4096 + rng.IntN(200)}[rng.IntN(5)]
			args := make([]nd.View, 1+rng.IntN(11))
			for i := range args {
				args[i] = awkwardRows(rng, dtype, rows, columns)
			}
			c, kind, offset := randomArithmetic(rng, dtype, len(args)), rng.IntN(4), rng.IntN(2)*rng.IntN(16)
			run := func(r *Runner) []byte {
				out, args := zeros(dtype, rows*columns+32), slices.Clone(args)
				out.Shape, out.Strides, out.Offset = []int{rows, columns}, []int{columns, 1}, offset
				if kind == 0 {
					nd.Copy(out, args[0])
					args[0] = out
				}
				var err error
				if kind == 1 && r.program.CanFold() {
					err = r.Fold(&out, args, 1)
				} else {
					err = r.Run(out, args, kind == 2)
				}
				if err != nil {
					t.Fatal(err)
				}
				return out.Data
			}
			if loops := compareWithMachine(t, c, level, seed, run); len(loops) > 0 && loops[0].entry != 0 {
				translated++
			}
		}
		if translated < seeds/2 {
			t.Errorf("%v: only %d of %d programs were translated", level, translated, seeds)
		}
	}
}

// randomComplexArithmetic mixes real and complex arguments of one precision.
func randomComplexArithmetic(rng *rand.Rand, t nd.DType, args []nd.View) code {
	var c code
	for i, arg := range args {
		c.arg(arg.DType, i)
	}
	pick := func() int32 {
		if rng.IntN(6) == 0 {
			return c.number(t, rng.NormFloat64())
		}
		return c.op("cast", t, int32(rng.IntN(len(c))))
	}
	for range 1 + rng.IntN(4) {
		c.op([]string{"add", "subtract", "multiply"}[rng.IntN(3)], t, c.op("conjugate", t, pick()), pick())
	}
	if rng.IntN(3) == 0 {
		c.op("imag", t.Part(), int32(len(c)-1))
	}
	return c
}

func TestComplexLoopsGiveTheMachinesBits(t *testing.T) {
	for _, level := range isa.Levels()[1:] {
		translated := 0
		const seeds = 120 // a process makes only so many loops
		for seed := range uint64(seeds) {
			rng := rand.New(rand.NewPCG(seed, 3))
			dtype := []nd.DType{nd.Complex64, nd.Complex128}[rng.IntN(2)]
			rows, columns := 1+rng.IntN(3), []int{64, 16 + rng.IntN(48), 65 + rng.IntN(300), 4096 + rng.IntN(200)}[rng.IntN(4)]
			args := make([]nd.View, 1+rng.IntN(3))
			for i := range args {
				args[i] = sample(rng, []nd.DType{dtype, dtype, dtype.Part()}[rng.IntN(3)], rows*columns+8)
				args[i].Shape, args[i].Offset = []int{rows, columns}, rng.IntN(8)
				args[i].Strides = [][]int{{columns, 1}, {0, 1}, {1, 0}}[rng.IntN(3)]
			}
			c, kind, offset := randomComplexArithmetic(rng, dtype, args), rng.IntN(4), rng.IntN(9)
			run := func(r *Runner) []byte {
				out, args := zeros(r.program.result, rows*columns+32), slices.Clone(args)
				out.Shape, out.Strides, out.Offset = []int{rows, columns}, []int{columns, 1}, offset
				if kind == 0 && args[0].DType == out.DType {
					nd.Copy(out, args[0])
					args[0] = out
				}
				var err error
				if kind == 1 && r.program.CanFold() {
					err = r.Fold(&out, args, 1)
				} else {
					err = r.Run(out, args, kind == 2)
				}
				if err != nil {
					t.Fatal(err)
				}
				return out.Data
			}
			if loops := compareWithMachine(t, c, level, seed, run); len(loops) > 0 && loops[0].entry != 0 {
				translated++
			}
		}
		if translated < seeds/2 {
			t.Errorf("%v: only %d of %d programs were translated", level, translated, seeds)
		}
	}
}

// compareWithMachine runs code with and without translation, and returns the loops that were made.
func compareWithMachine(t *testing.T, c code, level isa.Level, seed uint64, run func(*Runner) []byte) []loop {
	t.Helper()
	interpreted, compiled := c.runner(t, level), c.runner(t, level)
	interpreted.engine.(*machine).native = nil
	n := compiled.engine.(*machine).native
	if n == nil {
		return nil
	}
	if n.elements = hotElements; !bytes.Equal(run(compiled), run(interpreted)) {
		t.Fatalf("%v, seed %d: the loop and the machine differ on %v", level, seed, c)
	}
	return n.loops
}

func TestFoldsInBandsGiveTheMachinesBits(t *testing.T) {
	for _, level := range isa.Levels()[1:] {
		banded := 0
		const seeds = 100
		for seed := range uint64(seeds) {
			rng := rand.New(rand.NewPCG(seed, 2))
			dtype := []nd.DType{nd.Float32, nd.Float64}[rng.IntN(2)]
			rows, columns := 1+rng.IntN(2), 8<<10+rng.IntN(8<<10)
			args := make([]nd.View, 1+rng.IntN(2))
			for i := range args {
				args[i] = zeros(dtype, rows, columns)
				for j := range rows * columns { // A NaN would hide what else is in its sum.
					set(args[i], j, bitsOf(dtype, rng.Float64()))
				}
			}
			c := randomArithmetic(rng, dtype, len(args))
			fold := func(r *Runner) []byte {
				out := zeros(dtype, rows, columns)
				if err := r.Fold(&out, slices.Clone(args), 1); err != nil {
					t.Fatal(err)
				}
				return out.Data
			}
			if slices.ContainsFunc(compareWithMachine(t, c, level, seed, fold), func(l loop) bool { return l.bands > 1 && l.entry != 0 }) {
				banded++
			}
		}
		if banded < seeds/4 {
			t.Errorf("%v: only %d of %d folds ran in bands", level, banded, seeds)
		}
	}
}
