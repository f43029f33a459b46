package order

import (
	"math"
	"sort"
)

// Pieces are sorted lists of records. A record is some words, of which the first is a key.
type Pieces struct {
	Lists [][]int64
	Words int
}

// Merge fills out with the records in order, without the first few. Those with equal keys
// keep the order of their lists. Spare is twice as long as out.
//
// It finds the part of each list that belongs in out, and sorts them: the vector kernels
// do that faster than comparisons could interleave them.
func (p Pieces) Merge(out, spare []int64, skip int) {
	n := len(out) / p.Words
	from, to := p.cut(skip), p.cut(skip+n)
	gathered := spare[:0]
	for i, list := range p.Lists {
		gathered = append(gathered, list[from[i]*p.Words:to[i]*p.Words]...)
	}
	if p.Words == 1 {
		keyRange[int64]{keys: gathered, spare: out, swapped: true, splits: splitsFor(n)}.sort()
		return
	}
	keys, indices := spare[len(out):][:n], spare[len(out)+n:][:n]
	for i := range keys {
		keys[i] = gathered[i*p.Words]
	}
	ArgSort(indices, keys, out)
	for i, index := range indices {
		for word := range p.Words {
			out[i*p.Words+word] = gathered[int(index)*p.Words+word]
		}
	}
}

// cut is each list's share of the first n records.
func (p Pieces) cut(n int) []int {
	shares := make([]int, len(p.Lists))
	// Bisect for the largest key that has at most n records below it.
	last := int64(math.MinInt64)
	for bit := 63; bit >= 0; bit-- {
		if p.below(last+1<<bit, shares) <= n {
			last += 1 << bit
		}
	}
	n -= p.below(last, shares)
	for i, list := range p.Lists {
		rest := list[shares[i]*p.Words:]
		ties := sort.Search(min(len(rest)/p.Words, n), func(at int) bool { return rest[at*p.Words] > last })
		shares[i], n = shares[i]+ties, n-ties
	}
	return shares
}

// below counts the records whose keys are below a bound, in each list and in all.
func (p Pieces) below(bound int64, counts []int) (total int) {
	for i, list := range p.Lists {
		counts[i] = sort.Search(len(list)/p.Words, func(at int) bool { return list[at*p.Words] >= bound })
		total += counts[i]
	}
	return total
}
