package python

import (
	"maps"
	"slices"
	"unicode/utf8"
	"unsafe"
	"weak"

	"github.com/troupe-array/troupe/cmd/internal/python/text"
)

// A Str is only its bytes. So that a loop which indexes long ones, or appends to them, takes
// linear time, a thread remembers what it has learnt about them by the address of those bytes.
type texts struct {
	last    indexedStr
	long    map[uintptr]*longStr
	weight  int // of long, in runes and entries
	pruneAt int

	growing [16][]byte // the results of recent concatenations, with room to spare
	oldest  int
}

// An indexedStr is a str made ready for indexing by code point.
type indexedStr struct {
	text  Str
	runes []rune // nil if the text is ASCII
}

// A longStr describes the first size bytes at an address, for as long as they live.
type longStr struct {
	start weak.Pointer[byte]
	size  int
	runes []rune
}

const (
	leastRemembered = 1024 // bytes; a shorter str is quicker to scan than to look up
	leastGrown      = 256
)

func (t *texts) index(s Str) indexedStr {
	start := unsafe.StringData(string(s))
	switch {
	case start == unsafe.StringData(string(t.last.text)) && len(s) == len(t.last.text):
	case len(s) >= leastRemembered:
		t.last = indexedStr{s, t.longRunes(start, string(s))}
	case text.IsASCII(string(s)):
		return indexedStr{text: s}
	default:
		t.last = indexedStr{s, []rune(s)}
	}
	return t.last
}

func (t *texts) longRunes(start *byte, s string) []rune {
	key := uintptr(unsafe.Pointer(start))
	known := t.long[key]
	if known == nil || known.start.Value() != start {
		t.prune()
		known = &longStr{start: weak.Make(start)}
		t.long[key] = known
		t.weight += leastRemembered
	}
	if len(s) < known.size {
		if known.runes == nil {
			return nil
		}
		return known.runes[:utf8.RuneCountInString(s)]
	}
	before := len(known.runes)
	if more := s[known.size:]; known.runes != nil {
		known.runes = append(known.runes, []rune(more)...)
	} else if !text.IsASCII(more) {
		known.runes = []rune(s)
	}
	known.size, t.weight = len(s), t.weight+len(known.runes)-before
	return known.runes
}

// prune forgets the strs that have died, each time that the record has doubled.
func (t *texts) prune() {
	if t.weight < t.pruneAt {
		return
	}
	maps.DeleteFunc(t.long, func(_ uintptr, known *longStr) bool { return known.start.Value() == nil })
	t.weight = 0
	for _, known := range t.long {
		t.weight += leastRemembered + len(known.runes)
	}
	t.pruneAt = max(2*t.weight, 1<<20)
}

// concatenate returns x + y. If x is all that a recent result's memory holds, y goes in the room after it, which no str sees.
func (t *texts) concatenate(x, y Str) Str {
	if len(x) < leastGrown || y == "" {
		return x + y
	}
	i := slices.IndexFunc(t.growing[:], func(b []byte) bool {
		return len(b) == len(x) && unsafe.SliceData(b) == unsafe.StringData(string(x))
	})
	if i < 0 {
		i, t.oldest = t.oldest, (t.oldest+1)%len(t.growing)
		t.growing[i] = append(make([]byte, 0, len(x)+len(y)), x...)
	}
	t.growing[i] = append(t.growing[i], y...)
	return Str(unsafe.String(&t.growing[i][0], len(t.growing[i])))
}

func (x indexedStr) count() int {
	if x.runes != nil {
		return len(x.runes)
	}
	return len(x.text)
}

func (x indexedStr) between(start, stop int) Str {
	if x.runes != nil {
		return Str(x.runes[start:stop])
	}
	return x.text[start:stop]
}
