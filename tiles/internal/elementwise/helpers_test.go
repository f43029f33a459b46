package elementwise

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// code builds instructions.
type code []*messages.Instruction

func (c *code) op(op string, t nd.DType, args ...int32) int32 {
	*c = append(*c, &messages.Instruction{Op: op, Dtype: messages.DType(t), Args: args})
	return int32(len(*c) - 1)
}

func (c *code) arg(t nd.DType, i int) int32 { return c.op("arg", t, int32(i)) }

func (c *code) number(t nd.DType, v float64) int32 {
	i := c.op("const", t)
	(*c)[i].Bits = bitsOf(t, v)
	return i
}

// single is one operation on arguments.
func single(op string, result nd.DType, in ...nd.DType) code {
	var c code
	var args []int32
	for i, t := range in {
		args = append(args, c.arg(t, i))
	}
	c.op(op, result, args...)
	return c
}

func (c code) runner(tb testing.TB, level isa.Level) *Runner {
	tb.Helper()
	defer isa.Use(level)()
	p, err := Compile(c)
	if err != nil {
		tb.Fatal(err)
	}
	return p.NewRunner()
}

// eval runs c into a new array.
func (c code) eval(tb testing.TB, level isa.Level, args ...nd.View) nd.View {
	tb.Helper()
	out := zeros(nd.DType(c[len(c)-1].GetDtype()), args[0].Shape...)
	if err := c.runner(tb, level).Run(out, args, false); err != nil {
		tb.Fatal(err)
	}
	return out
}

func eachLevel(t *testing.T, test func(*testing.T, isa.Level)) {
	t.Helper()
	for _, level := range isa.Levels() {
		t.Run(level.String(), func(t *testing.T) { test(t, level) })
	}
}

func zeros(t nd.DType, shape ...int) nd.View {
	return nd.Packed(t, nd.Aligned(nd.Count(shape)*t.Size()), shape...)
}

func bitsOf(t nd.DType, v float64) uint64 {
	switch t {
	case nd.Float16:
		return uint64(nd.HalfOf(v))
	case nd.Float32:
		return uint64(math.Float32bits(float32(v)))
	case nd.Float64:
		return math.Float64bits(v)
	case nd.Complex64, nd.Complex128:
		return bitsOf(t.Part(), v)
	}
	return uint64(int64(v))
}

// get and set reach element i of a view's Data.
func get(v nd.View, i int) uint64 {
	var word [8]byte
	copy(word[:v.DType.Size()], v.Data[i*v.DType.Size():])
	return binary.LittleEndian.Uint64(word[:])
}

func set(v nd.View, i int, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(v.Data[i*v.DType.Size():], word[:v.DType.Size()])
}

func floatOf(t nd.DType, bits uint64) float64 {
	switch t {
	case nd.Float16:
		return float64(nd.Half(bits).Float32())
	case nd.Float32:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// distance counts the representable numbers between two values. Zeros of
// opposite sign are one apart; a NaN is far from everything but a NaN.
func distance(t nd.DType, a, b uint64) uint64 {
	if t.Kind() == 'f' {
		x, y := floatOf(t, a), floatOf(t, b)
		switch sign := signBit(t); {
		case math.IsNaN(x) && math.IsNaN(y):
			return 0
		case math.IsNaN(x) || math.IsNaN(y):
			return math.MaxUint64
		case (a^b)&sign != 0:
			return a&^sign + b&^sign + 1
		}
	}
	return max(a, b) - min(a, b)
}

var awkward = []float64{
	0, math.Copysign(0, -1), 1, -1, 2, 0.5, -0.5, 1.5, 2.5, 3, -7, 8, 31, 32, 63, 64, 127, -128, 255, 32767, 65504, 65520,
	0x1p31, -0x1p31, 0x1p32, 0x1p53, -0x1p63, 1e-7, 1e-40, -1e-310, 5e-324, 88.7, -103, 709.7, -745, 1e22, 3e38, 1e308,
	math.Inf(1), math.Inf(-1), math.NaN(),
}

// sample mixes awkward values, ordinary ones and arbitrary bits.
func sample(rng *rand.Rand, t nd.DType, shape ...int) nd.View {
	if t.IsComplex() {
		return nd.Packed(t, sample(rng, t.Part(), 2*nd.Count(shape)).Data, shape...)
	}
	v := zeros(t, shape...)
	for i := range v.Len() {
		bits := rng.Uint64()
		switch kind := rng.IntN(3); {
		case t == nd.Bool:
			bits &= 1
		case kind == 0:
			bits = bitsOf(t, awkward[rng.IntN(len(awkward))])
		case kind == 1:
			bits = bitsOf(t, 5*rng.NormFloat64())
		}
		set(v, i, bits)
	}
	return v
}

func dtypes() (all []nd.DType) {
	for t := nd.Bool; t <= nd.Complex128; t++ {
		all = append(all, t)
	}
	return all
}

// asParts sees a packed array as a vector of real numbers.
func asParts(v nd.View) nd.View {
	return nd.Packed(v.DType.Part(), v.Data, v.Len()*v.DType.Size()/v.DType.Part().Size())
}
