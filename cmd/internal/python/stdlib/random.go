package stdlib

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/python/rounded"
	"github.com/troupe-array/troupe/tiles/variates"
)

// A generator gives, for an integer seed, the numbers that CPython's gives.
// The conversions to float64 keep a product from being fused with a sum.
type generator struct {
	*variates.Source
	spare *float64 // the second of gauss's pair
}

func loadRandom(th *thread) python.Members {
	g := &generator{}
	_, _ = g.reseed(th, []value{nil}) // cannot fail without a seed
	return python.Funcs(
		python.QuickFunc("seed(a?)", g.reseed),
		constant("random", func() value { return python.Float(g.Float64()) }),
		drawFunc("uniform(a, b)", func(a, b float64) float64 { return a + float64((b-a)*g.Float64()) }),
		drawFunc("gauss(mu?, sigma?)", func(mu, sigma float64) float64 { return mu + float64(g.gauss()*sigma) }),
		python.QuickFunc("choice(seq)", func(th *thread, a []value) (value, error) { return g.choice(th, a[0]) }),
		python.QuickFunc("randrange(start, stop?, step?)", g.inRange),
		python.QuickFunc("randint(a, b)", func(th *thread, a []value) (value, error) {
			stop, err := th.Binary(python.Add, a[1], python.Int(1))
			if err != nil {
				return nil, err
			}
			return g.inRange(th, []value{a[0], stop, nil})
		}),
		python.QuickFunc("shuffle(x)", g.shuffle),
		python.QuickFunc("sample(population, k)", g.sample),
	)
}

func (g *generator) reseed(th *thread, a []value) (value, error) {
	n := new(big.Int).SetUint64(rand.Uint64())
	if python.Given(a[0]) {
		given, err := th.Bigs(a[0])
		if err != nil {
			return nil, python.Refusef("random.seed takes an int or None in troupe")
		}
		n.Abs(given[0])
	}
	g.Source, g.spare = variates.TwisterOf(variates.WordsOf(n)), nil
	return nil, nil
}

// below returns an integer in [0, n).
func (g *generator) below(n int) int {
	for width := bits.Len(uint(n)); ; {
		r := uint64(g.Uint32()) >> max(32-width, 0)
		if width > 32 {
			r |= uint64(g.Uint32()) >> (64 - width) << 32
		}
		if r < uint64(n) {
			return int(r)
		}
	}
}

// drawFunc is a distribution whose two parameters are 0 and 1 if omitted.
func drawFunc(signature string, draw func(a, b float64) float64) *python.Builtin {
	return python.QuickFunc(signature, func(th *thread, a []value) (value, error) {
		xs, err := floats(th, python.Tuple{orDefault(a[0], python.Int(0)), orDefault(a[1], python.Int(1))})
		if err != nil {
			return nil, err
		}
		return python.Float(draw(xs[0], xs[1])), nil
	})
}

func (g *generator) gauss() float64 {
	if spare := g.spare; spare != nil {
		g.spare = nil
		return *spare
	}
	angle := g.Float64() * (2 * math.Pi)
	radius := math.Sqrt(-2 * rounded.Log(1-g.Float64()))
	g.spare = new(rounded.Sin(angle) * radius)
	return rounded.Cos(angle) * radius
}

func (g *generator) choice(th *thread, sequence value) (value, error) {
	n, err := th.Len(sequence)
	if n == 0 && err == nil {
		err = python.Errorf(python.IndexError, "Cannot choose from an empty sequence")
	}
	if err != nil {
		return nil, err
	}
	return th.GetItem(sequence, python.Int(g.below(n)))
}

func (g *generator) inRange(th *thread, a []value) (value, error) {
	r, err := python.NewRange(th, a)
	if err != nil {
		return nil, err
	}
	if n, _ := th.Len(r); n == 0 {
		return nil, python.Errorf(python.ValueError, "empty range for randrange()")
	}
	return g.choice(th, r)
}

func (g *generator) shuffle(_ *thread, a []value) (value, error) {
	list, ok := a[0].(*python.List)
	if !ok {
		return nil, python.Refusef("random.shuffle takes a list in troupe; for an array, use rng.permutation")
	}
	for i := len(list.Items) - 1; i > 0; i-- {
		j := g.below(i + 1)
		list.Items[i], list.Items[j] = list.Items[j], list.Items[i]
	}
	return nil, nil
}

// sample has CPython's two methods, and chooses between them as it does, since they draw differently.
func (g *generator) sample(th *thread, a []value) (value, error) {
	switch a[0].(type) {
	case *python.List, python.Tuple, python.Range, python.Str:
	default:
		return nil, python.Errorf(python.TypeError, "Population must be a sequence.  For dicts or sets, use sorted(d).")
	}
	n, _ := th.Len(a[0]) // cannot fail for these
	k, err := th.Index(a[1])
	if err == nil && (k < 0 || k > n) {
		err = python.Errorf(python.ValueError, "Sample larger than population or is negative")
	}
	if err = cmp.Or(err, python.CheckLength(k)); err != nil {
		return nil, err
	}
	small := 21
	if k > 5 {
		small += 1 << ((bits.Len(uint(3*k)) + 1) &^ 1) // the next power of 4
	}
	picked, moved := make([]value, k), map[int]int{}
	for i := range picked {
		var j int
		if n <= small { // a shuffle that stops early
			place, last := g.below(n-i), n-i-1
			j = place + moved[place]
			moved[place] = last + moved[last] - place
		} else {
			for j = g.below(n); moved[j] != 0; {
				j = g.below(n)
			}
			moved[j] = 1
		}
		picked[i], _ = th.GetItem(a[0], python.Int(j)) // j is in range
	}
	return python.NewList(picked), nil
}
