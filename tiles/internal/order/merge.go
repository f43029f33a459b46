package order

import (
	"sort"
	"unsafe"
)

// Run is sorted records in up to two pieces. A record is a key, or a key and an index.
type Run [2][]int64

// Merge fills out with the records of two runs in order, without the first few. Of
// equal keys, those of a come first.
func Merge(out []int64, a, b Run, words, skip int) {
	if words == 1 {
		merge(records[[1]int64](out), piecesOf[[1]int64](a), piecesOf[[1]int64](b), skip)
	} else {
		merge(records[[2]int64](out), piecesOf[[2]int64](a), piecesOf[[2]int64](b), skip)
	}
}

// Precedence merges the first keys of two runs' chunks, and gives how many of
// the first n are a's.
func Precedence(a, b []int64, n int) int {
	return piecesOf[[1]int64](Run{a}).share(piecesOf[[1]int64](Run{b}), n)
}

type record interface{ [1]int64 | [2]int64 }

func records[R record](words []int64) []R {
	var r R
	return unsafe.Slice((*R)(unsafe.Pointer(unsafe.SliceData(words))), len(words)/len(r))
}

// pieces is a run whose rest is empty if its head is.
type pieces[R record] struct{ head, rest []R }

func piecesOf[R record](run Run) pieces[R] {
	return pieces[R]{records[R](run[0]), records[R](run[1])}
}

func (p pieces[R]) len() int { return len(p.head) + len(p.rest) }

func (p pieces[R]) from(i int) pieces[R] {
	if i < len(p.head) {
		return pieces[R]{p.head[i:], p.rest}
	}
	return pieces[R]{head: p.rest[i-len(p.head):]}
}

// share is how many of the first n records of a merge with other are p's.
func (p pieces[R]) share(other pieces[R], n int) int {
	least := max(n-other.len(), 0)
	return least + sort.Search(min(n, p.len())-least, func(i int) bool {
		return other.from(n - least - i - 1).head[0][0] < p.from(least + i).head[0][0]
	})
}

func merge[R record](out []R, a, b pieces[R], skip int) {
	share := a.share(b, skip)
	a, b = a.from(share), b.from(skip-share)
	for len(out) > 0 {
		var i, j int
		switch {
		case b.len() == 0:
			i = copy(out, a.head)
		case a.len() == 0:
			j = copy(out, b.head)
		default:
			i, j = mergeHeads(out, a.head, b.head)
		}
		out, a, b = out[i+j:], a.from(i), b.from(j)
	}
}

// mergeHeads merges until one of the three ends, and returns how many records it took from each.
func mergeHeads[R record](out, a, b []R) (i, j int) {
	for i < len(a) && j < len(b) && i+j < len(out) {
		next := [2]*R{&a[i], &b[j]}
		second := count(b[j][0] < a[i][0])
		out[i+j] = *next[second]
		i, j = i+1-second, j+second
	}
	return i, j
}
