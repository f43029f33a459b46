package elementwise

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// everyOperation has each primitive and cast of a dtype.
func everyOperation(t nd.DType) (all []code) {
	for _, to := range dtypes() {
		all = append(all, single(opCast, to, t))
	}
	if t == nd.Bool || t == nd.Float16 {
		return all
	}
	if t.IsComplex() {
		return append(all, single("absolute", t.Part(), t), single("exp", t, t), single("sqrt", t, t), single("divide", t, t, t), single("power", t, t, t))
	}
	table := kernels[t]()
	for _, op := range slices.Sorted(maps.Keys(table)) {
		for _, result := range []nd.DType{t, nd.Bool} {
			c := single(op, result, slices.Repeat([]nd.DType{t}, table[op].arity)...)
			if _, err := Compile(c); err == nil && (op != "power" || t.Kind() == 'f') {
				all = append(all, c)
			}
		}
	}
	return all
}

func TestShortRowsAndLoneElementsHaveTheBitsOfLongOnes(t *testing.T) {
	eachLevel(t, func(t *testing.T, level isa.Level) {
		const length = 384
		rng := rand.New(rand.NewPCG(5, 6))
		for _, dtype := range dtypes() {
			for _, c := range everyOperation(dtype) {
				args := []nd.View{sample(rng, dtype, length), sample(rng, dtype, length)}[:len(c)-1]
				want, r := c.eval(t, level, args...), c.runner(t, level)
				got, lone := zeros(want.DType, length), zeros(want.DType, length)
				for at := 0; at < length; {
					n := min(1+rng.IntN(1+rng.IntN(70)), length-at)
					var rows []Row
					for _, arg := range args {
						rows = append(rows, Row{First: unsafe.Pointer(&arg.Data[at*dtype.Size()])})
					}
					if err := r.RunFlat(unsafe.Pointer(&got.Data[at*got.DType.Size()]), rows, n, false); err != nil {
						t.Fatal(err)
					}
					at += n
				}
				if !runLone(t, r.program, lone, args) {
					lone = got
				}
				got, lone, want = asParts(got), asParts(lone), asParts(want)
				for i := range want.Len() {
					if distance(want.DType, get(got, i), get(want, i))+distance(want.DType, get(lone, i), get(want, i)) != 0 {
						t.Fatalf("%v: element %d is %#x in a short row and %#x alone, want %#x", c, i, get(got, i), get(lone, i), get(want, i))
					}
				}
			}
		}
	})
}

func runLone(t *testing.T, p *Program, out nd.View, args []nd.View) bool {
	var result nd.Bits
	operands := make([]nd.Bits, len(args))
	l := p.NewLone(&result, operands)
	if l == nil {
		return false
	}
	for i := range out.Len() {
		for j, arg := range args {
			operands[j] = nd.Load(arg.Data, i, arg.DType.Size())
		}
		if err := l.Run(); err != nil {
			t.Fatal(err)
		}
		nd.Store(out.Data, i, out.DType.Size(), result)
	}
	return true
}
