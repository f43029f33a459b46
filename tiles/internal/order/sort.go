// Package order sorts, selects, merges and searches. It uses one thread and allocates nothing, unless a [Team] helps.
//
// It works on integer keys, to which every dtype maps in NumPy's order (keys.go). One
// quicksort serves for all: it splits between two buffers, a vector at a time, and
// finishes short ranges with a sorting network.
package order

//go:generate go run -C ../asmgen ./order

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
)

const (
	// fewVectors is the most that the network sorts.
	fewVectors = 16
	// few is the longest range that a selection sorts.
	few = 128
	// fewByInsertion takes its place without vectors.
	fewByInsertion = 16
)

// Key is what is sorted. A vector holds twice as many of the narrow ones.
type Key interface{ int32 | int64 }

func sizeOf[K Key]() int { return int(unsafe.Sizeof(K(0))) }

func vectorKeys[K Key]() int { return isa.Current().VectorBytes() / sizeOf[K]() }

// Sort puts keys in ascending order. Spare is as long, and is overwritten.
func Sort[K Key](keys, spare []K) { newRange(keys, spare).sort() }

// Select puts the key of each rank where Sort would, with no larger key before it and no
// smaller one after it. The ranks ascend.
func Select[K Key](keys, spare []K, ranks []int64) { newRange(keys, spare).choose(ranks) }

// keyRange is a part of the keys that is in its place as a whole.
type keyRange[K Key] struct {
	keys, spare []K
	// swapped is set while the keys lie in the caller's spare buffer.
	swapped bool
	first   int
	// splits is how many more there may be before the pivots count as bad.
	splits int
}

func newRange[K Key](keys, spare []K) keyRange[K] {
	return keyRange[K]{keys: keys, spare: spare[:len(keys)], splits: splitsFor(len(keys))}
}

func splitsFor(n int) int { return 2 * bits.Len(uint(n)) }

func (r keyRange[K]) home() []K {
	if r.swapped {
		return r.spare
	}
	return r.keys
}

// settle leaves the keys in the order that they have.
func (r keyRange[K]) settle() {
	if r.swapped {
		copy(r.spare, r.keys)
	}
}

func (r keyRange[K]) sort() {
	switch {
	case sortFew(r.home(), r.keys):
	case r.splits == 0:
		slices.Sort(r.keys)
		r.settle()
	default:
		low, high := r.split()
		low.sort()
		high.sort()
	}
}

func (r keyRange[K]) choose(ranks []int64) {
	from, _ := slices.BinarySearch(ranks, int64(r.first))
	to, _ := slices.BinarySearch(ranks, int64(r.first+len(r.keys)))
	switch {
	case from == to:
		r.settle()
	case len(r.keys) <= few || r.splits == 0:
		r.sort()
	default:
		low, high := r.split()
		low.choose(ranks[from:to])
		high.choose(ranks[from:to])
	}
}

// split divides the range at a pivot. If no key is below it, those that equal it settle.
func (r keyRange[K]) split() (low, high keyRange[K]) {
	pivot := r.pivot()
	below := Split(r.spare, r.keys, pivot)
	equal := below == 0
	if equal {
		if below = len(r.keys); pivot+1 > pivot {
			below = Split(r.spare, r.keys, pivot+1)
		}
	}
	low = keyRange[K]{r.spare[:below], r.keys[:below], !r.swapped, r.first, r.splits - 1}
	high = keyRange[K]{r.spare[below:], r.keys[below:], !r.swapped, r.first + below, r.splits - 1}
	if equal {
		low.settle()
		return keyRange[K]{}, high
	}
	return low, high
}

// pivot is the median of a sample.
func (r keyRange[K]) pivot() K {
	n := len(r.keys)
	if n <= few {
		a, b, c := r.keys[n/4], r.keys[n/2], r.keys[n-n/4]
		return max(min(a, b), min(max(a, b), c))
	}
	sample := r.spare[:fewByInsertion-1]
	step := n / len(sample)
	for i := range sample {
		sample[i] = r.keys[i*step+step/2]
	}
	sortFew(sample, sample)
	return sample[len(sample)/2]
}

// sortFew sorts keys into a buffer that may be their own, and reports false if they are too many.
func sortFew[K Key](to, from []K) bool {
	switch n := len(from); {
	case n > 4 && n <= fewVectors*vectorKeys[K]() && isa.Current() >= isa.AVX2:
		sortByNetwork(to, from)
	case n <= fewByInsertion:
		sortByInsertion(to, from)
	default:
		return false
	}
	return true
}

// sortByInsertion carries each key all the way down, since a branch would cost more.
func sortByInsertion[K Key](to, from []K) {
	for i, key := range from {
		for ; i > 0; i-- {
			to[i], key = max(to[i-1], key), min(to[i-1], key)
		}
		to[0] = key
	}
}

// Split copies the keys below the pivot to the start of a buffer, and the others
// after them. It returns how many are below.
func Split[K Key](to, from []K, pivot K) int {
	vectors := inVectors[K](len(from))
	below := splitKeys(to[:len(from)], from[vectors:], vectors, pivot)
	if vectors > 0 {
		below += splitVectors(to[below:], from[:vectors], pivot)
	}
	return below
}

// inVectors is how many of some keys the vector kernels take.
func inVectors[K Key](n int) int {
	if isa.Current() == isa.Go {
		return 0
	}
	return n & -vectorKeys[K]()
}

// splitKeys is Split that leaves a gap between the two parts.
func splitKeys[K Key](to, from []K, gap int, pivot K) (below int) {
	last := len(from) + gap - 1
	for i, key := range from {
		to[below], to[last-i+below] = key, key
		below += count(key < pivot)
	}
	return below
}

// count is 1 or 0, without a branch.
func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
