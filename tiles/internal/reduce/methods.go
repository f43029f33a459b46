package reduce

import (
	"math"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// method is a reduction's arithmetic.
type method interface {
	// identity is the words of the state of no elements.
	identity() []uint64
	// start sets s to the states of a plane's rows or columns.
	start(s states, p plane)
	merge(to, from states)
	finish(out []byte, s states)
}

// shortcut is a method that can do the work of start and finish without states,
// which matters when there are few elements behind each result.
type shortcut interface{ direct(out []byte, p plane) }

// states is n adjacent states, whose words lie stride apart.
type states struct {
	data              []uint64
	offset, stride, n int
}

func wordsOf(state nd.View) states {
	return states{nd.As[uint64](state.Data), state.Offset, state.Strides[0], nd.Count(state.Shape[1:])}
}

func (s states) slice(from, n int) states { return states{s.data, s.offset + from, s.stride, n} }

func (s states) word(i int) []uint64 { return s.data[s.offset+i*s.stride:][:s.n] }

type (
	float interface{ float32 | float64 }
	// wide is what a word holds.
	wide   interface{ int64 | uint64 | float64 }
	number interface{ wide | int32 | float32 }
)

// word is word i of each state.
func word[W wide](s states, i int) []W {
	return unsafe.Slice((*W)(unsafe.Pointer(&s.word(i)[0])), s.n)
}

func bitsOf[W wide](v W) uint64 { return *(*uint64)(unsafe.Pointer(&v)) }

func convert[To, From number](to []To, from []From) {
	to = to[:len(from)]
	if same, ok := any(&to[0]).(*From); ok {
		copy(unsafe.Slice(same, len(from)), from)
		return
	}
	for i, v := range from {
		to[i] = To(v)
	}
}

// logical turns the sum and product of bools into the extremes that they are.
func logical(op string, element nd.DType) string {
	switch {
	case element == nd.Bool && op == "sum":
		return "max"
	case element == nd.Bool && op == "prod":
		return "min"
	}
	return op
}

// newMethod returns nil if there is no such reduction.
func newMethod(op string, working nd.DType) method {
	switch working {
	case nd.Float32:
		return floatMethod[float32](op)
	case nd.Float64:
		return floatMethod[float64](op)
	case nd.Complex64:
		return complexMethod[complex64, float32](op, working)
	case nd.Complex128:
		return complexMethod[complex128, float64](op, working)
	case nd.Int32:
		return integerMethod[int32, int64](op, math.MinInt32, math.MaxInt32)
	case nd.Int64:
		return integerMethod[int64, int64](op, math.MinInt64, math.MaxInt64)
	case nd.Uint64:
		return integerMethod[uint64, uint64](op, 0, math.MaxUint64)
	}
	return nil
}

func floatMethod[T float](op string) method {
	switch op {
	case "sum":
		return &floatSum[T]{sum: newAdder[T](opSum)}
	case "prod":
		return newFloatProduct[T]()
	case "m2":
		return &moments[T]{sum: newAdder[T](opSum), deviations: newAdder[T](opDeviations)}
	case "nanm2":
		return &nanMoments[T]{moments[T]{sum: newAdder[T](opSum), deviations: newAdder[T](opDeviations)}}
	case "fmin":
		return newSimple[T, float64](opFmin, T(math.NaN()))
	case "fmax":
		return newSimple[T, float64](opFmax, T(math.NaN()))
	}
	return commonMethod[T, float64](op, T(math.Inf(-1)), T(math.Inf(1)))
}

func integerMethod[T number, W wide](op string, lowest, highest T) method {
	switch op {
	case "sum":
		return newSimple[T, W](opSum, 0)
	case "fmin", "fmax":
		op = op[1:]
	}
	return commonMethod[T, W](op, lowest, highest)
}

func commonMethod[T number, W wide](op string, lowest, highest T) method {
	switch op {
	case "prod":
		return newSimple[T, W](opProd, 1)
	case "min":
		return newSimple[T, W](opMin, highest)
	case "max":
		return newSimple[T, W](opMax, lowest)
	case "argmin":
		return newExtremum[T, W](opMin, highest)
	case "argmax":
		return newExtremum[T, W](opMax, lowest)
	}
	return nil
}

// simple is a reduction whose state is its result so far.
type simple[T number, W wide] struct {
	op      operation
	neutral T
	words   [2]uint64
	pass    pass[T, T]
	values  []T
}

func newSimple[T number, W wide](op operation, neutral T) *simple[T, W] {
	return &simple[T, W]{op: op, neutral: neutral, words: [2]uint64{bitsOf(W(neutral))}, pass: newPass[T, T](op)}
}

func (m *simple[T, W]) identity() []uint64 { return m.words[:1] }

func (m *simple[T, W]) start(s states, p plane) {
	values := sized(&m.values, s.n)
	m.pass.run(values, nil, &p, m.neutral)
	convert(word[W](s, 0), values)
}

func (m *simple[T, W]) direct(out []byte, p plane) { m.pass.run(nd.As[T](out), nil, &p, m.neutral) }

func (m *simple[T, W]) merge(to, from states) { combine(m.op, word[W](to, 0), word[W](from, 0)) }

func (m *simple[T, W]) finish(out []byte, s states) { convert(nd.As[T](out), word[W](s, 0)) }

// extremum is argmin or argmax. Its state is the best value and its index.
type extremum[T number, W wide] struct {
	*simple[T, W]
	locate pass[T, int64]
	ofRuns []T
}

func newExtremum[T number, W wide](op operation, neutral T) *extremum[T, W] {
	m := &extremum[T, W]{simple: newSimple[T, W](op, neutral), locate: newPass[T, int64](opLocate)}
	m.words[1] = math.MaxInt64
	return m
}

func (m *extremum[T, W]) identity() []uint64 { return m.words[:] }

func (m *extremum[T, W]) start(s states, p plane) {
	m.find(word[int64](s, 1), p)
	convert(word[W](s, 0), m.values[:s.n])
}

func (m *extremum[T, W]) direct(out []byte, p plane) {
	const few = 24 // elements are compared before two vector passes have begun
	if !p.down && p.rows*p.columns <= few {
		m.compare(nd.As[int64](out), &p)
		return
	}
	m.find(nd.As[int64](out), p)
}

// compare finds each row's index in one pass.
func (m *extremum[T, W]) compare(indices []int64, p *plane) {
	elements, least := nd.As[T](p.data), m.op == opMin
	for i := range p.rows {
		row, at := elements[p.offset+i*p.stride:][:p.columns], 0
		best := row[0]
		for j := 1; j < len(row) && !isNaN(best); j++ {
			if v := row[j]; least && v < best || !least && v > best || isNaN(v) {
				best, at = v, j
			}
		}
		indices[i] = int64(p.first + at*p.weight)
	}
}

// run is the number of elements in which a long row's extreme is sought a second time.
const run = 512

// findInRuns reads a long row about once: it takes the extreme of each run, and goes through only the first that has the row's.
func (m *extremum[T, W]) findInRuns(value []T, index []int64, row plane) {
	whole, ofRuns := row.columns/run, sized(&m.ofRuns, (row.columns+run-1)/run)
	part := func(k int) plane {
		return plane{data: row.data, offset: row.offset + k*run, rows: 1, columns: min(run, row.columns-k*run)}
	}
	runs := plane{data: row.data, offset: row.offset, rows: whole, columns: run, stride: run}
	if m.pass.whole(ofRuns, nil, &runs); whole < len(ofRuns) {
		rest := part(whole)
		m.pass.whole(ofRuns[whole:], nil, &rest)
	}
	extremes := plane{data: nd.BytesOf(ofRuns), rows: 1, columns: len(ofRuns)}
	m.pass.whole(value, nil, &extremes)
	m.locate.whole(index, unsafe.Pointer(&value[0]), &extremes)
	first, chosen := index[0]*run, part(int(index[0]))
	m.locate.whole(index, unsafe.Pointer(&value[0]), &chosen)
	index[0] += first
}

// find sets m.values, and their indices.
func (m *extremum[T, W]) find(indices []int64, p plane) {
	if values := sized(&m.values, p.results()); p.down || p.columns < 4*run {
		m.pass.run(values, nil, &p, m.neutral)
		m.locate.whole(indices, unsafe.Pointer(&values[0]), &p)
	} else {
		for i := range values {
			m.findInRuns(values[i:], indices[i:], plane{data: p.data, offset: p.offset + i*p.stride, columns: p.columns})
		}
	}
	if p.first != 0 || p.weight != 1 {
		for i, index := range indices {
			indices[i] = int64(p.first) + index*int64(p.weight)
		}
	}
}

func (m *extremum[T, W]) merge(to, from states) {
	best, at := word[W](to, 0), word[int64](to, 1)
	indices := word[int64](from, 1)
	for i, v := range word[W](from, 0) {
		better := m.op == opMin && v < best[i] || m.op == opMax && v > best[i] || isNaN(v) && !isNaN(best[i])
		if better || same(v, best[i]) && indices[i] < at[i] {
			best[i], at[i] = v, indices[i]
		}
	}
}

func (*extremum[T, W]) finish(out []byte, s states) { copy(nd.As[uint64](out), s.word(1)) }
