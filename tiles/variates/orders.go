package variates

import (
	"math"
	"math/bits"
	"slices"
	"sort"
)

// partners draws, for each place from the last down to stop, the place that Fisher and Yates's shuffle
// swaps it with. They come in batches, so that the swaps' misses of the cache overlap. Visit may be nil.
func (s *Source) partners(last, stop int, masked bool, visit func(place int, partners []int)) {
	var words [batch]uint32
	room := make([]int, max(min(batch, last-stop+1), 0))
	for last >= stop {
		drawn := 0
		if mask := maskFor(uint64(last)); masked && last <= math.MaxUint32 && last > 16 {
			// The batch ends before the mask changes.
			for _, word := range s.words(&words, last-max(stop, int(mask>>1)+1)+1) {
				room[drawn] = int(uint64(word) & mask)
				drawn += int(bit(room[drawn] <= last-drawn))
			}
		} else {
			for ; drawn < min(batch, last-stop+1); drawn++ {
				room[drawn] = int(s.upTo(uint64(last-drawn), masked))
			}
		}
		if visit != nil {
			visit(last, room[:drawn])
		}
		last -= drawn
	}
}

func (s *Source) shuffle(items []int64, stop int, masked bool) {
	s.partners(len(items)-1, stop, masked, func(place int, partners []int) {
		for i, j := range partners {
			items[place-i], items[j] = items[j], items[place-i]
		}
	})
}

// orders is the distribution of shuffled indices. The shuffle stops at the place that its parameter gives.
func orders(masked bool) distribution {
	return distribution{
		params: []Parameter{{Name: "stop", Integer: true, rule: atLeastOne}}, rows: true,
		counts: func(s *Source, out []int64) {
			for row := range slices.Chunk(out, s.row) {
				for i := range row {
					row[i] = int64(i)
				}
				s.shuffle(row, int(s.int(0)), masked)
			}
		},
		skip: func(s *Source, rows int) {
			for range rows {
				s.partners(s.row-1, int(s.int(0)), masked, nil)
			}
		},
	}
}

// subsets is Floyd's method of picking distinct indices below the first parameter.
func subsets(shuffled bool) distribution {
	return distribution{
		params: []Parameter{{Name: "a", Integer: true}}, rows: true,
		check: func(p *point) string { return complain(p.int(0) < int64(p.row), tooLargeSample) },
		counts: func(s *Source, out []int64) {
			for row := range slices.Chunk(out, s.row) {
				taken := make(indexSet, 2<<bits.Len(uint(len(row))))
				for i := range row {
					last := s.int(0) - int64(len(row)-i)
					if row[i] = int64(s.upTo(uint64(last), false)); !taken.add(row[i]) {
						row[i] = last
						taken.add(last)
					}
				}
				if shuffled {
					s.shuffle(row, 1, false)
				}
			}
		},
	}
}

const tooLargeSample = "Cannot take a larger sample than population when replace is False"

// An indexSet is a hash table whose length is a power of two, and which is never full. It holds each index's complement.
type indexSet []int64

// add reports whether the index is new.
func (set indexSet) add(index int64) bool {
	for slot := index; ; slot++ {
		if held := &set[int(slot)&(len(set)-1)]; *held == 0 || *held == ^index {
			isNew := *held == 0
			*held = ^index
			return isNew
		}
	}
}

// picks draws indices with chances, by searching their running sum, for which it is given room.
func (s *Source) picks(out []int64, chances, sums []float64) {
	total := 0.0
	for i, p := range chances {
		total += p
		sums[i] = total
	}
	for i := range out {
		u := s.Float64()
		out[i] = int64(sort.Search(len(sums), func(j int) bool { return sums[j]/total > u }))
	}
}

// distinctPicks draws as many as are missing, drops the repeats, and tries again without those that it has.
func (s *Source) distinctPicks(out []int64, chances []float64) {
	left, sums := slices.Clone(chances), make([]float64, len(chances))
	for len(out) > 0 {
		s.picks(out, left, sums)
		found := 0
		for _, index := range out {
			if left[index] > 0 {
				out[found], left[index] = index, 0
				found++
			}
		}
		out = out[found:]
	}
}

// checkChances lets the sum be off by the second parameter.
func checkChances(p *point) string {
	switch sum := carefulSum(p.vector); {
	case sum != sum:
		return "Probabilities contain NaN"
	case slices.ContainsFunc(p.vector, func(chance float64) bool { return chance < 0 }):
		return "Probabilities are not non-negative"
	default:
		return complain(math.Abs(sum-1) > p.real(1), "Probabilities do not sum to 1")
	}
}

func checkDistinctChances(p *point) string {
	possible := 0
	for _, chance := range p.vector {
		possible += int(bit(chance > 0))
	}
	if complaint := checkChances(p); complaint != "" {
		return complaint
	}
	return complain(possible < p.row, "Fewer non-zero entries in p than size")
}

// carefulSum is Kahan's.
func carefulSum(terms []float64) (sum float64) {
	lost := 0.0
	for _, term := range terms {
		next := sum + (term - lost)
		sum, lost = next, next-sum-(term-lost)
	}
	return sum
}

// dirichlets divides gammas by their sum. Where those could all be 0, Generator breaks a stick instead.
func (s *Source) dirichlets(out, alpha []float64) {
	if s.legacy || !(slices.Max(alpha) < 0.1) {
		for row := range slices.Chunk(out, len(alpha)) {
			sum := 0.0
			for j, shape := range alpha {
				row[j] = s.gamma(shape)
				sum += row[j]
			}
			for j := range row {
				row[j] *= 1 / sum
			}
		}
		return
	}
	rest := make([]float64, len(alpha)+1)
	for j, shape := range slices.Backward(alpha) {
		rest[j] = rest[j+1] + shape
	}
	clear(out)
	for ; len(out) > 0 && rest[0] > 0; out = out[len(alpha):] {
		stick := 1.0
		for j := 0; j < len(alpha)-1 && rest[j] > 0; j++ {
			part := s.beta(alpha[j], rest[j+1])
			out[j], stick = stick*part, stick*(1-part)
		}
		out[len(alpha)-1] = stick
	}
}
