package reduce

import (
	"math"
	"strings"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/elementwise"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

type complexNumber interface{ complex64 | complex128 }

// complexMethod is for elements of type T, whose parts have type P.
func complexMethod[T complexNumber, P float](op string, t nd.DType) method {
	switch op {
	case "sum":
		return &partwise[P]{dtype: t, part: floatMethod[P](op)}
	case "prod":
		return &complexProduct[T]{}
	case "min", "max", "fmin", "fmax", "argmin", "argmax":
		return &complexExtreme[T]{greatest: strings.HasSuffix(op, "max"), nanWins: op[0] != 'f', indexed: op[0] == 'a'}
	}
	return nil
}

// partwise reduces the real parts and the imaginary ones apart. Its state is theirs, end to end.
type partwise[P float] struct {
	dtype          nd.DType
	part           method
	words          []uint64
	readers        [2]*elementwise.Runner
	values         []P
	shape, strides [2]int
	interleaved    []uint64
	folds          bool
	layout         [4]int
	out            nd.View
	arg            [1]nd.View
}

func (m *partwise[P]) identity() []uint64 {
	if m.words == nil {
		m.words = append(append(m.words, m.part.identity()...), m.part.identity()...)
	}
	return m.words
}

func (m *partwise[P]) half(s states, which int) states {
	s.offset += which * len(m.part.identity()) * s.stride
	return s
}

// partBand is about how many elements are split at a time, so that both parts are read from the cache.
const partBand = 4096

func (m *partwise[P]) start(s states, p plane) {
	if p.down {
		m.startColumns(s, p)
		return
	}
	step := max(partBand/p.columns, 1)
	for row, rows := 0, p.rows; row < rows; row += step {
		p.rows = min(step, rows-row)
		m.startBand(s.slice(row, p.rows), p)
		p.offset += step * p.stride
	}
}

// startColumns reduces twice as many real columns, where they lie.
func (m *partwise[P]) startColumns(s states, p plane) {
	words := len(m.part.identity())
	both := states{data: sized(&m.interleaved, 2*s.n*words), stride: 2 * s.n, n: 2 * s.n}
	p.offset, p.stride, p.columns = 2*p.offset, 2*p.stride, 2*p.columns
	m.part.start(both, p)
	for k := range words {
		pairs, re, im := both.word(k), s.word(k), s.word(words+k)
		for i := range re {
			re[i], im[i] = pairs[2*i], pairs[2*i+1]
		}
	}
}

func (m *partwise[P]) startBand(s states, p plane) {
	m.shape, m.strides = [2]int{p.rows, p.columns}, [2]int{p.stride, 1}
	m.arg[0] = nd.View{DType: m.dtype, Data: p.data, Offset: p.offset, Shape: m.shape[:], Strides: m.strides[:]}
	p.data, p.offset = nd.BytesOf(sized(&m.values, p.rows*p.columns)), 0
	for which := range 2 {
		m.layout = [4]int{m.shape[0], m.shape[1], m.shape[1], 1}
		m.out = nd.View{DType: m.dtype.Part(), Data: p.data, Shape: m.layout[:2], Strides: m.layout[2:]}
		if r := m.reader(which); !m.folds {
			mustRun(r, m.out, m.arg[:])
		} else if err := r.Fold(&m.out, m.arg[:], 1); err != nil {
			panic(err) // The views are its own.
		}
		p.columns, p.stride = m.out.Shape[1], m.out.Shape[1]
		m.part.start(m.half(s, which), p)
	}
}

func (m *partwise[P]) reader(which int) *elementwise.Runner {
	if m.readers[which] == nil {
		program, err := elementwise.Compile([]*messages.Instruction{
			{Op: "arg", Dtype: messages.DType(m.dtype), Args: []int32{0}},
			{Op: []string{"real", "imag"}[which], Dtype: messages.DType(m.dtype.Part()), Args: []int32{0}},
		})
		if err != nil {
			panic(err) // Every complex dtype has parts.
		}
		m.readers[which], m.folds = program.NewRunner(), program.CanFold()
	}
	return m.readers[which]
}

func (m *partwise[P]) merge(to, from states) {
	for which := range 2 {
		m.part.merge(m.half(to, which), m.half(from, which))
	}
}

func (m *partwise[P]) finish(out []byte, s states) {
	pairs, parts := nd.As[P](out), sized(&m.values, s.n)
	for which := range 2 {
		m.part.finish(nd.BytesOf(parts), m.half(s, which))
		for i, v := range parts {
			pairs[2*i+which] = v
		}
	}
}

// numbers is the complex numbers in the first two words of some states.
type numbers struct{ re, im []float64 }

func numbersIn(s states) numbers { return numbers{word[float64](s, 0), word[float64](s, 1)} }

func (n numbers) at(i int) complex128     { return complex(n.re[i], n.im[i]) }
func (n numbers) set(i int, z complex128) { n.re[i], n.im[i] = real(z), imag(z) }

func finishNumbers[T complexNumber](out []byte, s states) {
	results, n := nd.As[T](out), numbersIn(s)
	for i := range s.n {
		results[i] = T(n.at(i))
	}
}

// lane locates the elements behind one result of a plane.
func (p *plane) lane(i int) (first, step int) {
	if p.down {
		return p.offset + i, p.stride
	}
	return p.offset + i*p.stride, 1
}

// complexProduct's state is the product, and whether it has a factor: multiplying by one would spoil an infinity.
type complexProduct[T complexNumber] struct{}

var productIdentity = []uint64{math.Float64bits(1), 0, 0}

func (*complexProduct[T]) identity() []uint64 { return productIdentity }

func (*complexProduct[T]) start(s states, p plane) {
	elements, n := nd.As[T](p.data), numbersIn(s)
	for i := range s.n {
		at, step := p.lane(i)
		product := complex128(elements[at])
		for range p.length() - 1 {
			at += step
			product *= complex128(elements[at])
		}
		n.set(i, product)
	}
	fill(s.word(2), 1)
}

func (*complexProduct[T]) merge(to, from states) {
	products, factors, begun := numbersIn(to), numbersIn(from), to.word(2)
	for i, given := range from.word(2) {
		switch {
		case given == 0:
		case begun[i] == 0:
			products.set(i, factors.at(i))
		default:
			products.set(i, products.at(i)*factors.at(i))
		}
		begun[i] |= given
	}
}

func (*complexProduct[T]) finish(out []byte, s states) { finishNumbers[T](out, s) }

// complexExtreme's state is the best number and its index, which is noIndex if there is none.
type complexExtreme[T complexNumber] struct{ greatest, nanWins, indexed bool }

const noIndex = math.MaxInt64

var extremeIdentity = []uint64{0, 0, noIndex}

func (*complexExtreme[T]) identity() []uint64 { return extremeIdentity }

func (m *complexExtreme[T]) start(s states, p plane) {
	elements, n, indices := nd.As[T](p.data), numbersIn(s), word[int64](s, 2)
	for i := range s.n {
		at, step := p.lane(i)
		best, found := complex128(elements[at]), 0
		for k := 1; k < p.length(); k++ {
			if z := complex128(elements[at+k*step]); nd.Displaces(z, best, m.greatest, m.nanWins) {
				best, found = z, k
			}
		}
		n.set(i, best)
		indices[i] = int64(p.first + found*p.weight)
	}
}

func (m *complexExtreme[T]) merge(to, from states) {
	best, rivals, at := numbersIn(to), numbersIn(from), word[int64](to, 2)
	for i, index := range word[int64](from, 2) {
		wins := nd.Displaces(rivals.at(i), best.at(i), m.greatest, m.nanWins)
		loses := nd.Displaces(best.at(i), rivals.at(i), m.greatest, m.nanWins)
		if index != noIndex && (at[i] == noIndex || wins || !loses && index < at[i]) {
			best.set(i, rivals.at(i))
			at[i] = index
		}
	}
}

func (m *complexExtreme[T]) finish(out []byte, s states) {
	if m.indexed {
		copy(nd.As[uint64](out), s.word(2))
		return
	}
	finishNumbers[T](out, s)
}
