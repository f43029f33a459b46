package tokenizer

import (
	"cmp"
	"maps"
	"slices"
)

// Settings are what a folder's other files say of its tokenizer. The zero value follows tokenizer.json alone.
type Settings struct {
	// Class, unless empty, is one of [Classes].
	Class          string
	AddPrefixSpace *bool
	Legacy         bool
	// Added are further tokens. If Complete, a class leaves out those that only tokenizer.json has.
	Added    []AddedToken
	Complete bool
	// Special are added unless they have been.
	Special []AddedToken
	// Named has the spellings of those that have a name, such as bos_token.
	Named map[string]string
	// SplitSpecial reads the special tokens' spellings as ordinary text.
	SplitSpecial bool
}

// A Class is one of transformers' tokenizers, which takes the vocabulary, the merges and the
// post-processor from tokenizer.json, and has its own idea of all else.
type Class struct {
	// Tokens are the special tokens that a folder need not name.
	Tokens  map[string]string
	rebuild func(*file, Settings)
}

const (
	endOfText = "<|endoftext|>"
	metaspace = "▁"
	qwenWords = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
)

// Classes are by transformers' names.
var Classes = map[string]Class{
	"GPT2Tokenizer": {map[string]string{"unk_token": endOfText, "bos_token": endOfText, "eos_token": endOfText}, func(f *file, s Settings) {
		f.byteLevel(nil, &part{Type: "ByteLevel", AddPrefixSpace: cmp.Or(s.AddPrefixSpace, new(false))})
	}},
	"Qwen2Tokenizer": {map[string]string{"unk_token": endOfText, "eos_token": endOfText, "pad_token": endOfText}, func(f *file, s Settings) {
		f.byteLevel(&part{Type: "NFC"}, &part{Type: "Sequence", Pretokenizers: []*part{
			{Type: "Split", Pattern: pattern{Regex: qwenWords}, Behavior: "Isolated"},
			{Type: "ByteLevel", AddPrefixSpace: cmp.Or(s.AddPrefixSpace, new(false)), UseRegex: new(false)},
		}})
	}},
	"LlamaTokenizer": {map[string]string{"unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>"}, func(f *file, s Settings) {
		// Some byte-level tokenizers claim this class, which would drop their spaces. transformers excepts them by name.
		if f.Decoder != nil && f.Decoder.Type == "ByteLevel" {
			return
		}
		spaces := &part{Type: "Metaspace", Replacement: metaspace, AddPrefixSpace: s.AddPrefixSpace, PrependScheme: "first", Split: new(false)}
		if s.Legacy {
			spaces.PrependScheme = "always"
		}
		f.byteFallback(nil, spaces)
		if f.Model.UnkToken = nil; unlessFalse(s.AddPrefixSpace) {
			f.Decoder.Decoders = append(f.Decoder.Decoders, &part{Type: "Strip", Content: " ", Start: 1})
		}
	}},
	"GemmaTokenizer": {
		map[string]string{"unk_token": "<unk>", "bos_token": "<bos>", "eos_token": "<eos>", "pad_token": "<pad>", "mask_token": "<mask>"},
		func(f *file, _ Settings) {
			f.byteFallback(&part{Type: "Replace", Pattern: pattern{String: " "}, Content: metaspace}, nil)
		},
	},
}

func (f *file) byteLevel(normalizer, preTokenizer *part) {
	f.Normalizer, f.PreTokenizer, f.Decoder = normalizer, preTokenizer, &part{Type: "ByteLevel"}
	f.Model = bpeFile{Vocab: f.Model.Vocab, Merges: f.Model.Merges}
}

func (f *file) byteFallback(normalizer, preTokenizer *part) {
	f.Normalizer, f.PreTokenizer = normalizer, preTokenizer
	f.Decoder = &part{Type: "Sequence", Decoders: []*part{
		{Type: "Replace", Pattern: pattern{String: metaspace}, Content: " "}, {Type: "ByteFallback"}, {Type: "Fuse"},
	}}
	f.Model = bpeFile{Vocab: f.Model.Vocab, Merges: f.Model.Merges, UnkToken: f.Model.UnkToken, FuseUnk: true, ByteFallback: true}
}

// apply changes a tokenizer.json as transformers does when it loads the folder.
func (s Settings) apply(f *file) {
	listed := map[int]AddedToken{}
	for _, token := range s.Added {
		listed[token.ID] = token
	}
	if !s.Complete {
		for _, token := range f.AddedTokens {
			listed[token.ID] = token
		}
	}
	if class, ok := Classes[s.Class]; ok {
		class.rebuild(f, s)
		f.AddedTokens = nil
	}
	place, next := map[string]int{}, len(f.Model.Vocab)
	for i, token := range f.AddedTokens {
		place[token.Content], next = i, max(next, token.ID+1)
	}
	// A token keeps the id that it has, or takes the next. The id that it was listed under only orders it.
	add := func(token AddedToken) {
		if i, ok := place[token.Content]; ok {
			token.ID = f.AddedTokens[i].ID
			f.AddedTokens[i] = token
			return
		}
		var known bool
		if token.ID, known = f.Model.Vocab[token.Content]; !known {
			token.ID = next
		}
		place[token.Content], next = len(f.AddedTokens), max(next, token.ID+1)
		f.AddedTokens = append(f.AddedTokens, token)
	}
	for _, id := range slices.Sorted(maps.Keys(listed)) {
		add(listed[id])
	}
	for _, token := range s.Special {
		if _, ok := place[token.Content]; !ok && token.Content != "" {
			token.Special = true
			add(token)
		}
	}
}
