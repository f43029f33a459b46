package elementwise

import (
	"compress/gzip"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// reference is one operation with NumPy's answers.
type reference struct {
	name, op string
	code     code
	args     []nd.View
	want     nd.View
}

func references(t *testing.T) (all []reference) {
	t.Helper()
	lines := strings.Split(unzip(t, "testdata/numpy.txt.gz"), "\n")
	array := func(name string) nd.View {
		dtype := dtypes()[slices.IndexFunc(dtypes(), func(t nd.DType) bool { return t.String() == name })]
		data, err := hex.DecodeString(lines[0])
		if err != nil {
			t.Fatal(err)
		}
		lines = lines[1:]
		return nd.Packed(dtype, data, len(data)/dtype.Size())
	}
	for len(lines) > 0 {
		words := strings.Fields(lines[0])
		ref := reference{name: lines[0], op: words[0]}
		lines = lines[1:]
		var in []nd.DType
		for i, name := range words[2:] {
			ref.args = append(ref.args, array(name))
			in = append(in, ref.args[i].DType)
		}
		ref.want = array(words[1])
		ref.code = single(ref.op, ref.want.DType, in...)
		all = append(all, ref)
	}
	return all
}

func unzip(t *testing.T, path string) string {
	t.Helper()
	zipped, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	reader, err := gzip.NewReader(strings.NewReader(string(zipped)))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// tolerance is the distance allowed between two results of op.
func tolerance(op string, t nd.DType) uint64 {
	switch {
	case t.Kind() != 'f':
		return 0
	case slices.Contains([]string{"floor", "ceil", "trunc", "rint", "fmod"}, op):
		return 0
	case unaryFunctions[op] != nil || binaryFunctions[op] != nil:
		return 4
	}
	return 0
}

func compare(t *testing.T, ref reference, got nd.View) {
	t.Helper()
	dtype := got.DType
	for i := range got.Len() {
		a, b := get(got, i), get(ref.want, i)
		// Which of two zeros is the larger depends on NumPy's build.
		eitherZero := dtype.Kind() == 'f' && (a|b)&^signBit(dtype) == 0 &&
			(strings.Contains(ref.op, "max") || strings.Contains(ref.op, "min"))
		// Near its zeros, gammaln has only a small absolute error, in SciPy too.
		nearZero := ref.op == "gammaln" && math.Abs(floatOf(dtype, a)-floatOf(dtype, b)) < 1e-15
		if distance(dtype, a, b) <= tolerance(ref.op, dtype) || eitherZero || nearZero {
			continue
		}
		var operands []string
		for _, arg := range ref.args {
			operands = append(operands, show(arg.DType, get(arg, i*arg.Strides[0])))
		}
		t.Errorf("%s of %v = %s, want %s", ref.name, operands, show(dtype, a), show(dtype, b))
		return
	}
}

func show(t nd.DType, bits uint64) string {
	if t.Kind() == 'f' {
		return fmt.Sprint(floatOf(t, bits))
	}
	return fmt.Sprintf("%#x", bits)
}

func TestOperationsMatchNumPy(t *testing.T) {
	refs := references(t)
	eachLevel(t, func(t *testing.T, level isa.Level) {
		for _, ref := range refs {
			compare(t, ref, ref.code.eval(t, level, ref.args...))
		}
	})
}

func TestOperationsMatchPortable(t *testing.T) {
	const n = 700
	rng := rand.New(rand.NewPCG(1, 2))
	for _, ref := range references(t) {
		if ref.op == "power" && ref.want.DType.Kind() == 'i' {
			continue // A negative exponent is an error.
		}
		for scalar := -1; scalar < len(ref.args); scalar++ {
			for i, arg := range ref.args {
				if ref.args[i] = sample(rng, arg.DType, n); i == scalar {
					ref.args[i].Strides[0] = 0
				}
			}
			ref.want = ref.code.eval(t, isa.Go, ref.args...)
			for _, level := range isa.Levels()[1:] {
				ref := ref
				ref.name = level.String() + " " + ref.name
				compare(t, ref, ref.code.eval(t, level, ref.args...))
			}
		}
	}
}

func TestNegativeIntegerPower(t *testing.T) {
	var c code
	x := c.arg(nd.Int64, 0)
	c.op("power", nd.Int64, x, c.op("subtract", nd.Int64, x, c.number(nd.Int64, 1)))
	eachLevel(t, func(t *testing.T, level isa.Level) {
		r, out := c.runner(t, level), zeros(nd.Int64, 2)
		run := func(values ...int64) error {
			return r.Run(out, []nd.View{nd.Packed(nd.Int64, nd.BytesOf(values), 2)}, false)
		}
		if err := run(3, 0); !errors.Is(err, nd.ErrValue) {
			t.Errorf("0 ** -1 gave %v, want a ValueError", err)
		}
		// The unused lanes of the strip have negative exponents too.
		if err := run(3, 4); err != nil || get(out, 0) != 9 || get(out, 1) != 64 {
			t.Errorf("got %v, %v; want [9 64]", nd.As[int64](out.Data), err)
		}
	})
}

func TestCompileRefuses(t *testing.T) {
	for name, c := range map[string]code{
		"no code":           nil,
		"nil instruction":   {nil},
		"unknown operation": single("frobnicate", nd.Float64, nd.Float64),
		"unknown dtype":     single("add", 99, nd.Int8, nd.Int8),
		"too few operands":  single("add", nd.Int8, nd.Int8),
		"too many operands": single("exp", nd.Float32, nd.Float32, nd.Float32),
		"mixed operands":    single("add", nd.Int64, nd.Int64, nd.Uint64),
		"wrong result":      single("less", nd.Int8, nd.Int8, nd.Int8),
		"integer exp":       single("exp", nd.Int32, nd.Int32),
		"float shift":       single("left_shift", nd.Float32, nd.Float32, nd.Float32),
		"bool subtract":     single("subtract", nd.Bool, nd.Bool, nd.Bool),
		"integer condition": single("where", nd.Int8, nd.Int8, nd.Int8, nd.Int8),
		"later operand":     {{Op: "negative", Dtype: 2, Args: []int32{0}}},
		"negative argument": {{Op: "arg", Dtype: 2, Args: []int32{-1}}},
	} {
		if _, err := Compile(c); !errors.Is(err, nd.ErrType) && !errors.Is(err, nd.ErrValue) {
			t.Errorf("%s: got %v, want a TypeError or ValueError", name, err)
		}
	}
}
