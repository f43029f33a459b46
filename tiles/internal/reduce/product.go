package reduce

import (
	"math"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// factors stands for some consecutive factors of a product. A running product that overflows or
// underflows stays infinite or zero, so what they do to it depends on how large it is when it meets them.
type factors struct {
	// Their exact product is fraction × 2^exponent. The fraction is near 1, or else 0 or not finite.
	fraction, exponent float64
	// A running product whose magnitude is below under vanishes among them, and one above over becomes infinite.
	under, over float64
}

var noFactors = factors{fraction: 1, under: math.Inf(-1), over: math.Inf(1)}

const (
	signBit      = 1 << 63
	fractionBits = 52
	exponentBias = 1023
	exponentMask = 0x7ff << fractionBits
)

// magnitude is within 0.1 of the binary logarithm of a normal number's size.
func magnitude(v float64) float64 {
	return float64(int64(math.Float64bits(v)&^signBit))/(1<<fractionBits) - exponentBias
}

// isOrdinary reports whether v is neither zero nor infinite nor NaN.
func isOrdinary(v float64) bool { return v != 0 && isFinite(v) }

// split gives the fraction and the exponent of an ordinary number.
func split(v float64) (fraction, exponent float64) {
	if math.Float64bits(v)&exponentMask == 0 {
		v, exponent = v*0x1p64, -64
	}
	bits := math.Float64bits(v)
	exponent += float64(int64(bits&exponentMask>>fractionBits) - exponentBias)
	return math.Float64frombits(bits&^exponentMask | exponentBias<<fractionBits), exponent
}

// isNear reports whether v is so near 1 that it need not be split. A running product is not watched while it stays so near.
func isNear[T float](v float64) bool {
	reach := uint64(12 * unsafe.Sizeof(T(0)))
	return math.Float64bits(v)<<1>>(fractionBits+1)-(exponentBias-reach) < 2*reach
}

func clamp(v, lo, hi float64) float64 {
	if v < lo {
		return lo
	} else if v > hi {
		return hi
	}
	return v
}

// value is what the factors make of a running product of 1.
func (f factors) value() float64 {
	switch {
	case f.under > 0:
		return 0 * f.fraction
	case f.over < 0:
		return math.Inf(1) * f.fraction
	}
	return math.Ldexp(f.fraction, int(clamp(f.exponent, -4*exponentBias, 4*exponentBias)))
}

// floatProduct's state is its factors, so that blocks which are multiplied apart give what
// one running product would.
type floatProduct[T float] struct {
	*simple[T, float64]
	words [4]uint64
	// A product of a magnitude below vanishing is surely zero as a T, and one above infinite surely infinite.
	vanishing, infinite float64
	// smallest is the least T that has all its digits.
	smallest float64
	before   []T
}

func newFloatProduct[T float]() *floatProduct[T] {
	m := &floatProduct[T]{simple: newSimple[T, float64](opProd, 1), vanishing: -1076, infinite: 1025, smallest: 0x1p-1022}
	if unsafe.Sizeof(T(0)) == 4 {
		m.vanishing, m.infinite, m.smallest = -151, 129, 0x1p-126
	}
	store(states{data: m.words[:], stride: 1, n: 1}, 0, noFactors)
	return m
}

func (m *floatProduct[T]) identity() []uint64 { return m.words[:] }

func load(s states, i int) factors {
	at := func(word int) float64 { return math.Float64frombits(s.data[s.offset+word*s.stride+i]) }
	return factors{at(0), at(1), at(2), at(3)}
}

func store(s states, i int, f factors) {
	for word, v := range [...]float64{f.fraction, f.exponent, f.under, f.over} {
		s.data[s.offset+word*s.stride+i] = math.Float64bits(v)
	}
}

// only is a product that was not watched on its way.
func only(product float64) factors {
	f := noFactors
	if f.fraction = product; isOrdinary(product) {
		f.fraction, f.exponent = split(product)
	}
	return f
}

// then is f followed by next.
func (m *floatProduct[T]) then(f, next factors) factors {
	both := only(f.fraction * next.fraction)
	if both.under, both.over = f.under, f.over; isOrdinary(f.fraction) {
		gain := f.exponent + magnitude(f.fraction)
		both.watch(m.vanishing-gain, m.infinite-gain)
		both.watch(next.under-gain, next.over-gain)
	}
	if isOrdinary(both.fraction) {
		both.exponent += f.exponent + next.exponent
	}
	return both
}

// watch ends the running products, of those that have come so far, which began outside some magnitudes.
func (f *factors) watch(under, over float64) {
	f.under, f.over = clamp(under, f.under, f.over), clamp(over, f.under, f.over)
}

// oneByOne follows f with n elements that lie stride apart, however large or small they are.
func (m *floatProduct[T]) oneByOne(f factors, elements []T, n, stride int) factors {
	for i := range n {
		f = m.then(f, only(float64(elements[i*stride])))
	}
	return f
}

// fewFactors is the size of a plane that costs nothing to speak of to take one by one.
const fewFactors = 128

func (m *floatProduct[T]) start(s states, p plane) {
	elements := nd.As[T](p.data)[p.offset:]
	switch {
	case !p.down:
		for i := range p.rows {
			store(s, i, m.row(elements[i*p.stride:][:p.columns]))
		}
	case p.rows*p.columns <= fewFactors:
		for j := range p.columns {
			store(s, j, m.oneByOne(noFactors, elements[j:], p.rows, p.stride))
		}
	default:
		m.columns(s, p)
	}
}

// watchedRun is how many factors are multiplied between looks at the range.
const watchedRun = 64

// row multiplies in runs, each as long as stays in range.
func (m *floatProduct[T]) row(elements []T) factors {
	f := noFactors
	for len(elements) > 0 && isOrdinary(f.fraction) {
		product, lo, hi, n := runningProduct(elements)
		if n == 0 {
			n = min(watchedRun, len(elements))
			f = m.oneByOne(f, elements, n, 1)
		} else {
			next := only(product)
			next.watch(m.vanishing-magnitude(lo), m.infinite-magnitude(hi))
			f = m.then(f, next)
		}
		elements = elements[n:]
	}
	fraction := f.fraction
	for _, v := range elements {
		fraction *= float64(v)
	}
	f.fraction = fraction
	return f
}

// runningProduct multiplies some first elements, which keep it normal, and gives its least and greatest size on the way.
func runningProduct[T float](elements []T) (product, lo, hi float64, n int) {
	product, lo, hi = 1, 1, 1
	for n < len(elements) {
		run := elements[n:min(n+watchedRun, len(elements))]
		next, least, greatest := multiplyOn(product, run)
		if least < 0x1p-1022 || !isFinite(greatest) {
			break
		}
		product, lo, hi, n = next, min(lo, least), max(hi, greatest), n+len(run)
	}
	return product, lo, hi, n
}

// multiplyOn compares sizes as integers, among which NaN is the greatest.
func multiplyOn[T float](product float64, elements []T) (_, lo, hi float64) {
	least, greatest := uint64(math.MaxUint64), uint64(0)
	for _, v := range elements {
		product *= float64(v)
		size := math.Float64bits(product) << 1
		least, greatest = min(least, size), max(greatest, size)
	}
	return product, math.Float64frombits(least >> 1), math.Float64frombits(greatest >> 1)
}

// columns keeps a running product of each column in the vector kernel, and looks at it after each band of rows.
func (m *floatProduct[T]) columns(s states, p plane) {
	running, before := sized(&m.values, s.n), sized(&m.before, s.n)
	fill(running, 1)
	for word, bits := range m.words {
		fill(s.word(word), bits)
	}
	for left := p.rows; left > 0; left, p.offset = left-p.rows, p.offset+p.rows*p.stride {
		p.rows = min(band, left)
		copy(before, running)
		m.pass.whole(running, nil, &p)
		for j, v := range running {
			if !isNear[T](float64(v)) && isOrdinary(float64(before[j])) {
				running[j] = m.restart(s, j, &p, float64(before[j]), float64(v))
			}
		}
	}
	fractions := word[float64](s, 0)
	for j, v := range running {
		if product := fractions[j] * float64(v); isNear[T](product) {
			fractions[j] = product
		} else {
			store(s, j, m.then(load(s, j), only(float64(v))))
		}
	}
}

// restart moves to the state a column's running product, which a band has taken from before to after. It gives the next one.
func (m *floatProduct[T]) restart(s states, column int, p *plane, before, after float64) T {
	f, running := load(s, column), 1.0
	if isFinite(after) && math.Abs(after) >= m.smallest {
		f = m.then(f, only(after))
	} else {
		f = m.oneByOne(m.then(f, only(before)), nd.As[T](p.data)[p.offset+column:], p.rows, p.stride)
	}
	if !isOrdinary(f.fraction) {
		running, f.fraction, f.exponent = f.fraction, 1, 0 // Nothing more can go out of range.
	}
	store(s, column, f)
	return T(running)
}

func (m *floatProduct[T]) merge(to, from states) {
	fractions, exponents, unders := word[float64](to, 0), word[float64](from, 1), word[float64](from, 2)
	for i, fraction := range word[float64](from, 0) {
		if product := fractions[i] * fraction; isNear[T](product) && exponents[i] == 0 && unders[i] == noFactors.under {
			fractions[i] = product
		} else {
			store(to, i, m.then(load(to, i), load(from, i)))
		}
	}
}

func (*floatProduct[T]) finish(out []byte, s states) {
	results := nd.As[T](out)
	for i := range s.n {
		results[i] = T(load(s, i).value())
	}
}
