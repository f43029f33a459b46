package numpy

import (
	"math/rand/v2"
	"testing"

	"github.com/troupe-array/troupe/actors"
)

// A view's strides must mean the same for an expression as for memory.
func TestLazyAndGatheredViewsAgree(t *testing.T) {
	rt, inMemory := start(t, actors.Config{Tile: 256}), start(t, actors.Config{})
	steps := []string{
		".T", "[::-1]", "[..., 1:]", "[..., ::2]", "[None]", "[..., None]", "[-1, ...]", ".reshape(-1)", ".ravel()",
		".reshape(1, -1)", ".swapaxes(0, -1)", ".ravel('F')",
	}
	picks := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		chain := ""
		for range 1 + picks.IntN(4) {
			chain += "[None]" + steps[picks.IntN(len(steps))]
		}
		script := imports + "x = np.arange(120).reshape(4, 5, 6)\nv = x" + chain +
			"\nv[...] = -1 - np.array(list(range(v.size)), int).reshape(v.shape).copy()\nx[1] = 0\nprint(x.tolist(), v.tolist())"
		lazy, err := run(t, rt, script)
		gathered, _ := run(t, inMemory, script)
		if err != nil || lazy != gathered {
			t.Fatalf("x%s: error %v\n    lazy: %s\ngathered: %s", chain, err, lazy, gathered)
		}
	}
}

// Scalars take the kernels by another way than arrays do.
func TestKnownScalarsAgreeWithArrays(t *testing.T) {
	const script = `
numbers = [True, 3, -2.5, 300, np.True_, np.int8(-100), np.uint8(7), np.int64(-7), np.int64(0), np.float32(0.1), np.float64(2)]
def outcome(f, a, b):
    try:
        x = np.ravel(f(a, b))[0]
        return f"{x.dtype} {x:.5g}"
    except Exception as e:
        return type(e).__name__
for f in [np.add, np.subtract, np.multiply, np.divide, np.floor_divide, np.mod, np.power, np.less, np.bitwise_xor, np.right_shift]:
    for a in numbers[4:]:
        for b in numbers:
            if outcome(f, a, b) != outcome(f, np.array([a]), b) or outcome(f, b, a) != outcome(f, b, np.array([a])):
                print(f, repr(a), repr(b), outcome(f, a, b), outcome(f, b, a))
`
	if differences, err := run(t, start(t, actors.Config{}), imports+script); differences != "" || err != nil {
		t.Errorf("error %v; differences:\n%s", err, differences)
	}
}
