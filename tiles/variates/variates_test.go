package variates

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// NumPy's own values are recorded with the cases of the script bindings.

type use struct {
	name   string
	dtype  nd.DType
	params []float64
}

var uses = []use{
	{"random", 0, nil}, {"random", nd.Float32, nil}, {"normal", 0, []float64{1, 2}}, {"standard_normal", nd.Float32, nil},
	{"exponential", 0, []float64{2}}, {"lognormal", 0, []float64{0, 1}}, {"laplace", 0, []float64{0, 1}}, {"weibull", 0, []float64{2}},
	{"gamma", 0, []float64{2, 1}}, {"gamma", 0, []float64{0.3, 1}}, {"beta", 0, []float64{2, 3}}, {"beta", 0, []float64{0.5, 0.5}},
	{"standard_t", 0, []float64{5}}, {"chisquare", 0, []float64{4}}, {"vonmises", 0, []float64{0, 2}}, {"standard_cauchy", 0, nil},
	{"integers", 0, []float64{0, 100}}, {"integers", 0, []float64{0, 3 << 30}}, {"integers", 0, []float64{0, 3 << 40}},
	{"integers", nd.Uint8, []float64{0, 7}}, {"integers", nd.Int16, []float64{-9, 900}}, {"integers", nd.Bool, []float64{0, 2}},
	{"poisson", 0, []float64{0.3}}, {"poisson", 0, []float64{4}}, {"poisson", 0, []float64{50}},
	{"binomial", 0, []float64{1, 0.4}}, {"binomial", 0, []float64{20, 0.7}}, {"binomial", 0, []float64{100, 0.4}},
	{"geometric", 0, []float64{0.5}}, {"geometric", 0, []float64{0.1}}, {"negative_binomial", 0, []float64{3, 0.4}},
	{"hypergeometric", 0, []float64{300, 500, 100}}, {"zipf", 0, []float64{2}},
}

// eachUse runs a test with Generator's sampler on PCG64, and with RandomState's on MT19937.
func eachUse(visit func(name string, m Sampler, args []Arg, source func() *Source)) {
	for _, u := range uses {
		for _, legacy := range []bool{false, true} {
			m, err := Find(u.name, legacy, uint8(u.dtype))
			if err != nil {
				panic(err)
			}
			var args []Arg
			for i, param := range m.Parameters() {
				if args = append(args, Real(u.params[i])); param.Integer {
					args[i] = Int(int64(u.params[i]))
				}
			}
			name := strings.ReplaceAll(fmt.Sprint(u.name, u.params, nd.DType(m.DType), "/", legacy), " ", ",")
			visit(name, m, args, func() *Source {
				if legacy {
					return Twister(3)
				}
				return Mix([]uint32{3}, nil, PoolSize).PCG64()
			})
		}
	}
}

func room(m Sampler, n int) []byte { return nd.BytesOf(make([]uint64, n))[:n*nd.DType(m.DType).Size()] }

// The loops for many values must take the bits that single values take, and skipping must too.
func TestAnyCuttingTakesTheSameBits(t *testing.T) {
	const n = 5003
	eachUse(func(name string, m Sampler, args []Arg, source func() *Source) {
		want, end, size := room(m, n), source(), nd.DType(m.DType).Size()
		for i := range n {
			m.Fill(end, want[i*size:][:size], 1, args)
		}
		for _, step := range []int{7, 333, n} {
			got, filled, skipped := room(m, n), source(), source()
			for part := range slices.Chunk(got, step*size) {
				m.Fill(filled, part, 1, args)
				m.Skip(skipped, len(part)/size, 1, args)
				var err error
				if filled, err = AtMark(skipped.AppendMark(nil)); err != nil {
					t.Fatal(err)
				}
			}
			if !bytes.Equal(got, want) || !slices.Equal(filled.AppendMark(nil), end.AppendMark(nil)) {
				t.Errorf("%s differs in steps of %d", name, step)
			}
		}
	})
}

func TestTwistOnEveryInstructionSet(t *testing.T) {
	for _, level := range isa.Levels() {
		restore, s := isa.Use(level), Twister(5489)
		s.skipWords(9999)
		// The C++ standard gives this as the 10,000th word.
		if got := s.Uint32(); got != 4123659995 {
			t.Errorf("%v gives %d", level, got)
		}
		restore()
	}
}

func TestElementaryFunctions(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		x, y := math.Exp(40*r.Float64()-20), 8*r.Float64()-4
		for name, pair := range map[string][2]float64{"log": {log(x), math.Log(x)}, "exp": {exp(y), math.Exp(y)}, "pow": {pow(x, y), math.Pow(x, y)}} {
			if math.Abs(pair[0]-pair[1]) > 1e-14*math.Abs(pair[1]) {
				t.Fatalf("%s at %v, %v is %v, want %v", name, x, y, pair[0], pair[1])
			}
		}
	}
}

func TestStatesThatNeverMoveAreRefused(t *testing.T) {
	for _, state := range []State{{}, {Key: make([]uint32, KeyLength)}, {Key: []uint32{1}}, {Key: spread(1), Used: KeyLength + 1}} {
		if _, err := state.Source(); err == nil {
			t.Errorf("a key of %d words at %d was accepted", len(state.Key), state.Used)
		}
	}
}

func BenchmarkSamplers(b *testing.B) {
	const n = 4096
	eachUse(func(name string, m Sampler, args []Arg, source func() *Source) {
		s, out := source(), room(m, n)
		for _, way := range []struct {
			name string
			run  func()
		}{{"fill", func() { m.Fill(s, out, 1, args) }}, {"skip", func() { m.Skip(s, n, 1, args) }}} {
			b.Run(name+"/"+way.name, func(b *testing.B) {
				for b.Loop() {
					way.run()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/value")
			})
		}
	})
}
