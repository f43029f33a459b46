package ndarray

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"weak"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// program is a host with no variables, on a runtime whose resident arrays may take some memory.
type program struct {
	*actors.Runtime
	t      *testing.T
	memory int
}

func (p program) Context() context.Context { return p.t.Context() }
func (program) Place() string              { return "test" }
func (program) Named(func(*Array))         {}
func (program) Logged(func(*Array) bool)   {}

func (p program) Direct() direct.Terms {
	terms := p.Runtime.Direct()
	terms.Memory = p.memory
	return terms
}

const ample = 1 << 28

func newSpace(t *testing.T, memory int) *Space {
	t.Helper()
	rt, err := actors.Start(actors.Config{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := rt.Close(); err != nil {
			t.Error(err)
		}
	})
	p := program{rt, t, memory}
	return NewSpace(p, p)
}

// call is one call of a program's.
func (s *Space) call(work func()) {
	s.Enter()
	defer s.Leave()
	work()
}

func number(v float64) Value {
	return Value{DType: tiles.Float64, Bits: resident.Bits{Low: math.Float64bits(v)}}
}

func counting(from, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(from + i)
	}
	return values
}

func (s *Space) vector(values []float64) *Array {
	return s.FromDense(tiles.Wrap(slices.Clone(values), len(values)))
}

func (a *Array) floats() (values []float64) {
	a.space.call(func() { values = slices.Clone(tiles.Values[float64](a.Values())) })
	return values
}

func (a *Array) slice(start, stop int) *Array {
	return a.Index([]Item{{Kind: Slice, Start: start, Stop: stop, Step: 1}})
}

func TestSpillingKeepsValues(t *testing.T) {
	for _, length := range []int{300, packedBytes/8 - 1, packedBytes / 8} {
		t.Run(strconv.Itoa(length), func(t *testing.T) { spillAndCompare(t, length) })
	}
}

func spillAndCompare(t *testing.T, length int) {
	const count = 16
	s, rng := newSpace(t, 6*8*length), rand.New(rand.NewPCG(1, 1))
	subtract, arrays, want := s.Ufunc("subtract"), make([]*Array, count), make([][]float64, count)
	for i := range arrays {
		want[i] = counting(i*length, length)
		s.call(func() { arrays[i] = s.vector(want[i]) })
	}
	spilled := 0
	for turn := range 200 {
		i, j, k, kind := rng.IntN(count), rng.IntN(count), rng.IntN(count), rng.IntN(4)
		if arrays[j].buffer.data == nil && arrays[j].buffer.spilled != nil {
			spilled++
		}
		difference, old := make([]float64, length), arrays[i]
		for at := range difference {
			difference[at] = want[j][at] - want[k][at]
		}
		s.call(func() {
			switch x, y := arrays[j], arrays[k]; kind {
			case 0: // pending, so that it must survive later writes to its operands
				arrays[i], want[i] = subtract.Map(x.Value(), y.Value()).Array, difference
				old.Release()
			case 1:
				arrays[i], want[i] = s.FromExpr(s.Shaped(x.Expression().Sub(y.Expression())), nil), difference
				old.Release()
			case 2:
				subtract.Into(old, x.Value(), y.Value())
				want[i] = difference
			default:
				to, from := old.slice(100, 300), x.slice(0, 200)
				to.Assign(from.Value())
				to.Release()
				from.Release()
				copy(want[i][100:300], want[j])
			}
		})
		if k = rng.IntN(count); turn%4 == 0 && !slices.Equal(arrays[k].floats(), want[k]) {
			t.Fatalf("turn %d: array %d has changed", turn, k)
		}
	}
	for i, a := range arrays {
		if !slices.Equal(a.floats(), want[i]) {
			t.Errorf("array %d has changed", i)
		}
	}
	if spilled < 20 {
		t.Errorf("only %d operands had been spilled", spilled)
	}
}

func TestMemoryIsUsedAgainOnceNothingShowsIt(t *testing.T) {
	s := newSpace(t, ample)
	x := s.vector(counting(0, 100))
	first := x.Copy(nil)
	memory, view := &first.buffer.data[0], first.slice(1, 3)
	first.Release()
	if other := s.Full([]int{100}, nil, number(7)); &other.buffer.data[0] == memory || !slices.Equal(view.floats(), []float64{1, 2}) {
		t.Fatal("memory was used again while a view showed it")
	}
	if view.Release(); &x.Copy(nil).buffer.data[0] != memory {
		t.Error("released memory was not used again")
	}
}

func TestAnArrayThatIsNeverReleasedIsCollected(t *testing.T) {
	s := newSpace(t, 1<<20)
	var early []*Array
	for range 8 {
		early = append(early, s.vector(counting(0, 100)))
	}
	for _, a := range early {
		a.Release()
	}
	dropped := weak.Make(s.vector(counting(0, 100)).buffer)
	if runtime.GC(); dropped.Value() != nil {
		t.Error("a list of spares still reaches the array")
	}
	runtime.KeepAlive(s)
}

func TestSnapshotOutlivesWritesAndRelease(t *testing.T) {
	s := newSpace(t, ample)
	x := s.vector(counting(0, 5000)).Copy(nil)
	var before, after expr.Array
	s.call(func() { before = x.Snapshot() })
	s.call(func() { x.Assign(number(1)) })
	s.call(func() { after = x.Snapshot() })
	x.Release()
	s.Full([]int{5000}, nil, number(7)).floats()
	s.call(func() {
		if sums := s.Gather(before.Sum(), after.Sum()); sums[0].Float64(0) != 5000*4999/2 || sums[1].Float64(0) != 5000 {
			t.Errorf("the snapshots sum to %v", sums)
		}
	})
}

func TestSmallOperationsAllocateNothing(t *testing.T) {
	s := newSpace(t, ample)
	for _, length := range []int{3, 100, 4 * fuseFrom} {
		x, y := s.vector(counting(0, length)), s.vector(counting(1, length))
		indices := []Item{{Kind: Indices, Array: s.FromDense(tiles.Wrap([]int64{2, 0, 1}, 3))}}
		for name, work := range map[string]func(){
			"x + y":        func() { s.add.Map(x.Value(), y.Value()).Array.Release() },
			"x += 2":       func() { s.add.Into(x, x.Value(), number(2)) },
			"x[1:3]":       func() { x.slice(1, 3).Release() },
			"x.sum()":      func() { s.sum.Of(x.Value(), nil, false) },
			"x[indices]":   func() { x.Pick(indices).Release() },
			"add.at(x, i)": func() { s.add.At(x, indices, number(1)) },
		} {
			if count := testing.AllocsPerRun(20, func() { s.call(work) }); count != 0 {
				t.Errorf("%s on %d elements makes %v allocations", name, length, count)
			}
		}
	}
}

// window is a random view of a vector of 40, and the places that it shows in row-major order.
func window(rng *rand.Rand, base *Array, shape []int) (view *Array, places []int) {
	first, strides := 15+rng.IntN(10), []int{rng.IntN(7) - 3, rng.IntN(5) - 2}
	for i := range shape[0] * shape[1] {
		places = append(places, first+i/shape[1]*strides[0]+i%shape[1]*strides[1])
	}
	return base.slice(first, 40).Strided(shape, strides), places
}

func TestOverlappingStridesReadBeforeTheyWrite(t *testing.T) {
	s := newSpace(t, ample)
	for seed := range uint64(500) {
		rng := rand.New(rand.NewPCG(seed, 1))
		shape, want := []int{1 + rng.IntN(4), 1 + rng.IntN(4)}, counting(0, 40)
		base := s.vector(want)
		to, written := window(rng, base, shape)
		from, read := window(rng, base, shape)
		if common := slices.ContainsFunc(read, func(p int) bool { return slices.Contains(written, p) }); to.Overlaps(from) != common {
			t.Fatalf("seed %d: Overlaps is %v for %v and %v", seed, !common, written, read)
		}
		adds := seed%2 == 0
		s.call(func() {
			if adds && !s.add.Into(to, to.Value(), from.Value()) || !adds && !to.Assign(from.Value()) {
				t.Fatalf("seed %d: the write was declined", seed)
			}
		})
		for i, place := range written {
			if want[place] = float64(read[i]); adds {
				want[place] += float64(place)
			}
		}
		if got := base.floats(); !slices.Equal(got, want) {
			t.Fatalf("seed %d: writing %v from %v gives %v, want %v", seed, written, read, got, want)
		}
	}
}

func TestStridesStayInsideTheBuffer(t *testing.T) {
	x := newSpace(t, ample).vector(counting(0, 10)).slice(2, 10)
	for stride, want := range map[int]error{7: nil, 8: tiles.ErrValue, -2: nil, -3: tiles.ErrValue, math.MaxInt: tiles.ErrValue} {
		func() {
			defer func() {
				if err := Recover(recover()); !errors.Is(err, want) {
					t.Errorf("stride %d: got %v, want %v", stride, err, want)
				}
			}()
			x.Strided([]int{2}, []int{stride})
		}()
	}
}

func TestScratchFromSmallWorkKeepsNoLargeArrayAlive(t *testing.T) {
	s := newSpace(t, ample)
	s.call(func() {
		x := s.vector(counting(0, 4*fuseFrom))
		sum := s.add.Map(x.Value(), x.Value()).Array
		sum.floats()
		sum.Release()
		x.Release()
	})
	var dropped []weak.Pointer[buffer]
	s.call(func() {
		for range 4 {
			dropped = append(dropped, weak.Make(s.FromExpr(expr.Zeros(tiles.Float64, 1<<24), nil).buffer))
		}
	})
	runtime.GC()
	for i, b := range dropped {
		if b.Value() != nil {
			t.Errorf("large array %d is still reachable", i)
		}
	}
	runtime.KeepAlive(s)
}

func TestScratchLetsGoOfALargeOperandOnceMemoryHasGrown(t *testing.T) {
	for name, length := range map[string]int{"add": 8, "multiply": 4 * fuseFrom, "maximum": 2 * bulky} {
		s := newSpace(t, ample)
		var dropped weak.Pointer[byte]
		s.call(func() {
			x := s.vector(counting(0, 2*bulky))
			part := x.slice(0, length)
			s.Ufunc(name).Map(part.Value(), part.Value()).Array.floats()
			dropped = weak.Make(&x.buffer.data[0])
		})
		if name == "multiply" { // It is postponed, and so runs after the clearing that x's own memory has caused.
			s.call(func() { s.Written(tiles.Uint8, []int{forgetBytes}, func([]byte) {}) })
		}
		s.call(func() {})
		if runtime.GC(); dropped.Value() != nil {
			t.Errorf("the operand of %s is still reachable", name)
		}
		runtime.KeepAlive(s)
	}
}

func TestALoopOfSmallReadsBringsALargeArrayToMemory(t *testing.T) {
	const length = 1 << 20
	// With little memory, it lies in a file.
	for _, memory := range []int{ample, 1 << 20} {
		s := newSpace(t, memory)
		s.terms.Small, s.terms.Reach, s.terms.Resident = 1<<10, 1<<20, 1<<20
		var x *Array
		s.call(func() { x = s.FromExpr(expr.Count(tiles.Float64, length), nil) })
		for at := 0; at < length; at += length / 32 {
			if got := x.slice(at, at+4).floats(); !slices.Equal(got, counting(at, 4)) {
				t.Fatalf("elements from %d are %v", at, got)
			}
		}
		if x.IsLazy() || (x.buffer.file == nil) != (memory == ample) {
			t.Errorf("with %d bytes: lazy is %v, and the file is %v", memory, x.IsLazy(), x.buffer.file)
		}
	}
}

func TestALoopOfProductsWithVectorsBringsAMatrixToMemory(t *testing.T) {
	const side = 64
	for _, reach := range []int{1 << 20, 1 << 12} {
		s := newSpace(t, ample)
		s.terms.Small, s.terms.Reach = 1<<10, reach
		var matrix *Array
		s.call(func() { matrix = s.lazy(expr.Ones(tiles.Float64, side, side), nil) })
		v, product := s.vector(counting(0, side)), Value{}
		for range 2 * patience {
			s.call(func() {
				if product = s.MatMul(matrix.Value(), v.Value()); !product.OK() {
					product.Array = s.FromExpr(matrix.Expression().MatMul(v.Expression()), nil)
				}
			})
		}
		if got := product.Array.floats(); !slices.Equal(got, slices.Repeat([]float64{side * (side - 1) / 2}, side)) {
			t.Errorf("with a reach of %d, the product is %v", reach, got)
		}
		if want := matrix.bytes() > reach; matrix.IsLazy() != want {
			t.Errorf("with a reach of %d, lazy is %v", reach, matrix.IsLazy())
		}
	}
}
