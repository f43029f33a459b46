package python

import (
	"maps"
	"slices"
	"unsafe"
	"weak"

	"github.com/troupe-array/troupe/cmd/internal/python/text"
)

// A Str is only its bytes. So that a loop which indexes long ones, or appends to them, takes
// linear time, a thread remembers what it has learnt about them by the address of those bytes.
type texts struct {
	recent  [2]indexedStr // a loop often compares two strs
	long    map[uintptr]*longStr
	weight  int // of long, in offsets and entries
	pruneAt int
}

// An indexedStr is a str made ready for indexing by code point.
type indexedStr struct {
	text    Str
	offsets []int32 // of the code points; nil if the text is ASCII
}

// A longStr describes the bytes at an address, for as long as they live.
type longStr struct {
	start   weak.Pointer[byte]
	scanned int // how many bytes the offsets cover
	offsets []int32

	used, capacity int // of the memory, if a concatenation allocated it
}

// leastRemembered is in bytes. A shorter str is quicker to scan or copy than to look up.
const leastRemembered = 1024

// record returns what is known about the memory of s, which may be nothing yet.
func (t *texts) record(s Str) *longStr {
	start := unsafe.StringData(string(s))
	key := uintptr(unsafe.Pointer(start))
	known := t.long[key]
	if known == nil || known.start.Value() != start {
		t.prune()
		known = &longStr{start: weak.Make(start)}
		t.long[key] = known
		t.weight += leastRemembered
	}
	return known
}

// prune forgets the strs that have died, each time that the records have doubled.
func (t *texts) prune() {
	if t.weight < t.pruneAt {
		return
	}
	maps.DeleteFunc(t.long, func(_ uintptr, known *longStr) bool { return known.start.Value() == nil })
	t.weight = 0
	for _, known := range t.long {
		t.weight += leastRemembered + len(known.offsets)
	}
	t.pruneAt = max(2*t.weight, 1<<20)
}

func (t *texts) index(s Str) indexedStr {
	for _, x := range &t.recent {
		if len(s) == len(x.text) && unsafe.StringData(string(s)) == unsafe.StringData(string(x.text)) {
			return x
		}
	}
	x := indexedStr{text: s}
	switch {
	case len(s) >= leastRemembered:
		x.offsets = t.longOffsets(s)
	case !text.IsASCII(string(s)):
		x.offsets = appendOffsets(make([]int32, 0, len(s)), s, 0)
	case len(s) <= 16:
		return x
	}
	t.recent[0], t.recent[1] = x, t.recent[0]
	return x
}

func appendOffsets(offsets []int32, s Str, from int) []int32 {
	for i := range s[from:] {
		offsets = append(offsets, int32(from+i))
	}
	return offsets
}

func (t *texts) longOffsets(s Str) []int32 {
	known := t.record(s)
	before := len(known.offsets)
	switch {
	case len(s) < known.scanned:
		n, _ := slices.BinarySearch(known.offsets, int32(len(s)))
		return known.offsets[:n]
	case known.offsets != nil:
		known.offsets = appendOffsets(known.offsets, s, known.scanned)
	case !text.IsASCII(string(s[known.scanned:])):
		known.offsets = appendOffsets(nil, s, 0)
	}
	known.scanned, t.weight = len(s), t.weight+len(known.offsets)-before
	return known.offsets
}

// concatenate returns x + y. If x is all that an earlier result's memory holds, y goes in the room after it, which no str sees.
func (t *texts) concatenate(x, y Str) Str {
	if len(x) < leastRemembered || y == "" {
		return x + y
	}
	var joined []byte
	if known := t.record(x); known.used == len(x) {
		joined = unsafe.Slice(unsafe.StringData(string(x)), known.capacity)[:len(x)]
	} else {
		joined = append(make([]byte, 0, len(x)+len(y)), x...)
	}
	joined = append(joined, y...)
	s := Str(unsafe.String(&joined[0], len(joined)))
	known := t.record(s)
	known.used, known.capacity = len(joined), cap(joined)
	return s
}

func (x indexedStr) count() int {
	if x.offsets != nil {
		return len(x.offsets)
	}
	return len(x.text)
}

func (x indexedStr) offset(i int) int {
	switch {
	case x.offsets == nil:
		return i
	case i == len(x.offsets):
		return len(x.text)
	}
	return int(x.offsets[i])
}

func (x indexedStr) between(start, stop int) Str { return x.text[x.offset(start):x.offset(stop)] }
