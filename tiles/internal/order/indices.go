package order

import (
	"math/bits"
	"slices"
	"sort"
)

// ArgSort fills indices with the positions of the keys in ascending order, and of equal keys in
// their own. There are 1 to 2**31 keys.
//
// It sorts words that hold a key's high bits above its position. Then it sorts
// by the low bits, wherever the high ones were equal.
func ArgSort(indices, keys, spare []int64) { Team(nil).argSort(indices, keys, spare) }

func (t Team) argSort(indices, keys, spare []int64) {
	least, most := keys[0], keys[0]
	for _, key := range keys {
		least, most = min(least, key), max(most, key)
	}
	indexBits := uint(bits.Len(uint(len(keys)-1))) & 63
	lowBits := uint(max(bits.Len64(uint64(most-least))+int(indexBits)-63, 0)) & 63
	indexMask, lowMask := int64(1)<<indexBits-1, int64(1)<<lowBits-1
	indices = indices[:len(keys)]
	for i, key := range keys {
		indices[i] = int64(uint64(key-least)>>lowBits)<<indexBits | int64(i)
	}
	SortWith(t, indices, spare)
	for start, end := 0, 0; start < len(indices); start = end {
		for end++; end < len(indices) && indices[end]^indices[start] <= indexMask; {
			end++
		}
		if end-start == 1 {
			indices[start] &= indexMask
			continue
		}
		run := indices[start:end]
		if lowBits > 0 {
			for i, word := range run {
				run[i] = (keys[word&indexMask]-least)&lowMask<<indexBits | word&indexMask
			}
			if !slices.IsSorted(run) {
				Sort(run, spare)
			}
		}
		for i := range run {
			run[i] &= indexMask
		}
	}
}

// ArgSelect fills indices with positions that would arrange the keys as [Select] does.
func (t Team) ArgSelect(indices, keys, spare, ranks []int64) {
	if len(ranks) != 1 || len(keys) <= 2*few {
		t.argSort(indices, keys, spare)
		return
	}
	indices = indices[:len(keys)]
	copy(indices, keys)
	Select(indices, spare, ranks)
	pivot := indices[ranks[0]]
	below, equal, last := 0, 0, len(keys)-1
	for i, key := range keys {
		indices[below], indices[last], spare[equal] = int64(i), int64(i), int64(i)
		below, last, equal = below+count(key < pivot), last-count(key > pivot), equal+count(key == pivot)
	}
	copy(indices[below:], spare[:equal])
}

// ArgSelectComplex is [Team.ArgSelect] for a lane of complex numbers, in NumPy's order. Room has [ComplexWords] for each.
func (t Team) ArgSelectComplex(indices []int64, l Lane, room, ranks []int64) {
	n := len(indices)
	firsts, seconds, spare, tied, order := room[:n], room[n:2*n], room[2*n:3*n], room[3*n:4*n], room[4*n:5*n]
	l.complexKeys(firsts, seconds)
	t.ArgSelect(indices, firsts, spare, ranks)
	for start, end := 0, 0; start < n; start = end {
		for end++; end < n && firsts[indices[end]] == firsts[indices[start]]; {
			end++
		}
		run := indices[start:end]
		if len(run) == 1 {
			continue
		}
		for i, at := range run {
			tied[i] = seconds[at]
		}
		t.argSort(order, tied[:len(run)], spare)
		for i, at := range order[:len(run)] {
			tied[i] = run[at]
		}
		copy(run, tied)
	}
}

// ComplexWords is the room that sorting a complex number takes.
const ComplexWords = 5

// together is how many keys are sought at a time, so that their cache misses overlap.
const together = 16

// Search replaces each key by the number of sorted keys that are below it, or with inclusive set, not above it.
func Search(keys, sorted []int64, inclusive bool) {
	for block := range slices.Chunk(keys, together*together*together) {
		if len(sorted) > 2*together && slices.IsSorted(block) {
			searchAscending(block, sorted, 0, inclusive)
			continue
		}
		for group := range slices.Chunk(block, together) {
			searchGroup(group, sorted, 0, inclusive)
		}
	}
}

// Probe is [Search] among n sorted elements, of which it turns only those that it looks at into tied keys, less a bias.
func (l Lane) Probe(keys []int64, n int, bias int64, inclusive bool) {
	for i, key := range keys {
		keys[i] = int64(sort.Search(n, func(at int) bool {
			var probe [1]int64
			Lane{l.DType, l.Data, l.Offset + at*l.Stride, l.Stride}.Keys(probe[:], Tied)
			return probe[0]-bias > key || probe[0]-bias == key && !inclusive
		}))
	}
}

// searchAscending seeks a few of the keys first, and the others only between their places.
func searchAscending(keys, sorted []int64, before int64, inclusive bool) {
	if len(keys) <= together {
		searchGroup(keys, sorted, before, inclusive)
		return
	}
	step := max((len(keys)+together-1)/together, together)
	var room [together]int64
	ends := room[:0]
	for part := range slices.Chunk(keys, step) {
		ends = append(ends, part[len(part)-1])
	}
	searchGroup(ends, sorted, 0, inclusive)
	var start int64
	for i, end := range ends {
		searchAscending(keys[i*step:min((i+1)*step, len(keys))], sorted[start:end], before+start, inclusive)
		start = end
	}
}

// searchGroup takes up to [together] keys, and adds to their places.
func searchGroup(keys, sorted []int64, before int64, inclusive bool) {
	var found [together]int
	places := found[:len(keys)]
	for left := len(sorted); left > 0; left /= 2 {
		step := (left + 1) / 2
		if probes := sorted[step-1:]; inclusive {
			for i, at := range places {
				places[i] = at + step&-count(probes[at] <= keys[i])
			}
		} else {
			for i, at := range places {
				places[i] = at + step&-count(probes[at] < keys[i])
			}
		}
	}
	for i, at := range places {
		keys[i] = before + int64(at)
	}
}
