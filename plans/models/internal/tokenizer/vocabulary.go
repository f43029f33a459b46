package tokenizer

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// A vocabulary pairs pieces with ids. It lives as long as its model, so it is small and gives the collector no pointers to follow.
type vocabulary struct {
	// text is all the pieces, end to end.
	text          string
	byPiece, byID []entry
}

// An entry is an id, and where in the text its piece lies.
type entry struct {
	lo, hi uint32
	id     int32
}

func newVocabulary(ids map[string]int) (vocabulary, error) {
	var text strings.Builder
	entries := make([]entry, 0, len(ids))
	for _, piece := range slices.Sorted(maps.Keys(ids)) {
		id, lo := ids[piece], text.Len()
		if text.WriteString(piece); id < 0 || id > math.MaxInt32 || text.Len() > math.MaxInt32 {
			return vocabulary{}, fmt.Errorf("model: vocab gives %q the id %d, which is out of range", piece, id)
		}
		entries = append(entries, entry{uint32(lo), uint32(text.Len()), int32(id)})
	}
	byID := slices.Clone(entries)
	slices.SortFunc(byID, func(a, b entry) int { return cmp.Compare(a.id, b.id) })
	return vocabulary{text.String(), entries, byID}, nil
}

// id is none for a piece that it lacks.
func (v *vocabulary) id(piece string) int {
	at, found := slices.BinarySearchFunc(v.byPiece, piece, func(e entry, piece string) int { return strings.Compare(v.text[e.lo:e.hi], piece) })
	if !found {
		return none
	}
	return int(v.byPiece[at].id)
}

func (v *vocabulary) piece(id int) (string, bool) {
	at, found := slices.BinarySearchFunc(v.byID, id, func(e entry, id int) int { return cmp.Compare(int(e.id), id) })
	if !found {
		return "", false
	}
	return v.text[v.byID[at].lo:v.byID[at].hi], true
}
