package fourier

import (
	"bytes"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A batch is lines of random numbers, and room for their transforms between two margins.
type batch struct {
	*Plan
	in, out Lines
	count   int
	scratch []byte
}

const margin = 64

func newBatch(t Transform, count int) batch {
	b := batch{Plan: t.Plan(), count: count, scratch: nd.Aligned(t.ScratchBytes())}
	inParts, outParts := t.Kind.parts()
	inLength, outLength := t.Kind.Lengths(t.N)
	laid := func(length, parts int) Lines {
		l := Lines{Data: nd.Aligned((count*length + 2*margin) * parts * t.Part.Size()), Offset: margin, Step: 1, Next: length}
		if t.Columns {
			l.Step, l.Next = count, 1
		}
		return l
	}
	b.in, b.out = laid(inLength, inParts), laid(outLength, outParts)
	r := rand.New(rand.NewPCG(1, uint64(t.N)))
	for i := range len(b.in.Data) / (2 * t.Part.Size()) {
		b.kernels.set(b.in.Data, i, complex(r.Float64()-0.5, r.Float64()-0.5))
	}
	for i := range b.scratch {
		b.scratch[i] = 0xff
	}
	return b
}

func (b batch) element(l Lines, parts, line, i int) complex128 {
	at := l.Offset + line*l.Next + i*l.Step
	switch z := b.kernels.get(l.Data, at/(3-parts)); {
	case parts == 2:
		return z
	case at%2 == 0:
		return complex(real(z), 0)
	default:
		return complex(imag(z), 0)
	}
}

// error is the root mean square of one line's errors, over that of its values. It sums the definition at some points.
func (b batch) error(line int) float64 {
	inParts, outParts := b.Kind.parts()
	inLength, outLength := b.Kind.Lengths(b.N)
	x, roots := make([]complex128, b.N), rootsOf(b.N)
	for j := range x {
		if j < inLength {
			x[j] = b.element(b.in, inParts, line, j)
		} else {
			x[j] = cmplx.Conj(x[b.N-j])
		}
	}
	squares, points := 0.0, 0.0
	for k := outLength - 1; k >= 0; k -= min(max(k, 1), 1+outLength/13) {
		var sum, lost complex128 // Kahan's
		step := k
		if b.Kind.IsInverse() {
			step = b.N - k
		}
		for j, value := range x {
			term := value*roots[j*step%b.N] - lost
			sum, lost = sum+term, sum+term-sum-term
		}
		if outParts == 1 {
			sum = complex(real(sum), 0)
		}
		squares, points = squares+math.Pow(cmplx.Abs(b.element(b.out, outParts, line, k)/complex(b.Scale, 0)-sum), 2), points+1
	}
	return math.Sqrt(squares / points / (float64(b.N) / 6))
}

func inThrees(items, _ int, run func(lo, hi int)) {
	var group sync.WaitGroup
	for lo := 0; lo < items; lo += 3 {
		group.Go(func() { run(lo, min(lo+3, items)) })
	}
	group.Wait()
}

func TestAgainstTheDefinition(t *testing.T) {
	lengths := []int{64, 67, 77, 100, 121, 127, 128, 131, 134, 169, 210, 254, 262, 343, 512, 625, 1000, 1009, 2047, 4096, 4100, 8196}
	long := []int{1<<17 + 1<<13, 20011}
	if testing.Short() {
		lengths, long = []int{77, 128, 131, 262}, []int{4100}
	}
	for n := 1; n <= map[bool]int{true: 12, false: 36}[testing.Short()]; n++ {
		lengths = append(lengths, n)
	}
	for _, level := range isa.Levels() {
		restore := isa.Use(level)
		for part, tolerance := range map[nd.DType]float64{nd.Float32: 5e-7, nd.Float64: 1e-15} {
			for kind := Forward; kind <= HalfToReal; kind++ {
				check := func(n, count int, columns bool) {
					b := newBatch(Transform{kind, n, part, 0.25, count, columns}, count)
					b.Run(b.out, b.in, count, b.scratch, inThrees)
					_, length := kind.Lengths(n)
					size := len(b.out.Data) / (count*length + 2*margin)
					touched := slices.Max(slices.Concat(b.out.Data[:margin*size], b.out.Data[len(b.out.Data)-margin*size:])) != 0
					if worst := max(b.error(0), b.error(count-1)); !(worst < tolerance) || touched {
						t.Errorf("%v: %+v has an error of %.2g; margins touched: %v", level, b.Transform, worst, touched)
					}
				}
				for _, n := range lengths {
					check(n, 1, false)
					check(n, 2, true)
					check(n, 19, false)
					check(n, 19, true)
				}
				for _, n := range long {
					check(n, 1, false)
				}
			}
		}
		restore()
	}
}

func TestALineIgnoresItsNeighbours(t *testing.T) {
	for kind := Forward; kind <= HalfToReal; kind++ {
		for _, n := range []int{6, 45, 240, 262} {
			transform := Transform{kind, n, nd.Float64, 1, 21, false}
			together, apart := newBatch(transform, 21), newBatch(transform, 21)
			together.Run(together.out, together.in, 21, together.scratch, nil)
			for range 21 {
				apart.Run(apart.out, apart.in, 1, apart.scratch, nil)
				apart.in.Offset, apart.out.Offset = apart.in.Offset+apart.in.Next, apart.out.Offset+apart.out.Next
			}
			if !bytes.Equal(together.out.Data, apart.out.Data) {
				t.Errorf("%+v changes with the number of lines in a run", transform)
			}
		}
	}
}

func TestRootsAreRounded(t *testing.T) {
	for n, want := range map[int]complex128{
		4: -1i, 5: 0.30901699437494742410 - 0.95105651629515357212i, 8: complex(math.Sqrt2/2, -math.Sqrt2/2),
		10: 0.80901699437494742410 - 0.58778525229247312917i, 12: 0.86602540378443864676 - 0.5i,
	} {
		if got := root(1, n); got != want {
			t.Errorf("the root of %d is %v, want %v", n, got, want)
		}
	}
}

func TestLengths(t *testing.T) {
	for n, want := range map[int]int{0: 1, 1: 1, 7: 8, 13: 15, 97: 100, 1025: 1080, 93059: 93312} {
		if got := NextProduct(n, 2, 3, 5); got != want {
			t.Errorf("the product after %d is %d, want %d", n, got, want)
		}
	}
	for n := 1; n < 5000; n++ {
		if padded := PaddedLength(n); padded < n || padded > n+n/3 || !IsSmooth(padded) {
			t.Errorf("%d is padded to %d", n, padded)
		}
	}
}

func BenchmarkTransforms(b *testing.B) {
	for _, shape := range [][2]int{
		{64, 1}, {256, 1}, {1000, 1}, {1024, 1}, {1009, 1}, {4096, 1}, {65536, 1}, {65537, 1}, {1e6, 1}, {1 << 20, 1}, {1 << 22, 1},
		{32, 32}, {240, 240}, {256, 256}, {1024, 1024}, {2047, 512}, {2048, 2048}, {-240, 240}, {-1024, 1024}, {-2048, 2048},
	} {
		for _, t := range []Transform{{Part: nd.Float64}, {Kind: RealToHalf, Part: nd.Float64}, {Part: nd.Float32}} {
			t.N, t.Abreast, t.Columns, t.Scale = max(shape[0], -shape[0]), shape[1], shape[0] < 0, 1
			b.Run(fmt.Sprintf("%dx%d,columns=%v/kind%d,%v", t.N, t.Abreast, t.Columns, t.Kind, t.Part), func(b *testing.B) {
				x := newBatch(t, t.Abreast)
				x.Run(x.out, x.in, x.count, x.scratch, nil)
				for b.Loop() {
					x.Run(x.out, x.in, x.count, x.scratch, nil)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*t.N*t.Abreast), "ns/point")
			})
		}
	}
}
