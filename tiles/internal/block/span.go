package block

import (
	"fmt"
	"math/bits"
	"sort"

	"github.com/troupe-array/troupe/messages"
)

// span is a messages.Span.
type span struct {
	terms                            []term
	lo, hi                           int
	divisor, modulus, chunk, partner int
	cuts, starts                     []int
}

type term struct{ axis, step int }

func spanOf(def *messages.Span, rank int) (span, error) {
	s := span{
		lo: int(def.GetLo()), hi: int(def.GetHi()), divisor: int(def.GetDivisor()), modulus: int(def.GetModulus()),
		chunk: int(def.GetChunk()), partner: int(def.GetPartner()), cuts: Ints(def.GetCuts()), starts: Ints(def.GetStarts()),
	}
	for _, t := range def.GetTerms() {
		if t.GetAxis() < 0 || int(t.GetAxis()) >= rank {
			return span{}, fmt.Errorf("a span names axis %d of %d", t.GetAxis(), rank)
		}
		if t.GetStep() != 0 {
			s.terms = append(s.terms, term{int(t.GetAxis()), int(t.GetStep())})
		}
	}
	return s, nil
}

// reach is the interval that a box of the reader's space needs, before clipping.
func (s *span) reach(box Box) (lo, hi int) {
	first, last := s.lo, s.hi-1
	for _, t := range s.terms {
		if box.Hi[t.axis] <= box.Lo[t.axis] {
			return 0, 0
		}
		a, b := t.step*box.Lo[t.axis], t.step*(box.Hi[t.axis]-1)
		first, last = first+min(a, b), last+max(a, b)
	}
	if s.divisor > 1 {
		first, last = floorDiv(first, s.divisor), floorDiv(last, s.divisor)
	}
	if s.modulus > 0 {
		if first/s.modulus != last/s.modulus {
			return 0, s.modulus
		}
		first, last = first%s.modulus, last%s.modulus
	}
	if s.chunk > 0 {
		return s.chunks(first, last)
	}
	return first, last + 1
}

func (s *span) chunks(first, last int) (lo, hi int) {
	if len(s.cuts) > 0 {
		first, last = sort.SearchInts(s.cuts, first+1)-1, sort.SearchInts(s.cuts, last+1)-1
	} else {
		first, last = floorDiv(first, s.chunk), floorDiv(last, s.chunk)
	}
	if s.partner != 0 {
		// Partners keep the high bits that the chunks share, and may have any low ones.
		differing := bits.Len(uint(first ^ last))
		first = (first ^ s.partner) >> differing << differing
		last = first + 1<<differing - 1
	}
	if end := len(s.starts) - 1; end >= 0 {
		return s.starts[min(max(first, 0), end)], s.starts[min(max(last+1, 0), end)]
	}
	return first * s.chunk, (last + 1) * s.chunk
}

// restrict narrows a box of the reader's space to the positions that read an index
// in [lo, hi). The span names single elements, and has at most one term.
func (s *span) restrict(box Box, lo, hi int) {
	if len(s.terms) == 0 {
		return
	}
	t := s.terms[0]
	first, last := lo-s.lo, hi-1-s.lo
	if t.step < 0 {
		first, last, t.step = -last, -first, -t.step
	}
	box.Lo[t.axis] = max(box.Lo[t.axis], ceilDiv(first, t.step))
	box.Hi[t.axis] = min(box.Hi[t.axis], floorDiv(last, t.step)+1)
}

func floorDiv(a, b int) int {
	if a < 0 {
		return (a - b + 1) / b
	}
	return a / b
}

func ceilDiv(a, b int) int { return -floorDiv(-a, b) }
