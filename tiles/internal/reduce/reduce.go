// Package reduce reduces strided blocks over some of their axes.
//
// A reduction that spans blocks keeps a state: a packed Uint64 view of shape
// [Words, shape...], where shape is that of the result, with the reduced axes
// kept at length 1. States can be stored, sent and merged.
//
// The bits of a result depend on the values, the shapes and order of the blocks
// and the instruction set, but never on strides or alignment. Float32 elements
// are added in float64; float64 elements are added in short runs, whose sums are
// combined with compensation. No grouping makes a sum overflow where its true value does not,
// and blocks of a product that come in order give what one running product would.
package reduce

import (
	"fmt"
	"strings"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/elementwise"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Position places a block in its array. Only argmin and argmax read Origin and
// Space: they give the row-major index over the reduced axes of the whole array.
type Position struct {
	Axes   []int // the reduced axes, ascending
	Origin []int // the index of the block's first element; nil means all 0
	Space  []int // the array's shape; nil means the block's
}

// Reducer is one reduction of one dtype. It holds scratch memory, so it serves
// one goroutine at a time; it is cheap to make, and stops allocating once it
// has seen its largest block.
type Reducer struct {
	method  method
	result  nd.DType
	working nd.DType // what the method reads
	indexed bool     // the result is an index
	// widen and narrow convert to and from working, when that is needed.
	widen, narrow *elementwise.Runner
	thinner       *thinner // nil unless it spares widening
	// extreme finds the byte whose index is wanted. It is nil for other reductions.
	extreme *Reducer

	axes           []axis
	shape, strides []int // of a view under construction
	packed         []int
	arg            [1]nd.View
	block, outputs []byte
	partial, whole []uint64
}

// New makes a reducer for "sum", "prod", "min", "max", "fmin" or "fmax" (which
// ignore NaN), "argmin" or "argmax" (the first occurrence, and NaN wins),
// "m2" (the sum of squared deviations from the mean, for floats), or "nanm2" (which ignores NaN).
func New(op string, element nd.DType) (*Reducer, error) {
	r := &Reducer{result: element, working: workingType(element), indexed: op == "argmin" || op == "argmax"}
	if r.method = newMethod(logical(op, element), r.working); r.method == nil {
		return nil, fmt.Errorf("%w: no reduction %q of %v", nd.ErrType, op, element)
	}
	if r.indexed {
		r.result = nd.Int64
	}
	if r.working == element {
		return r, nil
	}
	var err error
	if r.widen, err = caster(element, r.working); err == nil && !r.indexed {
		r.narrow, err = caster(r.working, element)
	}
	if err == nil {
		r.thinner, err = newThinner(op, element)
	}
	if err == nil && r.indexed && element.Size() == 1 {
		r.extreme, err = New(strings.TrimPrefix(op, "arg"), element)
	}
	return r, err
}

// workingType is the dtype with kernels that holds every value of t.
func workingType(t nd.DType) nd.DType {
	switch {
	case t == nd.Float16:
		return nd.Float32
	case t == nd.Uint32:
		return nd.Int64
	case t.Valid() && t.Size() < 4:
		return nd.Int32
	}
	return t
}

func caster(from, to nd.DType) (*elementwise.Runner, error) {
	program, err := elementwise.Compile([]*messages.Instruction{
		{Op: "arg", Dtype: messages.DType(from), Args: []int32{0}},
		{Op: "cast", Dtype: messages.DType(to), Args: []int32{0}},
	})
	if err != nil {
		return nil, err
	}
	return program.NewRunner(), nil
}

// Result is the dtype of the finished reduction.
func (r *Reducer) Result() nd.DType { return r.result }

// Words is the length of a state's leading axis.
func (r *Reducer) Words() int { return len(r.method.identity()) }

// Init sets state to that of no elements.
func (r *Reducer) Init(state nd.View) { r.reset(wordsOf(state)) }

func (r *Reducer) reset(s states) {
	for word, bits := range r.method.identity() {
		fill(s.word(word), bits)
	}
}

// Accumulate adds a block's elements to state.
func (r *Reducer) Accumulate(state, block nd.View, at Position) {
	if block.Len() > 0 {
		p, outer := r.arrange(block, at)
		r.accumulate(wordsOf(state), p, outer)
	}
}

// accumulate merges every plane of a block into s.
func (r *Reducer) accumulate(s states, p plane, outer []axis) {
	if len(outer) == 0 {
		partial := r.scratchStates(&r.partial, p.results())
		r.method.start(partial, p)
		r.method.merge(s.slice(0, partial.n), partial)
		return
	}
	a := outer[0]
	for i := range a.n {
		r.accumulate(s.slice(i*a.state, s.n-i*a.state), p, outer[1:])
		p.offset += a.stride
		p.first += a.weight
	}
}

// Merge adds partial states to state. Partials has shape [Words, ...] and any
// strides. It is reduced over axes, which do not count the leading one, in
// row-major order.
func (r *Reducer) Merge(state, partials nd.View, axes []int) {
	if partials.Len() == 0 {
		return
	}
	r.describe(partials.Shape[1:], partials.Strides[1:], Position{Axes: axes})
	r.axes = coalesce(r.axes, func(outer, inner axis) bool { return outer.stride == inner.n*inner.stride })
	from := states{data: nd.As[uint64](partials.Data), offset: partials.Offset, stride: partials.Strides[0], n: 1}
	outer := r.axes
	if last := len(outer) - 1; last >= 0 && !outer[last].reduced && outer[last].stride == 1 {
		from.n, outer = outer[last].n, outer[:last]
	}
	r.merge(wordsOf(state).slice(0, from.n), from, outer)
}

func (r *Reducer) merge(to, from states, outer []axis) {
	if len(outer) == 0 {
		r.method.merge(to, from)
		return
	}
	for i := range outer[0].n {
		r.merge(to.slice(i*outer[0].state, to.n), from.slice(i*outer[0].stride, from.n), outer[1:])
	}
}

// Finish writes the results of state to out, which may have any strides.
func (r *Reducer) Finish(out, state nd.View) { r.finish(out, wordsOf(state)) }

func (r *Reducer) finish(out nd.View, s states) {
	if s.n == 0 {
		return
	}
	if r.narrow == nil && out.IsPacked() {
		r.method.finish(out.Bytes(), s)
		return
	}
	t := r.result
	if r.narrow != nil {
		t = r.working
	}
	results := scratchView(&r.outputs, &r.packed, t, out.Shape)
	r.method.finish(results.Data, s)
	r.convert(r.narrow, out, results)
}

// Reduce does the work of Init, Accumulate and Finish for a block that holds
// the reduced axes whole.
func (r *Reducer) Reduce(out, block nd.View, at Position) {
	s := r.scratchStates(&r.whole, out.Len())
	if block.Len() == 0 {
		r.reset(s)
	} else if p, outer := r.arrange(block, at); len(outer) > 0 {
		r.reset(s)
		r.accumulate(s, p, outer)
	} else if m, ok := r.method.(shortcut); ok && r.narrow == nil && out.IsPacked() {
		m.direct(out.Bytes(), p)
		return
	} else {
		r.method.start(s, p)
	}
	r.finish(out, s)
}

// convert copies from to to, through cast unless that is nil.
func (r *Reducer) convert(cast *elementwise.Runner, to, from nd.View) {
	if cast == nil {
		nd.Copy(to, from)
		return
	}
	r.arg[0] = from
	mustRun(cast, to, r.arg[:])
}

func mustRun(code *elementwise.Runner, out nd.View, args []nd.View) {
	if err := code.Run(out, args, false); err != nil {
		panic(err) // Casts and extremes fail only on a malformed view, as indexing would.
	}
}

func scratchView(room *[]byte, strides *[]int, t nd.DType, shape []int) nd.View {
	size := nd.Count(shape) * t.Size()
	if len(*room) < size {
		*room = nd.Aligned(size)
	}
	return nd.View{DType: t, Data: (*room)[:size], Shape: shape, Strides: nd.RowMajor(sized(strides, len(shape)), shape)}
}

func (r *Reducer) scratchStates(room *[]uint64, n int) states {
	return states{data: sized(room, n*r.Words()), stride: n, n: n}
}

// sized returns n elements of room, with any contents.
func sized[T any](room *[]T, n int) []T {
	if cap(*room) < n {
		*room = make([]T, n)
	}
	return (*room)[:n]
}

func fill[T any](values []T, v T) {
	const seed = 16 // Beyond it, copying what is filled is faster.
	for i := range min(seed, len(values)) {
		values[i] = v
	}
	for n := seed; n < len(values); n *= 2 {
		copy(values[n:], values[:n])
	}
}

// LocateInRows is argmin or argmax of each of some adjacent rows, with nothing to work out. It reports false for any other reduction.
func (r *Reducer) LocateInRows(out, data []byte, offset, rows, columns int) bool {
	m, ok := r.method.(shortcut)
	if ok = ok && r.indexed && r.widen == nil; ok {
		m.direct(out, plane{data: data, offset: offset, rows: rows, columns: columns, stride: columns, weight: 1})
	}
	return ok
}

// ReduceRow is Reduce for n > 0 adjacent elements, with nothing to work out. It reports false for a dtype that must be converted.
func (r *Reducer) ReduceRow(out, data []byte, offset, n int) bool {
	if r.widen != nil {
		return false
	}
	p := plane{data: data, offset: offset, rows: 1, columns: n}
	if r.indexed {
		p.weight = 1
	}
	if m, ok := r.method.(shortcut); ok {
		m.direct(out, p)
		return true
	}
	s := r.scratchStates(&r.whole, 1)
	r.method.start(s, p)
	r.method.finish(out, s)
	return true
}
