package reduce

import (
	"math"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// segment is the most float64 elements that one call of a row kernel adds. Each
// of its lanes then makes as few additions in sequence as a pairwise sum does.
const segment = 256

// adder sums floats, or their squared deviations from a centre, in float64.
type adder[T float] struct {
	pass           pass[T, float64]
	parts, centres []float64
	totals         *Totals // nil unless it is shared
}

func newAdder[T float](op operation) adder[T] { return adder[T]{pass: newPass[T, float64](op)} }

// run sets sums for a plane. Only opDeviations has centres, one for each sum.
func (a *adder[T]) run(sums, centres []float64, p *plane) {
	if p.down || p.columns <= segment || unsafe.Sizeof(T(0)) == 4 {
		a.pass.run(sums, unsafe.Pointer(unsafe.SliceData(centres)), p, 0)
		return
	}
	whole := p.columns / segment
	parts, repeated := sized(&a.parts, whole+1), sized(&a.centres, whole+1)
	for i := range sums {
		if centres != nil {
			fill(repeated, centres[i])
		}
		row := plane{data: p.data, offset: p.offset + i*p.stride, rows: whole, columns: segment, stride: segment}
		a.pass.whole(parts[:whole], unsafe.Pointer(&repeated[0]), &row)
		row.offset, row.rows, row.columns = row.offset+whole*segment, 1, p.columns%segment
		if parts[whole] = 0; row.columns > 0 {
			a.pass.whole(parts[whole:], unsafe.Pointer(&repeated[0]), &row)
		}
		sums[i] = pairwise(parts)
	}
}

// pairwise sums values, and overwrites them.
func pairwise(values []float64) float64 {
	for n := len(values); n > 1; n -= n / 2 {
		for i, v := range values[n-n/2 : n] {
			values[i] += v
		}
	}
	return values[0]
}

// floatSum's state is a sum and, for float64, the rounding error in it.
type floatSum[T float] struct {
	sum  adder[T]
	wide []float64
}

var zeros [3]uint64

func (*floatSum[T]) compensated() bool { return unsafe.Sizeof(T(0)) == 8 }

func (m *floatSum[T]) identity() []uint64 {
	if m.compensated() {
		return zeros[:2]
	}
	return zeros[:1]
}

func (m *floatSum[T]) start(s states, p plane) {
	m.sum.total(word[float64](s, 0), &p)
	if m.compensated() {
		clear(s.word(1))
	}
}

func (m *floatSum[T]) direct(out []byte, p plane) {
	if m.compensated() {
		m.sum.total(nd.As[float64](out), &p)
		return
	}
	sums := sized(&m.wide, p.results())
	m.sum.total(sums, &p)
	convert(nd.As[T](out), sums)
}

func (m *floatSum[T]) merge(to, from states) {
	sums, terms := word[float64](to, 0), word[float64](from, 0)
	if !m.compensated() {
		combine(opSum, sums, terms)
		return
	}
	errors, carried := word[float64](to, 1), word[float64](from, 1)
	for i, term := range terms {
		sum := sums[i] + term
		kept := sum - sums[i]
		errors[i] += (sums[i] - (sum - kept)) + (term - kept) + carried[i]
		sums[i] = sum
	}
}

func (m *floatSum[T]) finish(out []byte, s states) {
	results := nd.As[T](out)
	convert(results, word[float64](s, 0))
	if !m.compensated() {
		return
	}
	for i, lost := range word[float64](s, 1) {
		if !math.IsNaN(lost) { // as it is once a sum has been infinite
			results[i] += T(lost)
		}
	}
}

// moments is m2. Its state is a count, a mean and the squared deviations from it.
type moments[T float] struct{ sum, deviations adder[T] }

func (*moments[T]) identity() []uint64 { return zeros[:] }

func (m *moments[T]) start(s states, p plane) {
	count, means := float64(p.length()), word[float64](s, 1)
	fill(word[float64](s, 0), count)
	m.sum.total(means, &p)
	for i := range means {
		means[i] /= count
	}
	m.deviations.run(word[float64](s, 2), means, &p)
}

// merge is the update of Chan, Golub and LeVeque.
func (*moments[T]) merge(to, from states) {
	counts, means, squares := word[float64](to, 0), word[float64](to, 1), word[float64](to, 2)
	newMeans, newSquares := word[float64](from, 1), word[float64](from, 2)
	for i, added := range word[float64](from, 0) {
		switch had := counts[i]; {
		case had == 0:
			means[i], squares[i] = newMeans[i], newSquares[i]
		case added != 0:
			gap := newMeans[i] - means[i]
			shift := float64(gap * added / (had + added))
			means[i] += shift
			squares[i] += newSquares[i] + float64(gap*shift*had)
		}
		counts[i] += added
	}
}

func (*moments[T]) finish(out []byte, s states) { convert(nd.As[T](out), word[float64](s, 2)) }
