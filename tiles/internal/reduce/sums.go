package reduce

import (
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

// floatSum's state is a sum and, for float64, the rounding error in it. Where that sum is not
// finite, the second word is the true sum times shrink, since a later term may bring it back in range.
type floatSum[T float] struct {
	sum  adder[T]
	wide []float64
	// overall is the sum of a plane's sums.
	overall [1]float64
}

// shrink keeps the sum of any number of finite terms finite.
const shrink = 0x1p-64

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
		m.redo(word[float64](s, 1), word[float64](s, 0), &p, 1)
	}
}

// redo sets an output to the true sum times shrink and scale, for each of a plane's sums that is not finite.
func (m *floatSum[T]) redo(out, sums []float64, p *plane, scale float64) {
	if m.overall[0] = sums[0]; len(sums) > 1 {
		row := plane{data: unsafe.Slice((*byte)(unsafe.Pointer(&sums[0])), 8*len(sums)), rows: 1, columns: len(sums)}
		m.sum.pass.whole(m.overall[:], nil, &row)
	}
	if isFinite(m.overall[0]) {
		return
	}
	elements, across, along := nd.As[T](p.data), p.stride, 1
	if p.down {
		across, along = 1, p.stride
	}
	for i, sum := range sums {
		if isFinite(sum) {
			continue
		}
		total := 0.0
		for k, n := 0, p.length(); k < n && !isNaN(total); k++ {
			total += float64(float64(elements[p.offset+i*across+k*along]) * shrink)
		}
		out[i] = total * scale
	}
}

func isFinite(v float64) bool { return v-v == 0 }

// shrunk is a state's sum times shrink.
func shrunk(sum, second float64) float64 {
	if isFinite(sum) {
		return float64(sum*shrink) + float64(second*shrink)
	}
	return second
}

func (m *floatSum[T]) direct(out []byte, p plane) {
	if m.compensated() {
		sums := nd.As[float64](out)[:p.results()]
		m.sum.total(sums, &p)
		m.redo(sums, sums, &p, 1/shrink)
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
		if lost := (sums[i] - (sum - kept)) + (term - kept); !isNaN(lost) {
			sums[i], errors[i] = sum, errors[i]+(lost+carried[i])
		} else {
			sums[i], errors[i] = lost, shrunk(sums[i], errors[i])+shrunk(term, carried[i])
		}
	}
}

func (m *floatSum[T]) finish(out []byte, s states) {
	results := nd.As[T](out)
	if !m.compensated() {
		convert(results, word[float64](s, 0))
		return
	}
	sums := word[float64](s, 0)
	for i, second := range word[float64](s, 1) {
		if isFinite(sums[i]) {
			results[i] = T(sums[i] + second)
		} else {
			results[i] = T(second / shrink)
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

// nanMoments is nanm2. It takes again, one element at a time, each lane that a NaN has spoiled.
type nanMoments[T float] struct{ moments[T] }

func (m *nanMoments[T]) start(s states, p plane) {
	m.moments.start(s, p)
	counts, means, squares := word[float64](s, 0), word[float64](s, 1), word[float64](s, 2)
	elements, across, along := nd.As[T](p.data), p.stride, 1
	if p.down {
		across, along = 1, p.stride
	}
	for i, mean := range means {
		if !isNaN(mean) {
			continue
		}
		lane := elements[p.offset+i*across:][:(p.length()-1)*along+1]
		count, sum, square := 0.0, 0.0, 0.0
		for k := 0; k < len(lane); k += along {
			if v := float64(lane[k]); !isNaN(v) {
				count, sum = count+1, sum+v
			}
		}
		mean = sum / max(count, 1)
		for k := 0; k < len(lane) && count > 0; k += along {
			if v := float64(lane[k]); !isNaN(v) {
				square += float64((v - mean) * (v - mean))
			}
		}
		counts[i], means[i], squares[i] = count, mean, square
	}
}
