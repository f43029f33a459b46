package resident_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/nd/ndtest"
	"github.com/troupe-array/troupe/tiles/resident"
)

// bench runs each piece of work on one thread and on three.
type bench struct {
	*testing.T
	seed     uint64
	rng      *rand.Rand
	machines [2]*resident.Machine
}

// eachSeed fails unless some of the work was shared.
func eachSeed(t *testing.T, count uint64, test func(b *bench)) {
	t.Helper()
	var shared atomic.Bool
	divide := func(items, grain int, run func(lo, hi int)) {
		var group sync.WaitGroup
		parts := max(min(3, items/max(grain, 1)), 1)
		for i := range parts {
			group.Go(func() { run(i*items/parts, (i+1)*items/parts) })
		}
		group.Wait()
		shared.CompareAndSwap(false, parts > 1)
	}
	b := &bench{T: t, machines: [2]*resident.Machine{resident.NewMachine(resident.Team{}), resident.NewMachine(resident.Team{Threads: 3, Divide: divide})}}
	for b.seed = range count {
		b.rng = rand.New(rand.NewPCG(b.seed, 1))
		test(b)
	}
	if !shared.Load() {
		t.Error("no work was large enough to share")
	}
}

func (b *bench) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatalf("seed %d: %v", b.seed, err)
	}
}

// shape is tiny, or else has about as many elements as are worth sharing.
func (b *bench) shape() []int {
	shape := make([]int, 1+b.rng.IntN(3))
	for axis := range shape {
		shape[axis] = []int{1, 2, 3, 9, 30}[b.rng.IntN(5)]
	}
	if axis := b.rng.IntN(len(shape)); b.rng.IntN(2) == 0 {
		shape[axis] *= 1 + (5000+b.rng.IntN(40_000))/nd.Count(shape)
	}
	return shape
}

func (b *bench) floats(shape ...int) nd.View {
	return ndtest.Filled(b.rng, nd.Float64, b.rng.Float64, shape...)
}

// operand broadcasts to a shape.
func (b *bench) operand(shape []int) nd.View {
	own := slices.Clone(shape)
	for axis := range own {
		if b.rng.IntN(5) == 0 {
			own[axis] = 1
		}
	}
	return b.floats(own...)
}

// expect has each machine change a twin of out. They must agree in every bit, and with the plain loop to within a relative error.
func (b *bench) expect(out nd.View, tolerance float64, plain func(want nd.View), run func(m *resident.Machine, out *nd.View)) {
	b.Helper()
	want, alone, helped := ndtest.Twin(out), ndtest.Twin(out), ndtest.Twin(out)
	plain(want)
	run(b.machines[0], &alone)
	if run(b.machines[1], &helped); !bytes.Equal(alone.Data, helped.Data) {
		b.Fatalf("seed %d: a result of shape %v depends on the threads", b.seed, out.Shape)
	}
	for i, got := range nd.As[float64](alone.Data) {
		if v := nd.As[float64](want.Data)[i]; !(math.Abs(got-v) <= tolerance*math.Abs(v)) {
			b.Fatalf("seed %d: shape %v, strides %v: offset %d has %v, want %v", b.seed, out.Shape, out.Strides, i, got, v)
		}
	}
}

var at = ndtest.At[float64]

func (b *bench) compile(m *resident.Machine, ufunc string) *resident.Code {
	const t = messages.DType(nd.Float64)
	code, err := m.Compile([]*messages.Instruction{
		{Op: "arg", Dtype: t, Args: []int32{0}}, {Op: "arg", Dtype: t, Args: []int32{1}}, {Op: ufunc, Dtype: t, Args: []int32{0, 1}},
	}, 2, 1)
	b.check(err)
	return code
}

func TestMapAndCopy(t *testing.T) {
	eachSeed(t, 60, func(b *bench) {
		shape := b.shape()
		out, x, y := b.floats(shape...), b.operand(shape), b.operand(shape)
		b.expect(out, 0, func(want nd.View) {
			ndtest.Each(shape, func(i []int) { *at(want, i) = *at(x, i) - *at(y, i) })
		}, func(m *resident.Machine, out *nd.View) {
			b.check(m.Map(b.compile(m, "subtract"), out, []*nd.View{&x, &y}))
		})
		b.expect(out, 0, func(want nd.View) {
			ndtest.Each(shape, func(i []int) { *at(want, i) -= *at(y, i) })
		}, func(m *resident.Machine, out *nd.View) {
			b.check(m.Map(b.compile(m, "subtract"), out, []*nd.View{out, &y}))
		})
		b.expect(out, 0, func(want nd.View) {
			ndtest.Each(shape, func(i []int) { *at(want, i) = *at(x, i) })
		}, func(m *resident.Machine, out *nd.View) { m.Copy(out, &x) })
	})
}

func zeros(shape ...int) nd.View {
	return nd.Packed(nd.Float64, nd.Aligned(8*nd.Count(shape)), shape...)
}

func TestReduce(t *testing.T) {
	eachSeed(t, 100, func(b *bench) {
		shape, op, fused := b.shape(), []string{"sum", "max"}[b.rng.IntN(2)], b.rng.IntN(2) == 0
		axes, kept := b.rng.Perm(len(shape))[:1+b.rng.IntN(len(shape))], slices.Clone(shape)
		slices.Sort(axes)
		for _, axis := range axes {
			kept[axis] = 1
		}
		x, y := b.floats(shape...), b.operand(shape)
		b.expect(zeros(kept...), 1e-11, func(want nd.View) {
			ndtest.Each(shape, func(i []int) {
				v, total := *at(x, i), at(want, i)
				if fused {
					v *= *at(y, i)
				}
				if op == "sum" {
					v += *total
				}
				*total = max(*total, v)
			})
		}, func(m *resident.Machine, out *nd.View) {
			r, err := m.NewReduction(op, nd.Float64)
			b.check(err)
			work := &resident.Reducing{Reduction: r, Out: out, Args: []*nd.View{&x}, Shape: shape, Axes: axes}
			if fused {
				work.Code, work.Args = b.compile(m, "multiply"), []*nd.View{&x, &y}
			}
			b.check(m.Reduce(work))
		})
	})
}

func TestMultiply(t *testing.T) {
	eachSeed(t, 80, func(b *bench) {
		batch, lengths := 1, []int{1, 3, 17, 70, 110}
		if b.rng.IntN(2) == 0 {
			batch, lengths = []int{2, 700}[b.rng.IntN(2)], []int{1, 2, 3, 4, 9}
		}
		length := func() int { return lengths[b.rng.IntN(len(lengths))] }
		rows, depth, columns := length(), length(), length()
		if batch == 1 && b.rng.IntN(2) == 0 {
			rows, depth, columns = 1+b.rng.IntN(3), 2000+b.rng.IntN(9000), 1+b.rng.IntN(50)
			if b.rng.IntN(2) == 0 {
				rows, columns = columns, rows
			}
		}
		x, y := b.floats(batch, rows, depth), b.floats([]int{1, batch}[b.rng.IntN(2)], depth, columns)
		b.expect(zeros(batch, rows, columns), 1e-13, func(want nd.View) {
			ndtest.Each([]int{batch, rows, columns, depth}, func(i []int) {
				*at(want, i) += *at(x, []int{i[0], i[1], i[3]}) * *at(y, []int{i[0], i[3], i[2]})
			})
		}, func(m *resident.Machine, out *nd.View) { m.Multiply(out, &x, &y) })
	})
}

func TestGatherAndUpdate(t *testing.T) {
	eachSeed(t, 40, func(b *bench) {
		shape, length := b.shape(), 1+b.rng.IntN(4)
		x, list, offsets := b.floats(append([]int{length}, shape[1:]...)...), b.floats(shape...), make([]int64, shape[0])
		for i := range offsets {
			offsets[i] = int64(b.rng.IntN(length) * x.Strides[0])
		}
		eachPair := func(x, list nd.View, visit func(element, item *float64)) {
			x.Shape = append([]int{1}, shape[1:]...)
			ndtest.Each(shape, func(i []int) { visit(&nd.As[float64](x.Data)[ndtest.Offset(x, i)+int(offsets[i[0]])], at(list, i)) })
		}
		b.expect(list, 0, func(want nd.View) { eachPair(x, want, func(element, item *float64) { *item = *element }) },
			func(m *resident.Machine, out *nd.View) { m.Gather(out, &x, offsets) })
		b.expect(x, 0, func(want nd.View) {
			eachPair(want, list, func(element, item *float64) { *element = min(*element, *item) })
		},
			func(m *resident.Machine, out *nd.View) { m.Combine("minimum", out, &list, offsets) })
		b.expect(x, 0, func(want nd.View) { eachPair(want, list, func(element, item *float64) { *element -= *item }) },
			func(m *resident.Machine, out *nd.View) {
				b.check(m.Update(b.compile(m, "subtract"), out, &list, offsets))
			})
	})
}

func TestMasks(t *testing.T) {
	eachSeed(t, 12, func(b *bench) {
		flags, density := make([]byte, 1+b.rng.IntN(140_000)), b.rng.Float64()
		x := ndtest.Random(b.rng, nd.Float64, len(flags))
		var want []int64
		for i := range flags {
			if b.rng.Float64() < density {
				flags[i], want = 1, append(want, int64(i))
			}
		}
		var mask resident.Mask
		found := make([]int64, mask.Count(flags))
		if b.machines[1].Positions(found, &mask); !slices.Equal(found, want) {
			b.Fatalf("seed %d: the positions differ", b.seed)
		}
		list := ndtest.Random(b.rng, nd.Float64, len(want))
		b.expect(list, 0, func(out nd.View) {
			for i, p := range want {
				nd.As[float64](out.Data)[i] = nd.As[float64](x.Data)[p]
			}
		}, func(m *resident.Machine, out *nd.View) { m.Compress(out, &x, &mask) })
		b.expect(x, 0, func(out nd.View) {
			for i, p := range want {
				nd.As[float64](out.Data)[p] = nd.As[float64](list.Data)[i]
			}
		}, func(m *resident.Machine, out *nd.View) { m.Expand(out, &list, &mask) })
	})
}

func TestCallIsSplit(t *testing.T) {
	eachSeed(t, 12, func(b *bench) {
		rows, columns := 1+b.rng.IntN(300), 1+b.rng.IntN(200)
		x := b.floats(rows, columns)
		b.expect(zeros(rows, columns), 0, func(want nd.View) {
			ndtest.Each(x.Shape, func(i []int) { *at(want, i) = *at(want, []int{i[0], max(i[1]-1, 0)}) + *at(x, i) })
		}, func(m *resident.Machine, out *nd.View) {
			call := &messages.Call{Name: "scan", Data: []byte("sum"), Ints: []int64{1, int64(columns)}}
			f, err := m.Bind(call, out, []*nd.View{&x}, resident.Split{Align: 1, Cost: 2, Follows: []int{0}})
			b.check(err)
			b.check(m.Call(f, out, []*nd.View{&x}))
		})
	})
}
