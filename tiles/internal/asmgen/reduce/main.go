// Command reduce writes the kernels of package reduce, whose Go twins define them.
package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/troupe-array/troupe/tiles/internal/asmgen/internal/simd"
)

type op = simd.Op

// The kernels' registers. AX and DX are free.
var (
	first, at, stride, ahead = reg.RSI, reg.RBX, reg.R8, reg.R9
	results, given           = reg.R10, reg.R11
	rowsLeft, columnsLeft    = reg.R12, reg.RCX
)

// unroll is the number of vectors that are worked on together, to hide latency.
const unroll = 4

// kernel is one operation on one type of element.
type kernel struct {
	*simd.File
	operation string
	element   simd.Type
	lane      simd.Type // what an element becomes when it is loaded

	// tail selects the columns in a row's last vector. Under AVX2, tailElements
	// does so before they are widened.
	tail, tailElements op
}

func main() {
	simd.Generate("reduce", func(f *simd.File) {
		for _, t := range []simd.Type{simd.Float32, simd.Float64, simd.Int32, simd.Int64, simd.Uint64} {
			kernels(f, t)
		}
	})
}

func kernels(f *simd.File, t simd.Type) {
	with := func(operation string, lane simd.Type) *kernel {
		return &kernel{File: f, operation: operation, element: t, lane: lane}
	}
	wide := simd.Type{Kind: t.Kind, Size: 8}
	folds := []*kernel{with("min", t), with("max", t)}
	if t.Float() {
		folds = append(folds, with("sum", wide), with("deviations", wide), with("fmin", t), with("fmax", t))
		// Products along a row stay in order, and so in Go: in lanes, a zero
		// would not keep the others from overflowing, and the result would be NaN.
		with("prod", t).foldColumns()
	} else if folds = append(folds, with("sum", t)); f.AVX512 || t.Size == 4 {
		folds = append(folds, with("prod", t))
	}
	for _, k := range folds {
		k.foldRows()
		k.foldColumns()
		k.foldQuarters()
	}
	with("locate", t).locateRows()
	with("locate", wide).locateColumns()
}

func (k *kernel) lanes() int { return k.Lanes(k.lane) }

// span is the number of bytes behind a vector.
func (k *kernel) span() int { return k.lanes() * k.element.Size }

func (k *kernel) begin(direction string) {
	k.ListedKernel(k.operation + " " + k.element.String() + " " + direction)
	k.Fetch(first, "elements")
	k.Fetch(stride, "stride")
	k.Fetch(ahead, "ahead")
	k.Fetch(results, "results")
	k.Fetch(given, "given")
	k.tail = k.TailLanes(k.lane, "columns", k.lanes())
	if k.tailElements = k.tail; k.AVX2 && k.lane != k.element {
		k.tailElements = k.TailLanes(k.element, "columns", k.lanes())
	}
}

// load reads a vector of elements. The mask is nil or k.tail.
func (k *kernel) load(from operand.Mem, mask op) op {
	switch {
	case k.lane == k.element:
		return k.Read(k.lane, from, mask)
	case mask == nil:
		return k.Widened(k.NewVector(), k.element, from)
	}
	elements := k.Read(k.element, from, k.tailElements)
	return k.Widened(k.NewVector(), k.element, elements)
}

// prefetch serves so many vectors from the current position on.
func (k *kernel) prefetch(vectors int) {
	for offset := 0; offset < vectors*k.span(); offset += simd.Line {
		k.PrefetchStream(simd.Near, simd.At(at, offset).Idx(ahead, 1))
	}
}

// term is what a vector of elements contributes to the results.
func (k *kernel) term(from operand.Mem, mask, centre op) op {
	v := k.load(from, mask)
	if k.operation == "deviations" {
		k.Update(v, simd.Sub, k.lane, centre)
		k.Update(v, simd.Mul, k.lane, v)
	}
	return v
}

func (k *kernel) adds() bool { return k.operation == "sum" || k.operation == "deviations" }

// combine folds y into x, and returns x.
func (k *kernel) combine(x, y op) op {
	switch {
	case k.adds():
		k.Update(x, simd.Add, k.lane, y)
	case k.operation == "prod":
		k.Update(x, simd.Mul, k.lane, y)
	default:
		extreme := map[string]simd.Operation{"min": simd.Min, "fmin": simd.Min, "max": simd.Max, "fmax": simd.Max}[k.operation]
		k.Extreme(x, extreme, k.lane, k.operation[0] == 'f', y)
	}
	return x
}

// pairwise combines a power of two of vectors, and overwrites them.
func (k *kernel) pairwise(vectors []op) op {
	if half := len(vectors) / 2; half > 0 {
		return k.combine(k.pairwise(vectors[:half]), k.pairwise(vectors[half:]))
	}
	return vectors[0]
}

// neutral is the value that leaves a result as it is.
func (k *kernel) neutral() op {
	var bits uint64
	switch t := k.lane; {
	case k.adds():
	case k.operation == "prod":
		bits = 1 // Only integers ask.
	case t.Float():
		nan := math.NaN()
		bits = t.Bits(map[string]float64{"min": math.Inf(1), "max": math.Inf(-1), "fmin": nan, "fmax": nan}[k.operation])
	case t.Kind == "int":
		bits = map[string]uint64{"min": t.SignBit() - 1, "max": t.SignBit()}[k.operation]
	case k.operation == "min":
		bits = math.MaxUint64
	}
	return k.Splat(k.lane, bits)
}

// matches is the mask of the lanes in which v is the wanted extreme. A NaN is
// always that, since it wins.
func (k *kernel) matches(v, wanted op) op {
	mask := k.Compare(k.lane, simd.Equal, v, wanted)
	if k.lane.Float() {
		k.Unite(mask, k.Compare(k.lane, simd.Unordered, v, v))
	}
	return mask
}

func times(n int, each func(i int) op) []op {
	vectors := make([]op, n)
	for i := range vectors {
		vectors[i] = each(i)
	}
	return vectors
}
