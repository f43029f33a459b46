package tokenizer

import (
	"container/heap"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

type bpeFile struct {
	Type                    string
	Vocab                   map[string]int
	Merges                  []mergeText
	Dropout                 float64
	UnkToken                *string `json:"unk_token"`
	ContinuingSubwordPrefix string  `json:"continuing_subword_prefix"`
	EndOfWordSuffix         string  `json:"end_of_word_suffix"`
	FuseUnk                 bool    `json:"fuse_unk"`
	ByteFallback            bool    `json:"byte_fallback"`
	IgnoreMerges            bool    `json:"ignore_merges"`
}

// mergeText is written as ["a", "b"], or in older files as "a b".
type mergeText [2]string

func (m *mergeText) UnmarshalJSON(text []byte) error {
	if text[0] != '"' {
		return json.Unmarshal(text, (*[2]string)(m))
	}
	var joined string
	err := json.Unmarshal(text, &joined)
	m[0], m[1], _ = strings.Cut(joined, " ")
	return err
}

// none stands for an id that the vocabulary lacks, or a symbol that has been merged away.
const none = -1

type bpe struct {
	*bpeFile
	vocabulary
	merges  map[[2]int32]merge
	unknown int
}

type merge struct{ rank, id int32 }

func newBPE(f *bpeFile) (*bpe, error) {
	switch {
	case len(f.Vocab) == 0:
		return nil, errors.New("model has no vocab")
	case f.Dropout != 0 || f.ContinuingSubwordPrefix != "" || f.EndOfWordSuffix != "":
		return nil, errors.New("model: dropout, continuing_subword_prefix and end_of_word_suffix are not supported")
	}
	pieces, err := newVocabulary(f.Vocab)
	if err != nil {
		return nil, err
	}
	b := &bpe{bpeFile: f, vocabulary: pieces, merges: make(map[[2]int32]merge, len(f.Merges)), unknown: none}
	if f.UnkToken != nil {
		b.unknown = b.id(*f.UnkToken)
	}
	for rank, m := range f.Merges {
		var ids [3]int32
		for i, piece := range [3]string{m[0], m[1], m[0] + m[1]} {
			id, known := f.Vocab[piece]
			if ids[i] = int32(id); !known {
				return nil, fmt.Errorf("model: merge %d, of %q and %q, has a piece that vocab lacks", rank, m[0], m[1])
			}
		}
		b.merges[[2]int32(ids[:2])] = merge{int32(rank), ids[2]}
	}
	f.Vocab, f.Merges = nil, nil
	return b, nil
}

// characters gives the ids of a word before any merge.
func (b *bpe) characters(word string) []int {
	var ids []int
	afterUnknown := false
	for _, r := range word {
		own := []int{b.id(string(r))}
		if own[0] == none && b.ByteFallback {
			own = own[:0]
			for _, c := range []byte(string(r)) {
				own = append(own, b.id(fmt.Sprintf("<0x%02X>", c)))
			}
		}
		unknown := slices.Contains(own, none)
		if !unknown {
			ids = append(ids, own...)
		} else if b.unknown != none && !(afterUnknown && b.FuseUnk) {
			ids = append(ids, b.unknown)
		}
		afterUnknown = unknown
	}
	return ids
}

// appendIDs merges a word's neighbours, the lowest rank first and then the leftmost.
// A word may be a whole text, so the candidates wait in a heap.
func (b *bpe) appendIDs(ids []int, word string) []int {
	if id := b.id(word); b.IgnoreMerges && id != none {
		return append(ids, id)
	}
	symbols := b.characters(word)
	previous, next := make([]int, len(symbols)), make([]int, len(symbols))
	var waiting candidates
	mergeAt := func(at int) (merge, bool) {
		if at < 0 || next[at] >= len(symbols) {
			return merge{}, false
		}
		m, ok := b.merges[[2]int32{int32(symbols[at]), int32(symbols[next[at]])}]
		return m, ok
	}
	offer := func(at int) {
		if m, ok := mergeAt(at); ok {
			heap.Push(&waiting, candidate{m, at})
		}
	}
	for at := range symbols {
		previous[at], next[at] = at-1, at+1
		offer(at)
	}
	for len(waiting) > 0 {
		c := waiting[0]
		heap.Pop(&waiting)
		if m, ok := mergeAt(c.at); !ok || m != c.merge {
			continue
		}
		right := next[c.at]
		symbols[c.at], symbols[right], next[c.at] = int(c.id), none, next[right]
		if next[right] < len(symbols) {
			previous[next[right]] = c.at
		}
		offer(previous[c.at])
		offer(c.at)
	}
	return append(ids, slices.DeleteFunc(symbols, func(id int) bool { return id == none })...)
}

// candidate is a merge of the symbol at an index with the next.
type candidate struct {
	merge
	at int
}

type candidates []candidate

func (c *candidates) Len() int      { return len(*c) }
func (c *candidates) Swap(i, j int) { (*c)[i], (*c)[j] = (*c)[j], (*c)[i] }

func (c *candidates) Less(i, j int) bool {
	x, y := (*c)[i], (*c)[j]
	return x.rank < y.rank || x.rank == y.rank && x.at < y.at
}

func (c *candidates) Push(x any) {
	if added, ok := x.(candidate); ok {
		*c = append(*c, added)
	}
}

func (c *candidates) Pop() any {
	*c = (*c)[:len(*c)-1]
	return nil
}
